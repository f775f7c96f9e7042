//! A batch of checkers games. Its results are byte arrays, which NumPy wraps without a copy.

use ketboard::{Error, Side, Status};
use pyo3::{buffer::PyBuffer, prelude::*, types::PyByteArray};

use crate::calling::Shared;

#[pyclass(frozen, module = "ketboard._native")]
pub struct Batch(pub Shared<ketboard::Batch>);

#[pymethods]
impl Batch {
    /// Its games, the board's size, the planes and the actions.
    fn shape(&self, py: Python<'_>) -> PyResult<(usize, usize, usize, usize)> {
        self.0.with(py, |batch| {
            Ok((batch.turns().len(), batch.size(), ketboard::Batch::PLANES, batch.actions()))
        })
    }

    fn legal(&self, py: Python<'_>, game: usize) -> PyResult<Option<Vec<(usize, String)>>> {
        self.0.with(py, |batch| Ok(batch.legal(game)))
    }

    /// The planes as `f32`, and after them the masks.
    fn observe<'py>(
        &self,
        py: Python<'py>,
        side: Option<&str>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let viewer = side.map(|side| if side == "black" { Side::Black } else { Side::White });
        let (games, size, planes, actions) = self.shape(py)?;
        let length = games * size * size * planes * size_of::<f32>();
        PyByteArray::new_with(py, length + games * actions, |bytes| {
            let (planes, masks) = bytes.split_at_mut(length);
            self.0.with(py, |batch| match bytemuck::try_cast_slice_mut(planes) {
                Ok(planes) => batch.observe(viewer, planes, masks),
                Err(error) => Err(Error::Io(std::io::Error::other(error.to_string()))),
            })
        })
    }

    /// A byte for each game: 1 if Black is to move.
    fn turns(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.0.with(py, |batch| Ok(batch.turns().map(|side| side as u8).collect()))
    }

    fn random_actions(&self, py: Python<'_>, actions: PyBuffer<i64>) -> PyResult<()> {
        let drawn = self.0.with(py, |batch| Ok(batch.random_actions()))?;
        actions.copy_from_slice(py, &Vec::from_iter(drawn.into_iter().map(|action| action as i64)))
    }

    /// Returns a byte for each game: 0 if it goes on, 1 if the mover has won, and 2 for a draw.
    fn step(&self, py: Python<'_>, actions: PyBuffer<u64>) -> PyResult<Vec<u8>> {
        let actions = Vec::from_iter(actions.to_vec(py)?.into_iter().map(|action| action as usize));
        // In checkers a side can lose only by the other's move.
        let ending = |status| match status {
            Status::Ongoing => 0,
            Status::White | Status::Black => 1,
            Status::Draw => 2,
        };
        self.0.with(py, |batch| Ok(batch.step(&actions)?.into_iter().map(ending).collect()))
    }
}
