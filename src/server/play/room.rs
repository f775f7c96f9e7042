//! One game. Changes take turns at its session, and each leaves a copy that anyone can read at once.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use ketboard_games::Side;
use ketboard_support::files;
use ketboard_workflows::{Error, Result, session::Session};
use serde::Serialize;
use tokio::{sync::watch, time::timeout};

use super::{Visit, seats::Seats};
use crate::server::{
    backends::{Backends, LeaveSignal},
    lanes::Lane,
    locked,
    refusal::{Refusal, Reply},
};

/// How long a request waits for news, or for its turn at the session.
pub const PATIENCE: Duration = Duration::from_secs(25);

/// What has become of the measurement that a move waits for.
#[derive(Clone, Serialize)]
#[serde(tag = "stage", rename_all = "lowercase")]
pub enum Job {
    Starting,
    /// Since a time in milliseconds, on the clock of [`Shown::version`].
    Waiting {
        status: String,
        since: u64,
    },
    Stuck {
        reason: String,
    },
}

#[derive(Clone)]
pub struct Shown {
    /// The time in milliseconds, so that it goes on rising after a restart.
    pub version: u64,
    session: Arc<Mutex<Session>>,
    pub job: Job,
    /// The side that asks to take a move back.
    pub(super) takeback: Option<Side>,
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

impl Shown {
    fn of(session: &Session) -> Self {
        // Odds that are worked out on demand are worked out before the copy, and so only once.
        session.squares();
        Self {
            version: now(),
            session: Mutex::new(session.copy()).into(),
            job: Job::Starting,
            takeback: None,
        }
    }

    pub fn read<T>(&self, reader: impl FnOnce(&Session) -> T) -> T {
        reader(&locked(&self.session))
    }

    pub fn session(&self) -> Session {
        self.read(Session::copy)
    }
}

pub struct Room {
    pub id: String,
    session: Arc<tokio::sync::Mutex<Session>>,
    pub(super) shown: watch::Sender<Shown>,
    pub(super) seats: Mutex<Seats>,
    pub(super) seats_path: PathBuf,
    pub(super) backends: Arc<Backends>,
    pub(super) leave: LeaveSignal,
    pub(super) driving: tokio::sync::Mutex<()>,
    seen: Mutex<Instant>,
}

impl Room {
    pub fn new(
        id: String,
        mut session: Session,
        (seats, seats_path): (Seats, PathBuf),
        backends: Arc<Backends>,
        backend: &str,
    ) -> Self {
        let leave = LeaveSignal::default();
        session.set_backends(backends.open(backend, &id, &leave).into());
        Self {
            id,
            shown: watch::Sender::new(Shown::of(&session)),
            session: Arc::new(session.into()),
            seats: seats.into(),
            seats_path,
            backends,
            leave,
            driving: Default::default(),
            seen: Instant::now().into(),
        }
    }

    pub fn save(&self) -> Result {
        self.session.blocking_lock().save_if_asked()?;
        Ok(files::write_json(&self.seats_path, &*locked(&self.seats))?)
    }

    pub fn unseen_for(&self) -> Duration {
        locked(&self.seen).elapsed()
    }

    pub fn visit(self: Arc<Self>, secret: &str) -> Option<Visit> {
        let seat = locked(&self.seats).find(secret)?.clone();
        *locked(&self.seen) = Instant::now();
        self.wake_if_idle();
        Some(Visit { room: self, seat })
    }

    /// Tells everyone who waits for news.
    pub(super) fn announce(&self, edit: impl FnOnce(&mut Shown)) {
        self.shown.send_modify(|shown| {
            let last = shown.version;
            edit(shown);
            shown.version = now().max(last + 1);
        });
    }

    /// Does some `work` on the session. If that fails in a measurement, the game is stuck there.
    pub(super) async fn change(
        self: &Arc<Self>,
        lane: Lane,
        work: impl FnOnce(&Self, &mut Session) -> Result + Send + 'static,
    ) -> Reply<()> {
        let turn = timeout(PATIENCE, self.session.clone().lock_owned()).await;
        let (mut session, room) =
            (turn.map_err(|_| Refusal::busy("the game is busy; try again"))?, self.clone());
        lane.run(move || {
            let done = work(&room, &mut session);
            if done.as_ref().is_err_and(Error::is_input) && !session.is_waiting() {
                return done;
            }
            let mut next = Shown::of(&session);
            let done = match done {
                Err(error) if session.is_waiting() => {
                    next.job = Job::Stuck { reason: Refusal::from(error).1 };
                    Ok(())
                }
                done => done,
            };
            room.announce(|shown| *shown = next);
            room.wake();
            done
        })
        .await
    }
}
