//! What a device's noise is expected to do to a deciding circuit.

use std::collections::BTreeMap;

use ketboard_backends::{NoiseOptions, noise};
use ketboard_circuits::{Bits, Circuit, Device};
use ketboard_games::Readout;

use crate::{error::Result, report::statistics::distance};

/// What a noise model expects of a circuit.
pub(crate) struct Expectation {
    pub bias: f64,
    pub valid_share: f64,
    /// The odds among valid shots, unless the circuit is too large to simulate exactly.
    pub odds: Option<Vec<f64>>,
}

/// `valid` gives each valid bitstring's place among the `exact` odds. If the circuit is too large to
/// simulate exactly, every error is taken to change the outcome unseen.
pub(crate) fn expectation(
    circuit: &Circuit,
    valid: &BTreeMap<Bits, usize>,
    exact: &[f64],
    device: &Device,
    model: &NoiseOptions,
) -> Result<Expectation> {
    let wanted = Vec::from_iter(valid.keys().cloned());
    let mut odds = vec![0.0; exact.len()];
    for (bits, chance) in noise::chances_of(&wanted, circuit, device, model)?.unwrap_or_default() {
        if let Some(&outcome) = valid.get(&bits) {
            odds[outcome] += chance;
        }
    }
    let valid_share: f64 = odds.iter().sum();
    if valid_share == 0.0 {
        let error_free = device.error_free_chance(circuit);
        return Ok(Expectation { bias: 1.0 - error_free, valid_share: error_free, odds: None });
    }
    for chance in &mut odds {
        *chance /= valid_share;
    }
    Ok(Expectation { bias: distance(exact, &odds), valid_share, odds: Some(odds) })
}

/// Gives a compiled circuit its expected bias, and returns the expected share of valid shots.
pub(crate) fn forecast(readout: &mut Readout, device: &Device) -> Result<f64> {
    let exact = Vec::from_iter(readout.outcomes.iter().map(|outcome| outcome.chance));
    let Expectation { bias, valid_share, odds } =
        expectation(&readout.circuit, &readout.valid, &exact, device, &NoiseOptions::default())?;
    readout.expected_bias = Some(bias);
    readout.expected_odds = odds;
    Ok(valid_share)
}
