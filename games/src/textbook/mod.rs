//! Moves as a textbook draws them: a wire for each square, and every gate that the rules name.
//!
//! A game writes each move or question as a [`Passage`] on named wires. `wiring` joins passages up.
//! A [`Script`] makes one program of a whole game, with its measurements in mid-circuit. A
//! `TextbookHistory` builds earlier outcomes in instead, and so gives the `literal` circuits.

mod history;
mod passage;
mod script;
mod wiring;

use std::collections::BTreeMap;

pub(crate) use history::TextbookHistory;
use ketboard_circuits::Bits;
pub use passage::Passage;
pub use script::Script;

use crate::Outcome;

/// The most boards that one program tells apart.
pub const MOST_BOARDS: usize = 1 << 16;

/// A game that can write its moves as passages.
pub trait Textbook {
    /// A wire's value, if that is certain. Any wire that the game no longer needs counts as 0.
    fn known(&self, wire: &str) -> Option<bool>;

    /// The gates of what was last done, which is a move or what followed an outcome. There are
    /// none for a move among certain pieces.
    fn last_gates(&self) -> Option<Passage>;

    /// The waiting question, and the bits that it reads if it has this outcome.
    fn question(&self, outcome: usize) -> Option<(Passage, Bits)>;

    /// The measurement of the whole board, unless it has more than [`MOST_BOARDS`] outcomes.
    fn reading(&self) -> Option<Reading>;
}

/// Measurements, and what their bits mean.
pub struct Reading {
    pub(crate) passage: Passage,
    /// The squares that they decide.
    pub(crate) squares: Vec<String>,
    pub(crate) outcomes: Vec<Outcome>,
    /// The place of the outcome that each valid bitstring names.
    pub(crate) valid: BTreeMap<Bits, usize>,
}
