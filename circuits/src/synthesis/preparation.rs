//! Prepares a known state directly: each qubit in turn is tilted by what the earlier ones hold.

use std::f64::consts::{FRAC_PI_2, PI};

use num_complex::Complex64;

use super::{
    angles::{Setting, Tree, is_same, needed},
    wrapped,
};
use crate::{Applied, Circuit, Gate, Kind};

/// How a preparation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A controlled rotation for each case, as a textbook would.
    Plain,
    /// In few CNOTs.
    Thrifty,
}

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
    // Terms that agree on the first qubits come together, however many those are.
    terms.sort_unstable_by_key(|term| term.0.reverse_bits());
    let mut out = Writer { circuit, qubits };
    for place in 0..qubits.len() {
        let length = |terms: &[(u128, Complex64)]| {
            terms.iter().map(|term| term.1.norm_sqr()).sum::<f64>().sqrt()
        };
        let tilts = branches(&terms, place)
            .map(|(bits, [zero, one])| (bits, 2.0 * length(one).atan2(length(zero))));
        out.tilt(place, &tilts.collect::<Vec<_>>(), style);
    }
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

struct Writer<'a> {
    circuit: &'a mut Circuit,
    qubits: &'a [usize],
}

impl Writer<'_> {
    /// A gate for each leaf of a tree. `gate` is given its angle and its number of controls.
    fn cases(&mut self, place: usize, tree: &Tree, gate: impl Fn(f64, usize) -> Gate) {
        for (controls, angle) in tree.leaves() {
            let bare = Applied::new(gate(angle, controls.len()), &[self.qubits[place]]);
            let when =
                |gate: Applied, &(place, on): &(usize, bool)| gate.when(self.qubits[place], on);
            self.circuit.push(controls.iter().fold(bare, when));
        }
    }

    fn turn(&mut self, place: usize, angle: f64) {
        if !is_same(angle, 0.0) {
            self.circuit.push(Applied::new(Kind::Ry.with(&[angle]), &[self.qubits[place]]));
        }
    }

    fn flip(&mut self, control: usize, place: usize) {
        self.circuit.push(Applied::cx(self.qubits[control], self.qubits[place]));
    }

    /// Turns a fresh qubit about Y, by an angle for each setting of the earlier ones.
    fn tilt(&mut self, place: usize, settings: &[Setting], style: Style) {
        let mask = needed(settings);
        let controls: Vec<usize> = (0..place).filter(|place| mask >> place & 1 == 1).collect();
        let is_certain = |angle: f64| is_same(angle, 0.0) || is_same(angle, PI);
        if let Some([even, odd]) = by_parity(settings, mask) {
            if is_certain(even) && is_certain(odd) {
                self.cases(place, &Tree::Leaf(even), |_, _| Kind::X.into());
                for &control in controls.iter() {
                    self.flip(control, place);
                }
                return;
            } else if style == Style::Thrifty {
                // An odd number of flips mirrors the first turn.
                self.turn(place, (even + PI - odd) / 2.0);
                for &control in controls.iter() {
                    self.flip(control, place);
                }
                return self.turn(place, (even - PI + odd) / 2.0);
            }
        }
        let tree = Tree::of(settings);
        // A rotation with k controls takes about k² CNOTs.
        let cost: usize = tree.leaves().iter().map(|leaf| leaf.0.len().pow(2) + 1).sum();
        if style == Style::Thrifty && (1..=cost.max(1).ilog2() as usize).contains(&controls.len()) {
            let mut angles = vec![0.0; 1 << controls.len()];
            for &(bits, angle) in settings {
                angles[controls
                    .iter()
                    .rev()
                    .fold(0, |n, place| n << 1 | (bits >> place & 1) as usize)] = angle;
            }
            return self.multiplex(place, &controls, angles);
        }
        self.cases(place, &tree, |angle, controls| match controls {
            0 if is_same(angle, FRAC_PI_2) => Kind::H.into(),
            0 if is_same(angle, PI) => Kind::X.into(),
            _ => Kind::Ry.with(&[angle]),
        });
    }

    /// An angle for every setting of k controls, in 2^k - 1 CNOTs (Möttönen and others, 2004).
    fn multiplex(&mut self, place: usize, controls: &[usize], mut angles: Vec<f64>) {
        // The last CNOT of the usual circuit is left out. On a fresh target that only mirrors
        // the angles for which its control is 1.
        let count = angles.len();
        for angle in &mut angles[count / 2..] {
            *angle = PI - *angle;
        }
        for bit in (0..controls.len()).map(|place| 1 << place) {
            for low in (0..count).filter(|setting| setting & bit == 0) {
                let a = angles[low];
                let b = angles[low | bit];
                angles[low] = (a + b) / 2.0;
                angles[low | bit] = (a - b) / 2.0;
            }
        }
        for index in 0..count {
            if index > 0 {
                self.flip(controls[index.trailing_zeros() as usize], place);
            }
            self.turn(place, angles[index ^ index >> 1]);
        }
    }
}

/// The angles for an even and an odd number of ones under `mask`, if nothing else matters.
/// That is so for a piece that stands on just one of several squares.
fn by_parity(settings: &[Setting], mask: u128) -> Option<[f64; 2]> {
    let mut angles = [None; 2];
    for &(bits, angle) in settings {
        let known = angles[(bits & mask).count_ones() as usize % 2].get_or_insert(angle);
        is_same(*known, angle).then_some(())?;
    }
    Some([angles[0]?, angles[1]?])
}
