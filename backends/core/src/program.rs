//! What is sent to a backend: OpenQASM, and what its bitstrings mean.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::{
    Bits, Circuit, Labels,
    compile::Mode,
    qasm::{self, ReadError, Version},
};
use serde::{Deserialize, Serialize};

use crate::Error;

/// OpenQASM text, and the circuit that it reads as. Simulators run what the text says.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Program {
    // A long program takes hundreds of megabytes, so its copies share these two.
    qasm: Arc<String>,
    circuit: Arc<Circuit>,
    decoder: Option<Decoder>,
}

/// What a program's bitstrings mean in a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decoder {
    /// How the position became the program.
    pub mode: Mode,
    /// The outcome that each valid bitstring names. Any other bitstring is invalid.
    pub outcomes: BTreeMap<Bits, String>,
}

impl Program {
    /// Reads a program.
    pub fn read(qasm: impl Into<String>) -> Result<Self, ReadError> {
        let qasm = qasm.into();
        Ok(Self { circuit: qasm::read(&qasm)?.into(), qasm: qasm.into(), decoder: None })
    }

    /// Writes a circuit as OpenQASM 3 and reads it back.
    pub fn of(circuit: &Circuit) -> Result<Self, Error> {
        let qasm = qasm::write(circuit, Version::Three)
            .map_err(|error| Error::Refused(error.to_string()))?;
        Self::try_from(Stored { qasm, labels: Labels::of(circuit), decoder: None })
    }

    /// The same program, with the outcome that each valid bitstring names.
    pub fn decoded_as(self, mode: Mode, outcomes: BTreeMap<Bits, String>) -> Self {
        Self { decoder: Some(Decoder { mode, outcomes }), ..self }
    }

    /// The text.
    pub fn qasm(&self) -> &str {
        &self.qasm
    }

    /// What the text says.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// What its bitstrings mean, if it comes from a game.
    pub fn decoder(&self) -> Option<&Decoder> {
        self.decoder.as_ref()
    }

    /// Whether a bitstring names an outcome. Without a decoder, every one does.
    pub fn is_valid(&self, bits: &Bits) -> bool {
        self.decoder.as_ref().is_none_or(|decoder| decoder.outcomes.contains_key(bits))
    }
}

/// A program as the journal keeps it.
#[derive(Serialize, Deserialize)]
struct Stored {
    qasm: String,
    labels: Labels,
    decoder: Option<Decoder>,
}

impl From<Program> for Stored {
    fn from(Program { qasm, circuit, decoder }: Program) -> Self {
        Self { qasm: Arc::unwrap_or_clone(qasm), labels: Labels::of(&circuit), decoder }
    }
}

impl TryFrom<Stored> for Program {
    type Error = Error;

    fn try_from(Stored { qasm, labels, decoder }: Stored) -> Result<Self, Error> {
        // The first release could store a program with a byte-order mark.
        let circuit = qasm::read(qasm.trim_start_matches('\u{feff}')).map_err(|error| {
            Error::Refused(format!("the circuit cannot be sent: {}", error.message))
        })?;
        Ok(Self { circuit: labels.restore(circuit).into(), qasm: qasm.into(), decoder })
    }
}
