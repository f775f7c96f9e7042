//! What one seat may see of a game, and do to it.

use std::sync::Arc;

use ketboard_circuits::compile::Mode;
use ketboard_games::{Side, Status};
use ketboard_support::files;
use ketboard_workflows::{Result, refuse, session::Session};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    room::{Job, PATIENCE, Room, now},
    seats::{Seat, secret},
};
use crate::server::{
    lanes::Lane,
    limits, locked,
    look::Scene,
    refusal::{Refusal, Reply},
};

/// Someone at a game, in one of its seats.
#[derive(Clone)]
pub struct Visit {
    pub(super) room: Arc<Room>,
    pub(super) seat: Seat,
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
            let record = session.as_record();
            if seat.is_invitation {
                return Ok(
                    json!({"version": shown.version, "invitation": record.game, "sides": seat.sides}),
                );
            }
            state["agents"] = json!(record.agents);
            state["backend"] = json!(record.backend);
            state["mode"] = json!(record.mode);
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

    /// Plays a move on the position after `at` moves.
    pub async fn play(&self, text: String, at: usize) -> Reply<()> {
        let sides = self.player()?;
        let is_waiting = self.room.shown.borrow().read(Session::is_waiting);
        if is_waiting {
            return Ok(refuse("the last move still waits for its measurement")?);
        }
        self.room
            .change(Lane::Moves, move |_, session| {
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
        let is_same = shown.read(|now| {
            now.as_record().backend.as_ref() == Some(&backend) && now.as_record().mode == mode
        });
        if is_same && !matches!(shown.job, Job::Stuck { .. }) {
            return Ok(());
        }
        self.interrupt(move |room, session| {
            session.switch_backend(room.backends.open(&backend, &room.id, &room.leave), mode)
        })
        .await
    }

    async fn interrupt(
        &self,
        work: impl FnOnce(&Room, &mut Session) -> Result + Send + 'static,
    ) -> Reply<()> {
        self.room.leave.set(true);
        self.room
            .change(Lane::Queue, |room, session| {
                room.leave.set(false);
                work(room, session)
            })
            .await
    }
}
