//! Works back from the measurements, to drop and mark what can never show in them.

use super::{
    Savings,
    node::{Action, Nodes},
};
use crate::{Op, matrix::is_tiny, synthesis::Kak};

/// What later operations can tell about a wire, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seen {
    Nothing,
    /// Its value, but no phase between the values of such wires.
    Value,
    Everything,
}

/// `measured` is what a measurement is taken to tell.
pub fn trail(nodes: &mut Nodes, measured: Seen, savings: &mut Savings) {
    let mut seen = vec![Seen::Nothing; nodes.labels.len()];
    nodes.list.reverse();
    nodes.list.retain_mut(|node| {
        match &mut node.action {
            Action::Turn(wire, _) if seen[*wire] == Seen::Nothing => return false,
            Action::Turn(wire, matrix) if is_tiny(matrix[(0, 1)]) && seen[*wire] == Seen::Value => {
                savings.phases += usize::from(!is_tiny(matrix[(0, 0)] - matrix[(1, 1)]));
                return false;
            }
            Action::Turn(_, matrix) if is_tiny(matrix[(0, 0)]) => {}
            Action::Turn(wire, _) => seen[*wire] = Seen::Everything,
            Action::Block(wires, block) => {
                let after = wires.map(|wire| seen[wire]);
                if after == [Seen::Nothing; 2] {
                    return false;
                }
                block.blind = !after.contains(&Seen::Everything);
                block.unread = if block.blind {
                    after.iter().position(|&seen| seen == Seen::Nothing)
                } else {
                    None
                };
                savings.shortened +=
                    usize::from(block.circuit().cnots() < Kak::of(&block.matrix).cnots());
                for side in 0..2 {
                    let hidden = block.blind && !block.interferes()
                        || after[side] < Seen::Everything && block.keeps(side);
                    seen[wires[side]] = if hidden { Seen::Value } else { Seen::Everything };
                }
            }
            Action::Other(Op::Measure { qubit, .. }) => seen[*qubit] = measured,
            Action::Other(Op::Reset(qubit)) => seen[*qubit] = Seen::Nothing,
            Action::Other(op @ Op::If(_)) => {
                for wire in op.qubits() {
                    seen[wire] = Seen::Everything;
                }
            }
            Action::Other(_) => {}
        }
        true
    });
    nodes.list.reverse();
}
