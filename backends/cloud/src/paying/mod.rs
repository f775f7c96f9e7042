//! Buys each job once, whenever the program is killed.
//!
//! The `backend` has `order` price and store a job, and `tracker` takes it through the journal to
//! its results.

mod backend;
mod order;
mod tracker;

pub use backend::PaidBackend;
pub use tracker::{Tracker, finish_sending};
