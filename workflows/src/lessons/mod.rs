//! Lessons: data files of steps, whose tasks are judged by the games' rules and the simulator.
//!
//! `file` reads a lesson and checks it, a `library` holds lessons, a `handout` prints one,
//! `tasks` and `experiment` judge
//! answers, and `grading` does so for the `answers` that students hand in, which gives `grades`.
//! Steps are numbered from 1 everywhere.

mod answers;
mod experiment;
mod file;
mod grades;
mod grading;
mod handout;
mod lesson;
mod library;
mod markdown;
mod mathml;
mod position;
mod task_id;
mod tasks;
#[cfg(test)]
mod tests;
mod verdict;

pub use answers::Answers;
pub use experiment::{Experiment, ExperimentReport, run_protocol};
pub use grades::{Grade, Grades};
pub use grading::Assignment;
pub use lesson::{Lesson, LessonView, Listing};
pub use library::Library;
pub use verdict::Verdict;
