//! Coherent errors: phases that gather with time, and are the same in every shot.

use std::f64::consts::TAU;

use ketboard_circuits::{Applied, Device, Kind};

use crate::NoiseOptions;

/// Neighbouring qubits get very different frequency errors, if their numbers are this angle apart.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// A phase that gathers while one qubit is 1, or while two both are.
struct Drift {
    qubit: usize,
    neighbour: Option<usize>,
    kilohertz: f64,
    /// The time up to which it has been applied, in nanoseconds.
    applied: Option<f64>,
}

/// All the drifts of a circuit's qubits.
pub struct Drifts(Vec<Drift>);

impl Drifts {
    /// `physical` gives each qubit's number on the device.
    pub fn new(device: &Device, physical: &[usize], options: &NoiseOptions) -> Self {
        let mut drifts = Vec::new();
        for (qubit, &number) in physical.iter().enumerate() {
            // One error that all qubits shared would not show in a merge.
            let kilohertz = options.detuning * (GOLDEN_ANGLE * number as f64).cos();
            if kilohertz != 0.0 {
                drifts.push(Drift { qubit, neighbour: None, kilohertz, applied: None });
            }
            for (other, &its_number) in physical[..qubit].iter().enumerate() {
                if options.zz != 0.0 && device.coupling([number, its_number]).is_some() {
                    let neighbour = Some(other);
                    drifts.push(Drift { qubit, neighbour, kilohertz: options.zz, applied: None });
                }
            }
        }
        Self(drifts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The phases that some qubits have gathered by a time. The times must not go back.
    pub fn until(&mut self, time: f64, qubits: &[usize]) -> Vec<Applied> {
        let mut gates = Vec::new();
        for Drift { qubit, neighbour, kilohertz, applied } in &mut self.0 {
            if !qubits.iter().any(|own| own == qubit || Some(*own) == *neighbour) {
                continue;
            }
            // Before their first operation they are 0, and gather nothing.
            let elapsed = applied.replace(time).map_or(0.0, |earlier| time - earlier);
            let angle = -TAU * *kilohertz * elapsed * 1e-6;
            if angle != 0.0 && angle.is_finite() {
                let turn = Applied::new(Kind::P.with(&[angle]), &[*qubit]);
                gates.push(match *neighbour {
                    Some(other) => turn.when(other, true),
                    None => turn,
                });
            }
        }
        gates
    }
}
