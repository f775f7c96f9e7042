//! What the judge says of an answer.

use ketboard_support::text::Place;
use serde::Serialize;

/// Whether an answer passes, and why.
///
/// ```json
/// {"passed": false, "message": "…", "remark": "…",
///  "marks": [{"line": 9, "column": 1, "length": 8, "message": "…"}],
///  "failing": {"wires": ["c3", "d4"],
///              "input":    [{"bits": "01", "re": 1.0, "im": 0.0, "text": "1"}],
///              "expected": [{"bits": "10", "re": 0.0, "im": 1.0, "text": "i"}],
///              "obtained": [{"bits": "01", "re": 1.0, "im": 0.0, "text": "1"}]}}
/// ```
///
/// All text is plain, but for `remark_html`. `failing` may be null.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Verdict {
    /// Whether the answer is right.
    pub passed: bool,
    /// What is right or wrong with it.
    pub message: String,
    /// The lesson's hint after a wrong answer, or its explanation after a right one.
    pub remark: String,
    /// The same as HTML, with its maths set.
    pub remark_html: String,
    /// The faults in a program.
    pub marks: Vec<Fault>,
    /// An input on which a program goes wrong.
    pub failing: Option<Box<FailingInput>>,
}

/// A fault in a program. It counts characters, from 1, and stays within one line.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Fault {
    pub line: usize,
    pub column: usize,
    pub length: usize,
    pub message: String,
}

/// An input on which a program goes wrong. The first wire is the rightmost bit.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct FailingInput {
    pub wires: Vec<String>,
    pub input: Vec<KetTerm>,
    pub expected: Vec<KetTerm>,
    pub obtained: Vec<KetTerm>,
}

/// One basis state and its amplitude.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct KetTerm {
    pub bits: String,
    pub re: f64,
    pub im: f64,
    /// The amplitude, rounded for reading.
    pub text: String,
}

impl Verdict {
    /// The verdict on a right answer.
    pub fn pass(message: impl Into<String>) -> Self {
        Self { passed: true, ..Self::fail(message) }
    }

    /// The verdict on a wrong answer.
    pub fn fail(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Fails for the first of some marks.
    pub fn marked(marks: Vec<Fault>) -> Self {
        let first = marks.first().map(|Fault { line, column, message, .. }| {
            format!(
                "Line {line}, column {column}: {message}{}",
                if message.ends_with('?') { "" } else { "." }
            )
        });
        Self { marks, ..Self::fail(first.unwrap_or_default()) }
    }
}

impl Fault {
    /// Marks the word that starts at a place, or else one character.
    pub fn word(source: &str, place: &Place, message: String) -> Self {
        let &Place { line, column, .. } = place;
        let text = source.replace("\r\n", "\n");
        let rest = text.split(['\n', '\r']).nth(line - 1).unwrap_or_default().chars();
        let length = rest.skip(column - 1).take_while(|&c| c.is_alphanumeric() || c == '_').count();
        Self { line, column, length: length.max(1), message }
    }
}
