//! Compares what two circuits do, amplitude by amplitude.

use std::f64::consts::FRAC_1_SQRT_2;

use ketboard_backends::sim;
use ketboard_circuits::{Applied, Bits, Circuit, Kind};
use ketboard_support::format::amplitude;
use num_complex::Complex64;

use crate::{
    error::Result,
    lessons::verdict::{FailingInput, KetTerm, Verdict},
};

/// The distance between two states that still counts as none. It allows π typed as 3.1416.
const TOLERANCE: f64 = 1e-3;

/// An amplitude for each basis state.
pub type State = Vec<Complex64>;

/// What a circuit of gates makes of a basis state.
pub fn image(circuit: &Circuit, input: usize) -> Result<State> {
    let wires = Vec::from_iter(0..circuit.qubits.len());
    let mut prepared = circuit.with_instructions(Vec::new());
    // The simulator leaves out idle wires, so each gets a gate.
    for &wire in &wires {
        let kind = if input >> wire & 1 == 1 { Kind::X } else { Kind::Id };
        prepared.push(Applied::new(kind, &[wire]));
    }
    prepared.instructions.extend_from_slice(&circuit.instructions);
    let mut state = vec![Complex64::ZERO; 1 << wires.len()];
    for (bits, amplitude) in sim::exact(&prepared, state.len())?.1.unwrap_or_default() {
        state[bits.gather(&wires)] = amplitude;
    }
    Ok(state)
}

/// An input, what it should become, and what it became.
pub struct TestCase {
    input: State,
    expected: State,
    obtained: State,
}

impl TestCase {
    pub fn new(basis_state: usize, expected: State, obtained: State) -> Self {
        let input = (0..expected.len()).map(|index| f64::from(index == basis_state).into());
        Self { input: input.collect(), expected, obtained }
    }

    fn pairs(&self) -> impl Iterator<Item = (&Complex64, &Complex64)> {
        self.expected.iter().zip(&self.obtained)
    }

    /// Whether the two results differ by a phase alone. The best phase is their overlap's.
    fn agrees(&self) -> bool {
        let overlap: Complex64 = self.pairs().map(|(want, got)| want.conj() * got).sum();
        let phase = Complex64::cis(overlap.arg());
        let distance: f64 = self.pairs().map(|(want, got)| (want * phase - got).norm_sqr()).sum();
        distance.sqrt() < TOLERANCE
    }

    fn has_right_odds(&self) -> bool {
        self.pairs().all(|(want, got)| (want.norm() - got.norm()).abs() < TOLERANCE)
    }

    /// Circuits are linear, so a sum of inputs gives the sum of their results.
    fn superposed(&self, other: &Self) -> Self {
        let sum =
            |a: &State, b: &State| a.iter().zip(b).map(|(a, b)| (a + b) * FRAC_1_SQRT_2).collect();
        Self {
            input: sum(&self.input, &other.input),
            expected: sum(&self.expected, &other.expected),
            obtained: sum(&self.obtained, &other.obtained),
        }
    }

    fn failure(&self, wires: &[String], cause: &str) -> Verdict {
        let [input, expected, obtained] =
            [&self.input, &self.expected, &self.obtained].map(|state| terms(state, wires.len()));
        let order: Vec<&str> = wires.iter().rev().map(String::as_str).collect();
        let message = format!(
            "{cause} On |{}⟩, the input {} should become {}, but becomes {}.",
            order.join(" "),
            ket(&input),
            ket(&expected),
            ket(&obtained)
        );
        let failing = FailingInput { wires: wires.to_vec(), input, expected, obtained };
        Verdict { failing: Some(failing.into()), ..Verdict::fail(message) }
    }
}

/// Passes if one global phase serves all the cases.
pub fn compare(cases: &[TestCase], wires: &[String]) -> Verdict {
    if let Some(case) = cases.iter().find(|case| !case.has_right_odds()) {
        return case.failure(wires, "The odds are wrong.");
    }
    if let Some(case) = cases.iter().find(|case| !case.agrees()) {
        return case.failure(wires, "The odds are right, but a phase is wrong.");
    }
    let mut pairs = cases.iter().skip(1).map(|case| cases[0].superposed(case));
    match pairs.find(|pair| !pair.agrees()) {
        Some(pair) => {
            pair.failure(wires, "Each input is right alone, but the phase between two is wrong.")
        }
        None => Verdict::pass("Every amplitude is right, up to one global phase."),
    }
}

fn terms(state: &State, width: usize) -> Vec<KetTerm> {
    let term = |(index, &number): (u64, &Complex64)| KetTerm {
        bits: Bits::from_number(width, index).to_string(),
        re: number.re,
        im: number.im,
        text: amplitude(number),
    };
    (0..).zip(state).map(term).filter(|term| term.text != "0").collect()
}

/// A state on one line.
fn ket(terms: &[KetTerm]) -> String {
    const MOST_SHOWN: usize = 8;
    let shown =
        terms.iter().take(MOST_SHOWN).map(|KetTerm { bits, text, .. }| match text.as_str() {
            "1" => format!("|{bits}⟩"),
            _ => format!("({text})|{bits}⟩"),
        });
    let mut parts: Vec<String> = shown.collect();
    if terms.len() > MOST_SHOWN {
        parts.push("…".into());
    }
    parts.join(" + ")
}
