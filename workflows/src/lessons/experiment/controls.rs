//! What a student may change in an experiment.

use std::ops::RangeInclusive;

use ketboard_games::Options;
use serde::Serialize;

const SHOTS: RangeInclusive<usize> = 20..=10_000;
/// In degrees.
const ANGLE: RangeInclusive<f64> = 0.0..=90.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub shots: usize,
    pub eavesdropper: bool,
    pub angle: f64,
}

impl Settings {
    pub const USUAL: Self = Self { shots: 1000, eavesdropper: false, angle: 45.0 };

    pub fn with(self, controls: &Options) -> Result<Self, String> {
        Ok(Self {
            shots: controls.number("shots", self.shots, SHOTS)?,
            eavesdropper: match controls.get("eavesdropper") {
                Some(_) => controls.flag("eavesdropper")?,
                None => self.eavesdropper,
            },
            angle: controls
                .number("angle", self.angle, ANGLE)
                .map_err(|cause| cause.replace("whole ", ""))?,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Shots,
    Eavesdropper,
    Angle,
}

/// A control as a student is shown it.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct ControlView {
    name: &'static str,
    label: &'static str,
    #[serde(flatten)]
    input: ControlInput,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
enum ControlInput {
    Switch {
        value: bool,
    },
    Number {
        #[cfg_attr(feature = "_typescript", ts(type = "number"))]
        value: serde_json::Value,
        min: usize,
        max: usize,
    },
}

impl Control {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shots => "shots",
            Self::Eavesdropper => "eavesdropper",
            Self::Angle => "angle",
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Shots => "Shots of each circuit",
            Self::Eavesdropper => "Eve listens in",
            Self::Angle => "Bob's angle θ, in degrees",
        }
    }

    pub fn view(self, start: Settings) -> ControlView {
        let input = match self {
            Self::Shots => ControlInput::Number {
                value: start.shots.into(),
                min: *SHOTS.start(),
                max: *SHOTS.end(),
            },
            Self::Eavesdropper => ControlInput::Switch { value: start.eavesdropper },
            Self::Angle => {
                let is_whole = start.angle.fract() == 0.0;
                let value =
                    if is_whole { (start.angle as usize).into() } else { start.angle.into() };
                ControlInput::Number {
                    value,
                    min: *ANGLE.start() as usize,
                    max: *ANGLE.end() as usize,
                }
            }
        };
        ControlView { name: self.name(), label: self.label(), input }
    }
}
