//! Agents that are other programs: someone's own `bot`, or `stockfish`. Each runs as a `process`.

mod bot;
mod process;
mod stockfish;

use std::{sync::Arc, time::Duration};

use bot::Bot;
use ketboard_games::{
    AnyGame,
    agents::{Agent, AgentKind},
};
pub use process::stop_bots;
pub(crate) use stockfish::Stockfish;
pub use stockfish::is_stockfish_installed;

use crate::error::{Error, Result, refuse};

/// How long a bot or a chess engine may take over a move, unless the user says otherwise.
pub const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(10);

/// Takes each line that a bot writes to its standard error.
pub type BotLog = Arc<dyn Fn(&str) + Send + Sync>;

/// How bots are started.
#[derive(Clone, Default)]
pub struct BotHost {
    /// The command that runs an agent `python:NAME`, given NAME as one more argument.
    pub function_command: Option<Vec<String>>,
    /// Without it, bots write to this process's own standard error.
    pub log: Option<BotLog>,
}

/// An agent's own process.
pub(crate) enum AgentProcess {
    Bot(Bot),
    Stockfish(Stockfish),
}

impl AgentProcess {
    /// Starts an agent's process for a game, if it needs one.
    pub fn start(
        agent: &Agent,
        game: &dyn AnyGame,
        move_time: Duration,
        host: &BotHost,
    ) -> Result<Option<Self>> {
        let bot = |words, name: &str| Bot::start(words, name, move_time, host.log.clone());
        Ok(Some(match &agent.kind {
            AgentKind::Human | AgentKind::BuiltIn(_) => return Ok(None),
            _ if move_time.is_zero() => {
                let cause = format!("`{agent}` would have no time to move");
                return Err(Error::of_setting(cause, "move_time", "must be more than 0"));
            }
            // The command is split into words as a shell would split it, but no shell runs it.
            AgentKind::Command(command) => {
                Self::Bot(bot(shlex::split(command).unwrap_or_default(), command)?)
            }
            AgentKind::Function(name) => {
                let Some(mut words) = host.function_command.clone() else {
                    return refuse(format!("`{agent}` is a function, so only Python can give it"));
                };
                words.push(name.clone());
                Self::Bot(bot(words, name)?)
            }
            AgentKind::Stockfish(_) if game.as_chess(0.0).is_none() => {
                return refuse(
                    "`stockfish` plays only the games whose moves are those of chess; try `search`",
                );
            }
            AgentKind::Stockfish(level) => Self::Stockfish(Stockfish::start(*level, move_time)?),
        }))
    }
}
