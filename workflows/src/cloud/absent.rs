//! The cloud, in a build that leaves it out.

use std::convert::Infallible;

use ketboard_backends::{
    Backend, BackendName, Error as BackendError, Limits, Program, Shots, Terms,
};
use serde_json::Value;

use super::LiveJob;
use crate::error::Result;

/// There is never one, since there is no journal to keep it in.
pub struct ResumableCommand {
    pub run: String,
    pub seed: u64,
    pub resumed: bool,
    never: Infallible,
}

impl ResumableCommand {
    pub fn finish(self) -> Result<(), BackendError> {
        match self.never {}
    }
}

pub fn open(name: &BackendName, _: &Terms) -> Result<Box<dyn Backend>, BackendError> {
    Err(BackendError::Refused(format!(
        "this ketboard was built without the feature `cloud`, so it has no `{}:` backends",
        name.kind().word()
    )))
}

pub fn read_download(_: &Value, _: &[Program]) -> Option<Result<Vec<Shots>, BackendError>> {
    None
}

pub fn begin_command(
    _key: &str,
    _parts: &[String],
    _seed: u64,
) -> Result<Option<ResumableCommand>> {
    Ok(None)
}

pub fn begin_served(_key: &str, _seed: u64) -> Result<Option<ResumableCommand>> {
    Ok(None)
}

pub fn keep_limits(_run: &str, _: Limits) -> Result {
    Ok(())
}

pub fn live_jobs(_key: &str) -> Result<Vec<LiveJob>> {
    Ok(Vec::new())
}

pub fn open_jobs(_run: &str) -> Result<Vec<LiveJob>> {
    Ok(Vec::new())
}

pub fn covers(_backend: &str, _other: &str) -> bool {
    false
}

pub fn finish_sending() {}
