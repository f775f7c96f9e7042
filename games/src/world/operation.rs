//! What can be done to a world, as data. A saved world is a list of these.

use std::fmt;

use num_complex::Complex64;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What [`World::apply`](super::World::apply) applies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Operator {
    /// A gate as OpenQASM names it, such as `cx` or `ry(pi/3)`, or else a whole program.
    Text(String),
    /// The rows of a unitary matrix, with each entry's real and imaginary parts. As in Qiskit, the
    /// first cell is the lowest digit of a row's number.
    Matrix(Vec<Vec<[f64; 2]>>),
}

impl From<&str> for Operator {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Vec<Vec<Complex64>>> for Operator {
    fn from(rows: Vec<Vec<Complex64>>) -> Self {
        let parts = |row: Vec<Complex64>| row.iter().map(|entry| [entry.re, entry.im]).collect();
        Self::Matrix(rows.into_iter().map(parts).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Action {
    Place {
        kind: Option<String>,
    },
    Move,
    Split,
    Merge,
    Capture,
    Phase {
        angle: f64,
    },
    Apply {
        gate: Operator,
        kind: Option<String>,
    },
    Measure {
        /// One for each independent group of its cells. In a game, the move's text has them instead.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        outcomes: Vec<String>,
        /// How each was decided.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        measurements: Vec<Value>,
    },
}

/// A cell, and the kind that it must hold. With none it must be empty.
pub type Condition = (String, Option<String>);

/// Its JSON goes into the checksums of saved games, so that must never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    #[serde(flatten)]
    pub action: Action,
    pub cells: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<Condition>,
}

impl Operator {
    pub(super) fn is_program(text: &str) -> bool {
        text.contains(';')
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match &self.action {
            Action::Place { .. } => "place",
            Action::Move => "move",
            Action::Split => "split",
            Action::Merge => "merge",
            Action::Capture => "capture",
            Action::Phase { .. } => "phase",
            Action::Apply { gate: Operator::Text(text), .. } if !Operator::is_program(text) => text,
            Action::Apply { .. } => "apply",
            Action::Measure { .. } => "measure",
        };
        write!(f, "{}({})", ketboard_support::text::plain(name), self.cells.join(", "))
    }
}
