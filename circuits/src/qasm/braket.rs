//! The table's gates under the names that Amazon Braket knows.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::{Applied, Kind};

/// The gates, with their angles, that equal this one up to a global phase. They all take its
/// qubits. There are none if it must be decomposed first.
pub fn spelling(gate: &Applied) -> Option<Vec<(&'static str, Vec<f64>)>> {
    use Kind::*;
    if gate.controls.iter().any(|control| !control.on) {
        return None;
    }
    let angles = gate.gate.angles();
    let kind = gate.gate.kind();
    let name = match (gate.controls.len(), kind) {
        (0, U) => {
            let turns = [("rz", angles[2]), ("ry", angles[0]), ("rz", angles[1])];
            let turns = turns.into_iter().filter(|&(name, angle)| name == "ry" || angle != 0.0);
            return Some(turns.map(|(name, angle)| (name, vec![angle])).collect());
        }
        (0, ISwapDg) => return Some(vec![("xy", vec![-PI])]),
        (0, SqrtISwap) => return Some(vec![("xy", vec![FRAC_PI_2])]),
        (0, SqrtISwapDg) => return Some(vec![("xy", vec![-FRAC_PI_2])]),
        (0, Id) => "i",
        (0, Sdg) => "si",
        (0, Tdg) => "ti",
        (0, Sx) => "v",
        (0, Sxdg) => "vi",
        (0, P) => "phaseshift",
        (0, R) => "prx",
        (0, Rzz) => "zz",
        (0, _) => kind.name(),
        (1, X) => "cnot",
        (1, Y) => "cy",
        (1, Z) => "cz",
        (1, P) => "cphaseshift",
        (1, Swap) => "cswap",
        (2, X) => "ccnot",
        _ => return None,
    };
    Some(vec![(name, angles.to_vec())])
}
