//! `ketboard.compare`

use std::path::PathBuf;

use ketboard::{
    BackendName, Error, Measuring, Program, Terms,
    compare::{CompareRequest, ComparisonReport, Study, Subject, check_outputs},
    position::Position,
};
use pyo3::prelude::*;

use crate::{
    caller::{self, Budget, terms},
    calling::released,
    report::{Forms, forms},
    rules::{OwnGame, listed},
};

/// What is compared: a dictionary with the keys of one of these.
#[derive(FromPyObject)]
enum Given {
    #[pyo3(from_item_all)]
    Game {
        game: String,
        own: Option<OwnGame>,
        options: Vec<(String, String)>,
        moves: Vec<String>,
        next: Option<String>,
        trace: bool,
    },
    #[pyo3(from_item_all)]
    Program { program: String },
    #[pyo3(from_item_all)]
    ProgramFile { program_file: PathBuf },
    #[pyo3(from_item_all)]
    Positions { positions: PathBuf },
    #[pyo3(from_item_all)]
    Saved { saved: Vec<PathBuf> },
    #[pyo3(from_item_all)]
    Fringe { fringe_steps: u16 },
}

/// The package's `Comparison`.
#[derive(FromPyObject)]
pub struct Comparison {
    subject: Given,
    backends: Vec<String>,
    shots: Option<usize>,
    repeat: Option<u16>,
    seed: Option<u64>,
    mode: Option<String>,
    tolerance: Option<f64>,
    qubits: Option<Vec<usize>>,
    calibrate: bool,
    with_model: bool,
    witness: bool,
    mitigate: Vec<String>,
    budget: Option<Budget>,
    save: Option<PathBuf>,
}

impl Comparison {
    fn report(&self, study: &Study, terms: &Terms) -> Result<Forms, Error> {
        if let Some(path) = &self.save {
            study.save(path, &*terms.user)?;
        }
        forms(&ComparisonReport::of(study)?)
    }

    fn request(&self, subject: Subject) -> Result<CompareRequest, Error> {
        let defaults = CompareRequest::new(subject);
        let mode = caller::mode(self.mode.as_deref())?;
        Ok(CompareRequest {
            shots: self.shots.unwrap_or(defaults.shots),
            repeat: self.repeat.unwrap_or(defaults.repeat),
            calibrate: self.calibrate,
            with_model: self.with_model,
            witness: self.witness,
            mitigate: self
                .mitigate
                .iter()
                .map(|name| name.parse().map_err(Error::Input))
                .collect::<Result<_, _>>()?,
            measuring: Measuring {
                seed: self.seed,
                mode,
                qubits: self.qubits.clone(),
                tolerance: caller::tolerance(self.tolerance)?,
            },
            ..defaults
        })
    }
}

#[pyfunction]
pub fn compare(py: Python<'_>, comparison: Comparison) -> PyResult<Forms> {
    let terms = terms(comparison.budget);
    let save = comparison.save.as_deref();
    let (forms, study) = released(py, || {
        let subject = match &comparison.subject {
            Given::Saved { saved } => {
                check_outputs(saved.iter().map(PathBuf::as_path), save)?;
                let request = comparison.request(Subject::Position(Position::default()))?;
                let study = request.revise(Study::open_joined(saved)?)?;
                return Ok((comparison.report(&study, &terms)?, None));
            }
            Given::Game { game, own, options, moves, next, trace } => {
                let game = Some(game.clone());
                let position = Position {
                    pick: None,
                    game,
                    options: options.clone(),
                    file: None,
                    moves: moves.clone(),
                    own_games: listed(*own),
                };
                match next {
                    Some(text) => Subject::Move(position, text.clone()),
                    None if *trace => Subject::Trace(position),
                    None => Subject::Position(position),
                }
            }
            Given::Program { program } => {
                Subject::Program("program.qasm".into(), Program::read(program)?.into())
            }
            Given::ProgramFile { program_file } => Subject::ProgramFile(program_file.clone()),
            Given::Positions { positions } => Subject::Positions(positions.clone()),
            Given::Fringe { fringe_steps } => Subject::Fringe(*fringe_steps),
        };
        let request = comparison.request(subject)?;
        let names = comparison.backends.iter().map(|name| name.parse());
        let names = names.collect::<Result<Vec<BackendName>, _>>()?;
        let devices = names.iter().filter_map(BackendName::device_file);
        check_outputs(request.inputs().into_iter().chain(devices), save)?;
        let backends = comparison.backends.iter().map(|name| ketboard::open_backend(name, &terms));
        let study =
            ketboard::compare::compare(&request, backends.collect::<Result<_, _>>()?, &terms)?;
        Ok((comparison.report(&study, &terms)?, Some(study)))
    })?;
    // Only now is it certain that Ctrl-C has not thrown the report away.
    if let Some(study) = study {
        released(py, || study.confirm())?;
    }
    Ok(forms)
}
