//! `ketboard.run`

use std::{collections::BTreeMap, path::PathBuf};

use ketboard::{
    BackendChain, Program,
    run::{RunRequest, read_program},
};
use pyo3::prelude::*;

use crate::{
    caller::{Budget, terms},
    calling::released,
};

/// OpenQASM as text, or in a file.
#[derive(FromPyObject)]
pub enum Source {
    Text(String),
    File(PathBuf),
}

/// Returns the backend that took the shots, and their counts.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    source: Source,
    backend: &str,
    shots: usize,
    seed: Option<u64>,
    budget: Option<Budget>,
) -> PyResult<(String, BTreeMap<String, usize>)> {
    let result = released(py, || {
        let program = match &source {
            Source::Text(text) => Program::read(text)?,
            Source::File(path) => read_program(path)?,
        };
        let mut request = RunRequest::new(program, shots);
        request.measuring.seed = seed;
        let terms = terms(budget);
        ketboard::run::run(&request, BackendChain::open(&backend.parse()?, None, &terms)?, &terms)
    })?;
    // Only now is it certain that Ctrl-C has not thrown the shots away.
    let result = released(py, || result.confirm())?;
    let counts = result.shots.counts().into_iter().map(|(bits, count)| (bits.to_string(), count));
    Ok((result.backend, counts.collect()))
}
