//! A position, with what its session says that the viewer may know.

use ketboard_games::{Side, Status};
use ketboard_workflows::{Result, record::Measured, refuse, session::Session};

use super::replay;
use crate::server::agents::FALLBACK_AGENT;

/// A position, and who is looking at it.
pub struct ViewedPosition {
    pub(super) session: Session,
    /// The game as it stands, if it has gone on since this position.
    later: Option<Session>,
    /// Whose board is drawn.
    pub(super) viewer: Side,
    /// Whether the true state must stay on the server.
    pub(super) is_secret: bool,
    /// The sides whose moves are offered.
    sides: Vec<Side>,
}

pub(super) fn may_move(session: &Session, sides: &[Side]) -> bool {
    sides.contains(&session.turn()) && !session.is_waiting() && session.status() == Status::Ongoing
}

impl ViewedPosition {
    /// A position whose every move came from the page. It is drawn as its player would see it.
    pub fn of_setup(session: Session) -> Self {
        Self {
            viewer: session.player(),
            later: None,
            session,
            is_secret: false,
            sides: vec![Side::White, Side::Black],
        }
    }

    /// A game after `at` moves, for someone who plays these `sides`.
    pub fn of_game(session: Session, sides: &[Side], at: Option<usize>) -> Result<Self> {
        let viewer = session.viewer_for(sides);
        let mut position = Self {
            viewer,
            is_secret: session.hides_from(Some(viewer)),
            sides: sides.to_vec(),
            ..Self::of_setup(session)
        };
        let length = position.session.moves().len();
        match at {
            Some(at) if at > length => return refuse("the game has fewer moves than that"),
            Some(at) if at < length => {
                let earlier = replay::after(&position.session, at)?;
                position.later = Some(std::mem::replace(&mut position.session, earlier));
                position.sides.clear();
            }
            _ => {}
        }
        Ok(position)
    }

    /// Those of the whole game.
    pub(super) fn measured(&self) -> &[Measured] {
        &self.later.as_ref().unwrap_or(&self.session).as_record().measurements
    }

    pub(super) fn may_move(&self) -> bool {
        may_move(&self.session, &self.sides)
    }

    /// The session, for what would show the truth.
    pub fn unless_secret(&self) -> Result<&Session> {
        if self.is_secret {
            refuse("that is hidden until the game ends")
        } else {
            Ok(&self.session)
        }
    }

    /// Why the viewer's piece on a square cannot move.
    pub fn obstacle(&self, square: &str) -> Result<String> {
        if self.may_move() {
            Ok(self.session.obstacle(square))
        } else {
            refuse("it is not your turn")
        }
    }

    pub fn hint(&self) -> Result<Option<String>> {
        match FALLBACK_AGENT.strategy() {
            Some(strategy) if self.may_move() => Ok(self.session.choice_of(strategy)),
            _ => refuse("it is not your turn"),
        }
    }
}
