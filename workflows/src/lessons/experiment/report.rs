//! An experiment's result, in a form that can be drawn without knowing its protocol.

use std::fmt;

use ketboard_backends::Origin;
use ketboard_support::format::{headed, text_table};
use serde::Serialize;

/// ```json
/// {"backend": "sim", "origin": "simulated", "circuits": ["OPENQASM 3.0;…"],
///  "figures": [{"label": "S", "value": 2.81, "error": 0.04,
///               "reference": 2.0, "reference_label": "classical limit"}],
///  "table": {"columns": ["Alice", "Bob", "…"], "rows": [["0°", "45°", "…"]]},
///  "conclusion": "…", "finding": "violation", "passed": true, "answer": "…"}
/// ```
#[derive(Serialize)]
pub struct ExperimentReport {
    pub backend: String,
    pub origin: Origin,
    /// As the protocol wrote them, before any compiling for a device.
    pub circuits: Vec<String>,
    #[serde(flatten)]
    pub analysis: Analysis,
    pub passed: bool,
    /// The text to judge, and to keep as the step's answer.
    pub answer: String,
}

/// What some counts show.
#[derive(Serialize)]
pub struct Analysis {
    pub figures: Vec<Figure>,
    pub table: Table,
    pub conclusion: String,
    pub finding: &'static str,
}

#[derive(Serialize)]
pub struct Figure {
    pub label: String,
    pub value: f64,
    /// One standard error.
    pub error: f64,
    pub reference: f64,
    pub reference_label: &'static str,
}

#[derive(Serialize)]
pub struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Figure {
    /// A share of some shots, with its binomial error.
    pub fn share(label: &str, count: usize, shots: usize, beside: (f64, &'static str)) -> Self {
        let shots = shots.max(1) as f64;
        let (value, (reference, reference_label)) = (count as f64 / shots, beside);
        let error = (value * (1.0 - value) / shots).sqrt();
        Self { label: label.to_owned(), value, error, reference, reference_label }
    }
}

impl fmt::Display for ExperimentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { figures, table: Table { columns, rows }, conclusion, .. } = &self.analysis;
        self.circuits.iter().try_for_each(|qasm| writeln!(f, "{qasm}"))?;
        writeln!(f, "On {} ({}):", self.backend, self.origin.words())?;
        let lines = headed(columns, rows.iter().cloned());
        writeln!(f, "{}", text_table(&">".repeat(columns.len()), lines))?;
        for Figure { label, value, error, reference, reference_label } in figures {
            writeln!(f, "{label}: {value:.3} ± {error:.3} ({reference_label}: {reference})")?;
        }
        writeln!(f, "{conclusion}")
    }
}
