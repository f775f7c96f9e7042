//! How front ends show a game.

use serde_json::{Map, Value};

use crate::{Board, Gesture, Side, State, Status, Term, Tool};

/// What people see of a game. Nothing here affects play.
pub trait Presentation {
    /// The board as `viewer` may see it, or with `None` as anyone may.
    fn board(&self, viewer: Option<Side>) -> Board;

    /// The ways to make each legal move by pointing at squares. [`plain_gestures`] serves a game
    /// whose moves all go from one square to another.
    fn gestures(&self) -> Vec<Gesture>;

    /// The side that a person takes by default.
    fn player(&self) -> Side {
        Side::White
    }

    /// The legal moves in brief, for a game that has too many to list.
    fn guide(&self) -> Vec<Group> {
        Vec::new()
    }

    /// The last move's `text` in a sentence, for a side that `is_blind` or not.
    fn describe_move(&self, text: &str, _is_blind: bool) -> String {
        text.to_owned()
    }

    /// The chance that the side to move is in check.
    fn check(&self) -> f64 {
        0.0
    }

    /// What the side to move must do, if a rule leaves it only a few moves.
    fn duty(&self) -> Option<String> {
        None
    }

    /// Why the mover's piece on a square has no move, when there is no [`Presentation::duty`].
    fn obstacle(&self, _square: &str) -> &'static str {
        "It has no legal move."
    }

    /// Why the game has this final `status`, in a few words.
    fn describe_ending(&self, _status: Status) -> &'static str {
        ""
    }

    /// The terms of each independent part of the position, from which a front end shows phases and
    /// what is entangled with what.
    fn superpositions(&self) -> Vec<Vec<Term>> {
        Vec::new()
    }

    /// The game's own fields in `show --json`. They must hold nothing that a blind side may not know.
    fn fields(&self) -> Map<String, Value> {
        Map::new()
    }
}

/// For each legal move, a gesture that touches the squares that its text names.
pub fn plain_gestures(state: &impl State) -> Vec<Gesture> {
    state.legal_moves().into_iter().map(|chosen| Gesture::of(Tool::Move, chosen)).collect()
}

/// Moves under a heading, such as the piece that makes them.
pub struct Group {
    /// It is empty for a [`Group::note`].
    pub heading: String,
    /// The moves, between which a line may break.
    pub words: Vec<String>,
}

impl Group {
    /// A sentence on how to read the other groups.
    pub fn note(text: &str) -> Self {
        Self { heading: String::new(), words: text.split(' ').map(String::from).collect() }
    }
}
