//! The contract between a game and whatever runs its circuits.

use std::{sync::Arc, time::Duration};

use ketboard_circuits::Device;

use crate::{BackendKind, Error, Job, NoiseOptions, Shots, Usage};

/// A simulator or a processor.
pub trait Backend: Send {
    /// The name that results and records carry.
    fn name(&self) -> &str;

    /// Which of ketboard's own kinds of backend it is. Yours is none of them.
    fn kind(&self) -> Option<BackendKind> {
        None
    }

    /// The device that its programs must be compiled for, as it is calibrated now. Without one it
    /// runs any program.
    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        Ok(None)
    }

    /// The noise model that it simulates, if it is ours.
    fn noise(&self) -> Option<NoiseOptions> {
        None
    }

    /// Whether its jobs can cost money. Callers then ask for few shots, and save before they ask.
    fn is_paid(&self) -> bool {
        false
    }

    /// The job that was started under this key, to be advanced as it is and not compiled again.
    fn recall(&mut self, _key: &str) -> Result<Option<Job>, Error> {
        Ok(None)
    }

    /// What it would take to finish some jobs, which are all alike. It buys nothing.
    fn estimate(&mut self, _jobs: &[Job]) -> Result<Usage, Error> {
        Ok(Usage::default())
    }

    /// The processor seconds that the user's account has left, if it has an allowance.
    fn allowance(&mut self) -> Option<f64> {
        None
    }

    /// Checks the limits and gets consent for the jobs that it has just estimated, before any
    /// backend begins. `total` is the sum of all the backends' estimates.
    fn approve(&mut self, _jobs: &[Job], _total: &Usage) -> Result<(), Error> {
        Ok(())
    }

    /// Moves a job on without waiting long: starts it if its key is new, else looks at it again.
    ///
    /// The caller stores the key before the first call, and calls until the job is done. It may
    /// be another process by then, so a backend that queues must find its job by the key alone.
    fn advance(&mut self, job: &Job) -> Result<Progress, Error>;

    /// Takes a job out of the queue, because another backend is to decide instead.
    fn abandon(&mut self, _key: &str) {}
}

/// Where a job stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// Not done yet.
    Waiting {
        /// What to tell the person who waits.
        status: String,
        /// How long ago the job was sent.
        elapsed: Duration,
        /// When to ask again.
        pause: Duration,
    },
    /// Done, with the shots of each program.
    Done(Vec<Shots>),
}
