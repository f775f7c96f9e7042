//! `ketboard bank`

use ketboard_support::{
    format::{headed, percent, text_table},
    text::{counted, plain},
};
use ketboard_workflows::{
    Result,
    bank::{self, BankSummary, FillRequest},
};
use serde_json::json;

use super::{
    output::Output,
    paying::Paying,
    position::{MeasuringArgs, option},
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
    /// Run a game's commonest circuits ahead of time, for `--backend bank:BACKEND`
    Fill(Box<Fill>),
}

#[derive(clap::Args)]
struct Fill {
    /// The game
    game: String,
    /// Set one of the game's options
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// What takes the shots
    #[arg(long)]
    backend: String,
    /// Top the bank up to last for this many games
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,
    /// The most different circuits to bank
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    circuits: u16,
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

fn fill(args: Fill, out: Output) -> Result {
    let request = FillRequest {
        game: args.game,
        options: args.options,
        backend: args.backend.parse()?,
        games: args.games as usize,
        circuits: args.circuits.into(),
        shots: args.shots,
        recalibrate: args.recalibrate,
        measuring: args.measuring.measuring(),
    };
    let filled = bank::fill(&request, &args.paying.terms())?;
    if out.json {
        return out.print_json(&filled);
    }
    out.say(format!(
        "Added {}. {} now holds {} of {}.\nThose circuits cover {} of the {} measurements in {} other random games.",
        counted(filled.added, "shot"),
        plain(&filled.backend),
        counted(filled.left, "shot"),
        counted(filled.circuits, "circuit"),
        percent(filled.coverage),
        filled.measurements,
        filled.games
    ))
}
