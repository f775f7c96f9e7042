//! Turns a fresh qubit about Y, by an angle that depends on other qubits.

use std::f64::consts::{FRAC_PI_2, PI};

use super::angles::{Setting, Tree, is_same, needed};
use crate::{Applied, Circuit, Gate, Kind};

/// How a preparation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A controlled rotation for each case, as a textbook would.
    Plain,
    /// In few CNOTs.
    Thrifty,
}

/// Tilts `qubits[place]` in few CNOTs. Bit `j` of a setting is the value of `qubits[j]`.
pub(crate) fn thrifty(circuit: &mut Circuit, qubits: &[usize], place: usize, settings: &[Setting]) {
    // The compiler makes one CNOT of a rotation with one control, and can then follow its inputs.
    let style = if needed(settings).count_ones() < 2 { Style::Plain } else { Style::Thrifty };
    Writer { circuit, qubits }.tilt(place, settings, style);
}

/// About how many CNOTs [`thrifty`] takes.
pub(super) fn cnots(settings: &[Setting]) -> usize {
    let mask = needed(settings);
    let controls = mask.count_ones();
    if controls == 0 || by_parity(settings, mask).is_some() {
        return controls as usize;
    }
    let multiplexed = 2_usize.saturating_pow(controls) - 1;
    if controls < 3 { multiplexed } else { multiplexed.min(cnots_of_cases(&Tree::of(settings))) }
}

/// A rotation with k controls takes about k² CNOTs.
fn cnots_of_cases(tree: &Tree) -> usize {
    tree.leaves().iter().map(|leaf| leaf.0.len().pow(2) + 1).sum()
}

pub(super) struct Writer<'a> {
    pub circuit: &'a mut Circuit,
    pub qubits: &'a [usize],
}

impl Writer<'_> {
    /// A gate for each leaf of a tree. `gate` is given its angle and its number of controls.
    pub fn cases(&mut self, place: usize, tree: &Tree, gate: impl Fn(f64, usize) -> Gate) {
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

    /// Turns a fresh qubit about Y, by an angle for each setting of the others.
    pub fn tilt(&mut self, place: usize, settings: &[Setting], style: Style) {
        let mask = needed(settings);
        let controls: Vec<usize> =
            (0..self.qubits.len()).filter(|place| mask >> place & 1 == 1).collect();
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
        let cost = cnots_of_cases(&tree);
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
