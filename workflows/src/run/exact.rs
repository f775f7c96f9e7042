//! A program's odds and amplitudes, with no noise and no shots.

use std::collections::BTreeMap;

use ketboard_backends::{Program, User, sim};
use ketboard_circuits::Bits;
use num_complex::Complex64;

use super::with_measurements;
use crate::error::Result;

/// The most terms for which a state's amplitudes are given.
const SMALL_STATE: usize = 64;

/// What a program does, exactly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exact {
    /// The chance of each bitstring.
    pub odds: BTreeMap<Bits, f64>,
    /// The qubits of the amplitudes' kets, from the rightmost.
    pub qubits: Vec<String>,
    /// The state before measurement, if there is one and it is small.
    pub amplitudes: Option<BTreeMap<Bits, Complex64>>,
}

/// Works a program out on the simulator.
pub fn exact(program: &Program, user: &dyn User) -> Result<Exact> {
    let program = with_measurements(program, user)?;
    let circuit = program.circuit();
    let (odds, amplitudes) = sim::exact(circuit, SMALL_STATE)?;
    // Idle qubits are shown too, unless the program declares a whole device.
    let active = circuit.active_qubits();
    let shown: Vec<usize> = if circuit.physical || circuit.qubits.len() > 32 {
        active.clone()
    } else {
        (0..circuit.qubits.len()).collect()
    };
    let widened = |(bits, amplitude): (Bits, Complex64)| {
        let is_one =
            |&place: &usize| active.binary_search(&shown[place]).is_ok_and(|own| bits.get(own));
        (Bits::with_ones(shown.len(), (0..shown.len()).filter(is_one)), amplitude)
    };
    let mut results = BTreeMap::new();
    for (bits, chance) in odds {
        *results.entry(circuit.result(&bits)).or_default() += chance;
    }
    Ok(Exact {
        odds: results,
        qubits: shown.iter().map(|&qubit| circuit.qubits[qubit].clone()).collect(),
        amplitudes: amplitudes.map(|terms| terms.into_iter().map(widened).collect()),
    })
}
