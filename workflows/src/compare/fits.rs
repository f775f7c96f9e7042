//! What a model says of the shots: the error budget, the noise scale, and a fringe's visibility.

use std::collections::BTreeMap;

use ketboard_backends::{
    NoiseOptions,
    counts::Counts,
    noise::{self, Source},
};
use ketboard_circuits::{Circuit, Device};
use serde::Serialize;

use super::study::{BackendRun, Case, Compared, Trial};
use crate::{
    error::Result,
    report::statistics::{Z95, distance},
};

/// The raw distance that the noise model expects from one source alone, or from `all`.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Expected {
    pub source: &'static str,
    pub tvd: f64,
}

/// The sources that matter, and last of all their total. Empty if the model is too large.
pub fn budget(
    trial: &Trial,
    case: &Case,
    circuit: &Circuit,
    device: &Device,
    options: &NoiseOptions,
) -> Result<Vec<Expected>> {
    let sources = [
        ("readout", Some(Source::Readout)),
        ("two-qubit gates", Some(Source::TwoQubitGates)),
        ("one-qubit gates", Some(Source::OneQubitGates)),
        ("decay during gates", Some(Source::Relaxation)),
        ("decay while idle", Some(Source::Idle)),
        ("frequency error and ZZ", Some(Source::Coherent)),
        ("all", None),
    ];
    let exact = case.odds();
    let mut budget = Vec::new();
    for (source, only) in sources {
        let Some(odds) = noise::odds(circuit, device, options, only)? else {
            return Ok(Vec::new());
        };
        let mut shares = vec![0.0; exact.len() + 1];
        for (bits, chance) in &odds {
            shares[trial.category(bits, case)] += chance;
        }
        let tvd = distance(&shares, &exact);
        if tvd > 1e-9 || only.is_none() {
            budget.push(Expected { source, tvd });
        }
    }
    Ok(budget)
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Fit {
    pub value: f64,
    /// At 95%.
    pub interval: [f64; 2],
}

const LARGEST_SCALE: f64 = 100.0;

/// The point between `near` and `far` at which a test that holds at `near` stops holding.
fn boundary(mut near: f64, mut far: f64, holds: impl Fn(f64) -> Option<bool>) -> Option<f64> {
    for _ in 0..14 {
        let middle = (near + far) / 2.0;
        *if holds(middle)? { &mut near } else { &mut far } = middle;
    }
    Some((near + far) / 2.0)
}

/// The multiple of the device's error rates under which a run's bitstrings are likeliest.
pub fn noise_scale<'a>(
    run: &BackendRun,
    circuits: impl Iterator<Item = &'a Circuit>,
) -> Option<Fit> {
    let device = run.device.as_ref()?;
    let mut programs: BTreeMap<&str, (&Circuit, Counts)> = BTreeMap::new();
    for (trial, circuit) in run.trials.iter().zip(circuits) {
        let (_, counts) = programs.entry(&trial.qasm).or_insert((circuit, Counts::new()));
        for (bits, count) in trial.counts.iter() {
            *counts.entry(bits.clone()).or_default() += count;
        }
    }
    // The search is over the root of the scale, to be finest where the scale is small.
    let likelihood = |root: f64| {
        let of_program = |(circuit, counts): &(&Circuit, Counts)| {
            let odds =
                noise::odds(circuit, device, &run.model.with_scale(root * root), None).ok()??;
            Some(
                counts
                    .iter()
                    .map(|(bits, &count)| {
                        count as f64 * (odds.get(bits).unwrap_or(&0.0) + 1e-18).ln()
                    })
                    .sum::<f64>(),
            )
        };
        programs.values().map(of_program).sum::<Option<f64>>()
    };
    // The likelihood can have several peaks, so a coarse scan picks the one to climb.
    let largest = LARGEST_SCALE.sqrt();
    let grid: Vec<f64> =
        [0.0].into_iter().chain((0..=20).rev().map(|step| largest * 0.8_f64.powi(step))).collect();
    let heights = grid.iter().map(|&root| likelihood(root)).collect::<Option<Vec<f64>>>()?;
    let peak = (0..grid.len()).rev().max_by(|&a, &b| heights[a].total_cmp(&heights[b]))?;
    let rises = |root: f64| Some(likelihood(root + 1e-4)? > likelihood(root)?);
    let best =
        boundary(grid[peak.saturating_sub(1)], *grid.get(peak + 1).unwrap_or(&largest), rises)?;
    let least = likelihood(best)? - Z95 * Z95 / 2.0;
    let [low, high] =
        [0.0, largest].map(|end| boundary(best, end, |root| Some(likelihood(root)? >= least)));
    Some(Fit { value: best * best, interval: [low?.powi(2), high?.powi(2)] })
}

/// The least-squares curve `mean + cos·cos φ + sin·sin φ` through the raw shares that arrived.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Fringe {
    pub mean: f64,
    pub cos: f64,
    pub sin: f64,
    /// (highest − lowest)/(highest + lowest) of that curve: 1 if perfect, 0 for coin flips. Shot
    /// noise can take it past 1.
    pub visibility: Fit,
}

pub fn fringe(subject: &Compared, run: &BackendRun) -> Fringe {
    let points = subject.points.iter().map(|point| {
        let (arrived, shots) = subject.arrivals(run, point.cases[0]);
        (point.x, arrived as f64, shots as f64)
    });
    // The phases are evenly spaced, so the fit is a Fourier sum.
    let count = subject.points.len() as f64;
    let project = |basis: fn(f64) -> f64| {
        points.clone().map(|(phase, arrived, shots)| basis(phase) * arrived / shots).sum::<f64>()
            / count
    };
    let mean = project(|_| 1.0).max(1e-12);
    let cos = 2.0 * project(f64::cos);
    let sin = 2.0 * project(f64::sin);
    let value = cos.hypot(sin) / mean;
    let shift = sin.atan2(cos);
    let variance = points.clone().map(|(phase, arrived, shots)| {
        let slope = (2.0 * (phase - shift).cos() - value) / mean / count;
        let share = (arrived + 1.0) / (shots + 2.0);
        slope * slope * share * (1.0 - share) / shots
    });
    let margin = Z95 * variance.sum::<f64>().sqrt();
    let interval = [(value - margin).max(0.0), value + margin];
    Fringe { mean, cos, sin, visibility: Fit { value, interval } }
}
