//! Prepares a known state directly: each qubit in turn is tilted by what the earlier ones hold.

use std::f64::consts::PI;

use num_complex::Complex64;

use super::{
    angles::{Tree, is_same},
    tilt::{Style, Writer},
    wrapped,
};
use crate::{Circuit, Kind};

/// A circuit whose bits, read as a binary number, give `n` with chance `odds[n]`.
pub fn prepare_odds(title: &str, odds: &[f64], style: Style) -> Circuit {
    let width = odds.len().next_power_of_two().ilog2().max(1) as usize;
    let mut circuit = Circuit::new(title);
    let qubits: Vec<usize> =
        (0..width).map(|qubit| circuit.add_qubit(format!("n{qubit}"))).collect();
    let terms = (0..).zip(odds).map(|(number, chance)| (number, chance.sqrt().into()));
    prepare_from_top(&mut circuit, &qubits, terms, style);
    circuit.measure_all();
    circuit
}

/// As [`prepare`], but from the last qubit to the first.
pub fn prepare_from_top(
    circuit: &mut Circuit,
    qubits: &[usize],
    terms: impl IntoIterator<Item = (u128, Complex64)>,
    style: Style,
) {
    let mirrored = |bits: u128| bits.reverse_bits().unbounded_shr(128 - qubits.len() as u32);
    let terms = terms.into_iter().map(|(bits, amplitude)| (mirrored(bits), amplitude));
    prepare(circuit, &Vec::from_iter(qubits.iter().rev().copied()), terms, style);
}

/// Takes up to 128 fresh qubits to a state, up to its length and global phase. Bit `j` of a term
/// is the value of `qubits[j]`, and no two terms may have the same bits.
pub fn prepare(
    circuit: &mut Circuit,
    qubits: &[usize],
    terms: impl IntoIterator<Item = (u128, Complex64)>,
    style: Style,
) {
    let mut terms: Vec<_> = terms.into_iter().filter(|term| term.1.norm_sqr() > 0.0).collect();
    sort_into_branches(&mut terms);
    let mut out = Writer { circuit, qubits };
    for place in 0..qubits.len() {
        let length = |terms: &[(u128, Complex64)]| {
            terms.iter().map(|term| term.1.norm_sqr()).sum::<f64>().sqrt()
        };
        let tilts = branches(&terms, place)
            .map(|(bits, [zero, one])| (bits, 2.0 * length(one).atan2(length(zero))));
        out.tilt(place, &tilts.collect::<Vec<_>>(), style);
    }
    add_phases(circuit, qubits, terms);
}

/// Gives each term its phase, in a state whose amplitudes so far are all positive.
pub(super) fn add_phases(
    circuit: &mut Circuit,
    qubits: &[usize],
    mut terms: Vec<(u128, Complex64)>,
) {
    sort_into_branches(&mut terms);
    let mut out = Writer { circuit, qubits };
    // From the last qubit back, each phase gate makes two branches agree, until all terms do.
    for place in (0..qubits.len()).rev() {
        let shifts = branches(&terms, place).filter_map(|(bits, [zero, one])| {
            let shift = wrapped((one.first()?.1 * zero.first()?.1.conj()).arg());
            Some((bits, if is_same(shift, -PI) { PI } else { shift }))
        });
        let tree = Tree::of(&shifts.collect::<Vec<_>>());
        for (bits, amplitude) in terms.iter_mut().filter(|term| term.0 >> place & 1 == 1) {
            *amplitude *= Complex64::cis(-tree.angle(*bits));
        }
        out.cases(place, &tree, |angle, _| Kind::P.with(&[angle]));
    }
}

/// Terms that agree on the first qubits come together, however many those are.
fn sort_into_branches(terms: &mut [(u128, Complex64)]) {
    terms.sort_unstable_by_key(|term| term.0.reverse_bits());
}

/// For each setting of the qubits before `place`, its terms with a 0 and with a 1 there.
fn branches<T>(
    terms: &[(u128, T)],
    place: usize,
) -> impl Iterator<Item = (u128, [&[(u128, T)]; 2])> {
    let earlier = (1 << place) - 1;
    terms.chunk_by(move |a, b| (a.0 ^ b.0) & earlier == 0).map(move |group| {
        let zeros = group.partition_point(|term| term.0 >> place & 1 == 0);
        (group[0].0 & earlier, group.split_at(zeros).into())
    })
}
