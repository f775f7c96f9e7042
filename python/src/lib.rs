//! `ketboard._native`: what the Python package in `../ketboard` is built on. None of it is public.
//!
//! Each file translates one part of the `ketboard` crate's public API. Whatever has a shape in JSON
//! crosses as JSON text.

mod arena;
mod batch;
mod caller;
mod calling;
mod circuit;
mod compare;
mod errors;
mod lessons;
mod report;
mod rules;
mod run;
mod session;
mod world;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arena::{SavedRun, play_series},
        batch::Batch,
        compare::compare,
        lessons::Lesson,
        rules::OwnGame,
        run::run,
        session::Session,
        world::{Apparatus, World},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and returns its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ketboard::run_command_line(arguments, &[], Some(crate::rules::load)))
    }

    /// The module through which the `qiskit:` backends reach Qiskit.
    #[pyfunction]
    fn bridge(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
        ketboard::qiskit_bridge(py).cloned()
    }
}
