//! All real work runs off the request threads. Each kind has its own limit on how much runs at once,
//! so that slow work never holds up a move.

use std::{
    sync::{Arc, LazyLock},
    thread,
};

use ketboard_workflows::{Error, Result};
use tokio::sync::Semaphore;

use super::refusal::Reply;

#[derive(Clone, Copy)]
pub enum Workload {
    Moves,
    /// Earlier positions, previews and circuits.
    Positions,
    /// Agents' moves, and hints.
    Agents,
    /// Games' measurements on simulators. They never wait behind an experiment.
    Measurements,
    /// The noise lab and the lessons, on simulators.
    Experiments,
    /// The lab's noisy jobs, within whichever workload asks for them.
    LabNoise,
    /// Waiting for a provider, which takes no processor.
    Provider,
}

/// In the order of [`Workload`]'s variants.
static PERMITS: LazyLock<[Arc<Semaphore>; 7]> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let spare = (cores - 1).max(1);
    // A move spends most of its time waiting for the disk.
    [8 * cores, cores, spare, cores, spare, spare, Semaphore::MAX_PERMITS]
        .map(|size| Semaphore::new(size).into())
});

impl Workload {
    /// For work that is already off the request threads.
    pub fn run_here<T>(self, work: impl FnOnce() -> T) -> T {
        let _permit = tokio::runtime::Handle::current().block_on(PERMITS[self as usize].acquire());
        work()
    }

    /// Work that has begun is finished, even if whoever asked for it leaves.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let permit = PERMITS[self as usize].clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work()
        })
        .await;
        Ok(done.map_err(|failure| Error::Io(failure.into()))??)
    }
}
