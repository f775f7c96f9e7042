//! The job journal: an SQLite database of all that was sent to providers and came back.
//!
//! Several processes may share it. Each change is one transaction, on disk before the step that
//! it announces is taken. `docs/journal.md` describes the format.

mod banks;
mod entries;
mod parts;
mod runs;

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

pub(crate) use banks::Deposit;
pub use entries::{Damaged, Entry, Request, Stage, State, Submission};
use ketboard_backends::Error;
use ketboard_circuits::Device;
use ketboard_support::files;
pub(crate) use parts::ProgramResult;
pub use runs::ResumableCommand;
use rusqlite::{Connection, Params, Transaction, TransactionBehavior};
use serde::{Serialize, de::DeserializeOwned};

const FORMAT: u32 = 1;

const SCHEMA: &str = "
    CREATE TABLE calibrations (id INTEGER PRIMARY KEY, device TEXT NOT NULL UNIQUE);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, limits TEXT NOT NULL DEFAULT '{}', unfinished TEXT, seed TEXT);
    CREATE TABLE jobs (
        tag TEXT PRIMARY KEY, key TEXT NOT NULL, run TEXT NOT NULL, calibration INTEGER,
        plan TEXT NOT NULL, state TEXT NOT NULL, results TEXT);
    CREATE INDEX jobs_by_key ON jobs (key);
    CREATE INDEX jobs_by_run ON jobs (run);
    CREATE TABLE banks (backend TEXT PRIMARY KEY, calibration INTEGER);
    CREATE TABLE stock (
        id TEXT PRIMARY KEY, backend TEXT NOT NULL, circuit TEXT NOT NULL, shots TEXT NOT NULL,
        total INTEGER NOT NULL, used INTEGER NOT NULL);
    CREATE INDEX stock_by_circuit ON stock (backend, circuit);
    CREATE TABLE withdrawals (
        key TEXT NOT NULL, backend TEXT NOT NULL, job TEXT NOT NULL, shots TEXT NOT NULL,
        PRIMARY KEY (key, backend));";

fn home() -> Result<PathBuf, Error> {
    files::data_folder().map_err(|error| Error::Refused(error.to_string()))
}

/// Whole seconds would be too coarse for the waits between looks at a job.
pub(crate) fn now() -> f64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// A time of the journal as a date in UTC.
pub fn date(seconds: f64) -> String {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs((seconds as u64).min(1 << 37));
    humantime::format_rfc3339_seconds(time).to_string()
}

/// An open journal.
pub struct Journal {
    database: Connection,
    home: PathBuf,
}

fn journal_error(cause: impl std::fmt::Display) -> Error {
    let path = home().map(|home| files::name(&home.join("journal.sqlite"))).unwrap_or_default();
    Error::Failed(format!("cannot use the job journal {path}: {cause}"))
}

fn to_json(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(journal_error)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    serde_json::from_str(text)
        .map_err(|error| journal_error(format!("an entry is damaged: {error}")))
}

impl Journal {
    /// Opens the journal, and makes it if there is none.
    pub fn open() -> Result<Self, Error> {
        let home = home()?;
        fs::create_dir_all(home.join("locks")).map_err(journal_error)?;
        let database = Connection::open(home.join("journal.sqlite")).map_err(journal_error)?;
        database.busy_timeout(Duration::from_secs(60)).map_err(journal_error)?;
        let journal = Self { database, home };
        journal.atomically(|| match journal.rows::<(u32,)>("PRAGMA user_version", [])?[..] {
            [(FORMAT,)] => Ok(()),
            [(later @ 1..,)] => Err(journal_error(format!(
                "it has format {later}, from a later ketboard; this version reads format {FORMAT}"
            ))),
            _ => journal
                .database
                .execute_batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT};"))
                .map_err(journal_error),
        })?;
        Ok(journal)
    }

    /// Opens the journal if there is one.
    pub fn existing() -> Result<Option<Self>, Error> {
        let exists = home().is_ok_and(|home| home.join("journal.sqlite").exists());
        if exists { Self::open().map(Some) } else { Ok(None) }
    }

    /// Does all of `work` or none of it, while no other process writes.
    pub(crate) fn atomically<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.database.is_autocommit() {
            return work();
        }
        let transaction =
            Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)
                .map_err(journal_error)?;
        let done = work()?;
        transaction.commit().map_err(journal_error)?;
        Ok(done)
    }

    fn change(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.database.execute(statement, values).map(drop).map_err(journal_error)
    }

    fn rows<T>(&self, query: &str, values: impl Params) -> Result<Vec<T>, Error>
    where
        T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
    {
        let mut query = self.database.prepare(query).map_err(journal_error)?;
        query
            .query_map(values, |row| T::try_from(row))
            .and_then(Iterator::collect)
            .map_err(journal_error)
    }

    /// Many jobs share a calibration, so each is kept once.
    fn keep_calibration(&self, device: Option<&Device>) -> Result<Option<i64>, Error> {
        let Some(text) = device.map(to_json).transpose()? else { return Ok(None) };
        self.change("INSERT OR IGNORE INTO calibrations (device) VALUES (?)", [&text])?;
        let ids = self.rows("SELECT id FROM calibrations WHERE device = ?", [&text])?;
        Ok(ids.first().map(|&(id,)| id))
    }

    /// The calibration of the row that a query finds.
    fn calibration(&self, query: &str, row: &str) -> Result<Option<Arc<Device>>, Error> {
        let query = format!("SELECT device FROM calibrations WHERE id = ({query})");
        self.rows::<(String,)>(&query, [row])?.first().map(|(text,)| from_json(text)).transpose()
    }

    /// Claims a name, unless a live process has it. The system frees it when its process dies.
    pub(crate) fn lock(&self, name: &str) -> Result<Option<Lock>, Error> {
        let path = self.home.join("locks").join(name.replace(|c: char| !c.is_alphanumeric(), ""));
        let file = File::create(&path).map_err(journal_error)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(journal_error(error)),
        }
    }
}

/// A claim on a name, until it is dropped.
pub(crate) struct Lock {
    _file: File,
    path: PathBuf,
}

impl Lock {
    /// Removes its file. That is safe only once the journal says that no work is left to claim.
    pub fn remove(self) {
        _ = fs::remove_file(&self.path);
    }
}
