//! A position's true state, as a circuit that measures nothing.

use ketboard_circuits::{Circuit, Op, compile::Mode};
use ketboard_games::AnyGame;

use super::Compiler;
use crate::error::{Result, refuse};

/// Gives each qubit a name of its own. One that is read takes the name of its bit.
fn name_qubits(circuit: &mut Circuit) {
    let mut wanted = Vec::new();
    for op in circuit.ops() {
        if let Op::Measure { qubit, bit } = *op {
            wanted.push((qubit, circuit.bits[bit].clone()));
        }
    }
    for qubit in 0..circuit.qubits.len() {
        if wanted.iter().all(|(read, _)| *read != qubit) {
            wanted.push((qubit, "ancilla".to_owned()));
        }
    }
    circuit.qubits.fill(String::new());
    for (qubit, stem) in wanted {
        let mut name = stem.clone();
        let mut copy = 1;
        while circuit.qubits.contains(&name) {
            copy += 1;
            name = format!("{stem}_{copy}");
        }
        circuit.qubits[qubit] = name;
    }
}

/// Gates that leave the game's state, up to a global phase, on qubits named after their squares.
pub(crate) fn true_state(game: &dyn AnyGame, mode: Mode) -> Result<Circuit> {
    let Some(source) = game.true_state() else {
        return refuse("this position's state is too large for one circuit");
    };
    let compiler = Compiler { mode, ..Compiler::default() };
    let mut circuit = compiler.keeping_state(&source)?.without_idle_qubits();
    name_qubits(&mut circuit);
    if let Some(last) = circuit.instructions.iter().rposition(|own| matches!(own.op, Op::Fence(_)))
    {
        circuit.instructions.remove(last);
    }
    circuit.instructions.retain(|own| !matches!(own.op, Op::Measure { .. }));
    circuit.bits.clear();
    Ok(circuit)
}
