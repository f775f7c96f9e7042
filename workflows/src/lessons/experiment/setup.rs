//! An experiment as a lesson's file sets it up.

use std::sync::Arc;

use ketboard_circuits::{Circuit, Device};
use ketboard_games::Options;
use ketboard_support::text::{quote, suggestion};
use serde::Deserialize;

use super::{
    bb84::Bb84,
    chsh::Chsh,
    controls::{ControlView, Settings},
    protocol::Protocol,
    sample::Sample,
};
use crate::{
    error::{Error, Result, refuse},
    lessons::position::StepPosition,
};

/// The protocols that bring their own circuits.
pub fn protocol_named(name: &str) -> Result<Arc<dyn Protocol>> {
    match name {
        "bb84" => Ok(Arc::new(Bb84)),
        "chsh" => Ok(Arc::new(Chsh)),
        _ => refuse(format!("there is no protocol `{}` (there are: bb84, chsh)", quote(name))),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenExperiment {
    protocol: Option<String>,
    backend: Option<String>,
    #[serde(default)]
    start: Options,
    #[serde(default)]
    required: Options,
    /// Controls that reach the goal, where those at the start do not.
    #[serde(default)]
    solution: Options,
    goal: Option<String>,
}

#[derive(Clone)]
pub struct ExperimentSetup {
    pub(super) protocol: Arc<dyn Protocol>,
    /// The simulator that suits it. A student may choose another backend.
    pub backend: String,
    start: Settings,
    /// Controls that a run must have to pass.
    pub(super) required: Options,
    pub solution: Options,
    /// The finding that it must have.
    pub(super) goal: Option<(&'static str, &'static str)>,
}

impl WrittenExperiment {
    pub fn checked(
        self,
        position: Option<&StepPosition>,
        circuit: Option<&Circuit>,
    ) -> Result<ExperimentSetup> {
        let mut setup = ExperimentSetup::free(match (&self.protocol, circuit, position) {
            (Some(name), ..) => protocol_named(name)?,
            (None, Some(circuit), _) => Arc::new(Sample::of_circuit(circuit.clone())?),
            (None, None, Some(position)) => Arc::new(Sample::of_position(position)?),
            _ => return refuse("an experiment needs a `protocol`, `qasm` or a `position`"),
        });
        if let Some(backend) = self.backend {
            // A lesson is data, so it can name neither a paid backend nor a file.
            let device = backend.split(',').next().and_then(|name| name.strip_prefix("noisy:"));
            let is_built_in = device.and_then(Device::built_in).is_some()
                && backend.split(',').skip(1).all(|setting| setting.contains('='));
            if backend != "sim" && !is_built_in {
                return refuse("`backend` must be sim, or noisy: with a built-in device");
            }
            setup.backend = backend;
        }
        if let Some(goal) = self.goal {
            let findings = setup.protocol.findings();
            let Some(&finding) = findings.iter().find(|(word, _)| *word == goal) else {
                let words: Vec<&str> = findings.iter().map(|(word, _)| *word).collect();
                return refuse(format!("`goal` must be one of {}", words.join(", ")));
            };
            setup.goal = Some(finding);
        }
        setup.start = setup.settings(&self.start)?;
        setup.solution = self.solution.iter().chain(self.required.iter()).collect();
        Ok(ExperimentSetup { required: self.required, ..setup })
    }
}

impl ExperimentSetup {
    /// One that any run passes.
    pub(super) fn free(protocol: Arc<dyn Protocol>) -> Self {
        Self {
            protocol,
            backend: "sim".into(),
            start: Settings::USUAL,
            required: Options::default(),
            solution: Options::default(),
            goal: None,
        }
    }

    /// Its settings at the start, changed by some controls.
    pub(super) fn settings(&self, controls: &Options) -> Result<Settings> {
        let known: Vec<&str> = self.protocol.controls().iter().map(|own| own.name()).collect();
        if let Some((name, _)) = controls.iter().find(|(name, _)| !known.contains(name)) {
            let all = known.join(", ");
            let hint = suggestion(name, known);
            return refuse(format!(
                "there is no control `{}` (there are: {all}){hint}",
                quote(name)
            ));
        }
        self.start.with(controls).map_err(Error::Input)
    }

    pub fn control_views(&self) -> Vec<ControlView> {
        self.protocol.controls().iter().map(|control| control.view(self.start)).collect()
    }
}
