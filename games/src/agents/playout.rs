//! Whole games between built-in agents, on the bare state: no text, history or circuit.

use ketboard_support::interrupt;
use rand_chacha::ChaCha8Rng;

use super::{Strategy, moves_for, random::Scratch};
use crate::{Side, State, Status, Turn};

/// The most kinds of move that a game may count.
pub const MOST_EVENTS: usize = 8;

/// What happened in one game.
#[derive(Clone, Debug, PartialEq)]
pub struct Playout {
    /// It is ongoing if it was stopped for its length.
    pub status: Status,
    /// Its length.
    pub moves: u32,
    /// The legal moves, summed over its turns.
    pub choices: u64,
    /// The outcomes that had to be measured.
    pub measurements: u32,
    /// For each side, its moves of each kind.
    pub events: [[u32; MOST_EVENTS]; 2],
}

impl Default for Playout {
    fn default() -> Self {
        Self {
            status: Status::Ongoing,
            moves: 0,
            choices: 0,
            measurements: 0,
            events: Default::default(),
        }
    }
}

impl Playout {
    /// Counts a move that a side picked from so many `choices`.
    #[inline]
    pub fn count_move(&mut self, side: Side, choices: usize, event: Option<usize>) {
        self.moves += 1;
        self.choices += choices as u64;
        if let Some(kind) = event {
            self.events[side as usize][kind] += 1;
        }
    }
}

/// A game's random numbers. Outcomes have a stream of their own, so an agent's thinking can
/// neither see nor shift them.
pub struct Streams {
    /// For the agents.
    pub thinking: ChaCha8Rng,
    /// For the measurements.
    pub outcomes: ChaCha8Rng,
}

/// Plays a game from one position, given White, Black, its random numbers and the most moves.
pub type QuickGames<'a> = Box<dyn FnMut([Strategy; 2], &mut Streams, u32) -> Playout + 'a>;

pub(crate) fn quick_games<S: State>(start: &S) -> QuickGames<'_> {
    let mut state = start.clone();
    let mut scratch = Scratch::new();
    Box::new(move |strategies, Streams { thinking, outcomes }, max_moves| {
        let mut playout = Playout::default();
        let is_random = strategies.map(|strategy| strategy == Strategy::RANDOM);
        state.clone_from(start);
        while playout.moves < max_moves {
            let side = state.side();
            let choice = if is_random[side as usize] {
                scratch.random_move(&state, thinking)
            } else {
                moves_for(&state, false, &mut scratch.moves);
                strategies[side as usize]
                    .choose_in(&state, thinking)
                    .filter(|_| !interrupt::is_asked())
                    .map(|chosen| (chosen, scratch.moves.len()))
            };
            let Some((chosen, choices)) = choice else { break };
            state.play(chosen);
            playout.measurements =
                playout.measurements.saturating_add(scratch.measure(&mut state, outcomes));
            playout.count_move(side, choices, state.event());
            // A random move takes no longer than asking would.
            if playout.moves % 1024 == 0 && interrupt::is_asked() {
                break;
            }
        }
        if let Turn::Over(status) = state.turn() {
            playout.status = status;
        }
        playout
    })
}
