//! Between a game and a backend: the `compiler` makes the circuits that run, and `decoding` turns
//! their counts back into outcomes. [`PositionCircuits`] offers both for one position.

mod compiler;
pub(crate) mod decoding;
mod position;
mod size;
#[cfg(test)]
mod tests;
mod unitary;

pub use compiler::Compiler;
pub use decoding::Tally;
pub use position::{Decoded, PositionCircuits, Selection};
pub use size::describe_size;
pub use unitary::matrix_of;
