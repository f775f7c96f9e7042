//! Plays games between two agents. All of a game's random numbers come from its own seed.

use std::ops::Range;

use ketboard_backends::noise::NoisySimulator;
use ketboard_games::{
    AnyGame, GameType, Status,
    agents::{
        Agent,
        playout::{Playout, Streams},
    },
    faults,
};
use ketboard_support::interrupt;

use super::{
    schedule::{Cell, Schedule},
    tally::{Incidents, Tally},
};
use crate::{
    backends::BackendChain,
    error::{Error, Result},
    players::{AgentProcess, BotHost},
    seed::{Purpose, Seed},
    session::{Session, unobserved},
};

/// Jobs that one measurement may take to give a valid shot.
const MOST_JOBS: usize = 100;

/// What one thread keeps from game to game: its simulator, and its bots' processes.
pub struct Referee<'a> {
    game: &'static GameType,
    schedule: &'a Schedule,
    backends: BackendChain,
    bots: &'a BotHost,
    seats: Vec<Seat<'a>>,
}

struct Seat<'a> {
    agent: &'a Agent,
    /// An agent that plays itself gets a process for each side.
    copy: usize,
    process: Option<AgentProcess>,
}

impl<'a> Referee<'a> {
    pub fn new(
        game: &'static GameType,
        schedule: &'a Schedule,
        backends: BackendChain,
        bots: &'a BotHost,
    ) -> Self {
        Self { game, schedule, backends, bots, seats: Vec::new() }
    }

    /// Plays some of a cell's games in order, and counts each one that was not interrupted.
    pub fn play(&mut self, cell: &'a Cell, games: Range<u64>, tally: &mut Tally) -> Result {
        let schedule = self.schedule;
        let start = self.game.start(&cell.options).map_err(Error::Input)?;
        if let Some(scale) = cell.noise_scale {
            self.scale_noise(scale)?;
        }
        let strategies = cell.agents[0].strategy().zip(cell.agents[1].strategy());
        let mut quick = strategies.filter(|_| schedule.backend.is_none()).zip(start.quick_games());
        for number in games {
            let seed = Seed(schedule.seed).for_game(number);
            let played = match &mut quick {
                Some((strategies, play)) => {
                    let mut streams = Streams {
                        thinking: seed.stream(Purpose::Agent, [0; 3]),
                        outcomes: seed.stream(Purpose::Outcomes, [0; 3]),
                    };
                    let played = || play((*strategies).into(), &mut streams, schedule.max_moves);
                    faults::watching(played)
                        .map(|own| (own, Incidents::default()))
                        .map_err(Error::Input)
                }
                None => self.play_in_full(cell, seed),
            };
            let (playout, incidents) =
                played.map_err(|error| error.within(format!("game {number}")))?;
            if interrupt::is_asked() {
                break;
            }
            tally.count(number, &playout, incidents, &cell.agents);
        }
        Ok(())
    }

    fn scale_noise(&mut self, scale: f64) -> Result {
        let simulator = &mut self.backends.main;
        if let Some((device, noise)) = simulator.device()?.zip(simulator.noise()) {
            let name = simulator.name().to_owned();
            *simulator = Box::new(NoisySimulator::new(name, device, noise.with_scale(scale)));
        }
        Ok(())
    }

    fn process(
        &mut self,
        agent: &'a Agent,
        copy: usize,
        game: &dyn AnyGame,
    ) -> Result<Option<&mut AgentProcess>> {
        let known = self.seats.iter().position(|seat| seat.agent == agent && seat.copy == copy);
        let place = known.unwrap_or(self.seats.len());
        if known.is_none() {
            let move_time = self.schedule.move_time.unwrap_or_default();
            let process = AgentProcess::start(agent, game, move_time, self.bots)?;
            self.seats.push(Seat { agent, copy, process });
        }
        Ok(self.seats[place].process.as_mut())
    }

    /// Plays through a session, as `play` does, for the sake of a bot or a simulator.
    fn play_in_full(&mut self, cell: &'a Cell, seed: Seed) -> Result<(Playout, Incidents)> {
        let mut session = Session::start(self.game, &cell.options)?
            .with_seed(seed.0)
            .with_mode(self.schedule.mode)
            .with_tolerance(self.schedule.tolerance.unwrap_or_default());
        session.set_backends(std::mem::take(&mut self.backends));
        let mut playout = Playout::default();
        let mut incidents = Incidents::default();
        let mut outcomes = seed.stream(Purpose::Outcomes, [0; 3]);
        for seat in &mut self.seats {
            if let Some(AgentProcess::Bot(bot)) = &mut seat.process {
                bot.begin_game();
            }
        }
        while session.status() == Status::Ongoing && playout.moves < self.schedule.max_moves {
            let side = session.turn();
            let choices = session.legal().len();
            let agent = &cell.agents[side as usize];
            let copy = if cell.agents[0] == cell.agents[1] { side as usize } else { 0 };
            let process = self.process(agent, copy, session.game())?;
            let Some(chosen) =
                session.move_of(agent, process, |_| incidents.engine_failures += 1)?
            else {
                break;
            };
            if self.schedule.backend.is_none() {
                session.play(&session.with_drawn_outcomes(&chosen, &mut outcomes)?)?;
            } else {
                play_until_valid(&mut session, &chosen)?;
            }
            playout.count_move(side, choices, session.game().event());
        }
        playout.status = session.status();
        let record = session.as_record();
        playout.measurements = record.measurements.len() as u32;
        incidents.rejected_shots = record.measurements.iter().map(|own| own.rejected as u64).sum();
        incidents.forfeit = record.forfeit.clone();
        self.backends = session.take_backends();
        Ok((playout, incidents))
    }
}

/// Plays a move, and takes more shots for as long as none is valid.
fn play_until_valid(session: &mut Session, text: &str) -> Result {
    let mut played = session.play_observed(text, &mut unobserved);
    for _ in 1..MOST_JOBS {
        let Err(Error::NoValidShot(_)) = played else { break };
        played = session.resume_observed(&mut unobserved);
    }
    played
}
