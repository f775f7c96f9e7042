//! Runs an experiment on a backend, and judges its counts.

use std::{sync::Arc, time::Duration};

use ketboard_backends::{Backend, Job, Program, Shots, counts::Counts, limits};
use ketboard_circuits::{Circuit, Device};
use ketboard_games::Options;
use serde::{Deserialize, Serialize};

use super::{
    controls::Settings,
    report::{Analysis, ExperimentReport},
    sample::Sample,
    setup::{ExperimentSetup, protocol_named},
};
use crate::{
    backends::recall_or_compile,
    circuits::Compiler,
    error::{Error, Result},
    lessons::verdict::Verdict,
    seed::Seed,
    spending::SpendingScope,
};

/// The answer to an experiment: enough to draw its conclusion again.
#[derive(Serialize, Deserialize)]
struct ExperimentAnswer {
    backend: String,
    controls: Options,
    counts: Vec<Counts>,
}

/// A protocol with its controls set, ready to run.
pub struct Experiment {
    setup: ExperimentSetup,
    controls: Options,
    settings: Settings,
}

impl Experiment {
    pub(crate) fn new(setup: &ExperimentSetup, controls: &Options) -> Result<Self> {
        let settings = setup.settings(controls)?;
        Ok(Self { setup: setup.clone(), controls: controls.clone(), settings })
    }

    /// Shots of someone's own circuit, beside its exact odds.
    #[doc(hidden)]
    pub fn of_circuit(mut circuit: Circuit, controls: &Options) -> Result<Self> {
        if circuit.bits.is_empty() {
            circuit.measure_all();
        }
        Self::new(&ExperimentSetup::free(Arc::new(Sample::of_circuit(circuit)?)), controls)
    }

    /// The verdict on the answer that a run gave. There is none if no run of `setup` could give it.
    pub(crate) fn judge(setup: &ExperimentSetup, answer: &str) -> Option<Verdict> {
        let ExperimentAnswer { controls, counts, .. } = serde_json::from_str(answer).ok()?;
        let experiment = Self::new(setup, &controls).ok()?;
        let analysis = experiment.analyse(&counts).ok()?;
        Some(match experiment.shortfall(&analysis) {
            Some(shortfall) => Verdict::fail(format!("{} {shortfall}", analysis.conclusion)),
            None => Verdict::pass(analysis.conclusion),
        })
    }

    /// Its one job, compiled for a backend's device.
    pub(crate) fn job(&self, key: &str, device: Option<Arc<Device>>, seed: u64) -> Result<Job> {
        let circuits = self.setup.protocol.circuits(self.settings);
        let compiler = Compiler::default().for_device(device.as_ref());
        let program = |circuit: &Circuit| {
            Ok(Program::of(compiler.program(circuit)?.as_ref().unwrap_or(circuit))?)
        };
        let programs = circuits.iter().map(program).collect::<Result<_>>()?;
        let mut job = Job::new(key, programs, self.settings.shots, seed);
        job.title = circuits.into_iter().next().unwrap_or_default().title;
        Ok(job)
    }

    /// Runs the job on a backend, and waits for it, passing on its status. The seed is for simulators.
    pub fn run(
        &self,
        backend: &mut dyn Backend,
        seed: u64,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<ExperimentReport> {
        self.run_in(&SpendingScope::unjournalled(Seed(seed)), backend, waiting)
    }

    /// [`Experiment::run`], taking up the job that its scope may already have.
    #[doc(hidden)]
    pub fn run_in(
        &self,
        scope: &SpendingScope,
        backend: &mut dyn Backend,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<ExperimentReport> {
        let key = scope.id.job_key("experiment");
        let job = recall_or_compile(backend, &key, |device| self.job(&key, device, scope.seed.0))?;
        let shots = job.finish(backend, None, waiting)?;
        self.report(backend.name(), &shots)
    }

    /// What the shots of its job show.
    fn report(&self, backend: &str, shots: &[Shots]) -> Result<ExperimentReport> {
        let source = shots.first().map(|shots| shots.source.clone()).unwrap_or_default();
        let answer = ExperimentAnswer {
            backend: source.backend.unwrap_or_else(|| backend.to_owned()),
            controls: self.controls.clone(),
            counts: shots.iter().map(Shots::counts).collect(),
        };
        let analysis = self
            .analyse(&answer.counts)
            .map_err(|cause| Error::Backend(format!("{backend} returned no result: {cause}")))?;
        let circuits = self.setup.protocol.circuits(self.settings);
        let qasm = |circuit| Ok(Program::of(circuit)?.qasm().to_owned());
        Ok(ExperimentReport {
            answer: serde_json::to_string(&answer).map_err(std::io::Error::from)?,
            backend: answer.backend,
            origin: source.origin,
            circuits: circuits.iter().map(qasm).collect::<Result<_>>()?,
            passed: self.shortfall(&analysis).is_none(),
            analysis,
        })
    }

    fn analyse(&self, counts: &[Counts]) -> Result<Analysis, &'static str> {
        let circuits = self.setup.protocol.circuits(self.settings);
        let fits = |(circuit, counts): (&Circuit, &Counts)| {
            let shots = counts.values().fold(0, |sum: usize, &count| sum.saturating_add(count));
            (1..=limits::SHOTS).contains(&shots)
                && counts.keys().all(|bits| bits.width() == circuit.bits.len())
        };
        if counts.len() != circuits.len() || !circuits.iter().zip(counts).all(fits) {
            return Err("the counts do not fit the circuits");
        }
        Ok(self.setup.protocol.analyse(self.settings, counts))
    }

    /// What the step still asks for, if anything.
    fn shortfall(&self, analysis: &Analysis) -> Option<String> {
        let ExperimentSetup { required, goal, .. } = &self.setup;
        if self.settings.with(required).ok() != Some(self.settings) {
            let wanted = required.iter().map(|(name, value)| format!("{name} set to {value}"));
            return Some(format!("Run it with {}.", wanted.collect::<Vec<_>>().join(" and ")));
        }
        let (_, aim) = goal.filter(|(finding, _)| *finding != analysis.finding)?;
        Some(format!("This step asks for {aim}."))
    }
}

/// Runs `bb84` or `chsh` on a backend, and returns a report for people to read.
///
/// The controls are `shots`, `eavesdropper` and, for `chsh`, Bob's `angle` in degrees. The seed
/// makes a simulator repeat itself.
///
/// ```
/// # use ketboard_workflows::{backends::open_backend, lessons::run_protocol};
/// let mut backend = open_backend("sim", &Default::default())?;
/// let report = run_protocol("chsh", [("shots", 1000)], &mut *backend, 1)?;
/// assert!(report.contains("above the classical limit"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run_protocol<N: AsRef<str>, V: ToString>(
    protocol: &str,
    controls: impl IntoIterator<Item = (N, V)>,
    backend: &mut dyn Backend,
    seed: u64,
) -> Result<String> {
    let setup = ExperimentSetup::free(protocol_named(protocol)?);
    let experiment = Experiment::new(&setup, &controls.into_iter().collect())?;
    let report = experiment.run(backend, seed, &mut |_, _| {}).map_err(Error::in_plain_words)?;
    Ok(report.to_string())
}
