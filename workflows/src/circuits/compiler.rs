//! From a game's circuits to those that a backend runs.

use std::sync::Arc;

use ketboard_circuits::{
    Circuit, Device,
    compile::{self, CompileError, Mode, Target},
};
use ketboard_games::{AnyGame, Readout};

use super::{choice::Choice, reuse};
use crate::{
    error::{Error, Remedy, Result, refuse},
    request::Measuring,
    tolerance::Tolerance,
};

/// How to compile, and for what.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    /// How much of a game's history the circuits keep.
    pub mode: Mode,
    /// Without one, any gate may act on any qubits.
    pub device: Option<Arc<Device>>,
    /// The only physical qubits to use.
    pub qubits: Option<Vec<usize>>,
    /// The most bias that a deciding circuit may have on the device.
    pub tolerance: Tolerance,
}

impl Compiler {
    /// The compiler that some settings ask for, with no device yet.
    pub fn of(measuring: &Measuring) -> Self {
        Self {
            mode: measuring.mode.unwrap_or_default(),
            device: None,
            qubits: measuring.qubits.clone(),
            tolerance: measuring.tolerance.unwrap_or_default(),
        }
    }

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

    /// Compiles one of a game's circuits. On a device, one that decides or tests a merge is first cut
    /// to the tolerance.
    pub fn readout(&self, source: Readout) -> Result<Readout> {
        match self.device.as_deref().filter(|_| source.decides() || source.tests_merge()) {
            Some(device) => {
                let compile = &|candidate| self.uncut(candidate);
                Choice { device, tolerance: self.tolerance, compile }.of(&source)
            }
            None => self.uncut(source),
        }
    }

    /// Compiles a [whole game](crate::session::Session::whole_game). With no device, it stays as it is.
    pub fn whole_game(&self, mut source: Readout) -> Result<Readout> {
        if self.mode == Mode::Compact {
            return refuse(
                "`compact` mode prepares the present odds, so it cannot run a game from its start",
            );
        }
        if let Some(target) = self.target() {
            source.mode = self.mode;
            source.circuit = compile::compile(&source.circuit, self.mode, Some(target))?.circuit;
        }
        Ok(source)
    }

    /// Compiles a circuit so that it keeps the whole state of the qubits that it reads.
    pub(crate) fn keeping_state(&self, circuit: &Circuit) -> Result<Circuit> {
        Ok(compile::keeping_state(circuit, self.mode, self.target())?)
    }

    fn uncut(&self, mut readout: Readout) -> Result<Readout> {
        // A direct preparation is written in few gates already.
        if (readout.mode == Mode::Compact || readout.is_direct()) && self.device.is_none() {
            return Ok(readout);
        }
        let compiled = match reuse::compiled(
            &readout.circuit,
            readout.mode,
            self.device.as_ref(),
            self.qubits.as_deref(),
        ) {
            Ok(compiled) => compiled,
            Err(error @ CompileError::TooWide { .. }) if readout.mode != Mode::Compact => {
                return Err(Error::from(error).with_remedy(Remedy::CompactMode));
            }
            Err(error) => return Err(error.into()),
        };
        readout.circuit = compiled.circuit;
        readout.circuit.drop_idle_fences();
        readout.savings = compiled.savings;
        Ok(readout)
    }

    /// Compiles each circuit onto qubits that the earlier ones left free.
    pub fn side_by_side(mut self, sources: Vec<Readout>) -> Result<Vec<Readout>> {
        let mut placed = Vec::new();
        for source in sources {
            let readout = match self.readout(source) {
                Err(_) if !placed.is_empty() => {
                    let crowded = Error::Input("these circuits do not fit side by side".into());
                    return Err(crowded.with_remedy(Remedy::OneCircuitAtATime));
                }
                compiled => compiled?,
            };
            if let Some(device) = &self.device {
                let working =
                    (0..device.qubits.len()).filter(|&qubit| !device.qubits[qubit].is_broken());
                let taken = readout.circuit.active_qubits();
                let free = self.qubits.get_or_insert_with(|| working.collect());
                free.retain(|qubit| !taken.contains(qubit));
            }
            placed.push(readout);
        }
        Ok(placed)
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
