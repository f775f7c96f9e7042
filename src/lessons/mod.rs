//! Lessons: data files of steps, whose tasks are judged by the games' rules and the simulator.
//!
//! `file` reads a lesson and checks it, a `library` holds lessons, `tasks` and `experiment` judge
//! answers, and `grading` does so for what students hand in. Steps are numbered from 1 everywhere.

mod experiment;
mod file;
mod grading;
mod lesson;
mod library;
mod markdown;
mod position;
mod stamp;
mod tasks;
#[cfg(test)]
mod tests;
mod verdict;

pub use experiment::run_protocol;
pub(crate) use grading::{Assignment, Grade};
pub(crate) use library::Library;
