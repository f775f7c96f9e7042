//! `ketboard run`

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ketboard_backends::{Backend, Job, Program, Shots, Source, limits, sim};
use ketboard_circuits::{Bits, Circuit, Op, text::counted};
use serde_json::json;

use super::{
    explain,
    output::{Output, bold, note},
    paying::PayingOrLeaving,
    position::Measuring,
    waiting,
};
use crate::{
    compiler::Compiler,
    error::{Error, Result, refuse},
    files,
    format::{amplitude, bar, table},
    lineup::Lineup,
    record::Measured,
    run::Run,
};

/// The most terms for which a state's amplitudes are printed.
const SMALL_STATE: usize = 64;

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
    measuring: Measuring,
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

/// Reads a program. If it measures nothing, every qubit is measured at the end.
pub fn read_program(path: &Path) -> Result<Program> {
    let in_file = |error: Error| error.within(files::name(path));
    let program = Program::read(files::read_text(path)?)
        .map_err(|error| in_file(Error::Input(error.to_string())))?;
    if program.circuit().ops().any(|op| matches!(op, Op::Measure { .. })) {
        return Ok(program);
    }
    let mut circuit = program.circuit().clone();
    if circuit.qubits.is_empty() {
        return refuse("the program has no qubits").map_err(in_file);
    }
    if !circuit.ops().any(|op| matches!(op, Op::If(_))) {
        (circuit.bits, circuit.registers) = Default::default();
    }
    let measured = if circuit.physical {
        circuit.active_qubits()
    } else {
        (0..circuit.qubits.len()).collect()
    };
    circuit.registers.push(measured.len());
    circuit.measure(measured);
    note("The program measures nothing, so all its qubits are measured at the end.");
    Ok(Program::of(&circuit)?)
}

/// A program to run, and how.
pub struct Sampling {
    pub program: Program,
    pub title: String,
    pub shots: usize,
    pub compiler: Compiler,
}

pub struct Sampled {
    pub backend: String,
    pub compiled: bool,
    pub shots: Shots,
}

impl Sampling {
    fn job(&self, backend: &mut dyn Backend, run: &Run, key: &str) -> Result<Job> {
        let compiler = self.compiler.for_device(backend.device()?.as_ref());
        let compiled = compiler.program(self.program.circuit())?;
        let program = compiled.as_ref().map_or_else(|| Ok(self.program.clone()), Program::of)?;
        if let Some(device) = &compiler.device {
            let what =
                if compiled.is_some() { "Compiled for" } else { "Left as it is, since it fits" };
            note(format!(
                "{what} {}: {}",
                device.name,
                explain::size(program.circuit(), Some(device))
            ));
        }
        let mut job = Job::new(key, vec![program], self.shots, run.seed.for_job([0; 3]));
        (job.run, job.title, job.device) =
            (run.name.0.clone(), self.title.clone(), compiler.device);
        Ok(job)
    }

    pub fn on(&self, lineup: &mut Lineup, run: &Run) -> Result<Sampled> {
        let key = run.name.key("program");
        lineup.run(&key, |backend, max_wait, diversion| {
            diversion.into_iter().for_each(note);
            let job = backend.recall(&key)?.map_or_else(|| self.job(backend, run, &key), Ok)?;
            let shots =
                job.finish(backend, max_wait, &mut waiting::show)?.pop().unwrap_or_default();
            let compiled = job.programs.iter().any(|sent| sent.qasm() != self.program.qasm());
            let backend = shots.source.backend.as_deref().unwrap_or(backend.name()).to_owned();
            Ok(Sampled { backend, compiled, shots })
        })
    }
}

pub fn run(args: Args, out: Output) -> Result {
    let mut lineup = args.paid.lineup(&args.backend)?;
    let program = read_program(&args.file)?;
    if args.exact {
        if lineup.main.name() != "sim" {
            return refuse(
                "--exact gives the odds without noise, so it works only on the backend sim",
            );
        }
        return exact(program.circuit(), out);
    }
    let command = ("run", program.qasm(), &args.backend, args.shots, &args.measuring);
    let run = args.paid.paying.begin(lineup.may_pay(), command, args.measuring.seed)?;
    let (title, compiler) = (files::file_name(&args.file), args.measuring.compiler(None));
    let sampled = Sampling { program, title, shots: args.shots, compiler }.on(&mut lineup, &run)?;
    let printed = print(&sampled, run.seed.0, out);
    run.finish().and(printed)
}

fn print(Sampled { backend, compiled, shots: taken }: &Sampled, seed: u64, out: Output) -> Result {
    let (counts, shots) = (taken.counts(), taken.iter().len());
    let Source { origin, job, recompiled, spoiled, .. } = &taken.source;
    if shots == 0 {
        return Err(Error::Backend(format!("{backend} returned no shots")));
    }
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
        table("<><", rows)
    ))
}

fn exact(circuit: &Circuit, out: Output) -> Result {
    let (odds, amplitudes) = sim::exact(circuit, SMALL_STATE)?;
    // Idle qubits are shown too, unless the program declares a whole device.
    let active = circuit.active_qubits();
    let shown: Vec<usize> = if circuit.physical || circuit.qubits.len() > 32 {
        active.clone()
    } else {
        (0..circuit.qubits.len()).collect()
    };
    let widened = |bits: Bits| {
        Bits::with_ones(
            shown.len(),
            (0..shown.len()).filter(|&place| {
                active.binary_search(&shown[place]).is_ok_and(|index| bits.get(index))
            }),
        )
    };
    let amplitudes: Option<Vec<_>> = amplitudes.map(|terms| {
        terms.into_iter().map(|(bits, amplitude)| (widened(bits), amplitude)).collect()
    });
    let names: Vec<&str> = shown.iter().map(|&qubit| circuit.qubits[qubit].as_str()).collect();
    if out.json {
        #[derive(serde::Serialize)]
        struct Exact<'a> {
            odds: BTreeMap<Bits, f64>,
            qubits: Vec<&'a str>,
            amplitudes: Option<BTreeMap<Bits, serde_json::Value>>,
        }
        let amplitudes = amplitudes.map(|terms| {
            terms
                .into_iter()
                .map(|(bits, amplitude)| (bits, json!({"re": amplitude.re, "im": amplitude.im})))
                .collect()
        });
        return out.print_json(&Exact { odds, qubits: names, amplitudes });
    }
    let tallest = odds.values().copied().fold(0.0, f64::max);
    let chance =
        |chance: f64| if chance < 1e-6 { format!("{chance:.3e}") } else { format!("{chance:.9}") };
    let rows = odds
        .iter()
        .map(|(bits, &odds)| vec![bits.to_string(), chance(odds), bar(odds / tallest, 40)]);
    out.say(format!("{}\n{}", bold("Exact odds"), table("<><", rows)))?;
    let Some(amplitudes) = amplitudes else { return Ok(()) };
    let rows =
        amplitudes.into_iter().map(|(bits, number)| vec![format!("|{bits}⟩"), amplitude(number)]);
    let order = names.into_iter().rev().collect::<Vec<_>>().join(" ");
    out.say(format!(
        "{} before measurement, of |{order}⟩\n{}",
        bold("Amplitudes"),
        table("<>", rows)
    ))
}
