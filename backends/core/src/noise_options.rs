//! What a noise model includes.

use std::str::FromStr;

use ketboard_circuits::Qubit;
use ketboard_support::text::{quote, suggestion};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadoutError {
    Symmetric,
    Asymmetric,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Auto,
    Density,
    Trajectories,
}

/// The settings of a noise model. `docs/noise.md` describes them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoiseOptions {
    pub(crate) scale: f64,
    pub(crate) gates: bool,
    pub(crate) relaxation: bool,
    pub(crate) idle: bool,
    pub(crate) readout: ReadoutError,
    pub(crate) method: Method,
    /// The largest error in a qubit's frequency, in kHz.
    #[serde(default)]
    pub(crate) detuning: f64,
    /// How far a qubit's frequency moves when a neighbour is 1, in kHz.
    #[serde(default)]
    pub(crate) zz: f64,
}

impl Default for NoiseOptions {
    fn default() -> Self {
        Self { idle: true, readout: ReadoutError::Asymmetric, ..Self::aer() }
    }
}

impl NoiseOptions {
    /// The model of Aer's `NoiseModel.from_backend`. What the first release stored means this one.
    pub fn aer() -> Self {
        Self {
            scale: 1.0,
            gates: true,
            relaxation: true,
            idle: false,
            readout: ReadoutError::Symmetric,
            method: Method::Auto,
            detuning: 0.0,
            zz: 0.0,
        }
    }

    /// The same model with every error rate at this multiple of the device's.
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// The chances that the model misreads a qubit's 0, and its 1.
    pub fn misread(&self, qubit: &Qubit) -> [f64; 2] {
        match self.readout {
            ReadoutError::Symmetric => [qubit.readout_error; 2],
            ReadoutError::Asymmetric => qubit.misread,
            ReadoutError::Off => [0.0; 2],
        }
        // More noise makes a reading a coin toss at worst, not reliably wrong.
        .map(|chance| (chance * self.scale).min(chance.max(0.5)).max(0.0))
    }
}

fn choice<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
    let found = choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1);
    found.ok_or_else(|| {
        format!(
            "the noise option `{name}` must be one of {}, not `{}`",
            names.join(", "),
            quote(value)
        )
    })
}

const MOST_KILOHERTZ: f64 = 100_000.0;

fn amount(name: &str, value: &str, most: f64) -> Result<f64, String> {
    let amount = value.parse().ok().filter(|amount| (0.0..=most).contains(amount));
    amount.ok_or_else(|| {
        format!(
            "the noise option `{name}` must be a number from 0 to {most}, not `{}`",
            quote(value)
        )
    })
}

/// Reads `scale=2,idle=off`.
impl FromStr for NoiseOptions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const NAMES: [&str; 8] =
            ["scale", "gates", "relaxation", "readout", "idle", "detuning", "zz", "method"];
        const SWITCH: [(&str, bool); 4] =
            [("on", true), ("off", false), ("true", true), ("false", false)];
        let mut options = Self::default();
        for option in text.to_lowercase().split(',').filter(|option| !option.is_empty()) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            match name {
                "gates" => options.gates = choice(name, value, &SWITCH)?,
                "relaxation" => options.relaxation = choice(name, value, &SWITCH)?,
                "idle" => options.idle = choice(name, value, &SWITCH)?,
                "readout" => {
                    let on = ReadoutError::Symmetric;
                    let off = ReadoutError::Off;
                    options.readout = choice(
                        name,
                        value,
                        &[
                            ("symmetric", on),
                            ("asymmetric", ReadoutError::Asymmetric),
                            ("on", on),
                            ("off", off),
                        ],
                    )?;
                }
                "method" => {
                    options.method = choice(
                        name,
                        value,
                        &[
                            ("auto", Method::Auto),
                            ("density", Method::Density),
                            ("trajectories", Method::Trajectories),
                        ],
                    )?
                }
                "scale" => options.scale = amount(name, value, 1000.0)?,
                "detuning" => options.detuning = amount(name, value, MOST_KILOHERTZ)?,
                "zz" => options.zz = amount(name, value, MOST_KILOHERTZ)?,
                _ => {
                    return Err(format!(
                        "there is no noise option `{}` (there are: {}){}",
                        quote(name),
                        NAMES.join(", "),
                        suggestion(name, NAMES)
                    ));
                }
            }
        }
        Ok(options)
    }
}
