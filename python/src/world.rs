//! `ketboard.World`

use std::path::PathBuf;

use ketboard::{
    Circuit, Error, Found, Measuring, Odds, Operator, Readout, WorldError, files, open_backend,
};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::{
    caller::{self, Budget, terms},
    calling::{Shared, released},
    circuit::{fields, readout_fields},
    errors::{exception, raised},
};

type When = Vec<(String, Option<String>)>;

/// What `apply` takes.
#[derive(FromPyObject)]
enum Gate {
    Text(String),
    Matrix(Vec<Vec<[f64; 2]>>),
}

#[pyclass(module = "ketboard._native")]
pub struct World {
    /// One that was lent to some rules is taken back once they return.
    pub world: Option<ketboard::World>,
    pub is_read_only: bool,
}

fn refusal(py: Python<'_>) -> impl Fn(WorldError) -> PyErr {
    move |error| exception(py, error.into())
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

impl World {
    fn of(world: ketboard::World) -> Self {
        Self { world: Some(world), is_read_only: false }
    }

    fn gone(py: Python<'_>) -> PyErr {
        refusal(py)("a world must not be kept; use the one that each method is given".into())
    }

    pub fn get(&self, py: Python<'_>) -> PyResult<&ketboard::World> {
        self.world.as_ref().ok_or_else(|| Self::gone(py))
    }

    fn get_mut(&mut self, py: Python<'_>) -> PyResult<&mut ketboard::World> {
        if self.is_read_only {
            return Err(refusal(py)(
                "only `start` and `play` may change or measure the world".into(),
            ));
        }
        self.world.as_mut().ok_or_else(|| Self::gone(py))
    }

    /// A move that waits for its measurement is left by an exception of its own.
    fn change<T>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut ketboard::World) -> Result<T, WorldError>,
    ) -> PyResult<T> {
        let world = self.get_mut(py)?;
        work(world).map_err(|error| match world.is_waiting() {
            true => raised(py, "Waiting", error.to_string()),
            false => refusal(py)(error),
        })
    }

    fn act(
        &mut self,
        py: Python<'_>,
        when: When,
        action: impl FnOnce(&mut ketboard::World) -> Result<(), WorldError>,
    ) -> PyResult<()> {
        let conditions = Vec::from_iter(when.iter().map(|(cell, kind)| (&**cell, kind.as_deref())));
        self.change(py, |world| world.when(&conditions, action))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        rows: Vec<Vec<String>>,
        kinds: Vec<String>,
        is_grid: bool,
    ) -> PyResult<Self> {
        let world = match is_grid {
            true => ketboard::World::grid(rows, kinds),
            false => ketboard::World::new(rows.concat(), kinds),
        };
        world.map(Self::of).map_err(refusal(py))
    }

    #[staticmethod]
    fn read(py: Python<'_>, record: &str) -> PyResult<Self> {
        released(py, || Ok(ketboard::World::read(record)?)).map(Self::of)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let read = |text: String| {
            ketboard::World::read(&text)
                .map_err(|error| Error::from(error).within(files::name(&path)))
        };
        released(py, || read(files::read_text(&path)?)).map(Self::of)
    }

    fn record(&self, py: Python<'_>) -> PyResult<String> {
        self.get(py)?.record().map_err(refusal(py))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        Ok(files::write_atomically(&path, &self.record(py)?)?)
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.get(py).cloned().map(Self::of)
    }

    fn undo(&mut self, py: Python<'_>) -> PyResult<()> {
        self.change(py, ketboard::World::undo)
    }

    fn place(
        &mut self,
        py: Python<'_>,
        cell: &str,
        kind: Option<&str>,
        when: When,
    ) -> PyResult<()> {
        self.act(py, when, |world| world.place(cell, kind))
    }

    fn move_piece(&mut self, py: Python<'_>, a: &str, b: &str, when: When) -> PyResult<()> {
        self.act(py, when, |world| world.move_piece(a, b))
    }

    fn split(
        &mut self,
        py: Python<'_>,
        source: &str,
        a: &str,
        b: &str,
        when: When,
    ) -> PyResult<()> {
        self.act(py, when, |world| world.split(source, a, b))
    }

    fn merge(
        &mut self,
        py: Python<'_>,
        a: &str,
        b: &str,
        target: &str,
        when: When,
    ) -> PyResult<()> {
        self.act(py, when, |world| world.merge(a, b, target))
    }

    fn capture(&mut self, py: Python<'_>, a: &str, b: &str, when: When) -> PyResult<()> {
        self.act(py, when, |world| world.capture(a, b))
    }

    fn phase(&mut self, py: Python<'_>, cell: &str, angle: f64, when: When) -> PyResult<()> {
        self.act(py, when, |world| world.phase(cell, angle))
    }

    fn apply(
        &mut self,
        py: Python<'_>,
        gate: Gate,
        cells: Vec<String>,
        kind: Option<&str>,
        when: When,
    ) -> PyResult<()> {
        let gate = match gate {
            Gate::Text(text) => Operator::Text(text),
            Gate::Matrix(rows) => Operator::Matrix(rows),
        };
        self.act(py, when, |world| world.apply(gate, &borrowed(&cells), kind))
    }

    /// In a move of some rules.
    fn measure(&mut self, py: Python<'_>, cells: Vec<String>) -> PyResult<Found> {
        self.change(py, |world| world.measure(&borrowed(&cells)))
    }

    fn chances(&self, py: Python<'_>, kind: Option<&str>) -> PyResult<Vec<(&str, f64)>> {
        let world = self.get(py)?;
        let chances = world.cells().iter().map(|cell| Ok((&**cell, world.chance(cell, kind)?)));
        chances.collect::<Result<_, _>>().map_err(refusal(py))
    }

    fn odds(&self, py: Python<'_>, cells: Vec<String>) -> PyResult<Odds<'_>> {
        self.get(py)?.odds(&borrowed(&cells)).map_err(refusal(py))
    }

    fn cells(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok(self.get(py)?.cells().to_vec())
    }

    fn kinds(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok(self.get(py)?.kinds().to_vec())
    }

    fn moves_played(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.get(py)?.moves_played())
    }

    fn measurements(&self, py: Python<'_>) -> PyResult<String> {
        Ok(json!(self.get(py)?.measurements()).to_string())
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.get(py)?.to_string())
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.get(py)?.svg())
    }
}

#[pyclass(frozen, module = "ketboard._native")]
pub struct Apparatus(Shared<ketboard::Apparatus>);

#[pymethods]
impl Apparatus {
    #[new]
    fn new(
        py: Python<'_>,
        seed: Option<u64>,
        mode: Option<&str>,
        tolerance: Option<f64>,
    ) -> PyResult<Self> {
        released(py, || {
            let mode = caller::mode(mode)?;
            let measuring =
                Measuring { seed, mode, qubits: None, tolerance: caller::tolerance(tolerance)? };
            Ok(Self(Shared::new(ketboard::Apparatus::new(&measuring))))
        })
    }

    fn copy(&self, py: Python<'_>, seed: Option<u64>) -> PyResult<Self> {
        self.0.with(py, |own| Ok(Self(Shared::new(own.copy(seed)))))
    }

    fn set_backend(&self, py: Python<'_>, backend: &str, budget: Option<Budget>) -> PyResult<()> {
        self.0.with(py, |own| {
            let backend = open_backend(backend, &terms(budget))?;
            *own = std::mem::take(own).with_backend(backend);
            Ok(())
        })
    }

    fn measure(&self, py: Python<'_>, world: &mut World, cells: Vec<String>) -> PyResult<Found> {
        let world = world.get_mut(py)?;
        self.0.with(py, |own| own.measure(world, &borrowed(&cells)))
    }

    /// The circuits that would measure some cells: as one, and then each independent part of that.
    fn circuit(
        &self,
        py: Python<'_>,
        world: &World,
        cells: Vec<String>,
        mode: Option<&str>,
        device: Option<&str>,
    ) -> PyResult<String> {
        let world = world.get(py)?;
        self.0.with(py, |own| {
            let mut compiler = own.compiler()?;
            compiler.mode = caller::mode(mode)?.unwrap_or(compiler.mode);
            compiler.device = caller::device(device)?.or(compiler.device);
            let sources = world.readouts(&borrowed(&cells), compiler.mode)?;
            let parts = compiler.side_by_side(sources)?;
            let whole = Circuit::joined(&Vec::from_iter(parts.iter().map(Readout::circuit)));
            let parts = parts.iter().map(readout_fields).collect::<Result<Value, _>>()?;
            Ok(json!([fields(&whole)?, parts]).to_string())
        })
    }
}
