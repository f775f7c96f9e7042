//! `ketboard engine`: the game as a service, with a line of JSON for each request and each answer.

use std::io::{self, BufRead, Read};

use ketboard_circuits::{
    compile::Mode,
    qasm::{self, Version},
    text::plain,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{circuit, output::Output, paying::PayingOrLeaving, position::subject};
use crate::{
    agents::Agent,
    error::{Error, Result, refuse},
    games::Options,
    lineup::Lineup,
    seed::{Seed, job_key},
    session::Session,
    table::Row,
};

const REFEREE: &str = r#"; or begin the game with "referee": true"#;
const LONGEST_LINE: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// What decides the measurements of moves that do not carry their outcomes
    #[arg(long, default_value = "sim")]
    backend: String,
    /// Make the games that name no seed repeat themselves
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    paid: PayingOrLeaving,
}

#[derive(Deserialize)]
#[serde(
    tag = "command",
    rename_all = "lowercase",
    deny_unknown_fields,
    expecting = "an object with a `command`"
)]
enum Request {
    New {
        game: String,
        #[serde(default)]
        options: Options,
        #[serde(default)]
        moves: Vec<String>,
        seed: Option<u64>,
        #[serde(default)]
        mode: Mode,
        /// Whether to show what a blind side must not see.
        #[serde(default)]
        referee: bool,
    },
    Show {},
    Legal {},
    Play {
        r#move: String,
    },
    Go {
        agent: Option<Agent>,
    },
    Outcomes {
        r#move: String,
    },
    Undo {},
    Resume {},
    Circuit {
        next: Option<String>,
        mode: Option<Mode>,
        device: Option<String>,
    },
    Hint {
        agent: Option<Agent>,
    },
    Record {},
    Quit {},
}

struct Engine {
    session: Option<Session>,
    /// The backends, while no game has them.
    lineup: Lineup,
    /// Limits hold for all the games of one process.
    run: String,
    seed: Seed,
    games: u64,
}

impl Engine {
    /// A game that cannot be set up leaves the one before it as it was.
    fn start(&mut self, mut session: Session, moves: &[String]) -> Result<Value> {
        let lent = self.session.as_mut().map_or(&mut self.lineup, |old| &mut old.lineup);
        session = session.with_lineup(std::mem::take(lent));
        session.record.run = session.lineup.may_pay().then(|| self.run.clone());
        if let Err(error) = moves.iter().try_for_each(|text| session.play(text)) {
            *lent = session.lineup;
            return Err(error);
        }
        self.games += 1;
        let session = self.session.insert(session);
        Ok(session.json_for(session.audience).into())
    }

    fn answer(&mut self, request: Request) -> Result<Value> {
        if let Request::New { game, options, moves, seed, mode, referee } = request {
            let seed = seed.unwrap_or(self.seed.for_game(self.games).0);
            let mut session =
                Session::start(Row::named(&game)?, &options)?.with_seed(seed).with_mode(mode);
            session.audience = session.game.blind_side().filter(|_| !referee);
            return self.start(session, &moves);
        }
        let Some(session) = &mut self.session else {
            return refuse(
                r#"there is no game yet; begin with {"command": "new", "game": "checkers"}"#,
            );
        };
        let choice = |session: &Session, agent: Option<Agent>| match agent
            .unwrap_or(Agent::SEARCH)
            .strategy()
        {
            Some(strategy) => Ok(session.choice_of(strategy)),
            None => refuse("only a built-in agent can be asked here"),
        };
        match request {
            Request::Record {} if session.is_veiled() => {
                return refuse(format!("the record is hidden until the game ends{REFEREE}"));
            }
            Request::Play { .. }
            | Request::Outcomes { .. }
            | Request::Hint { .. }
            | Request::Legal {}
            | Request::Circuit { next: Some(_), .. }
                if session.is_secret_turn() =>
            {
                return refuse(format!(
                    "the opponent's moves are hidden, so let an agent move with `go`{REFEREE}"
                ));
            }
            Request::Go { agent } => match choice(session, agent)? {
                Some(chosen) if session.record.pending.is_none() => session.play(&chosen)?,
                _ => return refuse("the game is over, or waits for a measurement"),
            },
            Request::Play { r#move } => session.play(&r#move)?,
            Request::Undo {} => session.undo()?,
            Request::Resume {} => session.resume()?,
            Request::Legal {} => return Ok(json!({"legal": session.legal()})),
            Request::Record {} => return Ok(json!({"record": session.record})),
            Request::Outcomes { r#move } => {
                let outcome = |(text, chance)| json!({"move": text, "chance": chance});
                return Ok(
                    json!({"outcomes": session.outcomes(&r#move)?.into_iter().map(outcome).collect::<Value>()}),
                );
            }
            Request::Hint { agent } => return Ok(json!({"move": choice(session, agent)?})),
            // Reading a pipe or a terminal would stall the service.
            Request::Circuit { device: Some(name), .. }
                if name == "-" || std::fs::metadata(&name).is_ok_and(|file| !file.is_file()) =>
            {
                return refuse("`device` must be a name or an ordinary file");
            }
            Request::Circuit { next, mode, device } => {
                let device = device
                    .map(|name| ketboard_backends::device(&name, &super::paying::unpaid()))
                    .transpose()?;
                let mut compiler = session.compiler().for_device(device.as_ref());
                compiler.mode = mode.unwrap_or(compiler.mode);
                let entry = |readout: crate::games::Readout| {
                    let text = qasm::write(&readout.circuit, Version::Three)
                        .or_else(|error| refuse(error.to_string()))?;
                    Ok(circuit::to_json(
                        &readout,
                        device.as_deref(),
                        [("qasm".to_owned(), text.into())].into_iter().collect(),
                    ))
                };
                let readouts = compiler.readouts(&*subject(session, next.as_deref())?)?;
                return Ok(
                    json!({"circuits": readouts.into_iter().map(entry).collect::<Result<Vec<_>>>()?}),
                );
            }
            Request::New { .. } | Request::Show {} | Request::Quit {} => {}
        }
        Ok(session.json_for(session.audience).into())
    }
}

/// The next line, or why it cannot be read. There is none at the end of input.
fn next_line(input: &mut impl BufRead) -> Result<Option<Result<String>>> {
    let mut bytes = Vec::new();
    input.take(LONGEST_LINE).read_until(b'\n', &mut bytes)?;
    if bytes.len() as u64 == LONGEST_LINE && bytes.last() != Some(&b'\n') {
        input.skip_until(b'\n')?;
        return Ok(Some(refuse("the line is longer than the limit of 1 MiB")));
    }
    Ok((!bytes.is_empty()).then(|| Ok(String::from_utf8_lossy(&bytes).replace('\u{feff}', ""))))
}

pub fn run(args: Args, out: Output) -> Result {
    let lineup = args.paid.lineup(&args.backend)?;
    if [&lineup.main]
        .into_iter()
        .chain(&lineup.fallback)
        .any(|backend| backend.name().starts_with("manual"))
    {
        return refuse(
            "`manual` would read the requests as its results; give each move its outcomes instead",
        );
    }
    let mut engine =
        Engine { session: None, lineup, run: job_key(), seed: Seed::or_fresh(args.seed), games: 0 };
    while let Some(line) = { next_line(&mut io::stdin().lock())? } {
        if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
            continue;
        }
        let bad = |error: serde_json::Error| {
            Error::Input(format!("not a valid request: {:.300}", plain(&error.to_string())))
        };
        let mut fields = line.and_then(|line| serde_json::from_str::<Value>(&line).map_err(bad));
        let id = fields.as_mut().ok().and_then(|fields| fields.as_object_mut()?.remove("id"));
        let request = fields.and_then(|fields| match fields {
            Value::Object(_) => Request::deserialize(fields).map_err(bad),
            _ => refuse("not a valid request: it must be an object with a `command`"),
        });
        let is_last = matches!(request, Ok(Request::Quit {}));
        let mut answer = match request
            .and_then(|request| if is_last { Ok(json!({})) } else { engine.answer(request) })
        {
            Ok(answer) => answer,
            Err(Error::DryRun(requests)) => {
                json!({"error": "this is a dry run", "requests": requests})
            }
            Err(error) => json!({"error": error.to_string()}),
        };
        answer["ok"] = json!(answer.get("error").is_none());
        id.into_iter().for_each(|id| answer["id"] = id);
        out.print_json(&answer)?;
        if is_last {
            break;
        }
    }
    Ok(())
}
