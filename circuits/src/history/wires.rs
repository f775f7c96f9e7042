//! Sets of wires, and basis states, each as the bits of one number.

use crate::{
    Applied,
    matrix::{Matrix, is_tiny},
};

/// A history has no more wires than this at a time.
pub const WIRES: usize = 128;

/// The set of these wires.
pub fn set_of(wires: impl IntoIterator<Item = usize>) -> u128 {
    wires.into_iter().fold(0, |set, wire| set | 1 << wire)
}

/// The wires of a set, from the lowest.
pub fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

pub fn has(set: u128, wire: usize) -> bool {
    set >> wire & 1 == 1
}

/// The values of some wires as a number, the first wire lowest.
pub fn packed(bits: u128, wires: &[usize]) -> u128 {
    wires.iter().rev().fold(0, |number, &wire| number << 1 | bits >> wire & 1)
}

/// The wires on which some basis states differ.
pub fn varying(states: &[u128]) -> u128 {
    states.iter().fold(0, |set, bits| set | (bits ^ states[0]))
}

pub fn targets_of(gate: &Applied) -> u128 {
    set_of(gate.targets.iter().copied())
}

/// Whether a gate's controls let it act on a basis state.
pub fn acts_on(gate: &Applied, bits: u128) -> bool {
    gate.controls.iter().all(|control| has(bits, control.qubit) == control.on)
}

/// The basis state with a gate's targets set to one of its matrix's rows.
pub fn with_targets(gate: &Applied, bits: u128, row: usize) -> u128 {
    let ones = gate.targets.iter().enumerate().filter(|(place, _)| row >> place & 1 == 1);
    bits & !targets_of(gate) | set_of(ones.map(|(_, &wire)| wire))
}

/// Whether a gate only exchanges two wires, phases aside.
pub fn is_swap(gate: &Applied) -> bool {
    let Matrix::Two(matrix) = gate.gate.matrix() else { return false };
    let moves =
        |(row, column): (usize, usize)| is_tiny((matrix[(row, column)].norm() - 1.0).into());
    gate.controls.is_empty() && [(0, 0), (1, 2), (2, 1), (3, 3)].into_iter().all(moves)
}
