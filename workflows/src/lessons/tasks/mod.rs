//! What a step may ask of a student. Each kind is checked as it is read, and judges its answers.

mod amplitudes;
pub mod choice;
pub mod exercise;
pub mod goal;
pub mod number;

use serde_json::Value;

use super::{experiment::Setup, stamp::Stamp, verdict::Verdict};
use crate::error::Result;

pub const MOST_ANSWER_BYTES: usize = 64 << 10;
/// In a program, after its gates and loops are expanded.
pub const MOST_GATES: usize = 2_000;

pub trait Task: Send + Sync {
    /// What the student is shown, which is one of these:
    ///
    /// ```json
    /// {"kind": "move"}
    /// {"kind": "choice", "options": ["plain text", "…"]}
    /// {"kind": "number"}
    /// {"kind": "program", "starter": "OPENQASM 3.0;…", "wires": ["c3", "d4"],
    ///  "inputs": ["01"], "gates": ["swap", "s"], "most_gates": 2}
    /// {"kind": "experiment", "backend": "sim", "controls": [
    ///   {"name": "eavesdropper", "label": "…", "kind": "switch", "value": false},
    ///   {"name": "shots", "label": "…", "kind": "number", "value": 1000, "min": 20, "max": 10000}]}
    /// ```
    ///
    /// A program's `inputs`, `gates` and `most_gates` are null where there is no limit.
    fn view(&self, stamp: Stamp) -> Value;

    fn judge(&self, stamp: Stamp, answer: &str) -> Verdict;

    /// An answer that passes.
    fn model(&self, stamp: Stamp) -> Result<String>;

    fn starter(&self, _stamp: Stamp) -> Option<String> {
        None
    }

    fn experiment(&self) -> Option<&Setup> {
        None
    }
}
