//! `ketboard.Lesson`

use std::path::PathBuf;

use ketboard::lessons::{self, Assignment, Library};
use pyo3::prelude::*;
use serde_json::json;

use crate::{
    caller::terms,
    calling::released,
    report::{Forms, forms},
};

#[pyclass(frozen, module = "ketboard._native")]
pub struct Lesson {
    lesson: lessons::Lesson,
    seed: Option<u64>,
}

impl Lesson {
    fn assignment(&self, step: Option<usize>) -> Assignment<'_> {
        Assignment { lesson: &self.lesson, seed: self.seed, step }
    }

    fn variant(&self) -> u64 {
        self.seed.unwrap_or(1)
    }
}

#[pymethods]
impl Lesson {
    #[new]
    fn new(py: Python<'_>, name: PathBuf, seed: Option<u64>) -> PyResult<Self> {
        Ok(Self { lesson: released(py, || Library::open(&name))?, seed })
    }

    fn view(&self) -> String {
        json!(self.lesson.view(self.variant())).to_string()
    }

    fn step_html(&self, py: Python<'_>, step: usize) -> PyResult<String> {
        released(py, || self.lesson.step_html(step, self.variant()))
    }

    fn handout(&self, py: Python<'_>, answers: bool) -> PyResult<String> {
        released(py, || self.lesson.handout(self.variant(), answers))
    }

    fn starter(&self, py: Python<'_>, step: Option<usize>) -> PyResult<String> {
        released(py, || self.assignment(step).starter(self.variant()))
    }

    fn judge(&self, py: Python<'_>, step: usize, answer: &str) -> PyResult<String> {
        released(py, || Ok(json!(self.lesson.judge(step, self.variant(), answer)?).to_string()))
    }

    fn grade(&self, py: Python<'_>, files: Vec<PathBuf>, step: Option<usize>) -> PyResult<Forms> {
        released(py, || forms(&self.assignment(step).grade(&files, &*terms(None).user)?))
    }
}
