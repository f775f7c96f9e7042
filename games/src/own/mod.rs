//! Games of one's own. An author writes `rules`, and `state` makes a game of them.

mod move_text;
mod rules;
mod state;

use ketboard_circuits::{Circuit, compile::Mode};
use move_text::Move;
pub use rules::Rules;
use serde_json::{Map, Value, json};
pub use state::OwnGame;

use crate::{
    Board, Game, Gesture, HiddenInformation, Measurable, Measurement, Merge, Options, Presentation,
    Readout, Side, State, Tool, World, object, world,
};

/// The kinds of move that an experiment counts in any such game.
pub const EVENTS: &[&str] = &["merges"];

impl<R: Rules> OwnGame<R> {
    fn world(&self) -> &World {
        &self.position.world
    }
}

impl<R: Rules> Game for OwnGame<R> {
    type State = Self;

    fn options(&self) -> Options {
        Options::default()
    }

    fn state(&self) -> &Self {
        self
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        Ok(vec![Move::among(text, &self.position.legal)?])
    }

    fn play(&mut self, chosen: Move) {
        self.begin(chosen, true);
    }

    fn merge(&self, chosen: Move, mode: Mode) -> Option<Merge> {
        let mut after = self.clone();
        after.begin(chosen, false);
        after.merging?.merge(&self.name, mode)
    }

    fn account(&self) -> Option<String> {
        let world = self.world();
        let names = (world.moves_played() == 0).then(|| (world.cells(), world.kinds()));
        Some(
            json!([names, world::account(self.done()), self.position.side, self.position.status])
                .to_string(),
        )
    }
}

impl<R: Rules> Measurable for OwnGame<R> {
    fn measurements(&self) -> Vec<Measurement> {
        self.waiting.as_ref().map(|waiting| waiting.asking.measurements()).unwrap_or_default()
    }

    fn resolve(&mut self, outcome: usize) {
        self.go_on(outcome, true);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        match &self.waiting {
            Some(waiting) => waiting.asking.readouts(mode),
            None => self.world().showing(&self.name, 0..self.world().cells().len(), mode),
        }
    }

    fn true_parts(&self) -> Vec<Circuit> {
        self.world().true_parts(&self.name).into_iter().flatten().collect()
    }

    fn true_state(&self) -> Option<Circuit> {
        let parts: Option<Vec<Circuit>> = self.world().true_parts(&self.name).into_iter().collect();
        Some(Circuit::joined(&Vec::from_iter(&parts?)))
    }
}

impl<R: Rules> Presentation for OwnGame<R> {
    fn board(&self, _viewer: Option<Side>) -> Board {
        self.world().board()
    }

    /// A cell's name may have spaces, so a gesture has its place in the list of cells.
    fn gestures(&self) -> Vec<Gesture> {
        let gesture = |chosen: Move| {
            Gesture(chosen.to_string(), Tool::Move, String::new())
                .by(chosen.cells(self.world().cells()))
        };
        self.legal_moves().into_iter().map(gesture).collect()
    }

    fn fields(&self) -> Map<String, Value> {
        let board = self.world().board();
        let mut pieces = json!({});
        if let Some(layout) = &board.layout {
            for piece in &board.pieces {
                pieces[board.square_of(piece)][&layout.kinds[&piece.letter]] = piece.chance.into();
            }
        }
        object(json!({ "pieces": pieces }))
    }
}

impl<R: Rules> HiddenInformation for OwnGame<R> {}
