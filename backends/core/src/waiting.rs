//! The wait for jobs' shots, on one backend or on several at once.

use std::time::{Duration, Instant};

use ketboard_support::interrupt;

use crate::{Backend, Error, Job, Progress, Shots};

impl Job {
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
struct Queue {
    done: Vec<Vec<Shots>>,
    /// What it last said, when its job was sent, and when to ask again.
    waiting: Option<(String, Instant, Instant)>,
    failure: Option<Error>,
}

impl Queue {
    /// Advances as far as it can without waiting.
    fn advance(&mut self, backend: &mut dyn Backend, jobs: &[Job]) -> Result<(), Error> {
        self.waiting = None;
        while let Some(job) = jobs.get(self.done.len()) {
            match backend.advance(job)? {
                Progress::Done(shots) if shots.len() == job.programs.len() => self.done.push(shots),
                Progress::Done(shots) => {
                    let name = backend.name();
                    let got = shots.len();
                    let sent = job.programs.len();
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

/// The shots of each program of each of a backend's jobs, or why it did not finish them.
pub type Finished = Result<Vec<Vec<Shots>>, Error>;

/// [`finish_each`], which fails if any backend does.
pub fn finish_all(
    work: &mut [(&mut dyn Backend, &[Job])],
    max_wait: Option<Duration>,
    waiting: &mut dyn FnMut(&str, Duration),
) -> Result<Vec<Vec<Vec<Shots>>>, Error> {
    let mut done = Vec::new();
    let mut failures = Vec::new();
    for finished in finish_each(work, max_wait, waiting)? {
        match finished {
            Ok(shots) => done.push(shots),
            Err(error) => failures.push(error),
        }
    }
    failures.into_iter().reduce(Error::and).map_or(Ok(done), Err)
}

/// Waits on several backends at once, while each runs its jobs one after another. If one fails,
/// the others still finish.
pub fn finish_each(
    work: &mut [(&mut dyn Backend, &[Job])],
    max_wait: Option<Duration>,
    waiting: &mut dyn FnMut(&str, Duration),
) -> Result<Vec<Finished>, Error> {
    let mut queues = Vec::new();
    for (backend, jobs) in work.iter_mut() {
        let mut queue = Queue { done: Vec::new(), waiting: None, failure: None };
        match queue.advance(*backend, jobs) {
            Err(
                error @ (Error::Refused(_)
                | Error::Declined(_)
                | Error::OverLimit(_)
                | Error::Interrupted),
            ) => return Err(error),
            advanced => queue.failure = advanced.err(),
        }
        queues.push(queue);
    }
    let deadline = max_wait.and_then(|most| Instant::now().checked_add(most));
    loop {
        let open = || queues.iter().filter_map(|queue| queue.waiting.as_ref());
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
            return Err(Error::Interrupted);
        }
        for (queue, (backend, jobs)) in queues.iter_mut().zip(work.iter_mut()) {
            if queue.waiting.as_ref().is_some_and(|(.., due)| *due <= Instant::now()) {
                queue.failure = queue.advance(*backend, jobs).err();
            }
        }
    }
    Ok(queues.into_iter().map(|queue| queue.failure.map_or(Ok(queue.done), Err)).collect())
}

const TICK: Duration = Duration::from_secs(1);
