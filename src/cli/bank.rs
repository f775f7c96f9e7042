//! `ketboard bank`

use ketboard_backends::{Backend, Job, bank::Bank};
use ketboard_circuits::text::{counted, plain};
use serde_json::json;

use super::{
    output::{Output, note},
    paying::Paying,
    position::{Measuring, option},
    run::shots,
    waiting,
};
use crate::{
    banking::{Census, Goal},
    compiler::Compiler,
    error::{Result, refuse},
    format::{percent, table},
    report::headed,
    table::Row,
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
    measuring: Measuring,
    #[command(flatten)]
    paying: Paying,
}

pub fn run(args: Args, out: Output) -> Result {
    match args.action {
        Some(Action::Fill(fill)) => fill.run(out),
        _ => list(out),
    }
}

/// Its circuits with shots left, the shots left, and the shots used.
fn stock(bank: &Bank) -> Result<[usize; 3]> {
    let holdings = bank.holdings()?;
    let (left, total): (Vec<usize>, Vec<usize>) =
        holdings.values().map(|held| (held.left, held.total)).unzip();
    let sum = |shots: &[usize]| shots.iter().sum::<usize>();
    Ok([left.iter().filter(|&&shots| shots > 0).count(), sum(&left), sum(&total) - sum(&left)])
}

fn list(out: Output) -> Result {
    let (mut banks, mut rows) = (Vec::new(), Vec::new());
    for mut bank in Bank::all()? {
        let (figures @ [circuits, left, used], date) =
            (stock(&bank)?, bank.device()?.map(|device| device.date.clone()));
        banks.push(json!({"backend": bank.name(), "circuits": circuits, "left": left, "used": used, "calibration": date}));
        rows.push(
            [plain(bank.name())]
                .into_iter()
                .chain(figures.map(|figure| figure.to_string()))
                .chain(date)
                .collect(),
        );
    }
    let header = ["backend", "circuits", "shots left", "used", "calibration"];
    match out.json {
        true => out.print_json(&json!({ "banks": banks })),
        false if rows.is_empty() => out.say("There is no bank. `ketboard bank fill` makes one."),
        false => out.say(table("<>>><", headed(&header, rows))),
    }
}

impl Fill {
    /// The bank's own calibration, as long as that keeps its stock of use.
    fn compiler(&self, backend: &mut dyn Backend, bank: &mut Bank) -> Result<Compiler> {
        let (live, is_stocked) = (backend.device()?, stock(bank)?[1] > 0);
        let kept = bank.device()?.filter(|_| is_stocked && !self.recalibrate);
        if kept
            .as_ref()
            .is_some_and(|old| live.as_ref().is_none_or(|live| !is_same_machine(old, live)))
        {
            return refuse(
                "the device has changed since this bank was filled; --recalibrate fills it anew, and its old shots may then go unused",
            );
        }
        if let Some(old) = kept.as_ref().filter(|_| kept != live) {
            note(format!(
                "Compiling for the bank's calibration of {}; --recalibrate takes today's.",
                old.date
            ));
        }
        Ok(self.measuring.compiler(kept.or(live)))
    }

    fn run(self, out: Output) -> Result {
        let game = Row::named(&self.game)?.start(&self.options.iter().cloned().collect())?;
        let mut backend = ketboard_backends::open(&self.backend, &self.paying.terms())?;
        if backend.name().starts_with("bank:") {
            return refuse("name the backend that takes the shots, without `bank:`");
        }
        let mut bank = Bank::of(backend.name())?;
        let goal =
            Goal { games: self.games as usize, circuits: self.circuits.into(), shots: self.shots };
        let command = (
            "bank",
            &self.game,
            &self.options,
            backend.name(),
            [goal.games, goal.circuits, goal.shots],
            &self.measuring,
        );
        let run = self.paying.begin(backend.is_paid(), command, self.measuring.seed)?;
        let key = run.name.key("bank");
        let recalled = backend.recall(&key)?;
        let compiler = match &recalled {
            Some(job) => self.measuring.compiler(job.device.clone()),
            None => self.compiler(&mut *backend, &mut bank)?,
        };
        note("Counting the circuits of random games.");
        let [census, test] = Census::pair(&*game, &compiler)?;
        if census.measurements == 0 {
            return refuse(
                "with these options the game measures nothing, so there is nothing to bank",
            );
        }
        // A second fill must not repeat a simulator's shots, even with the same seed.
        let [_, left, used] = stock(&bank)?;
        let (holdings, seed) = (bank.holdings()?, run.seed.for_job([left + used, 0, 0]));
        let job = recalled.unwrap_or_else(|| {
            let mut job = Job::new(key, census.programs(&goal, &holdings), goal.shots, seed);
            (job.run, job.title) = (run.name.0.clone(), format!("a bank for {}", self.game));
            (job.device, job.decides) = (compiler.device.clone(), true);
            job
        });
        let mut taken = 0;
        if !job.programs.is_empty() && (backend.is_paid() || !self.paying.dry_run) {
            let shots = job.finish(&mut *backend, self.paying.max_wait, &mut waiting::show)?;
            bank.deposit(&job, &shots)?;
            taken = shots.iter().map(|shots| shots.iter().len()).sum();
        }
        run.finish()?;
        let ([circuits, left, _], coverage) = (stock(&bank)?, test.coverage(&bank.holdings()?));
        if out.json {
            return out.print_json(&json!({
                "backend": bank.name(), "added": taken, "circuits": circuits, "left": left, "coverage": coverage,
                "measurements": test.measurements, "games": test.games,
            }));
        }
        out.say(format!(
            "Added {}. {} now holds {} of {}.\nThose circuits cover {} of the {} measurements in {} other random games.",
            counted(taken, "shot"), plain(bank.name()), counted(left, "shot"), counted(circuits, "circuit"), percent(coverage), test.measurements, test.games
        ))
    }
}

/// Whether what was compiled for the `old` calibration can still run.
fn is_same_machine(old: &ketboard_circuits::Device, live: &ketboard_circuits::Device) -> bool {
    let is_still_there =
        |coupling: &ketboard_circuits::Coupling| live.coupling(coupling.qubits).is_some();
    (&old.name, &old.gates) == (&live.name, &live.gates) && old.couplings.iter().all(is_still_there)
}
