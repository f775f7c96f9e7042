//! `ketboard._native`: what the Python package in `../ketboard` is built on. None of it is public.

mod backend;
mod batch;
mod calling;
mod circuit;
mod session;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{batch::Batch, session::Session};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and returns its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ketboard::run_command_line(arguments))
    }

    /// The module through which the `qiskit:` backends reach Qiskit.
    #[pyfunction]
    fn bridge(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
        ketboard_backends::qiskit_bridge(py).cloned()
    }
}
