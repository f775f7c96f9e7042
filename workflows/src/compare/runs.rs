//! Turns a backend's jobs and shots into its part of a study.

use std::{collections::BTreeMap, time::SystemTime};

use ketboard_backends::{Backend, Job, NoiseOptions, Origin, Program, Shots};
use ketboard_circuits::{Bits, Circuit, Device, Labels};

use super::{
    design::Design,
    study::{BackendRun, JobNote, Trial},
};
use crate::{
    circuits::decoding,
    error::{Error, Result},
};

pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

impl BackendRun {
    pub(super) fn new(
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
            model: NoiseOptions::default(),
            when: None,
            correction: None,
            jobs: Vec::new(),
            trials: Vec::new(),
            folded: Vec::new(),
            witness: Vec::new(),
            calibration: Vec::new(),
        }
    }

    /// A backend's part of a study, from its jobs and the shots of each of their programs.
    pub(super) fn of(
        design: &Design,
        backend: &dyn Backend,
        jobs: &[Job],
        results: &[Vec<Shots>],
        started: &str,
    ) -> Result<Self> {
        let source =
            results.iter().flatten().next().map(|shots| shots.source.clone()).unwrap_or_default();
        let mut run = Self::new(
            source.backend.as_deref().unwrap_or(backend.name()),
            source.origin,
            jobs.first().and_then(|job| job.device.as_deref()),
            source.noise.or(backend.noise()),
        );
        run.recompiled = source.recompiled;
        for (job, results) in jobs.iter().zip(results) {
            run.add_trials(design, job, results)?;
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

    /// A job has the design's own circuits, then their folded copies, the witnesses' and the probes.
    fn add_trials(&mut self, design: &Design, job: &Job, results: &[Shots]) -> Result {
        let mut all = Vec::new();
        for (index, (program, shots)) in job.programs.iter().zip(results).enumerate() {
            let valid = match design.batch().get(index) {
                Some(source) => decoding::as_sent(source, program)?.valid,
                None => BTreeMap::new(),
            };
            let mut trial = Trial::of(program.circuit(), valid, self.device.is_some())?;
            trial.record(shots)?;
            all.push(trial);
        }
        let mut all = all.into_iter();
        let mut trials = Vec::from_iter(all.by_ref().take(design.batch().len()));
        for trial in &trials {
            let folded = all.by_ref().take(design.folds().len());
            self.folded.extend(folded.map(|own| Trial { valid: trial.valid.clone(), ..own }));
        }
        self.witness.extend(all.by_ref().take(design.subject.witness_circuits()));
        let probes = Vec::from_iter(all);
        self.correct(&mut trials, &probes);
        self.trials.extend(trials);
        self.calibration.extend(probes);
        Ok(())
    }

    /// Gives each trial its readout figures: from the probes if there are any, else as calibrated.
    pub(super) fn correct(&mut self, batch: &mut [Trial], probes: &[Trial]) {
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
    pub(super) fn of(
        circuit: &Circuit,
        valid: BTreeMap<Bits, usize>,
        on_device: bool,
    ) -> Result<Self> {
        let qasm = Program::of(circuit)?.qasm().to_owned();
        Ok(Self {
            qasm,
            labels: Labels::of(circuit),
            physical_qubits: decoding::physical_qubits(circuit, on_device),
            valid,
            counts: BTreeMap::new(),
            order: Vec::new(),
            misread: None,
        })
    }

    pub(super) fn record(&mut self, shots: &Shots) -> Result {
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
