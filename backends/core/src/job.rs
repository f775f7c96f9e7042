//! Programs that are run together.

use std::sync::Arc;

use ketboard_circuits::Device;
use serde::{Deserialize, Serialize};

use crate::{Forecast, Program};

/// Programs to be run together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// Names this job for good, across restarts.
    pub key: String,
    /// Names the game or command that it belongs to. Spending limits hold for all the jobs of a run.
    pub run: String,
    /// What it is for, in a few words.
    pub title: String,
    /// What it measures, in full. A job is taken up again only for the same subject.
    pub subject: String,
    /// The programs.
    pub programs: Vec<Program>,
    /// The calibration that they were compiled with.
    #[serde(skip)]
    pub device: Option<Arc<Device>>,
    /// How many times to run each.
    pub shots: usize,
    /// How many more jobs just like it are to follow. They are quoted and allowed along with it.
    #[serde(skip)]
    pub following: usize,
    /// Makes a simulator repeat itself.
    pub seed: u64,
    /// Whether single shots are to decide a game. They must then be real shots, not draws from
    /// ideal odds, and a backend may stop at the first valid one.
    pub decides: bool,
    /// Whether only each program's first valid shot is of use, so that a simulator can spare the rest.
    #[serde(skip)]
    pub wants_one: bool,
    /// Whether it comes from a saved game that was already waiting for it, so it may have been sent.
    #[serde(skip)]
    pub may_be_sent: bool,
    /// What the user should know before agreeing to pay for it.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// What its game is likely to use from here on, to be shown with the quote.
    #[serde(skip)]
    pub forecast: Option<Arc<Forecast>>,
}

impl Job {
    /// A job that is a run of its own.
    pub fn new(key: impl Into<String>, programs: Vec<Program>, shots: usize, seed: u64) -> Self {
        let key = key.into();
        Self {
            run: key.clone(),
            key,
            title: String::new(),
            subject: String::new(),
            programs,
            device: None,
            shots,
            following: 0,
            seed,
            decides: false,
            wants_one: false,
            may_be_sent: false,
            warnings: Vec::new(),
            forecast: None,
        }
    }
}
