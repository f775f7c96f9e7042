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
use ketboard_circuits::{Device, compile::Mode};
use serde_json::{Map, Value, json};

pub(crate) use measure::{Decision, Event};

use crate::{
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
            lineup: Lineup::default(),
            errand: None,
            seed: Seed::or_fresh(None),
            attempts: 0,
            audience: None,
            autosave: None,
        };
        Ok(session.with_lineup(Lineup::default()))
    }

    /// The same game, which saves nowhere and measures on the built-in simulator.
    pub(crate) fn copy(&self) -> Self {
        Self {
            record: self.record.clone(),
            game: self.game.copy(),
            movers: self.movers.clone(),
            waiting: self.waiting.as_ref().map(|game| game.copy()),
            lineup: Lineup::default(),
            errand: None,
            autosave: None,
            ..*self
        }
    }

    /// Measures on another backend from now on.
    pub fn with_backend(self, backend: Box<dyn Backend>) -> Self {
        self.with_lineup(Lineup::of(backend))
    }

    pub(crate) fn with_lineup(mut self, lineup: Lineup) -> Self {
        self.record.backend = Some(lineup.main.name().to_owned());
        Self { lineup, ..self }
    }

    /// Makes simulators and agents repeat themselves.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Seed(seed), ..self }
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

    /// The circuits that would measure the position, one for each independent part.
    pub fn circuits(&self, device: Option<&Device>) -> Result<Vec<Readout>> {
        self.compiler().for_device(device.cloned().map(Into::into).as_ref()).readouts(&*self.game)
    }

    pub(crate) fn about(&self) -> &'static About {
        &self.row.about
    }

    /// Its way of compiling, for no device yet.
    pub(crate) fn compiler(&self) -> Compiler {
        Compiler { mode: self.record.mode, device: None, qubits: self.record.qubits.clone() }
    }

    /// The position as `show --json` prints it.
    pub(crate) fn to_json(&self) -> Map<String, Value> {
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
