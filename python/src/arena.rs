//! `ketboard.experiment` and `ketboard.tournament`

use std::{path::PathBuf, sync::Arc};

use ketboard::{
    Agent, Error,
    arena::{self, BotHost, Experiment, Pairing, Tournament},
    text::duration,
};
use pyo3::prelude::*;

use crate::{
    caller::{self, terms, write_to_stderr},
    calling::{released, released_while},
    errors::words,
    report::{Forms, forms},
    rules::{OwnGame, listed},
};

/// The package's `Series`.
#[derive(FromPyObject)]
pub struct Series {
    #[pyo3(attribute("named"))]
    game: (String, Option<OwnGame>),
    options: Vec<(String, String)>,
    agents: Vec<String>,
    is_tournament: bool,
    games: u64,
    first: u64,
    seed: Option<u64>,
    noise_scales: Vec<f64>,
    mode: Option<String>,
    tolerance: Option<f64>,
    max_moves: Option<u32>,
    move_time: Option<String>,
    threads: Option<usize>,
    save: Option<PathBuf>,
}

impl Series {
    fn pairing(&self) -> Result<Pairing, Error> {
        let agents = self.agents.iter().map(|name| name.parse().map_err(Error::Input));
        let agents: Vec<Agent> = agents.collect::<Result<_, _>>()?;
        Ok(match &agents[..] {
            [white, black] if !self.is_tournament => Pairing::Fixed([white.clone(), black.clone()]),
            _ => Pairing::RoundRobin(agents),
        })
    }

    fn translated(self, backend: Option<&str>) -> Result<arena::Series, Error> {
        for (name, is_given) in
            [("mode", self.mode.is_some()), ("tolerance", self.tolerance.is_some())]
        {
            if is_given && backend.is_none() {
                return Err(Error::Input(format!(
                    "`{name}` says how to compile, so it needs a `backend`"
                )));
            }
        }
        let defaults = arena::Series::new(&self.game.0, self.pairing()?, self.games);
        let move_time = self.move_time.as_deref().map(duration).transpose();
        let move_time = move_time.map_err(|cause| Error::Input(cause).within("`move_time`"))?;
        Ok(arena::Series {
            own_games: listed(self.game.1),
            options: self.options,
            first: self.first,
            noise_scales: self.noise_scales,
            seed: self.seed,
            backend: backend.map(str::parse).transpose()?,
            mode: caller::mode(self.mode.as_deref())?.unwrap_or_default(),
            tolerance: caller::tolerance(self.tolerance)?,
            max_moves: self.max_moves.unwrap_or(defaults.max_moves),
            move_time: move_time.unwrap_or(defaults.move_time),
            threads: self.threads,
            save: self.save,
            ..defaults
        })
    }
}

/// Plays a series. `function_command` runs the agents that are Python functions. One that
/// `is_unwanted` stops, and keeps nothing.
#[pyfunction]
pub fn play_series(
    py: Python<'_>,
    series: Series,
    backend: Option<&str>,
    function_command: Vec<String>,
    is_unwanted: Option<Py<PyAny>>,
) -> PyResult<SavedRun> {
    let keep_if_interrupted = is_unwanted.is_none();
    let bots =
        BotHost { function_command: Some(function_command), log: Some(Arc::new(write_to_stderr)) };
    released_while(py, is_unwanted, || {
        let series = arena::Series { bots, keep_if_interrupted, ..series.translated(backend)? };
        let terms = terms(None);
        match series.play(&terms).map_err(|error| error.worded(words)) {
            // The exception will be Ctrl-C's own, so this is the only word of where the games are.
            Err(Error::Interrupted(message)) if keep_if_interrupted => {
                terms.user.tell(&message);
                Err(Error::Interrupted(message))
            }
            played => played.map(SavedRun),
        }
    })
}

#[pyclass(module = "ketboard._native")]
pub struct SavedRun(arena::SavedRun);

#[pymethods]
impl SavedRun {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        released(py, || arena::SavedRun::open(&path)).map(Self)
    }

    #[staticmethod]
    fn read(py: Python<'_>, text: &str) -> PyResult<Self> {
        released(py, || arena::SavedRun::read(text)).map(Self)
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        released(py, || Ok(serde_json::to_string(&self.0).map_err(std::io::Error::from)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        released(py, || self.0.save(&path))
    }

    /// Adds another part of the same run. A refusal begins with this one's `name`.
    fn merge(&mut self, py: Python<'_>, other: &Self, name: &str) -> PyResult<()> {
        released(py, || self.0.merge(other.0.clone()).map_err(|error| error.within(name)))
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// Each run of numbers that it holds, as its start and its end.
    fn numbers_played(&self) -> Option<Vec<(u64, u64)>> {
        Some(self.0.numbers_played()?.iter().map(|numbers| (numbers.start, numbers.end)).collect())
    }

    fn report(&self, py: Python<'_>, is_tournament: bool) -> PyResult<Forms> {
        released(py, || {
            if is_tournament {
                forms(&Tournament::of(&self.0)?)
            } else {
                forms(&Experiment::of(&self.0)?)
            }
        })
    }
}
