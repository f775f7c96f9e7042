//! A move to find. Any move passes that gives the wanted odds.

use std::collections::BTreeMap;

use ketboard_support::text::quote;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Stamp, Task, Verdict,
    number::{Amount, TOLERANCE, agree, rounded},
};
use crate::{
    error::{Result, refuse},
    lessons::position::Position,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    goal: BTreeMap<String, Amount>,
}

pub struct Goal {
    position: Position,
    wanted: BTreeMap<String, Amount>,
}

impl Written {
    pub fn checked(self, position: Option<&Position>) -> Result<Goal> {
        match position {
            Some(_) if self.goal.is_empty() => refuse("the move's `goal` is empty"),
            Some(position) => Ok(Goal { position: position.clone(), wanted: self.goal }),
            None => refuse("a move needs a `position`"),
        }
    }
}

impl Goal {
    fn reached_by(&self, text: &str) -> Result<(), String> {
        let (future, text) = (self.position.after([text])?, quote(text));
        self.wanted.iter().try_for_each(|(name, &Amount(wanted))| {
            let got = future.quantity(name).map_err(|cause| format!("After {text}, {cause}"))?;
            let miss = || format!("After {text}, {name} is at {}, not {wanted}", rounded(got));
            agree(got, wanted, TOLERANCE).then_some(()).ok_or_else(miss)
        })
    }
}

impl Task for Goal {
    fn view(&self, _: Stamp) -> Value {
        json!({"kind": "move"})
    }

    fn judge(&self, _: Stamp, answer: &str) -> Verdict {
        // The move is judged by its odds, not by how a measurement happened to come out.
        match self.reached_by(answer.split('@').next().unwrap_or_default().trim()) {
            Ok(()) => Verdict::pass("That move does it."),
            Err(cause) => Verdict::fail(cause + "."),
        }
    }

    fn model(&self, _: Stamp) -> Result<String> {
        let mut miss = "There is no legal move".to_owned();
        for text in self.position.state.legal(false) {
            match self.reached_by(&text) {
                Ok(()) => return Ok(text),
                Err(cause) => miss = cause,
            }
        }
        refuse(format!("no move reaches the goal. {miss}"))
    }
}
