//! The noise lab: `compare` for the position on the page.

use std::collections::BTreeMap;

use ketboard_backends::Backend;
use ketboard_circuits::compile::Mode;
use ketboard_workflows::{
    Result,
    circuits::Selection,
    compare::{ComparisonReport, QuickComparison, compare_session},
    refuse,
    report::Report,
    spending::SpendingScope,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{circuits::check_size, viewed::ViewedPosition};
use crate::server::{
    limits,
    tasks::{Task, task_result},
};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabSettings {
    pub backends: Vec<String>,
    shots: usize,
    /// Multiplies the errors of the noisy simulators.
    pub scale: f64,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    mode: Mode,
}

/// A comparison's figures, and its report as a page.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabResult<'a> {
    report: ComparisonReport<'a>,
    html: String,
    /// For each circuit, what its outcomes mean.
    meanings: Vec<BTreeMap<&'a str, &'a str>>,
}

impl LabSettings {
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

impl ViewedPosition {
    /// All that shapes a lab's paid jobs. The journal keeps its digest, so it must not change.
    pub fn lab_request(&self, account: &str, settings: &LabSettings) -> String {
        let moves = self.session.moves().join(" ");
        format!("lab {account} {} {} {} {moves}", self.viewer, settings.shots, settings.mode)
    }

    /// Returns a [`LabResult`].
    pub fn compare(
        &self,
        settings: &LabSettings,
        backends: Vec<Box<dyn Backend>>,
        scope: &SpendingScope,
        task: &Task,
    ) -> Result<Value> {
        let circuits = self.session.position_circuits(None, None)?;
        for source in circuits.sources(&Selection::All, settings.mode)? {
            check_size(&source.circuit)?;
        }
        let viewer = self.is_secret.then_some(self.viewer);
        let request = QuickComparison { viewer, mode: settings.mode, shots: settings.shots };
        let study = compare_session(&self.session, &request, scope, backends, &mut |status, _| {
            task.set_status(status)
        })?;
        let report = ComparisonReport::of(&study)?;
        let html = report.html().unwrap_or_default();
        task_result(LabResult { report, html, meanings: study.meanings() })
    }
}
