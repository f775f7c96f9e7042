//! The most bias that a user allows.

use std::{fmt, str::FromStr};

use ketboard_support::text::quote;
use serde::{Deserialize, Serialize};

/// The most bias that a deciding circuit may be expected to have on a device, from 0 to 1.
///
/// Bias is the total variation distance between a measurement's exact odds and its odds among valid
/// shots. The default is 0.01, and 1 keeps the whole history.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Tolerance(f64);

impl Tolerance {
    pub(crate) const ZERO: Self = Self(0.0);

    /// As a number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self(0.01)
    }
}

impl TryFrom<f64> for Tolerance {
    type Error = String;

    fn try_from(bias: f64) -> Result<Self, String> {
        if (0.0..=1.0).contains(&bias) {
            Ok(Self(bias.abs()))
        } else {
            Err(refusal(&bias.to_string()))
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse::<f64>().map_err(|_| refusal(text))?.try_into()
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn refusal(given: &str) -> String {
    format!("the tolerance is a number from 0 to 1, such as 0.01, not `{}`", quote(given))
}
