//! A comparison, as the user asks for it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use ketboard_backends::{Backend, Terms, User, limits};
use ketboard_circuits::compile::Mode;
use ketboard_games::Side;
use ketboard_support::files::{self, file_name};

use super::{Mitigation, Study, collect::Sampling, design::Design, import::Imported, positions};
use crate::{
    backends::{counts_reader, open_backend, open_device},
    error::{Error, Remedy, Result, check_range},
    position,
    request::{Measuring, Position, Subject},
    run::{read_program, with_measurements},
    seed::Seed,
    session::Session,
    spending::{Delivery, ResumeKey, SpendingScope},
};

/// What is compared when no backend and no counts are given.
const DEFAULT_BACKENDS: [&str; 2] = ["sim", "noisy:ibm_fez"];

/// What to compare, and how.
#[derive(Clone, Debug)]
pub struct CompareRequest {
    /// The circuits to run.
    pub subject: Subject,
    /// Shots of each circuit.
    pub shots: usize,
    /// How many times to run everything, in separate jobs.
    pub repeat: u16,
    /// Whether to measure readout error in the same job, and mitigate with that.
    pub calibrate: bool,
    /// Whether to add each device's noisy twin, and find the noise scale that fits best.
    pub with_model: bool,
    /// Whether to test that the position's squares are entangled.
    pub witness: bool,
    /// The mitigated distributions to give beside the raw one.
    pub mitigate: Vec<Mitigation>,
    /// How to compile.
    pub measuring: Measuring,
    /// Counts that were obtained elsewhere, to compare beside the backends.
    pub imported: ImportedCounts,
}

/// Counts that were obtained elsewhere.
#[derive(Clone, Debug, Default)]
pub struct ImportedCounts {
    /// Each is compared as a backend named after the file.
    pub files: Vec<PathBuf>,
    /// The device that their circuits were compiled for.
    pub device: Option<String>,
    /// The file of those circuits, if it was kept.
    pub circuits: Option<PathBuf>,
}

impl ImportedCounts {
    fn read(&self, terms: &Terms) -> Result<Vec<Imported>> {
        let device = self.device.as_ref().map(|name| open_device(name, terms)).transpose()?;
        let circuits = self.circuits.as_deref().map(files::read_text).transpose()?;
        let read = |path: &PathBuf| {
            Ok(Imported {
                name: file_name(path),
                text: files::read_text(path)?,
                device: device.clone(),
                circuits: circuits.clone(),
                reader: counts_reader(terms),
            })
        };
        self.files.iter().map(read).collect()
    }
}

impl CompareRequest {
    /// With every default.
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            shots: 4000,
            repeat: 1,
            calibrate: false,
            with_model: false,
            witness: false,
            mitigate: Vec::new(),
            measuring: Measuring::default(),
            imported: ImportedCounts::default(),
        }
    }

    /// The files that it reads, which its results must not replace.
    pub fn inputs(&self) -> Vec<&Path> {
        let ImportedCounts { files, device, circuits } = &self.imported;
        let mut inputs: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
        inputs.extend(self.subject.file());
        inputs.extend(device.as_deref().map(Path::new));
        inputs.extend(circuits.as_deref());
        inputs
    }

    /// Applies to a saved study those of its settings that need no new job: the model and the mitigations.
    pub fn revise(&self, mut study: Study) -> Result<Study> {
        if !self.mitigate.is_empty() {
            study = study.mitigated(&self.mitigate)?;
        }
        if self.with_model { study.with_model() } else { Ok(study) }
    }

    /// The names of its settings that add circuits to a job, unless it cannot have them.
    fn extras(&self) -> Result<Vec<&'static str>> {
        let mut extras = Vec::new();
        if self.witness {
            if !matches!(self.subject, Subject::Position(_)) || self.repeat > 1 {
                let cause = "a witness tests the state of one position";
                return Err(Error::of_setting(
                    cause,
                    "witness",
                    "needs a position alone, run once",
                ));
            }
            extras.push("witness");
        }
        if self.mitigate.contains(&Mitigation::Zne) {
            extras.push("zne");
        }
        Ok(extras)
    }

    fn design(&self, seed: Seed, user: &dyn User) -> Result<Design> {
        let mode = self.measuring.mode.unwrap_or_default();
        // Outcomes that the moves lack are measured on `sim`, so all backends get one position.
        let reach = |position: &Position| {
            position::open(position, &self.measuring)?.with_seed(seed.0).finish(user)
        };
        let of_position = |position, next| {
            let session = reach(position)?;
            let design = Design::position(&session, next, None, session.as_record().mode)?;
            if self.witness { design.with_witnesses(&session) } else { Ok(design) }
        };
        let of_program = |name: &str, program| {
            Design::program(name, with_measurements(program, user)?.circuit().clone(), mode)
        };
        match &self.subject {
            Subject::Position(position) => of_position(position, None),
            Subject::Move(position, text) => of_position(position, Some(text)),
            Subject::Trace(position) => {
                let session = reach(position)?;
                Design::trace(&session, session.as_record().mode)
            }
            Subject::Game(position) => Design::game(&reach(position)?),
            Subject::FromStart(position) => Design::from_start(&reach(position)?),
            Subject::Program(name, program) => of_program(name, program),
            Subject::ProgramFile(path) => of_program(&file_name(path), &read_program(path)?),
            Subject::Positions(path) => {
                Design::set(&file_name(path), &positions::read(path, seed)?, mode)
            }
            Subject::Fringe(steps) => {
                check_range("fringe", *steps, 3..=360)?;
                Design::fringe((*steps).into(), mode)
            }
        }
    }
}

/// Runs the same circuits on each backend. With no backends and no counts, it compares `sim` and
/// `noisy:ibm_fez`.
///
/// If only some backends fail, the study has the others, and [`Delivery::confirm`] gives the error.
pub fn compare(
    request: &CompareRequest,
    mut backends: Vec<Box<dyn Backend>>,
    terms: &Terms,
) -> Result<Delivery<Study>> {
    let CompareRequest {
        subject, shots, repeat, calibrate, with_model, measuring, imported, ..
    } = request;
    check_range("shots", *shots, 1..=limits::SHOTS)?;
    check_range("repeat", *repeat, 1..=1000)?;
    let extras = request.extras()?;
    if !imported.files.is_empty() {
        check_range("repeat", *repeat, 1..=1)?;
        if let Some(extra) = extras.first().filter(|_| backends.is_empty()) {
            let cause = format!("`{extra}` needs circuits that those counts lack");
            return Err(Error::of_setting(cause, "backend", "names one to run them on"));
        }
    } else if backends.is_empty() {
        for name in DEFAULT_BACKENDS {
            backends.push(open_backend(name, terms)?);
        }
    }
    let imported = imported.read(terms)?;
    let paid: Vec<&str> =
        backends.iter().filter(|backend| backend.is_paid()).map(|backend| backend.name()).collect();
    let key = ResumeKey::Compare {
        subject,
        backends: &paid,
        shots: *shots,
        repeat: *repeat,
        calibrate: *calibrate,
        extras: &extras,
        measuring,
    };
    let scope = SpendingScope::begin(&key, !paid.is_empty(), terms)?;
    let sampling = Sampling {
        shots: *shots,
        seed: scope.seed,
        scope: scope.id.clone(),
        max_wait: terms.max_wait,
        qubits: measuring.qubits.clone(),
        calibrate: *calibrate,
        with_model: *with_model,
    };
    let mut design = request.design(scope.seed, &*terms.user)?.repeated((*repeat).into());
    design.mitigations.clone_from(&request.mitigate);
    let mut waiting = |status: &str, elapsed| terms.user.show_status(status, elapsed);
    let study = design.collect(backends, &imported, &sampling, &mut waiting)?;
    let failure = study.failure().map(|failure| failure.with_remedy(Remedy::RetryOrDropBackend));
    Ok(scope.deliver_part(study, failure))
}

/// A comparison of a game in progress.
pub struct QuickComparison {
    /// Who reads the report, which tells them nothing that they must not know.
    pub viewer: Option<Side>,
    /// How to compile.
    pub mode: Mode,
    /// Shots of each circuit.
    pub shots: usize,
}

/// Runs the circuits of a session's position on each backend, passing on the status of any wait.
pub fn compare_session(
    session: &Session,
    &QuickComparison { viewer, mode, shots }: &QuickComparison,
    scope: &SpendingScope,
    backends: Vec<Box<dyn Backend>>,
    waiting: &mut dyn FnMut(&str, Duration),
) -> Result<Study> {
    let sampling = Sampling {
        shots,
        seed: scope.seed,
        scope: scope.id.clone(),
        max_wait: None,
        qubits: None,
        calibrate: false,
        with_model: false,
    };
    let design = Design::position(session, None, viewer, mode)?;
    let study = design.collect(backends, &[], &sampling, waiting)?;
    study.failure().map_or(Ok(study), Err)
}
