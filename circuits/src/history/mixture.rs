//! A sparse mixed state: terms in layers, which never interfere with each other.

use std::hash::BuildHasher;

use num_complex::Complex64;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::wires::{acts_on, packed, with_targets};
use crate::Applied;

/// What destructive interference leaves behind in doubles, as a chance.
const NEGLIGIBLE: f64 = 1e-18;
/// How far apart the amplitudes of two layers may be, for them to count as one.
const ALIKE: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub layer: u32,
    /// Bit `n` is wire `n`.
    pub bits: u128,
    pub amplitude: Complex64,
}

/// Its terms are in the order of their layers.
#[derive(Clone, Debug)]
pub struct Mixture(Vec<Term>);

/// A layer scaled to length 1, with its first amplitude positive.
struct Layer {
    terms: Vec<(u128, Complex64)>,
    chance: f64,
}

impl Layer {
    fn of(terms: &[Term], left: impl Fn(u128) -> u128) -> Self {
        let chance: f64 = terms.iter().map(|term| term.amplitude.norm_sqr()).sum();
        let first = terms[0].amplitude;
        let factor = first.conj() / (first.norm_sqr() * chance).sqrt();
        let terms = terms.iter().map(|term| (left(term.bits), term.amplitude * factor)).collect();
        Self { terms, chance }
    }

    fn is_like(&self, other: &Self) -> bool {
        let agree = |(a, b): (&(u128, Complex64), &(u128, Complex64))| {
            a.0 == b.0 && (a.1 - b.1).norm_sqr() < ALIKE * ALIKE
        };
        self.terms.len() == other.terms.len() && self.terms.iter().zip(&other.terms).all(agree)
    }
}

impl Default for Mixture {
    /// Every wire is 0.
    fn default() -> Self {
        Self(vec![Term { layer: 0, bits: 0, amplitude: Complex64::ONE }])
    }
}

impl Mixture {
    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn layers(&self) -> impl Iterator<Item = &[Term]> {
        self.0.chunk_by(|a, b| a.layer == b.layer)
    }

    /// The basis states that can occur, in order.
    pub fn support(&self) -> Vec<u128> {
        let mut support: Vec<u128> = self.0.iter().map(|term| term.bits).collect();
        support.sort_unstable();
        support.dedup();
        support
    }

    pub fn apply(&mut self, gate: &Applied) {
        let matrix = gate.gate.matrix();
        let before = self.0.len();
        for place in 0..before {
            let term = self.0[place];
            if !acts_on(gate, term.bits) {
                continue;
            }
            let column = packed(term.bits, &gate.targets) as usize;
            for (image, (row, factor)) in matrix.column(column).enumerate() {
                let bits = with_targets(gate, term.bits, row);
                let next = Term { bits, amplitude: term.amplitude * factor, ..term };
                if image == 0 { self.0[place] = next } else { self.0.push(next) }
            }
        }
        if self.0.len() > before {
            self.interfere();
        }
    }

    /// Amplitudes that have landed on one basis state of one layer add.
    fn interfere(&mut self) {
        self.0.sort_unstable_by_key(|term| (term.layer, term.bits));
        self.0.dedup_by(|next, kept| {
            let is_same = next.layer == kept.layer && next.bits == kept.bits;
            if is_same {
                kept.amplitude += next.amplitude;
            }
            is_same
        });
        self.0.retain(|term| term.amplitude.norm_sqr() >= NEGLIGIBLE);
    }

    /// Renames each basis state. No two may get one name.
    pub fn rename(&mut self, name: impl Fn(u128) -> u128) {
        for term in &mut self.0 {
            term.bits = name(term.bits);
        }
    }

    /// The state of it and another together, which must have no wire in common.
    pub fn beside(&self, other: &Self) -> Self {
        let mut terms = Vec::new();
        let pairs = self.layers().flat_map(|own| other.layers().map(move |theirs| (own, theirs)));
        for (layer, (own, theirs)) in (0..).zip(pairs) {
            for (a, b) in own.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
                let amplitude = a.amplitude * b.amplitude;
                terms.push(Term { layer, bits: a.bits | b.bits, amplitude });
            }
        }
        Self(terms)
    }

    /// Gives each term a layer of its own, so that none can interfere.
    pub fn dephase(&mut self) {
        for (layer, term) in (0..).zip(&mut self.0) {
            term.layer = layer;
        }
    }

    /// Keeps the terms that agree with an outcome. One that cannot occur changes nothing.
    pub fn collapse(&mut self, agrees: impl Fn(u128) -> bool) {
        let kept = self.0.iter().filter(|term| agrees(term.bits));
        let chance: f64 = kept.map(|term| term.amplitude.norm_sqr()).sum();
        if chance > 0.0 {
            self.0.retain(|term| agrees(term.bits));
            for term in &mut self.0 {
                term.amplitude /= chance.sqrt();
            }
        }
    }

    /// Traces out all but the `kept` wires. The others become 0.
    pub fn reduce(&mut self, kept: u128) {
        if self.0.iter().all(|term| term.bits & !kept == 0) {
            return;
        }
        self.lose(!kept, |bits| bits & kept);
    }

    /// Traces out some wires, but leaves on the one that is `kept` whether any of them was 1.
    pub fn join(&mut self, wires: u128, kept: usize) {
        self.lose(wires, |bits| bits & !wires | u128::from(bits & wires != 0) << kept);
    }

    /// Terms that differ on a `lost` wire can no longer interfere, so each value makes a layer.
    /// `left` gives what remains of a basis state.
    fn lose(&mut self, lost: u128, left: impl Fn(u128) -> u128 + Copy) {
        let new_layer = |term: &Term| (term.layer, term.bits & lost);
        self.0.sort_unstable_by_key(|term| (new_layer(term), term.bits));
        let mut layers: Vec<Layer> = Vec::new();
        let mut by_support = FxHashMap::<u64, Vec<usize>>::default();
        for terms in self.0.chunk_by(|a, b| new_layer(a) == new_layer(b)) {
            let layer = Layer::of(terms, left);
            let support =
                layer.terms.iter().fold(0, |hash, term| FxBuildHasher.hash_one((hash, term.0)));
            let rivals = by_support.entry(support).or_default();
            match rivals.iter().find(|&&rival| layers[rival].is_like(&layer)) {
                Some(&rival) => layers[rival].chance += layer.chance,
                None => {
                    rivals.push(layers.len());
                    layers.push(layer);
                }
            }
        }
        self.0.clear();
        for (layer, Layer { terms, chance }) in (0..).zip(layers) {
            for (bits, amplitude) in terms {
                self.0.push(Term { layer, bits, amplitude: amplitude * chance.sqrt() });
            }
        }
    }
}
