//! Wires that may be entangled with each other: their exact state, and the history that led to it.

use std::collections::BTreeMap;

use super::{
    cone::{Cone, Question},
    mixture::Mixture,
    record::History,
    wires::{WIRES, has, members, packed, set_of},
};
use crate::{Applied, Op, Step};

const MOST_WIRES: usize = 100;
const MOST_TERMS: usize = 1 << 14;
/// No cut runs more moves than this.
const MOST_MOVES: usize = 512;
const ROUNDING: f64 = 1e-12;

/// A state that is past a limit.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum TooLarge {
    /// In its terms.
    #[error("the entangled state would pass the limit of {MOST_TERMS} terms")]
    Terms,
    /// In its wires.
    #[error("the entangled state would pass the limit of {MOST_WIRES} qubits")]
    Wires,
}

/// After an error it is in no useful state, so work on a copy.
#[derive(Clone, Default)]
pub struct Group {
    state: Mixture,
    history: History,
    /// The most terms that its state can have had at any point of that history.
    peak: usize,
}

fn odds_in(state: &Mixture, wires: &[usize]) -> Vec<(u128, f64)> {
    let mut odds = BTreeMap::<u128, f64>::new();
    for term in state.terms() {
        *odds.entry(packed(term.bits, wires)).or_default() += term.amplitude.norm_sqr();
    }
    let whole: f64 = odds.values().sum();
    odds.into_iter().map(|(values, chance)| (values, chance / whole)).collect()
}

impl Group {
    fn width(&self) -> usize {
        self.history.held().count_ones() as usize
    }

    /// A new wire in |0>.
    pub fn new_wire(&mut self) -> Result<usize, TooLarge> {
        if self.width() >= MOST_WIRES {
            return Err(TooLarge::Wires);
        }
        self.history.shorten(MOST_MOVES, WIRES - 1);
        Ok(self.history.new_wire())
    }

    /// Applies a move, given as its gates and fences under their captions.
    pub fn push(&mut self, steps: Vec<(Step, Vec<Op>)>) -> Result<(), TooLarge> {
        for op in steps.iter().flat_map(|(_, ops)| ops) {
            if let Op::Gate(gate) = op {
                self.state.apply(gate);
            }
            self.peak = self.peak.max(self.state.terms().len());
            if self.state.terms().len() > MOST_TERMS {
                return Err(TooLarge::Terms);
            }
        }
        self.history.push(steps);
        self.history.shorten(MOST_MOVES, WIRES);
        Ok(())
    }

    /// Takes in an independent group, and returns the wire that each of that one's has become.
    pub fn absorb(&mut self, mut other: Self) -> Result<[Option<usize>; WIRES], TooLarge> {
        if self.width() + other.width() > MOST_WIRES {
            return Err(TooLarge::Wires);
        }
        if self.state.terms().len() * other.state.terms().len() > MOST_TERMS {
            return Err(TooLarge::Terms);
        }
        if self.peak * other.peak > MOST_TERMS {
            for group in [&mut *self, &mut other] {
                group.history.shorten(0, WIRES);
                group.peak = group.state.terms().len();
            }
        }
        self.peak = self.peak.max(1) * other.peak.max(1);
        let renamed = self.history.absorb(other.history);
        other.state.rename(|bits| set_of(members(bits).filter_map(|wire| renamed[wire])));
        self.state = self.state.beside(&other.state);
        Ok(renamed)
    }

    /// Gives up some wires, and traces them out.
    pub fn release(&mut self, wires: impl IntoIterator<Item = usize>) {
        for wire in wires {
            self.history.release(wire);
        }
        self.state.reduce(self.history.held());
        self.history.forget();
    }

    /// Takes in the values that some wires were found to have. The first wire is the lowest bit.
    pub fn observe(&mut self, wires: &[usize], values: u128) {
        self.state.collapse(|bits| packed(bits, wires) == values);
        self.history.observe(wires, |found| found == values);
    }

    /// The values that some wires can have, in order, each with its chance.
    pub fn odds(&self, wires: &[usize]) -> Vec<(u128, f64)> {
        odds_in(&self.state, wires)
    }

    /// The same after some gates, if no two of its terms could interfere.
    pub fn classical_odds(&self, gates: &[Applied], wires: &[usize]) -> Vec<(u128, f64)> {
        let mut state = self.state.clone();
        state.dephase();
        for gate in gates {
            state.apply(gate);
        }
        odds_in(&state, wires)
    }

    /// A wire's value, if that is certain.
    pub fn value(&self, wire: usize) -> Option<bool> {
        let mut values = self.state.terms().iter().map(|term| has(term.bits, wire));
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    /// Sets of wires in which the value of each is correlated with that of some other.
    fn correlated(&self) -> Vec<u128> {
        let wires = Vec::from_iter(members(self.history.held()));
        let mut together = vec![vec![0.0; wires.len()]; wires.len()];
        for term in self.state.terms() {
            let ones = packed(term.bits, &wires);
            for (a, b) in members(ones).flat_map(|a| members(ones).map(move |b| (a, b))) {
                together[a][b] += term.amplitude.norm_sqr();
            }
        }
        let mut sets: Vec<u128> = Vec::new();
        for (a, with) in together.iter().enumerate() {
            let is_tied = |b: usize| (with[b] - with[a] * together[b][b]).abs() > ROUNDING;
            let tied = sets.extract_if(.., |set| members(*set).any(is_tied));
            let joined = tied.fold(1 << a, |all, set| all | set);
            sets.push(joined);
        }
        sets.into_iter().map(|set| set_of(members(set).map(|place| wires[place]))).collect()
    }

    fn only(&self, wires: u128) -> Self {
        let mut part = self.clone();
        part.release(members(self.history.held() & !wires));
        part
    }

    /// Divides it into groups that are not entangled with each other. Their wires keep their numbers.
    pub fn into_parts(self) -> Vec<Self> {
        let sets = self.correlated();
        if sets.len() < 2 {
            return vec![self];
        }
        // Wires whose own state is pure cannot be entangled with any others, even by a phase.
        let mut parts = Vec::from_iter(sets.into_iter().map(|wires| self.only(wires)));
        let mixed = parts.extract_if(.., |part| part.state.layers().count() > 1);
        let rest = mixed.fold(0, |wires, part| wires | part.history.held());
        parts.extend((rest != 0).then(|| self.only(rest)));
        parts
    }

    /// The wires that its circuits may have.
    pub fn wires(&self) -> impl Iterator<Item = usize> + use<> {
        self.history.wires()
    }

    /// Whether it holds a wire.
    pub fn holds(&self, wire: usize) -> bool {
        has(self.history.held(), wire)
    }

    /// Adds numbers that two groups share only if their circuits differ just in their captions. The
    /// `present` move is the last that either may have had.
    pub fn describe(&self, present: usize, shape: &mut Vec<u64>) {
        self.history.describe(present, shape);
    }

    /// The part of its history that can reach a question.
    pub fn cone(&self, question: Question) -> Cone {
        self.history.cone(question)
    }
}
