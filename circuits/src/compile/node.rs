//! What the passes work on: matrices on one or two wires, between the other operations.

use smallvec::SmallVec;

use super::emit::Emitter;
use crate::{Applied, Circuit, Op, matrix::Mat2, synthesis::Partial};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "blocks are the common case")]
pub enum Action {
    Turn(usize, Mat2),
    Block([usize; 2], Partial),
    /// Anything but a gate. An `if` holds at most one two-qubit gate, a CNOT.
    Other(Op),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub action: Action,
    pub step: Option<usize>,
}

impl Action {
    pub fn wires(&self) -> SmallVec<[usize; 4]> {
        match self {
            Self::Turn(wire, _) => [*wire][..].into(),
            Self::Block(wires, _) => wires[..].into(),
            Self::Other(op) => op.qubits(),
        }
    }

    /// The two wires that must be neighbours on a device.
    pub fn pair(&self) -> Option<[usize; 2]> {
        match self {
            Self::Block(wires, _) => Some(*wires),
            Self::Other(op @ Op::If(_)) => op.all().find_map(|op| match op {
                Op::Gate(gate) => Some([gate.controls.first()?.qubit, gate.targets[0]]),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn moved(self, to: &dyn Fn(usize) -> usize) -> Self {
        match self {
            Self::Turn(wire, matrix) => Self::Turn(to(wire), matrix),
            Self::Block(wires, block) => Self::Block(wires.map(to), block),
            Self::Other(op) => Self::Other(op.moved(to)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Nodes {
    pub list: Vec<Node>,
    /// For each wire, the label of the qubit that ends on it.
    pub labels: Vec<String>,
}

impl Nodes {
    /// Renumbers the wires in the order of their bits, without those that only fences touch.
    pub fn drop_idle_wires(&mut self) {
        let mut ranks = vec![None; self.labels.len()];
        for Node { action, .. } in &self.list {
            match action {
                Action::Other(Op::Fence(_)) => {}
                &Action::Other(Op::Measure { qubit, bit }) => ranks[qubit] = Some(bit),
                _ => {
                    for wire in action.wires() {
                        ranks[wire].get_or_insert(usize::MAX);
                    }
                }
            }
        }
        let mut kept: Vec<usize> = (0..ranks.len()).filter(|&wire| ranks[wire].is_some()).collect();
        kept.sort_by_key(|&wire| ranks[wire]);
        let mut numbers = vec![0; ranks.len()];
        for (number, &wire) in kept.iter().enumerate() {
            numbers[wire] = number;
        }
        self.labels = kept.iter().map(|&wire| std::mem::take(&mut self.labels[wire])).collect();
        let renumbered = std::mem::take(&mut self.list).into_iter().filter_map(|mut node| {
            if let Action::Other(Op::Fence(wires)) = &mut node.action {
                wires.retain(|&wire| ranks[wire].is_some());
                wires.first()?;
            }
            Some(Node { action: node.action.moved(&|wire| numbers[wire]), ..node })
        });
        self.list = renumbered.collect();
    }

    /// CNOTs and one-qubit gates, with the labels of `source`. A wire that is never read has
    /// its label in brackets.
    pub fn circuit(self, source: &Circuit) -> Circuit {
        let mut out = Emitter::new(self.labels.len());
        for Node { action, step } in self.list {
            match action {
                Action::Turn(wire, matrix) => out.turn(wire, matrix, step),
                Action::Block(wires, block) => {
                    for (layer, control) in block.circuit().layers() {
                        for side in 0..2 {
                            out.turn(wires[side], layer[side], step);
                        }
                        if let Some(control) = control {
                            out.push(Applied::cx(wires[control], wires[1 - control]).into(), step);
                        }
                    }
                }
                Action::Other(op) => out.push(op, step),
            }
        }
        let mut circuit = source.with_instructions(out.finish());
        let read: Vec<usize> = circuit
            .ops()
            .filter_map(|op| if let Op::Measure { qubit, .. } = op { Some(*qubit) } else { None })
            .collect();
        let label = |(wire, label): (usize, String)| {
            if label.is_empty() || read.contains(&wire) { label } else { format!("({label})") }
        };
        circuit.qubits = self.labels.into_iter().enumerate().map(label).collect();
        circuit.phase = 0.0;
        circuit.arrange();
        circuit
    }
}
