//! The file that a student hands in.

use std::collections::BTreeMap;

use ketboard_support::json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result, refuse};

const FORMAT: u32 = 1;

/// `{"format": 1, "lesson": "split", "seed": 1, "student": "Ada", "answers": {"2": "c3^b4d4"}}`
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Answers {
    format: u32,
    pub(super) lesson: String,
    pub(super) seed: u64,
    #[serde(default)]
    pub(super) student: String,
    /// Text, by step number. Whoever edits the file may leave the quotes off a number.
    #[cfg_attr(feature = "_typescript", ts(type = "Record<string, string | number>"))]
    pub(super) answers: BTreeMap<usize, Value>,
}

impl Answers {
    pub(super) fn new(lesson: &str, seed: u64) -> Self {
        Self {
            format: FORMAT,
            lesson: lesson.to_owned(),
            seed,
            student: String::new(),
            answers: BTreeMap::new(),
        }
    }

    pub(super) fn with(mut self, answers: impl IntoIterator<Item = (usize, String)>) -> Self {
        self.answers.extend(answers.into_iter().map(|(step, text)| (step, text.into())));
        self
    }

    pub(super) fn read(text: &str) -> Result<Self> {
        let answers: Self = json::read(text, "file of answers").map_err(Error::Input)?;
        match answers.format {
            FORMAT => Ok(answers),
            other => refuse(format!("it has format {other}, and this version reads {FORMAT}")),
        }
    }

    pub(super) fn text(&self, step: usize) -> Option<String> {
        match self.answers.get(&step)? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }
}
