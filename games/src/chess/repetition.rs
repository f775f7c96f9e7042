//! Counts how often a game has been in a state.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{refusal::OVER, view::Ending};
use crate::{OptionSpec, Options};

const RULES: [&str; 2] = ["draw", "ignore"];

/// A hash that is good enough to stand for its value: a clash would end a game.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The digests of the states since a man was last lost. A pawn's move is no such barrier here,
/// because a collapse can take it back.
#[derive(Clone, Debug)]
pub struct Repetitions {
    states: Vec<u64>,
    /// Over the board a draw must be claimed, so real games go on past a third repetition.
    is_ignored: bool,
}

impl Repetitions {
    pub const OPTION: OptionSpec = OptionSpec {
        name: "repetition",
        default: "draw",
        meaning: "ignore to play on when a position comes for the third time",
        choices: &RULES,
    };

    pub fn new(options: &Options) -> Result<Self, String> {
        Ok(Self { states: Vec::new(), is_ignored: options.choice(Self::OPTION.name, &RULES)? == 1 })
    }

    /// The option's value, unless that is the default.
    pub fn option(&self) -> Option<&'static str> {
        self.is_ignored.then_some(RULES[1])
    }

    /// Why a game with this ending takes no move.
    pub fn refusal(ending: &str) -> String {
        match ending == Ending::Repetition.words() {
            true => format!(
                "{OVER}: a third repetition of a position is a draw; the option `repetition=ignore` lifts that rule"
            ),
            false => format!("{OVER}: {ending}"),
        }
    }

    pub fn forget(&mut self) {
        self.states.clear();
    }

    /// Notes a state, and tells whether this is its third time.
    pub fn is_third(&mut self, state: u64) -> bool {
        if self.is_ignored {
            return false;
        }
        self.states.push(state);
        self.states.iter().filter(|&&earlier| earlier == state).count() >= 3
    }
}
