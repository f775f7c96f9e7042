//! Mitigated distributions, to be shown beside the raw one.

use std::{collections::BTreeMap, str::FromStr};

use ketboard_support::text::{quote, suggestion};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{
    distributions::{Sorter, clipped, post_selected},
    figures::Estimate,
    study::{BackendRun, Case},
};

/// How often the gates are folded in each more copy of a circuit. Their noise is then 3 and 5 times.
pub const FOLDS: [usize; 2] = [1, 2];
/// Richardson's weights: the parabola through noise of 1, 3 and 5 times, at 0.
const RICHARDSON: [f64; 3] = [15.0 / 8.0, -10.0 / 8.0, 3.0 / 8.0];

/// A way to take some of the noise out of a distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mitigation {
    /// Drop the invalid shots.
    Postselect,
    /// Invert each qubit's confusion matrix.
    Readout,
    /// Zero-noise extrapolation, by folding the two-qubit gates. It triples the circuits.
    Zne,
}

impl FromStr for Mitigation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "postselect" => Ok(Self::Postselect),
            "readout" => Ok(Self::Readout),
            "zne" => Ok(Self::Zne),
            _ => Err(format!(
                "a mitigation is postselect, readout or zne, not `{}`{}",
                quote(text),
                suggestion(text, ["postselect", "readout", "zne"])
            )),
        }
    }
}

/// One mitigation, or two together.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Postselect,
    Readout,
    Both,
    Zne,
}

impl Method {
    pub fn all_of(asked: &[Mitigation]) -> Vec<Self> {
        let has = |mitigation| asked.contains(&mitigation);
        let mut methods = vec![Self::Postselect, Self::Readout, Self::Both, Self::Zne];
        methods.retain(|method| match method {
            Self::Postselect => has(Mitigation::Postselect),
            Self::Readout => has(Mitigation::Readout),
            Self::Both => has(Mitigation::Postselect) && has(Mitigation::Readout),
            Self::Zne => has(Mitigation::Zne),
        });
        methods
    }

    /// In JSON and CSV.
    pub fn key(self) -> &'static str {
        ["postselect", "readout", "readout_postselect", "zne"][self as usize]
    }

    pub fn words(self) -> &'static str {
        ["post-selected", "readout-mitigated", "both together", "extrapolated to zero noise"]
            [self as usize]
    }
}

/// One mitigated distribution.
pub struct Mitigated {
    pub method: Method,
    /// Of each outcome and then, unless it is post-selected, of the invalid shots.
    pub shares: Vec<Estimate>,
    pub tvd: Estimate,
}

/// A case's trials on one backend: its own, and then any folded ones.
struct Samples {
    sorters: Vec<Sorter>,
    has_perfect_readout: bool,
}

impl Samples {
    /// `counts` has those of each trial. Some of the shares may be negative.
    fn shares(&self, method: Method, counts: &[Vec<f64>]) -> Option<Vec<f64>> {
        let own = &self.sorters[0];
        match method {
            Method::Postselect => post_selected(&own.raw(&counts[0])),
            Method::Readout if self.has_perfect_readout => Some(own.raw(&counts[0])),
            Method::Readout => own.readout_mitigated(&counts[0]),
            Method::Both => post_selected(&self.shares(Method::Readout, counts)?),
            Method::Zne if self.sorters.len() < RICHARDSON.len() => None,
            Method::Zne => {
                let mut extrapolated = Vec::new();
                for ((sorter, counts), weight) in self.sorters.iter().zip(counts).zip(RICHARDSON) {
                    let shares = sorter.raw(counts);
                    extrapolated.resize(shares.len(), 0.0);
                    for (sum, share) in extrapolated.iter_mut().zip(shares) {
                        *sum += weight * share;
                    }
                }
                Some(extrapolated)
            }
        }
    }
}

/// Those of the `methods` that a backend's shots of a case allow.
pub fn mitigate(
    methods: &[Method],
    run: &BackendRun,
    index: usize,
    case: &Case,
    rng: &mut ChaCha8Rng,
) -> Vec<Mitigated> {
    if methods.is_empty() {
        return Vec::new();
    }
    let trial = &run.trials[index];
    let trials = [trial].into_iter().chain(run.folds_of(index).unwrap_or_default());
    let sorters = Vec::from_iter(trials.map(|own| Sorter::new(own, case)));
    let counts = Vec::from_iter(sorters.iter().map(|sorter| sorter.counts.clone()));
    let resampled: Vec<Vec<Vec<f64>>> = (0..sorters[0].resamples())
        .map(|_| sorters.iter().map(|sorter| sorter.resampled(rng)).collect())
        .collect();
    let samples = Samples { sorters, has_perfect_readout: run.backend == "sim" };
    let valid = trial.shots() - trial.tally(case)[case.outcomes.len()];

    let mitigated = |&method: &Method| {
        let unclipped = samples.shares(method, &counts)?;
        let found = clipped(&unclipped)?;
        // Clipping would hide half of the spread near 0, so that is taken from before it.
        let shifted = |shares: Vec<f64>| {
            Vec::from_iter(
                (0..found.len()).map(|place| found[place] + shares[place] - unclipped[place]),
            )
        };
        let again = resampled.iter().filter_map(|own| samples.shares(method, own)).map(shifted);
        let again = Vec::from_iter(again);
        let is_selected = matches!(method, Method::Postselect | Method::Both);
        let floor = 3.0 / if is_selected { valid.max(1) } else { trial.shots() } as f64;
        let share = |place: usize| {
            Estimate::new(found[place], again.iter().map(|own| own[place]).collect(), floor)
        };
        let tvd = Estimate::of_distance(&found, &again, &case.odds(), floor);
        Some(Mitigated { method, shares: (0..found.len()).map(share).collect(), tvd })
    };
    methods.iter().filter_map(mitigated).collect()
}

type ByMethod<T> = BTreeMap<&'static str, T>;

/// A circuit's mitigated distributions, as its JSON has them.
#[derive(Serialize)]
pub struct MitigatedJson<'a> {
    mitigated: ByMethod<BTreeMap<&'a str, f64>>,
    mitigated_interval: ByMethod<BTreeMap<&'a str, [f64; 2]>>,
    mitigated_tvd: ByMethod<f64>,
    mitigated_tvd_interval: ByMethod<[f64; 2]>,
}

impl<'a> MitigatedJson<'a> {
    pub fn of(all: &[Mitigated], case: &'a Case) -> Self {
        fn each<T>(all: &[Mitigated], part: impl Fn(&Mitigated) -> T) -> ByMethod<T> {
            all.iter().map(|own| (own.method.key(), part(own))).collect()
        }
        let names = || case.outcomes.iter().map(|outcome| outcome.name.as_str()).chain(["invalid"]);
        Self {
            mitigated: each(all, |own| {
                names().zip(own.shares.iter().map(|share| share.value)).collect()
            }),
            mitigated_interval: each(all, |own| {
                names().zip(own.shares.iter().map(Estimate::interval)).collect()
            }),
            mitigated_tvd: each(all, |own| own.tvd.value),
            mitigated_tvd_interval: each(all, |own| own.tvd.interval()),
        }
    }
}
