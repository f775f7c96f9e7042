//! What runs ketboard's circuits: the [`Backend`] trait, and the simulators. This crate knows
//! nothing of games or networks.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! ```
//! use ketboard_backends::{Job, Program, sim::Simulator};
//!
//! let program = Program::read("qubit[2] q; bit[2] c; x q[0]; c = measure q;")?;
//! let job = Job::new("any unique key", vec![program], 10, 1);
//! let shots = job.finish(&mut Simulator, None, &mut |status, _| eprintln!("{status}"))?;
//! assert_eq!(shots[0].iter().next().unwrap().to_string(), "01");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod bit_order;
pub mod counts;
pub mod draws;
mod error;
mod forecast;
mod job;
pub mod limits;
mod manual;
mod name;
pub mod noise;
mod noise_options;
mod program;
mod shots;
pub mod sim;
mod spending;
mod terms;
mod waiting;

pub use backend::{Backend, Progress};
pub use bit_order::BitOrder;
pub use error::Error;
pub use forecast::{Forecast, Spread};
pub use job::Job;
pub use manual::Manual;
pub use name::{BackendKind, BackendName, Capabilities};
pub use noise_options::NoiseOptions;
pub use program::{Decoder, Program};
pub use shots::{Origin, Shots, Source};
pub use spending::{Limits, Overrun, Usage, rounded};
pub use terms::{Terms, Traced, User};
pub use waiting::{Finished, finish_all, finish_each};
