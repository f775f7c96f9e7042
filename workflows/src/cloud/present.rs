//! The cloud, in a build that has it.

use ketboard_backends::Limits;
use ketboard_cloud::{
    CloudBackendName,
    journal::{Entry, Journal, Stage},
};
pub use ketboard_cloud::{finish_sending, journal::ResumableCommand, open, read_download};

use super::LiveJob;
use crate::error::Result;

/// Takes up the unfinished run that has this key or one of its `parts`, or else begins one with this seed.
pub fn begin_command(key: &str, parts: &[String], seed: u64) -> Result<Option<ResumableCommand>> {
    Ok(Some(ResumableCommand::begin(key, parts, seed)?))
}

/// The same, for a request to a server.
pub fn begin_served(key: &str, seed: u64) -> Result<Option<ResumableCommand>> {
    Ok(Some(ResumableCommand::begin_served(key, seed)?))
}

/// Makes these limits hold for the rest of a run.
pub fn keep_limits(run: &str, limits: Limits) -> Result {
    Ok(Journal::open()?.keep_limits(run, limits)?)
}

fn live(entry: Entry) -> LiveJob {
    LiveJob {
        name: entry.name().to_owned(),
        was_sent: entry.state.stage != Stage::Ready,
        key: entry.submission.job.key,
        backend: entry.submission.backend,
    }
}

/// The jobs under a key, on any backend, the newest first.
pub fn live_jobs(key: &str) -> Result<Vec<LiveJob>> {
    let Some(journal) = Journal::existing()? else { return Ok(Vec::new()) };
    let mut entries = journal.entries_of(key)?;
    entries.retain(|entry| entry.state.stage != Stage::Ended);
    entries.sort_by(|a, b| b.submission.created.total_cmp(&a.submission.created));
    Ok(entries.into_iter().map(live).collect())
}

/// A run's jobs that may yet give results.
pub fn open_jobs(run: &str) -> Result<Vec<LiveJob>> {
    let Some(journal) = Journal::existing()? else { return Ok(Vec::new()) };
    let mut entries = journal.entries_in(run)?;
    entries.retain(|entry| entry.state.is_open());
    Ok(entries.into_iter().map(live).collect())
}

/// Whether a job on the `other` backend is as good as one on this: it is on the same machine.
pub fn covers(backend: &str, other: &str) -> bool {
    CloudBackendName::read(backend).is_ok_and(|name| name.covers(other))
}
