//! Finds the circuits that a game measures most often, so that a bank can hold their shots.

use std::collections::{BTreeMap, HashMap};

use ketboard_backends::Program;
use ketboard_cloud::bank::{Holding, Pattern};
use ketboard_games::{
    AnyGame, Readout, Turn,
    agents::{Strategy, random::draw},
};

use crate::{
    circuits::{Compiler, decoding::program_of},
    error::Result,
    seed::{Purpose, Seed},
};

/// The games that a bank is planned on. As many others test it.
const SAMPLE: usize = 1000;
/// Fewer games are played if they take more moves and outcomes than this.
const EFFORT: usize = 120_000;
/// A game with no draw rule may never end.
const MOST_MOVES: usize = 1000;

/// How often one circuit was measured.
struct Sighting {
    times: usize,
    program: Program,
    /// The estimated share of its shots that are valid.
    clean: f64,
}

/// The measurements of some sample games, by the prints of their circuits.
pub struct Census {
    seen: BTreeMap<String, Sighting>,
    pub measurements: usize,
    pub games: usize,
}

/// How much to bank.
pub struct Goal {
    pub games: usize,
    pub circuits: usize,
    /// Of one program. A common circuit is sent several times over.
    pub shots: usize,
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
                game.resolve(draw(
                    &readout.outcomes.iter().map(|outcome| outcome.chance).collect::<Vec<_>>(),
                    &mut rng,
                ));
                *effort += readout.valid.len();
                measured.push(readout);
            }
        }
    }
    measured
}

impl Census {
    /// The census to plan on, and another, of other games, to test the plan on.
    pub fn pair(start: &dyn AnyGame, compiler: &Compiler) -> Result<[Self; 2]> {
        let mut compiled = HashMap::<String, Option<(String, Program, f64)>>::new();
        let mut take = |half: usize| {
            let mut census = Self { seen: BTreeMap::new(), measurements: 0, games: 0 };
            let mut effort = 0;
            let mut sources = Vec::new();
            while census.games < SAMPLE && effort < EFFORT {
                sources.extend(sample_game(start, compiler, [half, census.games, 0], &mut effort));
                census.games += 1;
            }
            for source in sources {
                let odds: Vec<f64> = source.outcomes.iter().map(|outcome| outcome.chance).collect();
                let shape = format!("{:?} {odds:.9?}", source.circuit.ops().collect::<Vec<_>>());
                // A circuit that is too large for the device is one that the bank will miss.
                let known = compiled.entry(shape).or_insert_with(|| {
                    let program = program_of(&compiler.readout(source).ok()?).ok()?;
                    let clean = compiler
                        .device
                        .as_ref()
                        .map(|device| device.error_free_chance(program.circuit()));
                    Some((Pattern::of(&program).fingerprint, program, clean.unwrap_or(1.0)))
                });
                census.measurements += 1;
                if let Some((print, program, clean)) = known {
                    let new = || Sighting { times: 0, program: program.clone(), clean: *clean };
                    census.seen.entry(print.clone()).or_insert_with(new).times += 1;
                }
            }
            census
        };
        Ok([take(0), take(1)])
    }

    /// The programs that top a bank up to a goal.
    pub fn programs(&self, goal: &Goal, holdings: &BTreeMap<String, Holding>) -> Vec<Program> {
        let mut commonest: Vec<_> = self.seen.iter().collect();
        commonest.sort_by_key(|(_, sighting)| std::cmp::Reverse(sighting.times));
        let copies = |(print, Sighting { times, program, clean }): (&String, &Sighting)| {
            // Three standard deviations above what those games are expected to use.
            let expected = (times * goal.games) as f64 / self.games as f64;
            let wanted = ((expected + 3.0 * expected.sqrt() + 3.0) / clean.max(0.1)) as usize;
            let left = holdings.get(print).map_or(0, |holding| holding.left);
            std::iter::repeat_n(program.clone(), wanted.saturating_sub(left).div_ceil(goal.shots))
        };
        commonest.into_iter().take(goal.circuits).flat_map(copies).collect()
    }

    /// The share of the measurements whose circuits a bank has shots of.
    pub fn coverage(&self, holdings: &BTreeMap<String, Holding>) -> f64 {
        let is_held = |print: &String| holdings.get(print).is_some_and(|holding| holding.left > 0);
        let covered: usize =
            self.seen.iter().filter(|(print, _)| is_held(print)).map(|(_, seen)| seen.times).sum();
        covered as f64 / self.measurements.max(1) as f64
    }
}
