//! Who chooses the moves. Agents are written once, over the `Game` trait.
//!
//! They think from the exact odds, with random numbers of their own. So they never learn a real
//! outcome ahead of time, and never reach a backend.

mod mcts;
mod name;
pub mod playout;
pub mod random;
mod search;
#[cfg(test)]
mod tests;

use std::time::Duration;

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{Game, State};

/// Stockfish's highest level of skill.
const STRONGEST_LEVEL: u8 = 20;

/// How many moves beyond the shortlist get a search of their own.
const EXTRA_ROOT_MOVES: usize = 16;

/// How many worlds a blind side thinks in. They share its budget.
const WORLDS: u32 = 8;

/// Who plays a side. It is parsed from a name such as `mcts:800` or `classical:search:5ms`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    /// What picks its moves.
    pub kind: AgentKind,
    /// Whether it makes only classical moves, as long as it has one.
    pub classical: bool,
}

/// What picks an agent's moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AgentKind {
    /// The front end asks a person.
    Human,
    /// Someone's own program, by its command line.
    Command(String),
    /// A Python function, by its name. The Python package says how to run it.
    Function(String),
    /// A chess engine, at a level of skill.
    Stockfish(u8),
    /// One of this module's algorithms.
    BuiltIn(Algorithm),
}

/// How a built-in agent picks a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Uniformly among the legal moves.
    Random,
    /// Monte Carlo tree search, which samples measurements by their odds.
    Mcts {
        /// How many playouts it makes for one move.
        rollouts: u32,
    },
    /// Expectiminimax with alpha-beta pruning and iterative deepening.
    Search(SearchLimit),
}

/// When search stops. All but `Time` give the same move on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchLimit {
    /// After this long.
    Time(Duration),
    /// At this many moves ahead.
    Depth(u8),
    /// After this much work, as [`State::weight`] counts it.
    Nodes(u64),
}

/// An agent that is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    /// How it picks a move.
    pub algorithm: Algorithm,
    /// See [`Agent::classical`].
    pub classical: bool,
}

impl Agent {
    /// `human`
    pub const HUMAN: Self = Self { kind: AgentKind::Human, classical: false };
    /// `search`, with its default limit.
    pub const SEARCH: Self =
        Self { kind: AgentKind::BuiltIn(Strategy::SEARCH.algorithm), classical: false };

    /// `stockfish`, at its strongest.
    pub const STOCKFISH: Self =
        Self { kind: AgentKind::Stockfish(STRONGEST_LEVEL), classical: false };

    /// Whether a person must be asked for its moves.
    pub fn is_human(&self) -> bool {
        self.kind == AgentKind::Human
    }

    /// Its strategy, if it is built in.
    pub fn strategy(&self) -> Option<Strategy> {
        let AgentKind::BuiltIn(algorithm) = self.kind else { return None };
        Some(Strategy { algorithm, classical: self.classical })
    }
}

/// The legal moves of a side. One that is limited to `classical` ones has the others only if it
/// has nothing else.
pub fn moves_for<S: State>(state: &S, classical: bool, moves: &mut Vec<S::Move>) {
    state.moves(moves);
    keep_classical::<S>(classical, moves);
}

/// The moves to search below the root: all of them, or the shortlist if there is one.
fn likely_moves<S: State>(state: &S, classical: bool, moves: &mut Vec<S::Move>) {
    state.shortlist(false, moves);
    if moves.is_empty() {
        state.moves(moves);
    }
    keep_classical::<S>(classical, moves);
}

/// Divides the legal `moves` into the shortlist and the rest.
fn divided<S: State>(state: &S, mut moves: Vec<S::Move>) -> [Vec<S::Move>; 2] {
    let mut shortlist = Vec::new();
    state.shortlist(false, &mut shortlist);
    shortlist.retain(|listed| moves.contains(listed));
    moves.retain(|legal| !shortlist.contains(legal));
    [shortlist, moves]
}

fn keep_classical<S: State>(classical: bool, moves: &mut Vec<S::Move>) {
    if classical && moves.iter().any(|&legal| S::is_classical(legal)) {
        moves.retain(|&legal| S::is_classical(legal));
    }
}

/// A draw from 0 to 1 for each world that a blind side thinks in, evenly spaced.
pub fn spread_draws(rng: &mut ChaCha8Rng) -> impl Iterator<Item = f64> + use<> {
    let offset: f64 = rng.random();
    (0..WORLDS).map(move |world| (f64::from(world) + offset) / f64::from(WORLDS))
}

/// The choice that was made in most worlds.
pub fn commonest<T: PartialEq + Clone>(votes: Vec<T>) -> Option<T> {
    votes.iter().max_by_key(|vote| votes.iter().filter(|other| other == vote).count()).cloned()
}

impl Strategy {
    /// `random`
    pub const RANDOM: Self = Self { algorithm: Algorithm::Random, classical: false };
    /// A count of positions, and not a time, so that a seed repeats a game against it.
    pub const SEARCH: Self =
        Self { algorithm: Algorithm::Search(SearchLimit::Nodes(300_000)), classical: false };

    /// A move for the side to play, from what that side knows.
    pub fn choose<G: Game>(
        self,
        game: &G,
        rng: &mut ChaCha8Rng,
    ) -> Option<<G::State as State>::Move> {
        let side = game.state().side();
        // A blind side knows its own moves, which is all that random play needs.
        if game.blind_side() != Some(side) || self.algorithm == Algorithm::Random {
            return self.choose_in(game.state(), rng);
        }
        let algorithm = match self.algorithm {
            Algorithm::Mcts { rollouts } => Algorithm::Mcts { rollouts: rollouts.div_ceil(WORLDS) },
            Algorithm::Search(SearchLimit::Time(time)) => {
                Algorithm::Search(SearchLimit::Time(time / WORLDS))
            }
            Algorithm::Search(SearchLimit::Nodes(nodes)) => {
                Algorithm::Search(SearchLimit::Nodes(nodes.div_ceil(WORLDS.into())))
            }
            whole => whole,
        };
        // One stream for every world, so that equal worlds break their ties alike.
        let draws = spread_draws(rng);
        commonest(
            draws
                .filter_map(|draw| {
                    Self { algorithm, ..self }
                        .choose_in(&game.determinize(side, draw), &mut rng.clone())
                })
                .collect(),
        )
    }

    /// A move in a state that the side to play may see whole.
    pub fn choose_in<S: State>(self, state: &S, rng: &mut ChaCha8Rng) -> Option<S::Move> {
        let mut moves = Vec::new();
        moves_for(state, self.classical, &mut moves);
        let limited = self.classical.then(|| state.side());
        match self.algorithm {
            Algorithm::Mcts { rollouts } if moves.len() > 1 => {
                mcts::choose(state, rollouts, limited, rng)
            }
            Algorithm::Search(limit) if moves.len() > 1 => {
                search::choose(state, moves, limit, limited, rng)
            }
            _ => moves.choose(rng).copied(),
        }
    }
}
