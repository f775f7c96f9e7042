//! Fills banks: stores of shots that are taken ahead of play. A `census` finds the circuits to run.

mod census;

use std::sync::Arc;

use census::{Census, Goal};
use ketboard_backends::{Backend, BackendKind, BackendName, Job, Terms, User, limits};
use ketboard_circuits::Device;
use ketboard_cloud::bank::Bank;
use serde::Serialize;

use crate::{
    backends::{self, recall_or_compile},
    circuits::Compiler,
    error::{Error, Result, check_range, refuse},
    request::Measuring,
    session::game_named,
    spending::{ResumeKey, SpendingScope},
};

/// A bank to top up.
#[derive(Clone, Debug)]
pub struct FillRequest {
    /// The game that it is for.
    pub game: String,
    /// The game's options, each a name and a value.
    pub options: Vec<(String, String)>,
    /// What takes the shots.
    pub backend: BackendName,
    /// How many games it should last for.
    pub games: usize,
    /// The most different circuits to bank.
    pub circuits: usize,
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
    /// The share of the measurements in some other random games that it has shots for.
    pub coverage: f64,
    /// How many measurements those were.
    pub measurements: usize,
    /// How many games.
    pub games: usize,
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

/// Runs a game's commonest circuits, and banks their shots.
pub fn fill(request: &FillRequest, terms: &Terms) -> Result<Filled> {
    let FillRequest { game, options, games, circuits, shots, measuring, .. } = request;
    check_range("games", *games, 1..=100_000)?;
    check_range("circuits", *circuits, 1..=u16::MAX.into())?;
    check_range("shots", *shots, 1..=limits::SHOTS)?;
    let start =
        game_named(game)?.start(&options.iter().cloned().collect()).map_err(Error::Input)?;
    if request.backend.kind() == BackendKind::Bank {
        return refuse("name the backend that takes the shots, without `bank:`");
    }
    let user = &*terms.user;
    let mut backend = backends::open(&request.backend, terms)?;
    let mut bank = Bank::of(backend.name())?;
    let goal = Goal { games: *games, circuits: *circuits, shots: *shots };
    let resume_key = ResumeKey::Bank {
        game,
        options,
        backend: backend.name(),
        games: goal.games,
        circuits: goal.circuits,
        shots: goal.shots,
        measuring,
    };
    let scope = SpendingScope::begin(&resume_key, backend.is_paid(), terms)?;

    let take_census = |device| {
        user.tell("Counting the circuits of random games.");
        Census::pair(&*start, &Compiler { device, ..Compiler::of(measuring) })
    };
    let key = scope.id.job_key("bank");
    let mut test = None;
    let job = recall_or_compile(&mut *backend, &key, |live| {
        let device = calibration_for(&mut bank, live, request.recalibrate, user)?;
        let [census, other_games] = take_census(device.clone())?;
        if census.measurements == 0 {
            return refuse(
                "with these options the game measures nothing, so there is nothing to bank",
            );
        }
        test = Some(other_games);
        // A second fill must not repeat a simulator's shots, even with the same seed.
        let BankSummary { left, used, .. } = summary(&mut bank)?;
        let seed = scope.seed.for_job([left + used, 0, 0]);
        let mut job = Job::new(&key, census.programs(&goal, &bank.holdings()?), goal.shots, seed);
        job.run = scope.id.run();
        job.title = format!("a bank for {game}");
        job.device = device;
        job.decides = true;
        Ok(job)
    })?;
    let test = match test {
        Some(test) => test,
        None => {
            let [_, other_games] = take_census(job.device.clone())?;
            other_games
        }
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
    let coverage = test.coverage(&bank.holdings()?);
    Ok(Filled {
        backend,
        added,
        circuits,
        left,
        coverage,
        measurements: test.measurements,
        games: test.games,
    })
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
