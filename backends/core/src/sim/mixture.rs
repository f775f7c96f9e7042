//! Branches that have the same bits and the same future, kept as few as their mixed state allows.
//!
//! Branches with chances p and states ψ are the mixture Σ vv†, where v = √p ψ. A rotation of two
//! such vectors into each other leaves that sum alone. Rotations clear a new vector against those
//! held, so equal states become one, and no more are kept than the space has dimensions.

use std::collections::BTreeMap;

use ketboard_circuits::Bits;
use num_complex::Complex64;

use super::sparse::ROUNDING_ERROR;

/// A state's terms, scaled so that its norm squared is its chance.
pub type Vector = BTreeMap<Bits, Complex64>;

pub fn chance(vector: &Vector) -> f64 {
    vector.values().map(Complex64::norm_sqr).sum()
}

/// Each vector under its first term, which no other one starts with.
#[derive(Default)]
pub struct Mixture {
    pub vectors: BTreeMap<Bits, Vector>,
    /// The terms in all of them.
    pub terms: usize,
}

impl Mixture {
    /// Adds a branch, and says whether those held took all of it in.
    pub fn add(&mut self, mut new: Vector) -> bool {
        while let Some((first, &b)) = new.first_key_value() {
            let first = first.clone();
            let Some(held) = self.vectors.get_mut(&first) else {
                self.terms += new.len();
                self.vectors.insert(first, new);
                return false;
            };
            let a = held[&first];
            let norm = a.norm().hypot(b.norm());
            let (a, b) = (a / norm, b / norm);
            let dust = ROUNDING_ERROR * (chance(held) + chance(&new));
            self.terms -= held.len();
            for bits in new.keys() {
                held.entry(bits.clone()).or_default();
            }
            self.terms += held.len();
            let turn = |(bits, x): (&Bits, &mut Complex64)| {
                let y = new.get(bits).copied().unwrap_or_default();
                let rest = a * y - b * *x;
                *x = a.conj() * *x + b.conj() * y;
                (*bits != first && rest.norm_sqr() > dust).then(|| (bits.clone(), rest))
            };
            new = held.iter_mut().filter_map(turn).collect();
        }
        true
    }
}
