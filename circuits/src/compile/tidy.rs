//! Dissolves blocks that are only a relabelling, and joins the rest.

use super::{
    Savings,
    node::{Action, Node, Nodes},
};
use crate::{
    matrix::{self, Mat2},
    synthesis::{Partial, Patterns},
};

/// Each round can bring together blocks that a dissolved one kept apart.
pub fn tidy(mut nodes: Nodes, savings: &mut Savings) -> Nodes {
    for _round in 0..8 {
        let before = (savings.joined, savings.relabelled);
        nodes = round(nodes, savings);
        if before == (savings.joined, savings.relabelled) {
            break;
        }
    }
    nodes
}

fn round(nodes: Nodes, savings: &mut Savings) -> Nodes {
    let mut wire_of: Vec<usize> = (0..nodes.labels.len()).collect();
    let mut joiner = Joiner::new(wire_of.len());
    for Node { action, step } in nodes.list {
        let logical = action.wires();
        let action = action.moved(&|qubit| wire_of[qubit]);
        if let Action::Block(wires, block) = action {
            let mirrored = block.mirrored().local();
            if let Some(turns) = mirrored.or_else(|| block.local()) {
                for side in 0..2 {
                    joiner.push(Node { action: Action::Turn(wires[side], turns[side]), step });
                }
                if mirrored.is_some() {
                    wire_of.swap(logical[0], logical[1]);
                    savings.relabelled += 1;
                }
                continue;
            }
        }
        savings.joined += usize::from(joiner.push(Node { action, step }));
    }
    let mut labels = vec![String::new(); wire_of.len()];
    for (label, wire) in nodes.labels.into_iter().zip(wire_of) {
        labels[wire] = label;
    }
    Nodes { list: joiner.list, labels }
}

/// A list of nodes that multiplies each new matrix into the last one on its wires, if it can.
pub struct Joiner {
    pub list: Vec<Node>,
    latest: Vec<Option<usize>>,
}

impl Joiner {
    pub fn new(wires: usize) -> Self {
        Self { list: Vec::new(), latest: vec![None; wires] }
    }

    /// Returns whether two blocks were joined.
    pub fn push(&mut self, node: Node) -> bool {
        let wires = node.action.wires();
        let latest = wires.first().and_then(|&wire| self.latest[wire]);
        let earlier = latest.filter(|_| wires.iter().all(|&wire| self.latest[wire] == latest));
        match (earlier.map(|index| &mut self.list[index].action), &node.action) {
            (_, Action::Turn(_, matrix)) if *matrix == Mat2::identity() => {}
            (Some(Action::Turn(_, first)), Action::Turn(_, then)) => *first = then * *first,
            (Some(Action::Block(pair, first)), Action::Turn(wire, then)) => {
                first.matrix = matrix::on_wire(usize::from(pair[1] == *wire), then) * first.matrix;
            }
            (Some(Action::Block(pair, first)), Action::Block(wires, then)) => {
                let then = if pair == wires { *then } else { reversed(then) };
                *first =
                    Partial { matrix: then.matrix * first.matrix, inputs: first.inputs, ..then };
                return true;
            }
            _ => {
                for wire in wires {
                    self.latest[wire] = Some(self.list.len());
                }
                self.list.push(node);
            }
        }
        false
    }
}

fn reversed(block: &Partial) -> Partial {
    let inputs: Patterns = block.inputs.iter().map(matrix::swapped).collect();
    Partial {
        matrix: matrix::reversed(&block.matrix),
        inputs,
        blind: block.blind,
        unread: block.unread.map(|wire| 1 - wire),
    }
}
