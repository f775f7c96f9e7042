//! Programs that are run together, and the wait for their shots.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ketboard_circuits::Device;
use serde::{Deserialize, Serialize};

use crate::{Backend, Error, Program, Progress, Shots, interrupt};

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
}

impl Job {
    /// A job that is a run of its own.
    pub fn new(key: impl Into<String>, programs: Vec<Program>, shots: usize, seed: u64) -> Self {
        let (key, title, subject) = (key.into(), String::new(), String::new());
        let run = key.clone();
        Self {
            key,
            run,
            title,
            subject,
            programs,
            device: None,
            shots,
            following: 0,
            seed,
            decides: false,
            wants_one: false,
        }
    }

    /// Advances the job until it is done, passing on each status with the time since it was sent.
    pub fn finish(
        &self,
        backend: &mut dyn Backend,
        max_wait: Option<Duration>,
        waiting: &mut dyn FnMut(&str, Duration),
    ) -> Result<Vec<Shots>, Error> {
        let queue = (backend, std::slice::from_ref(self));
        Ok(finish_all(&mut [queue], max_wait, waiting)?.into_iter().flatten().flatten().collect())
    }
}

/// A backend's way through its jobs.
struct Lane {
    done: Vec<Vec<Shots>>,
    /// What it last said, when its job was sent, and when to ask again.
    waiting: Option<(String, Instant, Instant)>,
    failure: Option<Error>,
}

impl Lane {
    /// Advances as far as it can without waiting.
    fn advance(&mut self, backend: &mut dyn Backend, jobs: &[Job]) -> Result<(), Error> {
        self.waiting = None;
        while let Some(job) = jobs.get(self.done.len()) {
            match backend.advance(job)? {
                Progress::Done(shots) if shots.len() == job.programs.len() => self.done.push(shots),
                Progress::Done(shots) => {
                    let (name, got, sent) = (backend.name(), shots.len(), job.programs.len());
                    return Err(Error::Failed(format!(
                        "{name} returned results for {got} programs, not {sent}"
                    )));
                }
                Progress::Waiting { status, elapsed, pause } => {
                    let now = Instant::now();
                    let sent = now.checked_sub(elapsed).unwrap_or(now);
                    self.waiting = Some((status, sent, now + pause.min(LONGEST_PAUSE)));
                    break;
                }
            }
        }
        Ok(())
    }
}

const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);

/// Waits on several backends at once, while each runs its jobs one after another. The result has
/// the shots of each program of each job of each backend.
///
/// If one backend fails, the others still finish, so that their results are there for a resume.
pub fn finish_all(
    queues: &mut [(&mut dyn Backend, &[Job])],
    max_wait: Option<Duration>,
    waiting: &mut dyn FnMut(&str, Duration),
) -> Result<Vec<Vec<Vec<Shots>>>, Error> {
    let mut lanes = Vec::new();
    for (backend, jobs) in queues.iter_mut() {
        let mut lane = Lane { done: Vec::new(), waiting: None, failure: None };
        match lane.advance(*backend, jobs) {
            Err(error @ (Error::Refused(_) | Error::Declined(_))) => return Err(error),
            advanced => lane.failure = advanced.err(),
        }
        lanes.push(lane);
    }
    let deadline = max_wait.and_then(|most| Instant::now().checked_add(most));
    loop {
        let open = || lanes.iter().filter_map(|lane| lane.waiting.as_ref());
        let Some(due) = open().map(|(.., due)| *due).min() else { break };
        let status = open().map(|(status, ..)| status.as_str()).collect::<Vec<_>>().join("; ");
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            let most = humantime::format_duration(max_wait.unwrap_or_default());
            return Err(Error::Unavailable(format!("no result after {most} ({status})")));
        }
        waiting(&status, open().map(|(_, sent, _)| sent.elapsed()).max().unwrap_or_default());
        let wake = deadline.map_or(due, |deadline| deadline.min(due));
        // The elapsed time on show goes on ticking between the looks.
        if !interrupt::sleep(wake.saturating_duration_since(Instant::now()).min(TICK)) {
            return Err(Error::Failed(format!("the wait was stopped ({status})")));
        }
        for (lane, (backend, jobs)) in lanes.iter_mut().zip(queues.iter_mut()) {
            if lane.waiting.as_ref().is_some_and(|(.., due)| *due <= Instant::now()) {
                lane.failure = lane.advance(*backend, jobs).err();
            }
        }
    }
    match lanes.iter_mut().filter_map(|lane| lane.failure.take()).reduce(Error::and) {
        Some(failure) => Err(failure),
        None => Ok(lanes.into_iter().map(|lane| lane.done).collect()),
    }
}

const TICK: Duration = Duration::from_secs(1);
