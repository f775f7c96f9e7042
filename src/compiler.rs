//! From a game's circuits to those that a backend runs.

use std::sync::Arc;

use ketboard_circuits::{
    Circuit, Device,
    compile::{self, CompileError, Mode, Target},
};

use crate::{
    error::{Error, Result, refuse},
    games::Readout,
    table::AnyGame,
};

pub(crate) const TRY_COMPACT: &str = "`--mode compact` gives the same odds on fewer qubits";

/// How to compile, and for what.
#[derive(Clone, Debug, Default)]
pub(crate) struct Compiler {
    pub mode: Mode,
    pub device: Option<Arc<Device>>,
    /// The only physical qubits to use.
    pub qubits: Option<Vec<usize>>,
}

impl Compiler {
    /// The same settings, for a backend's own device.
    pub fn for_device(&self, device: Option<&Arc<Device>>) -> Self {
        Self { device: device.cloned(), ..self.clone() }
    }

    fn target(&self) -> Option<Target<'_>> {
        self.device.as_deref().map(|device| Target::new(device, self.qubits.as_deref()))
    }

    /// The circuits of the waiting measurements, or else of the position.
    pub fn readouts(&self, game: &dyn AnyGame) -> Result<Vec<Readout>> {
        game.readouts(self.mode).into_iter().map(|readout| self.readout(readout)).collect()
    }

    pub fn readout(&self, readout: Readout) -> Result<Readout> {
        if readout.mode == Mode::Compact && self.device.is_none() {
            return Ok(readout);
        }
        let compiled =
            compile::compile(&readout.circuit, readout.mode, self.target()).map_err(|error| {
                match error {
                    CompileError::TooWide { .. } if readout.mode != Mode::Compact => {
                        Error::Input(format!("{error}; {TRY_COMPACT}"))
                    }
                    error => error.into(),
                }
            })?;
        Ok(Readout { circuit: compiled.circuit, savings: compiled.savings, ..readout })
    }

    /// Compiles each circuit onto qubits that the earlier ones left free.
    pub fn apart(mut self, sources: Vec<Readout>) -> Result<Vec<Readout>> {
        let place = |(index, source): (usize, Readout)| {
            let crowded = "these circuits do not fit side by side; take one at a time with --part";
            let hint = |error: Error| if index > 0 { Error::Input(crowded.into()) } else { error };
            let readout = self.readout(source).map_err(hint)?;
            if let Some(device) = &self.device {
                let (all, taken) = (
                    (0..device.qubits.len()).filter(|&qubit| !device.qubits[qubit].is_broken()),
                    readout.circuit.active_qubits(),
                );
                self.qubits
                    .get_or_insert_with(|| all.collect())
                    .retain(|qubit| !taken.contains(qubit));
            }
            Ok(readout)
        };
        sources.into_iter().enumerate().map(place).collect()
    }

    /// Someone's own program, compiled for the device, or `None` if it can run as it is.
    pub fn program(&self, circuit: &Circuit) -> Result<Option<Circuit>> {
        if self.mode == Mode::Compact {
            return refuse(
                "`compact` mode prepares a position's odds, so it does not apply to a program",
            );
        }
        let Some((device, target)) = self.device.as_deref().zip(self.target()) else {
            return Ok(None);
        };
        let pinned = |qubits: &Vec<usize>| {
            circuit.active_qubits().iter().all(|qubit| qubits.contains(qubit))
        };
        // A program that names physical qubits has chosen them. Any other may fit by luck.
        let chosen = circuit.physical || circuit.qubits.len() == device.qubits.len();
        if device.fits(circuit)
            && self.qubits.as_ref().is_none_or(pinned)
            && (chosen || device.error_free_chance(circuit) > 0.0)
        {
            return Ok(None);
        }
        Ok(Some(compile::compile_program(circuit, self.mode, target)?.circuit))
    }
}
