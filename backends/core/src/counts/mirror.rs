//! A bitstring in a mirror is often valid too, so counts in the wrong order would pass for those
//! of a noisy machine. This tells when the mirror image is far the likelier reading.

use std::collections::BTreeMap;

use ketboard_circuits::Bits;

use super::{Counts, Results};
use crate::{Program, sim};

/// Beyond this many qubits, the valid bitstrings stand in for the exact odds.
const MOST_QUBITS: usize = 20;
/// The share of shots that noise may put anywhere. It keeps one stray shot from deciding.
const NOISE: f64 = 0.02;
/// The log of the ratio of likelihoods that chance does not explain: about a thousand to one.
const EVIDENCE: f64 = 7.0;
/// Nor must a machine's own bias explain it. So the mirror must bring the counts closer to the odds
/// by this distance, and by this share of their distance.
const LEAST_GAIN: f64 = 0.05;
const LEAST_SHARE: f64 = 0.2;

fn odds(program: &Program) -> Option<BTreeMap<Bits, f64>> {
    if program.circuit().active_qubits().len() <= MOST_QUBITS {
        return sim::odds(program.circuit()).ok();
    }
    let valid = &program.decoder()?.outcomes;
    Some(valid.keys().map(|bits| (bits.clone(), 1.0 / valid.len() as f64)).collect())
}

/// The log-likelihood of some counts, and their total variation distance from the odds.
fn fit(counts: &Counts, odds: &BTreeMap<Bits, f64>) -> (f64, f64) {
    let shots = counts.values().sum::<usize>() as f64;
    let floor = NOISE / odds.len() as f64;
    let (mut likelihood, mut distance) = (0.0, 0.0);
    for (bits, &count) in counts {
        let chance = odds.get(bits).copied().unwrap_or_default();
        likelihood += count as f64 * (chance + floor).ln();
        distance += (count as f64 / shots - chance).max(0.0);
    }
    (likelihood, distance)
}

pub fn fits_far_better(mirrored: &[Results], read: &[Results], programs: &[Program]) -> bool {
    let (mut evidence, mut gain, mut distance) = (0.0, 0.0, 0.0);
    for ((mirrored, read), program) in mirrored.iter().zip(read).zip(programs) {
        let [mirrored, read] = [mirrored.counts(), read.counts()];
        if mirrored != read
            && let Some(odds) = odds(program)
        {
            let [mirrored, read] = [fit(&mirrored, &odds), fit(&read, &odds)];
            evidence += mirrored.0 - read.0;
            gain += read.1 - mirrored.1;
            distance += read.1;
        }
    }
    evidence > EVIDENCE && gain > LEAST_GAIN && gain > LEAST_SHARE * distance
}
