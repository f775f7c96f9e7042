//! Buys each job once, whenever the program is killed.
//!
//! The `backend` has `order` price and store a job, and `tracker` takes it through the journal to
//! its results. `lost` looks for one that the journal should have had.

mod backend;
mod lost;
mod order;
mod tracker;

pub use backend::PaidBackend;
pub use tracker::{Tracker, finish_sending};
