//! OpenQASM 2 and 3, in and out.
//!
//! The reader is one pass. `tokens` feeds `statements`, which hands each statement to the module
//! for its kind, and `calls` expands each gate down to the table's. It never opens a file.

mod braket;
mod calls;
mod declarations;
mod expressions;
mod flow;
mod gates;
mod operands;
mod operations;
mod pragmas;
mod scopes;
mod statements;
mod stores;
mod subroutines;
mod tokens;
mod writer;

use ketboard_support::text::Place;
pub use writer::{Unwritable, definition, number as angle_text, write};

use crate::{Circuit, limits};

/// A version of OpenQASM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Version {
    /// OpenQASM 2.0.
    Two,
    /// OpenQASM 3.0.
    Three,
    /// OpenQASM 3.0 as Amazon Braket reads it: no include, no barrier, and its own names for gates.
    Braket,
}

/// A program that cannot be read: where, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", place.point(message))]
#[non_exhaustive]
pub struct ReadError {
    /// Where reading stopped.
    pub place: Place,
    /// The cause.
    pub message: String,
}

/// Reads a program of either version, as Qiskit, Cirq, Braket and PennyLane export them.
pub fn read(source: &str) -> Result<Circuit, ReadError> {
    read_within(source, limits::GATES).map(|(circuit, _)| circuit)
}

/// [`read`], with a lower limit on gates and so on time and memory. It also gives, for each
/// instruction, the byte offset of the outermost statement that made it.
pub fn read_within(source: &str, most_gates: usize) -> Result<(Circuit, Vec<usize>), ReadError> {
    statements::Reader::new(source, &gates::LIBRARY)
        .and_then(|mut reader| {
            reader.budget = calls::Budget::new(most_gates);
            reader.program().map(|()| (reader.circuit, reader.starts))
        })
        .map_err(|Fault { offset, message }| ReadError {
            place: Place::of(source, offset),
            message,
        })
}

/// The length in bytes of the statement that a text opens with.
#[doc(hidden)]
pub fn statement_length(source: &str) -> usize {
    let end = statements::Reader::new(source, &gates::LIBRARY)
        .and_then(|mut reader| reader.skip_statement().map(|()| reader.tokens.end));
    end.unwrap_or(source.len())
}

/// A [`ReadError`] that has not yet looked up its line.
#[derive(Debug)]
struct Fault {
    offset: usize,
    message: String,
}

type Parsed<T = ()> = Result<T, Fault>;

fn fault<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Fault { offset, message: message.into() })
}
