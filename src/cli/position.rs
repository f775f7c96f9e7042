//! The arguments that name a position, and those that choose its circuits.

use std::{path::PathBuf, sync::Arc};

use ketboard_circuits::{Device, compile::Mode, text::quote};

use super::{output::note, paying::PayingOrLeaving, waiting};
use crate::{
    compiler::Compiler,
    error::{Error, Result, refuse},
    files,
    games::Options,
    record::{Record, move_text},
    seed::Seed,
    session::{Event, Session},
    table::{AnyGame, Row},
};

#[derive(Debug, clap::Args)]
pub struct Position {
    /// The game, then its moves. A move may carry its outcomes, as in d4xf6@b4
    #[arg(value_name = "GAME MOVE")]
    pub words: Vec<String>,
    /// Set one of the game's options
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Start from a saved game or, with GAME, from move text such as PDN
    #[arg(long, value_name = "RECORD")]
    pub file: Option<PathBuf>,
}

/// How measurements are made.
#[derive(Debug, clap::Args)]
pub struct Measuring {
    /// Make simulators and agents repeat themselves
    #[arg(long)]
    pub seed: Option<u64>,
    /// How to compile: literal, faithful or compact [default: faithful]
    #[arg(long)]
    pub mode: Option<Mode>,
    /// Use only these physical qubits, such as 20,21,22
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub qubits: Option<Vec<usize>>,
}

impl Measuring {
    pub fn compiler(&self, device: Option<Arc<Device>>) -> Compiler {
        Compiler { mode: self.mode.unwrap_or_default(), device, qubits: self.qubits.clone() }
    }
}

#[derive(clap::Args)]
pub struct Setting {
    #[command(flatten)]
    pub position: Position,
    /// What decides measurements: sim, noisy:DEVICE, ibm:NAME, ionq:NAME, braket:ARN, iqm:NAME,
    /// qiskit:NAME, bank:BACKEND or manual [default: sim]
    #[arg(long)]
    pub backend: Option<String>,
    #[command(flatten)]
    pub measuring: Measuring,
    #[command(flatten)]
    pub paid: PayingOrLeaving,
}

/// The circuits of a position, or of a measurement that a move would make in it.
#[derive(clap::Args)]
pub struct Circuits {
    /// Take the first measurement that this move would make
    #[arg(long, value_name = "MOVE")]
    pub next: Option<String>,
    /// Compile for a built-in device, a device file, or a cloud backend's live calibration
    #[arg(long)]
    pub device: Option<String>,
    #[command(flatten)]
    pub setting: Setting,
}

pub fn option(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("an option is written KEY=VALUE, as in level=2".into())
}

/// A session before its move text has been played.
pub struct Opened {
    pub session: Session,
    /// Whether it came from a JSON record.
    pub from_record: bool,
    /// Where each piece of move text is from, the text, and the moves in it.
    texts: Vec<(String, String, move_text::MoveText)>,
}

impl Position {
    pub fn open(&self, measuring: &Measuring) -> Result<Opened> {
        let (row, moves) =
            match self.words.split_first().map(|(first, rest)| (Row::named(first), rest)) {
                Some((Ok(row), moves)) => (Some(row), moves),
                Some((Err(error), _)) if self.file.is_none() => return Err(error),
                _ => (None, &self.words[..]),
            };
        let options: Options = self.options.iter().cloned().collect();
        let (name, source) = match &self.file {
            Some(path) => (files::name(path), files::read_text(path)?),
            None => Default::default(),
        };
        let in_file = |error: Error| if self.file.is_some() { error.within(&name) } else { error };
        let mut opened = match row {
            _ if self.file.is_some() && source.trim().is_empty() => {
                return refuse(format!("{name} is empty"));
            }
            _ if Record::is_meant_by(&source)
                || row.is_none() && source.trim_start().starts_with('{') =>
            {
                let session =
                    Record::read(&source).and_then(Session::from_record).map_err(in_file)?;
                agree(&session, row, &options).map_err(in_file)?;
                Opened { session, from_record: true, texts: Vec::new() }
            }
            Some(row) => {
                row.start(&options)?;
                let found = move_text::read(&source).map_err(in_file)?;
                let session = Session::from_tags(row, options, &source, &found).map_err(in_file)?;
                Opened { session, from_record: false, texts: vec![(name, source, found)] }
            }
            None if self.file.is_none() => {
                return refuse("name a game, as in `checkers`, or a saved one with --file");
            }
            None => {
                return refuse(format!(
                    "{name} is not a saved game; to read it as move text, name the game too, as in `checkers --file` or `eigen-chess --file`"
                ));
            }
        };
        let typed = moves.join(" ");
        let found = move_text::read(&typed).map_err(|error| error.within("the moves"))?;
        opened.texts.push(("the moves".to_owned(), typed, found));
        let session = &mut opened.session;
        session.seed = Seed::or_fresh(measuring.seed);
        session.record.mode = measuring.mode.unwrap_or(session.record.mode);
        session.record.qubits = measuring.qubits.clone().or(session.record.qubits.take());
        Ok(opened)
    }
}

/// A game and options given beside a record must be the record's own.
fn agree(session: &Session, row: Option<&Row>, given: &Options) -> Result {
    let (about, saved) = (session.about(), &session.record.options);
    if let Some(row) = row.filter(|row| row.about.name != about.name) {
        return refuse(format!("this is a game of {}, not {}", about.name, row.about.name));
    }
    given.check_names(about.name, about.options).map_err(Error::Input)?;
    let own = Row::named(about.name)?;
    let changes = |&(name, value): &(&str, &str)| {
        !own.start(&saved.clone().and(name, Some(value))).is_ok_and(|game| game.options() == *saved)
    };
    given.iter().find(changes).map_or(Ok(()), |(name, value)| {
        refuse(format!(
            "a saved game keeps its options, so `{name}` cannot become `{}`",
            quote(value)
        ))
    })
}

impl Opened {
    /// Plays the move text, measuring any outcome that it lacks.
    pub fn play_moves(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let mut texts = self.texts.iter();
        texts.try_for_each(|(name, source, found)| {
            self.session.play_move_text(source, found, observe).map_err(|error| error.within(name))
        })
    }

    pub fn finish(mut self) -> Result<Session> {
        self.play_moves(&mut |event| {
            match event {
                Event::Waiting(status, elapsed) => waiting::show(status, elapsed),
                Event::Diverted(why) => note(why),
                _ => {}
            }
            Ok(())
        })?;
        Ok(self.session)
    }
}

impl Setting {
    pub fn session(&self) -> Result<Session> {
        let mut opened = self.position.open(&self.measuring)?;
        let Some(backend) = &self.backend else { return opened.finish() };
        let lineup = self.paid.lineup(backend)?;
        let command = ("position", &self.position, backend, &self.measuring);
        let run = self.paid.paying.begin(lineup.may_pay(), command, self.measuring.seed)?;
        opened.session = opened.session.with_lineup(lineup).with_seed(run.seed.0);
        opened.session.errand = Some(run.name.clone());
        let session = opened.finish();
        if matches!(session, Ok(_) | Err(Error::NoValidShot(_))) {
            run.finish()?;
        }
        session
    }
}

/// The game at the measurement that `next` would make, or else as it stands.
pub fn subject(session: &Session, next: Option<&str>) -> Result<Box<dyn AnyGame>> {
    next.map_or_else(|| Ok(session.game.copy()), |text| session.at_measurement_of(text))
}

impl Circuits {
    pub fn open(&self) -> Result<(Session, Box<dyn AnyGame>, Compiler)> {
        let terms = self.setting.paid.paying.terms();
        let device =
            self.device.as_ref().map(|name| ketboard_backends::device(name, &terms)).transpose()?;
        let mut session = self.setting.session()?;
        let device = if device.is_some() { device } else { session.lineup.main.device()? };
        let compiler = session.compiler().for_device(device.as_ref());
        if self.setting.measuring.qubits.is_some() && compiler.device.is_none() {
            return refuse("--qubits pins physical qubits, so it needs --device");
        }
        let game = subject(&session, self.next.as_deref())?;
        Ok((session, game, compiler))
    }
}
