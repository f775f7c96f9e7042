//! The noise lab: `compare` for the position on the page.

use ketboard_backends::Backend;
use ketboard_circuits::compile::Mode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scene, circuits::check_size};
use crate::{
    compare::{Design, Protocol, Report, render},
    error::{Result, refuse},
    run::RunName,
    seed::{Seed, job_key},
    web::{limits, tasks::Task},
};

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
        let game = &*self.session.game;
        game.readouts(trial.mode).iter().try_for_each(|source| check_size(&source.circuit))?;
        let protocol = Protocol {
            shots: trial.shots,
            seed,
            run: RunName(job_key()),
            max_wait: None,
            qubits: None,
            calibrate: false,
            with_model: false,
        };
        let design = Design::position(&self.session, game, trial.mode)?;
        let study = design.collect(backends, &[], &protocol, &mut |status, _| task.tell(status))?;
        let report = Report::of(&study)?;
        Ok(json!({"report": report, "html": render::html(&report)}))
    }
}
