//! Fills banks: stores of shots that are taken ahead of play.
//!
//! A `census` of random games, or a list of `chosen` positions, gives the `demand` for circuits.

mod census;
mod chosen;
mod demand;

use std::{path::PathBuf, sync::Arc};

use census::Census;
pub use census::Coverage;
use chosen::Gatherer;
use demand::Demand;
use ketboard_backends::{Backend, BackendKind, BackendName, Job, Terms, User, limits};
use ketboard_circuits::Device;
use ketboard_cloud::bank::Bank;
use ketboard_games::{GameType, faults};
use ketboard_support::files;
use serde::Serialize;

use crate::{
    backends::{self, recall_or_compile},
    circuits::Compiler,
    compare::positions,
    error::{Error, Result, check_range, refuse},
    lessons::Library,
    position,
    request::{Measuring, Position},
    seed::Seed,
    spending::{ResumeKey, SpendingScope},
};

const USUAL_CIRCUITS: usize = 200;

/// What a bank is to be good for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stock {
    /// Whole games from the start, with these options.
    Games(&'static GameType, Vec<(String, String)>),
    /// A position's own circuits, and every move that can be made in it.
    Position(Position),
    /// The same for each position of a file, or of the built-in set `graded`.
    Positions(PathBuf),
    /// The guided games of the web page.
    Scenarios,
    /// The experiments of a lesson, by its id or its file.
    Lesson(PathBuf),
}

/// A bank to top up.
#[derive(Clone, Debug)]
pub struct FillRequest {
    /// What it is for.
    pub stock: Stock,
    /// What takes the shots.
    pub backend: BackendName,
    /// How many games, or visitors, it should last for.
    pub games: usize,
    /// The most different circuits to bank. The default is 200.
    pub circuits: Option<usize>,
    /// Shots of each program. A common circuit is sent as several.
    pub shots: usize,
    /// Whether to compile for today's calibration, though shots for other qubits then go unused.
    pub recalibrate: bool,
    /// How to compile.
    pub measuring: Measuring,
}

/// What a bank holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BankSummary {
    /// Its name as a backend.
    pub backend: String,
    /// The circuits that have shots left.
    pub circuits: usize,
    /// The shots that are left.
    pub left: usize,
    /// The shots that have been used.
    pub used: usize,
    /// The date of the calibration that play compiles with.
    pub calibration: Option<String>,
}

/// A bank after it has been topped up.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Filled {
    /// Its name as a backend.
    pub backend: String,
    /// The shots that were added.
    pub added: usize,
    /// The circuits that have shots left.
    pub circuits: usize,
    /// The shots that are left.
    pub left: usize,
    /// For whole games: how much of some other random games it can decide.
    #[serde(flatten)]
    pub coverage: Option<Coverage>,
}

fn summary(bank: &mut Bank) -> Result<BankSummary> {
    let holdings = bank.holdings()?;
    Ok(BankSummary {
        backend: bank.name().to_owned(),
        circuits: holdings.values().filter(|held| held.left > 0).count(),
        left: holdings.values().map(|held| held.left).sum(),
        used: holdings.values().map(|held| held.total - held.left).sum(),
        calibration: bank.device()?.map(|device| device.date.clone()),
    })
}

/// Every bank.
pub fn list() -> Result<Vec<BankSummary>> {
    Bank::all()?.iter_mut().map(summary).collect()
}

impl Stock {
    /// Its name and options. They are a part of the resume key.
    fn description(&self) -> (String, &[(String, String)]) {
        match self {
            Self::Games(game, options) => (game.about.name.to_owned(), options),
            Self::Position(Position { game, options, file, pick, moves, .. }) => {
                let words = game.iter().cloned().chain(file.as_deref().map(files::name));
                let words = words.chain(pick.map(|number| format!("(game {number})")));
                (Vec::from_iter(words.chain(moves.iter().cloned())).join(" "), options)
            }
            Self::Positions(path) => (format!("the positions of {}", files::name(path)), &[]),
            Self::Scenarios => ("the scenarios".to_owned(), &[]),
            Self::Lesson(name) => (format!("the lesson {}", files::name(name)), &[]),
        }
    }
}

impl FillRequest {
    /// What to bank and, for whole games, other games to test that on. So many circuits are `held` already.
    fn demand(
        &self,
        device: Option<Arc<Device>>,
        held: usize,
        seed: Seed,
        user: &dyn User,
    ) -> Result<(Demand, Option<Census>)> {
        let compiler = &Compiler { device, ..Compiler::of(&self.measuring) };
        let circuits = self.circuits.unwrap_or(USUAL_CIRCUITS);
        let mut gatherer = Gatherer { compiler, visitors: self.games, demand: Demand::default() };
        match &self.stock {
            Stock::Games(game, options) => {
                let start = game.start(&options.iter().cloned().collect()).map_err(Error::Input)?;
                user.tell("Counting the circuits of random games.");
                let [census, other_games] =
                    faults::watching(|| Census::pair(&*start, compiler, circuits + held))
                        .map_err(Error::Input)?;
                return Ok((census.demand(self.games, circuits), Some(other_games)));
            }
            Stock::Position(own) => {
                let session =
                    position::open(own, &self.measuring)?.with_seed(seed.0).finish(user)?;
                gatherer.add_position(&session, self.shots)?;
            }
            Stock::Positions(path) => {
                for (_, session) in positions::read(path, seed)? {
                    gatherer.add_position(&session, self.shots)?;
                }
            }
            Stock::Scenarios => gatherer.add_scenarios()?,
            Stock::Lesson(name) => gatherer.add_lesson(&Library::open(name)?)?,
        }
        if gatherer.demand.circuits() > circuits {
            let cause = format!("that needs {} different circuits", gatherer.demand.circuits());
            return Err(Error::of_setting(cause, "circuits", format!("is {circuits}")));
        }
        Ok((gatherer.demand, None))
    }
}

/// Runs the circuits that a bank lacks, and banks their shots.
pub fn fill(request: &FillRequest, terms: &Terms) -> Result<Filled> {
    let FillRequest { stock, games, circuits, shots, measuring, .. } = request;
    check_range("games", *games, 1..=100_000)?;
    check_range("circuits", circuits.unwrap_or(USUAL_CIRCUITS), 1..=u16::MAX.into())?;
    check_range("shots", *shots, 1..=limits::SHOTS)?;
    if request.backend.kind() == BackendKind::Bank {
        return refuse("name the backend that takes the shots, without `bank:`");
    }
    let user = &*terms.user;
    let mut backend = backends::open(&request.backend, terms)?;
    let mut bank = Bank::of(backend.name())?;
    let (name, options) = stock.description();
    let resume_key = ResumeKey::Bank {
        game: &name,
        options,
        backend: backend.name(),
        games: *games,
        circuits: *circuits,
        shots: *shots,
        measuring,
    };
    let scope = SpendingScope::begin(&resume_key, backend.is_paid(), terms)?;

    let key = scope.id.job_key("bank");
    let held = summary(&mut bank)?.circuits;
    let mut tested_on = None;
    let job = recall_or_compile(&mut *backend, &key, |live| {
        let device = calibration_for(&mut bank, live, request.recalibrate, user)?;
        let (demand, other_games) = request.demand(device.clone(), held, scope.seed, user)?;
        if demand.circuits() == 0 {
            return refuse(
                "with these options the game measures nothing, so there is nothing to bank",
            );
        }
        tested_on = Some(other_games);
        // A second fill must not repeat a simulator's shots, even with the same seed.
        let BankSummary { left, used, .. } = summary(&mut bank)?;
        let seed = scope.seed.for_job([left + used, 0, 0]);
        let shots = demand.largest_use.max(*shots);
        let mut job = Job::new(&key, demand.programs(shots, &bank.holdings()?), shots, seed);
        job.run = scope.id.run();
        job.title = format!("a bank for {name}");
        job.device = device;
        job.decides = true;
        Ok(job)
    })?;
    let other_games = match tested_on {
        Some(other_games) => other_games,
        None => request.demand(job.device.clone(), held, scope.seed, user)?.1,
    };

    let mut added = 0;
    if !job.programs.is_empty() && (backend.is_paid() || !terms.dry_run) {
        let mut waiting = |status: &str, elapsed| user.show_status(status, elapsed);
        let shots = job.finish(&mut *backend, terms.max_wait, &mut waiting)?;
        bank.deposit(&job, &shots)?;
        added = shots.iter().map(|shots| shots.iter().len()).sum();
    }
    scope.finish()?;
    let BankSummary { backend, circuits, left, .. } = summary(&mut bank)?;
    let holdings = bank.holdings()?;
    let coverage = other_games.map(|census| census.coverage(&holdings));
    Ok(Filled { backend, added, circuits, left, coverage })
}

/// The bank's own calibration, as long as that keeps its stock of use, or else the `live` one.
fn calibration_for(
    bank: &mut Bank,
    live: Option<Arc<Device>>,
    recalibrate: bool,
    user: &dyn User,
) -> Result<Option<Arc<Device>>> {
    let is_stocked = summary(bank)?.left > 0;
    let Some(kept) = bank.device()?.filter(|_| is_stocked && !recalibrate) else { return Ok(live) };
    if !live.as_ref().is_some_and(|live| is_same_machine(&kept, live)) {
        return Err(Error::of_setting(
            "the device has changed since this bank was filled",
            "recalibrate",
            "fills it anew, and its old shots may then go unused",
        ));
    }
    if live.as_ref() != Some(&kept) {
        let setting = user.setting_name("recalibrate");
        let date = &kept.date;
        user.tell(&format!(
            "Compiling for the bank's calibration of {date}; {setting} takes today's."
        ));
    }
    Ok(Some(kept))
}

/// Whether what was compiled for the `old` calibration can still run.
fn is_same_machine(old: &Device, live: &Device) -> bool {
    old.name == live.name
        && old.gates == live.gates
        && old.couplings.iter().all(|coupling| live.coupling(coupling.qubits).is_some())
}
