//! `ketboard decode`

use std::path::PathBuf;

use ketboard_games::{Readout, Side, pictures};
use ketboard_support::format::{bar, headed, percent, text_table};
use ketboard_workflows::{
    Result,
    circuits::{Decoded, Tally},
};
use serde_json::{Map, json};

use super::{
    output::{Output, bold},
    position::CircuitArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// Bitstrings and how often each came, or a list of those in the circuits' order
    #[arg(long, value_name = "FILE")]
    counts: PathBuf,
    /// What `circuit --json` printed. Without it, --mode and --device rebuild the circuits
    #[arg(long = "circuits", value_name = "FILE")]
    saved: Option<PathBuf>,
    #[command(flatten)]
    circuits: CircuitArgs,
}

fn describe(readout: &Readout, tally: &Tally) -> String {
    let row = |name: String, count: usize, exact: f64| {
        let share = count as f64 / tally.shots as f64;
        vec![name, count.to_string(), percent(share), percent(exact), bar(share, 30)]
    };
    let header = ["outcome", "shots", "share", "exact", ""];
    let valid = readout
        .outcomes
        .iter()
        .zip(&tally.outcomes)
        .map(|(outcome, &count)| row(outcome.name.clone(), count, outcome.chance));
    let invalid = row("invalid".into(), tally.invalid.values().sum(), 0.0);
    format!(
        "{}\n{}\n",
        bold(&readout.circuit.title),
        text_table("<>>><", headed(&header, valid.chain([invalid])))
    )
}

pub fn run(args: Args, out: Output) -> Result {
    let (session, circuits) = args.circuits.open()?;
    print(circuits.decode(&args.counts, args.saved.as_deref(), &args.circuits.terms())?, out)?;
    session.confirm().map(drop)
}

fn print(Decoded { circuits: tallies, board }: Decoded, out: Output) -> Result {
    if out.json {
        let entry = |(readout, tally): &(Readout, Tally)| {
            let named = |value: &dyn Fn(usize) -> serde_json::Value| -> Map<_, _> {
                readout
                    .outcomes
                    .iter()
                    .enumerate()
                    .map(|(index, outcome)| (outcome.name.clone(), value(index)))
                    .collect()
            };
            json!({
                "shots": tally.shots,
                "outcomes": named(&|index| tally.outcomes[index].into()),
                "odds": named(&|index| readout.outcomes[index].chance.into()),
                "invalid": tally.invalid.values().sum::<usize>() as f64 / tally.shots as f64,
                "invalid_counts": tally.invalid,
            })
        };
        let circuits: Vec<_> = tallies.iter().map(entry).collect();
        return out.print_json(&json!({ "circuits": circuits, "squares": board.squares() }));
    }
    for (readout, tally) in &tallies {
        out.say(describe(readout, tally))?;
    }
    if tallies.iter().all(|(readout, _)| readout.squares.is_empty()) {
        return Ok(());
    }
    out.say(format!(
        "{}\n{}",
        bold("The board in the valid shots"),
        pictures::text::draw(&board, Side::White, out.screen)
    ))
}
