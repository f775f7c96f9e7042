//! Circuits that prepare an answer's odds directly, with checks. They run no move.

use std::collections::BTreeMap;

use super::cut::Cut;
use crate::{
    Applied, Bits, Circuit, Kind, Step,
    synthesis::{Style, prepare_from_top},
};

/// How a bitstring names an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// By its number in binary, under a flag that makes the number of ones odd. This takes the
    /// fewest qubits, but most errors in its gates give another valid number.
    Binary,
    /// Up to this many qubits, of which just one is 1, stand for the likeliest outcomes. Most errors
    /// then give an invalid shot. If there are more outcomes, one of those qubits stands for all the
    /// rest, and a separate binary number says which.
    OneHot(usize),
}

/// Qubits that are prepared by themselves. For each of their alternatives, those that are 1.
type Register = Vec<Vec<usize>>;

fn binary(circuit: &mut Circuit, odds: &[f64], style: Style) -> Register {
    let width = odds.len().next_power_of_two().ilog2().max(1) as usize;
    let mut qubits = Vec::from_iter((0..width).map(|bit| circuit.add_qubit(format!("n{bit}"))));
    // It is prepared from the top, and the flag must come last.
    qubits.insert(0, circuit.add_qubit(Step::CHECK));
    let spelling =
        |number: usize| (number as u128) << 1 | u128::from(number.count_ones().is_multiple_of(2));
    let terms =
        odds.iter().enumerate().map(|(number, chance)| (spelling(number), chance.sqrt().into()));
    prepare_from_top(circuit, &qubits, terms, style);
    let ones = |bits: u128| {
        (0..=width).filter(|place| bits >> place & 1 == 1).map(|place| qubits[place]).collect()
    };
    (0..odds.len()).map(spelling).map(ones).collect()
}

/// One excitation starts in the middle of a line and spreads both ways, so no gate needs routing.
/// The likeliest alternatives should come first, since those then pass through the fewest gates.
fn one_hot(circuit: &mut Circuit, alternatives: &[(String, f64)]) -> Register {
    let qubits = Vec::from_iter(alternatives.iter().map(|own| circuit.add_qubit(&own.0)));
    // An arm of the line has every second alternative.
    let arm_from = |first: usize| alternatives.iter().skip(first).step_by(2).map(|own| own.1).sum();
    let turn = |kept: f64, passed: f64| Kind::Ry.with(&[2.0 * passed.sqrt().atan2(kept.sqrt())]);
    circuit.push(Applied::new(Kind::X, &[qubits[0]]));
    for next in 1..qubits.len() {
        let holder = next.saturating_sub(2);
        let kept = if next == 1 { arm_from(0) } else { alternatives[holder].1 };
        let gate = Applied::new(turn(kept, arm_from(next)), &[qubits[next]]);
        circuit.push(if next == 1 { gate } else { gate.when(qubits[holder], true) });
        circuit.push(Applied::cx(qubits[next], qubits[holder]));
    }
    qubits.into_iter().map(|qubit| vec![qubit]).collect()
}

/// A circuit that gives each outcome, by its name, with its chance. `number` is the present move's.
pub fn direct(
    title: &str,
    number: usize,
    outcomes: &[(&str, f64)],
    encoding: Encoding,
    style: Style,
) -> Cut {
    let mut circuit = Circuit::new(title);
    circuit.begin_step(number, Step::CHECKPOINT);
    // The qubits that are 1 in each valid bitstring, and its outcome.
    let mut spellings: Vec<(Vec<usize>, usize)> = Vec::new();
    match encoding {
        Encoding::OneHot(most) if outcomes.len() > 1 => {
            let mut order = Vec::from_iter(0..outcomes.len());
            order.sort_by(|&a, &b| outcomes[b].1.total_cmp(&outcomes[a].1));
            let (likeliest, rest) =
                order.split_at(if order.len() > most { most.max(2) - 1 } else { order.len() });
            let labelled = |&own: &usize| (format!("@{}", outcomes[own].0), outcomes[own].1);
            let mut alternatives = Vec::from_iter(likeliest.iter().map(labelled));
            let rest_odds = Vec::from_iter(rest.iter().map(|&own| outcomes[own].1));
            let mut numbers = vec![Vec::new()];
            if !rest.is_empty() {
                alternatives.push(("other".to_owned(), rest_odds.iter().sum()));
            }
            let hot = one_hot(&mut circuit, &alternatives);
            if !rest.is_empty() {
                numbers = binary(&mut circuit, &rest_odds, style);
            }
            for (place, hot) in hot.iter().enumerate() {
                for (other, number) in numbers.iter().enumerate() {
                    let outcome = likeliest.get(place).copied().unwrap_or_else(|| rest[other]);
                    spellings.push(([&hot[..], number].concat(), outcome));
                }
            }
        }
        _ => {
            let odds = Vec::from_iter(outcomes.iter().map(|own| own.1));
            spellings.extend(binary(&mut circuit, &odds, style).into_iter().zip(0..));
        }
    }
    circuit.measure_all();
    let width = circuit.bits.len();
    let possible = spellings.into_iter().filter(|&(_, outcome)| outcomes[outcome].1 > 0.0);
    let valid: BTreeMap<Bits, usize> =
        possible.map(|(ones, outcome)| (Bits::with_ones(width, ones), outcome)).collect();
    Cut { circuit, valid }
}
