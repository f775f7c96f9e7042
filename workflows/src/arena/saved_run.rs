//! A run's results so far: the file of `--save`, format 1.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use ketboard_backends::BackendName;
use ketboard_support::{files, json};
use serde::{Deserialize, Serialize};

use super::{schedule::Schedule, tally::Tally};
use crate::{
    error::{Error, Remedy, Result, refuse},
    outputs::new_file,
    session::game_named,
};

const FORMAT: u64 = 1;

/// The results of an experiment or a tournament, or of a part of one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(expecting = "a saved run")]
pub struct SavedRun {
    format: u64,
    /// Of the ketboard that began it. Another may play other games from the same seed.
    pub(super) version: String,
    #[serde(rename = "plan")]
    pub(super) schedule: Schedule,
    /// One for each cell.
    #[serde(rename = "accounts")]
    pub(super) results: Vec<CellResults>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CellResults {
    /// The numbers of the games that are counted, in order and with gaps between.
    pub done: Vec<Range<u64>>,
    pub tally: Tally,
}

impl CellResults {
    pub fn add(&mut self, games: impl IntoIterator<Item = Range<u64>>, tally: Tally) {
        self.tally.add(tally);
        self.done.extend(games);
        self.done.sort_by_key(|games| games.start);
        self.done.dedup_by(|next, last| {
            let is_joined = last.end == next.start;
            if is_joined {
                last.end = next.end;
            }
            is_joined
        });
    }

    /// Those of some games that are not yet counted.
    pub fn missing(&self, wanted: &Range<u64>) -> Vec<Range<u64>> {
        let starts = [wanted.start].into_iter().chain(self.done.iter().map(|done| done.end));
        let ends = self.done.iter().map(|done| done.start).chain([wanted.end]);
        let gaps =
            starts.zip(ends).map(|(start, end)| start.max(wanted.start)..end.min(wanted.end));
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    fn is_sane(&self) -> bool {
        let is_apart = self.done.is_sorted_by(|a, b| a.end <= b.start)
            && self.done.iter().all(|games| !games.is_empty());
        is_apart
            && self.tally.is_sane()
            && self.done.iter().map(|games| games.end - games.start).sum::<u64>()
                == self.tally.games()
    }
}

impl SavedRun {
    pub(super) fn new(schedule: Schedule) -> Self {
        let results = vec![CellResults::default(); schedule.cells.len()];
        Self { format: FORMAT, version: env!("CARGO_PKG_VERSION").into(), schedule, results }
    }

    /// Opens a file that holds one.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(&files::read_text(path)?).map_err(|error| error.within(files::name(path)))
    }

    /// Opens the files of the parts of one run, and joins them.
    pub fn open_parts(paths: &[PathBuf]) -> Result<Self> {
        let Some((first, others)) = paths.split_first() else { return refuse("no file is named") };
        let mut whole = Self::open(first)?;
        for path in others {
            whole.merge(Self::open(path)?).map_err(|error| error.within(files::name(path)))?;
        }
        Ok(whole)
    }

    /// Reads the text of such a file.
    pub fn read(text: &str) -> Result<Self> {
        let mut run: Self = json::read_format(text, "saved run", FORMAT).map_err(Error::Input)?;
        // The first release stored only the simulator's name, under other defaults.
        if run.schedule.noise.is_none()
            && let Some(Ok(name)) = run.schedule.backend.as_deref().map(str::parse::<BackendName>)
        {
            let name = name.as_stored_by_first_release();
            run.schedule.noise = name.noise();
            run.schedule.backend = Some(name.to_string());
        }
        for cell in run.schedule.cells.iter().filter(|_| run.schedule.rules.is_none()) {
            game_named(&run.schedule.game)?.start(&cell.options).map_err(Error::Input)?;
        }
        let is_whole = !run.results.is_empty() && run.results.len() == run.schedule.cells.len();
        if !is_whole || !run.results.iter().all(CellResults::is_sane) {
            return refuse("this saved run is damaged: its sums do not fit its games");
        }
        Ok(run)
    }

    /// Writes it to a file, which is replaced in one step.
    pub fn save(&self, path: &Path) -> Result {
        Ok(files::write_json(path, self)?)
    }

    /// Saves it to a new file in the data folder.
    pub(super) fn save_somewhere(&self) -> Result<PathBuf> {
        let path = new_file("runs", &self.schedule.game)?;
        self.save(&path)?;
        Ok(path)
    }

    /// Keeps a run that an `error` would lose in the data folder, and adds how to go on from there.
    pub fn rescue(&self, error: Error) -> Error {
        match self.save_somewhere() {
            Ok(path) => error.with_remedy(Remedy::CallAgain(Some(path))),
            Err(_) => error,
        }
    }

    /// The seed of its games.
    pub fn seed(&self) -> u64 {
        self.schedule.seed
    }

    /// How many games it holds.
    pub fn games(&self) -> u64 {
        self.results.iter().map(|own| own.tally.games()).fold(0, u64::saturating_add)
    }

    /// The numbers of the games that it holds, unless its cells have not all come equally far.
    pub fn numbers_played(&self) -> Option<&[Range<u64>]> {
        let first = &self.results.first()?.done;
        self.results.iter().all(|own| own.done == *first).then_some(first)
    }

    /// Refuses a part of another run, and says how it differs.
    pub(super) fn check_same_run(&self, other: &Self) -> Result {
        let own = &self.schedule;
        let theirs = &other.schedule;
        let differences = [
            (own.game != theirs.game, "game"),
            (own.rules != theirs.rules, "set of rules"),
            (own.cells != theirs.cells, "set of options or agents"),
            (own.seed != theirs.seed, "seed"),
            (own.noise != theirs.noise, "noise model"),
            (own.backend != theirs.backend || own.mode != theirs.mode, "backend or mode"),
            (
                own.tolerance.unwrap_or_default() != theirs.tolerance.unwrap_or_default(),
                "tolerance",
            ),
            (own.max_moves != theirs.max_moves, "limit on moves"),
            (own.move_time != theirs.move_time, "time for a move"),
            (
                self.version != other.version,
                "version of ketboard, whose seeds may give other games",
            ),
        ];
        match differences.into_iter().find(|&(differs, _)| differs) {
            Some((_, what)) => refuse(format!("it holds a run with another {what}")),
            None => Ok(()),
        }
    }

    /// The same, without the cells that a stopped run never reached.
    pub(super) fn without_empty_cells(&self) -> Result<Self> {
        let mut run = self.clone();
        let mut results = self.results.iter();
        run.schedule.cells.retain(|_| results.next().is_some_and(|own| !own.done.is_empty()));
        run.results.retain(|own| !own.done.is_empty());
        if run.results.is_empty() { refuse("this run holds no games yet") } else { Ok(run) }
    }

    /// Adds another part of the same run. If that is refused, nothing changes.
    pub fn merge(&mut self, other: Self) -> Result {
        self.check_same_run(&other)?;
        let mut merged = self.results.clone();
        for (own, CellResults { done, tally }) in merged.iter_mut().zip(other.results) {
            own.add(done, tally);
            if !own.is_sane() {
                return refuse("some of its games are already in another file");
            }
        }
        self.results = merged;
        Ok(())
    }
}
