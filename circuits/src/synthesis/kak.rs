//! Cartan's KAK decomposition, and from it the fewest CNOTs for a two-qubit matrix.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};

use nalgebra::{Matrix4, Vector4};
use num_complex::Complex64;

use super::Pair;
use crate::{
    Kind,
    gate::mat2,
    matrix::{I, Mat2, Mat4, ONE, TINY, ZERO},
};

/// A matrix as `before`, then exp(i(a·XX + b·YY + c·ZZ)), then `after`, up to a global phase.
pub(crate) struct Kak {
    before: [Mat2; 2],
    /// a, b and c, each within ±π/4.
    strengths: [f64; 3],
    after: [Mat2; 2],
}

/// In this basis of Bell states, products of one-qubit gates are real rotations.
pub(super) fn magic_basis() -> Mat4 {
    let rows =
        [[ONE, I, ZERO, ZERO], [ZERO, ZERO, I, ONE], [ZERO, ZERO, I, -ONE], [ONE, -I, ZERO, ZERO]];
    Mat4::from_row_slice(rows.as_flattened()) * Complex64::from(FRAC_1_SQRT_2)
}

/// A real rotation that diagonalises a symmetric unitary matrix. Its real and imaginary parts
/// commute, so Jacobi's method can turn both at once.
fn real_eigenvectors(symmetric: &Mat4) -> Matrix4<f64> {
    let mut parts = [symmetric.map(|x| x.re), symmetric.map(|x| x.im)];
    let mut basis = Matrix4::identity();
    for _sweep in 0..30 {
        for (p, q) in [(0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2)] {
            let corners = parts.each_ref().map(|part| {
                Complex64::new(part[(p, p)] - part[(q, q)], part[(p, q)] + part[(q, p)])
            });
            if corners.iter().all(|corner| corner.im.abs() < 2e-15) {
                continue;
            }
            let (sin, cos) =
                (corners.iter().map(|x| x * x).sum::<Complex64>().arg() / 4.0).sin_cos();
            let mut rotation = Matrix4::identity();
            rotation[(p, p)] = cos;
            rotation[(p, q)] = -sin;
            rotation[(q, p)] = sin;
            rotation[(q, q)] = cos;
            parts = parts.map(|part| rotation.transpose() * part * rotation);
            basis *= rotation;
        }
    }
    basis
}

/// The one-qubit matrices on wires 0 and 1 whose product this is.
pub(super) fn factors(product: &Mat4) -> [Mat2; 2] {
    let (row, column) = product.map(|x| x.norm_sqr()).iamax_full();
    let first = Mat2::from_fn(|r, c| product[(row & 2 | r, column & 2 | c)]);
    let second = Mat2::from_fn(|r, c| product[(r << 1 | row & 1, c << 1 | column & 1)]);
    [first, second].map(|factor| factor / factor.determinant().sqrt())
}

impl Kak {
    pub fn of(matrix: &Mat4) -> Self {
        let magic = magic_basis();
        let special =
            magic.adjoint() * matrix * magic * Complex64::cis(-matrix.determinant().arg() / 4.0);
        let symmetric = special.transpose() * special;
        let rotation = real_eigenvectors(&symmetric).map(Complex64::from);
        let mut angles =
            (rotation.transpose() * symmetric * rotation).diagonal().map(|x| x.arg() / 2.0);
        // The square roots must multiply to +1, or what is left would be a reflection.
        angles[0] -= (angles.sum() / PI).round() * PI;
        let left =
            special * rotation * Mat4::from_diagonal(&angles.map(|angle| Complex64::cis(-angle)));
        let before = factors(&(magic * rotation.transpose() * magic.adjoint()));
        let mut after = factors(&(magic * left * magic.adjoint()));

        // XX, YY and ZZ are diagonal in the magic basis, with these signs.
        let signs = [[1.0, -1.0, 1.0, -1.0], [-1.0, 1.0, 1.0, -1.0], [1.0, 1.0, -1.0, -1.0]];
        let mut strengths = signs.map(|signs| Vector4::from(signs).dot(&angles) / 4.0);
        for (strength, pauli) in strengths.iter_mut().zip([Kind::X, Kind::Y, Kind::Z]) {
            // A quarter turn of PP is just P on each wire.
            let quarters = (*strength / FRAC_PI_2).round();
            *strength -= quarters * FRAC_PI_2;
            if quarters % 2.0 != 0.0 {
                after = after.map(|matrix| matrix * mat2(pauli));
            }
        }
        Self { before, strengths, after }
    }

    pub fn cnots(&self) -> usize {
        let mut acting = self.strengths.iter().filter(|strength| strength.abs() > TINY);
        match (acting.next(), acting.count()) {
            (None, _) => 0,
            (Some(only), 0) if (only.abs() - FRAC_PI_4).abs() < TINY => 1,
            (_, 0 | 1) => 2,
            _ => 3,
        }
    }

    /// Exchanges the Y axis with X (0) or Z (2) on both wires.
    fn exchange_y_with(&mut self, axis: usize) {
        let turn = if axis == 0 { mat2(Kind::S) } else { mat2(Kind::Sx) };
        self.strengths.swap(1, axis);
        self.before = self.before.map(|matrix| turn * matrix);
        self.after = self.after.map(|matrix| matrix * turn.adjoint());
    }

    pub fn circuit(mut self) -> Pair {
        let cnots = self.cnots();
        let idle = |kak: &Self, axis: usize| kak.strengths[axis].abs() <= TINY;
        // The short circuits want no YY, and the shortest no XX either.
        if cnots == 1 && !idle(&self, 0) {
            self.exchange_y_with(0);
        }
        if cnots < 3 && !idle(&self, 1) {
            self.exchange_y_with(if idle(&self, 2) { 2 } else { 0 });
        }
        let [a, b, c] = self.strengths;
        let rx = |strength: f64| mat2(Kind::Rx.with(&[-2.0 * strength]));
        let rz = |strength: f64| mat2(Kind::Rz.with(&[-2.0 * strength]));
        let start = Pair::new().turn_both(self.before);
        // A CNOT turns XX into X on its control, and ZZ into Z on its target.
        match cnots {
            0 => start,
            1 => start.cz(0).turn_both([rz(c), rz(c)]),
            2 => start.cx(0).turn_both([rx(a), rz(c)]).cx(0),
            _ => (start.turn(1, mat2(Kind::Sdg)).cx(0).turn_both([mat2(Kind::S); 2]))
                .turn(0, rx(-b))
                .cz(0)
                .turn_both([rx(a), rz(c)])
                .cx(0),
        }
        .turn_both(self.after)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        Applied,
        matrix::phase_between,
        synthesis::testing::{config, unitary},
    };

    #[test]
    fn circuits_have_their_matrix() {
        proptest!(config(5000), |(matrix in unitary())| {
            let circuit = Kak::of(&matrix).circuit();
            prop_assert!(phase_between(&circuit.matrix(), &matrix).is_some());
        });
    }

    #[test]
    fn known_gates_take_their_known_number_of_cnots() {
        let cnots = |gate: Applied| Kak::of(&gate.matrix_on([0, 1]).unwrap()).circuit().cnots();
        assert_eq!(cnots(Applied::new(Kind::H, &[1])), 0);
        assert_eq!(cnots(Applied::new(Kind::H, &[1]).when(0, false)), 1);
        assert_eq!(cnots(Applied::new(Kind::Ecr, &[0, 1])), 1);
        assert_eq!(cnots(Applied::new(Kind::T, &[1]).when(0, true)), 2);
        assert_eq!(cnots(Applied::new(Kind::SqrtISwap, &[0, 1])), 2);
        assert_eq!(cnots(Applied::new(Kind::ISwap, &[0, 1])), 2);
        assert_eq!(cnots(Applied::new(Kind::Swap, &[0, 1])), 3);
    }
}
