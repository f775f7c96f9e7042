//! `ketboard compare`

use std::path::{Path, PathBuf};

use ketboard_circuits::compile::Mode;

use super::{
    output::{self, Output, ending, keep_aside},
    paying::Paying,
    position::{self, Measuring, Position},
    run::{read_program, shots},
    waiting,
};
use crate::{
    compare::{Design, Imported, Protocol, Report, Study, render},
    error::Result,
    files::{self, file_name},
    positions,
    run::Run,
    seed::Seed,
    table::Row,
};

/// A saved comparison holds every shot, so it may be far larger than other files.
const MOST_SAVED_BYTES: usize = 1 << 30;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("instead")
    .args(["qasm", "positions", "fringe", "load"])
    .conflicts_with_all(["words", "options", "file", "next", "trace"]))]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// Take the first measurement that this move would make
    #[arg(long, value_name = "MOVE")]
    next: Option<String>,
    /// Compare the position after each move of the game
    #[arg(long, conflicts_with = "next")]
    trace: bool,
    /// Compare this program, instead of a position
    #[arg(long, value_name = "FILE")]
    qasm: Option<PathBuf>,
    /// Compare each position of a file, or of the built-in set `graded`
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Split a piece, turn its phase in this many steps, and merge it
    #[arg(long, value_name = "STEPS", num_args = 0..=1, default_missing_value = "12")]
    #[arg(value_parser = clap::value_parser!(u16).range(3..=360))]
    fringe: Option<u16>,
    /// Report on a saved comparison, running nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["backends", "counts", "calibrate"])]
    #[arg(conflicts_with_all = ["with_model", "shots", "repeat", "seed", "mode", "qubits"])]
    load: Option<PathBuf>,

    /// A backend to compare; give several [default: sim and noisy:ibm_fez]
    #[arg(long = "backend", value_name = "BACKEND", num_args = 1..)]
    backends: Vec<String>,
    /// Counts obtained elsewhere, to compare as a backend named after the file
    #[arg(long, value_name = "FILE", conflicts_with = "repeat")]
    counts: Vec<PathBuf>,
    /// The device that the counts' circuits were compiled for
    #[arg(long, requires = "counts")]
    device: Option<String>,
    /// What `circuit --json` printed for the counts' circuits
    #[arg(long, value_name = "FILE", requires = "counts")]
    circuits: Option<PathBuf>,
    /// Shots of each circuit
    #[arg(long, default_value_t = 4000, value_parser = shots)]
    shots: usize,
    /// Run everything this many times, in separate jobs
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// Measure readout error in the same job, and correct with that
    #[arg(long)]
    calibrate: bool,
    /// Add each device's noisy twin, and find the noise scale that fits best
    #[arg(long)]
    with_model: bool,
    #[command(flatten)]
    measuring: Measuring,

    /// Write the report as one HTML file, or as .csv or .json
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Keep the shots, programs, calibration and all else that rebuilds the report
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    paying: Paying,
}

impl Args {
    /// `--backend` takes all the words after it, which may include the game and its moves.
    fn reclaim_position(&mut self) {
        let is_move =
            |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains(':');
        self.position
            .words
            .extend(self.backends.extract_if(.., |word| is_move(word) || Row::named(word).is_ok()));
    }

    fn design(&self, seed: Seed) -> Result<Design> {
        let mode = self.measuring.mode.unwrap_or(Mode::Faithful);
        if let Some(path) = &self.qasm {
            return Design::program(&file_name(path), read_program(path)?.circuit().clone(), mode);
        }
        if let Some(path) = &self.positions {
            return Design::set(&file_name(path), &positions::read(path, seed)?, mode);
        }
        if let Some(steps) = self.fringe {
            return Design::fringe(steps.into(), mode);
        }
        // Outcomes that typed moves lack are measured on `sim`, so all backends get one position.
        let mut opened = self.position.open(&self.measuring)?;
        opened.session.seed = seed;
        let session = opened.finish()?;
        match self.trace {
            true => Design::trace(&session, session.record.mode),
            false => Design::position(
                &session,
                &*position::subject(&session, self.next.as_deref())?,
                session.record.mode,
            ),
        }
    }

    fn study(&self) -> Result<(Study, Run)> {
        let terms = self.paying.terms();
        let mut names: Vec<&str> = self.backends.iter().map(String::as_str).collect();
        if names.is_empty() && self.counts.is_empty() {
            names = vec!["sim", "noisy:ibm_fez"];
        }
        let backends = names
            .iter()
            .map(|name| ketboard_backends::open(name, &terms))
            .collect::<Result<Vec<_>, _>>()?;
        let device =
            self.device.as_ref().map(|name| ketboard_backends::device(name, &terms)).transpose()?;
        let circuits = self.circuits.as_deref().map(files::read_text).transpose()?;
        let import = |path: &PathBuf| {
            Ok(Imported {
                name: file_name(path),
                text: files::read_text(path)?,
                device: device.clone(),
                circuits: circuits.clone(),
            })
        };
        let imported = self.counts.iter().map(import).collect::<Result<Vec<_>>>()?;
        // A job's key covers its programs, so a program may move to another folder before a resume.
        let program = self.qasm.as_deref().map(file_name);
        let subject =
            (&self.position, &self.next, self.trace, program, &self.positions, self.fringe);
        let mut paid: Vec<&str> = backends
            .iter()
            .filter(|backend| backend.is_paid())
            .map(|backend| backend.name())
            .collect();
        paid.sort_unstable();
        let command =
            ("compare", subject, &paid, self.shots, self.repeat, self.calibrate, &self.measuring);
        let run = self.paying.begin(!paid.is_empty(), command, self.measuring.seed)?;
        let protocol = Protocol {
            shots: self.shots,
            seed: run.seed,
            run: run.name.clone(),
            max_wait: self.paying.max_wait,
            qubits: self.measuring.qubits.clone(),
            calibrate: self.calibrate,
            with_model: self.with_model,
        };
        let design = self.design(run.seed)?.repeated(self.repeat.into());
        Ok((design.collect(backends, &imported, &protocol, &mut waiting::show)?, run))
    }

    fn check_outputs(&self) -> Result {
        let inputs = [&self.position.file, &self.qasm, &self.positions, &self.load, &self.circuits]
            .into_iter()
            .flatten()
            .chain(&self.counts);
        let devices = self
            .backends
            .iter()
            .map(|name| ketboard_backends::device_file(name))
            .chain(self.device.as_deref().map(Path::new));
        output::check_outputs(
            inputs.map(PathBuf::as_path).chain(devices),
            self.save.as_deref(),
            &self.out,
            &["html", "csv", "json"],
        )
    }
}

pub fn run(mut args: Args, out: Output) -> Result {
    out.check_csv(args.csv)?;
    args.reclaim_position();
    args.check_outputs()?;
    let Some(path) = &args.load else {
        let (study, run) = args.study()?;
        // Until the report is out, the same command gets the same shots back from the journal.
        return report(&study, &args, out).and_then(|()| run.finish());
    };
    let study = Study::read(&files::read_text_within(path, MOST_SAVED_BYTES)?);
    report(&study.map_err(|error| error.within(files::name(path)))?, &args, out)
}

fn report(study: &Study, args: &Args, out: Output) -> Result {
    if let Some(path) = &args.save {
        keep_aside(path)?;
        files::write_json(path, study)?;
    }
    let report = Report::of(study)?;
    for path in &args.out {
        match ending(path).as_str() {
            "csv" => files::write_atomically(path, &render::csv(&report)?),
            "json" => files::write_json(path, &report),
            _ => files::write_atomically(path, &render::html(&report)),
        }?;
    }
    match (out.json, args.csv) {
        (true, _) => out.print_json(&report),
        (_, true) => out.say(render::csv(&report)?),
        _ => out.say(render::text(&report, out.screen.width)),
    }
}
