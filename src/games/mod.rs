//! The games, and the traits that let everything else treat them alike.
//!
//! Nothing here draws a random number, runs a circuit or touches a file.

mod board;
mod checkers;
mod game;
mod options;
mod readout;

pub(crate) use board::{Board, Piece};
pub(crate) use checkers::Checkers;
pub(crate) use game::{About, Game, Measurement, State, Turn};
pub use game::{Side, Status};
pub(crate) use options::{OptionSpec, Options};
pub use readout::{Outcome, Readout};
