//! Random moves, and outcomes drawn from the exact odds. Rollouts and experiments share them.

use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;

use crate::{State, Turn};

/// The lists that a state fills, kept from move to move so that nothing is allocated.
pub struct Scratch<S: State> {
    /// Room for the legal moves.
    pub moves: Vec<S::Move>,
    odds: Vec<f64>,
}

/// A place among some chances, with the chance that it has.
pub fn draw(chances: &[f64], rng: &mut ChaCha8Rng) -> usize {
    let mut left = rng.random::<f64>() * chances.iter().sum::<f64>();
    let reached = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    reached.unwrap_or(chances.len().saturating_sub(1))
}

impl<S: State> Default for Scratch<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: State> Scratch<S> {
    /// Empty lists.
    pub fn new() -> Self {
        Self { moves: Vec::new(), odds: Vec::new() }
    }

    /// A uniformly random move, and how many there were to choose from.
    #[inline]
    pub fn random_move(&mut self, state: &S, rng: &mut ChaCha8Rng) -> Option<(S::Move, usize)> {
        let mut choices = 0;
        let chosen = state.pick(&mut self.moves, |count| {
            choices = count;
            // Scaling is biased by under one part in ten million for any real number of moves.
            ((u64::from(rng.next_u32()) * count as u64) >> 32) as usize
        });
        chosen.map(|chosen| (chosen, choices))
    }

    /// An outcome of the waiting measurement, and how many it has.
    pub fn outcome(&mut self, state: &S, rng: &mut ChaCha8Rng) -> (usize, usize) {
        state.odds(&mut self.odds);
        (draw(&self.odds, rng), self.odds.len())
    }

    /// Resolves every measurement of the move under way, and returns how many there were.
    #[inline]
    pub fn measure(&mut self, state: &mut S, rng: &mut ChaCha8Rng) -> u32 {
        let mut count = 0;
        while state.turn() == Turn::Measure {
            let (outcome, _) = self.outcome(state, rng);
            state.resolve(outcome);
            count += 1;
        }
        count
    }
}
