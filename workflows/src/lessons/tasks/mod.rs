//! What a step may ask of a student. Each kind is checked as it is read, and judges its answers.

mod amplitudes;
mod arithmetic;
pub mod choice;
pub mod exercise;
mod experiment;
pub mod goal;
pub mod number;
mod task;

pub use task::{MOST_ANSWER_BYTES, MOST_GATES, Task, TaskView};
