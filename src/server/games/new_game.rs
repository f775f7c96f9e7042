//! A new game as the page asks for it.

use ketboard_circuits::compile::Mode;
use ketboard_games::{Side, agents::Agent};
use ketboard_support::text::quote;
use ketboard_workflows::{Result, refuse, session::Session};
use serde::Deserialize;

use super::seats::{Seat, Seats};
use crate::server::{agents::offered_agent, setup::Setup};

/// Starts a game. Each side is `human` for someone at this screen, `guest` for someone with a link,
/// or an agent.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewGameRequest {
    #[serde(flatten)]
    setup: Setup,
    white: String,
    black: String,
    pub backend: String,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    mode: Mode,
}

impl NewGameRequest {
    fn sides_played_by(&self, role: &str) -> Vec<Side> {
        let players = [(Side::White, &self.white), (Side::Black, &self.black)];
        players.into_iter().filter(|(_, player)| *player == role).map(|(side, _)| side).collect()
    }

    /// The game, and its seats with its maker's first.
    pub fn start(self) -> Result<(Session, Seats)> {
        let hosts = self.sides_played_by("human");
        let guests = self.sides_played_by("guest");
        let mut session = self.setup.replay()?.with_mode(self.mode);
        session.keep_stories()?;
        if hosts.len() == 2 && session.blind_side().is_some() {
            return refuse(
                "one side must not see the other's board, so this game needs a link each",
            );
        }
        let stored = |name: &str| match name {
            "human" | "guest" => Ok(Agent::HUMAN.to_string()),
            _ if offered_agent(name, &session).is_some() => Ok(name.to_owned()),
            _ => refuse(format!(
                "this server does not offer the agent `{}` for this game",
                quote(name)
            )),
        };
        session.set_agents([stored(&self.white)?, stored(&self.black)?]);
        let mut seats = vec![Seat::new(hosts)];
        seats.extend(guests.into_iter().map(Seat::invitation));
        Ok((session, Seats::new(seats)))
    }
}
