//! `ketboard play`

use std::{path::PathBuf, time::Duration};

use ketboard_backends::{
    cloud::Name,
    journal::{Entry, Journal, Stage},
};
use ketboard_circuits::text::{counted, quote};
use serde_json::json;

use super::{
    explain,
    output::{Output, note},
    position::Setting,
    prompt::Prompt,
    saving, waiting,
};
use crate::{
    agents::{Agent, Kind, Program, Stockfish},
    error::{Error, Result, refuse},
    games::{Side, Status, object},
    lineup::Lineup,
    pictures,
    record::{Agents, Record},
    session::{Event, Session},
    table::AnyGame,
};

#[derive(clap::Args)]
pub struct Args {
    /// Who plays White: human, random, mcts[:ROLLOUTS], search[:TIME], stockfish[:LEVEL], cmd:COMMAND
    /// or classical:AGENT [default: human, unless the game's `player` is black]
    #[arg(long, value_name = "AGENT")]
    white: Option<Agent>,
    /// Who plays Black [default: search, or stockfish where it can play]
    #[arg(long, value_name = "AGENT")]
    black: Option<Agent>,
    /// How long a `cmd:` bot or a chess engine may take over a move
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = crate::format::duration)]
    move_time: Duration,
    /// Save here after every move [default: the JSON record given with --file]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// At each measurement, show the circuit, the odds and what the bitstring means
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    setting: Setting,
}

/// Tells what happens, in as much detail as was asked for.
#[derive(Clone, Copy)]
pub struct Narrator {
    pub out: Output,
    explain: bool,
    quiet: bool,
}

impl Narrator {
    pub fn tell(self, event: Event) -> Result {
        match event {
            Event::Waiting(status, elapsed) => waiting::show(status, elapsed),
            Event::Diverted(why) => note(why),
            _ if self.quiet => {}
            Event::Decided(decision) => {
                self.out.say(explain::decision(&decision, self.explain, self.out))?
            }
            Event::Played(number, side, text) => {
                self.out.say(format!("{number:>3}. {side} plays {text}"))?
            }
        }
        Ok(())
    }
}

pub struct Match {
    pub session: Session,
    pub agents: [Agent; 2],
    programs: [Option<Program>; 2],
    pub narrator: Narrator,
}

/// The agent that is given, else the record's, else the default.
fn agent(
    given: Option<Agent>,
    stored: Option<String>,
    side: Side,
    game: &dyn AnyGame,
) -> Result<Agent> {
    let (None, Some(name)) = (&given, stored) else {
        let opponent =
            || if game.as_chess(0.0).is_some() { Agent::STOCKFISH } else { Agent::SEARCH };
        return Ok(
            given.unwrap_or_else(|| if side == game.player() { Agent::HUMAN } else { opponent() })
        );
    };
    match name.parse().map_err(|cause| Error::Input(cause).within("the saved game's agent"))? {
        // A record is data, so it must not choose a command to run.
        Agent { kind: Kind::Command(_), .. } => refuse(format!(
            "the saved game's agent `{}` runs a command, so name it again with --{}",
            quote(&name),
            side.to_string().to_lowercase()
        )),
        agent => Ok(agent),
    }
}

/// The backends to play on: the one named, else the record's.
fn lineup(setting: &Setting, record: &Record) -> Result<Lineup> {
    let stored = record.backend.as_deref().unwrap_or("sim");
    // A record is data, so it must not choose a Python package to import.
    if setting.backend.is_none()
        && stored.contains('/')
        && Name::read(stored).is_ok_and(|name| name.to_string().starts_with("qiskit:"))
    {
        return refuse(format!(
            "the saved game's backend `{}` runs a Python package, so name it again with --backend",
            quote(stored)
        ));
    }
    let mut lineup = setting.paid.lineup(setting.backend.as_deref().unwrap_or(stored))?;
    let (Some(pending), false) = (&record.pending, setting.paid.paying.dry_run) else {
        return Ok(lineup);
    };
    let entries =
        Journal::existing()?.map(|journal| journal.entries_of(&pending.key)).transpose()?;
    let (own, mut live) = (Name::read(lineup.main.name()).ok(), entries.unwrap_or_default());
    live.retain(|entry| entry.state.stage != Stage::Ended);
    live.sort_by(|a, b| b.plan.created.total_cmp(&a.plan.created));
    let is_elsewhere =
        |entry: &Entry| own.as_ref().is_none_or(|own| !own.covers(&entry.plan.backend));
    if let Some(place) = live.iter().position(is_elsewhere) {
        match ketboard_backends::open(&live[place].plan.backend, &setting.paid.paying.terms()) {
            // The pending job last went to a stand-in for the game's own backend.
            holder if place == 0 && (setting.backend.is_none() || lineup.main.name() == stored) => {
                lineup.holder = Some(holder?)
            }
            Ok(left) => lineup.left = Some(left),
            Err(error) => {
                note(format!("warning: job {} cannot be cancelled: {error}", live[place].name()))
            }
        }
    }
    Ok(lineup)
}

pub fn run(args: Args, out: Output) -> Result {
    let Setting { position, measuring, paid, .. } = &args.setting;
    let mut opened = position.open(measuring)?;
    let Agents { white, black } = opened.session.record.agents.clone();
    let start = &*opened.session.game;
    let mut agents = [
        agent(args.white, white, Side::White, start)?,
        agent(args.black, black, Side::Black, start)?,
    ];
    let is_engine = |agent: &Agent| matches!(agent.kind, Kind::Stockfish(_));
    if agents.iter().any(is_engine) && !Stockfish::is_installed() && start.as_chess(0.0).is_some() {
        note("Stockfish is not installed, so ketboard's own search plays instead.");
        agents.iter_mut().filter(|agent| is_engine(agent)).for_each(|agent| *agent = Agent::SEARCH);
    }
    let programs =
        [agents[0].start(start, args.move_time)?, agents[1].start(start, args.move_time)?];
    opened.session.audience = [start.player(), !start.player()]
        .into_iter()
        .find(|&side| agents[side as usize].is_human());
    let lineup = lineup(&args.setting, &opened.session.record)?;
    let (dry_run, is_paid) = (paid.paying.dry_run, lineup.may_pay());
    let is_same = opened.session.record.backend.as_deref() == Some(lineup.main.name());
    opened.session = opened.session.with_lineup(lineup);
    if opened.session.is_veiled() && agents.iter().all(Agent::is_human) {
        note("Both players use this terminal, so it shows the true board on the opponent's turn.");
    } else if opened.session.is_veiled() && opened.session.lineup.main.name().starts_with("manual")
    {
        note(
            "`manual` shows the circuits and results of secret draws, so let someone else run those.",
        );
    }
    opened.session.record.agents =
        Agents { white: Some(agents[0].to_string()), black: Some(agents[1].to_string()) };

    let record = position.file.clone().filter(|path| opened.from_record && path.is_file());
    let save = args.save.clone().or(record.clone()).filter(|_| !dry_run);
    let narrator = Narrator {
        out,
        explain: args.explain,
        quiet: out.json && !args.explain && !agents.iter().any(Agent::is_human),
    };

    let start_saving = |session: &mut Session| {
        save.iter().try_for_each(|path| saving::make_room(path, record.as_deref()))?;
        session.autosave.clone_from(&save);
        session.save_if_asked()
    };
    // A game that may cost money is on disk before its first job. Any other touches no file until
    // all the input has been read and found good.
    if is_paid && !dry_run {
        let session = &mut opened.session;
        if !(is_same && session.record.pending.is_some()) && session.status() == Status::Ongoing {
            // Wrong credentials or a wrong name should not wait for the first measurement.
            session.lineup.main.device()?;
        }
        Journal::open()?.keep_limits(session.run_name(), paid.paying.terms().limits)?;
        start_saving(session)?;
        if session.autosave.is_none() {
            session.autosave = Some(saving::default_file(session)?);
            session.save_if_asked()?;
        }
        saving::prepare_for_interruption(session);
    }
    let given = opened.play_moves(&mut |event| match event {
        Event::Played(..) => Ok(()),
        other => narrator.tell(other),
    });
    if let Err(error @ Error::Input(_)) = given {
        return Err(error);
    }
    let mut game = Match { session: opened.session, agents, programs, narrator };
    if game.session.autosave.is_none() {
        start_saving(&mut game.session)?;
    }
    if game.session.autosave.is_some() || game.programs.iter().any(Option::is_some) {
        saving::prepare_for_interruption(&game.session);
    }
    let played = given.and_then(|()| game.play());
    if !matches!(played, Err(Error::DryRun(_))) {
        game.conclude(played.is_ok())?;
    }
    played
}

impl Match {
    fn play(&mut self) -> Result {
        let (narrator, mut prompt) = (self.narrator, None);
        self.session.resume_observed(&mut |event| narrator.tell(event))?;
        while self.session.status() == Status::Ongoing {
            let side = self.session.turn() as usize;
            if self.agents[side].is_human() {
                if prompt.is_none() {
                    narrator.out.say("Type a move, or `help`. Tab completes.")?;
                }
                if self.ask(prompt.get_or_insert_with(Prompt::new))? {
                    continue;
                }
                break;
            }
            let failed = |reason: &str| {
                note(format!("The chess engine failed, so search makes this move: {reason}."))
            };
            let Some(chosen) =
                self.session.move_of(&self.agents[side], self.programs[side].as_mut(), failed)?
            else {
                break;
            };
            self.session.play_observed(&chosen, &mut |event| narrator.tell(event))?;
        }
        Ok(())
    }

    /// Shows where the game stands and, unless it is over, how to go on with it.
    fn conclude(&mut self, went_well: bool) -> Result {
        // The command that goes on with an unsaved game would spell out its hidden moves.
        if self.session.is_veiled()
            && self.session.autosave.is_none()
            && !self.session.moves().is_empty()
        {
            self.session.autosave = Some(saving::default_file(&self.session)?);
            self.session.save_if_asked()?;
        }
        let (session, out) = (&self.session, self.narrator.out);
        let measurements = &session.record.measurements;
        let over = session.status() != Status::Ongoing;
        if out.json && (went_well || session.record.pending.is_some()) {
            let mut fields = session.json_for(session.audience);
            if !session.is_veiled() {
                fields
                    .extend(object(json!({"measurements": measurements, "seed": session.seed.0})));
            }
            out.print_json(&fields)?;
        } else if over {
            let viewer = session.audience.or(Some(Side::White));
            let (moves, rejected) = (
                counted(session.moves().len(), "move"),
                measurements
                    .iter()
                    .map(|measured| measured.rejected)
                    .fold(0, usize::saturating_add),
            );
            let tally = format!(
                "{moves}, {}, {}",
                counted(measurements.len(), "measurement"),
                counted(rejected, "rejected shot")
            );
            out.say(format!(
                "\n{} {tally}.",
                pictures::text::position(session, viewer, out.screen)
            ))?;
        }
        let is_advised = || session.autosave.is_some() && waiting::advise(true);
        if !over && !is_advised() {
            note(format!("To go on: ketboard play {}", saving::resuming_arguments(session)));
        }
        Ok(())
    }
}
