//! The matrix of a small circuit.

use ketboard_backends::sim;
use ketboard_circuits::{Applied, Bits, Circuit, Kind, Op};
use num_complex::Complex64;

use crate::error::Result;

const MOST_QUBITS: usize = 5;

/// Runs a circuit's gates on each basis state. `rows[r][c]` takes state c to state r. There is no matrix
/// if the circuit has no qubits, or too many to show.
pub fn matrix_of(circuit: &Circuit) -> Result<Option<Vec<Vec<Complex64>>>> {
    let width = circuit.qubits.len();
    if !(1..=MOST_QUBITS).contains(&width) {
        return Ok(None);
    }
    let states: Vec<Bits> = (0..1 << width).map(|index| Bits::from_number(width, index)).collect();
    let mut columns = Vec::new();
    for input in &states {
        let mut prepared = circuit.with_instructions(Vec::new());
        for qubit in (0..width).filter(|&qubit| input.get(qubit)) {
            prepared.push(Applied::new(Kind::X, &[qubit]));
        }
        let gates = circuit.instructions.iter().filter(|own| matches!(own.op, Op::Gate(_)));
        prepared.instructions.extend(gates.cloned());
        // An identity keeps every wire in the state.
        for qubit in 0..width {
            prepared.push(Applied::new(Kind::Id, &[qubit]));
        }
        let (_, amplitudes) = sim::exact(&prepared, states.len())?;
        columns.push(amplitudes.unwrap_or_default());
    }
    let row = |output: &Bits| {
        columns.iter().map(|column| column.get(output).copied().unwrap_or_default()).collect()
    };
    Ok(Some(states.iter().map(row).collect()))
}
