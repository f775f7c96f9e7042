//! The player's odds, worked out from the observations alone: exact, then sampled, and at worst rough.

use std::sync::{Arc, Mutex};

use ketboard_support::sync::locked;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{
    candidates::Candidates,
    inference::{Worlds, pooled, thin, update},
    rebuild::rebuild,
    report::{Observation, RefereeReport},
    spread::Spread,
    world::{PLACES, World},
};
use crate::Side;

pub const MOST_WORLDS: usize = 20_000;
/// A sample that a report has halved, to fewer worlds than this, is renewed.
const RENEW_BELOW: usize = 500;
/// A sample that has been down to this many worlds counts for as much as the candidates.
const EVEN_DOUBT_AT: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Exact,
    Sampled,
    Rough,
}

/// What stands beside a sample, once the odds are no longer exact.
#[derive(Clone)]
struct Estimate {
    /// The last exact odds, from which a sample is renewed.
    anchor: Arc<Belief>,
    candidates: Candidates,
    /// Worlds drawn from the candidates.
    guesses: Worlds,
    /// The share of the odds that the candidates have. The sample has the rest.
    doubt: f64,
}

/// The odds after some of the observations.
#[derive(Clone)]
pub struct Belief {
    /// How many observations it has taken in, and the latest report among them.
    pub observed: usize,
    pub last: RefereeReport,
    /// All of them, or a sample. There are none if the odds are rough.
    pub worlds: Worlds,
    estimate: Option<Estimate>,
}

impl Belief {
    pub fn method(&self) -> Method {
        match self.estimate {
            None => Method::Exact,
            Some(_) if self.worlds.is_empty() => Method::Rough,
            Some(_) => Method::Sampled,
        }
    }

    /// Each piece's possibilities, by place.
    pub fn spreads(&self) -> [Spread; PLACES] {
        let held = Spread::of_worlds(&self.worlds);
        let Some(Estimate { candidates, doubt, .. }) = &self.estimate else { return held };
        std::array::from_fn(|place| {
            Spread::mixed([(&held[place], 1.0 - doubt), (&candidates.pieces[place], *doubt)])
        })
    }

    /// The worlds to think with, whose weights add up to 1.
    pub fn likely_worlds(&self) -> impl Iterator<Item = (World, f64)> {
        let (guesses, doubt) =
            self.estimate.as_ref().map_or((&[][..], 0.0), |own| (&own.guesses[..], own.doubt));
        let held = self.worlds.iter().map(move |&(world, weight)| (world, weight * (1.0 - doubt)));
        held.chain(guesses.iter().map(move |&(world, weight)| (world, weight * doubt)))
    }
}

/// All that the player knows. It is never given the true board, so nothing made from it can leak.
pub struct Knowledge {
    pub player: Side,
    pub seed: u64,
    /// More worlds than this are thinned.
    most: usize,
    pub observations: Vec<Arc<Observation>>,
    pub last: RefereeReport,
    /// Brought up to date only when it is asked for, because replay and random play need no odds.
    belief: Mutex<Arc<Belief>>,
}

impl Clone for Knowledge {
    fn clone(&self) -> Self {
        Self {
            observations: self.observations.clone(),
            last: self.last.clone(),
            belief: Mutex::new(self.held()),
            ..*self
        }
    }
}

impl Knowledge {
    /// The `worlds` that the first report is to be held against.
    pub fn new(player: Side, seed: u64, most: usize, worlds: Worlds, first: RefereeReport) -> Self {
        let belief = Belief { observed: 0, last: first.clone(), worlds, estimate: None };
        let observations = vec![Arc::new(Observation::Report(Box::new(first.clone())))];
        Self { player, seed, most, observations, last: first, belief: Mutex::new(Arc::new(belief)) }
    }

    pub fn record(&mut self, observation: Observation) {
        if let Observation::Report(report) = &observation {
            self.last.clone_from(report);
        }
        self.observations.push(Arc::new(observation));
    }

    /// The observations since the latest report.
    pub fn latest(&self) -> impl Iterator<Item = &Observation> {
        let since = self
            .observations
            .iter()
            .rposition(|observation| matches!(**observation, Observation::Report(_)))
            .unwrap_or(0);
        self.observations[since + 1..].iter().map(|observation| &**observation)
    }

    fn held(&self) -> Arc<Belief> {
        locked(&self.belief).clone()
    }

    pub fn belief(&self) -> Arc<Belief> {
        let mut belief = self.held();
        while belief.observed < self.observations.len() {
            belief = Arc::new(self.next(&belief));
        }
        *locked(&self.belief) = belief.clone();
        belief
    }

    fn next(&self, before: &Arc<Belief>) -> Belief {
        let observed = before.observed + 1;
        let observation = &*self.observations[before.observed];
        let last =
            if let Observation::Report(report) = observation { &**report } else { &before.last }
                .clone();
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(observed as u64);
        let mut worlds = update(&before.worlds, &before.last, observation, self.player);
        let (anchor, candidates, doubt) = match &before.estimate {
            None if worlds.len() <= self.most => {
                return Belief { observed, last, worlds, estimate: None };
            }
            None => (before.clone(), Candidates::of(&worlds, &last, self.player), 0.0),
            Some(Estimate { anchor, candidates, doubt, .. }) => {
                let is_collapsing =
                    worlds.len() < RENEW_BELOW && 2 * worlds.len() < before.worlds.len();
                if is_collapsing {
                    let since = &self.observations[anchor.observed..observed];
                    worlds = pooled(worlds, rebuild(anchor, since, self.player, &mut rng));
                }
                (anchor.clone(), candidates.after(&before.last, observation), *doubt)
            }
        };
        // A sample grows again after it has been small, but what it lost then stays lost.
        let survivors = worlds.len().min(self.most) as f64;
        let doubt = f64::max(doubt, EVEN_DOUBT_AT / (EVEN_DOUBT_AT + survivors));
        if worlds.len() > self.most {
            thin(&mut worlds, self.most, rng.random());
        }
        let guesses = candidates.guesses(&last, &mut rng);
        let estimate = Some(Estimate { anchor, candidates, guesses, doubt });
        Belief { observed, last, worlds, estimate }
    }
}
