//! Each game's share in a paid backend's jobs. It is on disk before a job is sent, so that a
//! restart neither buys that job again nor forgets a quota.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use ketboard_backends::{Error, Job};
use ketboard_support::{files, json};
use ketboard_workflows::{Error as WorkflowError, Result, seed::digest};
use serde::{Deserialize, Serialize};

const FORMAT: u64 = 1;

/// What one game, or one lesson, may have of a paid backend.
#[derive(Clone, Copy)]
pub struct Quota {
    pub jobs: usize,
    pub shots: usize,
}

/// One game's job, as a part of a shared one.
#[derive(Clone, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub account: String,
    pub key: String,
    pub subject: String,
    pub shots: usize,
    /// The shared job's key. There is none once the game has left its queue.
    pub shared: Option<String>,
    pub programs: Range<usize>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    format: u64,
    #[serde(rename = "tickets")]
    entries: Vec<LedgerEntry>,
}

pub struct Ledger {
    pub entries: Vec<LedgerEntry>,
    path: PathBuf,
}

pub fn shots_of(job: &Job) -> usize {
    job.shots * job.programs.len()
}

impl Ledger {
    pub fn open(folder: &Path, backend: &str) -> Result<Self> {
        let path = folder.join(format!("ledger-{}.json", digest(backend)));
        let stored = if path.exists() {
            json::read_format(&files::read_text_within(&path, 1 << 30)?, "ledger", FORMAT)
                .map_err(|cause| WorkflowError::Input(cause).within(files::name(&path)))?
        } else {
            Stored::default()
        };
        Ok(Self { entries: stored.entries, path })
    }

    pub fn save(&self) -> Result<(), Error> {
        files::write_json(&self.path, &Stored { format: FORMAT, entries: self.entries.clone() })
            .map_err(|error| Error::Failed(error.to_string()))
    }

    /// The shared job that a game's job is part of, and its entry.
    pub fn find(&self, key: &str) -> Option<(String, LedgerEntry)> {
        let mut own = self.entries.iter().filter(|entry| entry.key == key);
        own.find_map(|entry| Some((entry.shared.clone()?, entry.clone())))
    }

    /// Refuses unless an account can have all these `jobs` too.
    pub fn allow<'a>(
        &self,
        account: &str,
        jobs: impl Iterator<Item = &'a Job>,
        quota: Quota,
    ) -> Result<(), Error> {
        let had = self.entries.iter().filter(|entry| entry.account == account);
        let shots = Vec::from_iter(had.map(|entry| entry.shots).chain(jobs.map(shots_of)));
        if shots.len() > quota.jobs || shots.iter().sum::<usize>() > quota.shots {
            return Err(Error::Declined(format!(
                "that would pass the quota of {} paid jobs and {} shots for each game or lesson",
                quota.jobs, quota.shots
            )));
        }
        Ok(())
    }
}
