//! Runs a design on its backends, and keeps all that was sent and returned.

use std::{collections::BTreeMap, sync::Arc, time::SystemTime};

use ketboard_backends::{
    Backend, Job, Origin, Program, Shots, counts,
    noise::{self, NoisySimulator},
};
use ketboard_circuits::{Applied, Bits, Circuit, Device, Kind as Gate, Labels, Op, compile};

use super::{
    Design,
    study::{self, JobNote, Run, Study, Trial},
};
use crate::{
    compiler::Compiler,
    decoding,
    error::{Error, Result, refuse},
    games::Readout,
    seed::{Seed, job_key},
};

/// How to take the shots.
pub struct Protocol {
    pub shots: usize,
    pub seed: Seed,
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

impl Design {
    fn compiled(&self, compiler: &Compiler) -> Result<Vec<Readout>> {
        let compile = |source: &Readout| {
            // Only a program has no squares. It is left alone if it fits.
            if !source.squares.is_empty() {
                return compiler.readout(source.clone());
            }
            let circuit =
                compiler.program(&source.circuit)?.unwrap_or_else(|| source.circuit.clone());
            Ok(Readout { circuit, ..source.clone() })
        };
        self.sources.iter().map(compile).collect()
    }

    pub fn collect(
        self,
        backends: Vec<Box<dyn Backend>>,
        imported: &[Imported],
        protocol: &Protocol,
        waiting: &dyn Fn(&str),
    ) -> Result<Study> {
        let compiler =
            |device| Compiler { mode: self.mode, device, qubits: protocol.qubits.clone() };
        // All that can be refused is refused before the first job.
        let compiled = backends
            .iter()
            .map(|backend| self.compiled(&compiler(backend.device().cloned())))
            .collect::<Result<Vec<_>>>()?;
        let import = |counts: &Imported| {
            self.import(counts, self.compiled(&compiler(counts.device.clone()))?)
                .map_err(|error| error.within(&counts.name))
        };
        let imported = imported.iter().map(import).collect::<Result<Vec<_>>>()?;

        let mut runs = Vec::new();
        for (mut backend, readouts) in backends.into_iter().zip(compiled) {
            let trial = |readout: Readout| {
                Trial::of(&readout.circuit, readout.valid, backend.device().is_some())
            };
            let trials = readouts.into_iter().map(trial).collect::<Result<_>>()?;
            runs.push(self.run(&mut *backend, trials, protocol, runs.len(), waiting)?);
        }
        runs.extend(imported);
        for index in 0..runs.len() {
            let Some(device) = runs[index].device.clone().filter(|_| protocol.with_model) else {
                continue;
            };
            let mut twin = NoisySimulator::new(
                format!("model of {}", runs[index].backend),
                Arc::new(device),
                noise::Options::default(),
            );
            let run =
                self.run(&mut twin, runs[index].trials.clone(), protocol, runs.len(), waiting)?;
            runs.push(Run { twin_of: Some(index), ..run });
        }
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Ok(Study {
            format: study::FORMAT,
            version,
            seed: protocol.seed.0,
            mode: self.mode,
            subject: self.subject,
            runs,
        })
    }

    fn run(
        &self,
        backend: &mut dyn Backend,
        mut trials: Vec<Trial>,
        protocol: &Protocol,
        index: usize,
        waiting: &dyn Fn(&str),
    ) -> Result<Run> {
        let device = backend.device().cloned();

        let mut run =
            Run::new(backend.name(), backend.origin(), device.as_deref(), backend.noise());
        let each = self.subject.cases.iter().filter(|case| case.repeat == 0).count();
        for (repeat, batch) in trials.chunks_mut(each).enumerate() {
            let mut probes = device
                .as_deref()
                .filter(|_| protocol.calibrate)
                .map(|device| probes(batch, device))
                .transpose()?
                .unwrap_or_default();
            let programs = batch.iter().chain(&probes).map(|trial| {
                Program::read(&trial.qasm).map_err(|error| Error::Input(error.to_string()))
            });
            let job = Job::new(
                job_key(),
                programs.collect::<Result<_>>()?,
                protocol.shots,
                protocol.seed.for_job([0, index, repeat]),
            );
            let (started, done) = (now(), job.finish(backend, waiting)?);
            run.jobs.push(JobNote { key: job.key, id: done.id, started, finished: now() });
            batch
                .iter_mut()
                .chain(&mut probes)
                .zip(&done.shots)
                .try_for_each(|(trial, shots)| trial.record(shots))?;
            run.correct(batch, &probes);
            run.calibration.extend(probes);
        }
        Ok(Run { trials, ..run })
    }

    fn import(&self, imported: &Imported, mut readouts: Vec<Readout>) -> Result<Run> {
        if let Some(saved) = &imported.circuits {
            decoding::adopt(saved, &mut readouts)?;
        }
        if let Some(other) =
            readouts.iter().map(|readout| readout.mode).find(|&mode| mode != self.mode)
        {
            return refuse(format!(
                "the saved circuits are in {other} mode, so add `--mode {other}`"
            ));
        }
        let device = imported.device.as_deref();
        let is_given = |(readout, source): (&Readout, &Readout)| {
            imported.circuits.is_some() || readout.circuit == source.circuit
        };
        let is_guessed = !readouts.iter().zip(&self.sources).all(is_given);
        if device
            .is_some_and(|device| !readouts.iter().all(|readout| device.fits(&readout.circuit)))
        {
            return refuse("the saved circuits were not compiled for this --device");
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
        let mut run = Run::new(&imported.name, Origin::Imported, device, None);
        run.correct(&mut trials, &[]);
        if let Some(correction) = run.correction.as_mut().filter(|_| is_guessed) {
            *correction +=
                ", assuming that the counts came from ketboard's own circuit and choice of qubits";
        }
        Ok(Run { trials, ..run })
    }
}

/// Circuits that set every qubit that a job reads to 0, and to 1.
fn probes(batch: &[Trial], device: &Device) -> Result<Vec<Trial>> {
    let mut read: Vec<usize> =
        batch.iter().flat_map(|trial| trial.physical_qubits.iter().flatten().copied()).collect();
    read.sort_unstable();
    read.dedup();
    let probe = |value: bool| {
        let mut circuit = Circuit::new(format!("readout calibration: all {}", u8::from(value)));
        (circuit.qubits, circuit.physical) = (vec![String::new(); device.qubits.len()], true);
        read.iter()
            .filter(|_| value)
            .for_each(|&qubit| circuit.push(Applied::new(Gate::X, &[qubit])));
        circuit.measure(read.iter().copied());
        Trial::of(&compile::in_place(&circuit, device), BTreeMap::new(), true)
    };
    [false, true].into_iter().map(probe).collect()
}

impl Run {
    fn new(
        backend: &str,
        origin: Origin,
        device: Option<&Device>,
        noise: Option<noise::Options>,
    ) -> Self {
        let (jobs, trials, calibration) = Default::default();
        Self {
            backend: backend.to_owned(),
            origin,
            twin_of: None,
            device: device.cloned(),
            noise,
            correction: None,
            jobs,
            trials,
            calibration,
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
