//! From a game's moves and past outcomes to a circuit that answers a question. It knows no game.
//!
//! 1. A [`History`] keeps a checkpoint, and the gates of the moves since. A measurement folds into
//!    the checkpoint only the moves that it does not commute with.
//! 2. A question's [`Cone`] is the part of that history which can reach it.
//! 3. Each [`Cut`] of the cone prepares the state before some move, and runs the rest as gates. It
//!    prepares only the `coherence` that can still interfere, joins `passive` wires, and reads `checks`
//!    beside the question.
//! 4. The last resort is to prepare the answer's odds [`direct`]ly.
//!
//! A [`Group`] keeps a history together with the state that it leads to, for a game that has no state
//! of its own.

mod checks;
mod coherence;
mod cone;
mod cut;
mod direct;
mod exchange;
mod group;
mod mixture;
mod passive;
mod record;
#[cfg(test)]
mod tests;
mod wires;

pub use cone::{Cone, Question};
pub use cut::{Cut, Cuts, Size};
pub use direct::{Encoding, direct};
pub use group::{Group, TooLarge};
pub use record::History;
pub use wires::WIRES;
