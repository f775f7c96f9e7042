//! Asks an agent for its move.

use std::time::Duration;

use ketboard_backends::Error as BackendError;
use ketboard_games::{
    Status,
    agents::{Agent, AgentKind, Strategy, commonest, random::draw, spread_draws},
    faults,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value};

use super::Session;
use crate::{
    error::{Error, Result, refuse},
    players::{AgentProcess, BotHost, DEFAULT_MOVE_TIME, Stockfish, is_stockfish_installed},
    record::Forfeit,
    seed::Purpose,
};

pub(super) fn while_thinking(fault: String) -> Error {
    Error::Input(format!("the rules failed in a line that was being tried out: {fault}"))
}

impl Session {
    fn thinking(&self) -> ChaCha8Rng {
        self.present_seed().stream(Purpose::Agent, [self.moves().len(), 0, 0])
    }

    /// The move of a built-in agent, from what the side to move knows.
    pub fn choice_of(&self, strategy: Strategy) -> Option<String> {
        if self.status() != Status::Ongoing {
            return None;
        }
        self.game.choose(strategy, &mut self.thinking())
    }

    /// Whether its moves are those of chess, so that a chess engine could play it.
    pub(crate) fn is_chess(&self) -> bool {
        self.game.as_chess(0.0).is_some()
    }

    /// Whether an agent can play this game on this machine.
    pub fn suits(&self, agent: &Agent) -> bool {
        !matches!(agent.kind, AgentKind::Stockfish(_))
            || self.is_chess() && is_stockfish_installed()
    }

    /// The move that an agent such as `search:5ms` would make. There is none if the game is over.
    pub fn choose(&mut self, agent: &str) -> Result<Option<String>> {
        self.choose_within(&agent.parse().map_err(Error::Input)?, DEFAULT_MOVE_TIME)
    }

    /// [`Session::choose`], where a bot or a chess engine has this long.
    pub fn choose_within(&mut self, agent: &Agent, move_time: Duration) -> Result<Option<String>> {
        if agent.is_human() {
            return refuse("`human` is no agent that can be asked; play the move itself");
        }
        if self.status() != Status::Ongoing {
            return Ok(None);
        }
        let mut process = match self.processes.iter().position(|(own, _)| own == agent) {
            Some(place) => Some(self.processes.swap_remove(place).1),
            None => AgentProcess::start(agent, &*self.game, move_time, &BotHost::default())?,
        };
        let chosen = faults::watching(|| self.ask_agent(agent, process.as_mut()))
            .map_err(while_thinking)?
            .map_err(|why| Error::Backend(format!("{agent} failed: {why}")))?;
        if let Some(process) = process {
            self.processes.push((agent.clone(), process));
        }
        Ok(chosen)
    }

    /// The move of an agent that is no person. There is none if it is a bot that has just forfeited.
    /// If its chess engine fails, search moves for it, and `engine_failed` is told why.
    pub(crate) fn move_of(
        &mut self,
        agent: &Agent,
        process: Option<&mut AgentProcess>,
        engine_failed: impl FnOnce(&str),
    ) -> Result<Option<String>> {
        let is_bot = matches!(process, Some(AgentProcess::Bot(_)));
        let answer = faults::watching(|| self.ask_agent(agent, process));
        // An agent that was cut short has neither chosen nor failed.
        BackendError::if_interrupted()?;
        match answer.map_err(while_thinking)? {
            Ok(chosen) => Ok(chosen),
            Err(reason) if is_bot => {
                self.record.forfeit = Some(Forfeit { side: self.turn(), reason });
                self.save_if_asked()?;
                Ok(None)
            }
            Err(reason) => {
                engine_failed(&reason);
                Ok(self.choice_of(Strategy::SEARCH))
            }
        }
    }

    /// An agent's move, or why its process gave none.
    fn ask_agent(
        &self,
        agent: &Agent,
        process: Option<&mut AgentProcess>,
    ) -> Result<Option<String>, String> {
        match process {
            None => Ok(agent.strategy().and_then(|strategy| self.choice_of(strategy))),
            Some(AgentProcess::Stockfish(engine)) => self.ask_engine(engine),
            Some(AgentProcess::Bot(bot)) => {
                bot.choose(self.request(), &self.game.legal(agent.classical)).map(Some)
            }
        }
    }

    fn is_blind_turn(&self) -> bool {
        self.game.blind_side() == Some(self.turn())
    }

    /// What a bot is told: the position as the side to move may know it, and a `seed`.
    pub fn request(&self) -> Map<String, Value> {
        let mut request = self.view(Some(self.turn())).into_json();
        // It comes from the agents' stream, not from that of the outcomes.
        request.insert("seed".into(), self.thinking().random::<u32>().into());
        if !self.is_blind_turn()
            && !request.contains_key("fen")
            && let Some(setup) = self.game.as_chess(0.0)
        {
            request.insert("fen".into(), setup.to_string().into());
        }
        request
    }

    fn ask_engine(&self, engine: &mut Stockfish) -> Result<Option<String>, String> {
        let legal = self.legal();
        if legal.len() < 2 {
            return Ok(legal.into_iter().next());
        }
        let worlds = if self.is_blind_turn() { usize::MAX } else { 1 };
        let votes = spread_draws(&mut self.thinking())
            .take(worlds)
            .filter_map(|draw| self.game.as_chess(draw))
            .map(|setup| engine.choose(&setup, &legal));
        votes.collect::<Result<_, _>>().map(commonest)
    }

    /// A move with outcomes drawn from the exact odds. No backend has a part in them.
    pub(crate) fn with_drawn_outcomes(&self, text: &str, rng: &mut ChaCha8Rng) -> Result<String> {
        let (mut game, mut text) = self.after(text)?;
        while let Some(measurement) = game.measurements().first() {
            let odds: Vec<f64> = measurement.outcomes.iter().map(|own| own.chance).collect();
            let drawn = draw(&odds, rng);
            text = format!("{text}@{}", measurement.outcomes[drawn].name);
            game.resolve(drawn);
        }
        Ok(text)
    }
}
