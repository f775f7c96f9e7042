//! What a deciding circuit reads beside its question, so that one flipped bit makes a shot invalid.
//!
//! First come the other parts of the piece, since the gates keep the number of pieces. If a part of
//! it lies outside the circuit, a flag stands for that part: it is prepared with the checkpoint, so
//! it also shows errors in the gates that follow.

use super::{
    mixture::Mixture,
    wires::{members, targets_of, varying},
};
use crate::Applied;

/// A wire that makes the number of ones on some others even, or else odd.
#[derive(Clone, Copy)]
pub struct Flag {
    pub wire: usize,
    pub over: u128,
    pub is_inverted: bool,
}

impl Flag {
    /// A basis state with the flag set to suit it.
    pub fn raised(self, bits: u128) -> u128 {
        let is_odd = (bits & self.over).count_ones() % 2 == 1;
        bits | u128::from(is_odd != self.is_inverted) << self.wire
    }
}

pub struct Checks {
    /// All the wires to read.
    pub read: u128,
    /// One to prepare with the state at the cut.
    pub early_flag: Option<Flag>,
    /// Or else one to work out after the last move.
    pub late_flag: Option<Flag>,
    /// The basis states that the circuit can end in.
    pub endings: Vec<u128>,
}

/// The wires that can be flipped without making a reading of the `read` ones invalid.
fn unguarded(endings: &[u128], read: u128) -> u128 {
    let mut readings = Vec::from_iter(endings.iter().map(|bits| bits & read));
    readings.sort_unstable();
    readings.dedup();
    let can_flip = |wire: &usize| {
        readings.iter().any(|bits| readings.binary_search(&(bits ^ 1 << wire)).is_ok())
    };
    members(read).filter(can_flip).fold(0, |set, wire| set | 1 << wire)
}

/// These wires, and all that the gates exchange pieces with.
fn with_other_parts(mut wires: u128, gates: &[&Applied]) -> u128 {
    while let Some(more) =
        gates.iter().map(|gate| targets_of(gate)).find(|own| own & wires != 0 && own & !wires != 0)
    {
        wires |= more;
    }
    wires
}

fn after(mut state: Mixture, gates: &[&Applied]) -> Mixture {
    for gate in gates {
        state.apply(gate);
    }
    state
}

/// The variance of the number of ones that are read. A 1 is lost more often than a 0, so outcomes
/// with more ones would be rejected more often.
fn imbalance(ending: &Mixture, read: u128) -> f64 {
    let moment = |power: i32| -> f64 {
        let terms = ending.terms().iter();
        terms
            .map(|term| {
                term.amplitude.norm_sqr() * f64::from((term.bits & read).count_ones()).powi(power)
            })
            .sum()
    };
    moment(2) - moment(1).powi(2)
}

/// The flag or its inverse, whichever leaves a better balance, and the ending that it gives.
fn balanced(flag: Flag, mut ending: Mixture, read: u128) -> (Flag, Vec<u128>) {
    let as_given = imbalance(&ending, read);
    let mut inverse = ending.clone();
    inverse.rename(|bits| bits ^ 1 << flag.wire);
    let is_inverted = imbalance(&inverse, read) < as_given + 1e-9;
    if is_inverted {
        ending = inverse;
    }
    (Flag { is_inverted, ..flag }, ending.support())
}

impl Checks {
    /// For a circuit that decides nothing.
    pub fn none(state: &Mixture, gates: &[&Applied], asked: u128) -> Self {
        let endings = after(state.clone(), gates).support();
        Self { read: asked, early_flag: None, late_flag: None, endings }
    }

    /// For a circuit that runs some gates on a state, and has a `spare` wire.
    pub fn of(state: &Mixture, gates: &[&Applied], asked: u128, spare: usize) -> Self {
        let mut ending = after(state.clone(), gates);
        let endings = ending.support();
        let uncertain = varying(&endings);
        let mut read = asked | with_other_parts(asked, gates) & uncertain;
        let mut open = unguarded(&endings, read);
        // Any other wire that those fix is a check for free.
        for wire in members(uncertain & !read) {
            let still_open = unguarded(&endings, read | 1 << wire);
            if still_open & !open == 0 {
                read |= 1 << wire;
                open = still_open;
            }
        }
        if open == 0 {
            return Self { read, early_flag: None, late_flag: None, endings };
        }

        read |= 1 << spare;
        let flag = Flag { wire: spare, over: with_other_parts(open, gates), is_inverted: false };
        let mut flagged = state.clone();
        flagged.rename(|bits| flag.raised(bits));
        let (flag, endings) = balanced(flag, after(flagged, gates), read);
        // Branches that interfere must have one flag, and a capture changes the number of pieces.
        if unguarded(&endings, read) == 0 && endings.len() == ending.support().len() {
            return Self { read, early_flag: Some(flag), late_flag: None, endings };
        }

        let flag = Flag { wire: spare, over: open, is_inverted: false };
        ending.rename(|bits| flag.raised(bits));
        let (flag, endings) = balanced(flag, ending, read);
        Self { read, early_flag: None, late_flag: Some(flag), endings }
    }
}
