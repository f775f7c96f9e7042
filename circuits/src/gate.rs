//! The one table of gates. Simulators, OpenQASM and drawings all read it.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};

use num_complex::Complex64;

use crate::matrix::{I, Mat2, Mat4, Matrix, ONE, ZERO};

/// A gate's kind and angles. Controls belong to the [`Applied`](crate::Applied) gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    kind: Kind,
    angles: [f64; 3],
    /// How many angles it was given, which validation holds against its kind.
    given_angles: u32,
}

/// What the table says of one kind of gate.
pub(crate) struct Row {
    /// Its name in OpenQASM.
    pub name: &'static str,
    /// Its name in drawings.
    pub symbol: &'static str,
    pub qubits: usize,
    /// The names of its angles.
    pub angles: &'static [&'static str],
    /// Its body on qubits `a` and `b`, for versions of OpenQASM that lack it.
    pub definition: &'static str,
    matrix: fn([f64; 3]) -> Matrix,
    inverse: fn([f64; 3]) -> Gate,
}

macro_rules! gate_table {
    ($($kind:ident $name:literal $symbol:literal $qubits:literal ($($angle:ident),*):
        $matrix:expr, inverse $inverse:expr, $definition:literal;)*) => {
        /// The kinds of gate. Names, matrices and phases are Qiskit's, and angles are radians.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl Kind {
            /// Every kind, in the table's order.
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];
        }

        static TABLE: &[Row] = {
            use Kind::*;
            &[$(Row {
                name: $name,
                symbol: $symbol,
                qubits: $qubits,
                angles: &[$(stringify!($angle)),*],
                definition: $definition,
                matrix: |[$($angle,)* ..]| $matrix,
                inverse: |[$($angle,)* ..]| Gate::from($inverse),
            }),*]
        };
    };
}

gate_table! {
    Id "id" "I" 1 (): phase(0.0), inverse Id, "";
    X "x" "X" 1 (): one([ZERO, ONE, ONE, ZERO]), inverse X, "";
    Y "y" "Y" 1 (): one([ZERO, -I, I, ZERO]), inverse Y, "";
    Z "z" "Z" 1 (): one([ONE, ZERO, ZERO, -ONE]), inverse Z, "";
    H "h" "H" 1 (): one([ONE, ONE, ONE, -ONE].map(|x| x * FRAC_1_SQRT_2)), inverse H, "";
    S "s" "S" 1 (): one([ONE, ZERO, ZERO, I]), inverse Sdg, "";
    Sdg "sdg" "S†" 1 (): one([ONE, ZERO, ZERO, -I]), inverse S, "";
    T "t" "T" 1 (): phase(FRAC_PI_4), inverse Tdg, "";
    Tdg "tdg" "T†" 1 (): phase(-FRAC_PI_4), inverse T, "";
    Sx "sx" "√X" 1 (): root_of_x(I), inverse Sxdg, "h a; s a; h a;";
    Sxdg "sxdg" "√X†" 1 (): root_of_x(-I), inverse Sx, "h a; sdg a; h a;";
    Rx "rx" "Rx" 1 (theta): equatorial(theta, 0.0, ONE), inverse Rx.with(&[-theta]), "";
    Ry "ry" "Ry" 1 (theta): euler(theta, 0.0, 0.0), inverse Ry.with(&[-theta]), "";
    Rz "rz" "Rz" 1 (theta): one([cis(-theta / 2.0), ZERO, ZERO, cis(theta / 2.0)]),
        inverse Rz.with(&[-theta]), "";
    P "p" "P" 1 (theta): phase(theta), inverse P.with(&[-theta]), "";
    U "U" "U" 1 (theta, phi, lambda): euler(theta, phi, lambda),
        inverse U.with(&[-theta, -lambda, -phi]), "";
    // Qiskit's OpenQASM 3 loader binds a defined gate's angles in the order of their names.
    R "r" "R" 1 (arc, axis): equatorial(arc, axis, ONE),
        inverse R.with(&[-arc, axis]), "rz(-axis) a; rx(arc) a; rz(axis) a;";
    Gpi "gpi" "GPi" 1 (phi): equatorial(PI, phi, I),
        inverse Gpi.with(&[phi]), "rz(-phi) a; x a; rz(phi) a;";
    Gpi2 "gpi2" "GPi2" 1 (phi): equatorial(FRAC_PI_2, phi, ONE),
        inverse Gpi2.with(&[phi + PI]), "rz(-phi) a; rx(pi/2) a; rz(phi) a;";
    Swap "swap" "SWAP" 2 (): exchange(ONE, ZERO, ONE), inverse Swap, "cx a, b; cx b, a; cx a, b;";
    ISwap "iswap" "iSWAP" 2 (): exchange(ONE, ZERO, I), inverse ISwapDg,
        "s a; s b; h a; cx a, b; cx b, a; h b;";
    ISwapDg "iswapdg" "iSWAP†" 2 (): exchange(ONE, ZERO, -I), inverse ISwap,
        "h b; cx b, a; cx a, b; h a; sdg a; sdg b;";
    SqrtISwap "sqrt_iswap" "√iSWAP" 2 (): exchange(ONE, ROOT_HALF, I * ROOT_HALF), inverse SqrtISwapDg,
        "rx(pi/2) a; rx(pi/2) b; cx a, b; rx(-pi/4) a; rz(-pi/4) b; cx a, b; rx(-pi/2) a; rx(-pi/2) b;";
    SqrtISwapDg "sqrt_iswapdg" "√iSWAP†" 2 (): exchange(ONE, ROOT_HALF, -I * ROOT_HALF), inverse SqrtISwap,
        "rx(pi/2) a; rx(pi/2) b; cx a, b; rx(pi/4) a; rz(pi/4) b; cx a, b; rx(-pi/2) a; rx(-pi/2) b;";
    Rzz "rzz" "Rzz" 2 (theta): exchange(cis(-theta / 2.0), cis(theta / 2.0), ZERO),
        inverse Rzz.with(&[-theta]), "cx a, b; rz(theta) b; cx a, b;";
    Ecr "ecr" "ECR" 2 (): echoed_cross_resonance(), inverse Ecr, "s a; rx(pi/2) b; cx a, b; x a;";
}

const ROOT_HALF: Complex64 = Complex64::new(FRAC_1_SQRT_2, 0.0);

fn cis(angle: f64) -> Complex64 {
    Complex64::cis(angle)
}

fn one(rows: [Complex64; 4]) -> Matrix {
    Matrix::One(Mat2::from_row_slice(&rows))
}

fn phase(angle: f64) -> Matrix {
    one([ONE, ZERO, ZERO, cis(angle)])
}

fn root_of_x(root: Complex64) -> Matrix {
    one([ONE + root, ONE - root, ONE - root, ONE + root].map(|x| x / 2.0))
}

fn euler(theta: f64, phi: f64, lambda: f64) -> Matrix {
    let (sin, cos) = (theta / 2.0).sin_cos();
    one([cos.into(), -cis(lambda) * sin, cis(phi) * sin, cis(phi) * cis(lambda) * cos])
}

/// A rotation by `theta` about the axis at longitude `phi` on the equator, times `factor`.
fn equatorial(theta: f64, phi: f64, factor: Complex64) -> Matrix {
    let (sin, cos) = (theta / 2.0).sin_cos();
    one([cos.into(), -I * cis(-phi) * sin, -I * cis(phi) * sin, cos.into()].map(|x| x * factor))
}

/// |00> and |11> gain `equal`; |01> and |10> keep `stay` and pass `cross` to each other.
fn exchange(equal: Complex64, stay: Complex64, cross: Complex64) -> Matrix {
    let rows = [
        [equal, ZERO, ZERO, ZERO],
        [ZERO, stay, cross, ZERO],
        [ZERO, cross, stay, ZERO],
        [ZERO, ZERO, ZERO, equal],
    ];
    Matrix::Two(Mat4::from_row_slice(rows.as_flattened()))
}

fn echoed_cross_resonance() -> Matrix {
    let rows =
        [[ZERO, ONE, ZERO, I], [ONE, ZERO, -I, ZERO], [ZERO, I, ZERO, ONE], [-I, ZERO, ONE, ZERO]];
    Matrix::Two(Mat4::from_row_slice(rows.as_flattened()) * ROOT_HALF)
}

impl Kind {
    pub(crate) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.row().name == name)
    }

    /// Its name in OpenQASM 3.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Its name in drawings.
    pub fn symbol(self) -> &'static str {
        self.row().symbol
    }

    /// The number of qubits that it acts on, controls aside.
    pub fn qubits(self) -> usize {
        self.row().qubits
    }

    /// The number of angles that it takes.
    pub fn angles(self) -> usize {
        self.row().angles.len()
    }

    /// The gate of this kind with these angles. With too few or too many, a circuit that holds it
    /// is [invalid](crate::Circuit::validate).
    pub fn with(self, angles: &[f64]) -> Gate {
        let mut gate = Gate::from(self);
        gate.given_angles = angles.len().try_into().unwrap_or(u32::MAX);
        let used = angles.len().min(self.angles());
        gate.angles[..used].copy_from_slice(&angles[..used]);
        gate
    }
}

impl From<Kind> for Gate {
    fn from(kind: Kind) -> Self {
        Self { kind, angles: [0.0; 3], given_angles: 0 }
    }
}

impl Gate {
    /// Its row of the table.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its angles, in radians.
    pub fn angles(&self) -> &[f64] {
        &self.angles[..self.kind.angles()]
    }

    pub(crate) fn given_angles(&self) -> usize {
        self.given_angles as usize
    }

    /// Its matrix.
    pub fn matrix(&self) -> Matrix {
        (self.kind.row().matrix)(self.angles)
    }

    /// The gate that undoes it, global phase included.
    pub(crate) fn inverse(&self) -> Self {
        (self.kind.row().inverse)(self.angles)
    }
}

/// The matrix of a one-qubit gate; of a two-qubit gate, the corner where the second qubit is 0.
pub(crate) fn mat2(gate: impl Into<Gate>) -> Mat2 {
    let matrix = gate.into().matrix();
    Mat2::from_fn(|row, column| matrix.entry(row, column))
}

/// An angle as a simple fraction of π, spelt with `pi`, if it is one.
pub(crate) fn fraction_of_pi(angle: f64, pi: &str, times: &str) -> Option<String> {
    let (top, bottom) = [1, 2, 3, 4, 6, 8, 16, 32].into_iter().find_map(|bottom| {
        let top = (angle / PI * f64::from(bottom)).round();
        (top.abs() <= 128.0 && (top * PI / f64::from(bottom) - angle).abs() < 1e-14)
            .then_some((top as i32, bottom))
    })?;
    let top = match top {
        0 => return Some("0".to_owned()),
        1 => pi.to_owned(),
        -1 => format!("-{pi}"),
        _ => format!("{top}{times}{pi}"),
    };
    Some(if bottom == 1 { top } else { format!("{top}/{bottom}") })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Applied, qasm, synthesis::matrix_of};

    fn every_gate() -> impl Iterator<Item = (Gate, Mat4)> {
        Kind::ALL
            .iter()
            .map(|kind| kind.with(&[0.3, -1.1, 2.5][..kind.angles()]))
            .map(|gate| (gate, on_two_qubits(gate)))
    }

    fn on_two_qubits(gate: Gate) -> Mat4 {
        Applied::new(gate, &[0, 1][..gate.kind.qubits()]).matrix_on([0, 1]).unwrap()
    }

    #[test]
    fn every_gate_is_unitary_and_undone_by_its_inverse() {
        for (gate, matrix) in every_gate() {
            assert!((matrix.adjoint() * matrix - Mat4::identity()).norm() < 1e-14, "{gate:?}");
            assert!((on_two_qubits(gate.inverse()) - matrix.adjoint()).norm() < 1e-14, "{gate:?}");
        }
    }

    #[test]
    fn every_definition_equals_its_matrix_with_its_phase() {
        for (gate, matrix) in
            every_gate().filter(|(gate, _)| !gate.kind.row().definition.is_empty())
        {
            let row = gate.kind.row();
            let angles: String = row
                .angles
                .iter()
                .zip(gate.angles())
                .map(|(name, value)| format!("const float {name} = {value};"))
                .collect();
            let circuit =
                qasm::read(&format!("qubit a; qubit b; {angles} {}", row.definition)).unwrap();
            let defined = matrix_of(circuit.gates(), [0, 1]).unwrap();
            assert!((defined - matrix).norm() < 1e-14, "{gate:?}");
        }
    }

    #[test]
    fn the_root_of_iswap_squares_to_iswap() {
        let root = on_two_qubits(Kind::SqrtISwap.into());
        assert!((root * root - on_two_qubits(Kind::ISwap.into())).norm() < 1e-15);
        assert_eq!(root[(1, 2)], I * FRAC_1_SQRT_2);
    }
}
