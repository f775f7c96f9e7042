//! The games, and the traits that let everything else treat them alike.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//! Nothing here runs a circuit or touches a file, and no game draws its own outcomes.
//!
//! ```
//! use ketboard_games::{GameType, Options, Turn};
//!
//! let mut game = GameType::named("checkers")?.start(&Options::default())?;
//! for text in ["c3^b4d4", "f6-e5", "d4xf6"] {
//!     game.play(text)?;
//! }
//! // Measurement is a turn: the game offers the odds, and waits to be told the outcome.
//! assert_eq!(game.turn(), Turn::Measure);
//! assert_eq!(game.measurements()[0].outcomes.len(), 2);
//! game.resolve(0);
//! # Ok::<(), String>(())
//! ```

pub mod agents;
mod any_game;
mod board;
mod catalogue;
mod checkers;
mod chess;
mod cloud_chess;
mod deciding;
mod eigen_chess;
pub mod faults;
mod game;
mod gesture;
mod hidden_chess;
mod hidden_information;
mod merge;
mod options;
mod own;
mod paired_chess;
pub mod pictures;
mod presentation;
mod readout;
mod split_chess;
mod story;
#[cfg(test)]
mod tests;
pub mod textbook;
mod world;

pub use any_game::AnyGame;
pub use board::{Board, CellLayout, Piece, Spot, Term};
pub use catalogue::{GAMES, GameType};
pub use checkers::{ACTIONS, Checkers, PLANES};
pub use chess::fen::Setup as ChessSetup;
pub use cloud_chess::CloudChess;
pub use eigen_chess::EigenChess;
pub use game::{About, BuiltIn, Game, Measurable, Measurement, Side, State, Status, Turn, object};
pub use gesture::{Gesture, Tool};
pub use hidden_chess::HiddenChess;
pub use hidden_information::HiddenInformation;
pub use merge::Merge;
pub use options::{OptionSpec, Options};
pub use own::{EVENTS as OWN_EVENTS, Rules};
pub use paired_chess::PairedChess;
pub use presentation::{Group, Presentation, plain_gestures};
pub use readout::{Outcome, Readout};
pub use split_chess::SplitChess;
pub use story::{Played, Story};
pub use world::{Asking, Found, Odds, Operator, World, WorldError};
