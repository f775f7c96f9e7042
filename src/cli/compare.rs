//! `ketboard compare`

use std::{collections::BTreeMap, path::PathBuf};

use clap::ArgMatches;
use ketboard_backends::BackendName;
use ketboard_workflows::{
    Result, backends,
    compare::{CompareRequest, ComparisonReport, ImportedCounts, Mitigation, Study, compare},
    request::Subject,
};

use super::{
    output::Output,
    own_games,
    paying::Paying,
    position::{MeasuringArgs, PositionArgs},
    reports::Destinations,
    run::shots,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("instead")
    .args(["qasm", "positions", "fringe", "load"])
    .conflicts_with_all(["words", "options", "file", "next", "trace", "from_start"]))]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// Take the first measurement that this move would make
    #[arg(long, value_name = "MOVE")]
    next: Option<String>,
    /// Compare the position after each move of the game
    #[arg(long, conflicts_with = "next")]
    trace: bool,
    /// Compare the whole game as one program, with its measurements in mid-circuit
    #[arg(long, conflicts_with_all = ["next", "trace"])]
    from_start: bool,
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
    /// Report on saved comparisons of one subject, running nothing; --save joins them in one file
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["backends", "counts", "calibrate"])]
    #[arg(conflicts_with_all = ["witness", "shots", "repeat", "seed", "mode", "qubits", "tolerance"])]
    load: Vec<PathBuf>,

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
    /// Measure readout error in the same job, and mitigate with that
    #[arg(long)]
    calibrate: bool,
    /// Add each device's noisy twin, and find the noise scale that fits best
    #[arg(long)]
    with_model: bool,
    /// Test that the position's squares are entangled, by their fidelity with its true state
    #[arg(long)]
    witness: bool,
    /// Give mitigated distributions beside the raw one: any of postselect, readout and zne
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    mitigate: Vec<Mitigation>,
    #[command(flatten)]
    measuring: MeasuringArgs,

    #[command(flatten)]
    destinations: Destinations,
    /// Keep the shots, programs, calibration and all else that rebuilds the report
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    paying: Paying,
}

impl Args {
    /// `--backend` takes all the words after it, which may include the game and its moves. They go
    /// back among the position's words, in the order in which they were typed.
    fn reclaim_position(&mut self, typed: &ArgMatches) {
        if typed.contains_id("instead") {
            return;
        }
        let is_move =
            |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains(':');
        let places = |id| typed.indices_of(id).into_iter().flatten();
        let mut words = BTreeMap::from_iter(places("words").zip(self.position.words.drain(..)));
        for (place, word) in places("backends").zip(std::mem::take(&mut self.backends)) {
            if is_move(&word) || own_games::is_game(&word) {
                words.insert(place, word);
            } else {
                self.backends.push(word);
            }
        }
        self.position.words = words.into_values().collect();
    }

    fn subject(&self) -> Result<Subject> {
        Ok(if let Some(path) = &self.qasm {
            Subject::ProgramFile(path.clone())
        } else if let Some(path) = &self.positions {
            Subject::Positions(path.clone())
        } else if let Some(steps) = self.fringe {
            Subject::Fringe(steps)
        } else if let Some(text) = &self.next {
            Subject::Move(self.position.position()?, text.clone())
        } else if self.from_start {
            Subject::FromStart(self.position.position()?)
        } else if self.trace {
            Subject::Trace(self.position.position()?)
        } else {
            Subject::Position(self.position.position()?)
        })
    }

    fn request(&self) -> Result<CompareRequest> {
        Ok(CompareRequest {
            subject: self.subject()?,
            shots: self.shots,
            repeat: self.repeat,
            calibrate: self.calibrate,
            with_model: self.with_model,
            witness: self.witness,
            mitigate: self.mitigate.clone(),
            measuring: self.measuring.measuring(),
            imported: ImportedCounts {
                files: self.counts.clone(),
                device: self.device.clone(),
                circuits: self.circuits.clone(),
            },
        })
    }
}

pub fn run(mut args: Args, typed: &ArgMatches, out: Output) -> Result {
    args.reclaim_position(typed);
    let request = args.request()?;
    let names =
        args.backends.iter().map(|name| name.parse()).collect::<Result<Vec<BackendName>, _>>()?;
    let mut inputs = request.inputs();
    inputs.extend(args.load.iter().map(PathBuf::as_path));
    inputs.extend(names.iter().filter_map(BackendName::device_file));
    args.destinations.check(inputs, args.save.as_deref(), out)?;

    let terms = args.paying.terms();
    let report = |study: &Study| {
        let saved = match &args.save {
            Some(path) => study.save(path, &*terms.user),
            None => Ok(()),
        };
        saved.and(
            ComparisonReport::of(study).and_then(|report| args.destinations.send(&report, out)),
        )
    };
    if !args.load.is_empty() {
        return report(&request.revise(Study::open_joined(&args.load)?)?);
    }
    let backends =
        names.iter().map(|name| backends::open(name, &terms)).collect::<Result<_, _>>()?;
    let study = compare(&request, backends, &terms)?;
    report(&study)?;
    study.confirm().map(drop)
}
