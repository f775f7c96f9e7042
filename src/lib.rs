//! Quantum board games, played on quantum computers.
//!
//! A move becomes gates, the gates become OpenQASM, a backend runs them, and the measured
//! bitstring becomes the board. A [`Session`] joins a game to a backend.
//!
//! ```
//! use ketboard::Session;
//!
//! let mut game = Session::new("checkers", [("level", 3)])?.with_seed(1);
//! game.play("c3^b4d4")?; // a split
//! assert!((game.squares()["b4"] - 0.5).abs() < 1e-12);
//!
//! game.play("f6-e5")?;
//! game.play("d4xf6")?; // a capture, so the simulator measures where the piece is
//! assert!(["d4xf6@b4", "d4xf6@d4"].contains(&game.moves()[2].as_str()));
//! # Ok::<(), ketboard::Error>(())
//! ```

mod agents;
mod arena;
mod banking;
mod batch;
mod cli;
mod compare;
mod compiler;
mod decoding;
mod error;
mod files;
mod format;
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod games;
mod lessons;
mod lineup;
mod pictures;
mod positions;
mod record;
mod report;
mod run;
mod seed;
mod session;
mod table;
mod web;

pub use batch::Batch;
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::Error;
pub use games::{Outcome, Readout, Side, Status};
pub use ketboard_backends::{
    Backend, Decoder, Error as BackendError, Job, Limits, Origin, Program, Progress, Shots, Source,
    Terms, Traced, User, open as open_backend,
};
pub use ketboard_circuits::{Bits, Circuit, Device, compile::Mode};
pub use lessons::run_protocol;
pub use session::Session;

/// OpenQASM 2 and 3, in and out.
pub mod qasm {
    pub use ketboard_circuits::qasm::{ReadError, Unwritable, Version, read, write};
}
