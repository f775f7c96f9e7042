//! Which parts of a circuit a picture shows.

use std::{collections::BTreeSet, ops::RangeInclusive};

use crate::{Circuit, Instruction, Op, Step};

/// A circuit, and how to draw it. A plain `&Circuit` stands for all of one.
#[derive(Clone)]
#[non_exhaustive]
pub struct Drawing<'a> {
    /// What is drawn.
    pub circuit: &'a Circuit,
    /// Whether a prepared state shows its gates, or is one box. On a device it always shows them.
    pub is_open: bool,
    /// Show only the moves with these numbers.
    pub moves: Option<RangeInclusive<usize>>,
    /// Show only the moves of the piece that may be on this square.
    pub square: Option<String>,
    /// Lines to print below it, such as what its bitstrings mean.
    pub key: Vec<String>,
}

impl<'a> From<&'a Circuit> for Drawing<'a> {
    fn from(circuit: &'a Circuit) -> Self {
        Self { circuit, is_open: false, moves: None, square: None, key: Vec::new() }
    }
}

impl Drawing<'_> {
    /// For each instruction, whether it shows.
    pub fn shown(&self) -> Vec<bool> {
        let circuit = self.circuit;
        if self.moves.is_none() && self.square.is_none() {
            return vec![true; circuit.instructions.len()];
        }
        let of_piece = self.square.as_ref().map(|square| steps_of_piece(circuit, square));
        let is_wanted = |step: usize| {
            let number = circuit.steps.get(step).map_or(0, |own| own.number);
            self.moves.as_ref().is_none_or(|moves| moves.contains(&number))
                && of_piece.as_ref().is_none_or(|steps| steps.contains(&step))
        };
        let wanted = circuit.instructions.iter().filter(|own| own.step.is_some_and(is_wanted));
        let gates = wanted.filter(|own| matches!(own.op, Op::Gate(_)));
        let wires = BTreeSet::from_iter(gates.flat_map(|own| own.op.qubits()));
        // The last measurements would seem to follow a range of moves that ends before them.
        let last = circuit.steps.iter().map(|step| step.number).max().unwrap_or(0);
        let reaches_end = self.moves.as_ref().is_none_or(|moves| *moves.end() >= last);
        let shows = |Instruction { op, step }: &Instruction| match step {
            Some(step) => is_wanted(*step),
            None => reaches_end && op.qubits().iter().all(|qubit| wires.contains(qubit)),
        };
        circuit.instructions.iter().map(shows).collect()
    }
}

/// A piece passes between the two targets of a gate. So it is followed back from its square to
/// where it began, and then forward to all of its parts.
fn steps_of_piece(circuit: &Circuit, square: &str) -> BTreeSet<usize> {
    let is_its_bit = |bit: usize| circuit.bits.get(bit).is_some_and(|label| label == square);
    let mut wires = BTreeSet::new();
    for op in circuit.ops() {
        if let &Op::Measure { qubit, bit } = op
            && is_its_bit(bit)
        {
            wires.insert(qubit);
        }
    }
    let gates = circuit.instructions.iter().filter_map(|own| match (&own.op, own.step) {
        (Op::Gate(gate), Some(step)) => Some((gate, step)),
        _ => None,
    });
    let mut steps = BTreeSet::new();
    for (gate, step) in gates.clone().rev() {
        if gate.targets.iter().any(|target| wires.contains(target)) {
            wires.extend(gate.targets.iter().copied());
            steps.insert(step);
        }
    }
    wires.clear();
    for (gate, step) in gates {
        let is_prepared = circuit.steps.get(step).is_some_and(|own| own.text == Step::CHECKPOINT);
        if gate.targets.iter().any(|target| wires.contains(target))
            || steps.contains(&step) && !is_prepared
        {
            wires.extend(gate.targets.iter().copied());
            steps.insert(step);
        }
    }
    steps
}
