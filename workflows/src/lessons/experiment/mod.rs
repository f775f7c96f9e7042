//! Circuits that run on a backend, and what their counts show.
//!
//! A step's [`ExperimentSetup`] and the student's `controls` make an [`Experiment`]. Its `protocol`
//! writes the circuits, and reads the counts.

mod bb84;
mod chsh;
mod controls;
mod protocol;
mod report;
mod running;
mod sample;
mod setup;

pub use controls::ControlView;
pub use report::ExperimentReport;
pub use running::{Experiment, run_protocol};
pub use setup::{ExperimentSetup, WrittenExperiment};
