//! `ketboard decode`

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ketboard_circuits::{
    Bits, json,
    text::{counted, quote},
};
use serde::Deserialize;
use serde_json::{Map, json};

use super::{
    board,
    output::{Output, bold},
    position::Circuits,
};
use crate::{
    counts::{self, Tally},
    error::{Error, Result, refuse},
    files,
    format::{bar, percent, table},
    games::{Readout, Side},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    circuits: Circuits,
    /// Bitstrings and how often each came, or a list of those in the circuits' order
    #[arg(long, value_name = "FILE")]
    counts: PathBuf,
    /// What `circuit --json` printed. Without it, --mode and --device rebuild the circuits
    #[arg(long = "circuits", value_name = "FILE")]
    saved: Option<PathBuf>,
}

/// Gives the position's circuits the decoders that were saved with them.
fn adopt(path: &Path, readouts: &mut [Readout]) -> Result {
    #[derive(Deserialize)]
    #[serde(expecting = "the output of `circuit --json`")]
    struct Saved {
        circuits: Vec<Decoder>,
    }
    #[derive(Deserialize)]
    struct Decoder {
        outcomes: BTreeMap<Bits, String>,
    }
    let Saved { circuits } =
        json::read(&files::read_text(path)?, "list of circuits").map_err(Error::Input)?;
    if circuits.len() != readouts.len() {
        return refuse(format!(
            "it holds {}, but this position has {}",
            counted(circuits.len(), "circuit"),
            readouts.len()
        ));
    }
    for (Decoder { outcomes }, readout) in circuits.into_iter().zip(readouts) {
        let index = |(bits, name): (Bits, String)| match readout
            .outcomes
            .iter()
            .position(|outcome| outcome.name == name)
        {
            Some(index) => Ok((bits, index)),
            None => refuse(format!("its outcome `{}` is not one of this position's", quote(&name))),
        };
        readout.valid = outcomes.into_iter().map(index).collect::<Result<_>>()?;
        if let Some(missing) = (0..readout.outcomes.len())
            .find(|index| !readout.valid.values().any(|known| known == index))
        {
            return refuse(format!(
                "it lacks this position's outcome `{}`",
                readout.outcomes[missing].name
            ));
        }
    }
    Ok(())
}

fn describe(readout: &Readout, tally: &Tally) -> String {
    let row = |name: String, count: usize, exact: f64| {
        let share = count as f64 / tally.shots as f64;
        vec![name, count.to_string(), percent(share), percent(exact), bar(share, 30)]
    };
    let header = ["outcome", "shots", "share", "exact", ""].map(String::from).to_vec();
    let valid = readout
        .outcomes
        .iter()
        .zip(&tally.outcomes)
        .map(|(outcome, &count)| row(outcome.name.clone(), count, outcome.chance));
    let invalid = row("invalid".into(), tally.invalid.values().sum(), 0.0);
    format!(
        "{}\n{}\n",
        bold(&readout.circuit.title),
        table("<>>><", [header].into_iter().chain(valid).chain([invalid]))
    )
}

pub fn run(args: Args, out: Output) -> Result {
    let (_, game, compiler) = args.circuits.open()?;
    let mut readouts = compiler.readouts(&*game)?;
    if let Some(path) = &args.saved {
        adopt(path, &mut readouts).map_err(|error| error.within(files::name(path)))?;
    }
    let widths: Vec<usize> =
        readouts.iter().map(|readout| readout.valid.keys().next().map_or(0, Bits::width)).collect();
    let counts = counts::read(&files::read_text(&args.counts)?, &widths)
        .map_err(|error| error.within(files::name(&args.counts)))?;
    let tallies: Vec<(&Readout, Tally)> = readouts
        .iter()
        .zip(&counts)
        .map(|(readout, counts)| (readout, readout.tally(counts)))
        .collect();
    let measured =
        tallies.iter().flat_map(|(readout, tally)| readout.occupancy(&tally.outcomes)).collect();
    let board = game.board(None).with_chances(&measured);
    if out.json {
        let entry = |(readout, tally): &(&Readout, Tally)| {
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
        let squares: Map<_, _> =
            board.pieces.iter().map(|piece| (piece.square(), piece.chance.into())).collect();
        return out.print_json(&json!({ "circuits": tallies.iter().map(entry).collect::<Vec<_>>(), "squares": squares }));
    }
    tallies.iter().try_for_each(|(readout, tally)| out.say(describe(readout, tally)))?;
    out.say(format!(
        "{}\n{}",
        bold("The board in the valid shots"),
        board::draw(&board, Side::White, out)
    ))
}
