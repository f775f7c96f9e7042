//! A device's twin: the same programs on a simulator with the same calibration.

use std::sync::Arc;

use ketboard_backends::{Job, Origin, Program, noise::NoisySimulator};

use super::{
    runs::now,
    study::{BackendRun, JobNote, Study, Trial},
};
use crate::{
    error::{Error, Result},
    seed::{Seed, job_key},
};

/// Counts from elsewhere may hold more shots than are worth simulating.
const MOST_SHOTS: usize = 1_000_000;

pub fn no_device_to_model() -> Error {
    let rule = "needs a backend with a device, or counts whose device is named";
    Error::of_setting("there is no device to model", "with_model", rule)
}

impl Study {
    /// Gives each device its noisy twin, unless it has one. The report then fits its noise scale.
    pub(super) fn with_model(mut self) -> Result<Self> {
        if self.runs.iter().all(|run| run.device.is_none()) {
            return Err(no_device_to_model());
        }
        self.add_twins()?;
        Ok(self)
    }

    pub(super) fn add_twins(&mut self) -> Result {
        for index in 0..self.runs.len() {
            if self.runs[index].twin_of.is_none() && !self.has_twin(index) {
                let twin = self.twin(index)?;
                self.runs.extend(twin);
            }
        }
        Ok(())
    }

    fn twin(&self, index: usize) -> Result<Option<BackendRun>> {
        let original = &self.runs[index];
        let Some(device) = &original.device else { return Ok(None) };
        let started = now();
        let name = format!("model of {}", original.backend);
        let mut simulator = NoisySimulator::new(&name, Arc::new(device.clone()), original.model);
        let mut simulated = 0;
        let mut again = |trials: &[Trial]| -> Result<Vec<Trial>> {
            let mut copies = trials.to_vec();
            for trial in &mut copies {
                let seed = Seed(self.seed).for_job([0, self.runs.len(), simulated]);
                let programs = vec![Program::of(&trial.circuit()?)?];
                let job = Job::new("", programs, trial.shots().min(MOST_SHOTS), seed);
                for shots in job.finish(&mut simulator, None, &mut |_, _| {})? {
                    trial.record(&shots)?;
                }
                simulated += 1;
            }
            Ok(copies)
        };
        let mut trials = again(&original.trials)?;
        let probes = again(&original.calibration)?;
        let mut twin = BackendRun {
            twin_of: Some(index),
            model: original.model,
            when: original.when.clone(),
            folded: again(&original.folded)?,
            witness: again(&original.witness)?,
            ..BackendRun::new(&name, Origin::Simulated, Some(device), Some(original.model))
        };
        let batch = self.subject.cases.iter().filter(|case| case.repeat == 0).count();
        let mut pairs = probes.chunks(2);
        for own in trials.chunks_mut(batch.max(1)) {
            twin.correct(own, pairs.next().unwrap_or_default());
        }
        twin.jobs.push(JobNote { key: job_key(), id: None, started, finished: now(), spoiled: 0 });
        Ok(Some(BackendRun { trials, calibration: probes, ..twin }))
    }
}
