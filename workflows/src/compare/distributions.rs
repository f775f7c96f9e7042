//! From a circuit's counts to the shares of its outcomes. The invalid shots' share comes last.

use ketboard_backends::draws::multinomial;
use ketboard_circuits::Bits;
use rand_chacha::ChaCha8Rng;

use super::study::{Case, Trial};
use crate::report::statistics::shares;

const RESAMPLES: usize = 400;
/// Readout mitigation weighs each bitstring seen against each valid one. Past this it is left out.
const MOST_WEIGHTS: usize = 20_000_000;

/// For each bitstring seen, what one shot of it adds to each outcome once readout is undone.
fn unmixing(trial: &Trial, outcomes: usize) -> Option<Vec<Vec<f64>>> {
    let misread = trial
        .misread
        .as_ref()
        .filter(|_| trial.counts.len() * trial.valid.len() <= MOST_WEIGHTS)?;
    // The inverse of each bit's 2×2 confusion matrix, by true value and then by value read.
    let inverse = |&[up, down]: &[f64; 2]| {
        let determinant = 1.0 - up - down;
        (determinant.abs() > 0.01).then(|| {
            [[1.0 - down, -down], [-up, 1.0 - up]].map(|row| row.map(|entry| entry / determinant))
        })
    };
    let inverses = misread.iter().map(inverse).collect::<Option<Vec<_>>>()?;
    let row = |seen: &Bits| {
        let mut row = vec![0.0; outcomes];
        for (bits, &outcome) in &trial.valid {
            row[outcome] += inverses
                .iter()
                .enumerate()
                .map(|(bit, inverse)| {
                    inverse[usize::from(bits.get(bit))][usize::from(seen.get(bit))]
                })
                .product::<f64>();
        }
        row
    };
    Some(trial.counts.keys().map(row).collect())
}

/// Mitigation can give small negative shares, which are cut to 0.
pub fn clipped(shares_so_far: &[f64]) -> Option<Vec<f64>> {
    shares(shares_so_far.iter().map(|share| share.max(0.0)))
}

/// The shares among the valid shots, if there are any.
pub fn post_selected(all: &[f64]) -> Option<Vec<f64>> {
    shares(all.split_last()?.1.iter().copied())
}

/// Some shots drawn by these weights, as counts.
pub fn drawn(shots: usize, weights: &[f64], rng: &mut ChaCha8Rng) -> Vec<f64> {
    multinomial(shots, weights, rng).into_iter().map(|count| count as f64).collect()
}

/// Sorts a trial's counts into outcomes, or any other counts of the same bitstrings.
pub struct Sorter {
    /// The trial's own.
    pub counts: Vec<f64>,
    pub shots: usize,
    outcomes: usize,
    categories: Vec<usize>,
    unmixing: Option<Vec<Vec<f64>>>,
}

impl Sorter {
    pub fn new(trial: &Trial, case: &Case) -> Self {
        Self {
            counts: trial.counts.values().map(|&count| count as f64).collect(),
            shots: trial.shots(),
            outcomes: case.outcomes.len(),
            categories: trial.counts.keys().map(|bits| trial.category(bits, case)).collect(),
            unmixing: unmixing(trial, case.outcomes.len()),
        }
    }

    /// How many resamples a bootstrap can afford.
    pub fn resamples(&self) -> usize {
        let weights = if self.unmixing.is_some() { self.counts.len() * self.outcomes } else { 0 };
        let effort = 50 * (self.counts.len() + self.outcomes) + weights;
        (400_000_000 / effort).clamp(60, RESAMPLES)
    }

    pub fn resampled(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        drawn(self.shots, &self.counts, rng)
    }

    pub fn raw(&self, counts: &[f64]) -> Vec<f64> {
        let mut seen = vec![0.0; self.outcomes + 1];
        for (&category, count) in self.categories.iter().zip(counts) {
            seen[category] += count / self.shots as f64;
        }
        seen
    }

    /// With readout error undone, if it is known. They are not yet [`clipped`].
    pub fn readout_mitigated(&self, counts: &[f64]) -> Option<Vec<f64>> {
        let mut undone = vec![0.0; self.outcomes];
        for (row, count) in self.unmixing.as_ref()?.iter().zip(counts) {
            for (sum, weight) in undone.iter_mut().zip(row) {
                *sum += weight * count / self.shots as f64;
            }
        }
        undone.push(1.0 - undone.iter().sum::<f64>());
        Some(undone)
    }
}
