//! What a whole game is likely to use.

use ketboard_support::{format::short_percent, text::counted};
use serde::Serialize;

use crate::{Limits, Usage, rounded};

/// The spread of a figure over many games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// One game in twenty has less.
    pub p5: f64,
    /// Half of the games have no more.
    pub median: f64,
    /// One game in twenty has more.
    pub p95: f64,
}

impl Spread {
    /// By nearest rank, so that each is a figure that some game had.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Self {
        let mut figures = Vec::from_iter(figures);
        figures.sort_by(f64::total_cmp);
        let [p5, median, p95] = [5, 50, 95].map(|percent| {
            let rank = (figures.len() * percent).div_ceil(100);
            figures.get(rank.saturating_sub(1)).copied().unwrap_or_default()
        });
        Self { p5, median, p95 }
    }
}

/// What each of many simulated games would use, from a position to its end.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// One for each game.
    pub games: Vec<Usage>,
    /// Who played them, as in `random against search`.
    pub players: String,
}

impl Forecast {
    /// The share of the games that pass a test.
    pub fn share(&self, passes: impl Fn(&Usage) -> bool) -> f64 {
        self.games.iter().filter(|game| passes(game)).count() as f64
            / self.games.len().max(1) as f64
    }

    /// The share of the games that the limits would let finish, once so much has been `used`.
    pub fn within(&self, limits: Limits, used: &Usage) -> f64 {
        self.share(|game| limits.overruns(used, game).is_empty())
    }

    /// One percentile of each kind of usage.
    pub fn at(&self, percentile: fn(Spread) -> f64) -> Usage {
        let of =
            |figure: &dyn Fn(&Usage) -> f64| percentile(Spread::of(self.games.iter().map(figure)));
        let mut usage = Usage {
            jobs: of(&|game| game.jobs as f64) as u64,
            shots: of(&|game| game.shots as f64) as u64,
            seconds: of(&|game| game.seconds),
            ..Usage::default()
        };
        if let Some(unit) = self.games.iter().find_map(|game| game.cost.keys().next()) {
            usage.cost.insert(unit.clone(), of(&|game| game.cost.values().sum()));
        }
        usage
    }

    /// The median and the 95th percentile, in a sentence.
    pub fn summary(&self) -> String {
        let words = |usage: Usage| {
            let mut parts =
                vec![counted(usage.jobs as usize, "job"), counted(usage.shots as usize, "shot")];
            if usage.seconds > 0.0 {
                parts.push(format!("{} s", rounded(usage.seconds)));
            }
            parts.extend(usage.price());
            parts.join(", ")
        };
        format!(
            "about {}; 95% of games need at most {} (from {} of {})",
            words(self.at(|spread| spread.median)),
            words(self.at(|spread| spread.p95)),
            counted(self.games.len(), "simulated game"),
            self.players
        )
    }

    /// If the limits would stop more than one game in twenty, a sentence on which to raise.
    /// `setting_name` says what a front end calls a setting such as `max_jobs`.
    pub fn limit_warning(
        &self,
        limits: Limits,
        used: &Usage,
        setting_name: impl Fn(&str) -> String,
    ) -> Option<String> {
        let mut raised = Vec::new();
        for overrun in limits.overruns(used, &self.at(|spread| spread.p95)) {
            let name = setting_name(&format!("max_{}", overrun.limit));
            raised.push(format!("{name} to {}", (overrun.used + overrun.needed).ceil()));
        }
        if raised.is_empty() {
            return None;
        }
        let stopped = short_percent(1.0 - self.within(limits, used));
        Some(format!(
            "the limits would stop {stopped} of such games before their end; to finish 95% of them, raise {}",
            raised.join(" and ")
        ))
    }

    /// The same, for the processor seconds that an account has left.
    pub fn allowance_warning(&self, seconds: f64) -> Option<String> {
        let short = self.share(|game| game.seconds > seconds);
        let share = short_percent(short);
        let left = rounded(seconds);
        (short > 0.05)
            .then(|| format!("{share} of such games need more than the {left} s that are left"))
    }
}
