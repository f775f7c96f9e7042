//! How far one circuit's shots are from its exact odds, and how sure we can be of that.

use ketboard_backends::draws::multinomial;
use ketboard_circuits::Bits;
use rand_chacha::ChaCha8Rng;

use super::study::{Case, Trial};

const RESAMPLES: usize = 400;
/// Readout correction weighs each bitstring seen against each valid one. Past this it is left out.
const MOST_WEIGHTS: usize = 20_000_000;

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
    fn new(value: f64, resampled: Vec<f64>, floor: f64) -> Self {
        Self { value, resampled, floor, inflation: 0.0, least: 0.0 }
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

    fn mean<'a>(parts: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let parts: Vec<&Self> = parts.collect();
        let mean = |part: &dyn Fn(&Self) -> f64| {
            parts.iter().map(|each| part(each)).sum::<f64>() / parts.len() as f64
        };
        let resamples = parts.iter().map(|part| part.resampled.len()).min()?;
        let resampled = (0..resamples).map(|index| mean(&|part| part.resampled[index])).collect();
        let floor = mean(&|part| part.floor) / parts.len() as f64;
        Some(Self::new(mean(&|part| part.value), resampled, floor))
    }
}

/// Weights scaled to sum to 1, unless there are none.
pub fn shares(weights: impl Iterator<Item = f64> + Clone) -> Option<Vec<f64>> {
    let total: f64 = weights.clone().sum();
    (total > 0.0).then(|| weights.map(|weight| weight / total).collect())
}

/// The total variation distance. Where one list is the shorter, its missing chances are 0.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    let gap = |index: usize| (a.get(index).unwrap_or(&0.0) - b.get(index).unwrap_or(&0.0)).abs();
    ((0..a.len().max(b.len())).map(gap).sum::<f64>() / 2.0).min(1.0)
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
}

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

impl Figures {
    pub fn of(trial: &Trial, case: &Case, rng: &mut ChaCha8Rng) -> Self {
        let exact = case.odds();
        let shots = trial.shots();
        let outcomes = exact.len();
        let categories: Vec<usize> =
            trial.counts.keys().map(|bits| trial.category(bits, case)).collect();
        let unmixing = unmixing(trial, outcomes);
        let measure = |counts: &[f64]| {
            let mut seen = vec![0.0; outcomes + 1];
            for (&category, count) in categories.iter().zip(counts) {
                seen[category] += count / shots as f64;
            }
            let corrected = unmixing.as_ref().and_then(|rows| {
                let mut undone = vec![0.0; outcomes];
                for (row, count) in rows.iter().zip(counts) {
                    for (sum, weight) in undone.iter_mut().zip(row) {
                        *sum += weight * count / shots as f64;
                    }
                }
                undone.push(1.0 - undone.iter().sum::<f64>());
                // Inverting can give small negative shares, which are cut to 0.
                shares(undone.iter().map(|share| share.max(0.0)))
            });
            let overlap: f64 = seen.iter().zip(&exact).map(|(a, b)| (a * b).sqrt()).sum();
            let from_exact =
                |shares: Option<Vec<f64>>| shares.map(|shares| distance(&shares, &exact));
            [
                Some(seen[outcomes].min(1.0)),
                Some(distance(&seen, &exact)),
                from_exact(shares(seen[..outcomes].iter().copied())),
                from_exact(corrected),
                Some(overlap.powi(2).min(1.0)),
            ]
        };
        let counts: Vec<f64> = trial.counts.values().map(|&count| count as f64).collect();
        let effort = 50 * (counts.len() + outcomes)
            + if unmixing.is_some() { counts.len() * outcomes } else { 0 };
        let resamples = (400_000_000 / effort).clamp(60, RESAMPLES);
        let mut drawn = |chances: &[f64]| {
            multinomial(shots, chances, rng)
                .into_iter()
                .map(|count| count as f64)
                .collect::<Vec<_>>()
        };
        let found = measure(&counts);
        let again = (0..resamples).map(|_| measure(&drawn(&counts))).collect::<Vec<_>>();
        let perfect: Vec<f64> = (0..resamples)
            .map(|_| distance(&shares(drawn(&exact).into_iter()).unwrap_or_default(), &exact))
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
        }
        .allowing_for_shot_noise()
    }

    fn allowing_for_shot_noise(mut self) -> Self {
        // Every invalid shot counts in full towards the raw distance.
        self.tvd.least = self.invalid.interval()[0];
        let inflation = self.shot_noise.ceiling();
        self.tvd.inflation = inflation;
        if let Some(distance) = &mut self.filtered {
            distance.inflation = inflation;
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
                shots: parts.iter().map(|part| part.shots).sum::<usize>() / parts.len(),
            }
            .allowing_for_shot_noise(),
        )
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
