//! Prepares given odds directly, on the fewest qubits.

use std::f64::consts::PI;

use crate::{Applied, Circuit, Kind, matrix::TINY};

/// A circuit whose bits, read as a binary number, give `n` with chance `odds[n]`.
pub fn prepare_odds(title: &str, odds: &[f64]) -> Circuit {
    let width = odds.len().next_power_of_two().ilog2().max(1) as usize;
    let mut circuit = Circuit::new(title);
    for qubit in 0..width {
        circuit.add_qubit(format!("n{qubit}"));
    }
    for target in (0..width).rev() {
        // For each setting of the higher qubits, the angle that gives this one its chance.
        let angle = |setting: usize| {
            let half = |bit: usize| {
                odds.iter()
                    .skip((2 * setting + bit) << target)
                    .take(1 << target)
                    .sum::<f64>()
                    .sqrt()
            };
            (half(0) + half(1) > 0.0).then(|| 2.0 * half(1).atan2(half(0)))
        };
        let mut angles: Vec<Option<f64>> = (0..1 << (width - 1 - target)).map(angle).collect();
        let mut controls: Vec<usize> = (target + 1..width).collect();
        for place in (0..controls.len()).rev() {
            if let Some(fewer) = without_control(&angles, place) {
                angles = fewer;
                controls.remove(place);
            }
        }
        rotate(
            &mut circuit,
            &controls,
            target,
            angles.into_iter().map(Option::unwrap_or_default).collect(),
        );
    }
    circuit.measure_all();
    circuit
}

/// The angles with one control left out, if those that matter do not depend on it.
fn without_control(angles: &[Option<f64>], place: usize) -> Option<Vec<Option<f64>>> {
    let settings = (0..angles.len()).filter(|setting| setting >> place & 1 == 0);
    let joined = settings.map(|setting| match (angles[setting], angles[setting | 1 << place]) {
        (Some(a), Some(b)) if (a - b).abs() > TINY => None,
        (a, b) => Some(a.or(b)),
    });
    joined.collect()
}

/// Turns a fresh target by an angle for each setting of the controls (Möttönen and others, 2004).
fn rotate(circuit: &mut Circuit, controls: &[usize], target: usize, mut angles: Vec<f64>) {
    // The last CNOT of the usual circuit is left out. On a fresh target that only mirrors
    // the angles for which its control is 1.
    let count = angles.len();
    angles[count.div_ceil(2)..].iter_mut().for_each(|angle| *angle = PI - *angle);
    for bit in (0..controls.len()).map(|place| 1 << place) {
        for low in (0..count).filter(|setting| setting & bit == 0) {
            let (a, b) = (angles[low], angles[low | bit]);
            (angles[low], angles[low | bit]) = ((a + b) / 2.0, (a - b) / 2.0);
        }
    }
    for index in 0..count {
        if index > 0 {
            circuit.push(Applied::cx(controls[index.trailing_zeros() as usize], target));
        }
        let angle = angles[index ^ index >> 1];
        if angle.abs() > TINY {
            circuit.push(Applied::new(Kind::Ry.with(&[angle]), &[target]));
        }
    }
}
