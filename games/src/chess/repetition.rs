//! Counts how often a game has been in a state.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A hash that is good enough to stand for its value: a clash would end a game.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The digests of the states since a man was last lost. A pawn's move is no such barrier here,
/// because a collapse can take it back.
#[derive(Clone, Debug, Default)]
pub struct Repetitions(Vec<u64>);

impl Repetitions {
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Notes a state, and tells whether this is its third time.
    pub fn is_third(&mut self, state: u64) -> bool {
        self.0.push(state);
        self.0.iter().filter(|&&earlier| earlier == state).count() >= 3
    }
}
