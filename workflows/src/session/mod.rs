//! Joins a game to a backend, and keeps its record.
//!
//! | Module | Does |
//! |---|---|
//! | `moves`, `agents` | apply move text, and ask for a choice |
//! | `measure`, `verify` | decide the outcomes that the text lacks, and test the merges |
//! | `jobs`, `asking`, `answers` | make a job for those, send it, and read its shots |
//! | `apparatus` | does the same for a world that is no game's |
//! | `rehearsal` | foretells how many jobs there will be |
//! | `stories` | tells what each move did |
//! | `view` | gives each side only what it may know |
//! | `inspect`, `timeline` | give the circuits and the odds, now and move by move |
//! | `storage` | opens and saves |

mod agents;
mod answers;
mod apparatus;
mod asking;
mod inspect;
mod jobs;
mod measure;
mod moves;
mod rehearsal;
mod storage;
mod stories;
#[cfg(test)]
mod tests;
mod textbook;
mod timeline;
mod verify;
mod view;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

pub use apparatus::Apparatus;
pub use inspect::{Preview, Stage};
use ketboard_backends::{Backend, Limits};
use ketboard_circuits::compile::Mode;
use ketboard_games::{
    About, AnyGame, GameType, Gesture, Options, Side, Status, Turn, agents::Agent, pictures::Marks,
};
use ketboard_support::files::FileLock;
pub use measure::{Decision, Event, unobserved};
pub(crate) use rehearsal::Effort;
use rehearsal::Rehearsal;
use stories::Story;
pub(crate) use timeline::{Asked, PlayedMove};
pub use view::View;

use crate::{
    backends::BackendChain,
    cloud,
    error::{Error, Result},
    players::AgentProcess,
    record::{self, Agents, Record},
    seed::{Seed, job_key},
    spending::ScopeId,
    tolerance::Tolerance,
};

/// A game in progress. Its measurements are decided by the bitstrings of a backend.
///
/// A session is the referee, and knows everything. Show a player its [`View`].
pub struct Session {
    game_type: &'static GameType,
    record: Record,
    /// The game after its last complete move.
    game: Box<dyn AnyGame>,
    /// Who made each move.
    movers: Vec<Side>,
    /// What each move did, once [`Session::keep_stories`] has asked for that.
    stories: Option<Vec<Arc<Story>>>,
    /// The game in the middle of the pending move.
    waiting: Option<Box<dyn AnyGame>>,
    backends: BackendChain,
    /// Whether it was opened with a move that waits at a backend which it has not been given.
    lacks_backend: bool,
    /// The key of the paid job that it was waiting for when it was opened.
    resumed_job: Option<String>,
    /// The key of a job that the game this is a copy of waits for, and that is not ours to cancel.
    borrowed_job: Option<String>,
    /// The processes that [`Session::choose`] has started.
    processes: Vec<(Agent, AgentProcess)>,
    /// The scope of its jobs, if it is not to be saved and so has none of its own.
    scope: Option<ScopeId>,
    seed: Seed,
    /// Undos and retries so far. Each one changes the random numbers, so no shot is used twice.
    attempts: usize,
    /// The side of the people at the front end, if they take one.
    audience: Option<Side>,
    /// Where to save after every move and before every wait.
    save_path: Option<PathBuf>,
    /// Keeps other processes from saving there.
    save_lock: Option<FileLock>,
    /// Where another thread finds the record, if it is saved nowhere.
    mirror: Option<Arc<Mutex<Record>>>,
    /// For the quote of its first paid job.
    rehearsal: Option<Rehearsal>,
}

impl Session {
    /// Starts a game on the built-in simulator.
    pub fn new<N: AsRef<str>, V: ToString>(
        game: &str,
        options: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self> {
        Self::new_among(game, options, &[])
    }

    /// As [`Session::new`], for a game that may be one of your `own`.
    pub fn new_among<N: AsRef<str>, V: ToString>(
        game: &str,
        options: impl IntoIterator<Item = (N, V)>,
        own: &[&'static GameType],
    ) -> Result<Self> {
        Self::start(game_among(game, own)?, &options.into_iter().collect())
    }

    /// Starts a game of one's own, which [`GameType::of_rules`] has made.
    pub fn of(game: &'static GameType) -> Result<Self> {
        Self::start(game, &Options::default())
    }

    pub(crate) fn start(game_type: &'static GameType, options: &Options) -> Result<Self> {
        let game = game_type.start(options).map_err(Error::Input)?;
        let backends = BackendChain::default();
        let record = Record {
            format: record::FORMAT,
            game: game_type.about.name.to_owned(),
            options: game.options(),
            rule_checksums: Vec::from_iter(moves::checksum(&*game)),
            backend: Some(backends.main.name().to_owned()),
            ..Record::default()
        };
        Ok(Self {
            game_type,
            record,
            game,
            movers: Vec::new(),
            stories: None,
            waiting: None,
            backends,
            lacks_backend: false,
            resumed_job: None,
            borrowed_job: None,
            processes: Vec::new(),
            scope: None,
            seed: Seed::or_fresh(None),
            attempts: 0,
            audience: None,
            save_path: None,
            save_lock: None,
            mirror: None,
            rehearsal: None,
        })
    }

    /// The same game, which saves nowhere and measures on the built-in simulator.
    pub fn copy(&self) -> Self {
        Self {
            record: self.record.clone(),
            game: self.game.copy(),
            movers: self.movers.clone(),
            stories: self.stories.clone(),
            waiting: self.waiting.as_ref().map(|game| game.copy()),
            backends: BackendChain::default(),
            resumed_job: self.resumed_job.clone(),
            borrowed_job: self.record.waiting_job().cloned(),
            processes: Vec::new(),
            scope: None,
            save_path: None,
            save_lock: None,
            mirror: None,
            rehearsal: None,
            ..*self
        }
    }

    /// Measures on another backend from now on. A job that waits at the old one is cancelled once the
    /// new one has taken it on.
    pub fn with_backend(mut self, backend: Box<dyn Backend>) -> Self {
        let old = self.take_backends();
        let mut backends = BackendChain::from(backend);
        if self.own_job().is_some() {
            backends.left = Some(old.left.unwrap_or(old.main));
        }
        self.set_backends(backends);
        // Spending limits hold for a run, so the game's copies must share it from the start.
        if self.backends.may_pay() && self.record.run.is_none() {
            let uses_journal = self.backends.main.kind().is_some();
            let run = self.run_name();
            if uses_journal {
                // It must know the game before that is saved. If it cannot be used, the first job says so.
                _ = cloud::keep_limits(run, Limits::default());
            }
        }
        self
    }

    /// Measures on these backends from now on. No job is cancelled.
    pub fn set_backends(&mut self, backends: BackendChain) {
        self.record.backend = Some(backends.main.name().to_owned());
        self.backends = backends;
        self.lacks_backend = false;
    }

    /// Leaves the queue of any job that waits, and measures on this backend and in this mode.
    pub fn switch_backend(&mut self, backend: Box<dyn Backend>, mode: Mode) -> Result {
        if self.backends.main.name() != backend.name() || self.record.mode != mode {
            self.abandon_job();
            self.set_backends(backend.into());
            self.record.mode = mode;
        }
        self.save_if_asked()
    }

    /// Takes its backends away, for another game to use.
    pub(crate) fn take_backends(&mut self) -> BackendChain {
        std::mem::take(&mut self.backends)
    }

    pub(crate) fn backends_mut(&mut self) -> &mut BackendChain {
        &mut self.backends
    }

    /// The key of the job that waits, if it is ours to cancel.
    fn own_job(&self) -> Option<String> {
        self.record.waiting_job().cloned().filter(|key| self.borrowed_job.as_ref() != Some(key))
    }

    fn abandon_job(&mut self) {
        let Some(key) = self.own_job() else { return };
        match self.backends.left.take() {
            Some(mut left) => left.abandon(&key),
            None => self.backends.main.abandon(&key),
        }
    }

    /// The game's name in the job journal. It is given one when it first needs one.
    pub(crate) fn run_name(&mut self) -> &str {
        self.record.run.get_or_insert_with(job_key)
    }

    /// Whether the job that waits may have been paid for before the game was opened.
    pub(crate) fn may_have_paid(&self) -> bool {
        let key = self.record.waiting_job();
        key.is_some() && key == self.resumed_job.as_ref()
    }

    /// Counts its paid jobs with those of other games.
    pub(crate) fn share_limits(&mut self, scope: &ScopeId) {
        self.record.run = self.backends.may_pay().then(|| scope.run());
    }

    /// Names its jobs after what they measure, so that they are found again with no saved game.
    pub(crate) fn set_scope(&mut self, scope: ScopeId) {
        self.scope = Some(scope);
    }

    /// Makes simulators and agents repeat themselves.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Seed(seed), attempts: 0, ..self }
    }

    /// The seed with which its [record](Session::record) would go on just as it will.
    pub fn seed(&self) -> u64 {
        self.present_seed().0
    }

    /// The seed that it was given, before any undo or retry.
    pub fn first_seed(&self) -> u64 {
        self.seed.0
    }

    pub(crate) fn present_seed(&self) -> Seed {
        (0..self.attempts).fold(self.seed, |seed, _| seed.for_game(0))
    }

    /// Compiles in another mode from now on.
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.record.mode = mode;
        self
    }

    /// Allows its deciding circuits this much bias from now on.
    pub fn with_tolerance(mut self, tolerance: Tolerance) -> Self {
        self.record.tolerance = Some(tolerance);
        self
    }

    /// Compiles onto only these physical qubits from now on.
    pub fn with_qubits(mut self, qubits: Vec<usize>) -> Self {
        self.record.qubits = Some(qubits);
        self
    }

    /// Notes in the record who plays.
    pub fn set_agents(&mut self, [white, black]: [String; 2]) {
        self.record.agents = Agents { white: Some(white), black: Some(black) };
    }

    /// The name, notation and options of its game.
    pub fn about(&self) -> &'static About {
        &self.game_type.about
    }

    /// Its game, if that is someone's own.
    pub fn own_game(&self) -> Option<&'static GameType> {
        self.game_type.is_own.then_some(self.game_type)
    }

    pub(crate) fn game_type(&self) -> &'static GameType {
        self.game_type
    }

    /// The moves so far, each with its outcomes.
    pub fn moves(&self) -> &[String] {
        &self.record.moves
    }

    /// The legal moves.
    pub fn legal(&self) -> Vec<String> {
        self.legal_for(false)
    }

    /// The legal moves of a side that may be limited to `classical` ones.
    pub fn legal_for(&self, classical: bool) -> Vec<String> {
        if self.record.early_status().is_some() { Vec::new() } else { self.game.legal(classical) }
    }

    /// The side to move.
    pub fn turn(&self) -> Side {
        self.game.side()
    }

    /// The side that a person takes by default.
    pub fn player(&self) -> Side {
        self.game.player()
    }

    /// Whether the game has ended, and how.
    pub fn status(&self) -> Status {
        match self.game.turn() {
            Turn::Over(status) => status,
            _ => self.record.early_status().unwrap_or(Status::Ongoing),
        }
    }

    /// Whether a move waits for its measurement.
    pub fn is_waiting(&self) -> bool {
        self.record.pending.is_some()
    }

    /// The chance that each square is occupied, in hidden chess as the player knows it. Squares
    /// that are certainly empty are left out.
    pub fn squares(&self) -> BTreeMap<String, f64> {
        self.game.board(None).squares()
    }

    /// The board as an SVG picture.
    pub fn svg(&self) -> String {
        self.game.board(None).svg()
    }

    /// The same, with `arrows` for the last move, and with dials for the `phases` of uncertain pieces.
    pub fn annotated_svg(&self, arrows: bool, phases: bool) -> Result<String> {
        let mut marks = Marks::default();
        if arrows && let Some((last, earlier)) = self.moves().split_last() {
            let bare = last.split('@').next().unwrap_or_default();
            let gestures = self.trace(earlier.len(), |_| Ok(()))?.gestures();
            marks.arrows =
                gestures.iter().find(|own| own.0 == bare).map(Gesture::arrows).unwrap_or_default();
        }
        if phases {
            marks.terms = self.terms().into_iter().flatten().collect();
        }
        Ok(self.game.board(None).marked_svg(&marks))
    }

    /// The true state. Front ends never get it.
    pub(crate) fn game(&self) -> &dyn AnyGame {
        &*self.game
    }
}

pub(crate) fn game_named(name: &str) -> Result<&'static GameType> {
    GameType::named(name).map_err(Error::Input)
}

pub(crate) fn game_among(name: &str, own: &[&'static GameType]) -> Result<&'static GameType> {
    GameType::among(name, own).map_err(Error::Input)
}
