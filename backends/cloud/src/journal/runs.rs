//! Runs: the games and commands that jobs belong to, and that limits hold for.

use ketboard_backends::{Error, Limits, Usage};
use uuid::Uuid;

use super::{Journal, Lock, State, from_json, to_json};

/// A run of a command that has no record to resume from. If it is cut short, the same command
/// takes it up again. Once it is finished, the same command is a new run, with new shots.
pub struct ResumableCommand {
    /// The name of the run.
    pub run: String,
    /// The seed that it began with.
    pub seed: u64,
    /// Whether an earlier process began it.
    pub resumed: bool,
    lock: Lock,
}

impl ResumableCommand {
    /// Takes up an unfinished run of this command that no live process has, or else begins one.
    pub fn begin(command: &str, seed: u64) -> Result<Self, Error> {
        let journal = Journal::open()?;
        let command = Uuid::new_v5(&Uuid::nil(), command.as_bytes()).to_string();
        journal.atomically(|| {
            // A run that never got as far as a job has nothing to take up, and must not pass on its limits.
            let query = "SELECT id, seed FROM runs
                WHERE unfinished = ? AND id IN (SELECT run FROM jobs) ORDER BY rowid";
            for (run, seed) in journal.rows::<(String, String)>(query, [&command])? {
                if let Some(lock) = journal.lock(&run)? {
                    return Ok(Self { run, seed: from_json(&seed)?, resumed: true, lock });
                }
            }
            let run = Uuid::new_v4().to_string();
            let lock =
                journal.lock(&run)?.ok_or_else(|| super::journal_error("a new run is locked"))?;
            let statement = "INSERT INTO runs (id, unfinished, seed) VALUES (?, ?, ?)";
            journal.change(statement, [&run, &command, &to_json(&seed)?])?;
            Ok(Self { run, seed, resumed: false, lock })
        })
    }

    /// Notes that its results have been delivered, so that none is used again.
    pub fn finish(self) -> Result<(), Error> {
        Journal::open()?.change("UPDATE runs SET unfinished = NULL WHERE id = ?", [&self.run])?;
        self.lock.remove();
        Ok(())
    }
}

impl Journal {
    /// Whether a run has been played with this journal.
    pub(crate) fn knows_run(&self, run: &str) -> Result<bool, Error> {
        let query = "SELECT 1 FROM runs WHERE id = ?1 UNION SELECT 1 FROM jobs WHERE run = ?1";
        Ok(!self.rows::<(u32,)>(query, [run])?.is_empty())
    }

    /// The limits of a run: those `given` now, else those given earlier.
    pub(crate) fn limits(&self, run: &str, given: Limits) -> Result<Limits, Error> {
        let rows = self.rows::<(String,)>("SELECT limits FROM runs WHERE id = ?", [run])?;
        rows.first().map_or(Ok(given), |(earlier,)| Ok(given.or(from_json(earlier)?)))
    }

    /// Makes the limits given now hold for the rest of a run. They are kept here, and not in its
    /// record, because a record may come from anyone.
    pub fn keep_limits(&self, run: &str, given: Limits) -> Result<(), Error> {
        self.atomically(|| {
            let statement = "INSERT INTO runs (id, limits) VALUES (?1, ?2)
                ON CONFLICT (id) DO UPDATE SET limits = ?2";
            self.change(statement, [run, &to_json(&self.limits(run, given)?)?])
        })
    }

    /// What the jobs of a run have used.
    pub(crate) fn usage(&self, run: &str) -> Result<Usage, Error> {
        let rows = self.rows::<(String,)>("SELECT state FROM jobs WHERE run = ?", [run])?;
        let states =
            rows.iter().map(|(text,)| from_json(text)).collect::<Result<Vec<State>, _>>()?;
        Ok(states.iter().map(|state| &state.usage).sum())
    }
}
