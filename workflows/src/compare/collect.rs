//! Runs a design on its backends, and keeps all that was sent and returned.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use ketboard_backends::{
    Backend, Error as BackendError, Finished, Job, NoiseOptions, Origin, Program, Shots, Usage,
    counts, finish_all, finish_each, noise::NoisySimulator,
};
use ketboard_circuits::{Applied, Bits, Circuit, Device, Kind as Gate, Labels, Op, compile};
use ketboard_games::Readout;

use super::{
    design::Design,
    study::{self, BackendRun, FailedBackend, JobNote, Study, Trial},
};
use crate::{
    backends::recall_or_compile,
    circuits::{
        Compiler,
        decoding::{self, program_of},
    },
    cloud::{self, LiveJob},
    error::{Error, Remedy, Result, refuse},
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

/// Counts that were obtained elsewhere.
pub struct Imported {
    pub name: String,
    pub text: String,
    /// What their circuits were compiled for.
    pub device: Option<Arc<Device>>,
    /// The saved output of `circuit --json`.
    pub circuits: Option<String>,
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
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

    /// The circuits of one repeat.
    fn batch(&self) -> &[Readout] {
        &self.sources[..self.subject.cases.iter().filter(|case| case.repeat == 0).count()]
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
            let compiler = self.compiler(device, sampling);
            let readouts = self.compiled(self.batch(), &compiler, waiting)?;
            let programs = readouts.iter().map(program_of).collect::<Result<_>>()?;
            let mut job = Job::new("", programs, sampling.shots, 0);
            if let Some(device) = compiler.device.as_deref().filter(|_| sampling.calibrate) {
                job.programs.extend(probes(&readouts, device)?);
            }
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
            let rule = "needs a backend with a device, or counts whose device is named";
            return Err(Error::of_setting("there is no device to model", "with_model", rule));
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
                Ok(shots) => {
                    runs.push(self.run(&*backends[index], &jobs[index], &shots, &started)?)
                }
                Err(error) => {
                    let backend = names[index].clone();
                    failed.push(FailedBackend { backend, error: error.to_string() });
                }
            }
        }
        runs.extend(imported);
        if sampling.with_model {
            for index in 0..runs.len() {
                runs.extend(self.twin(&runs, index, sampling)?);
            }
        }
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Ok(Study {
            format: study::FORMAT,
            version,
            seed: sampling.seed.0,
            mode: self.mode,
            subject: self.subject,
            runs,
            failed,
        })
    }

    /// The same programs on a simulator with the same calibration.
    fn twin(
        &self,
        runs: &[BackendRun],
        index: usize,
        sampling: &Sampling,
    ) -> Result<Option<BackendRun>> {
        let original = &runs[index];
        let started = now();
        let Some(device) = original.device.clone().map(Arc::new) else { return Ok(None) };
        let mut twin = NoisySimulator::new(
            format!("model of {}", original.backend),
            device.clone(),
            NoiseOptions::default(),
        );
        let job = |(repeat, trials): (usize, &[Trial])| {
            let sent = |(trial, source): (&Trial, &Readout)| {
                let mut sent = source.clone();
                sent.circuit = trial.circuit()?;
                sent.valid.clone_from(&trial.valid);
                Ok(sent)
            };
            let readouts = trials.iter().zip(self.batch()).map(sent).collect::<Result<Vec<_>>>()?;
            let mut programs = readouts.iter().map(program_of).collect::<Result<Vec<_>>>()?;
            if sampling.calibrate {
                programs.extend(probes(&readouts, &device)?);
            }
            let key = sampling.scope.job_key(&format!("twin {index} {repeat}"));
            let mut job = Job::new(
                key,
                programs,
                sampling.shots,
                sampling.seed.for_job([0, runs.len(), repeat]),
            );
            job.device = Some(device.clone());
            Ok(job)
        };
        let jobs = original
            .trials
            .chunks(self.batch().len())
            .enumerate()
            .map(job)
            .collect::<Result<Vec<_>>>()?;
        let shots = finish_all(&mut [(&mut twin, &jobs)], None, &mut |_, _| {})?.concat();
        Ok(Some(BackendRun { twin_of: Some(index), ..self.run(&twin, &jobs, &shots, &started)? }))
    }

    /// A backend's part of the study, from its jobs and the shots of each of their programs.
    fn run(
        &self,
        backend: &dyn Backend,
        jobs: &[Job],
        results: &[Vec<Shots>],
        started: &str,
    ) -> Result<BackendRun> {
        let source =
            results.iter().flatten().next().map(|shots| shots.source.clone()).unwrap_or_default();
        let device = jobs.first().and_then(|job| job.device.as_deref());
        let mut run = BackendRun::new(
            source.backend.as_deref().unwrap_or(backend.name()),
            source.origin,
            device,
            backend.noise(),
        );
        run.recompiled = source.recompiled;
        for (job, results) in jobs.iter().zip(results) {
            let trial = |(index, (program, shots)): (usize, (&Program, &Shots))| {
                let valid = self
                    .batch()
                    .get(index)
                    .map(|source| decoding::as_sent(source, program))
                    .transpose()?;
                let mut trial = Trial::of(
                    program.circuit(),
                    valid.map(|sent| sent.valid).unwrap_or_default(),
                    device.is_some(),
                )?;
                trial.record(shots).map(|()| trial)
            };
            let mut trials = job
                .programs
                .iter()
                .zip(results)
                .enumerate()
                .map(trial)
                .collect::<Result<Vec<_>>>()?;
            let probes = trials.split_off(self.batch().len().min(trials.len()));
            run.correct(&mut trials, &probes);
            run.trials.extend(trials);
            run.calibration.extend(probes);
            for same in results.chunk_by(|a, b| a.source.job == b.source.job) {
                let id = same[0].source.job.clone();
                let finished = same[0].source.date.clone().unwrap_or_else(now);
                let started = finished.as_str().min(started).to_owned();
                let spoiled = same.iter().map(|shots| shots.source.spoiled).sum();
                run.jobs.push(JobNote { key: job.key.clone(), id, started, finished, spoiled });
            }
        }
        Ok(run)
    }

    fn import(&self, imported: &Imported, mut readouts: Vec<Readout>) -> Result<BackendRun> {
        if let Some(saved) = &imported.circuits {
            decoding::adopt(saved, &mut readouts)?;
        }
        if let Some(other) =
            readouts.iter().map(|readout| readout.mode).find(|&mode| mode != self.mode)
        {
            let cause = Error::Input(format!("the saved circuits are in {other} mode"));
            return Err(cause.with_remedy(Remedy::UseMode(other)));
        }
        let device = imported.device.as_deref();
        let is_given = |(readout, source): (&Readout, &Readout)| {
            imported.circuits.is_some() || readout.circuit == source.circuit
        };
        let is_guessed = !readouts.iter().zip(&self.sources).all(is_given);
        if device
            .is_some_and(|device| !readouts.iter().all(|readout| device.fits(&readout.circuit)))
        {
            return refuse("the saved circuits were not compiled for this device");
        }
        let widths: Vec<usize> =
            readouts.iter().map(|readout| readout.circuit.bits.len()).collect();
        let trial = |(readout, counts): (Readout, _)| {
            Ok(Trial { counts, ..Trial::of(&readout.circuit, readout.valid, device.is_some())? })
        };
        let mut trials = readouts
            .into_iter()
            .zip(counts::read(&imported.text, &widths)?)
            .map(trial)
            .collect::<Result<Vec<_>>>()?;
        let mut run = BackendRun::new(&imported.name, Origin::Imported, device, None);
        run.correct(&mut trials, &[]);
        if let Some(correction) = run.correction.as_mut().filter(|_| is_guessed) {
            *correction +=
                ", assuming that the counts came from ketboard's own circuit and choice of qubits";
        }
        Ok(BackendRun { trials, ..run })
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

impl BackendRun {
    fn new(
        backend: &str,
        origin: Origin,
        device: Option<&Device>,
        noise: Option<NoiseOptions>,
    ) -> Self {
        Self {
            backend: backend.to_owned(),
            origin,
            recompiled: false,
            twin_of: None,
            device: device.cloned(),
            noise,
            correction: None,
            jobs: Vec::new(),
            trials: Vec::new(),
            calibration: Vec::new(),
        }
    }

    /// Gives each trial its readout figures: from the probes if there are any, else as calibrated.
    fn correct(&mut self, batch: &mut [Trial], probes: &[Trial]) {
        let Some(device) = &self.device else { return };
        let misread = |qubit: usize| match (probes, self.noise) {
            ([zeros, ones], _) => [(zeros, true), (ones, false)]
                .map(|(probe, wrong)| probe.share_reading(qubit, wrong)),
            (_, Some(options)) => options.misread(&device.qubits[qubit]),
            (_, None) => device.qubits[qubit].misread,
        };
        for trial in batch {
            trial.misread = Some(
                trial.physical_qubits.iter().map(|qubit| qubit.map_or([0.0; 2], misread)).collect(),
            );
        }
        self.correction = Some(match (probes, self.noise) {
            ([_, ..], _) => "readout error measured in the same job".to_owned(),
            (_, Some(_)) => "the noise model's own readout figures".to_owned(),
            (_, None) => format!("the calibration of {}, dated {}", device.name, device.date),
        });
    }
}

impl Trial {
    fn of(circuit: &Circuit, valid: BTreeMap<Bits, usize>, on_device: bool) -> Result<Self> {
        let mut physical_qubits = vec![None; circuit.bits.len()];
        for op in circuit.ops() {
            if let Op::Measure { qubit, bit } = *op {
                physical_qubits[bit] = on_device.then_some(qubit);
            }
        }
        let qasm = Program::of(circuit)?.qasm().to_owned();
        Ok(Self {
            qasm,
            labels: Labels::of(circuit),
            physical_qubits,
            valid,
            counts: BTreeMap::new(),
            order: Vec::new(),
            misread: None,
        })
    }

    fn record(&mut self, shots: &Shots) -> Result {
        self.counts = shots.counts();
        if self.counts.is_empty()
            || self.counts.keys().any(|bits| bits.width() != self.physical_qubits.len())
        {
            return Err(Error::Backend(
                "a backend returned no shots, or bitstrings of the wrong width".into(),
            ));
        }
        let seen: Vec<&Bits> = self.counts.keys().collect();
        let places = shots.iter().map(|bits| seen.partition_point(|&other| other < bits));
        self.order = if shots.were_shuffled() { Vec::new() } else { places.collect() };
        Ok(())
    }

    /// The share of the shots in which a physical qubit read as `value`.
    fn share_reading(&self, qubit: usize, value: bool) -> f64 {
        let bit = self.physical_qubits.iter().position(|&read| read == Some(qubit));
        let matching =
            self.counts.iter().filter(|(bits, _)| bit.is_some_and(|bit| bits.get(bit) == value));
        matching.map(|(_, count)| count).sum::<usize>() as f64 / self.shots() as f64
    }
}
