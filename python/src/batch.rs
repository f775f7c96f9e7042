//! Checkers as NumPy's arrays: one game's observation, and a batch of games.

use ketboard::{Error, Observation, Side, Status};
use numpy::{PyArray1, PyArray2, PyArray3, PyArray4, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::{calling::Shared, errors::exception};

const PLANES: usize = ketboard::Batch::PLANES;

pub type Observed<'py> = (Bound<'py, PyArray3<f32>>, Bound<'py, PyArray1<i8>>);

pub fn observed<'py>(
    py: Python<'py>,
    game: &Shared<ketboard::Session>,
    side: Option<&str>,
) -> PyResult<Observed<'py>> {
    let viewer = side.map(|side| if side == "black" { Side::Black } else { Side::White });
    let (size, (planes, mask)) = game.with(py, |game| {
        let observation = Observation::of(game)?;
        Ok((observation.size(), observation.arrays(viewer)))
    })?;
    let board = PyArray1::from_slice(py, &planes).reshape([size, size, PLANES])?;
    Ok((board, PyArray1::from_slice(py, bytemuck::cast_slice(&mask))))
}

/// The fields of `ketboard.learning.Step`.
type Step<'py> = (
    Bound<'py, PyArray4<f32>>,
    Bound<'py, PyArray2<i8>>,
    Bound<'py, PyArray1<u8>>,
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray1<bool>>,
);

#[pyclass(frozen, module = "ketboard._native")]
pub struct Batch {
    batch: Shared<ketboard::Batch>,
    games: usize,
    size: usize,
    actions: usize,
}

impl Batch {
    pub fn of(batch: ketboard::Batch) -> Self {
        let games = batch.turns().len();
        Self { games, size: batch.size(), actions: batch.actions(), batch: Shared::new(batch) }
    }

    /// Does some `work`, which gives each game's status, and then observes them all.
    fn after<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut ketboard::Batch) -> Result<Vec<Status>, Error> + Send,
    ) -> PyResult<Step<'py>> {
        let Self { games, size, actions, .. } = *self;
        let boards = PyArray4::zeros(py, [games, size, size, PLANES], false);
        let masks = PyArray2::zeros(py, [games, actions], false);
        let (mut board_view, mut mask_view) = (boards.try_readwrite()?, masks.try_readwrite()?);
        let (planes, mask) = (board_view.as_slice_mut()?, mask_view.as_slice_mut()?);
        let (turns, rewards, endings) = self.batch.with(py, |batch| {
            let statuses = work(batch)?;
            batch.observe(None, planes, bytemuck::cast_slice_mut(mask))?;
            // In checkers a side can lose only by the other's move.
            let reward =
                |status: &Status| f32::from(matches!(status, Status::White | Status::Black));
            Ok((
                Vec::from_iter(batch.turns().map(|side| side as u8)),
                Vec::from_iter(statuses.iter().map(reward)),
                Vec::from_iter(statuses.iter().map(|status| *status != Status::Ongoing)),
            ))
        })?;
        let turns = PyArray1::from_slice(py, &turns);
        Ok((
            boards,
            masks,
            turns,
            PyArray1::from_slice(py, &rewards),
            PyArray1::from_slice(py, &endings),
        ))
    }
}

#[pymethods]
impl Batch {
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Step<'py>> {
        self.after(py, |_| Ok(vec![Status::Ongoing; self.games]))
    }

    fn random_actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let drawn = self.batch.with(py, |batch| Ok(batch.random_actions()))?;
        Ok(PyArray1::from_slice(py, &Vec::from_iter(drawn.into_iter().map(|action| action as i64))))
    }

    fn step<'py>(&self, py: Python<'py>, actions: PyReadonlyArray1<i64>) -> PyResult<Step<'py>> {
        let actions = actions.as_array().into_iter().map(|&action| usize::try_from(action));
        let negative =
            |_| exception(py, Error::Input("the actions must be whole numbers from 0 up".into()));
        let actions = actions.collect::<Result<Vec<_>, _>>().map_err(negative)?;
        self.after(py, |batch| batch.step(&actions))
    }
}
