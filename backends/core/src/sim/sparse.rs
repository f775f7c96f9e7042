//! A state as its list of terms. Its cost follows the terms, however many qubits there are.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use ketboard_circuits::Bits;
use num_complex::Complex64;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::fuse::Unitary;
use crate::limits;

/// What destructive interference leaves behind in doubles, as a chance.
pub const ROUNDING_ERROR: f64 = 1e-28;

#[derive(Clone)]
pub struct Sparse {
    pub terms: Vec<(Bits, Complex64)>,
    /// Terms with a smaller chance than this are dropped.
    pub dust: f64,
    /// The work done while the state was large, in updates of one term by a gate that mixes terms.
    pub heavy_work: usize,
}

/// A gate would take more terms or work than allowed. The state is as it was.
pub struct TooLarge;

impl Sparse {
    pub fn new(qubits: usize) -> Self {
        Self {
            terms: vec![(Bits::zeros(qubits), Complex64::ONE)],
            dust: ROUNDING_ERROR,
            heavy_work: 0,
        }
    }

    pub fn bytes_per_term(qubits: usize) -> usize {
        size_of::<(Bits, Complex64)>() + if qubits > 128 { qubits / 8 + 16 } else { 0 }
    }

    pub fn apply(&mut self, gate: &Unitary, most_terms: usize) -> Result<(), TooLarge> {
        let targets = gate.targets();
        let size = gate.matrix.size();
        let images = |column: usize| {
            (0..size)
                .map(move |row| (row, gate.matrix.entry(row, column)))
                .filter(|(_, factor)| factor.norm_sqr() > ROUNDING_ERROR)
        };
        let mixes = (0..size).any(|column| images(column).count() != 1);
        if self.terms.len() > limits::LARGE_SPARSE_TERMS {
            let words = self.terms[0].0.width().div_ceil(128);
            self.heavy_work += if mixes { self.terms.len() * words } else { self.terms.len() / 8 };
            if self.heavy_work > limits::SPARSE_WORK {
                return Err(TooLarge);
            }
        }
        if !mixes {
            // Each term moves or turns by itself.
            let images: SmallVec<[_; 4]> = (0..size).flat_map(images).collect();
            for (bits, amplitude) in self.terms.iter_mut().filter(|(bits, _)| gate.acts_on(bits)) {
                let (row, factor) = images[bits.gather(targets)];
                bits.scatter(targets, row);
                *amplitude *= factor;
            }
            return Ok(());
        }
        // Terms that differ only on the targets form a family, and mix with each other alone.
        let mut index = HashTable::<u32>::with_capacity(self.terms.len());
        let mut families: Vec<(Bits, [Complex64; 4])> = Vec::new();
        let mut next = Vec::new();
        for (bits, amplitude) in &self.terms {
            if !gate.acts_on(bits) {
                next.push((bits.clone(), *amplitude));
                continue;
            }
            let mut rest = bits.clone();
            rest.scatter(targets, 0);
            let key = |family: &u32| &families[*family as usize].0;
            let entry = index.entry(
                FxBuildHasher.hash_one(&rest),
                |family| *key(family) == rest,
                |family| FxBuildHasher.hash_one(key(family)),
            );
            let family = *entry.or_insert(families.len() as u32).get() as usize;
            if family == families.len() {
                families.push((rest, [Complex64::ZERO; 4]));
            }
            let column = bits.gather(targets);
            for row in 0..size {
                families[family].1[row] += gate.matrix.entry(row, column) * amplitude;
            }
        }
        let count = families
            .iter()
            .flat_map(|family| &family.1)
            .filter(|amplitude| amplitude.norm_sqr() > self.dust)
            .count();
        if next.len() + count > most_terms {
            return Err(TooLarge);
        }
        next.reserve_exact(count);
        for (rest, amplitudes) in families {
            for (row, amplitude) in amplitudes
                .into_iter()
                .enumerate()
                .filter(|(_, amplitude)| amplitude.norm_sqr() > self.dust)
            {
                let mut bits = rest.clone();
                bits.scatter(targets, row);
                next.push((bits, amplitude));
            }
        }
        self.terms = next;
        Ok(())
    }
}
