//! The face that any game shows to a session: moves as text.

use ketboard_circuits::compile::Mode;
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value};

use crate::{
    Board, ChessSetup, Game, Gesture, Group, Measurement, Options, Readout, Side, State, Term,
    Turn,
    agents::{
        Strategy, moves_for,
        playout::{QuickGames, quick_games},
    },
};

/// A [`Game`] of any type. The methods are those of that trait.
pub trait AnyGame: std::any::Any + Send + Sync {
    fn copy(&self) -> Box<dyn AnyGame>;
    fn options(&self) -> Options;
    fn turn(&self) -> Turn;
    fn side(&self) -> Side;
    /// In ASCII order, for a side that may be limited to `classical` moves.
    fn legal(&self, classical: bool) -> Vec<String>;
    fn read_move(&self, text: &str) -> Result<Vec<String>, String>;
    /// All that completion offers that side.
    fn spellings(&self, classical: bool) -> Vec<String>;
    /// Those of every legal move.
    fn gestures(&self) -> Vec<Gesture>;
    fn guide(&self) -> Vec<Group>;
    fn implied_outcome(&self, text: &str) -> Result<Option<String>, String>;
    fn outcome_name(&self, text: &str) -> String;
    /// Plays one move, given in its canonical text.
    fn play(&mut self, text: &str) -> Result<(), String>;
    fn event(&self) -> Option<usize>;
    fn choose(&self, strategy: Strategy, rng: &mut ChaCha8Rng) -> Option<String>;
    /// There are none if a side must not see the true state.
    fn quick_games(&self) -> Option<QuickGames<'_>>;
    fn measurements(&self) -> Vec<Measurement>;
    fn resolve(&mut self, outcome: usize);
    fn readouts(&self, mode: Mode) -> Vec<Readout>;
    fn player(&self) -> Side;
    fn blind_side(&self) -> Option<Side>;
    fn known_moves(&self) -> &[String];
    fn told(&self, text: &str, is_blind: bool) -> String;
    fn ending(&self) -> Option<&'static str>;
    fn undo_point(&self) -> Option<usize>;
    fn readout_of(&self, piece: &str, mode: Mode) -> Option<Readout>;
    /// The position of chess that the side to move imagines, by a uniform `draw`.
    fn as_chess(&self, draw: f64) -> Option<ChessSetup>;
    fn board(&self, viewer: Option<Side>) -> Board;
    fn terms(&self) -> Vec<Vec<Term>>;
    fn fields(&self) -> Map<String, Value>;
}

impl<G: Game> AnyGame for G {
    fn copy(&self) -> Box<dyn AnyGame> {
        Box::new(self.clone())
    }

    fn options(&self) -> Options {
        Game::options(self)
    }

    fn turn(&self) -> Turn {
        self.state().turn()
    }

    fn side(&self) -> Side {
        self.state().side()
    }

    fn legal(&self, classical: bool) -> Vec<String> {
        let mut moves = Vec::new();
        moves_for(self.state(), classical, &mut moves);
        let mut texts: Vec<String> = moves.into_iter().map(|legal| legal.to_string()).collect();
        texts.sort_unstable();
        texts
    }

    fn read_move(&self, text: &str) -> Result<Vec<String>, String> {
        Ok(Game::read_move(self, text)?.into_iter().map(|chosen| chosen.to_string()).collect())
    }

    fn spellings(&self, classical: bool) -> Vec<String> {
        let mut moves = Vec::new();
        let mut texts = self.legal(classical);
        moves_for(self.state(), classical, &mut moves);
        texts.extend(moves.into_iter().filter_map(|legal| self.other_spelling(legal)));
        texts.sort_unstable();
        texts
    }

    fn gestures(&self) -> Vec<Gesture> {
        let mut moves = Vec::new();
        self.state().moves(&mut moves);
        Game::gestures(self, moves)
    }

    fn guide(&self) -> Vec<Group> {
        Game::guide(self)
    }

    fn implied_outcome(&self, text: &str) -> Result<Option<String>, String> {
        Game::implied_outcome(self, text)
    }

    fn outcome_name(&self, text: &str) -> String {
        Game::outcome_name(self, text)
    }

    fn play(&mut self, text: &str) -> Result<(), String> {
        match Game::read_move(self, text)?[..] {
            [chosen] => Game::play(self, chosen),
            _ => return Err("that is more than one move".into()),
        }
        Ok(())
    }

    fn event(&self) -> Option<usize> {
        self.state().event()
    }

    fn quick_games(&self) -> Option<QuickGames<'_>> {
        Game::blind_side(self).is_none().then(|| quick_games(self.state()))
    }

    fn choose(&self, strategy: Strategy, rng: &mut ChaCha8Rng) -> Option<String> {
        strategy.choose(self, rng).map(|chosen| chosen.to_string())
    }

    fn measurements(&self) -> Vec<Measurement> {
        Game::measurements(self)
    }

    fn resolve(&mut self, outcome: usize) {
        Game::resolve(self, outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        Game::readouts(self, mode)
    }

    fn player(&self) -> Side {
        Game::player(self)
    }

    fn blind_side(&self) -> Option<Side> {
        Game::blind_side(self)
    }

    fn known_moves(&self) -> &[String] {
        Game::known_moves(self)
    }

    fn told(&self, text: &str, is_blind: bool) -> String {
        Game::told(self, text, is_blind)
    }

    fn ending(&self) -> Option<&'static str> {
        let Turn::Over(status) = self.turn() else { return None };
        Some(Game::ending(self, status))
    }

    fn undo_point(&self) -> Option<usize> {
        Game::undo_point(self)
    }

    fn readout_of(&self, piece: &str, mode: Mode) -> Option<Readout> {
        Game::readout_of(self, piece, mode)
    }

    fn as_chess(&self, draw: f64) -> Option<ChessSetup> {
        self.imagine(self.state().side(), draw).as_chess()
    }

    fn board(&self, viewer: Option<Side>) -> Board {
        Game::board(self, viewer)
    }

    fn terms(&self) -> Vec<Vec<Term>> {
        Game::terms(self)
    }

    fn fields(&self) -> Map<String, Value> {
        Game::fields(self)
    }
}
