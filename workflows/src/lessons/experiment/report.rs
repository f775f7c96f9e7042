//! An experiment's result, in a form that can be drawn without knowing its protocol.

use std::fmt;

use ketboard_backends::Origin;
use ketboard_support::format::{headed, text_table};
use serde::Serialize;

/// What a run of an experiment showed.
///
/// ```json
/// {"backend": "sim", "origin": "simulated", "circuits": ["OPENQASM 3.0;…"],
///  "figures": [{"label": "S", "value": 2.81, "error": 0.04,
///               "reference": 2.0, "reference_label": "classical limit"}],
///  "table": {"columns": ["Alice", "Bob", "…"], "rows": [["0°", "45°", "…"]]},
///  "conclusion": "…", "finding": "violation", "passed": true, "answer": "…"}
/// ```
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct ExperimentReport {
    /// The backend that ran it.
    pub backend: String,
    /// What kind of thing took the shots.
    pub origin: Origin,
    /// As the protocol wrote them, before any compiling for a device.
    pub circuits: Vec<String>,
    /// What the counts show.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// Whether that is what the step asks for.
    pub passed: bool,
    /// The text to judge, and to keep as the step's answer.
    pub answer: String,
}

/// What some counts show.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Analysis {
    pub figures: Vec<Figure>,
    pub table: ResultTable,
    pub conclusion: String,
    pub finding: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Figure {
    pub label: String,
    pub value: f64,
    /// One standard error.
    pub error: f64,
    pub reference: f64,
    pub reference_label: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct ResultTable {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Figure {
    /// A share of some shots, with its binomial error.
    pub fn share(label: &str, count: usize, shots: usize, beside: (f64, &'static str)) -> Self {
        let shots = shots.max(1) as f64;
        let value = count as f64 / shots;
        let (reference, reference_label) = beside;
        let error = (value * (1.0 - value) / shots).sqrt();
        Self { label: label.to_owned(), value, error, reference, reference_label }
    }
}

impl fmt::Display for ExperimentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { figures, table: ResultTable { columns, rows }, conclusion, .. } =
            &self.analysis;
        for qasm in &self.circuits {
            writeln!(f, "{qasm}")?;
        }
        writeln!(f, "On {} ({}):", self.backend, self.origin.words())?;
        let lines = headed(columns, rows.iter().cloned());
        writeln!(f, "{}", text_table(&">".repeat(columns.len()), lines))?;
        for Figure { label, value, error, reference, reference_label } in figures {
            writeln!(f, "{label}: {value:.3} ± {error:.3} ({reference_label}: {reference})")?;
        }
        writeln!(f, "{conclusion}")
    }
}
