//! Between a game and a backend: the `compiler` makes the circuits that run, and `decoding` turns
//! their counts back into outcomes. [`PositionCircuits`] offers both for one position. On a device, the
//! `choice` of a deciding circuit is by its `bias`, and a bank that lacks it may have one of its
//! `substitutes`.

pub(crate) mod bias;
mod choice;
mod compiler;
pub(crate) mod decoding;
mod position;
mod reuse;
mod size;
mod state;
mod steps;
mod substitutes;
mod unitary;

pub use compiler::Compiler;
pub use decoding::Tally;
pub(crate) use position::sources_of;
pub use position::{Decoded, PositionCircuits, Selection};
pub use size::{describe_cut, describe_size};
pub(crate) use state::true_state;
pub use steps::{StateStep, Terms, state_after, state_steps};
pub(crate) use substitutes::Substitute;
pub use unitary::matrix_of;
