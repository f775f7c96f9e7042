//! Joins a game to a backend, and keeps its record.
//!
//! `moves` applies move text, `measure` asks the backend for what the text lacks, `agents`
//! asks for a choice, `secrecy` hides what a side must not see, and `storage` opens and saves.

mod agents;
mod measure;
mod moves;
mod secrecy;
mod storage;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, path::PathBuf};

use ketboard_backends::Backend;
use ketboard_circuits::{Circuit, Device, compile::Mode};
use serde_json::{Map, Value, json};

pub(crate) use measure::{Decision, Event};

use crate::{
    agents::{Agent, Program},
    compiler::Compiler,
    error::Result,
    games::{About, Options, Readout, Side, Status, Turn},
    lineup::Lineup,
    record::{self, Record},
    run::RunName,
    seed::Seed,
    table::{AnyGame, Row},
};

/// A game in progress. Its measurements are decided by the bitstrings of a backend.
pub struct Session {
    row: &'static Row,
    pub(crate) record: Record,
    /// The game after its last complete move.
    pub(crate) game: Box<dyn AnyGame>,
    /// Who made each move.
    pub(crate) movers: Vec<Side>,
    /// The game in the middle of the pending move.
    waiting: Option<Box<dyn AnyGame>>,
    pub(crate) lineup: Lineup,
    /// The key of a job that the game this is a copy of waits for, and that is not ours to cancel.
    borrowed: Option<String>,
    /// The processes that [`Session::choose`] has started.
    programs: Vec<(Agent, Program)>,
    /// The run that its jobs belong to, if it is not to be saved and so has none of its own.
    pub(crate) errand: Option<RunName>,
    pub(crate) seed: Seed,
    /// Undos and retries so far. Each one changes the random numbers, so no shot is used twice.
    attempts: usize,
    /// The side of the people at the front end, if they take one.
    pub(crate) audience: Option<Side>,
    /// Where to save after every move and before every wait.
    pub(crate) autosave: Option<PathBuf>,
}

impl Session {
    /// Starts a game on the built-in simulator.
    pub fn new<N: AsRef<str>, V: ToString>(
        game: &str,
        options: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self> {
        Self::start(Row::named(game)?, &options.into_iter().collect())
    }

    pub(crate) fn start(row: &'static Row, options: &Options) -> Result<Self> {
        let game = row.start(options)?;
        let record = Record {
            format: record::FORMAT,
            game: row.about.name.to_owned(),
            options: game.options(),
            ..Record::default()
        };
        let session = Self {
            row,
            record,
            game,
            movers: Vec::new(),
            waiting: None,
            borrowed: None,
            lineup: Lineup::default(),
            programs: Vec::new(),
            errand: None,
            seed: Seed::or_fresh(None),
            attempts: 0,
            audience: None,
            autosave: None,
        };
        Ok(session.with_lineup(Lineup::default()))
    }

    /// The same game, which saves nowhere and measures on the built-in simulator.
    pub fn copy(&self) -> Self {
        Self {
            record: self.record.clone(),
            game: self.game.copy(),
            movers: self.movers.clone(),
            waiting: self.waiting.as_ref().map(|game| game.copy()),
            borrowed: self.record.pending.as_ref().map(|pending| pending.key.clone()),
            lineup: Lineup::default(),
            programs: Vec::new(),
            errand: None,
            autosave: None,
            ..*self
        }
    }

    /// Measures on another backend from now on. A job that waits at the old one is cancelled once the
    /// new one has taken it on.
    pub fn with_backend(mut self, backend: Box<dyn Backend>) -> Self {
        let (old, mut lineup) = (std::mem::take(&mut self.lineup), Lineup::of(backend));
        lineup.left = self.own_job().map(|_| old.left.unwrap_or(old.main));
        let mut session = self.with_lineup(lineup);
        // Spending limits hold for a run, so the game's copies must share it from the start.
        if session.lineup.may_pay() {
            session.run_name();
        }
        session
    }

    /// The key of the job that waits, if it is ours to cancel.
    fn own_job(&self) -> Option<String> {
        let key = self.record.pending.as_ref().map(|pending| pending.key.clone());
        key.filter(|key| self.borrowed.as_ref() != Some(key))
    }

    pub(crate) fn with_lineup(mut self, lineup: Lineup) -> Self {
        self.record.backend = Some(lineup.main.name().to_owned());
        Self { lineup, ..self }
    }

    /// Makes simulators and agents repeat themselves.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Seed(seed), attempts: 0, ..self }
    }

    /// The seed with which its [record](Session::record) would go on just as it will.
    pub fn seed(&self) -> u64 {
        self.present_seed().0
    }

    pub(crate) fn present_seed(&self) -> Seed {
        (0..self.attempts).fold(self.seed, |seed, _| seed.for_game(0))
    }

    /// Compiles in another mode from now on.
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.record.mode = mode;
        self
    }

    /// The moves so far, each with its outcomes.
    pub fn moves(&self) -> &[String] {
        &self.record.moves
    }

    /// The legal moves.
    pub fn legal(&self) -> Vec<String> {
        if self.record.forfeit.is_some() { Vec::new() } else { self.game.legal(false) }
    }

    /// The side to move.
    pub fn turn(&self) -> Side {
        self.game.side()
    }

    /// Whether the game has ended, and how.
    pub fn status(&self) -> Status {
        match (self.game.turn(), &self.record.forfeit) {
            (Turn::Over(status), _) => status,
            (_, Some(forfeit)) => Status::won_by(!forfeit.side),
            _ => Status::Ongoing,
        }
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

    /// The circuits that would measure the position, one for each independent part.
    pub fn circuits(&self, device: Option<&Device>) -> Result<Vec<Readout>> {
        self.compiler_for(device).readouts(&*self.game)
    }

    /// The circuits of the first measurement that a move would make.
    pub fn circuits_of(&self, text: &str, device: Option<&Device>) -> Result<Vec<Readout>> {
        self.compiler_for(device).readouts(&*self.at_measurement_of(text)?)
    }

    /// The position's circuits side by side, as one. The first one's bits are the lowest.
    pub fn circuit(&self, device: Option<&Device>) -> Result<Circuit> {
        let parts = self.compiler_for(device).apart(self.game.readouts(self.record.mode))?;
        Ok(Circuit::joined(&parts.iter().map(Readout::circuit).collect::<Vec<_>>()))
    }

    fn compiler_for(&self, device: Option<&Device>) -> Compiler {
        Compiler { device: device.cloned().map(Into::into), ..self.compiler() }
    }

    pub(crate) fn about(&self) -> &'static About {
        &self.row.about
    }

    /// Its way of compiling, for no device yet.
    pub(crate) fn compiler(&self) -> Compiler {
        Compiler { mode: self.record.mode, device: None, qubits: self.record.qubits.clone() }
    }

    /// The position as `show --json` prints it.
    pub fn to_json(&self) -> Map<String, Value> {
        let common = [
            ("game", json!(self.record.game)),
            ("options", json!(self.record.options)),
            ("moves", json!(self.moves())),
            ("turn", json!(self.turn())),
            ("status", json!(self.status())),
            ("squares", json!(self.squares())),
            ("legal", json!(self.legal())),
        ];
        let pending = self.record.pending.as_ref().map(|pending| ("pending", json!(pending)));
        common
            .into_iter()
            .chain(pending)
            .chain(self.record.forfeit.as_ref().map(|forfeit| ("forfeit", json!(forfeit))))
            .map(|(name, value)| (name.to_owned(), value))
            .chain(self.game.fields())
            .collect()
    }
}
