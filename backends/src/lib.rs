//! What runs ketboard's circuits. This crate knows nothing of games.
//!
//! ```
//! use ketboard_backends::{Job, Program};
//!
//! let program = Program::read("qubit[2] q; bit[2] c; x q[0]; c = measure q;")?;
//! let job = Job::new("any unique key", vec![program], 10, 1);
//! let done = job.finish(&mut *ketboard_backends::open("sim")?, |status| eprintln!("{status}"))?;
//! assert_eq!(done.shots[0].iter().next().unwrap().to_string(), "01");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
pub mod counts;
pub mod draws;
mod error;
pub mod files;
pub mod limits;
mod manual;
pub mod noise;
mod shots;
pub mod sim;
mod table;

pub use backend::{Backend, Done, Job, Origin, Program, Progress};
pub use error::Error;
pub use shots::Shots;
pub use table::{device, open};
