//! Drops the gates that cannot affect what is measured, before any is expanded.

use super::trail::Seen;
use crate::{Circuit, Op};

/// The circuit without the gates that no measurement depends on. It has the same odds.
pub fn light_cone(circuit: &Circuit) -> Circuit {
    let mut seen = vec![Seen::Nothing; circuit.qubits.len()];
    let mut kept = Vec::new();
    for instruction in circuit.instructions.iter().rev() {
        let wires = instruction.op.qubits();
        let mut least = Seen::Value;
        match &instruction.op {
            Op::Gate(gate) => {
                let matrix = gate.gate.matrix();
                let is_diagonal = matrix.is_diagonal();
                let phase_shows = |wire: usize| seen[wire] == Seen::Everything;
                let is_read = gate.targets.iter().any(|&wire| seen[wire] > Seen::Nothing);
                let kicks_back = gate.qubits().any(phase_shows);
                if !kicks_back && (is_diagonal || !is_read) {
                    continue;
                } else if !is_diagonal && (matrix.mixes() || kicks_back) {
                    for &wire in &gate.targets {
                        seen[wire] = Seen::Everything;
                    }
                }
            }
            Op::Fence(_) | Op::Delay(..) => least = Seen::Nothing,
            Op::Measure { .. } => {}
            Op::Reset(_) | Op::If(_) => least = Seen::Everything,
        }
        for wire in wires {
            seen[wire] = seen[wire].max(least);
        }
        kept.push(instruction.clone());
    }
    kept.reverse();
    circuit.with_instructions(kept).without_idle_qubits()
}
