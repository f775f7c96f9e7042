//! What a student may change in an experiment.

use std::ops::RangeInclusive;

use ketboard_games::Options;
use serde_json::{Value, json};

const SHOTS: RangeInclusive<usize> = 20..=10_000;
/// In degrees.
const ANGLE: RangeInclusive<u32> = 0..=90;

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub shots: usize,
    pub eavesdropper: bool,
    pub angle: u32,
}

impl Settings {
    pub const USUAL: Self = Self { shots: 1000, eavesdropper: false, angle: 45 };

    pub fn with(self, controls: &Options) -> Result<Self, String> {
        let switched = controls.get("eavesdropper").map(|_| controls.flag("eavesdropper"));
        Ok(Self {
            shots: controls.number("shots", self.shots, SHOTS)?,
            eavesdropper: switched.transpose()?.unwrap_or(self.eavesdropper),
            angle: controls.number("angle", self.angle, ANGLE)?,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Shots,
    Eavesdropper,
    Angle,
}

impl Control {
    pub fn name(self) -> &'static str {
        ["shots", "eavesdropper", "angle"][self as usize]
    }

    pub fn view(self, start: Settings) -> Value {
        let name = self.name();
        match self {
            Self::Shots => json!({
                "name": name, "label": "Shots of each circuit", "kind": "number",
                "value": start.shots, "min": SHOTS.start(), "max": SHOTS.end(),
            }),
            Self::Eavesdropper => json!({
                "name": name, "label": "Eve listens in", "kind": "switch",
                "value": start.eavesdropper,
            }),
            Self::Angle => json!({
                "name": name, "label": "Bob's angle θ, in degrees", "kind": "number",
                "value": start.angle, "min": ANGLE.start(), "max": ANGLE.end(),
            }),
        }
    }
}
