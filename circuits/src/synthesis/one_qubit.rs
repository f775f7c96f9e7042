//! Naming and dividing one-qubit matrices.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::SMatrix;
use num_complex::Complex64;

use crate::{
    Gate, Kind,
    gate::mat2,
    matrix::{Mat2, TINY, phase_between},
};

/// The same angle, in (−π, π].
pub(crate) fn wrapped(angle: f64) -> f64 {
    let angle = angle - (angle / TAU).round() * TAU;
    if angle < TINY - PI { angle + TAU } else { angle }
}

/// A matrix as Rz(`before`), then Ry(`tilt`), then Rz(`after`), up to a global phase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Euler {
    pub before: f64,
    /// From 0 to π. At either end only one Z rotation is needed, and `before` is 0.
    pub tilt: f64,
    pub after: f64,
}

impl Euler {
    pub fn of(matrix: &Mat2) -> Self {
        let special = matrix / matrix.determinant().sqrt();
        let stay = special[(1, 1)];
        let cross = special[(1, 0)];
        let (before, tilt, after) = if cross.norm() < TINY {
            (0.0, 0.0, 2.0 * stay.arg())
        } else if stay.norm() < TINY {
            (0.0, PI, 2.0 * cross.arg())
        } else {
            (
                stay.arg() - cross.arg(),
                2.0 * cross.norm().atan2(stay.norm()),
                stay.arg() + cross.arg(),
            )
        };
        Self { before: wrapped(before), tilt, after: wrapped(after) }
    }

    pub fn gate(&self) -> Gate {
        Kind::U.with(&[self.tilt, self.after, self.before])
    }
}

/// The most familiar gate with this matrix up to a global phase, or `None` for the identity.
pub(crate) fn named_gate(matrix: &Mat2) -> Option<Gate> {
    use Kind::*;
    let euler = Euler::of(matrix);
    let same = |gate: &Gate| phase_between(matrix, &mat2(*gate)).is_some();
    let plain = if euler.tilt == 0.0 {
        if euler.after.abs() < TINY {
            return None;
        }
        [Z, S, Sdg, T, Tdg].map(Gate::from).into_iter().find(same).or(Some(P.with(&[euler.after])))
    } else {
        let fixed: &[Kind] = match euler.tilt {
            PI => &[X, Y],
            tilt if (tilt - FRAC_PI_2).abs() < TINY => &[H],
            _ => &[],
        };
        let turns = [Ry, Rx]
            .into_iter()
            .flat_map(|kind| [kind.with(&[euler.tilt]), kind.with(&[-euler.tilt])]);
        fixed.iter().map(|&kind| Gate::from(kind)).chain(turns).find(same)
    };
    Some(plain.unwrap_or_else(|| euler.gate()))
}

/// The eigenvectors of a unitary matrix, as columns, and the angles of its eigenvalues.
pub(crate) fn eigenphases<const N: usize>(
    matrix: &SMatrix<Complex64, N, N>,
) -> (SMatrix<Complex64, N, N>, [f64; N]) {
    // Jacobi's method, on the Hermitian and anti-Hermitian parts at once. It stays accurate
    // for the repeated eigenvalues that most named gates have.
    let mut rest = *matrix;
    let mut basis = SMatrix::<Complex64, N, N>::identity();
    for _sweep in 0..30 {
        for (p, q) in (0..N).flat_map(|q| (0..q).map(move |p| (p, q))) {
            let upper = rest[(p, q)];
            let lower = rest[(q, p)];
            if upper.norm() + lower.norm() < 1e-15 {
                continue;
            }
            // The 2×2 corner is a multiple of the identity plus `axis`·σ.
            let axis = [upper + lower, (upper - lower) * Complex64::I, rest[(p, p)] - rest[(q, q)]];
            let turn = Complex64::cis(-axis.iter().map(|x| x * x).sum::<Complex64>().arg() / 2.0);
            let sign = (axis[2] * turn).re.signum();
            let [x, y, z] = axis.map(|part| (part * turn).re * sign);
            let (sin, cos) = (x.hypot(y).atan2(z) / 2.0).sin_cos();
            let cross = Complex64::from_polar(sin, y.atan2(x));
            let mut rotation = SMatrix::<Complex64, N, N>::identity();
            rotation[(p, p)] = cos.into();
            rotation[(p, q)] = -cross.conj();
            rotation[(q, p)] = cross;
            rotation[(q, q)] = cos.into();
            rest = rotation.adjoint() * rest * rotation;
            basis *= rotation;
        }
    }
    (basis, std::array::from_fn(|k| wrapped(rest[(k, k)].arg())))
}

/// The principal power of a unitary matrix, as OpenQASM's `pow` modifier defines it.
pub(crate) fn power<const N: usize>(
    matrix: &SMatrix<Complex64, N, N>,
    exponent: f64,
) -> SMatrix<Complex64, N, N> {
    let (basis, angles) = eigenphases(matrix);
    let scaled = SMatrix::<Complex64, N, N>::from_fn(|row, column| {
        basis[(row, column)] * Complex64::cis(angles[column] * exponent)
    });
    scaled * basis.adjoint()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::synthesis::testing::{config, unitary};

    #[test]
    fn a_named_gate_has_the_matrix_it_names() {
        for kind in Kind::ALL.iter().filter(|kind| kind.qubits() == 1) {
            for angles in [[0.3, -1.1, 2.5], [PI, 1.0, 2.0], [0.0, 1.0, 2.0], [-FRAC_PI_2, 0.0, PI]]
            {
                let matrix = mat2(kind.with(&angles[..kind.angles()]));
                let named = named_gate(&matrix).map_or(Mat2::identity(), mat2);
                assert!(phase_between(&matrix, &named).is_some(), "{kind:?} {angles:?}");
            }
        }
        assert_eq!(named_gate(&(mat2(Kind::H) * Complex64::I)), Some(Kind::H.into()));
    }

    #[test]
    fn cube_roots_cube_to_their_matrix() {
        proptest!(config(2000), |(matrix in unitary())| {
            let root = power(&matrix, 1.0 / 3.0);
            prop_assert!((root * root * root - matrix).norm() < 1e-10);
        });
        assert!((power(&mat2(Kind::X), 0.5) - mat2(Kind::Sx)).norm() < 1e-14);
    }
}
