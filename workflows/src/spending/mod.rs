//! How a call that has no saved game pays only once.
//!
//! Its `resume_key` says which call it is. While it may cost money, its `scope` is in the journal
//! under that key, and the same call takes up the same jobs until their results are delivered.

mod resume_key;
mod scope;

pub(crate) use resume_key::{ResumeKey, server_scope};
pub use scope::{Delivery, ScopeId, SpendingScope};

use crate::{cloud, error::Result};

/// The names of the jobs of a game or a call that may yet give results.
pub fn open_jobs(run: &str) -> Result<Vec<String>> {
    Ok(cloud::open_jobs(run)?.into_iter().map(|job| job.name).collect())
}

/// For a program that is about to exit: gives a job that is being sent a moment to store its id.
pub fn finish_sending() {
    cloud::finish_sending();
}
