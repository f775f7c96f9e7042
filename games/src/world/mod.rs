//! Named cells whose pieces may be in superposition, for games of one's own.
//!
//! An `operation` becomes `gates` on the slots that `names` numbers, and those act on the `contents`.
//! `parts` gives the odds and the circuits, and `asking` a measurement. In a game each move is an
//! `attempt`. `showing` draws a world, and `saving` writes and reads one.

mod asking;
mod attempt;
mod contents;
mod error;
mod gates;
mod merging;
mod names;
mod operation;
mod parts;
mod saving;
mod showing;

use std::collections::BTreeMap;

pub use asking::Asking;
pub(crate) use attempt::{Attempt, Stop, not_deterministic};
use contents::Contents;
pub use error::WorldError;
use error::{Result, refuse};
use gates::Gates;
use ketboard_circuits::Step;
pub(crate) use merging::Merging;
use names::Names;
pub(crate) use names::check_name;
pub(crate) use operation::Operation;
pub use operation::Operator;
use operation::{Action, Condition};
pub(crate) use saving::account;

use crate::Measurable;

/// A list of more cells than this is drawn in rows of ten.
const LONGEST_ROW: usize = 12;
/// What circuits call a world that is no game's.
const NO_GAME: &str = "world";

/// Each measured cell, and the kind that was found on it.
pub type Found = BTreeMap<String, Option<String>>;

/// Each way that some cells can be, as the kind on each, with its chance.
pub type Odds<'a> = Vec<(Vec<Option<&'a str>>, f64)>;

/// A set of named cells. Each is empty or holds one kind of piece, and any of that may be in
/// superposition. What it refuses changes nothing.
///
/// ```
/// # use ketboard_games::World;
/// let mut world = World::new(["hand", "left", "right", "home"], ["pea"])?;
/// world.place("hand", None)?;
/// world.split("hand", "left", "right")?;
/// assert_eq!(world.chance("left", None)?, 0.5);
/// world.merge("left", "right", "home")?;
/// assert_eq!(world.chance("home", None)?, 1.0);
/// # Ok::<(), ketboard_games::WorldError>(())
/// ```
#[derive(Clone)]
pub struct World {
    contents: Contents,
    /// What has been done to it. In a game, that is only the last move.
    pub(crate) log: Vec<Operation>,
    conditions: Vec<Condition>,
    /// In a game, the moves that are complete.
    pub(crate) played: Option<usize>,
    /// In a game, the move under way.
    pub(crate) attempt: Option<Box<Attempt>>,
}

fn texts(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    names.into_iter().map(|name| name.as_ref().to_owned()).collect()
}

impl World {
    /// A row of empty cells.
    pub fn new(
        cells: impl IntoIterator<Item = impl AsRef<str>>,
        kinds: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let cells = texts(cells);
        Self::grid(cells.chunks(if cells.len() > LONGEST_ROW { 10 } else { LONGEST_ROW }), kinds)
    }

    /// Rows of empty cells, from the top. An empty name leaves a gap.
    pub fn grid(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
        kinds: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let names = Names::new(rows.into_iter().map(texts).collect(), texts(kinds))?;
        Ok(Self {
            contents: Contents::empty(names),
            log: Vec::new(),
            conditions: Vec::new(),
            played: None,
            attempt: None,
        })
    }

    /// The names of its cells, row by row.
    pub fn cells(&self) -> &[String] {
        &self.contents.names.cells
    }

    /// The names of its kinds of piece.
    pub fn kinds(&self) -> &[String] {
        &self.contents.names.kinds
    }

    /// In a game, how many moves are complete.
    pub fn moves_played(&self) -> usize {
        self.played.unwrap_or(0)
    }

    /// Puts a piece on an empty cell. Without a `kind` it is the first.
    pub fn place(&mut self, cell: &str, kind: Option<&str>) -> Result {
        self.act(Action::Place { kind: kind.map(Into::into) }, &[cell])
    }

    /// An iSWAP: a piece on either cell crosses to the other, if that is empty.
    pub fn move_piece(&mut self, from: &str, to: &str) -> Result {
        self.act(Action::Move, &[from, to])
    }

    /// Puts a piece in a superposition of two cells: √iSWAP with `a`, and then iSWAP with `b`.
    pub fn split(&mut self, source: &str, a: &str, b: &str) -> Result {
        self.act(Action::Split, &[source, a, b])
    }

    /// Makes two parts of a piece interfere. What does not arrive on the `target` is left on `b`.
    pub fn merge(&mut self, a: &str, b: &str, target: &str) -> Result {
        self.act(Action::Merge, &[a, b, target])
    }

    /// Where there is a piece on `from`, it removes whatever is on `to` and takes its place. Nothing
    /// is measured, but cases that the capture tells apart never interfere again.
    pub fn capture(&mut self, from: &str, to: &str) -> Result {
        self.act(Action::Capture, &[from, to])
    }

    /// Turns the phase of the terms in which a cell is occupied, by an angle in radians.
    pub fn phase(&mut self, cell: &str, angle: f64) -> Result {
        self.act(Action::Phase { angle }, &[cell])
    }

    /// Applies a named gate, a matrix or OpenQASM. Each cell is a qubit, which is 1 if it holds the
    /// `kind`, and nothing happens where one holds another kind. A matrix can also have a level for
    /// empty and one for each kind.
    pub fn apply(
        &mut self,
        gate: impl Into<Operator>,
        cells: &[&str],
        kind: Option<&str>,
    ) -> Result {
        self.act(Action::Apply { gate: gate.into(), kind: kind.map(Into::into) }, cells)
    }

    /// Does some things only in the terms where each of these cells holds its kind, or with `None` is
    /// empty.
    pub fn when(
        &mut self,
        conditions: &[(&str, Option<&str>)],
        then: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let outer = self.conditions.len();
        let owned = conditions.iter().map(|&(cell, kind)| (cell.into(), kind.map(Into::into)));
        self.conditions.extend(owned);
        let done = then(self);
        self.conditions.truncate(outer);
        done
    }

    /// The exact chance that a cell holds a `kind`, or with `None` any. If that is certain, it is
    /// exactly 0 or 1.
    pub fn chance(&self, cell: &str, kind: Option<&str>) -> Result<f64> {
        let names = &self.contents.names;
        let wanted = kind.map(|_| names.kind(kind)).transpose()?;
        let mut ways = self.contents.ways(&[names.cell(cell)?])?;
        let is_wanted =
            |held: Option<usize>| held.is_some() && wanted.is_none_or(|_| held == wanted);
        let count = ways.len();
        ways.retain(|(way, _)| is_wanted(way[0]));
        Ok(if ways.len() == count { 1.0 } else { ways.iter().fold(0.0, |sum, own| sum + own.1) })
    }

    /// The chance that each cell is occupied. It measures nothing.
    pub fn chances(&self) -> BTreeMap<String, f64> {
        let chance = |cell: &String| (cell.clone(), self.chance(cell, None).unwrap_or_default());
        self.cells().iter().map(chance).collect()
    }

    /// Each way that some cells can be, with its exact chance. It measures nothing.
    pub fn odds(&self, cells: &[&str]) -> Result<Odds<'_>> {
        let ways = self.contents.ways(&self.contents.names.distinct_cells(cells)?)?;
        let named = |kind: Option<usize>| kind.map(|kind| self.kinds()[kind].as_str());
        Ok(ways.into_iter().map(|(way, own)| (way.into_iter().map(named).collect(), own)).collect())
    }

    /// Finds what is on some cells, in a move of [`Rules`](crate::Rules). The game's backend decides.
    /// Pass an error on with `?`: that is how the move waits.
    ///
    /// Outside a game, an `Apparatus` measures.
    pub fn measure(&mut self, cells: &[&str]) -> Result<Found> {
        if !self.conditions.is_empty() {
            return refuse("a measurement cannot be controlled");
        }
        let mut asking = self.asking(cells)?;
        let action = Action::Measure { outcomes: Vec::new(), measurements: Vec::new() };
        let operation = Operation { action, cells: texts(cells), when: Vec::new() };
        let Some(attempt) = &mut self.attempt else {
            return refuse("outside a game's move, a world needs an `Apparatus` to measure it");
        };
        attempt.admit(self.log.len(), &operation)?;
        self.log.push(operation);
        while !asking.is_answered() {
            match attempt.outcomes.pop_front() {
                Some(outcome) => asking.resolve(outcome),
                None => attempt.stop = Some(Stop::Waiting(asking.clone())),
            }
            attempt.go_on()?;
        }
        Ok(self.adopt(asking))
    }

    /// Whether a move has stopped at a measurement.
    #[doc(hidden)]
    pub fn is_waiting(&self) -> bool {
        self.attempt.as_ref().is_some_and(|own| matches!(own.stop, Some(Stop::Waiting(_))))
    }

    /// The measurement of some cells, before it is made.
    #[doc(hidden)]
    pub fn asking(&self, cells: &[impl AsRef<str>]) -> Result<Asking> {
        let cells = self.contents.names.distinct_cells(cells)?;
        let mut contents = self.contents.clone();
        contents.settle();
        let game = self.attempt.as_ref().map_or_else(|| NO_GAME.into(), |own| own.game.clone());
        Ok(Asking { contents, cells, game, number: self.next_number() })
    }

    fn adopt(&mut self, Asking { contents, cells, .. }: Asking) -> Found {
        self.contents = contents;
        let kind = |cell| self.contents.known_kind(cell).map(|kind| self.kinds()[kind].clone());
        cells.into_iter().map(|cell| (self.cells()[cell].clone(), kind(cell))).collect()
    }

    /// That of the move under way, or else of the next operation.
    fn next_number(&self) -> usize {
        match &self.attempt {
            Some(attempt) => attempt.step.number,
            None => self.played.unwrap_or(self.log.len()) + 1,
        }
    }

    fn act(&mut self, action: Action, cells: &[&str]) -> Result {
        self.perform(Operation { action, cells: texts(cells), when: self.conditions.clone() })
    }

    /// Two pieces cannot share a cell, and a gate cannot make room without measuring.
    fn check_vacant(&self, Operation { cells, when, .. }: &Operation) -> Result {
        let asked = cells.iter().chain(when.iter().map(|own| &own.0));
        for (way, _) in self.odds(&Vec::from_iter(asked.map(String::as_str)))? {
            let is_met = when.iter().zip(&way[1..]).all(|(own, held)| own.1.as_deref() == *held);
            if is_met && way[0].is_some() {
                return refuse(format!(
                    "`{}` may be occupied, so nothing can be placed there",
                    cells[0]
                ));
            }
        }
        Ok(())
    }

    fn perform(&mut self, operation: Operation) -> Result {
        let gates = Gates::of(&operation, &self.contents.names)?;
        if let Action::Place { .. } = operation.action {
            self.check_vacant(&operation)?;
        }
        let step = match &self.attempt {
            Some(attempt) => attempt.step.clone(),
            None => Step::of_move(self.next_number(), &operation.to_string()),
        };
        let mut contents = self.contents.clone();
        contents.settle();
        let before = (operation.action == Action::Merge).then(|| contents.clone());
        contents.apply(gates, step)?;
        if let Some(attempt) = &mut self.attempt {
            attempt.admit(self.log.len(), &operation)?;
            if attempt.merging.is_none() {
                let step = attempt.step.clone();
                attempt.merging =
                    before.map(|before| Merging { before, operation: operation.clone(), step });
            }
        }
        self.contents = contents;
        self.log.push(operation);
        Ok(())
    }
}
