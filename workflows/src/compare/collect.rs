//! Runs a design on its backends, and keeps all that was sent and returned.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ketboard_backends::{
    Backend, Error as BackendError, Finished, Job, Program, Usage, finish_each,
};
use ketboard_circuits::{Applied, Circuit, Device, Kind as Gate, Op, compile};
use ketboard_games::Readout;

use super::{
    design::Design,
    import::Imported,
    runs::now,
    study::{self, BackendRun, FailedBackend, Study},
    twin::no_device_to_model,
};
use crate::{
    backends::recall_or_compile,
    circuits::{Compiler, decoding::program_of},
    cloud::{self, LiveJob},
    error::{Error, Result},
    seed::{Seed, digest},
    spending::ScopeId,
};

/// How to take the shots.
pub struct Sampling {
    pub shots: usize,
    pub seed: Seed,
    pub scope: ScopeId,
    pub max_wait: Option<Duration>,
    pub qubits: Option<Vec<usize>>,
    /// Measure readout error in each job.
    pub calibrate: bool,
    /// Give each device a noisy twin.
    pub with_model: bool,
}

/// Sees that the limits allow all the backends' jobs together, and that the user agrees to each.
fn approve_all(backends: &mut [Box<dyn Backend>], jobs: &[Vec<Job>]) -> Result {
    let mut estimates = Vec::new();
    for (backend, jobs) in backends.iter_mut().zip(jobs) {
        estimates.push(backend.estimate(jobs)?);
    }
    let total: Usage = estimates.iter().sum();
    for (backend, jobs) in backends.iter_mut().zip(jobs) {
        backend.approve(jobs, &total)?;
    }
    Ok(())
}

/// A position's circuits may have changed since its comparison began, as they can with an upgrade.
/// Its new jobs must not be bought while the old ones still wait.
fn refuse_to_strand(scope: &ScopeId, backends: &[String], jobs: &[Vec<Job>]) -> Result {
    let keys = Vec::from_iter(jobs.iter().flatten().map(|job| job.key.as_str()));
    let mut open = cloud::open_jobs(&scope.run())?.into_iter();
    let is_stranded = |job: &LiveJob| {
        job.was_sent
            && !keys.contains(&job.key.as_str())
            && backends.iter().any(|backend| cloud::covers(backend, &job.backend))
    };
    match open.find(is_stranded) {
        Some(LiveJob { name, .. }) => Err(Error::Declined(format!(
            "this comparison began with other circuits, and its job {name} is still open. Get its shots with `ketboard jobs fetch {name}`, or cancel it, and then run this again"
        ))),
        None => Ok(()),
    }
}

/// A dry run, a limit or an interruption is no fault of one backend, so it leaves no partial report.
fn stops_all(finished: &Finished) -> bool {
    !matches!(finished, Ok(_) | Err(BackendError::Failed(_)))
}

impl Design {
    fn compiler(&self, device: Option<Arc<Device>>, sampling: &Sampling) -> Compiler {
        Compiler {
            mode: self.mode,
            device,
            qubits: sampling.qubits.clone(),
            tolerance: self.tolerance,
        }
    }

    fn compiled(
        &self,
        sources: &[Readout],
        compiler: &Compiler,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<Vec<Readout>> {
        let began = Instant::now();
        let mut reports = 0;
        let compile = |(done, source): (usize, &Readout)| {
            BackendError::if_interrupted()?;
            if began.elapsed().as_secs() > reports {
                reports = began.elapsed().as_secs();
                waiting(&format!("{done} of {} circuits compiled", sources.len()), began.elapsed());
            }
            // A program is left alone if it fits.
            if !source.is_program {
                return compiler.readout(source.clone());
            }
            let mut readout = source.clone();
            if let Some(circuit) = compiler.program(&source.circuit)? {
                readout.circuit = circuit;
            }
            Ok(readout)
        };
        sources.iter().enumerate().map(compile).collect()
    }

    /// The programs of one job. [`BackendRun::of`] takes them apart again.
    fn programs(
        &self,
        compiler: &Compiler,
        sampling: &Sampling,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<Vec<Program>> {
        let device = compiler.device.as_deref();
        let readouts = self.compiled(self.batch(), compiler, waiting)?;
        let mut programs = readouts.iter().map(program_of).collect::<Result<Vec<_>>>()?;
        for readout in &readouts {
            for &folds in self.folds() {
                programs.push(Program::of(&compile::with_gates_folded(
                    &readout.circuit,
                    folds,
                    device,
                ))?);
            }
        }
        for (witness, source) in self.subject.witnesses.iter().zip(&self.states) {
            let state = compiler.keeping_state(source)?;
            for setting in &witness.settings {
                programs.push(Program::of(&compile::along(&state, &setting.axes, device))?);
            }
        }
        if let Some(device) = device.filter(|_| sampling.calibrate) {
            programs.extend(probes(&readouts, device)?);
        }
        Ok(programs)
    }

    /// A backend's jobs, one for each repeat. If it has begun on them, they are not compiled again.
    fn jobs(
        &self,
        backend: &mut dyn Backend,
        index: usize,
        copy: usize,
        sampling: &Sampling,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<Vec<Job>> {
        let sources = self.batch().iter().map(|source| Ok(program_of(source)?.qasm().to_owned()));
        let subject =
            digest(&format!("{} {copy} {}", backend.name(), sources.collect::<Result<String>>()?));
        let key = |repeat: usize| sampling.scope.job_key(&format!("{subject} {repeat}"));
        let first = recall_or_compile(backend, &key(0), |device| {
            let programs = self.programs(&self.compiler(device, sampling), sampling, waiting)?;
            let mut job = Job::new("", programs, sampling.shots, 0);
            job.run = sampling.scope.run();
            job.title = format!("compare: {}", self.subject.title);
            Ok(job)
        })?;
        let repeats = self.sources.len() / self.batch().len();
        let repeated = |repeat| {
            let mut job = first.clone();
            job.key = key(repeat);
            job.seed = sampling.seed.for_job([0, index, repeat]);
            job.following = repeats - repeat - 1;
            job
        };
        Ok((0..repeats).map(repeated).collect())
    }

    pub fn collect(
        self,
        mut backends: Vec<Box<dyn Backend>>,
        imported: &[Imported],
        sampling: &Sampling,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<Study> {
        // All that can be refused is refused before the first job.
        let mut jobs = Vec::new();
        let mut names = Vec::new();
        for (index, backend) in backends.iter_mut().enumerate() {
            let copy = names.iter().filter(|name| *name == backend.name()).count();
            names.push(backend.name().to_owned());
            jobs.push(self.jobs(&mut **backend, index, copy, sampling, waiting)?);
        }
        let import = |counts: &Imported| {
            let compiler = self.compiler(counts.device.clone(), sampling);
            self.import(counts, self.compiled(&self.sources, &compiler, waiting)?)
                .map_err(|error| error.within(&counts.name))
        };
        let imported = imported.iter().map(import).collect::<Result<Vec<_>>>()?;
        let has_device = jobs.iter().flatten().any(|job| job.device.is_some())
            || imported.iter().any(|run| run.device.is_some());
        if sampling.with_model && !has_device {
            return Err(no_device_to_model());
        }

        let is_program = self.sources.iter().any(|source| source.is_program);
        if !is_program && backends.iter().any(|backend| backend.is_paid()) {
            refuse_to_strand(&sampling.scope, &names, &jobs)?;
        }
        approve_all(&mut backends, &jobs)?;

        // The free backends go first, so that what they refuse has cost nothing.
        let mut order = Vec::from_iter(0..backends.len());
        order.sort_by_key(|&index| backends[index].is_paid());
        let mut queues: Vec<_> = backends
            .iter_mut()
            .zip(&jobs)
            .map(|(backend, jobs)| (&mut **backend as &mut dyn Backend, &jobs[..]))
            .collect();
        queues.sort_by_key(|(backend, _)| backend.is_paid());
        let started = now();
        let mut results: Vec<_> =
            order.into_iter().zip(finish_each(&mut queues, sampling.max_wait, waiting)?).collect();
        results.sort_by_key(|(index, _)| *index);

        let has_results = !imported.is_empty() || results.iter().any(|(_, own)| own.is_ok());
        if !has_results || results.iter().any(|(_, own)| stops_all(own)) {
            let errors = results.into_iter().filter_map(|(_, own)| own.err());
            let error = errors.reduce(BackendError::and);
            return Err(
                error.map_or(Error::Input("there is nothing to compare".into()), Error::from)
            );
        }
        let mut runs = Vec::new();
        let mut failed = Vec::new();
        for (index, finished) in results {
            match finished {
                Ok(shots) => runs.push(BackendRun::of(
                    &self,
                    &*backends[index],
                    &jobs[index],
                    &shots,
                    &started,
                )?),
                Err(error) => {
                    let backend = names[index].clone();
                    failed.push(FailedBackend { backend, error: error.to_string() });
                }
            }
        }
        runs.extend(imported);
        let mut study = Study {
            format: study::FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: sampling.seed.0,
            mode: self.mode,
            subject: self.subject,
            mitigations: self.mitigations,
            runs,
            failed,
        };
        if sampling.with_model {
            study.add_twins()?;
        }
        Ok(study)
    }
}

/// Circuits that set every qubit that a job reads to 0, and to 1.
fn probes(batch: &[Readout], device: &Device) -> Result<Vec<Program>> {
    let measured = |op: &Op| if let Op::Measure { qubit, .. } = op { Some(*qubit) } else { None };
    let mut read: Vec<usize> =
        batch.iter().flat_map(|readout| readout.circuit.ops()).filter_map(measured).collect();
    read.sort_unstable();
    read.dedup();
    let probe = |value: bool| {
        let mut circuit = Circuit::new(format!("readout calibration: all {}", u8::from(value)));
        circuit.qubits = vec![String::new(); device.qubits.len()];
        circuit.physical = true;
        if value {
            for &qubit in &read {
                circuit.push(Applied::new(Gate::X, &[qubit]));
            }
        }
        circuit.measure(read.iter().copied());
        Ok(Program::of(&compile::in_place(&circuit, device))?)
    };
    [false, true].into_iter().map(probe).collect()
}
