//! What a user allows a backend to spend, and how a backend reaches that user.

use std::{collections::BTreeMap, iter::Sum, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::Error;

/// What a backend is opened with. By default nobody is there to agree, so nothing is bought.
#[derive(Clone)]
#[non_exhaustive]
pub struct Terms {
    /// The most that one run may use.
    pub limits: Limits,
    /// Whether to stop at the first job, with the requests that would send it.
    pub dry_run: bool,
    /// Who is asked and warned.
    pub user: Arc<dyn User>,
}

impl Terms {
    /// The default limits, with this user to ask.
    pub fn of(user: impl User + 'static) -> Self {
        Self { limits: Limits::default(), dry_run: false, user: Arc::new(user) }
    }
}

impl Default for Terms {
    fn default() -> Self {
        Self::of(Nobody)
    }
}

/// The front end's way to the person who pays.
pub trait User: Send + Sync {
    /// Tells them something that does not stop the work.
    fn tell(&self, _text: &str) {}

    /// Asks before the first paid job on a backend. Each row of the quote is a name and a value.
    fn agree(&self, _quote: &[(&str, String)]) -> Result<(), Error> {
        Err(Error::Declined("a paid job needs confirming, and there is nobody to ask".into()))
    }

    /// Asks what became of a job that may or may not have reached its provider.
    fn trace(&self, _question: &str) -> Option<Traced> {
        None
    }
}

/// What a user found out about a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Traced {
    /// The provider has it, under this id.
    Arrived(String),
    /// The provider never got it.
    Lost,
}

struct Nobody;

impl User for Nobody {}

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
    pub(crate) fn or(self, earlier: Self) -> Self {
        Self {
            jobs: self.jobs.or(earlier.jobs),
            shots: self.shots.or(earlier.shots),
            seconds: self.seconds.or(earlier.seconds),
            cost: self.cost.or(earlier.cost),
        }
    }

    /// The defaults allow a long game, but under a third of IBM's free ten minutes a month.
    pub(crate) fn most_seconds(self) -> f64 {
        self.seconds.unwrap_or(180.0)
    }

    /// Each limit with its flag, and how much of it some usage takes.
    fn beside(self, usage: &Usage) -> [(&'static str, f64, f64); 4] {
        [
            ("jobs", self.jobs.unwrap_or(50) as f64, usage.jobs as f64),
            ("shots", self.shots.unwrap_or(100_000) as f64, usage.shots as f64),
            ("seconds", self.most_seconds(), usage.seconds),
            ("cost", self.cost.unwrap_or(50.0), usage.cost.values().sum()),
        ]
    }

    /// Refuses `more` if it would take a run that has `used` this much past a limit.
    pub(crate) fn allow(self, used: &Usage, more: &Usage) -> Result<(), Error> {
        let both = self.beside(used).into_iter().zip(self.beside(more));
        let passed = both.filter(|((_, most, used), (.., more))| used + more > most + 1e-9).map(
            |((name, most, used), (.., more))| {
                let [most, used, more] = [most, used, more].map(rounded);
                format!("--max-{name} is {most}: {used} used so far, and this needs {more} more")
            },
        );
        match passed.collect::<Vec<_>>().join("; ") {
            passed if passed.is_empty() => Ok(()),
            passed => Err(Error::Declined(format!(
                "the job was not sent, because it would pass a limit. {passed}"
            ))),
        }
    }

    /// How much of each limit is used, as in `3 of 50 jobs`.
    pub fn describe(self, used: &Usage) -> String {
        let part = |(name, most, used)| format!("{name} {} of {}", rounded(used), rounded(most));
        self.beside(used).map(part).join(", ")
    }
}

/// To the cent, with no trailing zeros.
pub fn rounded(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0 + 0.0
}

/// What jobs have used. Seconds and cost are estimates until a provider reports them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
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
