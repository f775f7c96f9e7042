//! An experiment to run. Its answer holds the counts, which are judged again.

use ketboard_backends::Terms;

use super::task::{Task, TaskView};
use crate::{
    backends::open_backend,
    error::Result,
    lessons::{
        experiment::{Experiment, ExperimentSetup},
        task_id::TaskId,
        verdict::Verdict,
    },
};

impl Task for ExperimentSetup {
    fn view(&self, _: TaskId) -> TaskView {
        TaskView::Experiment { backend: self.backend.clone(), controls: self.control_views() }
    }

    fn judge(&self, _: TaskId, answer: &str) -> Verdict {
        Experiment::judge(self, answer)
            .unwrap_or_else(|| Verdict::fail("This is not a result of the step's experiment."))
    }

    fn model(&self, _: TaskId) -> Result<String> {
        let mut simulator = open_backend(&self.backend, &Terms::default())?;
        let experiment = Experiment::new(self, &self.solution)?;
        // The run that passed when the lesson was checked.
        Ok(experiment.run(&mut *simulator, 0, &mut |_, _| {})?.answer)
    }

    fn experiment(&self) -> Option<&ExperimentSetup> {
        Some(self)
    }
}
