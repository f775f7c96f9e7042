//! The chance that noise altered a game's course.
//!
//! A perfect machine and a biased one can be made to give the same outcome except with a chance equal
//! to the bias. So the two games part somewhere with chance 1 − Π(1 − bias).

use serde::Serialize;

use super::sample::Sample;
use crate::{
    compare::{figures::Figures, study::Trial},
    seed::{Purpose, Seed},
};

/// With fewer valid shots of a measurement than this, shot noise is all that its counts would show.
pub const LEAST_SHOTS: usize = 100;

/// From the biases that the noise model expects.
pub fn by_model(biases: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    Some(1.0 - biases.map(|bias| Some(1.0 - bias?)).product::<Option<f64>>()?)
}

#[derive(Clone, Copy, Serialize)]
pub struct ByCounts {
    pub value: f64,
    /// At 95%.
    pub interval: [f64; 2],
}

/// From the distance of each measurement's valid shots, less what a perfect machine would show.
pub fn by_counts(samples: &[&Sample]) -> Option<ByCounts> {
    let mut parts = Vec::new();
    for (place, Sample { case, trial, .. }) in samples.iter().enumerate() {
        let mut counts = trial.counts.clone();
        counts.retain(|bits, _| trial.valid.contains_key(bits));
        let valid = Trial { counts, misread: None, ..trial.clone() };
        if valid.shots() < LEAST_SHOTS {
            return None;
        }
        parts.push(Figures::of(
            &valid,
            case,
            &mut Seed(0).stream(Purpose::Resampling, [0, place, 0]),
        ));
    }
    let mean = Figures::mean(&Vec::from_iter(&parts))?;
    let over_game = |bias: f64| 1.0 - (1.0 - bias).powi(parts.len() as i32);
    let [low, high] = mean.tvd.interval();
    let bias = (mean.tvd.value - mean.shot_noise.value).clamp(low, high);
    Some(ByCounts { value: over_game(bias), interval: [low, high].map(over_game) })
}
