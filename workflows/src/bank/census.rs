//! Finds the circuits that a game measures most often, so that a bank can hold their shots.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use ketboard_circuits::Applied;
use ketboard_games::{
    AnyGame, Readout, Turn,
    agents::{Strategy, random::draw},
};

use super::demand::{Banked, Demand, Holdings};
use crate::{
    circuits::{Compiler, Substitute},
    error::Result,
    seed::{Purpose, Seed},
};

/// The games that a bank is planned on. As many others test it.
const SAMPLE: usize = 1000;
/// Fewer games are played if they take more moves, outcomes and gates than this.
const EFFORT: usize = 240_000;
/// A game with no draw rule may never end.
const MOST_MOVES: usize = 1000;

/// The circuits that can decide one measurement. There is none that is rare, or too large for the device.
struct Sighting {
    own: Option<Rc<Banked>>,
    /// Its substitutes.
    sorted_odds: Option<Rc<Banked>>,
    coins: Option<Rc<Banked>>,
}

/// The measurements of each of some sample games.
pub struct Census(Vec<Vec<Sighting>>);

/// How much of some games a bank can decide.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The share of the measurements that it has shots for.
    pub coverage: f64,
    /// The share for which it has the measurement's own circuit, and not only a later cut.
    pub own_circuits: f64,
    /// The share of the games in which it has shots for every measurement.
    pub whole_games: f64,
    /// How many measurements those were.
    pub measurements: usize,
    /// How many games.
    pub games: usize,
}

/// Plays on, with outcomes drawn from the exact odds. Nothing is decided here, only counted.
fn sample_game(
    start: &dyn AnyGame,
    compiler: &Compiler,
    place: [usize; 3],
    effort: &mut usize,
) -> Vec<Readout> {
    let mut game = start.copy();
    let mut rng = Seed(0).stream(Purpose::Census, place);
    let mut measured = Vec::new();
    for _ in 0..MOST_MOVES {
        let Some(chosen) = game.choose(Strategy::RANDOM, &mut rng) else { break };
        if game.play(&chosen).is_err() {
            break;
        }
        *effort += 1;
        while game.turn() == Turn::Measure {
            for readout in game.readouts(compiler.mode) {
                game.resolve(draw(&odds_of(&readout), &mut rng));
                *effort += readout.valid.len() + readout.circuit.instructions.len();
                measured.push(readout);
            }
        }
    }
    measured
}

fn odds_of(readout: &Readout) -> Vec<f64> {
    readout.outcomes.iter().map(|outcome| outcome.chance).collect()
}

/// The gates that a measurement's circuit simplifies to, which takes no device to find. A device would
/// choose its own qubits, so for one they are numbered as they come.
fn gates_of(source: &Readout, compiler: &Compiler) -> String {
    let simplified = Compiler::default().readout(source.clone());
    let circuit = &simplified.as_ref().unwrap_or(source).circuit;
    if compiler.device.is_none() {
        return format!("{:.9?}", Vec::from_iter(circuit.ops()));
    }
    let order = Vec::from_iter(circuit.gates().flat_map(Applied::qubits));
    let number = |qubit| order.iter().position(|&own| own == qubit).unwrap_or_default();
    format!("{:.9?}", Vec::from_iter(circuit.gates().map(|gate| gate.moved(number))))
}

/// What makes two measurements' own circuits the same, and then their substitutes. `known` has the
/// gates of each history so far.
fn shapes_of(
    source: &Readout,
    compiler: &Compiler,
    known: &mut HashMap<String, String>,
) -> [String; 2] {
    let history = format!("{:?}", Vec::from_iter(source.circuit.ops()));
    let own = known.entry(history).or_insert_with(|| gates_of(source, compiler));
    let mut odds = odds_of(source);
    odds.sort_by(f64::total_cmp);
    [own.clone(), format!("{odds:.9?}")]
}

/// Compiles one measurement of each of the `most` commonest shapes that came more than once.
/// The rest would not be worth banking.
fn compile_commonest<'a>(
    measurements: impl Iterator<Item = (&'a String, &'a Readout)>,
    most: usize,
    compile: impl Fn(&Readout) -> Option<Rc<Banked>>,
) -> HashMap<&'a String, Rc<Banked>> {
    let mut times = BTreeMap::new();
    for (shape, source) in measurements {
        times.entry(shape).or_insert((0, source)).0 += 1;
    }
    let mut commonest = Vec::from_iter(times);
    commonest.retain(|&(_, (times, _))| times > 1);
    commonest.sort_by_key(|&(_, (times, _))| Reverse(times));
    let compiled = |(shape, (_, source))| Some((shape, compile(source)?));
    commonest.into_iter().take(most).filter_map(compiled).collect()
}

/// Up to `most` of some circuits, the commonest first, and how often each came.
fn commonest<'a>(
    circuits: impl Iterator<Item = &'a Rc<Banked>>,
    most: usize,
) -> Vec<(&'a Rc<Banked>, usize)> {
    let mut times = BTreeMap::new();
    for circuit in circuits {
        times.entry(&circuit.fingerprint).or_insert((circuit, 0)).1 += 1;
    }
    let mut commonest = Vec::from_iter(times.into_values());
    commonest.sort_by_key(|&(_, times)| Reverse(times));
    commonest.truncate(most);
    commonest
}

fn times_in(counted: &[(&Rc<Banked>, usize)], circuit: &Option<Rc<Banked>>) -> usize {
    let fingerprint = circuit.as_ref().map(|own| &own.fingerprint);
    counted.iter().find(|(known, _)| Some(&known.fingerprint) == fingerprint).map_or(0, |own| own.1)
}

impl Census {
    /// The census to plan on, and another, of other games, to test the plan on.
    /// A bank of so many `circuits` is in view.
    pub fn pair(start: &dyn AnyGame, compiler: &Compiler, circuits: usize) -> [Self; 2] {
        let mut known = HashMap::new();
        let halves = [0, 1].map(|half| {
            let mut games = Vec::new();
            let mut effort = 0;
            while games.len() < SAMPLE && effort < EFFORT {
                let sources = sample_game(start, compiler, [half, games.len(), 0], &mut effort);
                games.push(Vec::from_iter(
                    sources.into_iter().map(|own| (shapes_of(&own, compiler, &mut known), own)),
                ));
            }
            games
        });
        let planned =
            |kind: usize| halves[0].iter().flatten().map(move |own| (&own.0[kind], &own.1));
        let banked = |readout: Result<Readout>| {
            Banked::of_readout(&readout.ok()?, compiler).ok().map(Rc::new)
        };
        let own = compile_commonest(planned(0), 2 * circuits, |own| {
            banked(compiler.readout(own.clone()))
        });
        let sorted = compile_commonest(planned(1), 2 * circuits, |own| {
            banked(Substitute::SortedOdds.compile(own, compiler))
        });
        let coins =
            planned(1).find_map(|(_, own)| banked(Substitute::Coins.compile(own, compiler)));
        let sight = |([shape, odds], source): &([String; 2], Readout)| Sighting {
            own: own.get(shape).cloned(),
            sorted_odds: sorted.get(odds).cloned(),
            coins: coins.clone().filter(|_| Substitute::Coins.suits(source)),
        };
        halves
            .each_ref()
            .map(|games| Self(games.iter().map(|game| game.iter().map(sight).collect()).collect()))
    }

    fn sightings(&self) -> impl Iterator<Item = &Sighting> {
        self.0.iter().flatten()
    }

    /// What so many games need. A quarter of the `circuits` are the commonest with their moves' own
    /// gates, and the rest are substitutes for all the other measurements.
    pub fn demand(&self, games: usize, circuits: usize) -> Demand {
        let mut missed = Vec::from_iter(self.sightings());
        let own =
            commonest(missed.iter().filter_map(|seen| seen.own.as_ref()), circuits.div_ceil(4));
        missed.retain(|seen| times_in(&own, &seen.own) == 0);
        let room = circuits - own.len();
        let sorted = missed.iter().filter_map(|seen| seen.sorted_odds.as_ref());
        let sorted = commonest(sorted, room.saturating_sub(1));
        missed.retain(|seen| times_in(&sorted, &seen.sorted_odds) == 0);
        let coins = commonest(missed.iter().filter_map(|seen| seen.coins.as_ref()), room.min(1));
        let mut demand = Demand::default();
        for (circuit, times) in own.iter().chain(&sorted).chain(&coins) {
            demand.add_decisions(circuit, (times * games) as f64 / self.0.len() as f64);
        }
        demand
    }

    pub fn coverage(&self, holdings: &Holdings) -> Coverage {
        let is_held = |circuit: &Option<Rc<Banked>>| {
            circuit.as_ref().is_some_and(|own| own.left_in(holdings) > 0)
        };
        let is_covered =
            |seen: &Sighting| [&seen.own, &seen.sorted_odds, &seen.coins].into_iter().any(is_held);
        let measurements = self.sightings().count();
        let share = |count: usize| count as f64 / measurements.max(1) as f64;
        let whole = self.0.iter().filter(|game| game.iter().all(is_covered)).count();
        Coverage {
            coverage: share(self.sightings().filter(|seen| is_covered(seen)).count()),
            own_circuits: share(self.sightings().filter(|seen| is_held(&seen.own)).count()),
            whole_games: whole as f64 / self.0.len().max(1) as f64,
            measurements,
            games: self.0.len(),
        }
    }
}
