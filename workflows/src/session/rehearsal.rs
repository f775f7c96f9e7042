//! Foretells what a game will use, by playing it many times with outcomes drawn from the exact odds.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    time::{Duration, Instant},
};

use ketboard_backends::{Backend, Error as BackendError, Forecast, Job, Program, Usage};
use ketboard_circuits::compile::Mode;
use ketboard_games::{
    AnyGame, Measurement, Readout, Turn,
    agents::{Agent, AgentKind, Algorithm, SearchLimit, Strategy, random::draw},
    faults,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    Session,
    agents::while_thinking,
    answers::Reading,
    jobs::{job_shots, shots_for},
};
use crate::{
    backends::has_queue,
    circuits::{Compiler, decoding::program_of},
    error::{Result, refuse},
    seed::{Purpose, Seed, job_key},
};

/// A game with no draw rule may never end.
const MOST_MOVES: usize = 5000;
/// The circuits that are compiled, to find a typical one.
const SAMPLE: usize = 12;

/// How much work a forecast is worth.
#[derive(Clone, Copy)]
pub struct Effort {
    pub games: usize,
    /// After this long it makes do with a tenth of the games, and after ten times as long with any.
    pub patience: Duration,
    /// The work of a move, for the search that stands in for a slower agent.
    pub nodes: u64,
    /// Whether even an agent with a limit of its own is too slow.
    pub is_hurried: bool,
}

impl Effort {
    /// For the quote before a game's first job.
    pub const BRIEF: Self =
        Self { games: 40, patience: Duration::from_secs(1), nodes: 200, is_hurried: true };

    /// A quick built-in agent that plays somewhat like this one.
    fn stand_in(self, agent: &Agent) -> Algorithm {
        match agent.kind {
            AgentKind::Human | AgentKind::Command(_) | AgentKind::Function(_) => Algorithm::Random,
            AgentKind::BuiltIn(Algorithm::Random) => Algorithm::Random,
            AgentKind::BuiltIn(algorithm)
                if !self.is_hurried
                    && algorithm != Strategy::SEARCH.algorithm
                    && !matches!(algorithm, Algorithm::Search(SearchLimit::Time(_))) =>
            {
                algorithm
            }
            _ => Algorithm::Search(SearchLimit::Nodes(self.nodes)),
        }
    }
}

/// A game's players and settings, ready to be simulated.
pub struct Rehearsal {
    strategies: [Strategy; 2],
    effort: Effort,
    compiler: Compiler,
    shots: Option<usize>,
    /// The place of merges among the kinds of move, if they are to be run.
    merge_event: Option<usize>,
    seed: Seed,
}

/// What the simulated games would use.
pub struct Rehearsed {
    pub forecast: Forecast,
    /// Of each game.
    pub measurements: Vec<usize>,
}

/// One simulated game.
#[derive(Default)]
struct Course {
    measurements: usize,
    /// For each job, its circuits and whether any is a merge.
    jobs: Vec<(usize, bool)>,
    due_merges: usize,
}

impl Course {
    fn send(&mut self, circuits: usize) {
        self.jobs.push((circuits + self.due_merges, self.due_merges > 0));
        self.due_merges = 0;
    }

    fn resolve(&mut self, game: &mut dyn AnyGame, question: &Measurement, rng: &mut ChaCha8Rng) {
        let odds = Vec::from_iter(question.outcomes.iter().map(|outcome| outcome.chance));
        game.resolve(draw(&odds, rng));
        self.measurements += 1;
    }
}

/// The simulated games so far.
struct Stage<'a> {
    rehearsal: &'a Rehearsal,
    looks_ahead: bool,
    began: Instant,
    courses: Vec<Course>,
    sample: Vec<Readout>,
}

impl Stage<'_> {
    fn is_out_of_time(&self) -> bool {
        let Effort { games, patience, .. } = self.rehearsal.effort;
        let elapsed = self.began.elapsed();
        elapsed > patience && self.courses.len() >= games / 10 || elapsed / 10 > patience
    }

    /// Makes the measurements that one job would decide.
    fn job(&mut self, game: &mut dyn AnyGame, course: &mut Course, rng: &mut ChaCha8Rng) {
        let Compiler { mode, tolerance, .. } = self.rehearsal.compiler;
        if rng.random_ratio(1, 4) && self.sample.len() < SAMPLE || self.sample.is_empty() {
            self.sample.extend(game.readouts(mode).into_iter().take(1));
        }
        let own = game.measurements();
        let ahead = if self.looks_ahead { game.readouts_ahead(Mode::Compact) } else { Vec::new() };
        course.send(own.len() + ahead.len());
        for question in &own {
            course.resolve(game, question, rng);
        }
        for readout in &ahead {
            let Some(question) = game.measurements().into_iter().next() else { break };
            if Reading::ahead(readout, game, &question, tolerance).is_some() {
                course.resolve(game, &question, rng);
            }
        }
    }

    /// Plays one more game, unless the time runs out.
    fn play(&mut self, start: &dyn AnyGame, due_merges: usize) -> Result<Option<Course>> {
        let Rehearsal { strategies, merge_event, seed, .. } = self.rehearsal;
        let mut rng = seed.stream(Purpose::Rehearsal, [self.courses.len(), 0, 0]);
        let mut game = start.copy();
        let mut course = Course { due_merges, ..Course::default() };
        for played in 0..MOST_MOVES {
            BackendError::if_interrupted()?;
            if self.is_out_of_time() {
                return Ok(None);
            }
            while game.turn() == Turn::Measure {
                self.job(&mut *game, &mut course, &mut rng);
            }
            if played > 0 && merge_event.is_some() && game.event() == *merge_event {
                course.due_merges += 1;
            }
            let chosen = game.choose(strategies[game.side() as usize], &mut rng);
            let Some(text) = chosen else { break };
            game.play(&text).map_err(while_thinking)?;
        }
        if course.due_merges > 0 {
            course.send(0);
        }
        Ok(Some(course))
    }
}

impl Rehearsal {
    /// The sample's most ordinary program, and the shots that its circuits need on average.
    fn typical(&self, sample: Vec<Readout>, backend: &mut dyn Backend) -> Result<(Program, usize)> {
        let compiler = self.compiler.for_device(backend.device()?.as_ref());
        let compiled = sample
            .into_iter()
            .map(|source| compiler.readout(source))
            .collect::<Result<Vec<_>>>()?;
        let gates = |readout: &Readout| readout.circuit.two_qubit_gates();
        let all_gates: usize = compiled.iter().map(gates).sum();
        let nearest =
            compiled.iter().min_by_key(|own| all_gates.abs_diff(gates(own) * compiled.len()));
        let program = match nearest {
            Some(readout) => program_of(readout)?,
            None => return refuse("the game measures too seldom to foretell its jobs"),
        };
        let device = compiler.device.as_deref();
        let shots = compiled.chunks(1).map(|own| shots_for(own, device, backend.is_paid()));
        Ok((program, shots.sum::<usize>().div_ceil(compiled.len())))
    }

    /// What each game's jobs would use on a backend, which is asked once for each size of job.
    fn priced(&self, stage: Stage, backend: &mut dyn Backend) -> Result<Vec<Usage>> {
        if stage.courses.iter().all(|course| course.jobs.is_empty()) {
            return Ok(vec![Usage::default(); stage.courses.len()]);
        }
        let (program, enough) = self.typical(stage.sample, backend)?;
        let mut prices = BTreeMap::new();
        for &(circuits, has_merges) in stage.courses.iter().flat_map(|course| &course.jobs) {
            let Entry::Vacant(entry) = prices.entry((circuits, has_merges)) else { continue };
            let shots = job_shots(self.shots, enough, has_merges);
            let mut job = Job::new(job_key(), vec![program.clone(); circuits], shots, 0);
            job.decides = true;
            let mut usage = backend.estimate(&[job])?;
            // A simulator gives no estimate.
            usage.jobs = usage.jobs.max(1);
            if usage.shots == 0 {
                usage.shots = (shots * circuits) as u64;
            }
            entry.insert(usage);
        }
        let total = |course: &Course| course.jobs.iter().map(|job| &prices[job]).sum();
        Ok(stage.courses.iter().map(total).collect())
    }

    /// Plays on from a position where so many merges have yet to run, and prices the jobs. It buys nothing.
    pub fn run(
        &self,
        start: &dyn AnyGame,
        due_merges: usize,
        backend: &mut dyn Backend,
    ) -> Result<Rehearsed> {
        let mut stage = Stage {
            rehearsal: self,
            looks_ahead: has_queue(backend),
            began: Instant::now(),
            courses: Vec::new(),
            sample: Vec::new(),
        };
        while stage.courses.len() < self.effort.games {
            let played = faults::watching(|| stage.play(start, due_merges));
            let Some(course) = played.map_err(while_thinking)?? else { break };
            stage.courses.push(course);
        }
        if stage.courses.is_empty() {
            return refuse("these players are too slow to finish even one simulated game");
        }
        let [white, black] = self.strategies.map(|Strategy { algorithm, classical }| Agent {
            kind: AgentKind::BuiltIn(algorithm),
            classical,
        });
        let measurements = stage.courses.iter().map(|course| course.measurements).collect();
        let games = self.priced(stage, backend)?;
        let players = format!("{white} against {black}");
        Ok(Rehearsed { forecast: Forecast { games, players }, measurements })
    }
}

impl Session {
    /// Its own settings, with stand-ins for White and Black.
    fn rehearsal(&self, agents: &[Agent; 2], effort: Effort) -> Rehearsal {
        let strategy = |agent: &Agent| Strategy {
            algorithm: effort.stand_in(agent),
            classical: agent.classical,
        };
        Rehearsal {
            strategies: agents.each_ref().map(strategy),
            effort,
            compiler: self.compiler(),
            shots: self.record.evidence.shots,
            merge_event: self.merge_event().filter(|_| self.record.evidence.verify),
            seed: self.seed,
        }
    }

    /// Has the quote for its first paid job say what the rest of the game is likely to use.
    pub(crate) fn forecast_in_quote(&mut self, agents: &[Agent; 2]) {
        self.rehearsal = Some(self.rehearsal(agents, Effort::BRIEF));
    }

    /// What the rest of the game is likely to use on a backend.
    pub(crate) fn rehearse(
        &self,
        agents: &[Agent; 2],
        effort: Effort,
        backend: &mut dyn Backend,
    ) -> Result<Rehearsed> {
        let start = self.waiting.as_deref().unwrap_or(&*self.game);
        self.rehearsal(agents, effort).run(start, self.due_merges()?.len(), backend)
    }
}
