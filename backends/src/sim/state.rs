//! A pure state, and what measurement does to it.

use ketboard_circuits::Bits;
use num_complex::Complex64;

use super::{fuse::Unitary, sparse::Sparse};
use crate::{Error, limits};

#[derive(Clone)]
pub struct State {
    qubits: usize,
    sparse: Sparse,
}

impl State {
    pub fn new(qubits: usize) -> Self {
        Self { qubits, sparse: Sparse::new(qubits) }
    }

    pub fn apply(&mut self, gates: &[Unitary]) -> Result<(), Error> {
        let most = limits::SPARSE_BYTES / Sparse::bytes_per_term(self.qubits);
        let refusal = |_| {
            Error::Refused(format!(
                "the state of these {} qubits grows past the limit of {most} terms",
                self.qubits
            ))
        };
        gates.iter().try_for_each(|gate| self.sparse.apply(gate, most)).map_err(refusal)
    }

    pub fn for_each_term(&self, mut visit: impl FnMut(&Bits, Complex64)) {
        self.sparse.terms.iter().for_each(|(bits, amplitude)| visit(bits, *amplitude));
    }

    /// The chances that a qubit reads 0 and 1.
    pub fn chances(&self, qubit: usize) -> [f64; 2] {
        let mut chances = [0.0; 2];
        self.for_each_term(|bits, amplitude| {
            chances[usize::from(bits.get(qubit))] += amplitude.norm_sqr()
        });
        chances
    }

    /// Keeps the terms in which a qubit has the value `found`, which had this `chance`, and
    /// leaves the qubit as `left`.
    pub fn collapse(&mut self, qubit: usize, found: bool, chance: f64, left: bool) {
        let scale = chance.sqrt().recip();
        self.sparse.terms.retain(|(bits, _)| bits.get(qubit) == found);
        for (bits, amplitude) in &mut self.sparse.terms {
            bits.set(qubit, left);
            *amplitude *= scale;
        }
    }
}
