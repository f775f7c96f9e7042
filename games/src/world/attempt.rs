//! One run of a move's straight-line code. It stops at the first measurement that has no outcome yet,
//! and is run again from the top once that has one.

use std::{collections::VecDeque, sync::Arc};

use ketboard_circuits::Step;

use super::{
    asking::Asking,
    error::{Result, WorldError, refuse},
    merging::Merging,
    operation::Operation,
};

#[derive(Clone)]
pub enum Stop {
    Waiting(Asking),
    /// It did something else than in an earlier run.
    Strayed(WorldError),
}

#[derive(Clone)]
pub struct Attempt {
    pub game: Arc<str>,
    pub step: Step,
    /// What an earlier run did, as far as that got.
    pub expected: Vec<Operation>,
    /// Whether that was the whole move.
    is_repeat: bool,
    /// Those that are yet to be used.
    pub outcomes: VecDeque<usize>,
    pub stop: Option<Stop>,
    /// Its first merge.
    pub merging: Option<Merging>,
}

/// The message for rules that did something different, given the same position and outcomes.
pub fn not_deterministic(difference: &str) -> WorldError {
    format!(
        "the rules are not deterministic: {difference}. They may depend only on the world, their own attributes and what is measured"
    )
    .into()
}

impl Attempt {
    pub fn new(game: Arc<str>, step: Step, expected: &[Operation], is_repeat: bool) -> Self {
        let expected = expected.to_vec();
        Self {
            game,
            step,
            expected,
            is_repeat,
            outcomes: VecDeque::new(),
            stop: None,
            merging: None,
        }
    }

    /// Refuses the operation with this place in the move, if it must not go ahead.
    pub(super) fn admit(&mut self, place: usize, operation: &Operation) -> Result {
        let earlier = self.expected.get(place);
        if self.stop.is_none() && earlier.map_or(self.is_repeat, |earlier| earlier != operation) {
            let difference = match earlier.map(ToString::to_string) {
                Some(text) if text == operation.to_string() => {
                    format!("they now do {text} with other arguments than before")
                }
                Some(text) => format!("they now do {operation}, where before they did {text}"),
                None => format!("they now do {operation}, where before they stopped"),
            };
            self.stop = Some(Stop::Strayed(not_deterministic(&difference)));
        }
        self.go_on()
    }

    pub(super) fn go_on(&self) -> Result {
        match &self.stop {
            Some(Stop::Waiting(_)) => refuse("the move waits for its measurement"),
            Some(Stop::Strayed(error)) => Err(error.clone()),
            None => Ok(()),
        }
    }
}
