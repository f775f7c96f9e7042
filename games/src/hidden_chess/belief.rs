//! The player's odds, worked out from the observations alone: exact, then sampled, and at worst rough.

use std::sync::{Arc, Mutex};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{
    inference::{Worlds, thin, update},
    rebuild::rebuild,
    report::{Observation, RefereeReport},
    rough::Rough,
    world::{PLACES, Possibility},
};
use crate::{
    Side,
    chess::{Kind, Square, duel},
};

pub const MOST_WORLDS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Exact,
    Sampled,
    Rough,
}

/// For each piece, the chance of each kind on each square.
pub type Chances = Vec<[[f64; 6]; 64]>;

/// The odds after some of the observations.
#[derive(Clone)]
pub struct Belief {
    /// How many observations it has taken in, and the latest report among them.
    pub observed: usize,
    pub last: RefereeReport,
    /// If the odds are rough, these are only guesses for agents to think with.
    pub worlds: Worlds,
    /// The last exact odds, once these no longer are.
    anchor: Option<Arc<Belief>>,
    rough: Option<Rough>,
}

impl Belief {
    pub fn method(&self) -> Method {
        match (&self.rough, &self.anchor) {
            (Some(_), _) => Method::Rough,
            (_, Some(_)) => Method::Sampled,
            _ => Method::Exact,
        }
    }

    pub fn chances(&self) -> Chances {
        if let Some(rough) = &self.rough {
            return rough.chances.clone();
        }
        let mut chances = vec![[[0.0; 6]; 64]; PLACES];
        for (world, weight) in &self.worlds {
            for (place, own) in world.pieces() {
                chances[place][own.square as usize][own.kind as usize] += weight;
            }
        }
        chances
    }

    /// Each piece's possibilities, by square and then by letter.
    pub fn possibilities(&self) -> Vec<Vec<(Possibility, f64)>> {
        let mut kinds = Kind::ALL;
        kinds.sort_by_key(|&kind| duel::letter(kind));
        let of_piece = |chances: [[f64; 6]; 64]| {
            let all = Square::ALL
                .into_iter()
                .flat_map(|square| kinds.map(|kind| Possibility { square, kind }));
            let found = all.map(|own| (own, chances[own.square as usize][own.kind as usize]));
            let mut found = Vec::from_iter(found.filter(|entry| entry.1 > 0.0));
            let total: f64 = found.iter().map(|entry| entry.1).sum();
            for entry in found.iter_mut() {
                entry.1 /= total;
            }
            found
        };
        self.chances().into_iter().map(of_piece).collect()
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
        let belief = Belief { observed: 0, last: first.clone(), worlds, anchor: None, rough: None };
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
        self.belief.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).clone()
    }

    pub fn belief(&self) -> Arc<Belief> {
        let mut belief = self.held();
        while belief.observed < self.observations.len() {
            belief = Arc::new(self.next(&belief));
        }
        if let Ok(mut held) = self.belief.lock() {
            *held = belief.clone();
        }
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
        let mut worlds = Worlds::new();
        let mut anchor = before.anchor.clone();
        if before.rough.is_none() {
            worlds = update(&before.worlds, &before.last, observation, self.player);
            if worlds.is_empty()
                && let Some(anchor) = &anchor
            {
                worlds = rebuild(
                    anchor,
                    &self.observations[anchor.observed..observed],
                    self.player,
                    &mut rng,
                );
            }
        }
        if worlds.len() > self.most {
            thin(&mut worlds, self.most, rng.random());
            anchor.get_or_insert_with(|| before.clone());
        }
        let rough = worlds.is_empty().then(|| Rough::new(&before.chances(), &last, self.player));
        if let Some(rough) = &rough {
            worlds = rough.guesses(&last, self.player, &mut rng);
            anchor = None;
        }
        Belief { observed, last, worlds, anchor, rough }
    }
}
