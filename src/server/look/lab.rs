//! The noise lab: `compare` for the position on the page.

use ketboard_backends::Backend;
use ketboard_circuits::compile::Mode;
use ketboard_workflows::{
    Result,
    circuits::Selection,
    compare::{ComparisonReport, QuickComparison, compare_session},
    refuse,
    report::Report,
    seed::Seed,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scene, circuits::check_size};
use crate::server::{limits, tasks::Task};

#[derive(Deserialize)]
pub struct Trial {
    pub backends: Vec<String>,
    shots: usize,
    /// Multiplies the errors of the noisy simulators.
    pub scale: f64,
    #[serde(default)]
    mode: Mode,
}

impl Trial {
    pub fn check(&self) -> Result {
        if !(1..=limits::LAB_BACKENDS).contains(&self.backends.len()) {
            refuse(format!("choose from 1 to {} backends", limits::LAB_BACKENDS))
        } else if !(1..=limits::SHOTS).contains(&self.shots) {
            refuse(format!("choose from 1 to {} shots", limits::SHOTS))
        } else {
            Ok(())
        }
    }
}

impl Scene {
    /// The report's figures, and the report itself as a page.
    pub fn compare(
        &self,
        trial: &Trial,
        backends: Vec<Box<dyn Backend>>,
        seed: Seed,
        task: &Task,
    ) -> Result<Value> {
        for source in
            self.session.position_circuits(None, None)?.sources(&Selection::All, trial.mode)?
        {
            check_size(&source.circuit)?;
        }
        let viewer = self.is_secret.then_some(self.viewer);
        let request = QuickComparison { viewer, mode: trial.mode, shots: trial.shots, seed };
        let study =
            compare_session(&self.session, &request, backends, &mut |status, _| task.tell(status))?;
        let report = ComparisonReport::of(&study)?;
        Ok(json!({"report": report, "html": report.html()}))
    }
}
