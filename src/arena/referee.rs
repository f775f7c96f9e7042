//! Plays one game between two agents. All its random numbers come from its own seed.

use ketboard_backends::Terms;
use ketboard_circuits::text::quote;

use super::{Cell, Plan, tally::Played};
use crate::{
    agents::{Agent, Program, Strategy, moves_for, random::Scratch},
    error::{Error, Result, refuse},
    games::{State, Status, Turn},
    lineup::Lineup,
    seed::{Purpose, Seed},
    session::Session,
    table::{AnyGame, Row},
};

/// Jobs that one measurement may take to give a valid shot.
const JOBS: usize = 100;

/// Plays games on the bare state, with no text, history or circuit.
pub type QuickGames<'a> = Box<dyn FnMut([Strategy; 2], Seed, u32) -> Played + 'a>;

pub fn quick_games<S: State>(start: &S) -> QuickGames<'_> {
    let (mut state, mut scratch) = (start.clone(), Scratch::new());
    Box::new(move |strategies, seed, max_moves| {
        // Outcomes have a stream of their own, so an agent's thinking can neither see nor shift them.
        let [mut thinking, mut chance] =
            [Purpose::Agent, Purpose::Outcomes].map(|purpose| seed.stream(purpose, [0; 3]));
        let (mut played, is_random) =
            (Played::new(), strategies.map(|strategy| strategy == Strategy::RANDOM));
        state.clone_from(start);
        while played.moves < max_moves {
            let side = state.side();
            let choice = if is_random[side as usize] {
                scratch.random_move(&state, &mut thinking)
            } else {
                moves_for(&state, false, &mut scratch.moves);
                strategies[side as usize]
                    .choose_in(&state, &mut thinking)
                    .map(|chosen| (chosen, scratch.moves.len()))
            };
            let Some((chosen, choices)) = choice else { break };
            state.play(chosen);
            scratch.measure(&mut state, &mut chance);
            played.note(side, choices, state.event());
        }
        played.status =
            if let Turn::Over(status) = state.turn() { status } else { Status::Ongoing };
        played
    })
}

/// What one thread keeps from game to game: its simulator, and its bots' processes.
pub struct Referee<'a> {
    plan: &'a Plan,
    lineup: Lineup,
    programs: Vec<(&'a Agent, usize, Option<Program>)>,
}

impl<'a> Referee<'a> {
    pub fn new(plan: &'a Plan, terms: &Terms) -> Result<Self> {
        let mut lineup = Lineup::default();
        if let Some(name) = &plan.backend {
            let family = name.split(':').next().unwrap_or_default().trim().to_lowercase();
            let is_other =
                ["ibm", "ionq", "braket", "iqm", "bank", "manual"].contains(&family.as_str());
            let backend = (!is_other).then(|| ketboard_backends::open(name, terms)).transpose()?;
            let Some(simulator) = backend.filter(|backend| !backend.is_paid()) else {
                return refuse(format!(
                    "only a simulator can decide so many games, such as sim or noisy:ibm_fez; not `{}`",
                    quote(name)
                ));
            };
            lineup = Lineup::of(simulator);
        }
        Ok(Self { plan, lineup, programs: Vec::new() })
    }

    /// Plays some of a cell's games, and passes each on until that says to stop.
    pub fn play(
        &mut self,
        cell: &'a Cell,
        games: std::ops::Range<u64>,
        mut each: impl FnMut(u64, Played) -> bool,
    ) -> Result {
        let (plan, row) = (self.plan, Row::named(&self.plan.game)?);
        let start = row.start(&cell.options)?;
        let strategies = cell.agents[0].strategy().zip(cell.agents[1].strategy());
        let mut quick = strategies.filter(|_| plan.backend.is_none()).zip(start.quick_games());
        for game in games {
            let seed = Seed(plan.seed).for_game(game);
            let played = match &mut quick {
                Some((strategies, play)) => play((*strategies).into(), seed, plan.max_moves),
                None => self
                    .play_in_full(row, cell, seed)
                    .map_err(|error| error.within(format!("game {game}")))?,
            };
            if !each(game, played) {
                break;
            }
        }
        Ok(())
    }

    /// An agent that plays itself gets a process for each side.
    fn program(
        &mut self,
        agent: &'a Agent,
        copy: usize,
        game: &dyn AnyGame,
    ) -> Result<Option<&mut Program>> {
        if self.programs.iter().all(|known| (known.0, known.1) != (agent, copy)) {
            self.programs.push((
                agent,
                copy,
                agent.start(game, self.plan.move_time.unwrap_or_default())?,
            ));
        }
        Ok(self
            .programs
            .iter_mut()
            .find(|known| (known.0, known.1) == (agent, copy))
            .and_then(|known| known.2.as_mut()))
    }

    /// Plays through a session, as `play` does, for the sake of a bot or a simulator.
    fn play_in_full(&mut self, row: &'static Row, cell: &'a Cell, seed: Seed) -> Result<Played> {
        let session =
            Session::start(row, &cell.options)?.with_seed(seed.0).with_mode(self.plan.mode);
        let (mut session, mut played) =
            (session.with_lineup(std::mem::take(&mut self.lineup)), Played::new());
        let mut chance = seed.stream(Purpose::Outcomes, [0; 3]);
        for (.., program) in &mut self.programs {
            if let Some(Program::Bot(bot)) = program {
                bot.begin_game();
            }
        }
        while session.status() == Status::Ongoing && played.moves < self.plan.max_moves {
            let (side, choices) = (session.turn(), session.legal().len());
            let (agent, copy) = (
                &cell.agents[side as usize],
                side as usize * usize::from(cell.agents[0] == cell.agents[1]),
            );
            let program = self.program(agent, copy, &*session.game)?;
            let Some(chosen) = session.move_of(agent, program, |_| played.engine_failures += 1)?
            else {
                break;
            };
            if self.plan.backend.is_none() {
                session.play(&session.with_drawn_outcomes(&chosen, &mut chance)?)?;
            } else {
                let mut outcome = session.play(&chosen);
                for _ in 1..JOBS {
                    let Err(Error::NoValidShot(_)) = outcome else { break };
                    outcome = session.resume();
                }
                outcome?;
            }
            played.note(side, choices, session.game.event());
        }
        played.status = session.status();
        played.rejected_shots =
            session.record.measurements.iter().map(|measured| measured.rejected as u64).sum();
        played.forfeit = session.record.forfeit.map(|forfeit| (forfeit.side, forfeit.reason));
        self.lineup = session.lineup;
        Ok(played)
    }
}
