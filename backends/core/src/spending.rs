//! How much a user allows paid jobs to use, and how much they have used.

use std::{collections::BTreeMap, iter::Sum};

use serde::{Deserialize, Serialize};

/// The limits that a user has set. One that is not set has its default.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Jobs at providers.
    pub jobs: Option<u64>,
    /// Shots, over all circuits.
    pub shots: Option<u64>,
    /// Processor seconds.
    pub seconds: Option<f64>,
    /// Money, in the providers' units.
    pub cost: Option<f64>,
}

impl Limits {
    /// These limits, and the `earlier` ones where these are not set.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            jobs: self.jobs.or(earlier.jobs),
            shots: self.shots.or(earlier.shots),
            seconds: self.seconds.or(earlier.seconds),
            cost: self.cost.or(earlier.cost),
        }
    }

    /// The defaults allow a long game, but under a third of IBM's free ten minutes a month.
    pub fn most_seconds(self) -> f64 {
        self.seconds.unwrap_or(180.0)
    }

    /// Each limit with its name, and how much of it some usage takes.
    fn beside(self, usage: &Usage) -> [(&'static str, f64, f64); 4] {
        [
            ("jobs", self.jobs.unwrap_or(50) as f64, usage.jobs as f64),
            ("shots", self.shots.unwrap_or(100_000) as f64, usage.shots as f64),
            ("seconds", self.most_seconds(), usage.seconds),
            ("cost", self.cost.unwrap_or(50.0), usage.cost.values().sum()),
        ]
    }

    /// The limits that `more` would pass, where this much has been `used` already.
    pub fn overruns(self, used: &Usage, more: &Usage) -> Vec<Overrun> {
        let both = self.beside(used).into_iter().zip(self.beside(more));
        both.map(|((limit, most, used), (.., needed))| Overrun { limit, most, used, needed })
            .filter(|overrun| overrun.used + overrun.needed > overrun.most + 1e-9)
            .collect()
    }

    /// How much of each limit is used, as in `3 of 50 jobs`.
    pub fn describe(self, used: &Usage) -> String {
        let part = |(name, most, used)| format!("{name} {} of {}", rounded(used), rounded(most));
        self.beside(used).map(part).join(", ")
    }
}

/// A limit that a job would pass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overrun {
    /// The field of [`Limits`]: `jobs`, `shots`, `seconds` or `cost`.
    pub limit: &'static str,
    /// What the limit allows.
    pub most: f64,
    /// What has been used so far.
    pub used: f64,
    /// What the job needs.
    pub needed: f64,
}

impl Overrun {
    /// Some overruns in words. `setting_name` says what a front end calls a setting such as `max_jobs`.
    pub fn describe(overruns: &[Self], setting_name: impl Fn(&str) -> String) -> String {
        let sentence = |overrun: &Self| {
            let name = setting_name(&format!("max_{}", overrun.limit));
            let [most, used, needed] = [overrun.most, overrun.used, overrun.needed].map(rounded);
            format!("{name} is {most}: {used} used so far, and this needs {needed} more")
        };
        overruns.iter().map(sentence).collect::<Vec<_>>().join("; ")
    }
}

/// To the cent, with no trailing zeros.
pub fn rounded(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0 + 0.0
}

/// What jobs have used. Seconds and cost are estimates until a provider reports them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Jobs at providers.
    pub jobs: u64,
    /// Shots, over all circuits.
    pub shots: u64,
    /// Processor seconds.
    pub seconds: f64,
    /// The amount in each unit, such as `USD`. It is empty if no price is known.
    pub cost: BTreeMap<String, f64>,
}

impl Usage {
    /// The cost in words, if one is known.
    pub fn price(&self) -> Option<String> {
        let amounts = self.cost.iter().map(|(unit, amount)| format!("{amount:.2} {unit}"));
        amounts.reduce(|sum, next| sum + " + " + &next)
    }
}

impl<'a> Sum<&'a Self> for Usage {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.jobs = total.jobs.saturating_add(part.jobs);
            total.shots = total.shots.saturating_add(part.shots);
            total.seconds += part.seconds;
            for (unit, amount) in &part.cost {
                *total.cost.entry(unit.clone()).or_default() += amount;
            }
        }
        total
    }
}
