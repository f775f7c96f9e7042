//! What can be seen of a position: its `view`, a move's `preview`, its `circuits`, how its
//! `measurements` came out, and the noise `lab`. All of them start from a [`Scene`].

pub mod circuits;
pub mod lab;
mod measurements;
mod past;
mod preview;
mod view;

use crate::{
    error::{Result, refuse},
    games::Side,
    session::Session,
};

/// A position, with nothing in its record that its viewer must not know.
pub struct Scene {
    session: Session,
    /// Whose board is drawn.
    viewer: Side,
    /// Whether the true state must stay on the server.
    is_secret: bool,
    /// The sides whose moves are offered.
    sides: Vec<Side>,
}

impl Scene {
    /// A position whose every move came from the page. It is drawn as its player would see it.
    pub fn of_setup(session: Session) -> Self {
        Self {
            viewer: session.game.player(),
            session,
            is_secret: false,
            sides: vec![Side::White, Side::Black],
        }
    }

    /// A game after `at` moves, for someone who plays these `sides`. A watcher knows what the blind side does.
    pub fn of_game(mut session: Session, sides: &[Side], at: Option<usize>) -> Result<Self> {
        let veiled = session.game.blind_side().filter(|blind| !sides.contains(&!*blind));
        let (viewer, mut sides) = (veiled.unwrap_or(!session.game.player()), sides.to_vec());
        match at {
            Some(at) if at > session.moves().len() => {
                return refuse("the game has fewer moves than that");
            }
            Some(at) if at < session.moves().len() => {
                let measurements = std::mem::take(&mut session.record.measurements);
                session = past::after(&session, at)?;
                session.record.measurements = measurements;
                sides.clear();
            }
            _ => {}
        }
        if veiled.is_some() {
            session.forget_secrets();
        }
        Ok(Self { session, viewer, is_secret: veiled.is_some(), sides })
    }

    fn may_move(&self) -> bool {
        self.sides.contains(&self.session.turn()) && self.session.record.pending.is_none()
    }

    /// The session, for what would show the truth.
    pub fn open_session(&self) -> Result<&Session> {
        if self.is_secret {
            refuse("that is hidden until the game ends")
        } else {
            Ok(&self.session)
        }
    }

    pub fn hint(&self) -> Result<Option<String>> {
        match crate::web::play::UNDERSTUDY.strategy().filter(|_| self.may_move()) {
            Some(strategy) => Ok(self.session.choice_of(strategy)),
            None => refuse("it is not your turn"),
        }
    }
}
