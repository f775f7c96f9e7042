//! One game. Changes take turns at its session, and each leaves a copy that anyone can read at once.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use ketboard_circuits::compile::Mode;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

use super::seats::{Seat, Seats, secret};
use crate::{
    error::{Result, refuse},
    files,
    games::{Side, Status},
    lineup::Lineup,
    session::Session,
    web::{
        backends::{Backends, Exit},
        lanes::Lane,
        limits, locked,
        look::Scene,
        refusal::{Refusal, Reply},
    },
};

/// How long a request waits for news, or for its turn at the session.
const PATIENCE: Duration = Duration::from_secs(25);

/// What has become of the measurement that a move waits for.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(tag = "stage", rename_all = "lowercase")]
pub enum Job {
    #[default]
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
    takeback: Option<Side>,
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
    seats: Mutex<Seats>,
    seats_path: PathBuf,
    pub(super) backends: Arc<Backends>,
    exit: Exit,
    pub(super) driving: Arc<tokio::sync::Mutex<()>>,
    seen: Mutex<Instant>,
}

impl Room {
    pub fn new(
        id: String,
        session: Session,
        (seats, seats_path): (Seats, PathBuf),
        backends: Arc<Backends>,
        backend: &str,
    ) -> Self {
        let exit = Exit::default();
        let session = session.with_lineup(Lineup::of(backends.open(backend, &id, &exit)));
        Self {
            id,
            shown: watch::Sender::new(Shown::of(&session)),
            session: Arc::new(session.into()),
            seats: seats.into(),
            seats_path,
            backends,
            exit,
            driving: Arc::default(),
            seen: Instant::now().into(),
        }
    }

    pub fn save(&self) -> Result {
        self.session.blocking_lock().save_if_asked()?;
        files::write_json(&self.seats_path, &*locked(&self.seats))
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
            if matches!(done, Err(crate::Error::Input(_))) && session.record.pending.is_none() {
                return done;
            }
            let mut next = Shown::of(&session);
            let done = match (done, &session.record.pending) {
                (Err(error), Some(_)) => {
                    next.job = Job::Stuck { reason: Refusal::from(error).1 };
                    Ok(())
                }
                (done, _) => done,
            };
            room.announce(|shown| *shown = next);
            room.wake();
            done
        })
        .await
    }
}

/// Someone at a game, in one of its seats.
#[derive(Clone)]
pub struct Visit {
    pub room: Arc<Room>,
    seat: Seat,
}

impl Visit {
    fn sides(&self) -> Reply<Vec<Side>> {
        match &self.seat {
            Seat { is_invitation: true, .. } => Err(Refusal::forbidden("take the seat first")),
            Seat { sides, .. } => Ok(sides.clone()),
        }
    }

    fn player(&self) -> Reply<Vec<Side>> {
        Some(self.sides()?)
            .filter(|sides| !sides.is_empty())
            .ok_or(Refusal::forbidden("this link is only for watching"))
    }

    /// Whoever made a game between others can still choose its backend.
    fn is_maker(&self) -> bool {
        locked(&self.room.seats).seats.first().is_some_and(|first| first.secret == self.seat.secret)
    }

    /// Whose quota its paid shots come from. Only a player can spend those.
    pub fn account(&self) -> Reply<String> {
        self.player().map(|_| self.room.id.clone())
    }

    /// The game after some of its moves, or as it stands, as this seat may see it.
    pub fn scene(&self, at: Option<usize>) -> Reply<impl FnOnce() -> Result<Scene> + use<>> {
        let (sides, shown) = (self.sides()?, self.room.shown.borrow().clone());
        Ok(move || Scene::of_game(shown.session(), &sides, at))
    }

    /// All that the page shows. Given the version that it has, this first waits for another.
    pub async fn state(&self, after: Option<u64>) -> Reply<Value> {
        let mut news = self.room.shown.subscribe();
        _ = timeout(PATIENCE, news.wait_for(|shown| Some(shown.version) != after)).await;
        let (shown, seat, seats) =
            (news.borrow().clone(), self.seat.clone(), locked(&self.room.seats).clone());
        let key = |seat: &Seat| format!("{}{}", self.room.id, seat.secret);
        let is_maker = self.is_maker();
        let invitations = seats.seats.iter().filter(|other| other.is_invitation && is_maker);
        let mut state = json!({
            "version": shown.version,
            "now": now(),
            "sides": seat.sides,
            "maker": is_maker,
            "apart": seats.are_apart(),
            "watch": seats.seats.last().map(key),
            "invitations": invitations.map(|seat| json!({"side": seat.sides.first(), "key": key(seat)})).collect::<Value>(),
            "takeback": shown.takeback,
        });
        let work = move || {
            let session = shown.session();
            let record = &session.record;
            if seat.is_invitation {
                return Ok(
                    json!({"version": shown.version, "invitation": record.game, "sides": seat.sides}),
                );
            }
            (state["agents"], state["backend"], state["mode"]) =
                (json!(record.agents), json!(record.backend), json!(record.mode));
            state["job"] = json!(record.pending.as_ref().map(|_| &shown.job));
            state["view"] = Scene::of_game(session, &seat.sides, None)?.view();
            Ok(state)
        };
        Lane::Moves.run(work).await
    }

    /// Takes an invitation, and returns the seat's new key.
    pub async fn join(&self) -> Reply<String> {
        let (room, invitation) = (self.room.clone(), self.seat.secret.clone());
        Lane::Moves
            .run(move || {
                let (mut seats, new) = (locked(&room.seats), secret());
                let mut changed = seats.clone();
                let Some(seat) = changed
                    .seats
                    .iter_mut()
                    .find(|seat| seat.is_invitation && seat.secret == invitation)
                else {
                    return refuse("this seat has been taken");
                };
                (seat.secret, seat.is_invitation) = (new.clone(), false);
                files::write_json(&room.seats_path, &changed)?;
                *seats = changed;
                room.announce(|_| {});
                Ok(format!("{}{new}", room.id))
            })
            .await
    }

    /// Plays a move on the position after `at` moves. `sim` measures it at once, and any other backend later.
    pub async fn play(&self, text: String, at: usize) -> Reply<()> {
        let sides = self.player()?;
        let is_waiting = self.room.shown.borrow().read(|session| session.record.pending.is_some());
        if is_waiting {
            return Ok(refuse("the last move still waits for its measurement")?);
        }
        self.room
            .change(Lane::Moves, move |_, session| {
                if session.record.pending.is_some() {
                    return Ok(());
                } else if session.moves().len() != at {
                    return refuse("the game has moved on");
                } else if session.status() == Status::Ongoing && !sides.contains(&session.turn()) {
                    return refuse("it is not your turn");
                } else if at >= limits::MOVES {
                    return refuse(format!(
                        "this server plays at most {at} moves of a game; save it to go on elsewhere"
                    ));
                }
                // Only the canonical move is played, so that nobody chooses their own outcome.
                session.begin(&session.one_move(&text)?)?;
                session.save_if_asked()?;
                if session.lineup.main.name() == "sim" { session.resume() } else { Ok(()) }
            })
            .await
    }

    /// Goes back to this seat's last move. Between two links, the other side must ask for it too.
    pub async fn undo(&self) -> Reply<()> {
        let (mut sides, asked) = (self.player()?, self.room.shown.borrow().takeback);
        if locked(&self.room.seats).are_apart() {
            match asked.filter(|side| !sides.contains(side)) {
                Some(asker) => sides = vec![asker],
                None => {
                    self.room.announce(|shown| shown.takeback = sides.first().copied());
                    return Ok(());
                }
            }
        }
        let point = move |session: &Session| {
            session
                .undo_point_of(&sides)
                .map_or_else(|| refuse("there is no move to take back"), Ok)
        };
        // A place in a queue is not given up for nothing.
        self.room.shown.borrow().read(&point)?;
        self.interrupt(move |_, session| session.take_back(point(session)?)).await
    }

    /// Measures on this backend and in this mode from now on, leaving any queue.
    pub async fn measure_on(&self, backend: String, mode: Mode) -> Reply<()> {
        if !self.is_maker() {
            self.player()?;
        }
        self.room.backends.check(&backend)?;
        let shown = self.room.shown.borrow().clone();
        let is_same = shown
            .read(|now| (now.record.backend.as_ref(), now.record.mode) == (Some(&backend), mode));
        if is_same && !matches!(shown.job, Job::Stuck { .. }) {
            return Ok(());
        }
        self.interrupt(move |room, session| {
            if (session.lineup.main.name(), session.record.mode) != (&backend, mode) {
                session
                    .record
                    .pending
                    .iter()
                    .for_each(|pending| session.lineup.main.abandon(&pending.key));
                session.lineup = Lineup::of(room.backends.open(&backend, &room.id, &room.exit));
                (session.record.backend, session.record.mode) = (Some(backend), mode);
            }
            session.save_if_asked()
        })
        .await
    }

    async fn interrupt(
        &self,
        work: impl FnOnce(&Room, &mut Session) -> Result + Send + 'static,
    ) -> Reply<()> {
        self.room.exit.set(true);
        self.room
            .change(Lane::Queue, |room, session| {
                room.exit.set(false);
                work(room, session)
            })
            .await
    }
}
