//! A move to find, or several. Any pass that give the wanted odds.

use std::collections::{BTreeMap, VecDeque};

use ketboard_support::text::{counted, quote};
use serde::Deserialize;

use super::{
    number::{Amount, TOLERANCE, agree, rounded},
    task::{Task, TaskView},
};
use crate::{
    error::{Result, refuse},
    lessons::{position::StepPosition, task_id::TaskId, verdict::Verdict},
};

const MOST_MOVES: usize = 12;
/// The lines of play that are tried, to find a model answer.
const MOST_LINES: usize = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenGoal {
    goal: BTreeMap<String, Amount>,
    most_moves: Option<usize>,
    solution: Option<String>,
}

pub struct Goal {
    position: StepPosition,
    wanted: BTreeMap<String, Amount>,
    /// The student makes those of both sides.
    most_moves: usize,
    solution: Option<String>,
}

impl WrittenGoal {
    pub fn checked(self, position: Option<&StepPosition>) -> Result<Goal> {
        let Self { goal: wanted, most_moves, solution } = self;
        let most_moves =
            most_moves.or(solution.as_ref().map(|own| own.split_whitespace().count())).unwrap_or(1);
        match position {
            _ if !(1..=MOST_MOVES).contains(&most_moves) => {
                refuse(format!("a goal takes 1 to {MOST_MOVES} moves"))
            }
            Some(_) if wanted.is_empty() => refuse("the move's `goal` is empty"),
            Some(position) => Ok(Goal { position: position.clone(), wanted, most_moves, solution }),
            None => refuse("a move needs a `position`"),
        }
    }
}

impl Goal {
    fn reached_by(&self, moves: &[&str]) -> Result<(), String> {
        if moves.len() > self.most_moves {
            return Err(format!(
                "The goal must be reached in {}",
                counted(self.most_moves, "move")
            ));
        }
        let continuation = self.position.after(moves.iter().copied())?;
        let text = quote(&moves.join(" "));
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
        TaskView::Move { most_moves: self.most_moves }
    }

    fn judge(&self, _: TaskId, answer: &str) -> Verdict {
        let words = match self.most_moves {
            1 => vec![answer],
            _ => answer.split([' ', ',', '\n']).filter(|word| !word.trim().is_empty()).collect(),
        };
        // A move is judged by its odds, not by how a measurement happened to come out.
        let moves = Vec::from_iter(
            words.iter().map(|word| word.split('@').next().unwrap_or_default().trim()),
        );
        match self.reached_by(&moves) {
            _ if moves.is_empty() => Verdict::fail("Make a move."),
            Ok(()) if moves.len() == 1 => Verdict::pass("That move does it."),
            Ok(()) => Verdict::pass("Those moves do it."),
            Err(cause) => Verdict::fail(cause + "."),
        }
    }

    /// The lesson's own, or else the first of the shortest.
    fn model(&self, _: TaskId) -> Result<String> {
        if let Some(solution) = &self.solution {
            return Ok(solution.trim().to_owned());
        }
        let mut miss = "There is no legal move".to_owned();
        let mut open = VecDeque::from([Vec::<String>::new()]);
        let mut tried = 0;
        while let Some(line) = open.pop_front() {
            let reached = self.position.after(line.iter().map(String::as_str));
            for text in reached.map(|own| own.legal()).unwrap_or_default() {
                let longer = [&line[..], &[text]].concat();
                match self.reached_by(&Vec::from_iter(longer.iter().map(String::as_str))) {
                    Ok(()) => return Ok(longer.join(" ")),
                    Err(cause) => miss = cause,
                }
                if longer.len() < self.most_moves {
                    open.push_back(longer);
                }
                tried += 1;
                if tried > MOST_LINES && !line.is_empty() {
                    return refuse("there are too many moves to try them all; give a `solution`");
                }
            }
        }
        refuse(format!("no move reaches the goal. {miss}"))
    }
}
