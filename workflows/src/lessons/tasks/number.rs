//! A number that the game's rules or the simulator work out.

use ketboard_backends::sim;
use ketboard_circuits::{Bits, Circuit};
use ketboard_support::text::quote;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

use super::{
    arithmetic::readings,
    task::{Task, TaskView},
};
use crate::{
    error::{Error, Result, refuse},
    lessons::{position::StepPosition, task_id::TaskId, verdict::Verdict},
};

/// Two decimal places are enough.
pub const TOLERANCE: f64 = 0.005;

/// A number in a lesson file. It may be text, so that it can be a fraction or vary.
#[derive(Clone, Copy)]
pub struct Amount(pub f64);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let number = value.as_f64().or_else(|| readings(value.as_str()?).first().copied());
        let refusal = || D::Error::custom(format!("{} is not a number", quote(&value.to_string())));
        number.map(Self).ok_or_else(refusal)
    }
}

pub fn agree(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance + 1e-9
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenNumber {
    of: Option<String>,
    #[serde(default)]
    after: String,
    bitstrings: Option<Vec<Bits>>,
    value: Option<Amount>,
    tolerance: Option<Amount>,
}

pub struct Number {
    value: f64,
    tolerance: f64,
}

impl WrittenNumber {
    pub fn checked(
        self,
        position: Option<&StepPosition>,
        circuit: Option<&Circuit>,
    ) -> Result<Number> {
        let value = match (self.of, self.bitstrings, self.value) {
            (Some(name), None, None) => {
                let Some(position) = position else { return refuse("`of` needs a `position`") };
                let continuation = position.after(self.after.split_whitespace());
                continuation
                    .and_then(|continuation| continuation.quantity(&name))
                    .map_err(Error::Input)?
            }
            _ if !self.after.is_empty() => return refuse("`after` goes only with `of`"),
            (None, Some(bitstrings), None) => {
                let Some(circuit) = circuit else { return refuse("`bitstrings` needs `qasm`") };
                chance_of(&bitstrings, circuit)?
            }
            (None, None, Some(Amount(value))) => value,
            _ => return refuse("a number needs just one of `of`, `bitstrings` and `value`"),
        };
        match self.tolerance.map_or(TOLERANCE, |amount| amount.0) {
            ..0.0 => refuse("`tolerance` cannot be negative"),
            tolerance => Ok(Number { value, tolerance }),
        }
    }
}

fn chance_of(bitstrings: &[Bits], circuit: &Circuit) -> Result<f64> {
    let width = circuit.bits.len();
    if let Some(bits) = bitstrings.iter().find(|bits| bits.width() != width) {
        return refuse(format!("`qasm` gives {width} bits, so not {}", quote(&bits.to_string())));
    }
    let wanted = sim::odds(circuit)?.into_iter().filter(|(bits, _)| bitstrings.contains(bits));
    Ok(wanted.fold(0.0, |sum, (_, chance)| sum + chance))
}

/// At most four decimal places.
pub fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Task for Number {
    fn view(&self, _: TaskId) -> TaskView {
        TaskView::Number
    }

    fn judge(&self, _: TaskId, answer: &str) -> Verdict {
        match &readings(answer)[..] {
            [] => Verdict::fail("Type a number, such as 0.5, 1/2, 1/√2 or 50%."),
            all if all.iter().any(|&given| agree(given, self.value, self.tolerance)) => {
                Verdict::pass(format!("Right: it is {}.", rounded(self.value)))
            }
            _ => Verdict::fail(format!("It is not {}.", quote(answer.trim()))),
        }
    }

    fn model(&self, _: TaskId) -> Result<String> {
        let short = rounded(self.value);
        let answer = if agree(short, self.value, self.tolerance) { short } else { self.value };
        Ok(answer.to_string())
    }
}
