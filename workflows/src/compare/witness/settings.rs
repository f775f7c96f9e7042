//! The bases to measure a state in, and what each shot in them is worth.

use std::f64::consts::{FRAC_PI_2, PI};

use ketboard_circuits::compile::Axis;
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::state::PureState;

const Z: Axis = [0.0, 0.0];

/// What a setting's mean score is a part of.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quantity {
    Fidelity,
    Chsh,
}

/// What a shot is worth if the bits outside `parity` have this `value`. The sign is that of the parity.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Score {
    value: u32,
    parity: u32,
    pub weight: f64,
}

/// One circuit of a witness.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub quantity: Quantity,
    /// One for each bit.
    pub axes: Vec<Axis>,
    pub scores: Vec<Score>,
}

impl Setting {
    pub fn score(&self, bits: u32) -> f64 {
        let own = self.scores.iter().find(|own| bits & !own.parity == own.value);
        own.map_or(0.0, |own| {
            if (bits & own.parity).count_ones() % 2 == 1 { -own.weight } else { own.weight }
        })
    }
}

/// The settings whose mean scores add up to the fidelity of any state with this one.
///
/// The Z basis gives the populations. The coherence between two terms that differ on k qubits is the
/// alternating sum of k parities around the equator (Gühne, Lu, Gao and Pan, 2007).
pub fn for_fidelity(state: &PureState) -> Vec<Setting> {
    let PureState { qubits, terms } = state;
    let population =
        |&(value, own): &(u32, Complex64)| Score { value, parity: 0, weight: own.norm_sqr() };
    let mut settings = vec![Setting {
        quantity: Quantity::Fidelity,
        axes: vec![Z; qubits.len()],
        scores: terms.iter().map(population).collect(),
    }];
    for (place, &(bits, amplitude)) in terms.iter().enumerate() {
        for &(other_bits, other) in &terms[place + 1..] {
            let parity = bits ^ other_bits;
            let differing = parity.count_ones();
            let (size, phase) = (amplitude * other.conj()).to_polar();
            for step in 0..differing {
                let angle = (phase + f64::from(step) * PI) / f64::from(differing);
                let axis = |qubit: usize| match (parity >> qubit & 1, bits >> qubit & 1) {
                    (0, _) => Z,
                    (_, 1) => [FRAC_PI_2, angle],
                    _ => [FRAC_PI_2, -angle],
                };
                let weight = if step % 2 == 0 { size } else { -size } / f64::from(differing);
                settings.push(Setting {
                    quantity: Quantity::Fidelity,
                    axes: (0..qubits.len()).map(axis).collect(),
                    scores: vec![Score { value: bits & !parity, parity, weight }],
                });
            }
        }
    }
    settings
}

type Vector = [f64; 3];

fn axis_of([x, y, z]: Vector) -> Axis {
    [x.hypot(y).atan2(z), y.atan2(x)]
}

fn vector_of([polar, azimuth]: Axis) -> Vector {
    [polar.sin() * azimuth.cos(), polar.sin() * azimuth.sin(), polar.cos()]
}

/// An entry of X, Y or Z, or with 3 of the identity.
fn pauli(which: usize, row: u32, column: u32) -> Complex64 {
    let sign = if row == 0 { 1.0 } else { -1.0 };
    match (which, row == column) {
        (0, false) | (3, true) => Complex64::ONE,
        (1, false) => -Complex64::I * sign,
        (2, true) => sign.into(),
        _ => Complex64::ZERO,
    }
}

/// The mean of a Pauli on each of two qubits.
fn correlation(state: &PureState, first: usize, second: usize) -> f64 {
    let mut sum = Complex64::ZERO;
    for (row, left) in &state.terms {
        for (column, right) in &state.terms {
            let entry = pauli(first, row & 1, column & 1) * pauli(second, row >> 1, column >> 1);
            sum += left.conj() * entry * right;
        }
    }
    sum.re
}

/// The four settings that give two qubits their highest CHSH value (the Horodeckis, 1995).
pub fn for_chsh(state: &PureState) -> Vec<Setting> {
    // The first qubit's own direction is its Schmidt basis. If it has none, any will do.
    let bloch = [0, 1, 2].map(|which| correlation(state, which, 3));
    let along = if bloch.iter().any(|part| part.abs() > 1e-7) { axis_of(bloch) } else { Z };
    let across = [along[0] + FRAC_PI_2, along[1]];
    let [u, v] = [along, across].map(vector_of).map(|own| {
        [0, 1, 2].map(|second| {
            (0..3).map(|first| own[first] * correlation(state, first, second)).sum::<f64>()
        })
    });
    let [sum, difference] =
        [1.0, -1.0].map(|sign| axis_of([0, 1, 2].map(|part| u[part] + sign * v[part])));
    [(along, sum, 1.0), (along, difference, 1.0), (across, sum, 1.0), (across, difference, -1.0)]
        .map(|(first, second, weight)| Setting {
            quantity: Quantity::Chsh,
            axes: vec![first, second],
            scores: vec![Score { value: 0, parity: 0b11, weight }],
        })
        .into()
}
