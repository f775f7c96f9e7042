//! What ketboard does, each thing written once: the command line, the server, `engine` and Python
//! only translate to these calls. This crate knows nothing of flags, terminals, HTTP or Python.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! | To | Call |
//! |---|---|
//! | open a saved game, or moves | [`position::reach`] |
//! | play | [`session::Session`], or [`play::Match`] for two players and a saved file |
//! | foretell what a game will cost | [`plan::plan`] |
//! | see what noise did to a game | [`review::review`] |
//! | run a program | [`run::run`] |
//! | compare backends | [`compare::compare`] |
//! | play an experiment or a tournament | [`arena::Series`] |
//! | fill a bank | `bank::fill` |
//! | check a game's rules and circuits | [`suite::check_game`] |
//! | grade a lesson | [`lessons::Assignment`] |
//!
//! ```
//! use ketboard_backends::{Program, Terms};
//! use ketboard_workflows::{backends::BackendChain, run::{RunRequest, run}};
//!
//! let program = Program::read("qubit[2] q; x q[0];")?;
//! let result = run(&RunRequest::new(program, 10), BackendChain::default(), &Terms::default())?;
//! assert_eq!(result.confirm()?.shots.counts()[&"01".parse()?], 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cloud")]
pub mod accounts;
pub mod arena;
pub mod backends;
#[cfg(feature = "cloud")]
pub mod bank;
pub mod circuits;
mod cloud;
pub mod compare;
mod error;
pub mod lessons;
pub mod outputs;
pub mod plan;
pub mod play;
pub mod players;
pub mod position;
pub mod record;
pub mod report;
pub mod request;
pub mod review;
pub mod run;
pub mod seed;
pub mod session;
pub mod spending;
pub mod suite;
mod tolerance;

pub use error::{Error, Remedy, Result, refuse};
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub use ketboard_cloud::fuzzing::provider_reply as fuzz_provider_reply;
#[cfg(feature = "qiskit")]
#[doc(hidden)]
pub use ketboard_cloud::qiskit_bridge;
pub use tolerance::Tolerance;
