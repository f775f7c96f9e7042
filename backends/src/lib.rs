//! What runs ketboard's circuits. This crate knows nothing of games.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! ```
//! use ketboard_backends::{Job, Program, Terms};
//!
//! let program = Program::read("qubit[2] q; bit[2] c; x q[0]; c = measure q;")?;
//! let mut backend = ketboard_backends::open("sim", &Terms::default())?;
//! let job = Job::new("any unique key", vec![program], 10, 1);
//! let shots = job.finish(&mut *backend, None, &mut |status, _| eprintln!("{status}"))?;
//! assert_eq!(shots[0].iter().next().unwrap().to_string(), "01");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
pub mod bank;
pub mod cloud;
pub mod counts;
pub mod draws;
mod error;
pub mod files;
pub mod interrupt;
mod job;
pub mod journal;
pub mod limits;
mod manual;
pub mod noise;
mod program;
mod qiskit;
mod shots;
pub mod sim;
mod table;
mod terms;

pub use backend::{Backend, Progress};
pub use error::Error;
pub use job::{Job, finish_all};
pub use program::{Decoder, Program};
#[cfg(feature = "qiskit")]
pub use qiskit::bridge as qiskit_bridge;
pub use shots::{Origin, Shots, Source};
pub use table::{device, device_file, open};
pub use terms::{Limits, Terms, Traced, Usage, User, rounded};
