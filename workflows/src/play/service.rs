//! One game after another on the same backends, under one set of limits.

use ketboard_circuits::compile::Mode;
use ketboard_games::{GameType, Options};
use serde::Deserialize;

use crate::{
    backends::BackendChain,
    error::Result,
    seed::Seed,
    session::{Session, game_among, unobserved},
    spending::ScopeId,
    tolerance::Tolerance,
};

/// A game to set up.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewGame {
    game: String,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    moves: Vec<String>,
    seed: Option<u64>,
    #[serde(default)]
    mode: Mode,
    tolerance: Option<Tolerance>,
    /// Whether to show what a blind side must not see.
    #[serde(default)]
    referee: bool,
}

/// Holds the present game for a program that makes the moves.
pub struct GameService {
    session: Option<Session>,
    /// The backends, until the first game has them.
    idle: BackendChain,
    scope: ScopeId,
    seed: Seed,
    games: u64,
    own_games: Vec<&'static GameType>,
}

impl GameService {
    /// The seed is for the games that name none.
    pub fn new(
        backends: BackendChain,
        seed: Option<u64>,
        own_games: Vec<&'static GameType>,
    ) -> Self {
        let seed = Seed::or_fresh(seed);
        Self { session: None, idle: backends, scope: ScopeId::fresh(), seed, games: 0, own_games }
    }

    /// The present game, once there is one.
    pub fn session(&mut self) -> Option<&mut Session> {
        self.session.as_mut()
    }

    /// Begins another game. One that cannot be set up leaves the one before it as it was.
    pub fn start(&mut self, new: &NewGame) -> Result<&mut Session> {
        let seed = new.seed.unwrap_or(self.seed.for_game(self.games).0);
        let mut session = Session::start(game_among(&new.game, &self.own_games)?, &new.options)?
            .with_seed(seed)
            .with_mode(new.mode);
        if let Some(tolerance) = new.tolerance {
            session = session.with_tolerance(tolerance);
        }
        if !new.referee {
            session.set_audience(session.blind_side());
        }
        let lender = match &mut self.session {
            Some(old) => old.backends_mut(),
            None => &mut self.idle,
        };
        session.set_backends(std::mem::take(lender));
        session.share_limits(&self.scope);
        for text in &new.moves {
            if let Err(error) = session.play_observed(text, &mut unobserved) {
                *lender = session.take_backends();
                return Err(error);
            }
        }
        self.games += 1;
        Ok(self.session.insert(session))
    }
}
