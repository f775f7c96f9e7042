//! Whether two backends' shots could have come from one machine.

use std::collections::BTreeSet;

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::study::{BackendRun, Case, Trial};
use crate::report::statistics::{distance, shares};

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Pair {
    pub backends: [String; 2],
    /// The mean over the circuits.
    pub tvd: f64,
    /// Pearson's test of homogeneity, summed over the circuits.
    pub chi_square: f64,
    pub degrees_of_freedom: usize,
    /// There is none if the shots are too few to test, or all alike.
    pub p_value: Option<f64>,
}

/// The statistic and degrees of freedom for two tallies. Rare outcomes are pooled until each
/// backend expects five shots in each pool, as the test needs.
fn homogeneity(a: &[usize], b: &[usize]) -> (f64, usize) {
    let totals = [a, b].map(|tally| tally.iter().sum::<usize>() as f64);
    let parts = totals.map(|total| total / (totals[0] + totals[1]));
    let is_rare = |cell: &[f64; 2]| (cell[0] + cell[1]) * parts[0].min(parts[1]) < 5.0;
    let mut cells: Vec<[f64; 2]> = a.iter().zip(b).map(|(&a, &b)| [a as f64, b as f64]).collect();
    cells.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
    let mut pools: Vec<[f64; 2]> = Vec::new();
    for cell in cells {
        match pools.last_mut() {
            Some(pool) if is_rare(pool) => *pool = [pool[0] + cell[0], pool[1] + cell[1]],
            _ => pools.push(cell),
        }
    }
    let term = |pool: &[f64; 2]| {
        (0..2)
            .map(|side| (pool[side], (pool[0] + pool[1]) * parts[side]))
            .map(|(seen, expected)| (seen - expected).powi(2) / expected)
            .sum::<f64>()
    };
    (pools.iter().map(term).sum(), pools.len() - 1)
}

/// A game's shots by outcome, with the invalid ones as one more. A program's by bitstring.
fn tallies(trials: [&Trial; 2], case: &Case) -> [Vec<usize>; 2] {
    if !case.is_program {
        return trials.map(|trial| trial.tally(case));
    }
    let seen: BTreeSet<_> = trials.iter().flat_map(|trial| trial.counts.keys()).collect();
    trials.map(|trial| {
        seen.iter().map(|&bits| trial.counts.get(bits).copied().unwrap_or(0)).collect()
    })
}

impl Pair {
    pub fn of(runs: [&BackendRun; 2], cases: &[Case]) -> Self {
        let mut tvd = 0.0;
        let mut chi_square = 0.0;
        let mut degrees_of_freedom = 0;
        for (index, case) in cases.iter().enumerate() {
            let [a, b] = tallies(runs.map(|run| &run.trials[index]), case);
            let [first, second] = [&a, &b]
                .map(|tally| shares(tally.iter().map(|&count| count as f64)).unwrap_or_default());
            let (statistic, degrees) = homogeneity(&a, &b);
            tvd += distance(&first, &second) / cases.len() as f64;
            chi_square += statistic;
            degrees_of_freedom += degrees;
        }
        let p_value = ChiSquared::new(degrees_of_freedom as f64).ok().map(|law| law.sf(chi_square));
        Self { backends: runs.map(BackendRun::name), tvd, chi_square, degrees_of_freedom, p_value }
    }

    pub fn verdict(&self) -> &'static str {
        match self.p_value {
            Some(..0.01) => "they differ",
            None if self.tvd > 0.0 => "too few shots to tell",
            _ => "no difference shown",
        }
    }
}
