//! The shots of one of a game's circuits, and where they came from.

use std::sync::Arc;

use ketboard_backends::{NoiseOptions, Origin};
use ketboard_circuits::{Circuit, Device};
use ketboard_games::Readout;

use crate::{
    circuits::bias,
    compare::study::{BackendRun, Case, Trial},
    error::{Error, Result},
    record::{Evidence, KeptCircuit},
};

pub struct Sample {
    pub case: Case,
    pub trial: Trial,
    pub circuit: Circuit,
    pub backend: String,
    pub origin: Origin,
    pub job: Option<String>,
    pub device: Option<Arc<Device>>,
    /// The noise model that simulated the shots, if ours did.
    noise: Option<NoiseOptions>,
}

/// Whether a backend has no noise at all.
pub fn is_exact(backend: &str) -> bool {
    ["sim", "bank:sim"].contains(&backend)
}

impl Sample {
    /// There is none if no shot is left. A record is data, so all that it holds is checked.
    pub fn of_kept(
        kept: &KeptCircuit,
        source: &Readout,
        evidence: &Evidence,
    ) -> Result<Option<Self>> {
        let damaged = |fault: &str| Error::Input(format!("the saved shots are damaged: {fault}"));
        let case = Case::of(source);
        let mut trial = Trial {
            qasm: kept.qasm.clone(),
            labels: kept.labels.clone(),
            physical_qubits: kept.physical_qubits.clone(),
            valid: Default::default(),
            counts: kept.counts.clone(),
            order: Vec::new(),
            misread: None,
        };
        for (bits, name) in &kept.outcomes {
            match name {
                Some(name) => {
                    let place = case.outcomes.iter().position(|own| own.name == *name);
                    trial.valid.insert(bits.clone(), place.unwrap_or(usize::MAX));
                }
                // It was ruled out before the question was put, so it is neither valid nor an error.
                None => _ = trial.counts.remove(bits),
            }
        }
        if trial.counts.is_empty() {
            return Ok(None);
        }
        if let Some(fault) = trial.fault(&case) {
            return Err(damaged(fault));
        }
        let circuit = trial.circuit()?;
        if circuit.bits.len() != trial.labels.bits.len() {
            return Err(damaged("a program does not fit its bitstrings"));
        }
        let device = match kept.calibration.map(|place| evidence.calibrations.get(place)) {
            Some(None) => return Err(damaged("a calibration is missing")),
            found => found.flatten().map(|device| device.0.clone()),
        };
        let source = &kept.source;
        let backend = source.backend.clone().unwrap_or_default();
        let job = source.job.clone();
        Ok(Some(Self {
            case,
            trial,
            circuit,
            backend,
            origin: source.origin,
            job,
            device,
            noise: source.noise,
        }))
    }

    pub fn of_rerun(
        case: &Case,
        trial: &Trial,
        run: &BackendRun,
        device: Option<Arc<Device>>,
    ) -> Result<Self> {
        Ok(Self {
            case: case.clone(),
            trial: trial.clone(),
            circuit: trial.circuit()?,
            backend: run.backend.clone(),
            origin: run.origin,
            job: run.jobs.first().and_then(|job| job.id.clone()),
            device,
            noise: run.noise,
        })
    }

    /// The bias that the noise model expects, if there is a model of its backend.
    pub fn expected_bias(&self) -> Result<Option<f64>> {
        let Some(device) = &self.device else { return Ok(is_exact(&self.backend).then_some(0.0)) };
        let model = self.noise.unwrap_or_default();
        let exact = self.case.odds();
        Ok(Some(bias::expectation(&self.circuit, &self.trial.valid, &exact, device, &model)?.bias))
    }

    /// The shots by what a merge's target read, and then its source. There are none unless both were read.
    pub fn shots_by_exits(&self, exits: &[String; 2]) -> Option<[[usize; 2]; 2]> {
        let [target, source] =
            exits.each_ref().map(|exit| self.trial.labels.bits.iter().position(|bit| bit == exit));
        let mut shots = [[0; 2]; 2];
        for (bits, count) in &self.trial.counts {
            shots[usize::from(bits.get(target?))][usize::from(bits.get(source?))] += count;
        }
        Some(shots)
    }
}
