//! Gate folding: G becomes G G† G. The circuit then does the same, with more noise.

use std::f64::consts::PI;

use crate::{Applied, Circuit, Device, Gate, Instruction, Kind, Op};

/// An X gate that a device has.
fn native_x(device: &Device) -> Gate {
    if device.has(Kind::R) {
        Kind::R.with(&[PI, 0.0])
    } else if device.has(Kind::Gpi) {
        Kind::Gpi.with(&[0.0])
    } else {
        Kind::X.into()
    }
}

/// The gates that undo one.
fn undoing(gate: &Applied, device: Option<&Device>) -> Vec<Applied> {
    match device {
        // A device may turn only one way about ZZ. Flipping a qubit reverses the turn.
        Some(device) if gate.gate.kind() == Kind::Rzz => {
            let flip = Applied::new(native_x(device), &gate.targets[..1]);
            vec![flip.clone(), gate.clone(), flip]
        }
        _ => vec![Applied { gate: gate.gate.inverse(), ..gate.clone() }],
    }
}

fn folded(block: &[Instruction], folds: usize, device: Option<&Device>) -> Vec<Instruction> {
    let mut longer = Vec::new();
    for instruction in block {
        match &instruction.op {
            Op::Gate(gate) if gate.width() > 1 => {
                // The fences keep a provider's compiler from cancelling the copies.
                let fence = instruction.with(Op::Fence(gate.qubits().collect()));
                longer.push(instruction.clone());
                for _ in 0..folds {
                    longer.push(fence.clone());
                    longer
                        .extend(undoing(gate, device).into_iter().map(|own| instruction.with(own)));
                    longer.extend([fence.clone(), instruction.clone()]);
                }
            }
            Op::If(branch) => {
                longer
                    .push(instruction.with(branch.rewritten(|inner| folded(inner, folds, device))));
            }
            _ => longer.push(instruction.clone()),
        }
    }
    longer
}

/// The circuit with each gate on several qubits undone and redone so many times. If it fits the
/// device, so does the result.
pub fn with_gates_folded(circuit: &Circuit, folds: usize, device: Option<&Device>) -> Circuit {
    circuit.with_instructions(folded(&circuit.instructions, folds, device))
}
