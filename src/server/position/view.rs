//! A position as the page draws it.

use ketboard_games::{Board, CellLayout, Gesture, Options, Piece, Side, Spot, Status, Term};
use ketboard_workflows::session::Session;
use serde::Serialize;
use serde_json::{Map, Value};

use super::viewed::{ViewedPosition, may_move};

/// A position as one side may know it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PositionView {
    game: &'static str,
    options: Options,
    moves: Vec<String>,
    /// Who made each move.
    movers: Vec<Side>,
    /// What each move did, in words. Only a game as it stands has them.
    stories: Vec<String>,
    /// The chance that the side to move is in check.
    check: f64,
    /// What the side to move must do, if a rule leaves it only a few moves.
    duty: Option<String>,
    /// The move that waits for its measurement.
    pending: Option<String>,
    turn: Side,
    status: Status,
    /// Why the game has ended.
    ending: Option<&'static str>,
    /// The side that a person takes by default.
    player: Side,
    /// Whether the true moves stay on the server.
    secret: bool,
    /// Whether the board is drawn as a side that cannot see it all knows it.
    blind: bool,
    board: DrawnBoard,
    /// The moves that the viewer can make now.
    gestures: Vec<Gesture>,
    #[cfg_attr(test, ts(as = "super::game_fields::GameFields"))]
    fields: Map<String, Value>,
}

/// A board, with each uncertain piece's phase and what it is entangled with.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DrawnBoard {
    size: usize,
    pieces: Vec<DrawnPiece>,
    notes: Vec<String>,
    /// That of a game of one's own.
    layout: Option<CellLayout>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DrawnPiece {
    #[serde(flatten)]
    piece: Piece,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    phase: Option<f64>,
    /// Other squares' chances if this piece is really there. It is null for a named piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(type = "Record<string, number> | null", optional))]
    given: Option<Option<Map<String, Value>>>,
    square: String,
}

/// The games' own fields that the page has a picture for. `game_fields` has their types.
const DRAWN: [&str; 13] = [
    "clouds",
    "cards",
    "tries",
    "refused",
    "report",
    "method",
    "uncertain",
    "bits",
    "taken",
    "lost",
    "lead",
    "alerts",
    "displaced",
];

/// The chance of each other square of a part if a piece is really there, where that differs.
fn given(piece: &Piece, part: &[Term]) -> Map<String, Value> {
    let mut all = [0.0; 256];
    let mut with = [0.0; 256];
    let mut total = 0.0;
    for term in part {
        let chance = term.amplitude.norm_sqr();
        let own = if term.has(piece) { chance } else { 0.0 };
        total += own;
        for spot in &term.spots {
            all[spot.index] += chance;
            with[spot.index] += own;
        }
    }
    let moved = (0..256).filter(|&index| (with[index] / total - all[index]).abs() > 1e-9);
    moved
        .map(|index| (Spot::name(index), Value::from(with[index] / total)))
        .filter(|entry| entry.0 != piece.square())
        .collect()
}

impl DrawnPiece {
    fn of(piece: Piece, square: String, parts: &[Vec<Term>]) -> Self {
        let mut drawn = Self { square, phase: None, given: None, piece };
        let piece = &drawn.piece;
        let has_piece = |part: &&Vec<Term>| part.iter().any(|term| term.has(piece));
        if piece.quantum
            && let Some(part) = parts.iter().find(has_piece)
        {
            drawn.phase = piece.phase(part);
            // A named piece is alone in its part, and its name already shows which that is.
            drawn.given = Some(if piece.name.is_none() { Some(given(piece, part)) } else { None });
        }
        drawn
    }
}

impl DrawnBoard {
    pub fn of(board: Board, parts: &[Vec<Term>]) -> Self {
        let pieces =
            board.pieces.iter().map(|own| DrawnPiece::of(own.clone(), board.square_of(own), parts));
        Self {
            size: board.size,
            pieces: pieces.collect(),
            notes: board.notes,
            layout: board.layout,
        }
    }
}

impl ViewedPosition {
    pub fn view(&self) -> PositionView {
        PositionView::of(&self.session, self.viewer, self.is_secret, self.may_move())
    }
}

impl PositionView {
    /// A game as it stands, for someone who plays these `sides`.
    pub fn of_game(session: &Session, sides: &[Side]) -> Self {
        let viewer = session.viewer_for(sides);
        Self::of(session, viewer, session.hides_from(Some(viewer)), may_move(session, sides))
    }

    fn of(session: &Session, viewer: Side, is_secret: bool, may_move: bool) -> Self {
        let view = session.view_without_legal(Some(viewer));
        let pending = view.pending_text();
        let mut fields = view.fields;
        let pieces = fields.remove("pieces");
        fields.retain(|name, _| DRAWN.contains(&name.as_str()));
        // Checkers has `pieces` too, which only repeats its board.
        if view.is_blind
            && let Some(suspects) = pieces
        {
            fields.insert("suspects".to_owned(), suspects);
        }
        // The page gets a cloud's phases with its pieces.
        let clouds = fields.get_mut("clouds").and_then(Value::as_array_mut).into_iter().flatten();
        for cloud in clouds.filter_map(Value::as_object_mut) {
            cloud.remove("amplitudes");
        }
        Self {
            game: view.game,
            options: view.options,
            // A position that the page has set up is drawn blind, but the page knows its moves.
            moves: if is_secret { view.moves } else { session.moves().to_vec() },
            movers: view.movers,
            stories: view.stories,
            check: view.check,
            duty: view.duty,
            pending,
            turn: view.turn,
            status: view.status,
            ending: view.ending,
            player: view.player,
            secret: is_secret,
            blind: view.is_blind,
            board: DrawnBoard::of(view.board, &session.terms()),
            gestures: if may_move { session.gestures() } else { Vec::new() },
            fields,
        }
    }
}

#[cfg(test)]
mod tests {
    use ketboard_games::{GAMES, Options};
    use rand::{SeedableRng, seq::IndexedRandom};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::server::position::game_fields::GameFields;

    #[test]
    fn every_games_fields_have_the_types_that_the_page_expects() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for game in GAMES.iter() {
            let name = game.about.name;
            let mut session = Session::new(name, Options::default().iter()).unwrap().with_seed(1);
            for _ in 0..20 {
                let fields = ViewedPosition::of_setup(session.copy()).view().fields;
                if let Err(error) = serde_json::from_value::<GameFields>(fields.into()) {
                    panic!("{name} after {:?}: {error}", session.moves());
                }
                let Some(chosen) = session.legal().choose(&mut rng).cloned() else { break };
                session.play(&chosen).unwrap();
            }
        }
    }
}
