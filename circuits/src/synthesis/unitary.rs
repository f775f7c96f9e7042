//! Any unitary matrix as gates, by rotations between two basis states at a time.

use nalgebra::DMatrix;
use num_complex::Complex64;

use super::named_gate;
use crate::{
    Applied, Control, Kind,
    gate::mat2,
    matrix::{Mat2, TINY, is_tiny},
};

/// How far an entry of U†U may be from that of the identity, as in a matrix that was typed.
const TOLERANCE: f64 = 1e-6;

/// Gates that give a phase to the terms in which all the controls are met.
pub fn phase_when(controls: &[Control], angle: f64) -> Vec<Applied> {
    let Some((last, others)) = controls.split_last().filter(|_| angle.abs() > TINY) else {
        return Vec::new();
    };
    let mut turn = Applied::new(Kind::P.with(&[angle]), &[last.qubit]);
    turn.controls.extend_from_slice(others);
    let flip = Applied::new(Kind::X, &[last.qubit]);
    if last.on { vec![turn] } else { vec![flip.clone(), turn, flip] }
}

/// A matrix that is known to be unitary.
pub struct Unitary(DMatrix<Complex64>);

/// Where the rows of a unitary are.
pub struct Basis<'a> {
    /// The qubits that it acts on.
    pub qubits: &'a [usize],
    /// For each row, the values of those qubits. The first is the lowest bit.
    pub states: &'a [u128],
    /// What switches it on.
    pub controls: &'a [Control],
}

impl Basis<'_> {
    /// The controls, and that each qubit but one has its value in a state.
    fn at(&self, state: u128, except: Option<usize>) -> Vec<Control> {
        let places = (0..self.qubits.len()).filter(|&place| Some(place) != except);
        let own =
            places.map(|place| Control { qubit: self.qubits[place], on: state >> place & 1 == 1 });
        self.controls.iter().copied().chain(own).collect()
    }

    /// Gates that mix two rows by a matrix, and leave the others alone.
    fn rotation(&self, rows: [usize; 2], matrix: Mat2) -> Vec<Applied> {
        let [first, second] = rows.map(|row| self.states[row]);
        let differing = first ^ second;
        let pivot = differing.trailing_zeros() as usize;
        if first >> pivot & 1 == 1 {
            let flipped = mat2(Kind::X) * matrix * mat2(Kind::X);
            return self.rotation([rows[1], rows[0]], flipped);
        }
        // After these CNOTs the two states differ only on the pivot.
        let others = (pivot + 1..self.qubits.len()).filter(|place| differing >> place & 1 == 1);
        let ladder = others.map(|place| Applied::cx(self.qubits[pivot], self.qubits[place]));
        let controls = self.at(first, Some(pivot));
        let gate = named_gate(&matrix);
        let phase = mat2(gate.unwrap_or(Kind::Id.into())).dotc(&matrix).arg();
        let turn = gate.map(|gate| Applied {
            controls: controls[..].into(),
            ..Applied::new(gate, &[self.qubits[pivot]])
        });
        ladder.clone().chain(turn).chain(phase_when(&controls, phase)).chain(ladder).collect()
    }
}

impl Unitary {
    /// That of these rows, or why they are not one.
    pub fn of(rows: &[Vec<Complex64>]) -> Result<Self, String> {
        let size = rows.len();
        if size == 0 || rows.iter().any(|row| row.len() != size) {
            return Err("the matrix is not square".into());
        }
        if !rows.iter().flatten().all(|entry| entry.is_finite()) {
            return Err("the matrix has an entry that is not a finite number".into());
        }
        let matrix = DMatrix::from_fn(size, size, |row, column| rows[row][column]);
        let identity = DMatrix::<Complex64>::identity(size, size);
        let excess = matrix.adjoint() * &matrix - &identity;
        if let Some(wrong) = excess.iter().find(|own| !(0.0..=TOLERANCE).contains(&own.norm())) {
            return Err(format!(
                "the matrix is not unitary: U†U differs from the identity by {:.1e}",
                wrong.norm()
            ));
        }
        // One step of Newton's method removes what rounding is left.
        Ok(Self(matrix * (identity - excess.scale(0.5))))
    }

    /// Its gates. They are exact, but for a global phase if nothing controls them.
    pub fn gates(self, basis: &Basis) -> Vec<Applied> {
        let mut matrix = self.0;
        let size = matrix.nrows();
        if size == 2 {
            return basis.rotation([0, 1], Mat2::from_fn(|row, column| matrix[(row, column)]));
        }
        // Givens rotations make it diagonal, so it is that diagonal and then their inverses.
        let mut rotations = Vec::new();
        for column in 0..size {
            for row in column + 1..size {
                let [a, b] = [matrix[(column, column)], matrix[(row, column)]];
                if is_tiny(b) {
                    continue;
                }
                let givens = Mat2::new(a.conj(), b.conj(), -b, a).unscale(a.norm().hypot(b.norm()));
                for place in 0..size {
                    let [upper, lower] = [matrix[(column, place)], matrix[(row, place)]];
                    matrix[(column, place)] = givens[(0, 0)] * upper + givens[(0, 1)] * lower;
                    matrix[(row, place)] = givens[(1, 0)] * upper + givens[(1, 1)] * lower;
                }
                rotations.push(basis.rotation([column, row], givens.adjoint()));
            }
        }
        let phase =
            |row: usize| phase_when(&basis.at(basis.states[row], None), matrix[(row, row)].arg());
        (0..size).flat_map(phase).chain(rotations.into_iter().rev().flatten()).collect()
    }
}
