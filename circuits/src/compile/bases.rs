//! One prepared state, measured in several bases.
//!
//! If each basis were compiled by itself, each would prepare only what it can see, and on qubits of
//! its own. Their results would then not be about any one state.

use super::{CompileError, Keep, Mode, Target, in_place, run_passes};
use crate::{Applied, Circuit, Device, Instruction, Kind, Op};

/// A direction on the Bloch sphere: its angle from Z, and its angle about Z from X.
pub type Axis = [f64; 2];

/// A circuit's gates and fences, and then its measurements.
fn divided(circuit: &Circuit) -> (Circuit, Vec<Instruction>) {
    let instructions = circuit.instructions.iter().cloned();
    let (measurements, gates) = instructions.partition(|own| matches!(own.op, Op::Measure { .. }));
    (circuit.with_instructions(gates), measurements)
}

/// Compiles a circuit that measures only at its end, keeping the whole state of the qubits that it
/// reads. A fence comes before the measurements. For a device, [`along`] must finish it.
pub fn keeping_state(
    circuit: &Circuit,
    mode: Mode,
    target: Option<Target>,
) -> Result<Circuit, CompileError> {
    let (mut fenced, measurements) = divided(circuit);
    if !measurements.is_empty() {
        fenced.push(Op::Fence(measurements.iter().flat_map(|own| own.op.qubits()).collect()));
    }
    fenced.instructions.extend(measurements);
    Ok(run_passes(&fenced, mode, Keep::State, target)?.circuit)
}

/// What [`keeping_state`] gave, with each bit measured along its axis. A 0 means along it.
pub fn along(state: &Circuit, axes: &[Axis], device: Option<&Device>) -> Circuit {
    let (mut circuit, measurements) = divided(state);
    for instruction in &measurements {
        if let Op::Measure { qubit, bit } = instruction.op
            && let Some(&[polar, azimuth]) = axes.get(bit).filter(|axis| axis[0] != 0.0)
        {
            circuit.push(Applied::new(Kind::U.with(&[-polar, 0.0, -azimuth]), &[qubit]));
        }
    }
    circuit.instructions.extend(measurements);
    match device {
        Some(device) => in_place(&circuit, device),
        None => circuit,
    }
}
