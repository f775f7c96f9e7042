//! A circuit, with what its bitstrings mean.

use std::collections::BTreeMap;

use ketboard_circuits::{
    Bits, Circuit,
    compile::{Mode, Savings},
};

/// One way that a measurement can come out.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// As in move text, without the `@`.
    pub name: String,
    /// Its exact chance.
    pub chance: f64,
    /// What it means for the game, in plain words.
    pub meaning: String,
    /// Which of the circuit's squares it leaves occupied.
    pub occupied: Vec<String>,
}

/// A circuit that measures part of a position, and the decoder of its bitstrings.
#[derive(Clone, Debug)]
pub struct Readout {
    pub(crate) circuit: Circuit,
    pub(crate) mode: Mode,
    pub(crate) savings: Savings,
    /// The squares that it decides.
    pub(crate) squares: Vec<String>,
    pub(crate) outcomes: Vec<Outcome>,
    /// The outcome that each valid bitstring names. Any other bitstring is invalid.
    pub(crate) valid: BTreeMap<Bits, usize>,
}

impl Readout {
    /// The circuit.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// The possible outcomes.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The outcome that a bitstring names, unless it is invalid.
    pub fn decode(&self, bits: &Bits) -> Option<&Outcome> {
        self.valid.get(bits).map(|&index| &self.outcomes[index])
    }
}
