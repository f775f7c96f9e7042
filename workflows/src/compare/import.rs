//! Counts that were obtained elsewhere, as one more backend of a study.

use std::sync::Arc;

use ketboard_backends::{Origin, counts};
use ketboard_circuits::Device;
use ketboard_games::Readout;

use super::{
    design::Design,
    study::{BackendRun, Trial},
};
use crate::{
    circuits::decoding,
    error::{Error, Remedy, Result, refuse},
};

/// Counts that were obtained elsewhere.
pub struct Imported {
    pub name: String,
    pub text: String,
    /// What their circuits were compiled for.
    pub device: Option<Arc<Device>>,
    /// The saved output of `circuit --json`.
    pub circuits: Option<String>,
    pub reader: counts::Reader,
}

impl Design {
    pub(super) fn import(
        &self,
        imported: &Imported,
        mut readouts: Vec<Readout>,
    ) -> Result<BackendRun> {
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
        let programs = readouts.iter().map(decoding::program_of).collect::<Result<Vec<_>>>()?;
        let trial = |(readout, results): (Readout, counts::Results)| {
            let mut trial = Trial::of(&readout.circuit, readout.valid, device.is_some())?;
            match results.in_order() {
                Some(shots) => trial.record(&shots)?,
                None => trial.counts = results.counts(),
            }
            Ok(trial)
        };
        let mut trials = readouts
            .into_iter()
            .zip(imported.reader.read(&imported.text, &programs)?)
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
