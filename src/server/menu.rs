//! The games, backends and devices that the page can offer.

use std::collections::BTreeMap;

use ketboard_circuits::Device;
use ketboard_games::{About, GAMES, GameType};
use ketboard_workflows::{Result, session::Session};
use serde::Serialize;

use super::{
    agents::{AGENTS, offered_agent},
    backends::Backends,
    limits, own_games,
};

/// All that a visitor can choose from.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Menu {
    games: Vec<MenuGame>,
    backends: Vec<MenuBackend>,
    devices: Vec<&'static str>,
    most_shots: usize,
    /// The largest values that this server takes for some options.
    option_limits: BTreeMap<&'static str, u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MenuGame {
    #[serde(flatten)]
    about: &'static About,
    /// The name and label of each agent that can play it.
    agents: Vec<(&'static str, &'static str)>,
    /// Whether one side must not see the true board.
    secret: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MenuBackend {
    name: String,
    paid: bool,
}

impl MenuGame {
    fn of(game: &'static GameType) -> Result<Self> {
        let start = Session::of(game)?;
        let agents = AGENTS.into_iter().filter(|(name, _)| offered_agent(name, &start).is_some());
        Ok(Self {
            about: start.about(),
            agents: agents.collect(),
            secret: start.blind_side().is_some(),
        })
    }
}

impl Menu {
    pub fn new(backends: &Backends) -> Result<Self> {
        let backend = |name: &str| MenuBackend { name: name.into(), paid: backends.is_paid(name) };
        Ok(Self {
            games: own_games::offered()
                .iter()
                .copied()
                .chain(GAMES)
                .map(MenuGame::of)
                .collect::<Result<_>>()?,
            backends: backends.names().map(backend).collect(),
            devices: Device::built_in_names().collect(),
            most_shots: limits::SHOTS,
            option_limits: limits::OPTIONS.into(),
        })
    }
}
