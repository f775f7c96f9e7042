//! The small complex matrices that gates are made of.
//!
//! Indices are little-endian, as in Qiskit: a gate's first qubit is the lowest bit.

use nalgebra::{Matrix2, Matrix4, SMatrix};
use num_complex::Complex64;

/// The matrix of a gate on one qubit.
pub type Mat2 = Matrix2<Complex64>;
/// The matrix of a gate on two qubits.
pub type Mat4 = Matrix4<Complex64>;

pub(crate) const ZERO: Complex64 = Complex64::ZERO;
pub(crate) const ONE: Complex64 = Complex64::ONE;
pub(crate) const I: Complex64 = Complex64::I;

/// Amplitudes and angles smaller than this are rounding errors.
pub(crate) const TINY: f64 = 1e-11;

/// The matrix of a gate, without its controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matrix {
    /// On one qubit.
    One(Mat2),
    /// On two qubits.
    Two(Mat4),
}

impl Matrix {
    /// The number of rows.
    pub fn size(&self) -> usize {
        match self {
            Self::One(_) => 2,
            Self::Two(_) => 4,
        }
    }

    /// The amplitude that basis state `column` gives to basis state `row`.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> Complex64 {
        match self {
            Self::One(matrix) => matrix[(row, column)],
            Self::Two(matrix) => matrix[(row, column)],
        }
    }

    /// Whether it changes nothing but phases.
    pub(crate) fn is_diagonal(&self) -> bool {
        (0..self.size()).all(|column| self.column(column).all(|(row, _)| row == column))
    }

    /// Whether it takes some basis state to a superposition.
    pub(crate) fn mixes(&self) -> bool {
        (0..self.size()).any(|column| self.column(column).count() > 1)
    }

    /// The basis states that `column` can turn into, with their amplitudes.
    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, Complex64)> + '_ {
        (0..self.size())
            .map(move |row| (row, self.entry(row, column)))
            .filter(|(_, amplitude)| !is_tiny(*amplitude))
    }
}

pub(crate) fn is_tiny(amplitude: Complex64) -> bool {
    amplitude.norm_sqr() < TINY * TINY
}

/// `first` on the first qubit and `second` on the second.
pub fn side_by_side(first: &Mat2, second: &Mat2) -> Mat4 {
    Mat4::from_fn(|row, column| first[(row & 1, column & 1)] * second[(row >> 1, column >> 1)])
}

/// `matrix` on one qubit of a pair, 0 or 1.
pub fn on_wire(wire: usize, matrix: &Mat2) -> Mat4 {
    match wire {
        0 => side_by_side(matrix, &Mat2::identity()),
        _ => side_by_side(&Mat2::identity(), matrix),
    }
}

/// `matrix` on the second qubit, when the first is `on`.
pub(crate) fn controlled(matrix: &Mat2, on: bool) -> Mat4 {
    Mat4::from_fn(|row, column| match (row & 1, column & 1) {
        (a, b) if a != b => ZERO,
        (a, _) if a == usize::from(on) => matrix[(row >> 1, column >> 1)],
        _ => Complex64::from(f64::from(row == column)),
    })
}

/// The index of a two-qubit basis state after its qubits change places.
pub(crate) const fn swapped(index: usize) -> usize {
    index >> 1 | (index & 1) << 1
}

/// The same gate, with its qubits listed in the other order.
pub fn reversed(matrix: &Mat4) -> Mat4 {
    Mat4::from_fn(|row, column| matrix[(swapped(row), swapped(column))])
}

/// The angle φ with `a` = e^(iφ) `b`, if there is one.
pub(crate) fn phase_between<const R: usize, const C: usize>(
    a: &SMatrix<Complex64, R, C>,
    b: &SMatrix<Complex64, R, C>,
) -> Option<f64> {
    let angle = b.dotc(a).arg();
    ((a - b * Complex64::cis(angle)).norm() < 10.0 * TINY).then_some(angle)
}
