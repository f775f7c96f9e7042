//! The grades of what a class handed in, and their report.

use std::collections::BTreeMap;

use anstyle::Style;
use serde::Serialize;
use serde_json::{Value, json};

use super::verdict::Verdict;
use crate::{
    error::Result,
    report::{Report, csv},
};

/// One file's result.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Grade {
    /// The file's name.
    pub file: String,
    /// Whose it says that it is.
    pub student: String,
    /// The variant that it answers.
    pub seed: Option<u64>,
    /// How many steps it passes.
    pub passed: usize,
    /// How many it was graded on.
    pub total: usize,
    /// By step number. A step with no answer has no verdict.
    pub steps: BTreeMap<usize, Option<Verdict>>,
    /// Why the file could not be graded.
    pub error: Option<String>,
}

/// The results of some files.
#[derive(Debug)]
#[non_exhaustive]
pub struct Grades {
    /// The lesson's id.
    pub lesson: String,
    /// The steps that were graded.
    pub steps: Vec<usize>,
    /// One for each file, in the order given.
    pub files: Vec<Grade>,
}

impl Grade {
    /// A line for the file's own fault, or for each step that it does not pass.
    fn faults(&self) -> Vec<String> {
        let steps = self.steps.iter().filter_map(|(step, verdict)| match verdict {
            Some(verdict) if verdict.passed => None,
            Some(verdict) => Some(format!("step {step}: {}", verdict.message)),
            None => Some(format!("step {step}: No answer.")),
        });
        self.error.iter().cloned().chain(steps).collect()
    }

    fn paragraph(&self, heading: Style) -> String {
        let Self { file, student, passed, total, error, .. } = self;
        let who = if student.is_empty() { file.clone() } else { format!("{file} ({student})") };
        let score =
            if error.is_some() { "not graded".into() } else { format!("{passed} of {total}") };
        let mut lines = vec![format!("{heading}{who}{heading:#}: {score}")];
        lines.extend(self.faults());
        lines.join("\n  ")
    }

    fn row(&self, steps: &[usize]) -> Vec<(String, String)> {
        let score =
            |count: usize| if self.error.is_some() { String::new() } else { count.to_string() };
        let mut row = vec![
            ("file".to_owned(), csv::inert(&self.file)),
            ("student".to_owned(), csv::inert(&self.student)),
            ("seed".to_owned(), self.seed.map(|seed| seed.to_string()).unwrap_or_default()),
            ("passed".to_owned(), score(self.passed)),
            ("total".to_owned(), score(self.total)),
        ];
        for step in steps {
            let mark = match self.steps.get(step) {
                Some(Some(verdict)) if verdict.passed => "pass",
                Some(Some(_)) => "fail",
                Some(None) => "missing",
                None => "",
            };
            row.push((format!("step_{step}"), mark.to_owned()));
        }
        // A fault's later lines only point at its place.
        let faults = self.faults();
        let notes: Vec<&str> = faults.iter().filter_map(|fault| fault.lines().next()).collect();
        row.push(("notes".to_owned(), csv::inert(&notes.join(" "))));
        row
    }
}

impl Grades {
    /// A paragraph for each file, whose name is in the `heading` style.
    pub fn styled_text(&self, heading: Style) -> String {
        self.files.iter().map(|grade| grade.paragraph(heading) + "\n").collect()
    }
}

impl Report for Grades {
    fn text(&self, _width: usize) -> String {
        self.styled_text(Style::new())
    }

    fn json(&self) -> Result<Value> {
        Ok(json!({"lesson": self.lesson, "files": self.files}))
    }

    fn csv(&self) -> Result<String> {
        csv::write(self.files.iter().map(|grade| grade.row(&self.steps)))
    }
}
