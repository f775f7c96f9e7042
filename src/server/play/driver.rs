//! Moves a game on while it is an agent's turn, or a measurement waits.

use std::{sync::Arc, time::Duration};

use ketboard_games::{
    Status,
    agents::{Agent, AgentKind, Algorithm, SearchLimit},
};
use ketboard_workflows::session::{Event, Session};
use tokio::time::{Instant, sleep_until};

use super::{
    Room,
    opening::offered,
    room::{Job, now},
};
use crate::server::{lanes::Lane, limits, refusal::Reply};

/// An agent that answered at once would hide the move before its own.
const LEAST_THOUGHT: Duration = Duration::from_millis(700);
const ENGINE_TIME: Duration = Duration::from_secs(2);
/// Two agents play on only while someone watches.
const UNWATCHED: Duration = Duration::from_secs(40);

/// What stands in for a chess engine that fails or has gone.
pub const FALLBACK_AGENT: Agent = Agent {
    kind: AgentKind::BuiltIn(Algorithm::Search(SearchLimit::Time(Duration::from_millis(300)))),
    classical: false,
};

fn agent_to_move(session: &Session) -> Option<String> {
    let agents = &session.as_record().agents;
    let name = [&agents.white, &agents.black][session.turn() as usize].clone();
    let can_move = session.status() == Status::Ongoing && session.moves().len() < limits::MOVES;
    name.filter(|name| can_move && name != "human")
}

impl Room {
    /// After a change, which a driver that is just leaving may have missed.
    pub(super) fn wake(self: &Arc<Self>) {
        let room = self.clone();
        tokio::spawn(async move {
            let _alone = room.driving.lock().await;
            while let Ok(true) = room.step().await {}
        });
    }

    pub(super) fn wake_if_idle(self: &Arc<Self>) {
        if self.driving.try_lock().is_ok() {
            self.wake();
        }
    }

    /// Returns whether there was anything to do.
    async fn step(self: &Arc<Self>) -> Reply<bool> {
        let shown = self.shown.borrow().clone();
        let (is_waiting, backend, agent) = shown.read(|session| {
            (
                session.is_waiting(),
                session.as_record().backend.clone().unwrap_or_default(),
                agent_to_move(session),
            )
        });
        match agent {
            _ if matches!(shown.job, Job::Stuck { .. }) => return Ok(false),
            _ if is_waiting => self.measure(Lane::for_job(self.backends.is_paid(&backend))).await?,
            Some(name) if self.unseen_for() < UNWATCHED => {
                self.think(name, shown.session()).await?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    async fn measure(self: &Arc<Self>, lane: Lane) -> Reply<()> {
        self.change(lane, |room, session| {
            session.resume_observed(&mut |event| {
                let Event::Waiting(status, elapsed) = event else { return Ok(()) };
                if !matches!(&room.shown.borrow().job, Job::Waiting { status: told, .. } if told == status) {
                    let since = now().saturating_sub(elapsed.as_millis() as u64);
                    room.announce(|shown| shown.job = Job::Waiting { status: status.into(), since });
                }
                Ok(())
            })
        })
        .await
    }

    /// Thinks on a copy, so that the game can be taken back meanwhile.
    async fn think(self: &Arc<Self>, name: String, mut copy: Session) -> Reply<()> {
        let ready = Instant::now() + LEAST_THOUGHT;
        let thought = Lane::Thinking.run(move || {
            let agent = offered(&name, &copy).unwrap_or(FALLBACK_AGENT);
            let chosen = copy
                .choose_within(&agent, ENGINE_TIME)
                .or_else(|_| copy.choose_within(&FALLBACK_AGENT, ENGINE_TIME))?;
            Ok((chosen, copy.moves().to_vec()))
        });
        let (chosen, moves) = thought.await?;
        sleep_until(ready).await;
        self.change(Lane::Moves, move |_, session| match chosen {
            _ if session.moves() != moves || session.is_waiting() => Ok(()),
            Some(chosen) => session.start_move(&chosen),
            None => ketboard_workflows::refuse("the agent has no move"),
        })
        .await
    }
}
