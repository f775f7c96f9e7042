//! Which bitstrings can occur. Amplitudes are never tracked, so nothing is assumed to cancel.

use super::node::Action;
use crate::{Applied, Bits, Control, Op, matrix::Matrix, synthesis::Patterns};

/// Past this many bitstrings, the wires on which they differ are given up as unknown.
const MOST_TERMS: usize = 2048;

#[derive(Clone)]
pub struct Support {
    /// An unknown wire is 0 in all of these, but may have either value.
    terms: Vec<Bits>,
    unknown: Bits,
}

impl Support {
    pub fn new(wires: usize) -> Self {
        Self { terms: vec![Bits::zeros(wires)], unknown: Bits::zeros(wires) }
    }

    /// The values that two wires can have together. `None` is a blank qubit, which is 0.
    pub fn patterns(&self, wires: [Option<usize>; 2]) -> Patterns {
        let pattern = |bits: &Bits| {
            (0..2)
                .filter(|&side| wires[side].is_some_and(|wire| bits.get(wire)))
                .map(|side| 1 << side)
                .sum::<usize>()
        };
        let seen: Patterns = self.terms.iter().map(pattern).collect();
        let free = pattern(&self.unknown);
        (0..4).filter(|state| seen.has(state & !free)).collect()
    }

    /// Each wire's values in all the bitstrings, as one word, if there are few enough.
    pub fn columns(&self) -> Option<(u64, Vec<Option<u64>>)> {
        let column = |wire: usize| {
            self.terms.iter().fold(0, |column, term| column << 1 | u64::from(term.get(wire)))
        };
        let columns = || {
            (0..self.unknown.width())
                .map(|wire| (!self.unknown.get(wire)).then(|| column(wire)))
                .collect()
        };
        (self.terms.len() <= 64).then(|| (u64::MAX >> (64 - self.terms.len()), columns()))
    }

    fn may_meet(&self, term: &Bits, controls: &[Control]) -> bool {
        controls
            .iter()
            .all(|control| self.unknown.get(control.qubit) || term.get(control.qubit) == control.on)
    }

    /// The gate without the controls that the others imply, or `None` if it can never act.
    pub fn reduced(&self, gate: &Applied) -> Option<Applied> {
        self.terms.iter().find(|term| self.may_meet(term, &gate.controls))?;
        let mut gate = gate.clone();
        for place in (0..gate.controls.len()).rev() {
            let control = gate.controls.remove(place);
            let decides = |term: &Bits| {
                self.may_meet(term, &gate.controls) && term.get(control.qubit) != control.on
            };
            if self.unknown.get(control.qubit) || self.terms.iter().any(decides) {
                gate.controls.insert(place, control);
            }
        }
        Some(gate)
    }

    pub fn apply(&mut self, controls: &[Control], targets: &[usize], matrix: &Matrix) {
        if matrix.is_diagonal() {
            return;
        }
        if targets.iter().any(|&wire| self.unknown.get(wire)) {
            return self.forget(targets);
        }
        let may_rest = controls.iter().any(|control| self.unknown.get(control.qubit));
        let mut next = Vec::with_capacity(self.terms.len() + 1);
        for term in &self.terms {
            let acts = self.may_meet(term, controls);
            if may_rest || !acts {
                next.push(term.clone());
            }
            if !acts {
                continue;
            }
            for (row, _) in matrix.column(term.gather(targets)) {
                let mut image = term.clone();
                image.scatter(targets, row);
                next.push(image);
            }
        }
        self.replace(next);
    }

    fn replace(&mut self, terms: Vec<Bits>) {
        self.terms = terms;
        self.terms.sort_unstable();
        self.terms.dedup();
        if self.terms.len() > MOST_TERMS
            || self.terms.len() >= 64 && self.terms.len().is_power_of_two()
        {
            let varies = |&wire: &usize| {
                self.terms.iter().any(|term| term.get(wire) != self.terms[0].get(wire))
            };
            let varying: Vec<usize> = (0..self.unknown.width()).filter(varies).collect();
            // If every combination occurs, nothing is lost by not listing them.
            if self.terms.len() > MOST_TERMS || varying.len() == self.terms.len().ilog2() as usize {
                self.forget(&varying);
            }
        }
    }

    fn clear(&mut self, wires: &[usize]) {
        for term in &mut self.terms {
            for &wire in wires.iter() {
                term.set(wire, false);
            }
        }
        self.terms.sort_unstable();
        self.terms.dedup();
    }

    fn forget(&mut self, wires: &[usize]) {
        for &wire in wires.iter() {
            self.unknown.set(wire, true);
        }
        self.clear(wires);
    }

    pub fn pass(&mut self, action: &Action) {
        match action {
            Action::Turn(wire, matrix) => self.apply(&[], &[*wire], &Matrix::One(*matrix)),
            Action::Block(wires, block) => {
                self.apply(&[], wires, &Matrix::Two(block.matrix));
                // Its circuit may leave anything on a wire that is never read, and a SWAP may yet carry that.
                if let Some(side) = block.unread {
                    self.forget(&[wires[side]]);
                }
            }
            Action::Other(Op::Reset(wire)) => {
                self.unknown.set(*wire, false);
                self.clear(&[*wire]);
            }
            Action::Other(op @ Op::If(_)) => self.forget(&op.qubits()),
            Action::Other(_) => {}
        }
    }
}
