//! How far one circuit's shots are from its exact odds, and how sure we can be of that.

use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{
    distributions::{Sorter, clipped, drawn, post_selected},
    study::{Case, Trial},
};
use crate::report::statistics::{distance, shares};

/// A figure from 0 to 1, with the values that it takes when the shots are drawn again.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: f64,
    resampled: Vec<f64>,
    /// The least that the interval reaches: what never came up may still have a chance of 3/shots.
    floor: f64,
    /// Shot noise can only inflate a distance, by up to this much, and resampling misses that.
    inflation: f64,
    /// What another figure shows it to be at least.
    least: f64,
}

fn percentile_95(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() * 95 / 100).copied().unwrap_or(0.0)
}

impl Estimate {
    pub fn new(value: f64, resampled: Vec<f64>, floor: f64) -> Self {
        Self { value, resampled, floor, inflation: 0.0, least: 0.0 }
    }

    /// The distance of some shares from the `exact` ones, given those shares as drawn `again`.
    pub fn of_distance(found: &[f64], again: &[Vec<f64>], exact: &[f64], floor: f64) -> Self {
        let resampled = again.iter().map(|own| distance(own, exact)).collect();
        let inflation = percentile_95(again.iter().map(|own| distance(own, found)));
        Self { inflation, ..Self::new(distance(found, exact), resampled, floor) }
    }

    /// The 95% interval.
    pub fn interval(&self) -> [f64; 2] {
        let reach = percentile_95(self.resampled.iter().map(|again| (again - self.value).abs()))
            .max(self.floor);
        [(self.value - reach.max(self.inflation)).max(self.least), self.value + reach]
            .map(|end| end.clamp(0.0, 1.0))
    }

    /// The longer side of that interval.
    pub fn margin(&self) -> f64 {
        let [low, high] = self.interval();
        (self.value - low).max(high - self.value)
    }

    /// The value that 95% of the resamples stay under.
    pub fn ceiling(&self) -> f64 {
        percentile_95(self.resampled.iter().copied())
    }

    pub fn mean<'a>(parts: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let parts: Vec<&Self> = parts.collect();
        let mean = |part: &dyn Fn(&Self) -> f64| {
            parts.iter().map(|each| part(each)).sum::<f64>() / parts.len() as f64
        };
        let resamples = parts.iter().map(|part| part.resampled.len()).min()?;
        let resampled = (0..resamples).map(|index| mean(&|part| part.resampled[index])).collect();
        let floor = mean(&|part| part.floor) / parts.len() as f64;
        let inflation = mean(&|part| part.inflation);
        Some(Self { inflation, ..Self::new(mean(&|part| part.value), resampled, floor) })
    }
}

/// The Hellinger fidelity.
fn fidelity(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a * b).sqrt()).sum::<f64>().powi(2).min(1.0)
}

/// What a machine would score if all its bits were random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct PureNoise {
    pub invalid: f64,
    pub tvd: f64,
    pub hellinger_fidelity: f64,
    pub tvd_filtered: f64,
}

impl PureNoise {
    fn of(trial: &Trial, exact: &[f64]) -> Self {
        let each = 0.5_f64.powi(trial.labels.bits.len().min(1000) as i32);
        let mut seen = vec![0.0; exact.len()];
        for &outcome in trial.valid.values() {
            seen[outcome] += each;
        }
        let invalid = (1.0 - seen.iter().sum::<f64>()).max(0.0);
        seen.push(invalid);
        Self {
            invalid,
            tvd: distance(&seen, exact),
            hellinger_fidelity: fidelity(&seen, exact),
            tvd_filtered: post_selected(&seen).map_or(1.0, |valid| distance(&valid, exact)),
        }
    }

    fn mean(parts: &[&Figures]) -> Self {
        let mean = |figure: fn(Self) -> f64| {
            parts.iter().map(|part| figure(part.pure_noise)).sum::<f64>() / parts.len() as f64
        };
        Self {
            invalid: mean(|own| own.invalid),
            tvd: mean(|own| own.tvd),
            hellinger_fidelity: mean(|own| own.hellinger_fidelity),
            tvd_filtered: mean(|own| own.tvd_filtered),
        }
    }
}

/// The figures of one circuit, or their means over several.
#[derive(Clone, Debug)]
pub struct Figures {
    pub shots: usize,
    pub invalid: Estimate,
    /// Raw: invalid shots count as an outcome of chance 0.
    pub tvd: Estimate,
    /// Over the valid shots, if there are any.
    pub filtered: Option<Estimate>,
    /// With readout error undone, if it is known.
    pub corrected: Option<Estimate>,
    pub fidelity: Estimate,
    /// The distance that a perfect machine would show with this many shots.
    pub shot_noise: Estimate,
    pub pure_noise: PureNoise,
}

impl Figures {
    pub fn of(trial: &Trial, case: &Case, rng: &mut ChaCha8Rng) -> Self {
        let exact = case.odds();
        let shots = trial.shots();
        let outcomes = exact.len();
        let sorter = Sorter::new(trial, case);
        let measure = |counts: &[f64]| {
            let seen = sorter.raw(counts);
            let from_exact =
                |shares: Option<Vec<f64>>| shares.map(|shares| distance(&shares, &exact));
            [
                Some(seen[outcomes].min(1.0)),
                Some(distance(&seen, &exact)),
                from_exact(post_selected(&seen)),
                from_exact(sorter.readout_mitigated(counts).and_then(|shares| clipped(&shares))),
                Some(fidelity(&seen, &exact)),
            ]
        };
        let resamples = sorter.resamples();
        let found = measure(&sorter.counts);
        let again = (0..resamples).map(|_| measure(&sorter.resampled(rng))).collect::<Vec<_>>();
        let perfect: Vec<f64> = (0..resamples)
            .map(|_| {
                distance(&shares(drawn(shots, &exact, rng).into_iter()).unwrap_or_default(), &exact)
            })
            .collect();

        let estimate = |place: usize, among: f64| {
            let resampled = again.iter().map(|again| again[place].unwrap_or(1.0)).collect();
            Estimate::new(found[place].unwrap_or_default(), resampled, 3.0 / among)
        };
        let all = shots as f64;
        let valid = (shots - trial.tally(case)[outcomes]) as f64;
        let value = perfect.iter().sum::<f64>() / resamples as f64;
        Self {
            shots,
            invalid: estimate(0, all),
            tvd: estimate(1, all),
            filtered: found[2].map(|_| estimate(2, valid)),
            corrected: found[3].map(|_| estimate(3, all)),
            fidelity: estimate(4, all),
            shot_noise: Estimate::new(value, perfect, 0.0),
            pure_noise: PureNoise::of(trial, &exact),
        }
        .allowing_for_shot_noise()
    }

    fn allowing_for_shot_noise(mut self) -> Self {
        // Every invalid shot counts in full towards the raw distance.
        self.tvd.least = self.invalid.interval()[0];
        let inflation = self.shot_noise.ceiling();
        self.tvd.inflation = inflation;
        if let Some(distance) = &mut self.filtered {
            // It rests on fewer shots.
            distance.inflation = inflation / (1.0 - self.invalid.value).max(1e-9).sqrt();
        }
        if let Some(distance) = &mut self.corrected {
            distance.inflation = inflation;
        }
        self
    }

    /// The means over some circuits. A figure that one of them lacks has no mean.
    pub fn mean(parts: &[&Self]) -> Option<Self> {
        let mean = |figure: fn(&Self) -> Option<&Estimate>| {
            Estimate::mean(
                parts.iter().map(|part| figure(part)).collect::<Option<Vec<_>>>()?.into_iter(),
            )
        };
        Some(
            Self {
                invalid: mean(|part| Some(&part.invalid))?,
                tvd: mean(|part| Some(&part.tvd))?,
                filtered: mean(|part| part.filtered.as_ref()),
                corrected: mean(|part| part.corrected.as_ref()),
                fidelity: mean(|part| Some(&part.fidelity))?,
                shot_noise: mean(|part| Some(&part.shot_noise))?,
                pure_noise: PureNoise::mean(parts),
                shots: parts.iter().map(|part| part.shots).sum::<usize>() / parts.len(),
            }
            .allowing_for_shot_noise(),
        )
    }

    /// Whether pure noise would be further off than a perfect machine, with this many shots.
    pub fn tells_from_noise(&self) -> bool {
        self.pure_noise.tvd > self.shot_noise.ceiling()
    }

    /// The figures that have intervals, by their names in JSON and CSV. Raw ones come first.
    pub fn named(&self) -> [(&'static str, Option<&Estimate>); 5] {
        [
            ("invalid", Some(&self.invalid)),
            ("tvd", Some(&self.tvd)),
            ("hellinger_fidelity", Some(&self.fidelity)),
            ("tvd_filtered", self.filtered.as_ref()),
            ("tvd_corrected", self.corrected.as_ref()),
        ]
    }
}
