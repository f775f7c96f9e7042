//! The arguments that name a position, and those that choose its circuits.

use std::path::PathBuf;

use ketboard_backends::{BackendName, Terms};
use ketboard_circuits::compile::Mode;
use ketboard_workflows::{
    Result, Tolerance,
    backends::open_device,
    circuits::PositionCircuits,
    position, refuse,
    request::{Collecting, Measuring, Position},
    session::Session,
    spending::Delivery,
};

use super::{own_games, paying::PayingOrLeaving, run::shots};

#[derive(clap::Args)]
pub struct PositionArgs {
    /// The game, then its moves. A move may carry its outcomes, as in d4xf6@b4
    #[arg(value_name = "GAME MOVE")]
    pub words: Vec<String>,
    /// Set one of the game's options
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Start from a saved game or, with GAME, from move text such as PDN
    #[arg(long, value_name = "RECORD")]
    file: Option<PathBuf>,
    /// Take the Nth game of a file that holds several
    #[arg(long, value_name = "N", requires = "file")]
    pick: Option<usize>,
}

impl PositionArgs {
    pub fn position(&self) -> Result<Position> {
        // After a saved game, the words may be moves alone.
        let (game, moves) = match self.words.split_first() {
            Some((first, moves)) if self.file.is_none() || own_games::is_game(first) => {
                (Some(own_games::named(first)?), moves)
            }
            _ => (None, &self.words[..]),
        };
        let own_games = game.into_iter().filter(|game| game.is_own).chain(own_games::linked());
        Ok(Position {
            // A paid command's resume key has a built-in game's name as it was typed.
            game: game.map(|game| {
                if game.is_own { game.about.name.into() } else { self.words[0].clone() }
            }),
            own_games: own_games.collect(),
            options: self.options.clone(),
            file: self.file.clone(),
            pick: self.pick,
            moves: moves.to_vec(),
        })
    }
}

/// How measurements are made.
#[derive(clap::Args)]
pub struct MeasuringArgs {
    /// Make simulators and agents repeat themselves
    #[arg(long)]
    seed: Option<u64>,
    /// How to compile: literal, faithful or compact [default: faithful]
    #[arg(long)]
    mode: Option<Mode>,
    /// The most bias that a deciding circuit may have on a device; 1 keeps the whole history [default: 0.01]
    #[arg(long, value_name = "BIAS")]
    tolerance: Option<Tolerance>,
    /// Use only these physical qubits, such as 20,21,22
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    qubits: Option<Vec<usize>>,
}

impl MeasuringArgs {
    pub fn measuring(&self) -> Measuring {
        Measuring {
            seed: self.seed,
            mode: self.mode,
            qubits: self.qubits.clone(),
            tolerance: self.tolerance,
        }
    }
}

/// What a game collects for a review.
#[derive(clap::Args)]
pub struct CollectingArgs {
    /// Take this many shots of each circuit, and keep them for `review` [default: just enough]
    #[arg(long, value_name = "N", value_parser = shots)]
    shots: Option<usize>,
    /// Also run every merge on the backend, in the next job
    #[arg(long)]
    verify: bool,
}

impl CollectingArgs {
    pub fn collecting(&self) -> Collecting {
        Collecting { shots: self.shots, verify: self.verify }
    }
}

#[derive(clap::Args)]
pub struct Setting {
    #[command(flatten)]
    pub position: PositionArgs,
    /// What decides measurements: sim, noisy:DEVICE, ibm:NAME, ionq:NAME, braket:ARN, iqm:NAME,
    /// qiskit:NAME, bank:BACKEND or manual [default: sim]
    #[arg(long)]
    backend: Option<String>,
    #[command(flatten)]
    pub measuring: MeasuringArgs,
    #[command(flatten)]
    pub paid: PayingOrLeaving,
}

/// The circuits of a position, or of a measurement that a move would make in it.
#[derive(clap::Args)]
pub struct CircuitArgs {
    /// Take the first measurement that this move would make
    #[arg(long, value_name = "MOVE")]
    next: Option<String>,
    /// Add those that may follow it, as a job for a backend with a queue does
    #[arg(long, requires = "next")]
    ahead: bool,
    /// Compile for a built-in device, a device file, or a cloud backend's live calibration
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    setting: Setting,
}

pub fn option(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("an option is written KEY=VALUE, as in level=2".into())
}

/// Reads a backend's name, if one was given.
pub fn backend_name(text: Option<&str>) -> Result<Option<BackendName>> {
    Ok(text.map(str::parse).transpose()?)
}

impl Setting {
    pub fn backend(&self) -> Result<Option<BackendName>> {
        backend_name(self.backend.as_deref())
    }

    pub fn session(&self) -> Result<Delivery<Session>> {
        let backends = self.backend()?.map(|name| self.paid.backends(&name)).transpose()?;
        let terms = self.paid.paying.terms();
        position::reach(&self.position.position()?, &self.measuring.measuring(), backends, &terms)
    }
}

impl CircuitArgs {
    /// Whether the user has said how to compile.
    pub fn names_compiling(&self) -> bool {
        self.setting.measuring.mode.is_some() || self.device.is_some()
    }

    pub fn terms(&self) -> Terms {
        self.setting.paid.paying.terms()
    }

    pub fn open(&self) -> Result<(Delivery<Session>, PositionCircuits)> {
        let terms = self.terms();
        let device = self.device.as_ref().map(|name| open_device(name, &terms)).transpose()?;
        let mut session = self.setting.session()?;
        let mut circuits = session.circuits_for_backend(self.next.as_deref(), device)?;
        circuits.looks_ahead |= self.ahead;
        if self.setting.measuring.qubits.is_some() && circuits.device().is_none() {
            return refuse("--qubits pins physical qubits, so it needs --device");
        }
        Ok((session, circuits))
    }
}
