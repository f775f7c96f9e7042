//! The games, and the traits that let everything else treat them alike.
//!
//! Nothing here draws a random number, runs a circuit or touches a file.

mod board;
mod checkers;
mod chess;
mod cloud_chess;
mod eigen_chess;
mod game;
mod gesture;
mod hidden_chess;
mod options;
mod paired_chess;
mod readout;
mod split_chess;
#[cfg(test)]
mod tests;

pub(crate) use board::{Board, Piece, Spot, Term};
pub(crate) use checkers::{ACTIONS, Checkers, PLANES};
pub(crate) use chess::fen::Setup as ChessSetup;
pub(crate) use cloud_chess::CloudChess;
pub(crate) use eigen_chess::EigenChess;
pub(crate) use game::{About, Game, Group, Measurement, State, Turn, object};
pub use game::{Side, Status};
pub(crate) use gesture::{Gesture, Tool};
pub(crate) use hidden_chess::HiddenChess;
pub(crate) use options::{OptionSpec, Options};
pub(crate) use paired_chess::PairedChess;
pub use readout::{Outcome, Readout};
pub(crate) use split_chess::SplitChess;
