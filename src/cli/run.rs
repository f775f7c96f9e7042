//! `ketboard run`

use std::{collections::BTreeMap, path::PathBuf};

use ketboard_backends::{BackendKind, BackendName, Source, limits};
use ketboard_circuits::Bits;
use ketboard_support::{
    files,
    format::{amplitude, bar, text_table},
    text::counted,
};
use ketboard_workflows::{
    Result,
    record::Measured,
    refuse,
    run::{self, Exact, RunRequest, RunResult},
};
use serde_json::json;

use super::{
    output::{Output, bold},
    paying::PayingOrLeaving,
    position::MeasuringArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// The program, or - for standard input
    #[arg(value_name = "FILE.qasm")]
    file: PathBuf,
    /// How many times to run it
    #[arg(long, default_value_t = 1024, value_parser = shots)]
    shots: usize,
    /// Print the exact odds and, for a small state, the amplitudes
    #[arg(long)]
    exact: bool,
    /// What runs it, such as sim, noisy:ibm_fez or ibm:ibm_fez
    #[arg(long, default_value = "sim")]
    backend: String,
    #[command(flatten)]
    measuring: MeasuringArgs,
    #[command(flatten)]
    paid: PayingOrLeaving,
}

pub fn shots(text: &str) -> Result<usize, String> {
    let shots =
        text.replace('_', "").parse().ok().filter(|shots| (1..=limits::SHOTS).contains(shots));
    shots.ok_or_else(|| {
        format!("shots must be a whole number from 1 to the limit of {}", limits::SHOTS)
    })
}

pub fn run(args: Args, out: Output) -> Result {
    let name: BackendName = args.backend.parse()?;
    let backends = args.paid.backends(&name)?;
    let program = run::read_program(&args.file)?;
    let terms = args.paid.paying.terms();
    if args.exact {
        if name.kind() != BackendKind::Sim {
            return refuse(
                "--exact gives the odds without noise, so it works only on the backend sim",
            );
        }
        return print_exact(run::exact(&program, &*terms.user)?, out);
    }
    let request = RunRequest {
        program,
        title: files::file_name(&args.file),
        shots: args.shots,
        measuring: args.measuring.measuring(),
    };
    let result = run::run(&request, backends, &terms)?;
    print_counts(&result, out)?;
    result.confirm().map(drop)
}

fn print_counts(result: &RunResult, out: Output) -> Result {
    let RunResult { backend, compiled, seed, shots: taken, .. } = result;
    let counts = taken.counts();
    let shots = taken.iter().len();
    let Source { origin, job, recompiled, spoiled, .. } = &taken.source;
    if out.json {
        #[derive(serde::Serialize)]
        struct Ran {
            #[serde(flatten)]
            about: serde_json::Value,
            counts: BTreeMap<Bits, usize>,
        }
        let about = json!({
            "backend": backend, "origin": origin, "job": job, "seed": seed, "compiled": compiled,
            "recompiled": recompiled, "spoiled": spoiled, "shots": shots,
        });
        return out.print_json(&Ran { about, counts });
    }
    let tallest = counts.values().copied().max().unwrap_or(1) as f64;
    let rows = counts.iter().map(|(bits, &count)| {
        vec![bits.to_string(), count.to_string(), bar(count as f64 / tallest, 40)]
    });
    out.say(format!(
        "{} on {}\n{}",
        bold(counted(shots, "shot")),
        Measured::of(backend, taken).credit().unwrap_or_default(),
        text_table("<><", rows)
    ))
}

fn print_exact(Exact { odds, qubits, amplitudes, .. }: Exact, out: Output) -> Result {
    if out.json {
        #[derive(serde::Serialize)]
        struct Printed {
            odds: BTreeMap<Bits, f64>,
            qubits: Vec<String>,
            amplitudes: Option<BTreeMap<Bits, serde_json::Value>>,
        }
        let amplitudes = amplitudes.map(|terms| {
            terms
                .into_iter()
                .map(|(bits, amplitude)| (bits, json!({"re": amplitude.re, "im": amplitude.im})))
                .collect()
        });
        return out.print_json(&Printed { odds, qubits, amplitudes });
    }
    let tallest = odds.values().copied().fold(0.0, f64::max);
    let chance =
        |chance: f64| if chance < 1e-6 { format!("{chance:.3e}") } else { format!("{chance:.9}") };
    let rows = odds
        .iter()
        .map(|(bits, &odds)| vec![bits.to_string(), chance(odds), bar(odds / tallest, 40)]);
    out.say(format!("{}\n{}", bold("Exact odds"), text_table("<><", rows)))?;
    let Some(amplitudes) = amplitudes else { return Ok(()) };
    let rows =
        amplitudes.into_iter().map(|(bits, number)| vec![format!("|{bits}⟩"), amplitude(number)]);
    let order = qubits.into_iter().rev().collect::<Vec<_>>().join(" ");
    out.say(format!(
        "{} before measurement, of |{order}⟩\n{}",
        bold("Amplitudes"),
        text_table("<>", rows)
    ))
}
