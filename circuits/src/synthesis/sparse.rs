//! Prepares a state that has few terms, in few CNOTs.
//!
//! It works backwards, taking one qubit at a time to |0>. A CNOT first may make two terms differ on
//! that qubit alone, so that one rotation joins them (Gleinig and Hoefler, 2021). A beam search
//! chooses the order.

use num_complex::Complex64;

use super::{
    angles::Setting,
    preparation::{add_phases, prepare},
    tilt::{self, Style},
    wrapped,
};
use crate::{Applied, Circuit, Kind};

/// With more terms than this, the search takes longer than it is worth.
const MOST_TERMS: usize = 64;

/// A basis state, and its chance.
type Term = (u128, f64);

/// Going forwards: a qubit is tilted, and then it may flip one other.
#[derive(Clone)]
struct Stage {
    place: usize,
    settings: Vec<Setting>,
    flips: Option<usize>,
}

/// A way back from the state, as far as it has come.
#[derive(Clone)]
struct Plan {
    /// The last one first.
    stages: Vec<Stage>,
    left: Vec<Term>,
    cnots: usize,
}

/// The angle that a qubit needs for each setting of the others, and the state without it.
fn peeled(terms: &[Term], place: usize, flips: Option<usize>) -> (Vec<Setting>, Vec<Term>) {
    let undone = 1 << place | flips.map_or(0, |other| 1 << other);
    let split = |&(bits, chance): &Term| match bits >> place & 1 {
        0 => (bits, [chance, 0.0]),
        _ => (bits ^ undone, [0.0, chance]),
    };
    let mut pairs = Vec::from_iter(terms.iter().map(split));
    pairs.sort_unstable_by_key(|pair| pair.0);
    pairs.dedup_by(|next, kept| {
        if next.0 == kept.0 {
            kept.1 = [kept.1[0] + next.1[0], kept.1[1] + next.1[1]];
        }
        next.0 == kept.0
    });
    let parts = |(bits, [zero, one]): (u128, [f64; 2])| {
        ((bits, 2.0 * one.sqrt().atan2(zero.sqrt())), (bits, zero + one))
    };
    pairs.into_iter().map(parts).unzip()
}

impl Plan {
    fn places(&self) -> impl Iterator<Item = usize> + use<> {
        let used = self.left.iter().fold(0, |set, term| set | term.0);
        (0..(u128::BITS - used.leading_zeros()) as usize)
            .filter(move |place| used >> place & 1 == 1)
    }

    fn is_finished(&self) -> bool {
        self.places().next().is_none()
    }

    /// Each term that is left will take about one more CNOT.
    fn promise(&self) -> usize {
        self.cnots + self.left.len()
    }

    /// The plans that take one more qubit to |0>.
    fn extensions(&self) -> Vec<Self> {
        if self.is_finished() {
            return vec![Self { stages: Vec::new(), left: self.left.clone(), ..*self }];
        }
        let mut extensions = Vec::new();
        for place in self.places() {
            let others = self.places().filter(|&other| other != place);
            for flips in [None].into_iter().chain(others.map(Some)) {
                let (settings, left) = peeled(&self.left, place, flips);
                if flips.is_some() && left.len() == self.left.len() {
                    continue;
                }
                let cnots = tilt::cnots(&settings) + usize::from(flips.is_some());
                let stages = vec![Stage { place, settings, flips }];
                let next = Self { stages, left, cnots: self.cnots + cnots };
                if cnots == 0 {
                    return vec![next];
                }
                extensions.push(next);
            }
        }
        extensions
    }
}

fn cheapest_plan(terms: Vec<Term>, qubits: usize) -> Vec<Stage> {
    let width = if terms.len() * qubits <= 128 { 4 } else { 1 };
    let mut beam = vec![Plan { stages: Vec::new(), left: terms, cnots: 0 }];
    while !beam[0].is_finished() {
        let mut next = Vec::new();
        for plan in &beam {
            next.extend(plan.extensions().into_iter().map(|extension| (plan, extension)));
        }
        next.sort_by_key(|(_, extension)| extension.promise());
        next.truncate(width);
        let joined = |(plan, mut extension): (&Plan, Plan)| {
            extension.stages.splice(..0, plan.stages.iter().cloned());
            extension
        };
        beam = next.into_iter().map(joined).collect();
    }
    beam.swap_remove(0).stages
}

/// An angle for each qubit, such that phase gates alone give each group its relative phases.
fn separate_phases(groups: &[Vec<(u128, Complex64)>], qubits: usize) -> Option<Vec<f64>> {
    // Each row says that some multiples of the angles add up to its last entry.
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for group in groups {
        for (bits, amplitude) in group.iter().skip(1) {
            let (first, reference) = group[0];
            let step = |place: usize| (bits >> place & 1) as f64 - (first >> place & 1) as f64;
            rows.push((0..qubits).map(step).chain([(amplitude / reference).arg()]).collect());
        }
    }
    let mut pivots: Vec<(usize, Vec<f64>)> = Vec::new();
    for mut row in rows.iter().cloned() {
        for (place, pivot) in &pivots {
            let factor = row[*place] / pivot[*place];
            for (entry, other) in row.iter_mut().zip(pivot) {
                *entry -= factor * other;
            }
        }
        if let Some(place) = (0..qubits).find(|&place| row[place].abs() > 1e-6) {
            pivots.push((place, row));
        }
    }
    let mut angles = vec![0.0; qubits];
    let shortfall = |row: &[f64], angles: &[f64]| {
        row[qubits] - row.iter().zip(angles).map(|(times, angle)| times * angle).sum::<f64>()
    };
    for (place, row) in pivots.iter().rev() {
        angles[*place] = shortfall(row, &angles) / row[*place];
    }
    rows.iter().all(|row| wrapped(shortfall(row, &angles)).abs() < 1e-11).then_some(angles)
}

/// Takes fresh qubits to a state whose terms are in `groups`. Only the phases within each group
/// matter. Bit `j` of a term is the value of `qubits[j]`, and no two terms may have the same bits.
pub(crate) fn prepare_sparse(
    circuit: &mut Circuit,
    qubits: &[usize],
    groups: &[Vec<(u128, Complex64)>],
) {
    let terms = groups.concat();
    if terms.len() > MOST_TERMS {
        let real = terms.iter().map(|term| (term.0, term.1.norm().into()));
        prepare(circuit, qubits, real, Style::Thrifty);
    } else {
        let chances = terms.iter().map(|term| (term.0, term.1.norm_sqr())).collect();
        for Stage { place, settings, flips } in cheapest_plan(chances, qubits.len()).iter().rev() {
            tilt::thrifty(circuit, qubits, *place, settings);
            if let Some(other) = *flips {
                circuit.push(Applied::cx(qubits[*place], qubits[other]));
            }
        }
    }
    let Some(angles) = separate_phases(groups, qubits.len()) else {
        return add_phases(circuit, qubits, terms);
    };
    for (&qubit, angle) in qubits.iter().zip(angles).filter(|(_, angle)| angle.abs() > 1e-12) {
        circuit.push(Applied::new(Kind::P.with(&[wrapped(angle)]), &[qubit]));
    }
}
