//! A pure state. It starts sparse, and turns dense when that becomes the faster.

use ketboard_circuits::{
    Bits,
    matrix::{Mat2, Matrix},
};
use num_complex::Complex64;

use super::{
    dense::Dense,
    fuse::Unitary,
    mixture::{Vector, chance},
    sparse::{ROUNDING_ERROR, Sparse},
};
use crate::{Error, limits};

/// A sparse term costs about as much time as this many dense amplitudes.
const TERM_COST: usize = 128;

pub enum State {
    Sparse(usize, Sparse),
    Dense(Dense),
}

impl State {
    /// While sparse, it may drop terms with a chance below `tolerance`.
    pub fn new(qubits: usize, tolerance: f64) -> Self {
        let exact = Sparse::new(qubits);
        Self::Sparse(qubits, Sparse { dust: exact.dust.max(tolerance), ..exact })
    }

    /// The state of a vector of any length.
    pub fn of(qubits: usize, vector: Vector) -> Self {
        let norm = chance(&vector).sqrt();
        let terms = vector.into_iter().map(|(bits, amplitude)| (bits, amplitude / norm)).collect();
        Self::Sparse(qubits, Sparse { terms, ..Sparse::new(qubits) })
    }

    /// Its terms, scaled to a chance, unless there are more than `most`.
    pub fn vector(&self, chance: f64, most: usize) -> Option<Vector> {
        let mut vector = Vector::new();
        self.scan(|index, amplitude| {
            if vector.len() <= most && amplitude.norm_sqr() > ROUNDING_ERROR {
                vector.insert(self.bits(index), amplitude * chance.sqrt());
            }
        });
        (vector.len() <= most).then_some(vector)
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        match self {
            Self::Sparse(qubits, sparse) => Ok(Self::Sparse(*qubits, sparse.clone())),
            Self::Dense(dense) => dense.try_clone().map(Self::Dense),
        }
    }

    pub fn is_sparse_beyond(&self, terms: usize) -> bool {
        matches!(self, Self::Sparse(_, sparse) if sparse.terms.len() > terms)
    }

    pub fn apply(&mut self, gates: &[Unitary]) -> Result<(), Error> {
        match self {
            Self::Dense(dense) => dense.apply(gates),
            Self::Sparse(qubits, sparse) => {
                let limit = limits::SPARSE_BYTES / Sparse::bytes_per_term(*qubits);
                let most = ((1_usize << (*qubits).min(usize::BITS as usize - 1)) / TERM_COST)
                    .max(256)
                    .min(limit);
                if let Some(crowded) =
                    gates.iter().position(|gate| sparse.apply(gate, most).is_err())
                {
                    let refusal = |error| {
                        let work = limits::SPARSE_WORK;
                        Error::Refused(format!(
                            "the state is too large for the sparse limit of {limit} terms and {work} updates; {error}"
                        ))
                    };
                    *self = Self::Dense(Dense::from_sparse(*qubits, sparse).map_err(refusal)?);
                    return self.apply(&gates[crowded..]);
                }
            }
        }
        Ok(())
    }

    /// Applies any matrix, unitary or not, to one qubit.
    pub fn turn(&mut self, qubit: usize, matrix: Mat2) -> Result<(), Error> {
        self.apply(&[Unitary::new(Matrix::One(matrix), &[qubit])])
    }

    /// Visits each amplitude, with the index that [`State::bits`] takes.
    #[inline]
    pub fn scan(&self, mut visit: impl FnMut(usize, Complex64)) {
        match self {
            Self::Sparse(_, sparse) => {
                for (index, term) in sparse.terms.iter().enumerate() {
                    visit(index, term.1);
                }
            }
            Self::Dense(dense) => dense
                .amplitudes()
                .iter()
                .enumerate()
                .for_each(|(index, amplitude)| visit(index, *amplitude)),
        }
    }

    pub fn bits(&self, index: usize) -> Bits {
        match self {
            Self::Sparse(_, sparse) => sparse.terms[index].0.clone(),
            Self::Dense(dense) => dense.bits(index),
        }
    }

    /// The chances that a qubit reads 0 and 1.
    pub fn chances(&self, qubit: usize) -> [f64; 2] {
        let mut chances = [0.0; 2];
        match self {
            Self::Sparse(_, sparse) => sparse.terms.iter().for_each(|(bits, amplitude)| {
                chances[usize::from(bits.get(qubit))] += amplitude.norm_sqr()
            }),
            Self::Dense(dense) => chances = dense.chances(qubit),
        }
        chances
    }

    /// Keeps the terms in which a qubit has the value `found`, which had this `chance`, and
    /// leaves the qubit as `left`.
    pub fn collapse(&mut self, qubit: usize, found: bool, chance: f64, left: bool) {
        let scale = chance.sqrt().recip();
        match self {
            Self::Dense(dense) => dense.collapse(qubit, found, scale, left),
            Self::Sparse(_, sparse) => sparse.terms.retain_mut(|(bits, amplitude)| {
                let kept = bits.get(qubit) == found;
                bits.set(qubit, left);
                *amplitude *= scale;
                kept
            }),
        }
    }
}
