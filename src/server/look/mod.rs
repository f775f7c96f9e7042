//! What can be seen of a position: its `view`, a move's `preview`, its `circuits`, how its
//! `measurements` came out, and the noise `lab`. All of them start from a [`Scene`].

pub mod circuits;
pub mod lab;
mod measurements;
mod past;
mod preview;
mod view;

use ketboard_games::Side;
use ketboard_workflows::{Result, record::Measured, refuse, session::Session};

use super::play::FALLBACK_AGENT;

/// A position, and who is looking at it.
pub struct Scene {
    session: Session,
    /// Those of the whole game, which may have gone on since this position.
    measurements: Vec<Measured>,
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
            viewer: session.player(),
            measurements: session.as_record().measurements.clone(),
            session,
            is_secret: false,
            sides: vec![Side::White, Side::Black],
        }
    }

    /// A game after `at` moves, for someone who plays these `sides`.
    pub fn of_game(session: Session, sides: &[Side], at: Option<usize>) -> Result<Self> {
        let viewer = session.viewer_for(sides);
        let mut scene = Self {
            viewer,
            is_secret: session.hides_from(Some(viewer)),
            sides: sides.to_vec(),
            ..Self::of_setup(session)
        };
        let length = scene.session.moves().len();
        match at {
            Some(at) if at > length => return refuse("the game has fewer moves than that"),
            Some(at) if at < length => {
                scene.session = past::after(&scene.session, at)?;
                scene.sides.clear();
            }
            _ => {}
        }
        Ok(scene)
    }

    fn may_move(&self) -> bool {
        self.sides.contains(&self.session.turn()) && !self.session.is_waiting()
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
        match FALLBACK_AGENT.strategy().filter(|_| self.may_move()) {
            Some(strategy) => Ok(self.session.choice_of(strategy)),
            None => refuse("it is not your turn"),
        }
    }
}
