//! `ketboard.Game`

use std::{collections::BTreeMap, path::PathBuf};

use ketboard::{
    Collecting, Error, Measuring, Mode, Observation, Side, Status, Tolerance, open_backend,
    plan::{PlanRequest, plan},
    position::{Position, Selection},
    review::{ReviewRequest, review},
    unobserved,
};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::{
    batch::{Batch, Observed, observed},
    caller::{self, Budget, terms},
    calling::{Shared, released},
    circuit::{fields, readout_fields},
    report::{Forms, forms},
    rules::{OwnGame, listed},
};

#[pyclass(frozen, module = "ketboard._native")]
pub struct Session(Shared<ketboard::Session>);

impl Session {
    fn of(session: ketboard::Session) -> Self {
        Self(Shared::new(session))
    }

    /// A copy to compile with these settings.
    fn copy_with(
        &self,
        py: Python<'_>,
        mode: Option<&str>,
        tolerance: Option<f64>,
    ) -> PyResult<ketboard::Session> {
        self.0.with(py, |game| {
            Ok(compiling(game.copy(), caller::mode(mode)?, caller::tolerance(tolerance)?))
        })
    }
}

fn compiling(
    mut game: ketboard::Session,
    mode: Option<Mode>,
    tolerance: Option<Tolerance>,
) -> ketboard::Session {
    if let Some(mode) = mode {
        game = game.with_mode(mode);
    }
    if let Some(tolerance) = tolerance {
        game = game.with_tolerance(tolerance);
    }
    game
}

#[pymethods]
impl Session {
    #[new]
    fn new(
        py: Python<'_>,
        game: &str,
        own: Option<OwnGame>,
        options: Vec<(String, String)>,
    ) -> PyResult<Self> {
        released(py, || ketboard::Session::new_among(game, options, &listed(own))).map(Self::of)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, own: Option<OwnGame>) -> PyResult<Self> {
        released(py, || ketboard::Session::open_among(path, &listed(own))).map(Self::of)
    }

    #[staticmethod]
    fn read(py: Python<'_>, record: &str, own: Option<OwnGame>) -> PyResult<Self> {
        released(py, || ketboard::Session::read_among(record, &listed(own))).map(Self::of)
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.0.with(py, |game| Ok(game.copy())).map(Self::of)
    }

    /// Sets the backend, and the seed, mode and tolerance if they are given.
    fn set(
        &self,
        py: Python<'_>,
        backend: &str,
        budget: Option<Budget>,
        seed: Option<u64>,
        mode: Option<&str>,
        tolerance: Option<f64>,
    ) -> PyResult<()> {
        self.0.with(py, |game| {
            let backend = open_backend(backend, &terms(budget))?;
            let mode = caller::mode(mode)?;
            let tolerance = caller::tolerance(tolerance)?;
            let seed = seed.unwrap_or(game.seed());
            let stand_in = game.copy();
            *game = compiling(std::mem::replace(game, stand_in), mode, tolerance)
                .with_seed(seed)
                .with_backend(backend);
            Ok(())
        })
    }

    fn collect(&self, py: Python<'_>, shots: Option<usize>, verify: bool) -> PyResult<()> {
        self.0.with(py, |game| game.collect(Collecting { shots, verify }))
    }

    fn verify_merges(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, |game| game.verify_merges_observed(&mut unobserved))
    }

    fn plan(
        &self,
        py: Python<'_>,
        backend: &str,
        budget: Option<Budget>,
        agents: [String; 2],
        games: Option<usize>,
    ) -> PyResult<(String, String)> {
        self.0.with(py, |game| {
            let [white, black] = agents.each_ref().map(|name| name.parse().map_err(Error::Input));
            let record = game.as_record();
            let request = PlanRequest {
                position: Position::of(game),
                measuring: Measuring {
                    seed: Some(game.seed()),
                    mode: Some(record.mode),
                    qubits: record.qubits.clone(),
                    tolerance: record.tolerance,
                },
                collecting: Collecting {
                    shots: record.evidence.shots,
                    verify: record.evidence.verify,
                },
                white: Some(white?),
                black: Some(black?),
                games,
            };
            let terms = terms(budget);
            let plan = plan(&request, &mut *open_backend(backend, &terms)?, &terms)?;
            Ok((json!(plan).to_string(), plan.text()))
        })
    }

    fn review(
        &self,
        py: Python<'_>,
        backends: Vec<String>,
        budget: Option<Budget>,
        shots: Option<usize>,
        seed: Option<u64>,
    ) -> PyResult<Forms> {
        let (forms, review) = self.0.with(py, |game| {
            let terms = terms(budget);
            let mut request = ReviewRequest::default();
            request.shots = shots.unwrap_or(request.shots);
            request.measuring.seed = seed;
            let backends = backends.iter().map(|name| open_backend(name, &terms));
            let review = review(game, &request, backends.collect::<Result<_, _>>()?, &terms)?;
            Ok((forms(&*review)?, review))
        })?;
        // Only now is it certain that Ctrl-C has not thrown the report away.
        released(py, || review.confirm())?;
        Ok(forms)
    }

    /// Its true state's circuit, and the name of each qubit.
    fn state(&self, py: Python<'_>, mode: Option<&str>) -> PyResult<(String, Vec<String>)> {
        let game = self.copy_with(py, mode, None)?;
        released(py, move || {
            let circuit = game.state_circuit()?;
            Ok((fields(&circuit)?.to_string(), circuit.qubits))
        })
    }

    fn idle_backend_note(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.0.with(py, |game| Ok(game.idle_backend_note()))
    }

    fn play(&self, py: Python<'_>, text: &str) -> PyResult<String> {
        self.0.with(py, |game| Ok(played(game, text)?.0))
    }

    fn resume(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, |game| game.resume_observed(&mut unobserved))
    }

    fn undo(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, ketboard::Session::undo)
    }

    fn choose(&self, py: Python<'_>, agent: &str) -> PyResult<Option<String>> {
        self.0.with(py, |game| game.choose(agent))
    }

    fn outcomes(&self, py: Python<'_>, text: &str) -> PyResult<Vec<(String, f64)>> {
        self.0.with(py, |game| game.outcomes(text))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, always: bool) -> PyResult<()> {
        self.0.with(py, |game| if always { game.keep_saving(path) } else { game.save(path) })
    }

    fn record(&self, py: Python<'_>) -> PyResult<String> {
        self.0.with(py, |game| game.record())
    }

    fn position(&self, py: Python<'_>) -> PyResult<String> {
        self.0.with(py, |game| Ok(json!(game.to_json()).to_string()))
    }

    fn request(&self, py: Python<'_>) -> PyResult<String> {
        self.0.with(py, |game| Ok(json!(game.request()).to_string()))
    }

    fn seed(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.with(py, |game| Ok(game.seed()))
    }

    fn moves(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.0.with(py, |game| Ok(game.moves().to_vec()))
    }

    fn legal(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.0.with(py, |game| Ok(game.legal()))
    }

    fn squares(&self, py: Python<'_>) -> PyResult<BTreeMap<String, f64>> {
        self.0.with(py, |game| Ok(game.squares()))
    }

    fn turn(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.0.with(py, |game| Ok(side_word(game.turn())))
    }

    fn status(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.0.with(py, |game| Ok(status_word(game.status())))
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.0.with(py, |game| Ok(game.to_string()))
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        self.0.with(py, |game| Ok(game.svg()))
    }

    fn circuit(
        &self,
        py: Python<'_>,
        mode: Option<&str>,
        device: Option<&str>,
    ) -> PyResult<String> {
        let game = self.copy_with(py, mode, None)?;
        released(py, move || {
            let circuits = game.position_circuits(None, caller::device(device)?)?;
            Ok(fields(&circuits.joined()?)?.to_string())
        })
    }

    fn circuits(
        &self,
        py: Python<'_>,
        next: Option<&str>,
        mode: Option<&str>,
        device: Option<&str>,
        tolerance: Option<f64>,
    ) -> PyResult<String> {
        let game = self.copy_with(py, mode, tolerance)?;
        released(py, move || {
            let circuits = game.position_circuits(next, caller::device(device)?)?;
            Ok(circuits
                .compiled(&Selection::All)?
                .iter()
                .map(readout_fields)
                .collect::<Result<Value, _>>()?
                .to_string())
        })
    }

    fn batch(&self, py: Python<'_>, games: usize) -> PyResult<Batch> {
        self.0.with(py, |game| ketboard::Batch::of(game, games)).map(Batch::of)
    }

    fn observe<'py>(&self, py: Python<'py>, side: Option<&str>) -> PyResult<Observed<'py>> {
        observed(py, &self.0, side)
    }

    fn actions(&self, py: Python<'_>) -> PyResult<Vec<(usize, String)>> {
        self.0.with(py, |game| {
            Ok(Observation::of(game)?
                .actions()
                .map(|(action, own)| (action, own.to_string()))
                .collect())
        })
    }

    /// Plays a numbered action, unless it is illegal.
    fn act(&self, py: Python<'_>, action: i64) -> PyResult<Option<Played>> {
        self.0.with(py, |game| {
            let found = Observation::of(game)?
                .actions()
                .find(|own| own.0 as i64 == action)
                .map(|own| own.1.to_string());
            found.map(|text| played(game, &text)).transpose()
        })
    }
}

/// The move with its outcomes, the status and the side to move.
type Played = (String, &'static str, &'static str);

/// The end of a game also runs any merges that are still to be verified.
fn played(game: &mut ketboard::Session, text: &str) -> Result<Played, Error> {
    let before = game.moves().len();
    game.play_observed(text, &mut unobserved)?;
    if game.status() != Status::Ongoing {
        game.verify_merges_observed(&mut unobserved)?;
    }
    Ok((game.moves()[before..].join(" "), status_word(game.status()), side_word(game.turn())))
}

fn side_word(side: Side) -> &'static str {
    ["white", "black"][side as usize]
}

fn status_word(status: Status) -> &'static str {
    ["ongoing", "white", "black", "draw"][status as usize]
}
