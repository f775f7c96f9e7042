//! Random numbers. One seed gives each use a stream of its own, so that one use never shifts
//! another's numbers, and a resumed game goes on as an unbroken one would.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What all of a game's or a command's random numbers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Agent,
    Shots,
    Resampling,
    #[cfg_attr(not(feature = "cloud"), expect(dead_code, reason = "only banks take one"))]
    Census,
    Games,
    Outcomes,
    Rehearsal,
    Mitigation,
}

impl Seed {
    /// The one given, or else a fresh one, small enough to be exact in any JSON reader.
    pub fn or_fresh(given: Option<u64>) -> Self {
        Self(given.unwrap_or_else(|| uuid::Uuid::new_v4().as_u64_pair().1 % (1 << 53)))
    }

    /// The numbers for one purpose at one `place`, such as a move and an attempt at it.
    pub(crate) fn stream(self, purpose: Purpose, place: [usize; 3]) -> ChaCha8Rng {
        let words = [self.0, place[0] as u64, place[1] as u64, place[2] as u64];
        let mut rng = ChaCha8Rng::from_seed(std::array::from_fn(|byte| {
            words[byte / 8].to_le_bytes()[byte % 8]
        }));
        rng.set_stream(purpose as u64);
        rng
    }

    /// The seed of one of a run's games.
    pub fn for_game(self, number: u64) -> Self {
        Self(self.stream(Purpose::Games, [number as usize, 0, 0]).random::<u64>() % (1 << 53))
    }

    pub(crate) fn for_job(self, place: [usize; 3]) -> u64 {
        self.stream(Purpose::Shots, place).random()
    }
}

/// A name for a new job. It owes nothing to the seed, so that no two jobs ever share one.
pub fn job_key() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// A short name for a text, the same in every process and version.
pub fn digest(text: &str) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::nil(), text.as_bytes()).to_string()
}
