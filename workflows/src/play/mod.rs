//! Whole games. A [`Match`] has two players and a saved file; `recovery` finds the job that it was
//! waiting for, `saving` sees that it replaces nothing, and a [`Backup`] keeps it if it has no file.
//! A [`GameService`] has one game after another, for a program that makes the moves.

mod backup;
mod recovery;
mod saving;
mod service;

use std::{path::PathBuf, time::Duration};

pub use backup::Backup;
use ketboard_backends::{BackendKind, BackendName, Terms};
use ketboard_games::{
    Side, Status,
    agents::{Agent, AgentKind},
};
use ketboard_support::{files::FileLock, text::quote};
pub use service::{GameService, NewGame};

use crate::{
    cloud,
    error::{Error, Remedy, Result, refuse},
    outputs::wait_for_lock,
    players::{AgentProcess, BotHost, DEFAULT_MOVE_TIME},
    position::{self, Opened},
    record::Concession,
    request::{Collecting, Measuring, Position},
    session::{Event, Session},
};

/// A game to play, or to go on with. What is not given is taken from the saved game.
#[derive(Clone, Debug)]
pub struct PlayRequest {
    /// Where it begins.
    pub position: Position,
    /// How its measurements are made.
    pub measuring: Measuring,
    /// What it collects for a review.
    pub collecting: Collecting,
    /// What decides them. The default is `sim`.
    pub backend: Option<BackendName>,
    /// What decides them when that has no result in time.
    pub fallback: Option<BackendName>,
    /// Who plays White. By default a person takes the game's usual side.
    pub white: Option<Agent>,
    /// Who plays Black.
    pub black: Option<Agent>,
    /// How long a bot or a chess engine may take over a move.
    pub move_time: Duration,
    /// Where to save after every move. The default is the saved game that it begins from.
    pub save: Option<PathBuf>,
}

impl PlayRequest {
    /// With every default.
    pub fn new(position: Position) -> Self {
        Self {
            position,
            measuring: Measuring::default(),
            collecting: Collecting::default(),
            backend: None,
            fallback: None,
            white: None,
            black: None,
            move_time: DEFAULT_MOVE_TIME,
            save: None,
        }
    }
}

/// A game between two agents, either of which may be a person.
pub struct Match {
    opened: Opened,
    /// White and Black.
    agents: [Agent; 2],
    processes: [Option<AgentProcess>; 2],
    /// The file that the user means it to be saved to.
    wanted_file: Option<PathBuf>,
    /// The claim on that file, until the session has its own.
    wanted_lock: Option<FileLock>,
    /// The saved game that it came from, which it may replace.
    own_file: Option<PathBuf>,
    terms: Terms,
}

/// The agent that is given, else the record's, else the default.
fn agent_for(side: Side, given: Option<&Agent>, session: &Session) -> Result<Agent> {
    let stored = &session.as_record().agents;
    let (stored, setting) = match side {
        Side::White => (&stored.white, "white"),
        Side::Black => (&stored.black, "black"),
    };
    let name = match (given, stored) {
        (Some(agent), _) => return Ok(agent.clone()),
        (None, Some(name)) => name,
        (None, None) if side == session.player() => return Ok(Agent::HUMAN),
        (None, None) if session.is_chess() => return Ok(Agent::STOCKFISH),
        (None, None) => return Ok(Agent::SEARCH),
    };
    match name.parse().map_err(|cause| Error::Input(cause).within("the saved game's agent"))? {
        // A record is data, so it must not choose a command to run.
        Agent { kind: AgentKind::Command(_), .. } => {
            let cause = format!("the saved game's agent `{}` runs a command", quote(name));
            Err(Error::Input(cause).with_remedy(Remedy::NameAgain(setting)))
        }
        agent => Ok(agent),
    }
}

fn agents_for(request: &PlayRequest, session: &Session, terms: &Terms) -> Result<[Agent; 2]> {
    let agents = [
        agent_for(Side::White, request.white.as_ref(), session)?,
        agent_for(Side::Black, request.black.as_ref(), session)?,
    ];
    if !session.is_chess() || agents.iter().all(|agent| session.suits(agent)) {
        return Ok(agents);
    }
    terms.user.tell("Stockfish is not installed, so ketboard's own search plays instead.");
    Ok(agents.map(|agent| if session.suits(&agent) { agent } else { Agent::SEARCH }))
}

impl Match {
    /// Opens the position, the agents and the backends, and plays nothing yet.
    ///
    /// A game that may cost money is then on disk, before its first job. Any other touches no file
    /// until [`Match::play_given_moves`] has found all the input good.
    ///
    /// If another process is playing in the same file, this waits for it to finish.
    pub fn open(request: &PlayRequest, terms: &Terms) -> Result<Self> {
        // The lock comes first, or what is read could be out of date.
        let target = request.save.as_deref().or(request.position.file.as_deref());
        let target = target.filter(|_| !terms.dry_run);
        let lock = target.map(|path| wait_for_lock(path, terms)).transpose()?;
        let mut opened = position::open(&request.position, &request.measuring)?;
        let session = &mut opened.session;
        session.collect(request.collecting)?;
        let agents = agents_for(request, session, terms)?;
        let start = |agent| {
            AgentProcess::start(agent, session.game(), request.move_time, &BotHost::default())
        };
        let processes = [start(&agents[0])?, start(&agents[1])?];
        let sides = [session.player(), !session.player()];
        session.set_audience(sides.into_iter().find(|&side| agents[side as usize].is_human()));
        session.set_agents(agents.each_ref().map(Agent::to_string));

        let backends = recovery::backends_for(request, session.as_record(), terms)?;
        let may_pay = backends.may_pay() && !terms.dry_run;
        let waits_there = session.as_record().waiting_job().is_some()
            && session.as_record().backend.as_deref() == Some(backends.main.name());
        if session.as_record().evidence.verify && backends.main.kind() == Some(BackendKind::Bank) {
            return Err(Error::of_setting(
                "a bank has no shots of merges",
                "verify",
                "needs another backend",
            ));
        }
        if request.collecting.verify && session.merge_event().is_none() {
            terms.user.tell(&format!("{} has no merges to verify.", session.about().name));
        }
        session.set_backends(backends);

        let own_file =
            request.position.file.clone().filter(|path| opened.is_record && path.is_file());
        let wanted_file = request.save.clone().or(own_file.clone()).filter(|_| !terms.dry_run);
        let wanted_lock = lock.filter(|_| wanted_file.is_some());
        let terms = terms.clone();
        let mut game =
            Self { opened, agents, processes, wanted_file, wanted_lock, own_file, terms };
        game.warn_of_leaks();
        if let Some(note) = game.session().idle_backend_note() {
            game.terms.user.tell(&note);
        }
        if may_pay {
            game.prepare_to_pay(waits_there)?;
        }
        Ok(game)
    }

    fn warn_of_leaks(&mut self) {
        let session = &mut self.opened.session;
        if !session.has_secrets() {
            return;
        }
        let kind = session.backends_mut().main.kind();
        if self.agents.iter().all(Agent::is_human) {
            self.terms.user.tell(
                "Both players use this terminal, so it shows the true board on the opponent's turn.",
            );
        } else if kind.is_some_and(|kind| kind.capabilities().needs_terminal) {
            self.terms.user.tell(
                "`manual` shows the circuits and results of secret draws, so let someone else run those.",
            );
        }
    }

    /// `waits_there` says that its next job is already with its backend.
    fn prepare_to_pay(&mut self, waits_there: bool) -> Result {
        let session = &mut self.opened.session;
        session.forecast_in_quote(&self.agents);
        if !waits_there && session.status() == Status::Ongoing {
            // Wrong credentials or a wrong name should not wait for the first measurement.
            session.backends_mut().main.device()?;
        }
        // A journal that has never heard of a waiting game must not take it for a new one.
        if !session.may_have_paid() {
            cloud::keep_limits(session.run_name(), self.terms.limits)?;
        }
        self.start_saving()?;
        self.save_somewhere()
    }

    /// The game as it stands.
    pub fn session(&self) -> &Session {
        &self.opened.session
    }

    /// See [`Session::keep_stories`].
    pub fn keep_stories(&mut self) -> Result {
        self.opened.session.keep_stories()
    }

    /// Gives the game up for the side to move.
    pub fn resign(&mut self) -> Result {
        let session = &mut self.opened.session;
        session.concede(Concession::resignation(session.turn()))
    }

    /// Who plays a side.
    pub fn agent(&self, side: Side) -> &Agent {
        &self.agents[side as usize]
    }

    /// Plays the moves of the request's position. The observer hears only of their measurements.
    pub fn play_given_moves(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let played = self.opened.play_moves(&mut |event| match event {
            Event::Played(..) | Event::Told(_) => Ok(()),
            other => observe(other),
        });
        if !played.as_ref().is_err_and(Error::is_input) && self.session().save_path().is_none() {
            self.start_saving()?;
        }
        played
    }

    /// Plays on until the game is over or a person is to move. Returns whether a person is.
    pub fn play_agents(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result<bool> {
        self.play_given_moves(observe)?;
        let session = &mut self.opened.session;
        session.resume_observed(observe)?;
        while session.status() == Status::Ongoing {
            let side = session.turn() as usize;
            if self.agents[side].is_human() {
                return Ok(true);
            }
            let engine_failed = |reason: &str| {
                let note = format!("The chess engine failed, so search makes this move: {reason}.");
                self.terms.user.tell(&note);
            };
            let process = self.processes[side].as_mut();
            let Some(chosen) = session.move_of(&self.agents[side], process, engine_failed)? else {
                break;
            };
            session.play_observed(&chosen, observe)?;
        }
        Ok(false)
    }

    /// Runs the merges that are to be verified, and that no job has carried. Call it when play stops.
    pub fn verify_merges(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        self.opened.session.verify_merges_observed(observe)
    }

    /// Plays what a person has typed.
    pub fn play(&mut self, text: &str, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        if self.agent(self.session().turn()).classical && self.session().is_quantum_move(text) {
            return refuse("you are limited to classical moves");
        }
        self.opened.session.play_observed(text, observe)
    }

    /// Goes back to the last position in which a person was to move, and returns how many moves
    /// that took back.
    pub fn undo(&mut self) -> Result<usize> {
        let session = self.session();
        let mut sides = vec![Side::White, Side::Black];
        sides.retain(|&side| self.agent(side).is_human());
        if session.has_secrets() && !session.is_secret_turn() {
            sides = vec![session.turn()];
        }
        let Some(kept) = session.undo_point_of(&sides) else {
            return refuse("you have no move to take back");
        };
        let taken = session.moves().len() - kept;
        self.opened.session.take_back(kept)?;
        Ok(taken)
    }
}
