//! Tests that a device made the board's entangled state, by measuring its fidelity with that state.
//!
//! `state` finds the groups of entangled qubits, and the fidelity that no separable state can pass.
//! `settings` gives the bases to measure in, and `verdict` reads their shots.

mod settings;
mod state;
#[cfg(test)]
mod tests;
mod verdict;

use ketboard_backends::sim;
use ketboard_circuits::{Circuit, Op};
use ketboard_games::AnyGame;
use serde::{Deserialize, Serialize};
use settings::Setting;
use state::PureState;
pub use verdict::WitnessReport;

use crate::error::{Result, refuse};

/// A state with more terms than this needs hundreds of circuits.
const MOST_TERMS: usize = 12;
const MOST_QUBITS: usize = 12;
/// Likewise for a part of the position, before it is divided into such states.
const MOST_PART_TERMS: usize = 256;

/// How to test one group of entangled squares.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// One for each bit. A qubit that remembers a capture is among them.
    pub squares: Vec<String>,
    /// The highest fidelity of a state that is separable across any cut.
    pub bound: f64,
    pub settings: Vec<Setting>,
}

impl Witness {
    fn of(state: &PureState, squares: Vec<String>) -> Self {
        let mut settings = settings::for_fidelity(state);
        if squares.len() == 2 {
            settings.extend(settings::for_chsh(state));
        }
        Self { squares, bound: state.separable_bound(), settings }
    }

    /// Whether one that was read from a file can be worked with.
    pub fn is_sane(&self) -> bool {
        self.squares.len() <= MOST_QUBITS && !self.settings.is_empty()
    }
}

/// The witnesses of one part of a position, each with the circuit that prepares its state.
fn of_part(part: &Circuit) -> Result<Vec<(Witness, Circuit)>> {
    let mut gates = part.without_idle_qubits();
    let mut names = gates.qubits.clone();
    let mut squares = Vec::new();
    for op in gates.ops() {
        if let Op::Measure { qubit, bit } = *op {
            names[qubit].clone_from(&gates.bits[bit]);
            squares.push(qubit);
        }
    }
    let (_, amplitudes) = sim::exact(&gates, MOST_PART_TERMS)?;
    let Some(whole) = amplitudes.and_then(|terms| PureState::of(&terms)) else {
        return Ok(Vec::new());
    };
    gates.instructions.retain(|own| !matches!(own.op, Op::Measure { .. }));
    gates.bits.clear();

    let mut witnesses = Vec::new();
    for state in whole.factors() {
        if (2..=MOST_QUBITS).contains(&state.qubits.len())
            && state.terms.len() <= MOST_TERMS
            && state.qubits.iter().any(|qubit| squares.contains(qubit))
        {
            let mut circuit = gates.clone();
            circuit.measure(state.qubits.iter().copied());
            circuit.bits = state.qubits.iter().map(|&qubit| names[qubit].clone()).collect();
            circuit.title = format!("the witness of {}", circuit.bits.join(", "));
            witnesses.push((Witness::of(&state, circuit.bits.clone()), circuit));
        }
    }
    Ok(witnesses)
}

/// A witness for each group of a position's entangled squares that is small enough to test.
pub fn of_game(game: &dyn AnyGame) -> Result<Vec<(Witness, Circuit)>> {
    let mut witnesses: Vec<(Witness, Circuit)> = Vec::new();
    for part in game.true_parts() {
        for (witness, circuit) in of_part(&part)? {
            // Parts whose odds are independent can still be entangled, and so find one state twice.
            if witnesses.iter().all(|(known, _)| known.squares != witness.squares) {
                witnesses.push((witness, circuit));
            }
        }
    }
    if witnesses.is_empty() {
        return refuse(format!(
            "no squares are entangled here, or none in a state of at most {MOST_TERMS} terms on {MOST_QUBITS} qubits"
        ));
    }
    Ok(witnesses)
}
