//! A circuit's labels by themselves, to keep beside its OpenQASM, where they are only comments.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Circuit, Step};

/// The names of a circuit's qubits, bits and steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Labels {
    #[serde(default)]
    title: String,
    /// Of each bit.
    pub bits: Vec<String>,
    qubits: BTreeMap<usize, String>,
    steps: Vec<Step>,
    /// The step of each instruction.
    grouping: Vec<Option<usize>>,
}

impl Labels {
    /// A circuit's labels.
    pub fn of(circuit: &Circuit) -> Self {
        let qubits = circuit
            .qubits
            .iter()
            .cloned()
            .enumerate()
            .filter(|(_, label)| !label.is_empty())
            .collect();
        let grouping = if circuit.steps.is_empty() {
            Vec::new()
        } else {
            circuit.instructions.iter().map(|instruction| instruction.step).collect()
        };
        Self {
            title: circuit.title.clone(),
            bits: circuit.bits.clone(),
            qubits,
            steps: circuit.steps.clone(),
            grouping,
        }
    }

    /// Puts them back on the circuit that was read from its OpenQASM 3.
    pub fn restore(&self, mut circuit: Circuit) -> Circuit {
        for (qubit, label) in circuit.qubits.iter_mut().enumerate() {
            *label = self.qubits.get(&qubit).cloned().unwrap_or_default();
        }
        for (label, own) in circuit.bits.iter_mut().zip(&self.bits) {
            label.clone_from(own);
        }
        for (instruction, &step) in circuit.instructions.iter_mut().zip(&self.grouping) {
            instruction.step = step;
        }
        circuit.steps.clone_from(&self.steps);
        circuit.title.clone_from(&self.title);
        circuit
    }
}
