//! `ketboard play`

use std::{path::PathBuf, time::Duration};

use ketboard_games::{Side, Status, agents::Agent};
use ketboard_support::{files, format::duration, text::counted};
use ketboard_workflows::{
    Error, Result,
    play::{Match, PlayRequest},
    session::Event,
};
use serde_json::json;

use super::{
    explain, human,
    output::{self, Output, note, shell_word},
    position::{CollectingArgs, Setting},
    prompt::Prompt,
    stopping, waiting,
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
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    move_time: Duration,
    /// Save here after every move [default: the JSON record given with --file]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// At each measurement, show the circuit, the odds and what the bitstring means
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    collecting: CollectingArgs,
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
            Event::Waiting(status, elapsed) => waiting::show_status(status, elapsed),
            Event::FellBack(why) => note(why),
            _ if self.quiet => {}
            Event::Decided(decision) => {
                self.out.say(explain::decision(&decision, self.explain, self.out))?
            }
            Event::Played(number, side, text) => {
                self.out.say(format!("{number:>3}. {side} plays {text}"))?
            }
            Event::Told(story) => self.out.say(format!("     {story}"))?,
        }
        Ok(())
    }
}

pub fn run(args: Args, out: Output) -> Result {
    let setting = &args.setting;
    let request = PlayRequest {
        position: setting.position.position()?,
        measuring: setting.measuring.measuring(),
        collecting: args.collecting.collecting(),
        backend: setting.backend()?,
        fallback: setting.paid.fallback()?,
        white: args.white,
        black: args.black,
        move_time: args.move_time,
        save: args.save,
    };
    // Opening it starts its bots.
    stopping::exit_on_signal(|| {});
    let mut game = Match::open(&request, &setting.paid.paying.terms())?;
    let has_person = game.session().audience().is_some();
    let narrator =
        Narrator { out, explain: args.explain, quiet: out.json && !args.explain && !has_person };

    if !narrator.quiet {
        game.keep_stories()?;
    }

    stopping::watch_game(&mut game);
    let given = game.play_given_moves(&mut |event| narrator.tell(event));
    if given.as_ref().is_err_and(Error::is_input) {
        return given;
    }
    stopping::watch_game(&mut game);
    let played = given.and_then(|()| take_turns(&mut game, narrator));
    // A terminal that has hung up cannot be told how to go on.
    if let Err(error @ Error::Io(_)) = &played
        && !output::has_no_reader(error)
    {
        _ = game.save_somewhere();
    }
    if !matches!(played, Err(Error::DryRun(_))) {
        conclude(&mut game, played.is_ok(), out)?;
    }
    played
}

fn take_turns(game: &mut Match, narrator: Narrator) -> Result {
    let mut prompt = None;
    while game.play_agents(&mut |event| narrator.tell(event))? {
        if prompt.is_none() {
            narrator.out.say("Type a move, or `help`. Tab completes.")?;
        }
        if !human::take_turn(game, prompt.get_or_insert_with(Prompt::new), narrator)? {
            break;
        }
    }
    game.verify_merges(&mut |event| narrator.tell(event))
}

/// Shows where the game stands and, unless it is over, how to go on with it.
fn conclude(game: &mut Match, went_well: bool, out: Output) -> Result {
    // The command that goes on with an unsaved game would spell out its hidden moves.
    if game.session().has_secrets() && !game.session().moves().is_empty() {
        game.save_somewhere()?;
    }
    let session = game.session();
    let measurements = &session.as_record().measurements;
    let is_over = session.status() != Status::Ongoing;
    if out.json && (went_well || session.is_waiting()) {
        let mut fields = session.view(session.audience()).into_json();
        if !session.has_secrets() {
            fields.insert("measurements".into(), json!(measurements));
            fields.insert("seed".into(), session.first_seed().into());
        }
        out.print_json(&fields)?;
    } else if is_over {
        let rejected = measurements.iter().map(|own| own.rejected).fold(0, usize::saturating_add);
        out.say(format!(
            "\n{} {}, {}, {}.",
            session.view(session.audience().or(Some(Side::White))).text(out.screen),
            counted(session.moves().len(), "move"),
            counted(measurements.len(), "measurement"),
            counted(rejected, "rejected shot")
        ))?;
        let has_shots = measurements.iter().any(|own| own.circuit.is_some());
        if let Some(path) = session.save_path().filter(|_| has_shots && went_well) {
            note(format!(
                "To see what noise did: ketboard review {}",
                shell_word(&files::name(path))
            ));
        }
    }
    if is_over && went_well || session.save_path().is_some() && stopping::advise(true) {
        return Ok(());
    }
    let command = stopping::resuming_command(session.as_record(), session.save_path());
    note(format!("To go on: {command}"));
    Ok(())
}
