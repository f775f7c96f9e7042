//! An experiment as a step's task.

use std::sync::Arc;

use ketboard_backends::Terms;
use ketboard_circuits::{Circuit, Device};
use ketboard_games::Options;
use ketboard_support::text::{quote, suggestion};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Control, Evidence, Experiment, Protocol, Settings, protocol_named, sample::Sample};
use crate::{
    error::{Error, Result, refuse},
    lessons::{position::Position, stamp::Stamp, tasks::Task, verdict::Verdict},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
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
pub struct Setup {
    pub(super) protocol: Arc<dyn Protocol>,
    /// The simulator that suits it. A student may choose another backend.
    backend: String,
    start: Settings,
    /// Controls that a run must have to pass.
    pub(super) required: Options,
    solution: Options,
    /// The finding that it must have.
    pub(super) goal: Option<(&'static str, &'static str)>,
}

impl Written {
    pub fn checked(self, position: Option<&Position>, circuit: Option<&Circuit>) -> Result<Setup> {
        let mut setup = Setup::free(match (&self.protocol, circuit, position) {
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
        setup.start = setup.with(&self.start)?.settings;
        setup.solution = self.solution.iter().chain(self.required.iter()).collect();
        Ok(Setup { required: self.required, ..setup })
    }
}

impl Setup {
    /// One that any run passes.
    pub(super) fn free(protocol: Arc<dyn Protocol>) -> Self {
        let (required, solution, goal) = Default::default();
        Self { protocol, backend: "sim".into(), start: Settings::USUAL, required, solution, goal }
    }

    pub fn with(&self, controls: &Options) -> Result<Experiment> {
        let known: Vec<&str> = self.protocol.controls().iter().map(|own| own.name()).collect();
        if let Some((name, _)) = controls.iter().find(|(name, _)| !known.contains(name)) {
            let (all, hint) = (known.join(", "), suggestion(name, known));
            return refuse(format!(
                "there is no control `{}` (there are: {all}){hint}",
                quote(name)
            ));
        }
        let settings = self.start.with(controls).map_err(Error::Input)?;
        Ok(Experiment { setup: self.clone(), controls: controls.clone(), settings })
    }

    fn verdict(&self, answer: &str) -> Option<Verdict> {
        let Evidence { controls, counts, .. } = serde_json::from_str(answer).ok()?;
        let experiment = self.with(&controls).ok()?;
        let analysis = experiment.analyse(&counts).ok()?;
        Some(match experiment.shortfall(&analysis) {
            Some(shortfall) => Verdict::fail(format!("{} {shortfall}", analysis.conclusion)),
            None => Verdict::pass(analysis.conclusion),
        })
    }
}

impl Task for Setup {
    fn view(&self, _: Stamp) -> Value {
        let view = |control: &Control| control.view(self.start);
        let controls: Vec<Value> = self.protocol.controls().iter().map(view).collect();
        json!({"kind": "experiment", "backend": self.backend, "controls": controls})
    }

    fn judge(&self, _: Stamp, answer: &str) -> Verdict {
        self.verdict(answer)
            .unwrap_or_else(|| Verdict::fail("This is not a result of the step's experiment."))
    }

    fn model(&self, _: Stamp) -> Result<String> {
        let mut simulator = crate::backends::open_backend(&self.backend, &Terms::default())?;
        // The run that passed when the lesson was checked.
        Ok(self.with(&self.solution)?.run(&mut *simulator, 0, &mut |_, _| {})?.answer)
    }

    fn experiment(&self) -> Option<&Setup> {
        Some(self)
    }
}
