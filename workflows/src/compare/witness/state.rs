//! A pure state with few terms, and how entangled it is.

use std::collections::{BTreeMap, BTreeSet};

use ketboard_backends::sim::Amplitudes;
use num_complex::Complex64;

/// Every way to cut the qubits in two is tried, so there must be few.
const MOST_QUBITS: usize = 16;

type Matrix = Vec<Vec<Complex64>>;

#[derive(Clone)]
pub struct PureState {
    /// Those of its circuit that it is on.
    pub qubits: Vec<usize>,
    /// Bit `n` of a term is the value of `qubits[n]`.
    pub terms: Vec<(u32, Complex64)>,
}

/// The largest eigenvalue of a density matrix, from above. Squaring it over and over leaves no other.
fn largest_eigenvalue(mut matrix: Matrix) -> f64 {
    let size = matrix.len();
    let mut logarithm = 0.0;
    for squarings in 1..=40 {
        let entry = |row: usize, column: usize| -> Complex64 {
            (0..size).map(|middle| matrix[row][middle] * matrix[middle][column]).sum()
        };
        let trace: f64 = (0..size).map(|place| entry(place, place).re).sum();
        logarithm += trace.ln() / 2_f64.powi(squarings);
        matrix = (0..size)
            .map(|row| (0..size).map(|column| entry(row, column) / trace).collect())
            .collect();
    }
    logarithm.exp()
}

impl PureState {
    /// On only the qubits that are uncertain, unless there are too many of those.
    pub fn of(amplitudes: &Amplitudes) -> Option<Self> {
        let terms = Vec::from_iter(amplitudes.iter().filter(|(_, own)| own.norm_sqr() > 1e-14));
        let (first, _) = terms.first()?;
        let varies =
            |&qubit: &usize| terms.iter().any(|(bits, _)| bits.get(qubit) != first.get(qubit));
        let qubits = Vec::from_iter((0..first.width()).filter(varies));
        if qubits.len() > MOST_QUBITS {
            return None;
        }
        let terms = terms.iter().map(|(bits, own)| (bits.gather(&qubits) as u32, **own)).collect();
        Some(Self { qubits, terms })
    }

    /// Each way to cut its qubits in two, as the set that lacks the last one.
    fn cuts(&self) -> std::ops::Range<u32> {
        1..1 << self.qubits.len().saturating_sub(1)
    }

    /// The square of its largest Schmidt coefficient across a cut.
    fn schmidt_weight(&self, side: u32) -> f64 {
        let mut rows = BTreeMap::new();
        for (bits, _) in &self.terms {
            let next = rows.len();
            rows.entry(bits & side).or_insert(next);
        }
        let mut density = vec![vec![Complex64::ZERO; rows.len()]; rows.len()];
        for (a, first) in &self.terms {
            for (b, second) in self.terms.iter().filter(|(b, _)| b & !side == a & !side) {
                density[rows[&(a & side)]][rows[&(b & side)]] += first * second.conj();
            }
        }
        largest_eigenvalue(density)
    }

    fn is_product(&self, side: u32) -> bool {
        let ways =
            |side: u32| BTreeSet::from_iter(self.terms.iter().map(|(bits, _)| bits & side)).len();
        ways(side) * ways(!side) == self.terms.len() && self.schmidt_weight(side) > 1.0 - 1e-9
    }

    /// One side of a cut across which it is a product.
    fn factor(&self, side: u32) -> Self {
        let places = Vec::from_iter((0..self.qubits.len()).filter(|place| side >> place & 1 == 1));
        let packed =
            |bits: u32| places.iter().rev().fold(0, |own, place| own << 1 | bits >> place & 1);
        let others = self.terms[0].0 & !side;
        let kept = || self.terms.iter().filter(|(bits, _)| bits & !side == others);
        let length = kept().map(|(_, own)| own.norm_sqr()).sum::<f64>().sqrt();
        Self {
            qubits: places.iter().map(|&place| self.qubits[place]).collect(),
            terms: kept().map(|&(bits, own)| (packed(bits), own / length)).collect(),
        }
    }

    /// The smallest states whose product it is.
    pub fn factors(self) -> Vec<Self> {
        match self.cuts().find(|&side| self.is_product(side)) {
            Some(side) => [side, !side].map(|own| self.factor(own).factors()).concat(),
            None => vec![self],
        }
    }

    /// The highest fidelity with it of any state that is separable across some cut, or of any mixture
    /// of such states (Bourennane and others, 2004).
    pub fn separable_bound(&self) -> f64 {
        self.cuts().map(|side| self.schmidt_weight(side)).fold(0.0, f64::max).min(1.0)
    }
}
