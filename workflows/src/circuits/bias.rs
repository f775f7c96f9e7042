//! What a device's noise is expected to do to a deciding circuit.

use ketboard_backends::noise;
use ketboard_circuits::Device;
use ketboard_games::Readout;

use crate::error::Result;

/// The total variation distance between two lists of chances.
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}

/// Gives a compiled circuit its expected bias, and returns the expected share of valid shots.
///
/// If it is too large to simulate exactly, every error is taken to change the outcome unseen.
pub(crate) fn forecast(readout: &mut Readout, device: &Device) -> Result<f64> {
    let wanted = Vec::from_iter(readout.valid.keys().cloned());
    let mut odds = vec![0.0; readout.outcomes.len()];
    for (bits, chance) in noise::chances_of(&wanted, &readout.circuit, device)?.unwrap_or_default()
    {
        if let Some(&outcome) = readout.valid.get(&bits) {
            odds[outcome] += chance;
        }
    }
    let valid_share: f64 = odds.iter().sum();
    if valid_share == 0.0 {
        let error_free = device.error_free_chance(&readout.circuit);
        readout.expected_bias = Some(1.0 - error_free);
        return Ok(error_free);
    }
    for chance in &mut odds {
        *chance /= valid_share;
    }
    let exact = Vec::from_iter(readout.outcomes.iter().map(|outcome| outcome.chance));
    readout.expected_bias = Some(distance(&exact, &odds));
    readout.expected_odds = Some(odds);
    Ok(valid_share)
}
