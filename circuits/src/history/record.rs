//! A checkpoint, and the moves that lead from it to the present.

use std::sync::Arc;

use super::{
    cone::{Cone, Question},
    mixture::{Mixture, Term},
    wires::{WIRES, is_swap, members, packed, set_of, targets_of},
};
use crate::{Applied, Op, Step};

/// A checkpoint with more terms than this takes in old moves, until it is the present if need be.
const MOST_TERMS: usize = 4096;
/// The new wires that one move may ask for.
const WIRES_A_MOVE: u32 = 16;

/// One move's gates, under their captions.
struct Move {
    steps: Vec<(Step, Vec<Op>)>,
    /// The wires that its gates act on, and those of them whose values it may change.
    wires: u128,
    changed: u128,
}

impl Move {
    fn new(steps: Vec<(Step, Vec<Op>)>) -> Self {
        let mut wires = 0;
        let mut changed = 0;
        for op in steps.iter().flat_map(|(_, ops)| ops) {
            wires |= set_of(op.qubits());
            if let Op::Gate(gate) = op
                && !gate.gate.matrix().is_diagonal()
            {
                changed |= targets_of(gate);
            }
        }
        Self { steps, wires, changed }
    }

    fn gates(&self) -> impl DoubleEndedIterator<Item = &Applied> {
        let ops = self.steps.iter().flat_map(|(_, ops)| ops);
        ops.filter_map(|op| if let Op::Gate(gate) = op { Some(gate) } else { None })
    }

    fn apply_to(&self, state: &mut Mixture) {
        for gate in self.gates() {
            state.apply(gate);
        }
    }

    /// The wires that had, before it, the values that these have after it, if there are any.
    fn sources_of(&self, wires: &[usize]) -> Option<Vec<usize>> {
        let mut wires = wires.to_vec();
        for gate in self.gates().rev() {
            for wire in &mut wires {
                let Some(side) = gate.targets.iter().position(|target| target == wire) else {
                    continue;
                };
                if is_swap(gate) {
                    *wire = gate.targets[1 - side];
                } else if !gate.gate.matrix().is_diagonal() {
                    return None;
                }
            }
        }
        Some(wires)
    }
}

/// All that a circuit needs to know of a game's past. It is cheap to copy.
///
/// Every outcome so far is built into its checkpoint, so no circuit has to post-select.
#[derive(Clone, Default)]
pub struct History {
    checkpoint: Arc<Mixture>,
    moves: Vec<Arc<Move>>,
    /// The wires that the game still holds.
    held: u128,
    /// Those, and the ones that the checkpoint or a move still has.
    taken: u128,
}

impl History {
    /// A new wire in |0>. A game may hold up to 112, and ask for up to 16 in one move.
    pub fn new_wire(&mut self) -> usize {
        let wire = members(!self.taken).next().unwrap_or(WIRES - 1);
        self.held |= 1 << wire;
        self.taken |= 1 << wire;
        wire
    }

    /// Gives up a wire: its value has become known, or nothing will look at it again.
    pub fn release(&mut self, wire: usize) {
        self.held &= !(1 << wire);
        if self.held == 0 {
            *self = Self::default();
        }
    }

    /// The wires that its circuits may have.
    pub fn wires(&self) -> impl Iterator<Item = usize> + use<> {
        members(self.taken)
    }

    /// Adds a move, as its gates and fences under their captions.
    pub fn push(&mut self, steps: Vec<(Step, Vec<Op>)>) {
        if !steps.is_empty() {
            self.moves.push(Arc::new(Move::new(steps)));
        }
        if self.taken.count_zeros() < WIRES_A_MOVE {
            self.forget();
        }
        while self.taken.count_zeros() < WIRES_A_MOVE && !self.moves.is_empty() {
            self.fold_oldest();
        }
    }

    /// Takes in the outcome of a measurement of some wires. `agrees` says which of their values fit
    /// it. The first wire is the lowest bit.
    pub fn observe(&mut self, wires: &[usize], agrees: impl Fn(u128) -> bool) {
        // The measurement goes back in time, and takes along each move that it cannot pass.
        let mut wires = wires.to_vec();
        let mut folded = Vec::new();
        let mut folded_wires = 0;
        let mut folded_changes = 0;
        for place in (0..self.moves.len()).rev() {
            let own = &self.moves[place];
            let commutes = own.changed & folded_wires == 0 && own.wires & folded_changes == 0;
            match own.sources_of(&wires).filter(|_| commutes) {
                Some(earlier) => wires = earlier,
                None => {
                    folded_wires |= own.wires;
                    folded_changes |= own.changed;
                    folded.push(self.moves.remove(place));
                }
            }
        }
        let measured = set_of(wires.iter().copied());
        let needed_later = self.moves.iter().fold(self.held | measured, |set, own| set | own.wires);
        let state = Arc::make_mut(&mut self.checkpoint);
        while let Some(oldest) = folded.pop() {
            oldest.apply_to(state);
            state.reduce(folded.iter().fold(needed_later, |set, own| set | own.wires));
        }
        state.collapse(|bits| agrees(packed(bits, &wires)));
        self.forget();
        while self.checkpoint.terms().len() > MOST_TERMS && !self.moves.is_empty() {
            self.fold_oldest();
        }
    }

    pub(super) fn held(&self) -> u128 {
        self.held
    }

    /// Adds numbers that differ for any two histories, unless one is the other some moves later.
    pub(super) fn describe(&self, present: usize, shape: &mut Vec<u64>) {
        let terms = self.checkpoint.terms();
        shape.extend([terms.len() as u64, self.moves.len() as u64]);
        for Term { layer, bits, amplitude } in terms {
            let [re, im] = [amplitude.re, amplitude.im].map(f64::to_bits);
            shape.extend([u64::from(*layer), *bits as u64, (bits >> 64) as u64, re, im]);
        }
        for (step, ops) in self.moves.iter().flat_map(|own| &own.steps) {
            let age = present - step.number;
            shape.extend([age, step.is_move().into(), ops.len()].map(|own| own as u64));
            for op in ops {
                let qubits = op.qubits();
                shape.push(qubits.len() as u64);
                shape.extend(qubits.iter().map(|&qubit| qubit as u64));
                let Op::Gate(Applied { gate, controls, .. }) = op else {
                    shape.push(u64::MAX);
                    continue;
                };
                shape.push(gate.kind() as u64);
                shape.extend(gate.angles().iter().map(|angle| angle.to_bits()));
                shape.extend(controls.iter().map(|control| u64::from(control.on)));
            }
        }
    }

    /// Folds old moves into the checkpoint, until no more moves and wires are left than these.
    pub(super) fn shorten(&mut self, moves: usize, wires: usize) {
        if self.taken.count_ones() as usize > wires {
            self.forget();
        }
        while self.moves.len() > moves
            || self.taken.count_ones() as usize > wires && !self.moves.is_empty()
        {
            self.fold_oldest();
        }
    }

    /// Takes in an independent history, and returns the wire that each of that one's has become.
    /// The two may hold no more than 112 wires together.
    pub(super) fn absorb(&mut self, mut other: Self) -> [Option<usize>; WIRES] {
        let room = WIRES - WIRES_A_MOVE as usize;
        let count = |wires: u128| wires.count_ones() as usize;
        self.shorten(usize::MAX, room - count(other.held));
        other.shorten(usize::MAX, room - count(self.taken));
        let mut renamed = [None; WIRES];
        for (old, new) in members(other.taken).zip(members(!self.taken)) {
            renamed[old] = Some(new);
        }
        let moved = |wires: u128| set_of(members(wires).filter_map(|wire| renamed[wire]));
        let mut checkpoint = Arc::unwrap_or_clone(other.checkpoint);
        checkpoint.rename(moved);
        self.checkpoint = Arc::new(self.checkpoint.beside(&checkpoint));
        self.held |= moved(other.held);
        self.taken |= moved(other.taken);
        for theirs in other.moves {
            let mut steps = theirs.steps.clone();
            for op in steps.iter_mut().flat_map(|(_, ops)| ops) {
                *op = op.moved(&|wire| renamed[wire].unwrap_or(wire));
            }
            self.moves.push(Arc::new(Move::new(steps)));
        }
        self.moves.sort_by_key(|own| own.steps[0].0.number);
        renamed
    }

    fn fold_oldest(&mut self) {
        self.moves.remove(0).apply_to(Arc::make_mut(&mut self.checkpoint));
        self.forget();
    }

    /// Drops the moves and the wires that can no longer reach one that is held.
    pub(super) fn forget(&mut self) {
        let mut needed = self.held;
        for place in (0..self.moves.len()).rev() {
            if self.moves[place].wires & needed == 0 {
                self.moves.remove(place);
            } else {
                needed |= self.moves[place].wires;
            }
        }
        self.taken = needed;
        Arc::make_mut(&mut self.checkpoint).reduce(needed);
    }

    /// The part of it that can reach a question.
    pub fn cone(&self, question: Question) -> Cone {
        let steps = self.moves.iter().flat_map(|own| &own.steps);
        Cone::new(question, (*self.checkpoint).clone(), steps)
    }
}
