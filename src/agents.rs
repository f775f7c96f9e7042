//! Who chooses the moves. Agents are written once, over the `Game` trait.

use std::{fmt, str::FromStr};

use ketboard_circuits::text::{quote, suggestion};
use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::games::{Game, State};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Agent {
    /// The front end asks a person.
    Human,
    Program(Strategy),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    Random,
}

impl Strategy {
    /// A move for the side to play, from what that side knows.
    pub fn choose<G: Game>(
        &self,
        game: &G,
        rng: &mut ChaCha8Rng,
    ) -> Option<<G::State as State>::Move> {
        let state = game.imagine(game.state().side(), rng.random());
        let mut moves = Vec::new();
        state.moves(&mut moves);
        match self {
            Self::Random => moves.choose(rng).copied(),
        }
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "human" => Ok(Self::Human),
            "random" => Ok(Self::Program(Strategy::Random)),
            _ => Err(format!(
                "there is no agent `{}` (there are human and random){}",
                quote(name),
                suggestion(name, ["human", "random"])
            )),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Human => "human",
            Self::Program(Strategy::Random) => "random",
        })
    }
}
