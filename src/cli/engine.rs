//! `ketboard engine`: the game as a service, with a line of JSON for each request and each answer.

use std::io::{self, BufRead, Read};

use ketboard_backends::BackendName;
use ketboard_circuits::compile::Mode;
use ketboard_games::agents::Agent;
use ketboard_support::{files, text::plain};
use ketboard_workflows::{
    Error, Result,
    backends::open_device,
    circuits::Selection,
    play::{GameService, NewGame},
    refuse,
    session::{Session, unobserved},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    circuit_formats::{self, Format},
    output::Output,
    own_games,
    paying::{self, PayingOrLeaving},
    remedies,
};

const REFEREE: &str = r#"; or begin the game with "referee": true"#;
const NO_GAME: &str = r#"there is no game yet; begin with {"command": "new", "game": "checkers"}"#;
const LONGEST_LINE: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Offer the game in this Python file too
    #[arg(long = "game", value_name = "FILE")]
    games: Vec<String>,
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
    New(NewGame),
    Show {},
    Legal {},
    Play { r#move: String },
    Go { agent: Option<Agent> },
    Outcomes { r#move: String },
    Undo {},
    Resume {},
    Circuit { next: Option<String>, mode: Option<Mode>, device: Option<String> },
    Hint { agent: Option<Agent> },
    Record {},
    Quit {},
}

fn position(session: &Session) -> Value {
    session.view(session.audience()).into_json().into()
}

fn choice(session: &Session, agent: Option<Agent>) -> Result<Option<String>> {
    match agent.unwrap_or(Agent::SEARCH).strategy() {
        Some(strategy) => Ok(session.choice_of(strategy)),
        None => refuse("only a built-in agent can be asked here"),
    }
}

fn circuits(
    session: &mut Session,
    next: Option<&str>,
    mode: Option<Mode>,
    device: Option<&str>,
    out: Output,
) -> Result<Value> {
    // Reading a pipe or a terminal would stall the service.
    let is_stream = |name| name == "-" || std::fs::metadata(name).is_ok_and(|file| !file.is_file());
    if device.is_some_and(is_stream) {
        return refuse("`device` must be a name or an ordinary file");
    }
    let device = device.map(|name| open_device(name, &paying::unpaid())).transpose()?;
    let mut circuits = session.circuits_for_backend(next, device)?;
    if let Some(mode) = mode {
        circuits.compiler.mode = mode;
    }
    let mut entries = Vec::new();
    for readout in circuits.compiled(&Selection::All)? {
        let program = Format::Qasm3.fields(readout.circuit().into(), out)?;
        entries.push(circuit_formats::to_json(&readout, circuits.device(), program));
    }
    Ok(json!({ "circuits": entries }))
}

fn answer(service: &mut GameService, request: Request, out: Output) -> Result<Value> {
    let session = match &request {
        Request::Quit {} => return Ok(json!({})),
        Request::New(new) => service.start(new)?,
        _ => service.session().ok_or_else(|| Error::Input(NO_GAME.into()))?,
    };
    match request {
        Request::Record {} if session.has_secrets() => {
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
            Some(chosen) if !session.is_waiting() => {
                session.play_observed(&chosen, &mut unobserved)?
            }
            _ => return refuse("the game is over, or waits for a measurement"),
        },
        Request::Play { r#move } => session.play_observed(&r#move, &mut unobserved)?,
        Request::Undo {} => session.undo()?,
        Request::Resume {} => session.resume_observed(&mut unobserved)?,
        Request::Legal {} => return Ok(json!({"legal": session.legal()})),
        Request::Record {} => return Ok(json!({"record": session.as_record()})),
        Request::Outcomes { r#move } => {
            let outcome = |(text, chance)| json!({"move": text, "chance": chance});
            let outcomes: Value = session.outcomes(&r#move)?.into_iter().map(outcome).collect();
            return Ok(json!({ "outcomes": outcomes }));
        }
        Request::Hint { agent } => return Ok(json!({"move": choice(session, agent)?})),
        Request::Circuit { next, mode, device } => {
            return circuits(session, next.as_deref(), mode, device.as_deref(), out);
        }
        Request::New(_) | Request::Show {} | Request::Quit {} => {}
    }
    Ok(position(session))
}

/// The next line, or why it cannot be read. There is none at the end of input.
fn next_line(input: &mut impl BufRead) -> Result<Option<Result<String>>> {
    let mut bytes = Vec::new();
    input.take(LONGEST_LINE).read_until(b'\n', &mut bytes)?;
    if bytes.len() as u64 == LONGEST_LINE && bytes.last() != Some(&b'\n') {
        input.skip_until(b'\n')?;
        return Ok(Some(refuse("the line is longer than the limit of 1 MiB")));
    }
    Ok((!bytes.is_empty()).then(|| Ok(files::decode_line(&bytes))))
}

pub fn run(args: Args, out: Output) -> Result {
    let name: BackendName = args.backend.parse()?;
    let needs_terminal = |name: &BackendName| name.kind().capabilities().needs_terminal;
    if needs_terminal(&name) || args.paid.fallback()?.as_ref().is_some_and(needs_terminal) {
        return refuse(
            "`manual` would read the requests as its results; give each move its outcomes instead",
        );
    }
    let mut service = GameService::new(
        args.paid.backends(&name)?,
        args.seed,
        own_games::with_named(&args.games)?,
    );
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
        let mut answer = match request.and_then(|request| answer(&mut service, request, out)) {
            Ok(answer) => answer,
            Err(Error::DryRun(requests)) => {
                json!({"error": "this is a dry run", "requests": requests})
            }
            Err(error) => json!({"error": remedies::worded(error).to_string()}),
        };
        answer["ok"] = json!(answer.get("error").is_none());
        if let Some(id) = id {
            answer["id"] = id;
        }
        out.print_json(&answer)?;
        if is_last {
            break;
        }
    }
    Ok(())
}
