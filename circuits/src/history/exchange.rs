//! A controlled gate of the iSWAP family in few CNOTs, where one of its wires has a known value.
//!
//! A slide past one doubtful square then takes at most 4 CNOTs, where the general gate takes 6.

use super::wires::{acts_on, has, packed, varying};
use crate::{
    Applied, Circuit, Kind,
    matrix::{Matrix, is_tiny},
    synthesis::tilt,
};

/// Gates that do the same to these basis states, if the gate is of that kind.
pub fn onto_known_wire(gate: &Applied, states: &[u128]) -> Option<Vec<Applied>> {
    let Matrix::Two(matrix) = gate.gate.matrix() else { return None };
    let side = (0..2).rev().find(|&side| !has(varying(states), gate.targets[side]))?;
    let known = gate.targets[side];
    let other = gate.targets[1 - side];
    let is_full = has(states[0], known);

    // The gate leaves equal wires alone. Of unequal ones, a part stays and a part crosses over.
    let equal = if is_full { 3 } else { 0 };
    let unequal = equal ^ 1 << (1 - side);
    let stays = matrix[(unequal, unequal)];
    let crosses = matrix[(unequal ^ 3, unequal)];
    let is_exchange = is_tiny(matrix[(equal, equal)] - 1.0)
        && is_tiny(stays - stays.norm())
        && is_tiny((stays.norm_sqr() + crosses.norm_sqr() - 1.0).into());
    if gate.controls.is_empty() || !is_exchange {
        return None;
    }

    // The known wire first comes to say whether the piece crosses.
    let mut qubits = vec![known, other];
    qubits.extend(gate.controls.iter().map(|control| control.qubit));
    let angle = 2.0 * crosses.norm().atan2(stays.norm());
    let setting = |&bits: &u128| {
        let can_cross = acts_on(gate, bits) && has(bits, other) != is_full;
        (packed(bits, &qubits) & !1, if can_cross { angle } else { 0.0 })
    };
    let mut settings = Vec::from_iter(states.iter().map(setting));
    settings.sort_unstable_by_key(|setting| setting.0);
    settings.dedup_by_key(|setting| setting.0);

    let mut out = Circuit::default();
    if is_full {
        out.push(Applied::new(Kind::X, &[known]));
    }
    tilt::thrifty(&mut out, &qubits, 0, &settings);
    out.push(Applied::cx(known, other));
    out.push(Applied::new(Kind::P.with(&[crosses.arg()]), &[known]));
    if is_full {
        out.push(Applied::new(Kind::X, &[known]));
    }
    Some(out.gates().cloned().collect())
}
