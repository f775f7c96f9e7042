//! Shares a run's games out among threads.

use std::{
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use ketboard_backends::{Backend, BackendName, Error as BackendError, Terms};
use ketboard_games::GameType;
use ketboard_support::{interrupt, sync::locked, text::quote};

use super::{
    SavedRun,
    referee::Referee,
    relay::{Message, Relay},
    schedule::Schedule,
    tally::Tally,
};
use crate::{
    backends::{self, BackendChain},
    error::{Error, Result, refuse},
    players::BotHost,
};

/// A thread takes about this long's worth of games at a time.
const SHARE_TIME: Duration = Duration::from_millis(20);
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

pub struct Runner<'a> {
    pub game: &'static GameType,
    /// The numbers of the games to have in each cell.
    pub games: Range<u64>,
    pub threads: usize,
    pub backend: Option<&'a BackendName>,
    pub bots: &'a BotHost,
    pub terms: &'a Terms,
}

struct Shared<'a> {
    run: &'a mut SavedRun,
    /// The games that no thread has taken, by cell. The next are last.
    waiting: Vec<(usize, Range<u64>)>,
}

impl Shared<'_> {
    /// Up to `most` games, or one if they are of another cell than `known`, whose pace may differ.
    fn take(&mut self, most: u64, known: usize) -> Option<(usize, Range<u64>)> {
        let (cell, games) = self.waiting.pop()?;
        let end = games.end.min(games.start.saturating_add(if cell == known { most } else { 1 }));
        if end < games.end {
            self.waiting.push((cell, end..games.end));
        }
        Some((cell, games.start..end))
    }
}

/// One thread's work: it takes games until there are none, or it is asked to stop.
fn work<'a>(mut referee: Referee<'a>, schedule: &'a Schedule, shared: &Mutex<Shared>) -> Result {
    let mut most = 1;
    let mut known = 0;
    while !interrupt::is_asked() {
        let Some((index, games)) = locked(shared).take(most, known) else { break };
        let began = Instant::now();
        let mut tally = Tally::default();
        let played = referee.play(&schedule.cells[index], games.clone(), &mut tally);
        let count = tally.games();
        most = if began.elapsed() < SHARE_TIME { count * 2 } else { count / 2 }.max(1);
        known = index;
        if count > 0 {
            let done = games.start..games.start + count;
            locked(shared).run.results[index].add([done], tally);
        }
        played?;
    }
    Ok(())
}

/// A simulator for each thread.
struct Simulators {
    each: Vec<BackendChain>,
    /// The one that they all relay to, if it must stay on the caller's thread.
    shared: Option<Box<dyn Backend>>,
}

impl Runner<'_> {
    fn open_simulator(&self, name: &BackendName) -> Result<Box<dyn Backend>> {
        if name.kind().capabilities().may_be_simulator {
            let backend = backends::open(name, self.terms)?;
            if !backend.is_paid() {
                return Ok(backend);
            }
        }
        let advice = if name.argument().starts_with("object:") {
            ". If that object costs nothing, pass it as `ketboard.Free(backend)`"
        } else {
            ""
        };
        refuse(format!(
            "only a simulator can decide so many games, such as sim or noisy:ibm_fez; not `{}`{advice}",
            quote(&name.to_string())
        ))
    }

    fn simulators(&self, threads: u64, caller: &Sender<Message>) -> Result<Simulators> {
        let mut simulators = Simulators { each: Vec::new(), shared: None };
        if let Some(name) =
            self.backend.filter(|name| name.kind().capabilities().needs_callers_thread)
        {
            simulators.shared = Some(self.open_simulator(name)?);
        }
        for _ in 0..threads {
            simulators.each.push(match (&mut simulators.shared, self.backend) {
                (Some(shared), _) => {
                    let relay: Box<dyn Backend> =
                        Box::new(Relay::to(&mut **shared, caller.clone())?);
                    relay.into()
                }
                (None, Some(name)) => self.open_simulator(name)?.into(),
                (None, None) => BackendChain::default(),
            });
        }
        Ok(simulators)
    }

    /// Plays the games that a run lacks. `watch` sees it several times a second.
    ///
    /// If it is interrupted, or a thread fails, the games under way are dropped. They may take long,
    /// and are simply played again.
    pub fn play(&self, run: &mut SavedRun, mut watch: impl FnMut(&SavedRun) -> Result) -> Result {
        let mut waiting = Vec::new();
        for (cell, results) in run.results.iter().enumerate() {
            waiting.extend(results.missing(&self.games).into_iter().map(|games| (cell, games)));
        }
        waiting.reverse();
        let left =
            waiting.iter().map(|(_, games)| games.end - games.start).fold(0, u64::saturating_add);
        let (caller, messages) = mpsc::channel();
        let mut simulators = self.simulators(left.clamp(1, self.threads as u64), &caller)?;
        let schedule = &run.schedule.clone();
        let shared = &Mutex::new(Shared { run, waiting });
        let stop = Arc::new(AtomicBool::new(false));
        let mut failure: Option<Error> = None;
        let mut note = |outcome: Result| {
            if let Err(error) = outcome {
                failure.get_or_insert(error);
                stop.store(true, Relaxed);
            }
        };

        std::thread::scope(|scope| {
            for backends in simulators.each {
                let referee = Referee::new(self.game, schedule, backends, self.bots);
                let caller = caller.clone();
                let stop = stop.clone();
                let spawned = std::thread::Builder::new().spawn_scoped(scope, move || {
                    let should_stop = move || stop.load(Relaxed);
                    let (outcome, _) =
                        interrupt::watching(should_stop, || work(referee, schedule, shared));
                    _ = caller.send(Message::Finished(outcome));
                });
                note(spawned.map(drop).map_err(Error::Io));
            }
            drop(caller);
            let mut reported = Instant::now();
            loop {
                match messages.recv_timeout(interrupt::POLL_INTERVAL) {
                    Ok(Message::Job(job, answer)) => {
                        if let Some(backend) =
                            simulators.shared.as_mut().filter(|_| !stop.load(Relaxed))
                        {
                            _ = answer.send(backend.advance(&job));
                        }
                    }
                    Ok(Message::Finished(outcome)) => note(outcome),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                note(BackendError::if_interrupted().map_err(Error::from));
                if reported.elapsed() >= BETWEEN_REPORTS {
                    note(watch(locked(shared).run));
                    reported = Instant::now();
                }
            }
        });
        failure.map_or(Ok(()), Err)
    }
}
