//! The two ways in which tools write a bitstring.

use std::str::FromStr;

use ketboard_support::text::quote;

/// The end of a written bitstring at which bit 0 is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOrder {
    /// As Braket, Cirq and PennyLane print it.
    Left,
    /// As Qiskit and ketboard do.
    Right,
}

impl FromStr for BitOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "left" => Ok(Self::Left),
            "right" => Ok(Self::Right),
            _ => Err(format!("bit 0 is on the `left` or the `right`, not `{}`", quote(text))),
        }
    }
}
