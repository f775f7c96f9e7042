//! How [`Figures`] appear in a report's JSON: each value, and beside it its 95% interval.

use serde::{Serialize, Serializer};

use super::figures::{Estimate, Figures, PureNoise};

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
struct FiguresJson {
    shots: usize,
    invalid: f64,
    invalid_interval: [f64; 2],
    tvd: f64,
    tvd_interval: [f64; 2],
    hellinger_fidelity: f64,
    hellinger_fidelity_interval: [f64; 2],
    tvd_filtered: Option<f64>,
    tvd_filtered_interval: Option<[f64; 2]>,
    tvd_corrected: Option<f64>,
    tvd_corrected_interval: Option<[f64; 2]>,
    shot_noise: f64,
    shot_noise_95: f64,
    #[cfg_attr(feature = "_typescript", ts(inline))]
    pure_noise: PureNoise,
    tells_from_noise: bool,
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = FiguresJson {
            shots: self.shots,
            invalid: self.invalid.value,
            invalid_interval: self.invalid.interval(),
            tvd: self.tvd.value,
            tvd_interval: self.tvd.interval(),
            hellinger_fidelity: self.fidelity.value,
            hellinger_fidelity_interval: self.fidelity.interval(),
            tvd_filtered: self.filtered.as_ref().map(|estimate| estimate.value),
            tvd_filtered_interval: self.filtered.as_ref().map(Estimate::interval),
            tvd_corrected: self.corrected.as_ref().map(|estimate| estimate.value),
            tvd_corrected_interval: self.corrected.as_ref().map(Estimate::interval),
            shot_noise: self.shot_noise.value,
            shot_noise_95: self.shot_noise.ceiling(),
            pure_noise: self.pure_noise,
            tells_from_noise: self.tells_from_noise(),
        };
        json.serialize(serializer)
    }
}

/// Reports flatten their figures, which `#[ts(as = …)]` does not allow.
#[cfg(feature = "_typescript")]
impl ts_rs::TS for Figures {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &ts_rs::Config) -> String {
        Self::inline(config)
    }

    fn inline(config: &ts_rs::Config) -> String {
        FiguresJson::inline(config)
    }

    fn inline_flattened(config: &ts_rs::Config) -> String {
        FiguresJson::inline_flattened(config)
    }
}
