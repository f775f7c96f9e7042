//! `ketboard play`

use std::path::{Path, PathBuf};

use ketboard_circuits::text::counted;
use serde_json::json;

use super::{
    board, explain,
    output::{Output, keep_aside, note},
    position::Setting,
    prompt::Prompt,
};
use crate::{
    agents::{Agent, Strategy},
    error::{Error, Result, refuse},
    files,
    games::{Side, Status},
    record::{Agents, Record},
    session::{Event, Session},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    setting: Setting,
    /// Who plays White: human or random [default: human]
    #[arg(long, value_name = "AGENT")]
    white: Option<Agent>,
    /// Who plays Black [default: random]
    #[arg(long, value_name = "AGENT")]
    black: Option<Agent>,
    /// Save here after every move [default: the JSON record given with --file]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// At each measurement, show the circuit, the odds and what the bitstring means
    #[arg(long)]
    explain: bool,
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
            Event::Waiting(status) => note(status),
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
    pub narrator: Narrator,
}

pub fn run(args: Args, out: Output) -> Result {
    let Setting { position, backend, measuring } = &args.setting;
    let opened = position.open(measuring)?;
    let Agents { white, black } = opened.session.record.agents.clone();
    let agent = |given: Option<Agent>, stored: Option<String>, default: Agent| match (given, stored)
    {
        (None, Some(name)) => {
            name.parse().map_err(|cause| Error::Input(cause).within("the saved game's agent"))
        }
        (given, _) => Ok(given.unwrap_or(default)),
    };
    let agents = [
        agent(args.white, white, Agent::Human)?,
        agent(args.black, black, Agent::Program(Strategy::Random))?,
    ];
    let backend = backend.clone().or(opened.session.record.backend.clone());
    let mut opened = opened.on_backend(backend.as_deref())?;
    opened.session.record.agents =
        Agents { white: Some(agents[0].to_string()), black: Some(agents[1].to_string()) };

    let record = position.file.clone().filter(|path| opened.from_record && path.is_file());
    let save = args.save.or(record.clone());
    let narrator = Narrator {
        out,
        explain: args.explain,
        quiet: out.json && !args.explain && !agents.contains(&Agent::Human),
    };

    // No file is touched until all the input has been read and found good.
    let given = opened.play_moves(&mut |event| match event {
        Event::Played(..) => Ok(()),
        other => narrator.tell(other),
    });
    if let Err(error @ Error::Input(_)) = given {
        return Err(error);
    }
    let mut game = Match { session: opened.session, agents, narrator };
    save.iter().try_for_each(|path| make_room(path, record.as_deref()))?;
    game.session.autosave = save;
    game.session.save_if_asked()?;
    let played = given.and_then(|()| game.play());
    game.conclude(played.is_ok())?;
    played
}

/// Sees that saving to `target` loses nothing. The game's `own` record may be replaced, another
/// game's is first copied aside, and any other file is refused.
pub fn make_room(target: &Path, own: Option<&Path>) -> Result {
    let is_own = own.is_some_and(|own| own.canonicalize().ok() == target.canonicalize().ok());
    if is_own || !target.is_file() {
        return Ok(());
    }
    if !files::read_text(target).is_ok_and(|text| text.is_empty() || Record::is_meant_by(&text)) {
        let name = files::name(target);
        return refuse(format!(
            "{name} holds move text or something else that is not a saved game; name another file to save to"
        ));
    }
    keep_aside(target)
}

impl Match {
    fn play(&mut self) -> Result {
        let (narrator, mut prompt) = (self.narrator, None);
        self.session.resume_observed(&mut |event| narrator.tell(event))?;
        while self.session.status() == Status::Ongoing {
            let Agent::Program(strategy) = &self.agents[self.session.turn() as usize] else {
                if prompt.is_none() {
                    narrator.out.say("Type a move, or `help`. Tab completes.")?;
                }
                if self.ask(prompt.get_or_insert_with(Prompt::new))? {
                    continue;
                }
                break;
            };
            let Some(chosen) = self.session.choose(strategy) else { break };
            self.session.play_observed(&chosen, &mut |event| narrator.tell(event))?;
        }
        Ok(())
    }

    /// Shows where the game stands and, unless it is over, how to go on with it.
    fn conclude(&self, went_well: bool) -> Result {
        let (session, out) = (&self.session, self.narrator.out);
        let measurements = &session.record.measurements;
        let over = session.status() != Status::Ongoing;
        if out.json && (went_well || session.record.pending.is_some()) {
            let mut fields = session.to_json();
            fields.extend([
                ("measurements".to_owned(), json!(measurements)),
                ("seed".to_owned(), json!(session.seed.0)),
            ]);
            out.print_json(&fields)?;
        } else if over {
            let viewer = (self.agents[0] != Agent::Human && self.agents[1] == Agent::Human)
                .then_some(Side::Black);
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
            out.say(format!("\n{} {tally}.", board::position(session, viewer, out)))?;
        }
        if !over {
            note(format!("To go on: ketboard play {}", resuming_arguments(session)));
        }
        Ok(())
    }
}

fn resuming_arguments(session: &Session) -> String {
    let record = &session.record;
    let mut words = vec![record.game.clone()];
    if let Some(path) = &session.autosave {
        words = vec!["--file".to_owned(), files::name(path)];
    } else {
        words.extend(
            record
                .options
                .iter()
                .flat_map(|(name, value)| ["-o".to_owned(), format!("{name}={value}")]),
        );
        words.extend(
            record
                .moves
                .iter()
                .cloned()
                .chain(record.pending.as_ref().map(|pending| pending.text_so_far())),
        );
        let named = [
            ("--white", &record.agents.white),
            ("--black", &record.agents.black),
            ("--backend", &record.backend),
        ];
        words.extend(
            named
                .into_iter()
                .filter_map(|(flag, name)| Some([flag.to_owned(), name.clone()?]))
                .flatten(),
        );
    }
    let quoted = |word: &String| match word
        .chars()
        .all(|c| c.is_alphanumeric() || "-_=@+:,./".contains(c))
    {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
