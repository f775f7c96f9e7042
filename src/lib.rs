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
//!
//! | To | See |
//! |---|---|
//! | build a circuit, or read one | [`Circuit`], [`gates`], [`qasm`] |
//! | compile it for a device, and draw it | [`compile`], [`draw`] |
//! | run it on any backend | [`run`] |
//! | compare backends | [`compare`] |
//! | open a saved game, and play with agents | [`position`], [`play`] |
//! | foretell a game's cost, and see what noise did to it | [`plan`], [`review`] |
//! | play experiments and tournaments | [`arena`] |
//! | make a game of your own | [`World`], [`Rules`], [`suite`], [`command_line`] |
//! | grade lessons | [`lessons`] |
//!
//! The default feature `cloud` adds the providers, the job journal and `bank`. Without it, ketboard
//! builds with no TLS, AWS or SQLite.

mod cli;
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod server;

#[doc(hidden)]
pub use cli::run as run_command_line;
pub use ketboard_backends::{
    Backend, BackendKind, BackendName, BitOrder, Capabilities, Decoder, Error as BackendError, Job,
    Limits, NoiseOptions, Origin, Overrun, Program, Progress, Shots, Source, Spread, Terms, Traced,
    Usage, User,
};
pub use ketboard_circuits::{Bits, Circuit, Device, InvalidCircuit, compile::Mode};
pub use ketboard_games::{
    Found, GameType, Odds, Operator, Outcome, Readout, Rules, Side, Status, World, WorldError,
    agents::Agent,
};
pub use ketboard_support::interrupt;
#[cfg(feature = "cloud")]
pub use ketboard_workflows::bank;
#[cfg(feature = "_python")]
#[doc(hidden)]
pub use ketboard_workflows::qiskit_bridge;
pub use ketboard_workflows::{
    Error, Remedy, Tolerance,
    arena::{Batch, Observation},
    backends::{BackendChain, open_backend, open_device},
    lessons::{self, run_protocol},
    plan,
    record::Concession,
    report::{COUNTS_FILE, Report},
    request::{Collecting, Measuring},
    review, run,
    session::{Apparatus, Decision, Event, Session, View, unobserved},
    spending::Delivery,
    suite,
};

/// Runs the `ketboard` command on this process's arguments, with these games beside the built-in ones.
pub fn command_line(games: &[&'static GameType]) -> std::process::ExitCode {
    cli::run(std::env::args_os(), games, None).into()
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;

/// Reads and writes files as the rest of ketboard does.
#[doc(hidden)]
pub mod files {
    pub use ketboard_support::files::{name, read_text, write_atomically};
}

/// Experiments and tournaments: many games between agents.
pub mod arena {
    pub use ketboard_workflows::{
        arena::{Experiment, Pairing, SavedRun, Series, Tournament},
        players::{BotHost, BotLog},
    };
}

/// Compares backends with the exact odds, and with each other.
pub mod compare {
    pub use ketboard_workflows::{
        compare::{CompareRequest, ComparisonReport, ImportedCounts, Mitigation, Study, compare},
        outputs::check_outputs,
        request::Subject,
    };
}

/// Compiles circuits to a device's gates and couplings.
pub mod compile {
    pub use ketboard_circuits::compile::{
        CompileError, Compiled, Savings, Target, compile, compile_program,
    };
}

/// Circuits as text, SVG and LaTeX.
pub mod draw {
    pub use ketboard_circuits::draw::{Drawing, latex, svg, text};
}

/// What a [`Circuit`] is made of.
pub mod gates {
    pub use ketboard_circuits::{
        Applied, Branch, Condition, Control, Duration, Gate, Instruction, Kind, Op,
    };
}

/// Whole games, with agents and a saved file.
pub mod play {
    pub use ketboard_workflows::play::{Match, PlayRequest};
}

/// Opens saved games and move text, and gives a position's circuits.
pub mod position {
    pub use ketboard_workflows::{
        circuits::{Compiler, PositionCircuits, Selection},
        position::reach,
        request::Position,
    };
}

/// OpenQASM 2 and 3, in and out.
pub mod qasm {
    pub use ketboard_circuits::qasm::{ReadError, Unwritable, Version, read, write};
}

/// The exact simulator, called directly.
pub mod sim {
    pub use ketboard_backends::sim::{Simulator, odds};
}

/// For a front end of your own: reads times as ours do, and makes others' text safe to print.
pub mod text {
    pub use ketboard_support::{format::duration, text::plain};
}
