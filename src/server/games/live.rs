//! One game in memory. Changes take turns at its session, and each publishes a snapshot. A background
//! task makes the agents' moves and the measurements, which no request waits for.

use std::{
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use ketboard_games::{Side, Status};
use ketboard_support::{files, sync::locked};
use ketboard_workflows::{
    Error, Result,
    record::Record,
    refuse,
    session::{Event, Session},
};
use tokio::{
    sync::watch,
    time::{sleep_until, timeout},
};

use super::{
    seats::Seats,
    snapshot::{JobStatus, Offer, Proposal, Snapshot, now},
};
use crate::server::{
    agents::{FALLBACK_AGENT, offered_agent},
    backends::{Backends, CancelFlag},
    limits,
    refusal::{Refusal, Reply},
    workload::Workload,
};

/// How long a request waits for a change, or for its turn at the session.
pub const LONGEST_WAIT: Duration = Duration::from_secs(25);
/// An agent that answered at once would hide the move before its own.
const LEAST_MOVE_TIME: Duration = Duration::from_millis(700);
const ENGINE_TIME: Duration = Duration::from_secs(2);
/// Two agents play on only while someone watches.
const IDLE_LIMIT: Duration = Duration::from_secs(40);

pub struct LiveGame {
    pub id: String,
    session: Arc<tokio::sync::Mutex<Session>>,
    pub snapshot: watch::Sender<Snapshot>,
    pub seats: Mutex<Seats>,
    pub seats_path: PathBuf,
    pub backends: Arc<Backends>,
    pub cancel: CancelFlag,
    /// That of its next snapshot. Only a change may alter it.
    pub revision: AtomicU64,
    /// Held by its background task.
    advancing: tokio::sync::Mutex<()>,
    last_request: Mutex<Instant>,
}

impl LiveGame {
    pub fn new(
        id: String,
        mut session: Session,
        seats: Seats,
        seats_path: PathBuf,
        backends: Arc<Backends>,
        backend: &str,
    ) -> Self {
        let cancel = CancelFlag::default();
        let revision = now();
        session.set_backends(backends.open(backend, &id, &cancel).into());
        Self {
            id,
            snapshot: watch::Sender::new(Snapshot::of(&session, revision)),
            revision: revision.into(),
            session: Arc::new(session.into()),
            seats: seats.into(),
            seats_path,
            backends,
            cancel,
            advancing: Default::default(),
            last_request: Instant::now().into(),
        }
    }

    pub fn save(&self) -> Result {
        self.session.blocking_lock().save_if_asked()?;
        Ok(files::write_json(&self.seats_path, &*locked(&self.seats))?)
    }

    /// The key that opens the seat with this secret.
    pub fn key(&self, secret: &str) -> String {
        format!("{}{secret}", self.id)
    }

    pub fn has_moves(&self) -> bool {
        self.snapshot.borrow().read(|session| has_moves(session.as_record()))
    }

    pub fn idle_time(&self) -> Duration {
        locked(&self.last_request).elapsed()
    }

    /// Notes that someone is watching, so that its agents play on.
    pub fn touch(self: &Arc<Self>) {
        *locked(&self.last_request) = Instant::now();
        if self.advancing.try_lock().is_ok() {
            self.advance_in_background();
        }
    }

    /// Changes the snapshot, and tells everyone who waits for a new one.
    pub fn publish(&self, edit: impl FnOnce(&mut Snapshot)) {
        self.snapshot.send_modify(|snapshot| {
            let last = snapshot.version;
            edit(snapshot);
            snapshot.version = now().max(last + 1);
        });
    }

    /// Does some `work` on the session. If that fails in a measurement, the game is stuck there.
    pub async fn change(
        self: &Arc<Self>,
        workload: Workload,
        work: impl FnOnce(&Self, &mut Session) -> Result + Send + 'static,
    ) -> Reply<()> {
        let Ok(mut session) = timeout(LONGEST_WAIT, self.session.clone().lock_owned()).await else {
            return Err(Refusal::busy("the game is busy; try again"));
        };
        let game = self.clone();
        let change = move || {
            let done = work(&game, &mut session);
            if done.as_ref().is_err_and(Error::is_input) && !session.is_waiting() {
                return done;
            }
            let mut next = Snapshot::of(&session, game.revision.load(Ordering::SeqCst));
            let done = match done {
                Err(error) if session.is_waiting() => {
                    next.job = JobStatus::Stuck { reason: Refusal::from(error).message };
                    Ok(())
                }
                done => done,
            };
            game.publish(|snapshot| {
                // An offer of a draw stands while its own side moves, and lapses with the reply.
                let stands = |offer: &Offer| {
                    offer.proposal == Proposal::Draw
                        && next.revision == snapshot.revision
                        && session.status() == Status::Ongoing
                        && snapshot.read(Session::turn) == offer.side
                };
                next.offer = snapshot.offer.filter(stands);
                *snapshot = next;
            });
            // A background task that is just ending may have missed this change.
            game.advance_in_background();
            done
        };
        workload.run(change).await
    }

    /// Moves the game on while it is an agent's turn, or a measurement waits.
    fn advance_in_background(self: &Arc<Self>) {
        let game = self.clone();
        tokio::spawn(async move {
            let _alone = game.advancing.lock().await;
            while let Ok(true) = game.step().await {}
        });
    }

    /// Returns whether there was anything to do.
    async fn step(self: &Arc<Self>) -> Reply<bool> {
        let snapshot = self.snapshot.borrow().clone();
        if matches!(snapshot.job, JobStatus::Stuck { .. }) {
            return Ok(false);
        }
        if snapshot.read(Session::is_waiting) {
            let backend = snapshot.read(|session| session.as_record().backend.clone());
            let is_paid = backend.is_some_and(|name| self.backends.is_paid(&name));
            self.measure(if is_paid { Workload::Provider } else { Workload::Measurements }).await?;
            return Ok(true);
        }
        match snapshot.read(agent_to_move) {
            Some(name) if self.idle_time() < IDLE_LIMIT => {
                let played = self.play_agent(name, snapshot.session()).await;
                // Someone's own rules can fail, and the page must not say "thinking" for ever.
                if let Err(refusal) = &played
                    && snapshot.read(Session::own_game).is_some()
                    && self.snapshot.borrow().version == snapshot.version
                {
                    let reason = refusal.message.clone();
                    self.publish(|snapshot| snapshot.job = JobStatus::Stuck { reason });
                }
                played.map(|()| true)
            }
            _ => Ok(false),
        }
    }

    async fn measure(self: &Arc<Self>, workload: Workload) -> Reply<()> {
        self.change(workload, |game, session| {
            session.resume_observed(&mut |event| {
                if let Event::Waiting(status, elapsed) = event {
                    game.publish_waiting(status, elapsed);
                }
                Ok(())
            })
        })
        .await
    }

    fn publish_waiting(&self, status: &str, elapsed: Duration) {
        let is_known = match &self.snapshot.borrow().job {
            JobStatus::Waiting { status: known, .. } => known == status,
            _ => false,
        };
        if !is_known {
            let since = now().saturating_sub(elapsed.as_millis() as u64);
            self.publish(|snapshot| {
                snapshot.job = JobStatus::Waiting { status: status.into(), since }
            });
        }
    }

    /// The agent thinks on a copy, so that the game can be taken back meanwhile.
    async fn play_agent(self: &Arc<Self>, name: String, mut copy: Session) -> Reply<()> {
        let ready = tokio::time::Instant::now() + LEAST_MOVE_TIME;
        let choose = move || {
            let agent = offered_agent(&name, &copy).unwrap_or(FALLBACK_AGENT);
            let chosen = copy
                .choose_within(&agent, ENGINE_TIME)
                .or_else(|_| copy.choose_within(&FALLBACK_AGENT, ENGINE_TIME))?;
            Ok((chosen, copy.moves().to_vec()))
        };
        let (chosen, moves) = Workload::Agents.run(choose).await?;
        sleep_until(ready).await;
        self.change(Workload::Moves, move |_, session| {
            if session.moves() != moves
                || session.is_waiting()
                || session.status() != Status::Ongoing
            {
                return Ok(());
            }
            match chosen {
                Some(chosen) => session.start_move(&chosen),
                None => refuse("the agent has no move"),
            }
        })
        .await
    }
}

/// Whether anyone has played in a game, or begun to.
pub fn has_moves(record: &Record) -> bool {
    !record.moves.is_empty() || record.pending.is_some()
}

fn agent_to_move(session: &Session) -> Option<String> {
    if session.status() != Status::Ongoing || session.moves().len() >= limits::MOVES {
        return None;
    }
    let agents = &session.as_record().agents;
    let name = match session.turn() {
        Side::White => &agents.white,
        Side::Black => &agents.black,
    };
    name.clone().filter(|name| name != "human")
}
