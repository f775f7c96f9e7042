//! `ketboard bank`

use std::path::PathBuf;

use ketboard_games::GameType;
use ketboard_support::{
    format::{headed, percent, text_table},
    text::{counted, plain},
};
use ketboard_workflows::{
    Result,
    bank::{self, BankSummary, FillRequest, Stock},
    refuse,
};
use serde_json::json;

use super::{
    output::Output,
    paying::Paying,
    position::{MeasuringArgs, PositionArgs},
    run::shots,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the banks, and the shots that they have left
    List,
    /// Run a game's commonest circuits, or a position's, ahead of time, for `--backend bank:BACKEND`
    Fill(Box<Fill>),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("instead")
    .args(["positions", "scenarios", "lesson"])
    .conflicts_with_all(["words", "options", "file"]))]
struct Fill {
    #[command(flatten)]
    position: PositionArgs,
    /// Bank each position of a file, or of the built-in set `graded`, instead of a game
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Bank the guided games of the web page
    #[arg(long)]
    scenarios: bool,
    /// Bank the experiments of a lesson, by its id or its file
    #[arg(long)]
    lesson: Option<PathBuf>,
    /// What takes the shots
    #[arg(long)]
    backend: String,
    /// Top the bank up to last for this many games, or visitors
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,
    /// The most different circuits to bank [default: 200]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    circuits: Option<u16>,
    /// Shots of each program; a common circuit is sent as several
    #[arg(long, default_value_t = 20, value_parser = shots)]
    shots: usize,
    /// Compile for today's calibration, though shots for other qubits are then never used
    #[arg(long)]
    recalibrate: bool,
    #[command(flatten)]
    measuring: MeasuringArgs,
    #[command(flatten)]
    paying: Paying,
}

pub fn run(args: Args, out: Output) -> Result {
    match args.action {
        Some(Action::Fill(args)) => fill(*args, out),
        _ => list(out),
    }
}

fn list(out: Output) -> Result {
    let banks = bank::list()?;
    if out.json {
        return out.print_json(&json!({ "banks": banks }));
    }
    if banks.is_empty() {
        return out.say("There is no bank. `ketboard bank fill` makes one.");
    }
    let row = |bank: BankSummary| {
        let mut row = vec![plain(&bank.backend)];
        row.extend([bank.circuits, bank.left, bank.used].map(|figure| figure.to_string()));
        row.extend(bank.calibration);
        row
    };
    let header = ["backend", "circuits", "shots left", "used", "calibration"];
    out.say(text_table("<>>><", headed(&header, banks.into_iter().map(row))))
}

impl Fill {
    fn stock(&self) -> Result<Stock> {
        let position = self.position.position()?;
        Ok(if let Some(path) = &self.positions {
            Stock::Positions(path.clone())
        } else if let Some(name) = &self.lesson {
            Stock::Lesson(name.clone())
        } else if self.scenarios {
            Stock::Scenarios
        } else if let Some(game) = &position.game
            && position.moves.is_empty()
            && position.file.is_none()
        {
            Stock::Games(
                GameType::among(game, &position.own_games).or_else(refuse)?,
                position.options,
            )
        } else {
            Stock::Position(position)
        })
    }
}

fn fill(args: Fill, out: Output) -> Result {
    let request = FillRequest {
        stock: args.stock()?,
        backend: args.backend.parse()?,
        games: args.games as usize,
        circuits: args.circuits.map(Into::into),
        shots: args.shots,
        recalibrate: args.recalibrate,
        measuring: args.measuring.measuring(),
    };
    let filled = bank::fill(&request, &args.paying.terms())?;
    if out.json {
        return out.print_json(&filled);
    }
    out.say(format!(
        "Added {}. {} now holds {} of {}.",
        counted(filled.added, "shot"),
        plain(&filled.backend),
        counted(filled.left, "shot"),
        counted(filled.circuits, "circuit"),
    ))?;
    let Some(tested) = filled.coverage else { return Ok(()) };
    out.say(format!(
        "It would finish {} of {} other random games.\nIt covers {} of their {} measurements: {} with their own circuits, and the rest with a later cut.",
        percent(tested.whole_games),
        tested.games,
        percent(tested.coverage),
        tested.measurements,
        percent(tested.own_circuits),
    ))
}
