//! What one seat may see of a game, and do to it.

use std::sync::Arc;

use ketboard_circuits::compile::Mode;
use ketboard_games::{Side, Status};
use ketboard_support::{files, sync::locked};
use ketboard_workflows::{Result, record::Agents, refuse, session::Session};
use serde::Serialize;
use tokio::time::timeout;

use super::{
    live::{LONGEST_WAIT, LiveGame},
    seats::{Seat, secret},
    snapshot::{JobStatus, Offer, now},
};
use crate::server::{
    limits,
    position::{PositionView, ViewedPosition},
    refusal::{Refusal, Reply},
    workload::Workload,
};

/// What a key shows.
#[derive(Serialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum StateReply {
    Game(Box<GameState>),
    Invitation(Invitation),
}

/// A game as one seat sees it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameState {
    /// It rises with each change.
    version: u64,
    /// The server's clock, in milliseconds.
    now: u64,
    /// The sides that this seat plays.
    sides: Vec<Side>,
    /// Whether this seat made the game.
    maker: bool,
    /// Whether the two sides are people with a link each.
    apart: bool,
    /// The watchers' key.
    watch: String,
    /// Only the maker is told of these.
    invitations: Vec<OpenSeat>,
    offer: Option<Offer>,
    /// It changes whenever moves may have been taken back.
    revision: u64,
    /// Whether this seat has a move to take back.
    can_undo: bool,
    agents: Agents,
    backend: Option<String>,
    mode: Mode,
    /// There is one while a move waits for its measurement, or if the rules have failed an agent.
    job: Option<JobStatus>,
    view: PositionView,
}

/// A seat that has not been taken, and the key that takes it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct OpenSeat {
    side: Side,
    key: String,
}

/// All that an invitation shows until it is taken.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Invitation {
    version: u64,
    /// The game's name.
    invitation: String,
    sides: Vec<Side>,
}

/// A game, opened with the key of one of its seats.
#[derive(Clone)]
pub struct GameAccess {
    pub(super) game: Arc<LiveGame>,
    seat: Seat,
}

impl GameAccess {
    pub(super) fn open(game: Arc<LiveGame>, secret: &str) -> Reply<Self> {
        let seat = locked(&game.seats).find(secret)?.clone();
        game.touch();
        Ok(Self { game, seat })
    }

    fn sides(&self) -> Reply<Vec<Side>> {
        if self.seat.is_invitation {
            return Err(Refusal::forbidden("take the seat first"));
        }
        Ok(self.seat.sides.clone())
    }

    /// Its sides, for what a watcher may not do.
    pub(super) fn player_sides(&self) -> Reply<Vec<Side>> {
        let sides = self.sides()?;
        if sides.is_empty() {
            return Err(Refusal::forbidden("this link is only for watching"));
        }
        Ok(sides)
    }

    /// Whoever made a game between others can still choose its backend.
    fn is_maker(&self) -> bool {
        locked(&self.game.seats).seats.first().is_some_and(|first| first.secret == self.seat.secret)
    }

    /// Whose quota its paid shots come from. Only a player can spend those.
    pub fn account(&self) -> Reply<String> {
        self.player_sides()?;
        Ok(self.game.id.clone())
    }

    /// Loads the game after some of its moves, or as it stands, as this seat may see it.
    pub fn position_loader(
        &self,
        at: Option<usize>,
    ) -> Reply<impl FnOnce() -> Result<ViewedPosition> + use<>> {
        let sides = self.sides()?;
        let snapshot = self.game.snapshot.borrow().clone();
        Ok(move || ViewedPosition::of_game(snapshot.session(), &sides, at))
    }

    /// All that the page shows. Given the version that it has, this first waits for another.
    pub async fn state(&self, after: Option<u64>) -> Reply<StateReply> {
        let mut snapshots = self.game.snapshot.subscribe();
        _ = timeout(LONGEST_WAIT, snapshots.wait_for(|next| Some(next.version) != after)).await;
        let snapshot = snapshots.borrow().clone();
        let seats = locked(&self.game.seats).clone();
        let maker = self.is_maker();
        let now = now();
        let Self { game, seat } = self.clone();
        let source = snapshot.clone();
        let reply = move |session: &Session| {
            let record = session.as_record();
            if seat.is_invitation {
                return Ok(StateReply::Invitation(Invitation {
                    version: snapshot.version,
                    invitation: record.game.clone(),
                    sides: seat.sides,
                }));
            }
            let mut invitations = Vec::new();
            for other in &seats.seats {
                if maker
                    && other.is_invitation
                    && let Some(&side) = other.sides.first()
                {
                    invitations.push(OpenSeat { side, key: game.key(&other.secret) });
                }
            }
            Ok(StateReply::Game(Box::new(GameState {
                version: snapshot.version,
                now,
                sides: seat.sides.clone(),
                maker,
                apart: seats.are_apart(),
                watch: seats.seats.last().map(|last| game.key(&last.secret)).unwrap_or_default(),
                invitations,
                offer: snapshot.offer,
                revision: snapshot.revision,
                can_undo: session.undo_point_of(&seat.sides).is_some(),
                agents: record.agents.clone(),
                backend: record.backend.clone(),
                mode: record.mode,
                job: Some(snapshot.job).filter(|job| {
                    record.pending.is_some() || matches!(job, JobStatus::Stuck { .. })
                }),
                view: PositionView::of_game(session, &seat.sides),
            })))
        };
        Workload::Moves.run(move || source.read(reply)).await
    }

    /// Takes an invitation, and returns the seat's new key.
    pub async fn join(&self) -> Reply<String> {
        let game = self.game.clone();
        let invitation = self.seat.secret.clone();
        let work = move || {
            let mut seats = locked(&game.seats);
            let mut changed = seats.clone();
            let is_invited = |seat: &&mut Seat| seat.is_invitation && seat.secret == invitation;
            let Some(seat) = changed.seats.iter_mut().find(is_invited) else {
                return refuse("this seat has been taken");
            };
            seat.used_invitation = Some(std::mem::replace(&mut seat.secret, secret()));
            seat.is_invitation = false;
            let key = game.key(&seat.secret);
            files::write_json(&game.seats_path, &changed)?;
            *seats = changed;
            game.publish(|_| {});
            Ok(key)
        };
        Workload::Moves.run(work).await
    }

    /// Plays a move on the position after `at` moves.
    pub async fn play(&self, text: String, at: usize) -> Reply<()> {
        let sides = self.player_sides()?;
        let is_waiting = self.game.snapshot.borrow().read(Session::is_waiting);
        if is_waiting {
            return Ok(refuse("the last move still waits for its measurement")?);
        }
        self.game
            .change(Workload::Moves, move |_, session| {
                if session.is_waiting() {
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
                session.start_move(&text)
            })
            .await
    }

    /// Measures on this backend and in this mode from now on, leaving any queue.
    pub async fn measure_on(&self, backend: String, mode: Mode) -> Reply<()> {
        if !self.is_maker() {
            self.player_sides()?;
        }
        self.game.backends.check(&backend)?;
        let snapshot = self.game.snapshot.borrow().clone();
        let is_same = snapshot.read(|now| {
            now.as_record().backend.as_ref() == Some(&backend) && now.as_record().mode == mode
        });
        if is_same && !matches!(snapshot.job, JobStatus::Stuck { .. }) {
            return Ok(());
        }
        self.cancel_job_and_change(move |game, session| {
            session.switch_backend(game.backends.open(&backend, &game.id, &game.cancel), mode)
        })
        .await
    }

    pub(super) async fn cancel_job_and_change(
        &self,
        work: impl FnOnce(&LiveGame, &mut Session) -> Result + Send + 'static,
    ) -> Reply<()> {
        self.game.cancel.request();
        self.game
            .change(Workload::Provider, |game, session| {
                game.cancel.take();
                work(game, session)
            })
            .await
    }
}
