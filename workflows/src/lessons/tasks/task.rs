//! What every kind of task can do, and how it is shown.

use ketboard_circuits::Bits;
use serde::Serialize;

use crate::{
    error::Result,
    lessons::{
        experiment::{ControlView, ExperimentSetup},
        task_id::TaskId,
        verdict::Verdict,
    },
};

pub const MOST_ANSWER_BYTES: usize = 64 << 10;
/// In a program, after its gates and loops are expanded.
pub const MOST_GATES: usize = 2_000;

/// What a student is shown of a task.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum TaskView {
    Move {
        most_moves: usize,
    },
    Choice {
        options: Vec<String>,
        /// The same with their maths set.
        options_html: Vec<String>,
    },
    Number,
    /// `inputs`, `gates` and `most_gates` are null where there is no limit.
    Program {
        starter: String,
        wires: Vec<String>,
        inputs: Option<Vec<Bits>>,
        gates: Option<Vec<String>>,
        most_gates: Option<usize>,
    },
    Experiment {
        backend: String,
        controls: Vec<ControlView>,
    },
}

pub trait Task: Send + Sync {
    fn view(&self, task_id: TaskId) -> TaskView;

    fn judge(&self, task_id: TaskId, answer: &str) -> Verdict;

    /// An answer that passes.
    fn model(&self, task_id: TaskId) -> Result<String>;

    fn starter(&self, _task_id: TaskId) -> Option<String> {
        None
    }

    fn experiment(&self) -> Option<&ExperimentSetup> {
        None
    }
}
