//! Who chooses the moves. Agents are written once, over the `Game` trait.
//!
//! They think from the exact odds, with random numbers of their own. So they never learn a real
//! outcome ahead of time, and never reach a backend.

mod bot;
mod mcts;
mod name;
mod process;
pub(crate) mod random;
mod search;
mod stockfish;
#[cfg(test)]
mod tests;

use std::time::Duration;

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use bot::Bot;
pub(crate) use process::stop_bots;
pub(crate) use stockfish::Stockfish;

use crate::{
    error::{Result, refuse},
    games::{Game, State},
    table::AnyGame,
};

/// How many moves beyond a wide game's shortlist get a search of their own.
const OUTSIDERS: usize = 16;

/// How many worlds a blind side thinks in. They share its budget.
const WORLDS: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Agent {
    pub kind: Kind,
    /// Whether it makes only classical moves, as long as it has one.
    pub classical: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The front end asks a person.
    Human,
    /// Someone's own program, by its command line.
    Command(String),
    /// A Python function, by its name. The Python package says how to run it.
    Function(String),
    /// A chess engine, at a level of skill.
    Stockfish(u8),
    BuiltIn(Method),
}

/// An agent's own process.
pub(crate) enum Program {
    Bot(Bot),
    Stockfish(Stockfish),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Random,
    Mcts { rollouts: u32 },
    Search(Budget),
}

/// When search stops. All but `Time` give the same move on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Budget {
    Time(Duration),
    Depth(u8),
    Nodes(u64),
}

/// An agent that is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strategy {
    pub method: Method,
    pub classical: bool,
}

impl Agent {
    pub const HUMAN: Self = Self { kind: Kind::Human, classical: false };
    pub const SEARCH: Self =
        Self { kind: Kind::BuiltIn(Strategy::SEARCH.method), classical: false };

    pub const STOCKFISH: Self =
        Self { kind: Kind::Stockfish(stockfish::STRONGEST), classical: false };

    /// Starts its process for a game, if it needs one. That may take `time` over a move.
    pub fn start(&self, game: &dyn AnyGame, time: Duration) -> Result<Option<Program>> {
        match &self.kind {
            Kind::Human | Kind::BuiltIn(_) => Ok(None),
            _ if time.is_zero() => refuse("--move-time must be more than 0"),
            Kind::Command(command) => Ok(Some(Program::Bot(Bot::start(command, time)?))),
            Kind::Function(name) => match std::env::var("KETBOARD_FUNCTIONS") {
                Ok(host) => Ok(Some(Program::Bot(Bot::start(&format!("{host} {name}"), time)?))),
                Err(_) => refuse(format!("`{self}` is a function, so only Python can give it")),
            },
            Kind::Stockfish(_) if game.as_chess(0.0).is_none() => refuse(
                "`stockfish` plays only the games whose moves are those of chess; try `search`",
            ),
            Kind::Stockfish(level) => Ok(Some(Program::Stockfish(Stockfish::start(*level, time)?))),
        }
    }

    pub fn is_human(&self) -> bool {
        self.kind == Kind::Human
    }

    pub fn strategy(&self) -> Option<Strategy> {
        let Kind::BuiltIn(method) = self.kind else { return None };
        Some(Strategy { method, classical: self.classical })
    }
}

/// The legal moves of a side. One that is limited to `classical` ones has the others only if it
/// has nothing else.
pub(crate) fn moves_for<S: State>(state: &S, classical: bool, moves: &mut Vec<S::Move>) {
    state.moves(moves);
    limit::<S>(classical, moves);
}

/// The moves to search below the root: all of them, or a wide game's shortlist.
fn likely_moves<S: State>(state: &S, classical: bool, moves: &mut Vec<S::Move>) {
    state.shortlist(false, moves);
    if moves.is_empty() {
        state.moves(moves);
    }
    limit::<S>(classical, moves);
}

/// Divides a wide game's legal `moves` into its shortlist and the rest.
fn divided<S: State>(state: &S, mut moves: Vec<S::Move>) -> [Vec<S::Move>; 2] {
    let mut shortlist = Vec::new();
    state.shortlist(false, &mut shortlist);
    shortlist.retain(|listed| moves.contains(listed));
    moves.retain(|legal| !shortlist.contains(legal));
    [shortlist, moves]
}

fn limit<S: State>(classical: bool, moves: &mut Vec<S::Move>) {
    if classical && moves.iter().any(|&legal| S::is_classical(legal)) {
        moves.retain(|&legal| S::is_classical(legal));
    }
}

/// A draw from 0 to 1 for each world that a blind side thinks in, evenly spaced.
pub(crate) fn spread_draws(rng: &mut ChaCha8Rng) -> impl Iterator<Item = f64> + use<> {
    let offset: f64 = rng.random();
    (0..WORLDS).map(move |world| (f64::from(world) + offset) / f64::from(WORLDS))
}

/// The choice that was made in most worlds.
pub(crate) fn commonest<T: PartialEq + Clone>(votes: Vec<T>) -> Option<T> {
    votes.iter().max_by_key(|vote| votes.iter().filter(|other| other == vote).count()).cloned()
}

impl Strategy {
    pub const RANDOM: Self = Self { method: Method::Random, classical: false };
    /// A count of positions, and not a time, so that a seed repeats a game against it.
    pub const SEARCH: Self =
        Self { method: Method::Search(Budget::Nodes(300_000)), classical: false };

    /// A move for the side to play, from what that side knows.
    pub fn choose<G: Game>(
        self,
        game: &G,
        rng: &mut ChaCha8Rng,
    ) -> Option<<G::State as State>::Move> {
        let side = game.state().side();
        // A blind side knows its own moves, which is all that random play needs.
        if game.blind_side() != Some(side) || self.method == Method::Random {
            return self.choose_in(game.state(), rng);
        }
        let method = match self.method {
            Method::Mcts { rollouts } => Method::Mcts { rollouts: rollouts.div_ceil(WORLDS) },
            Method::Search(Budget::Time(time)) => Method::Search(Budget::Time(time / WORLDS)),
            Method::Search(Budget::Nodes(nodes)) => {
                Method::Search(Budget::Nodes(nodes.div_ceil(WORLDS.into())))
            }
            whole => whole,
        };
        // One stream for every world, so that equal worlds break their ties alike.
        let draws = spread_draws(rng);
        commonest(
            draws
                .filter_map(|draw| {
                    Self { method, ..self }.choose_in(&game.imagine(side, draw), &mut rng.clone())
                })
                .collect(),
        )
    }

    pub fn choose_in<S: State>(self, state: &S, rng: &mut ChaCha8Rng) -> Option<S::Move> {
        let mut moves = Vec::new();
        moves_for(state, self.classical, &mut moves);
        let limited = self.classical.then(|| state.side());
        match self.method {
            Method::Mcts { rollouts } if moves.len() > 1 => {
                mcts::choose(state, rollouts, limited, rng)
            }
            Method::Search(budget) if moves.len() > 1 => {
                search::choose(state, moves, budget, limited, rng)
            }
            _ => moves.choose(rng).copied(),
        }
    }
}
