//! How much of a mixed state's coherence the gates after a cut can reveal.
//!
//! Two basis states can interfere only if those gates take both to one output. Between all others
//! the coherence may be anything, so a pure state on few or no ancillas can stand for the mixture.

use num_complex::Complex64;

use super::{
    mixture::Mixture,
    wires::{acts_on, packed, with_targets},
};
use crate::Applied;

/// Past this many basis states, following them all is too slow.
const MOST_STATES: usize = 1 << 13;
/// A part of a chance that is this much smaller than the whole is a rounding error.
const ROUNDING: f64 = 1e-12;

/// Terms that must keep their relative phases.
pub struct Branch {
    /// Branches that could interfere have different numbers, which ancillas must hold.
    pub number: usize,
    pub terms: Vec<(u128, Complex64)>,
}

/// For each state of the `support`, the first one that it can interfere with, at any remove.
fn families(support: &[u128], gates: &[&Applied]) -> Option<Vec<usize>> {
    let mut family = Vec::from_iter(0..support.len());
    let mut reached = Vec::from_iter(support.iter().copied().zip(0..));
    for gate in gates {
        let matrix = gate.gate.matrix();
        let mut next: Vec<(u128, usize)> = Vec::new();
        for &(bits, origin) in &reached {
            if acts_on(gate, bits) {
                let rows = matrix.column(packed(bits, &gate.targets) as usize);
                next.extend(rows.map(|(row, _)| (with_targets(gate, bits, row), origin)));
            } else {
                next.push((bits, origin));
            }
        }
        next.sort_unstable();
        next.dedup_by(|other, kept| {
            let [a, b] = [family[other.1], family[kept.1]];
            if other.0 == kept.0 && a != b {
                for own in family.iter_mut().filter(|own| **own == a.max(b)) {
                    *own = a.min(b);
                }
            }
            other.0 == kept.0
        });
        if next.len() > MOST_STATES {
            return None;
        }
        reached = next;
    }
    Some(family)
}

/// The block of the density matrix on some basis states, which are in order.
fn density(state: &Mixture, states: &[u128]) -> Vec<Vec<Complex64>> {
    let mut block = vec![vec![Complex64::ZERO; states.len()]; states.len()];
    for layer in state.layers() {
        let inside = layer
            .iter()
            .filter_map(|term| Some((states.binary_search(&term.bits).ok()?, term.amplitude)));
        let inside = Vec::from_iter(inside);
        for &(row, a) in &inside {
            for &(column, b) in &inside {
                block[row][column] += a * b.conj();
            }
        }
    }
    block
}

/// The fewest vectors v whose v v† add up to a block, by Cholesky's method with pivoting.
fn factors(mut block: Vec<Vec<Complex64>>) -> Vec<Vec<Complex64>> {
    let size = block.len();
    let whole = Vec::from_iter((0..size).map(|place| block[place][place].re));
    let mut factors = Vec::new();
    loop {
        let left = |place: usize| block[place][place].re;
        let open = (0..size).filter(|&place| left(place) > ROUNDING * whole[place]);
        let Some(pivot) = open.max_by(|&a, &b| left(a).total_cmp(&left(b))) else { return factors };
        let entry = |place: usize| {
            let amplitude = block[place][pivot] / left(pivot).sqrt();
            let is_rounding =
                place != pivot && amplitude.norm_sqr() < ROUNDING.powi(2) * whole[place];
            if is_rounding { Complex64::ZERO } else { amplitude }
        };
        let factor = Vec::from_iter((0..size).map(entry));
        for (row, a) in block.iter_mut().zip(&factor) {
            for (entry, b) in row.iter_mut().zip(&factor) {
                *entry -= a * b.conj();
            }
        }
        factors.push(factor);
    }
}

/// Branches that give the same odds as the `state` after these gates, whatever phases arise on the
/// way. There are none if the gates spread the state too far to tell.
pub fn visible_branches(state: &Mixture, gates: &[&Applied]) -> Option<Vec<Branch>> {
    let support = state.support();
    let family = families(&support, gates)?;
    let mut branches = Vec::new();
    for first in (0..support.len()).filter(|&place| family[place] == place) {
        let own = (first..support.len()).filter(|&place| family[place] == first);
        let states = Vec::from_iter(own.map(|place| support[place]));
        for (number, factor) in factors(density(state, &states)).into_iter().enumerate() {
            let terms = states.iter().copied().zip(factor).filter(|term| term.1 != Complex64::ZERO);
            branches.push(Branch { number, terms: terms.collect() });
        }
    }
    Some(branches)
}

/// The whole state, with a branch for each layer.
pub fn all_branches(state: &Mixture) -> Vec<Branch> {
    let layers = state.layers().map(|layer| layer.iter().map(|term| (term.bits, term.amplitude)));
    layers.enumerate().map(|(number, terms)| Branch { number, terms: terms.collect() }).collect()
}
