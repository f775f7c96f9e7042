//! The gates of one move or question, on named wires.

use ketboard_circuits::{Applied, Circuit, Kind, Op, Step};

/// The wire on which a question's answer is worked out.
pub(super) const ANSWER: &str = "answer";

/// Gates and measurements under one caption. Its wires are known by their labels.
#[derive(Clone)]
pub struct Passage {
    pub(super) circuit: Circuit,
    /// The qubits of the squares that are certainly full before it.
    pub(super) full: Vec<usize>,
    /// The qubits that begin with it, whatever earlier wire had the same label.
    pub(super) fresh: Vec<usize>,
}

impl Passage {
    pub(crate) fn new(step: Step) -> Self {
        let mut circuit = Circuit::default();
        circuit.steps.push(step);
        Self::of(circuit, Vec::new())
    }

    /// That of a circuit with one step.
    pub(crate) fn of(circuit: Circuit, full: Vec<usize>) -> Self {
        Self { circuit, full, fresh: Vec::new() }
    }

    /// The question of the move with this number.
    pub(crate) fn asking(number: usize) -> Self {
        Self::new(Step::new(number, Step::QUESTION))
    }

    /// The qubit of the wire with this label.
    pub(crate) fn wire(&mut self, label: impl ToString, is_full: bool) -> usize {
        let label = label.to_string();
        if let Some(known) = self.circuit.qubits.iter().position(|own| *own == label) {
            return known;
        }
        let qubit = self.circuit.add_qubit(label);
        self.full.extend(is_full.then_some(qubit));
        qubit
    }

    /// A new wire in |0>, such as a coin or the place of a captured piece.
    pub(crate) fn fresh_wire(&mut self, label: String) -> usize {
        let qubit = self.circuit.add_qubit(label);
        self.fresh.push(qubit);
        qubit
    }

    pub(crate) fn answer_wire(&mut self) -> usize {
        self.wire(ANSWER, false)
    }

    /// Adds a gate that acts where each control has its value. If they contradict each other, it
    /// never acts and is left out.
    pub(crate) fn gate(&mut self, kind: Kind, targets: &[usize], controls: &[(usize, bool)]) {
        let mut gate = Applied::new(kind, targets);
        for (place, &(qubit, on)) in controls.iter().enumerate() {
            if controls.contains(&(qubit, !on)) {
                return;
            }
            if !controls[..place].contains(&(qubit, on)) {
                gate = gate.when(qubit, on);
            }
        }
        self.circuit.push(gate);
    }

    /// Keeps every compiler from cancelling what follows against earlier gates on these qubits.
    pub(crate) fn fence(&mut self, qubits: Vec<usize>) {
        self.circuit.push(Op::Fence(qubits));
    }

    pub(crate) fn measure(&mut self, qubits: impl IntoIterator<Item = usize>) {
        self.circuit.measure(qubits);
    }
}
