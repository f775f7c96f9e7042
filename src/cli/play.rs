//! `ketboard play`

use std::path::{Path, PathBuf};

use ketboard_circuits::text::{counted, suggestion};
use serde_json::json;

use super::{
    board, explain, games,
    output::{Output, complain, keep_aside, note},
    position::Setting,
    prompt::Prompt,
};
use crate::{
    agents::{Agent, Strategy},
    error::{Error, Result, refuse},
    files,
    format::table,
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

const COMMANDS: [(&str, &str); 6] = [
    ("moves", "list the legal moves; `moves c3` lists those from c3"),
    ("board", "show the board again"),
    ("undo", "take back your last move and any reply"),
    ("save", "`save FILE` saves now and after every move"),
    ("help", "show this"),
    ("quit", "stop, as Ctrl-D does"),
];

/// Tells what happens, in as much detail as was asked for.
#[derive(Clone, Copy)]
struct Narrator {
    out: Output,
    explain: bool,
    quiet: bool,
}

impl Narrator {
    fn tell(self, event: Event) -> Result {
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

struct Table {
    session: Session,
    agents: [Agent; 2],
    narrator: Narrator,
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
    let given = match opened.has_moves() {
        true => opened.play_moves(&mut |event| {
            if matches!(event, Event::Played(..)) { Ok(()) } else { narrator.tell(event) }
        }),
        false => Ok(()),
    };
    if let Err(error @ Error::Input(_)) = given {
        return Err(error);
    }
    let mut table = Table { session: opened.session, agents, narrator };
    save.iter().try_for_each(|path| make_room(path, record.as_deref()))?;
    table.session.autosave = save;
    table.session.save_if_asked()?;
    let played = given.and_then(|()| table.play());
    table.conclude(played.is_ok())?;
    played
}

/// Sees that saving to `target` loses nothing. The game's `own` record may be replaced, another
/// game's is first copied aside, and any other file is refused.
fn make_room(target: &Path, own: Option<&Path>) -> Result {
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

impl Table {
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

    fn show_board(&self) -> Result {
        let out = self.narrator.out;
        out.say(format!("\n{}", board::position(&self.session, Some(self.session.turn()), out)))
    }

    /// Takes a person's lines until one changes the position. Returns whether they play on.
    fn ask(&mut self, prompt: &mut Prompt) -> Result<bool> {
        self.show_board()?;
        let (narrator, out, legal) = (self.narrator, self.narrator.out, self.session.legal());
        let commands = COMMANDS.map(|(name, _)| name);
        loop {
            let words = legal.iter().cloned().chain(commands.map(String::from)).collect();
            let Some(line) = prompt.line(&format!("{}> ", self.session.turn()), words)? else {
                return Ok(false);
            };
            let (word, rest) =
                line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            let result = match word.to_lowercase().as_str() {
                "" => continue,
                "quit" | "exit" | "q" => return Ok(false),
                "help" | "?" => {
                    let commands = table(
                        "<<",
                        COMMANDS.map(|(name, meaning)| vec![name.into(), meaning.into()]),
                    );
                    out.say(format!(
                        "Moves\n{}Commands\n{commands}",
                        games::notation(self.session.about())
                    ))
                }
                "moves" => {
                    let listed: Vec<String> = legal
                        .iter()
                        .filter(|text| text.starts_with(&rest.trim().to_lowercase()))
                        .cloned()
                        .collect();
                    out.say(if listed.is_empty() {
                        "No legal move starts there.".to_owned()
                    } else {
                        board::wrapped(&listed, out)
                    })
                }
                "board" => self.show_board(),
                "save" => self.save(rest.trim()),
                "undo" => match self.undo() {
                    Ok(()) => return Ok(true),
                    refused => refused,
                },
                _ => match self.session.play_observed(&line, &mut |event| narrator.tell(event)) {
                    Err(Error::Input(rule)) if self.session.record.pending.is_none() => refuse(
                        rule + &if word.contains(|c: char| c.is_ascii_digit()) {
                            String::new()
                        } else {
                            suggestion(word, commands)
                        },
                    ),
                    played => return played.map(|()| true),
                },
            };
            match result {
                Err(Error::Input(cause)) => complain(cause),
                other => other?,
            }
        }
    }

    fn save(&mut self, name: &str) -> Result {
        let named =
            Some(name.trim_matches(['"', '\''])).filter(|name| !name.is_empty()).map(PathBuf::from);
        let Some(path) = named.or(self.session.autosave.clone()) else {
            return refuse("name a file, as in `save game.json`");
        };
        make_room(&path, self.session.autosave.as_deref())?;
        // A path that cannot be written must not end the game.
        self.session.save(&path).or_else(|error| refuse(error.to_string()))?;
        self.narrator
            .out
            .say(format!("Saved to {}, as every later move will be.", files::name(&path)))?;
        self.session.autosave = Some(path);
        Ok(())
    }

    /// Goes back to the last position in which a person was to move.
    fn undo(&mut self) -> Result {
        let (played, mut kept) = (self.session.moves().len(), None);
        self.session.trace(played, |earlier| {
            if earlier.moves().len() < played
                && self.agents[earlier.turn() as usize] == Agent::Human
            {
                kept = Some(earlier.moves().len());
            }
            Ok(())
        })?;
        let Some(kept) = kept else { return refuse("you have no move to take back") };
        (kept..played).try_for_each(|_| self.session.undo())?;
        self.narrator.out.say(format!("Took back {}.", counted(played - kept, "move")))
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
