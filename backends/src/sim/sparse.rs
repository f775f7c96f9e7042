//! A state as its list of terms. Its cost follows the terms, however many qubits there are.

use ketboard_circuits::Bits;
use num_complex::Complex64;
use rustc_hash::FxHashMap;

use super::fuse::Unitary;

/// What destructive interference leaves behind in doubles, as a chance.
const DUST: f64 = 1e-28;

#[derive(Clone)]
pub struct Sparse {
    pub terms: Vec<(Bits, Complex64)>,
}

/// A gate would make more terms than allowed. The state is as it was.
pub struct Crowded;

impl Sparse {
    pub fn new(qubits: usize) -> Self {
        Self { terms: vec![(Bits::zeros(qubits), Complex64::ONE)] }
    }

    pub fn bytes_per_term(qubits: usize) -> usize {
        size_of::<(Bits, Complex64)>() + if qubits > 128 { qubits / 8 + 16 } else { 0 }
    }

    pub fn apply(&mut self, gate: &Unitary, most_terms: usize) -> Result<(), Crowded> {
        let (targets, size) = (gate.targets(), gate.matrix.size());
        let images = |column: usize| {
            (0..size)
                .map(move |row| (row, gate.matrix.entry(row, column)))
                .filter(|(_, factor)| factor.norm_sqr() > DUST)
        };
        if (0..size).all(|column| images(column).count() == 1) {
            // Each term moves or turns by itself.
            let images: Vec<_> = (0..size).flat_map(images).collect();
            for (bits, amplitude) in self.terms.iter_mut().filter(|(bits, _)| gate.acts_on(bits)) {
                let (row, factor) = images[bits.gather(targets)];
                bits.scatter(targets, row);
                *amplitude *= factor;
            }
            return Ok(());
        }
        // Terms that differ only on the targets form a family, and mix with each other alone.
        let mut index = FxHashMap::with_capacity_and_hasher(self.terms.len(), Default::default());
        let mut families: Vec<(usize, [Complex64; 4])> = Vec::new();
        let mut next = Vec::new();
        for (place, (bits, amplitude)) in self.terms.iter().enumerate() {
            if !gate.acts_on(bits) {
                next.push((bits.clone(), *amplitude));
                continue;
            }
            let mut rest = bits.clone();
            rest.scatter(targets, 0);
            let family = *index.entry(rest).or_insert(families.len());
            if family == families.len() {
                families.push((place, [Complex64::ZERO; 4]));
            }
            let column = bits.gather(targets);
            (0..size).for_each(|row| {
                families[family].1[row] += gate.matrix.entry(row, column) * amplitude
            });
        }
        drop(index);
        let count = families
            .iter()
            .flat_map(|family| &family.1)
            .filter(|amplitude| amplitude.norm_sqr() > DUST)
            .count();
        if next.len() + count > most_terms {
            return Err(Crowded);
        }
        next.reserve_exact(count);
        for (place, amplitudes) in families {
            for (row, amplitude) in amplitudes
                .into_iter()
                .enumerate()
                .filter(|(_, amplitude)| amplitude.norm_sqr() > DUST)
            {
                let mut bits = self.terms[place].0.clone();
                bits.scatter(targets, row);
                next.push((bits, amplitude));
            }
        }
        self.terms = next;
        Ok(())
    }
}
