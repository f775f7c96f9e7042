//! A move to find. Any move passes that gives the wanted odds.

use std::collections::BTreeMap;

use ketboard_support::text::quote;
use serde::Deserialize;

use super::{
    number::{Amount, TOLERANCE, agree, rounded},
    task::{Task, TaskView},
};
use crate::{
    error::{Result, refuse},
    lessons::{position::StepPosition, task_id::TaskId, verdict::Verdict},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenGoal {
    goal: BTreeMap<String, Amount>,
}

pub struct Goal {
    position: StepPosition,
    wanted: BTreeMap<String, Amount>,
}

impl WrittenGoal {
    pub fn checked(self, position: Option<&StepPosition>) -> Result<Goal> {
        match position {
            Some(_) if self.goal.is_empty() => refuse("the move's `goal` is empty"),
            Some(position) => Ok(Goal { position: position.clone(), wanted: self.goal }),
            None => refuse("a move needs a `position`"),
        }
    }
}

impl Goal {
    fn reached_by(&self, text: &str) -> Result<(), String> {
        let continuation = self.position.after([text])?;
        let text = quote(text);
        for (name, &Amount(wanted)) in &self.wanted {
            let got =
                continuation.quantity(name).map_err(|cause| format!("After {text}, {cause}"))?;
            if !agree(got, wanted, TOLERANCE) {
                return Err(format!("After {text}, {name} is at {}, not {wanted}", rounded(got)));
            }
        }
        Ok(())
    }
}

impl Task for Goal {
    fn view(&self, _: TaskId) -> TaskView {
        TaskView::Move
    }

    fn judge(&self, _: TaskId, answer: &str) -> Verdict {
        // The move is judged by its odds, not by how a measurement happened to come out.
        match self.reached_by(answer.split('@').next().unwrap_or_default().trim()) {
            Ok(()) => Verdict::pass("That move does it."),
            Err(cause) => Verdict::fail(cause + "."),
        }
    }

    fn model(&self, _: TaskId) -> Result<String> {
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
