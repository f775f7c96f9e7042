//! Runs: the games and commands that jobs belong to, and that limits hold for.

use ketboard_backends::{Error, Limits, Usage};
use rusqlite::params;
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
    /// The digests of the command and of its parts.
    keys: Vec<String>,
    lock: Lock,
}

fn digest(text: &str) -> String {
    Uuid::new_v5(&Uuid::nil(), text.as_bytes()).to_string()
}

impl ResumableCommand {
    /// Takes up an unfinished run of this command that no live process has, or else begins one.
    ///
    /// Its `parts` are smaller commands that would buy some of the same jobs. Any command that has
    /// a part in common with it shares its run, until that part is finished.
    pub fn begin(command: &str, parts: &[String], seed: u64) -> Result<Self, Error> {
        let journal = Journal::open()?;
        let mut keys = vec![digest(command)];
        keys.extend(parts.iter().map(|part| digest(part)));
        journal.atomically(|| {
            let command = match Self::take_up(&journal, &keys, true)? {
                Some(command) => command,
                None => Self::start(&journal, &keys, seed)?,
            };
            if !parts.is_empty() {
                command.add_aliases(&journal)?;
            }
            Ok(command)
        })
    }

    /// [`ResumableCommand::begin`], for a request to a server. Its jobs are parts of the server's
    /// own, so the journal holds none under its name.
    pub fn begin_served(request: &str, seed: u64) -> Result<Self, Error> {
        let journal = Journal::open()?;
        let keys = [digest(request)];
        journal.atomically(|| match Self::take_up(&journal, &keys, false)? {
            Some(command) => Ok(command),
            None => Self::start(&journal, &keys, seed),
        })
    }

    /// A command that never got as far as a job has nothing to take up, and must not pass on its limits.
    fn take_up(journal: &Journal, keys: &[String], needs_job: bool) -> Result<Option<Self>, Error> {
        let query = "SELECT substr(id, 1, instr(id || ' ', ' ') - 1) AS name, seed FROM runs
            WHERE unfinished = ? AND (NOT ? OR name IN (SELECT run FROM jobs)) ORDER BY rowid";
        for key in keys {
            for (run, seed) in journal.rows::<(String, String)>(query, params![key, needs_job])? {
                if let Some(lock) = journal.lock(&run)? {
                    let seed = from_json(&seed)?;
                    return Ok(Some(Self { run, seed, resumed: true, keys: keys.to_vec(), lock }));
                }
            }
        }
        Ok(None)
    }

    fn start(journal: &Journal, keys: &[String], seed: u64) -> Result<Self, Error> {
        let run = Uuid::new_v4().to_string();
        let lock =
            journal.lock(&run)?.ok_or_else(|| super::journal_error("a new run is locked"))?;
        let statement = "INSERT INTO runs (id, unfinished, seed) VALUES (?, ?, ?)";
        journal.change(statement, [&run, &keys[0], &to_json(&seed)?])?;
        Ok(Self { run, seed, resumed: false, keys: keys.to_vec(), lock })
    }

    /// An alias is a row whose id is the run's name, a space and a key.
    fn add_aliases(&self, journal: &Journal) -> Result<(), Error> {
        let statement = "INSERT OR IGNORE INTO runs (id, unfinished, seed) VALUES (?, ?, ?)";
        for key in &self.keys {
            let id = format!("{} {key}", self.run);
            journal.change(statement, [&id, key, &to_json(&self.seed)?])?;
        }
        Ok(())
    }

    /// Notes that its results have been delivered, so that it takes new shots next time.
    pub fn finish(self) -> Result<(), Error> {
        let journal = Journal::open()?;
        let own_rows = "(id = ?1 OR id LIKE ?1 || ' %')";
        let finish =
            format!("UPDATE runs SET unfinished = NULL WHERE {own_rows} AND unfinished = ?2");
        let left = format!("SELECT id FROM runs WHERE {own_rows} AND unfinished IS NOT NULL");
        let is_over = journal.atomically(|| {
            for key in &self.keys {
                journal.change(&finish, [&self.run, key])?;
            }
            Ok(journal.rows::<(String,)>(&left, [&self.run])?.is_empty())
        })?;
        if is_over {
            self.lock.remove();
        }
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
