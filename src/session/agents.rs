//! What agents and services ask of a session: choices, and the odds of a move's outcomes.

use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value};

use super::Session;
use crate::{
    agents::{Agent, Program, Stockfish, Strategy, commonest, random::draw, spread_draws},
    error::{Error, Result, refuse},
    games::Status,
    record::Forfeit,
    seed::Purpose,
    table::AnyGame,
};

const MOST_OUTCOMES: usize = 100_000;
const MOVE_TIME: Duration = Duration::from_secs(10);

impl Session {
    fn thinking(&self) -> ChaCha8Rng {
        self.present_seed().stream(Purpose::Agent, [self.moves().len(), 0, 0])
    }

    pub(crate) fn choice_of(&self, strategy: Strategy) -> Option<String> {
        self.game
            .choose(strategy, &mut self.thinking())
            .filter(|_| self.status() == Status::Ongoing)
    }

    /// The move that an agent such as `search:5ms` would make. There is none if the game is over.
    pub fn choose(&mut self, agent: &str) -> Result<Option<String>> {
        let agent: Agent = agent.parse().map_err(Error::Input)?;
        if agent.is_human() {
            return refuse("`human` is no agent that can be asked; play the move itself");
        } else if self.status() != Status::Ongoing {
            return Ok(None);
        }
        let mut program = match self.programs.iter().position(|(own, _)| *own == agent) {
            Some(place) => Some(self.programs.swap_remove(place).1),
            None => agent.start(&*self.game, MOVE_TIME)?,
        };
        let chosen = self
            .asked(&agent, program.as_mut())
            .map_err(|why| Error::Backend(format!("{agent} failed: {why}")))?;
        self.programs.extend(program.map(|program| (agent, program)));
        Ok(chosen)
    }

    /// The move of an agent that is no person. There is none if it is a bot that has just forfeited.
    /// If its chess engine fails, search moves for it, and `failed` is told why.
    pub(crate) fn move_of(
        &mut self,
        agent: &Agent,
        program: Option<&mut Program>,
        failed: impl FnOnce(&str),
    ) -> Result<Option<String>> {
        let is_bot = matches!(program, Some(Program::Bot(_)));
        self.asked(agent, program).or_else(|reason| {
            if is_bot {
                self.record.forfeit = Some(Forfeit { side: self.turn(), reason });
                return self.save_if_asked().map(|()| None);
            }
            failed(&reason);
            Ok(self.choice_of(Strategy::SEARCH))
        })
    }

    /// An agent's move, or why its program gave none.
    fn asked(
        &self,
        agent: &Agent,
        program: Option<&mut Program>,
    ) -> Result<Option<String>, String> {
        match program {
            None => Ok(agent.strategy().and_then(|strategy| self.choice_of(strategy))),
            Some(Program::Stockfish(engine)) => self.ask_engine(engine),
            Some(Program::Bot(bot)) => {
                bot.choose(self.request(), &self.game.legal(agent.classical)).map(Some)
            }
        }
    }

    fn is_blind_turn(&self) -> bool {
        self.game.blind_side() == Some(self.turn())
    }

    /// What a bot is told: the position as the side to move may know it, and a `seed`.
    pub fn request(&self) -> Map<String, Value> {
        let mut request = self.json_for(Some(self.turn()));
        // It comes from the agents' stream, not from that of the outcomes.
        request.insert("seed".into(), self.thinking().random::<u32>().into());
        if !self.is_blind_turn() && !request.contains_key("fen") {
            request.extend(
                self.game.as_chess(0.0).map(|setup| ("fen".to_owned(), setup.to_string().into())),
            );
        }
        request
    }

    fn ask_engine(&self, engine: &mut Stockfish) -> Result<Option<String>, String> {
        let legal = self.legal();
        if legal.len() < 2 {
            return Ok(legal.into_iter().next());
        }
        let draws = spread_draws(&mut self.thinking()).take(if self.is_blind_turn() {
            usize::MAX
        } else {
            1
        });
        let votes = draws
            .filter_map(|draw| self.game.as_chess(draw))
            .map(|setup| engine.choose(&setup, &legal));
        votes.collect::<Result<_, _>>().map(commonest)
    }

    /// The game after one move, as far as its first measurement, and the move's own text.
    pub(crate) fn after(&self, text: &str) -> Result<(Box<dyn AnyGame>, String)> {
        let (mut game, canonical) = (self.game.copy(), self.one_move(text)?);
        game.play(&canonical).map_err(super::moves::refusal(text))?;
        Ok((game, canonical))
    }

    /// A move with outcomes drawn from the exact odds. No backend has a part in them.
    pub(crate) fn with_drawn_outcomes(&self, text: &str, rng: &mut ChaCha8Rng) -> Result<String> {
        let (mut game, mut text) = self.after(text)?;
        while let Some(measurement) = game.measurements().first() {
            let drawn = draw(
                &measurement.outcomes.iter().map(|outcome| outcome.chance).collect::<Vec<_>>(),
                rng,
            );
            text = format!("{text}@{}", measurement.outcomes[drawn].name);
            game.resolve(drawn);
        }
        Ok(text)
    }

    /// Each way that a move can come out, as the move with its outcomes, and its exact chance.
    pub fn outcomes(&self, text: &str) -> Result<Vec<(String, f64)>> {
        let (game, text) = self.after(text)?;
        let (mut open, mut ways) = (vec![(game, text, 1.0)], Vec::new());
        while let Some((game, text, chance)) = open.pop() {
            let Some(measurement) = game.measurements().into_iter().next() else {
                ways.push((text, chance));
                continue;
            };
            for (place, outcome) in measurement.outcomes.iter().enumerate().rev() {
                let mut next = game.copy();
                next.resolve(place);
                open.push((next, format!("{text}@{}", outcome.name), chance * outcome.chance));
            }
            if ways.len() + open.len() > MOST_OUTCOMES {
                return refuse(format!(
                    "the move has more than the limit of {MOST_OUTCOMES} outcomes"
                ));
            }
        }
        Ok(ways)
    }
}
