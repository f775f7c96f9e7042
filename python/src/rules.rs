//! `ketboard.Rules`: an object of Python as the rules of a game.

use std::{path::Path, sync::Arc};

use ketboard::{Error, GameType, Side, Status, WorldError, interrupt, suite};
use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*};

use crate::{calling::released, world::World};

/// The package's `Referee`. It is never changed: each move gives a new one.
#[derive(Clone)]
struct PythonRules {
    name: Arc<str>,
    summary: Arc<str>,
    empty: Arc<ketboard::World>,
    referee: Arc<Py<PyAny>>,
}

/// An exception of the author's, with its traceback.
fn described(py: Python<'_>, error: PyErr) -> String {
    if error.is_instance_of::<PyKeyboardInterrupt>(py) {
        interrupt::ask();
    }
    let describe = py.import("ketboard._rules").and_then(|module| module.getattr("described"));
    let plain = error.to_string();
    let text = describe.and_then(|describe| describe.call1((error.into_value(py),))?.extract());
    text.unwrap_or(plain)
}

impl PythonRules {
    /// Calls one of the referee's methods on a world, and returns that as the method left it.
    fn call<T: for<'a, 'py> FromPyObject<'a, 'py>>(
        &self,
        method: &str,
        lent: World,
        chosen: Option<&str>,
    ) -> (Option<ketboard::World>, Result<T, WorldError>) {
        Python::attach(|py| {
            let mut world = None;
            let result = Bound::new(py, lent).and_then(|lent| {
                let result = match chosen {
                    Some(text) => self.referee.call_method1(py, method, (&lent, text)),
                    None => self.referee.call_method1(py, method, (&lent,)),
                };
                world = lent.try_borrow_mut()?.world.take();
                result?.extract(py).map_err(Into::into)
            });
            // A move that waits has left by an exception, which nobody will read.
            let is_waiting = world.as_ref().is_some_and(ketboard::World::is_waiting);
            let described = |error| if is_waiting { String::new() } else { described(py, error) };
            let result = result.map_err(|error| described(error).into());
            (world, result)
        })
    }

    fn ask<T: for<'a, 'py> FromPyObject<'a, 'py>>(
        &self,
        method: &str,
        world: &ketboard::World,
    ) -> Result<T, WorldError> {
        self.call(method, World { world: Some(world.clone()), is_read_only: true }, None).1
    }

    fn change(
        &mut self,
        method: &str,
        world: &mut ketboard::World,
        chosen: Option<&str>,
    ) -> Result<(), WorldError> {
        let lent = World { world: Some(world.clone()), is_read_only: false };
        let (changed, referee) = self.call(method, lent, chosen);
        if let Some(changed) = changed {
            *world = changed;
        }
        self.referee = Arc::new(referee?);
        Ok(())
    }
}

impl ketboard::Rules for PythonRules {
    const WEIGHT: u64 = 150;

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn summary(&self) -> String {
        self.summary.to_string()
    }

    fn world(&self) -> Result<ketboard::World, WorldError> {
        Ok((*self.empty).clone())
    }

    fn start(&mut self, world: &mut ketboard::World) -> Result<(), WorldError> {
        self.change("start", world, None)
    }

    fn moves(&self, world: &ketboard::World) -> Result<Vec<String>, WorldError> {
        self.ask("moves", world)
    }

    fn play(&mut self, world: &mut ketboard::World, chosen: &str) -> Result<(), WorldError> {
        self.change("play", world, Some(chosen))
    }

    fn status(&self, world: &ketboard::World) -> Result<Status, WorldError> {
        Ok(match self.ask::<String>("status", world)?.as_str() {
            "white" => Status::White,
            "black" => Status::Black,
            "draw" => Status::Draw,
            _ => Status::Ongoing,
        })
    }

    fn turn(&self, world: &ketboard::World) -> Result<Side, WorldError> {
        Ok(if self.ask::<String>("turn", world)? == "white" { Side::White } else { Side::Black })
    }

    fn is_same(&self, again: &Self) -> bool {
        Python::attach(|py| {
            self.referee.call_method1(py, "is_same", (&*again.referee,))?.extract(py)
        })
        .unwrap_or(true)
    }

    fn evaluate(&self, world: &ketboard::World) -> Result<f64, WorldError> {
        self.ask("evaluate", world)
    }
}

/// The game that a class of rules makes.
#[pyclass(frozen, from_py_object, module = "ketboard._native")]
#[derive(Clone, Copy)]
pub struct OwnGame(pub &'static GameType);

/// As the library takes it.
pub fn listed(own: Option<OwnGame>) -> Vec<&'static GameType> {
    own.map(|own| own.0).into_iter().collect()
}

#[pymethods]
impl OwnGame {
    #[new]
    fn new(
        py: Python<'_>,
        name: &str,
        summary: &str,
        empty: &World,
        referee: Py<PyAny>,
    ) -> PyResult<Self> {
        let empty = Arc::new(empty.get(py)?.clone());
        let rules = PythonRules {
            name: name.into(),
            summary: summary.into(),
            empty,
            referee: referee.into(),
        };
        released(py, || Ok(GameType::of_rules(rules)?)).map(Self)
    }

    fn name(&self) -> &'static str {
        self.0.about.name
    }

    /// How many things each check has checked.
    fn check(
        &self,
        py: Python<'_>,
        games: u64,
        moves: usize,
    ) -> PyResult<Vec<(&'static str, usize)>> {
        let checked =
            released(py, || suite::check_game(&ketboard::Session::of(self.0)?, games, moves))?;
        Ok(checked.into_iter().map(|(check, count)| (check.name(), count)).collect())
    }
}

/// For the command line.
pub fn load(path: &Path) -> Result<&'static GameType, Error> {
    Python::attach(|py| {
        let loaded =
            py.import("ketboard._rules").and_then(|module| module.call_method1("load", (path,)));
        let game = loaded.and_then(|game| Ok(game.extract::<OwnGame>()?));
        game.map(|game| game.0).map_err(|error| Error::Input(error.value(py).to_string()))
    })
}
