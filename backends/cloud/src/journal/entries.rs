//! The journal's entries: one for each job at a provider.

use std::{fmt, sync::Arc, time::Duration};

use ketboard_backends::{Error, Job, Program, Shots, Source, Usage};
use ketboard_circuits::Device;
use ketboard_support::text::quote;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Journal, from_json, now, to_json};

/// One job at a provider. A [`Job`] takes several if its programs do not fit in one.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What was fixed before it was sent.
    pub submission: Submission,
    /// What has happened since.
    pub state: State,
}

/// An entry that cannot be read.
#[derive(Debug)]
pub struct Damaged {
    /// Our own name for its job.
    pub tag: String,
    cause: String,
}

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tag = quote(&self.tag);
        let cause = quote(&self.cause);
        write!(
            f,
            "the entry of job {tag} is damaged ({cause}); `ketboard jobs forget {tag}` gives it up"
        )
    }
}

/// All that is needed to send a job and to read its results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    /// The job, with only those of its programs that this entry runs.
    pub job: Job,
    /// The place of the first of them in the whole job.
    pub(crate) first: usize,
    /// The backend that runs it.
    pub backend: String,
    /// What its results will say of themselves.
    pub source: Source,
    /// What sends it.
    pub(crate) request: Request,
    /// When it was planned, in seconds since 1970.
    pub created: f64,
}

impl Submission {
    /// A new calibration changes a job's programs, and another path to its file changes its title.
    fn is_like(&self, other: &Self) -> bool {
        let own_programs = self.job.programs.iter().map(Program::qasm);
        let has_same_programs = own_programs.eq(other.job.programs.iter().map(Program::qasm));
        let has_same_purpose =
            self.job.title == other.job.title && self.job.subject == other.job.subject;
        self.backend == other.backend && (has_same_programs || has_same_purpose)
    }
}

/// What is sent to a provider. It holds no credential.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Our own name for the job. It travels with it, so that the job can be found again.
    pub(crate) tag: String,
    /// Where it belongs: an IBM instance, an AWS region or an IQM computer.
    pub(crate) place: String,
    /// The body.
    pub(crate) body: Value,
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Stored, and certainly not at the provider.
    Ready,
    /// A submit was begun and its answer is not known. The provider may have the job.
    Unsure,
    /// The provider has it.
    Sent,
    /// Its results are stored.
    Done,
    /// It will give no results.
    Ended,
}

/// The part of an entry that changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// How far it has come.
    pub stage: Stage,
    /// The provider's name for it.
    pub id: Option<String>,
    /// The provider's last word on it.
    pub status: String,
    /// When its latest submit began, in seconds since 1970.
    pub(crate) sent: Option<f64>,
    /// What it has used, or is expected to.
    pub usage: Usage,
    /// Whether the provider has reported the seconds or the cost.
    pub billed: bool,
    /// Whether a later entry runs its programs instead.
    pub(crate) replaced: bool,
}

impl State {
    pub(crate) fn ready(usage: Usage) -> Self {
        Self {
            stage: Stage::Ready,
            id: None,
            status: "not sent yet".to_owned(),
            sent: None,
            usage,
            billed: false,
            replaced: false,
        }
    }

    /// Whether it may yet give results that are not stored.
    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Done | Stage::Ended)
    }

    /// Notes that it will give no results. A job that no provider ever had used nothing.
    pub(crate) fn end(&mut self, status: impl Into<String>) {
        if self.stage == Stage::Ready {
            self.usage = Usage::default();
        }
        self.move_to(Stage::Ended, status);
    }

    pub(crate) fn move_to(&mut self, stage: Stage, status: impl Into<String>) {
        self.stage = stage;
        self.status = status.into();
    }
}

impl Entry {
    /// Our own name for it.
    pub fn tag(&self) -> &str {
        &self.submission.request.tag
    }

    /// The provider's name for it or, until it has one, ours.
    pub fn name(&self) -> &str {
        self.state.id.as_deref().unwrap_or(self.tag())
    }

    /// The time since its latest submit began.
    pub(crate) fn age(&self) -> Duration {
        let seconds = self.state.sent.map_or(0.0, |sent| now() - sent);
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }
}

impl Journal {
    /// Each row that meets a condition, or else its tag and what is wrong with it.
    fn read_where(
        &self,
        condition: &str,
        value: &str,
    ) -> Result<Vec<Result<Entry, Damaged>>, Error> {
        let query = format!(
            "SELECT tag, CAST(plan AS BLOB), CAST(state AS BLOB) FROM jobs WHERE {condition} ORDER BY rowid"
        );
        let entry = |(tag, submission, state): (String, Vec<u8>, Vec<u8>)| {
            let read = || {
                let submission = serde_json::from_slice(&submission)?;
                Ok(Entry { submission, state: serde_json::from_slice(&state)? })
            };
            read().map_err(|error: serde_json::Error| Damaged { tag, cause: error.to_string() })
        };
        Ok(self.rows(&query, [value])?.into_iter().map(entry).collect())
    }

    /// A damaged entry is an error here, since its job might otherwise be bought again.
    pub(super) fn entries_where(&self, condition: &str, value: &str) -> Result<Vec<Entry>, Error> {
        let entries = self.read_where(condition, value)?.into_iter();
        entries.map(|entry| entry.map_err(super::journal_error)).collect()
    }

    /// Every entry that can be read, oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        Ok(self.read_where("tag != ?", "")?.into_iter().flatten().collect())
    }

    /// The entries that cannot be read, and have not been given up.
    pub fn damaged(&self) -> Result<Vec<Damaged>, Error> {
        Ok(self.read_where("key != ?", "")?.into_iter().filter_map(Result::err).collect())
    }

    /// Gives up on a damaged entry. Its row stays, but belongs to no job and no run.
    pub fn forget_damaged(&self, damaged: &Damaged) -> Result<(), Error> {
        self.change("UPDATE jobs SET key = '', run = '' WHERE tag = ?", [&damaged.tag])
    }

    /// The jobs of other runs that are open at a provider, and look like one of these `entries`.
    pub(crate) fn duplicates_of(&self, entries: &[Entry], run: &str) -> Result<Vec<Entry>, Error> {
        let others = self.read_where("results IS NULL AND run != ?", run)?.into_iter().flatten();
        let is_duplicate = |other: &Entry| {
            matches!(other.state.stage, Stage::Unsure | Stage::Sent)
                && entries.iter().any(|entry| entry.submission.is_like(&other.submission))
        };
        Ok(others.filter(is_duplicate).collect())
    }

    /// The entries of one game or command, oldest first.
    pub fn entries_in(&self, run: &str) -> Result<Vec<Entry>, Error> {
        self.entries_where("run = ?", run)
    }

    /// The entries that run the job with this key, on any backend, in the order of their programs.
    pub fn entries_of(&self, key: &str) -> Result<Vec<Entry>, Error> {
        let mut entries = self.entries_where("key = ?", key)?;
        entries.retain(|entry| !entry.state.replaced);
        entries.sort_by_key(|entry| entry.submission.first);
        Ok(entries)
    }

    /// The one entry that a person means by a provider's id, a tag or a key, or by a part of one.
    pub fn entry_named(&self, name: &str) -> Result<Entry, Error> {
        let name = name.trim();
        let mut entries = self.entries()?;
        let names = |entry: &Entry| {
            [entry.name(), entry.tag(), &entry.submission.job.key].map(String::from)
        };
        let exact = entries.iter().any(|entry| names(entry).iter().any(|own| own == name));
        entries.retain(|entry| {
            names(entry)
                .iter()
                .any(|own| own == name || !exact && name.len() > 3 && own.contains(name))
        });
        match entries.len() {
            1 => Ok(entries.remove(0)),
            count => Err(Error::Refused(format!(
                "{} job in the journal is named `{}`; `ketboard jobs` lists them",
                if count == 0 { "no" } else { "more than one" },
                quote(name)
            ))),
        }
    }

    pub(crate) fn has_tag(&self, tag: &str) -> Result<bool, Error> {
        Ok(!self.rows::<(u32,)>("SELECT 1 FROM jobs WHERE tag = ?", [tag])?.is_empty())
    }

    pub(crate) fn add(&self, entry: &Entry) -> Result<(), Error> {
        let Submission { job, request, .. } = &entry.submission;
        let calibration = self.keep_calibration(job.device.as_deref())?;
        let submission = to_json(&entry.submission)?;
        let state = to_json(&entry.state)?;
        self.change(
            "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, NULL)",
            params![request.tag, job.key, job.run, calibration, submission, state],
        )
    }

    /// Brings an entry up to what any process has stored, and then changes it.
    pub(crate) fn update(
        &self,
        entry: &mut Entry,
        change: impl FnOnce(&mut State),
    ) -> Result<(), Error> {
        self.atomically(|| {
            let rows =
                self.rows::<(String,)>("SELECT state FROM jobs WHERE tag = ?", [entry.tag()])?;
            let Some((before,)) = rows.first() else {
                return Err(super::journal_error("a job is gone"));
            };
            entry.state = from_json(before)?;
            change(&mut entry.state);
            let after = to_json(&entry.state)?;
            if after == *before {
                return Ok(());
            }
            self.change("UPDATE jobs SET state = ? WHERE tag = ?", [&after, entry.tag()])
        })
    }

    /// Gives up on a job without asking its provider, so that a resume sends a new one.
    pub fn forget(&self, entry: &mut Entry) -> Result<(), Error> {
        self.update(entry, |state| {
            if state.is_open() {
                state.end("was given up");
            }
        })
    }

    /// Stores results, unless another process was first.
    pub(crate) fn complete(&self, entry: &mut Entry, shots: &[Shots]) -> Result<(), Error> {
        self.atomically(|| {
            let statement = "UPDATE jobs SET results = ? WHERE tag = ? AND results IS NULL";
            self.change(statement, [&to_json(&shots)?, entry.tag()])?;
            self.update(entry, |state| state.move_to(Stage::Done, "done"))
        })
    }

    /// The shots of each of an entry's programs. There are none until it is done.
    pub fn results(&self, entry: &Entry) -> Result<Vec<Shots>, Error> {
        let query = "SELECT results FROM jobs WHERE tag = ? AND results IS NOT NULL";
        let rows = self.rows::<(String,)>(query, [entry.tag()])?;
        rows.first().map_or(Ok(Vec::new()), |(text,)| from_json(text))
    }

    pub(crate) fn calibration_of(&self, entry: &Entry) -> Result<Option<Arc<Device>>, Error> {
        self.calibration("SELECT calibration FROM jobs WHERE tag = ?", entry.tag())
    }
}
