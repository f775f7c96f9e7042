//! Turns counts into outcomes and boards.

use std::collections::BTreeMap;

use ketboard_backends::{Program, counts::Counts};
use ketboard_circuits::{Bits, Circuit, Op, compile::Mode, qasm};
use ketboard_games::Readout;
use ketboard_support::{
    json,
    text::{counted, quote},
};
use serde::Deserialize;

use crate::error::{Error, Result, refuse};

/// Counts, sorted into a circuit's outcomes.
pub struct Tally {
    /// All of them.
    pub shots: usize,
    /// For each outcome, its shots.
    pub outcomes: Vec<usize>,
    /// The bitstrings that name no outcome.
    pub invalid: Counts,
}

impl Tally {
    pub(crate) fn of(readout: &Readout, counts: &Counts) -> Self {
        let mut tally = Self {
            shots: counts.values().sum(),
            outcomes: vec![0; readout.outcomes.len()],
            invalid: Counts::new(),
        };
        for (bits, &count) in counts {
            if let Some(&outcome) = readout.valid.get(bits) {
                tally.outcomes[outcome] += count;
            } else {
                tally.invalid.insert(bits.clone(), count);
            }
        }
        tally
    }
}

/// The program to send for a measurement, with its decoder.
pub(crate) fn program_of(readout: &Readout) -> Result<Program> {
    let named = readout.bitstrings().map(|(bits, outcome)| (bits.clone(), outcome.name.clone()));
    Ok(Program::of(&readout.circuit)?.decoded_as(readout.mode, named.collect()))
}

/// The same measurement, as a program that was sent earlier makes it.
pub(crate) fn as_sent(source: &Readout, program: &Program) -> Result<Readout> {
    let mismatch =
        || Error::Backend("the journal's job has other outcomes than this measurement".into());
    let places: BTreeMap<&String, usize> =
        source.outcomes.iter().map(|outcome| &outcome.name).zip(0..).collect();
    let decoder = program.decoder().ok_or_else(mismatch)?;
    let valid =
        decoder.outcomes.iter().map(|(bits, name)| Some((bits.clone(), *places.get(name)?)));
    let mut sent = source.clone();
    sent.valid = valid.collect::<Option<_>>().ok_or_else(mismatch)?;
    sent.circuit = program.circuit().clone();
    sent.mode = decoder.mode;
    Ok(sent)
}

/// On a device, the qubit that each bit is read from.
pub(crate) fn physical_qubits(circuit: &Circuit, on_device: bool) -> Vec<Option<usize>> {
    let mut qubits = vec![None; circuit.bits.len()];
    for op in circuit.ops() {
        if let Op::Measure { qubit, bit } = *op {
            qubits[bit] = on_device.then_some(qubit);
        }
    }
    qubits
}

/// Each count as a share of them all.
pub(crate) fn shares(counts: &[usize]) -> Vec<f64> {
    let total = counts.iter().sum::<usize>().max(1) as f64;
    counts.iter().map(|&count| count as f64 / total).collect()
}

/// Replaces a position's circuits and decoders with those that `circuit --json` printed for it.
pub(crate) fn adopt(saved: &str, readouts: &mut [Readout]) -> Result {
    #[derive(Deserialize)]
    #[serde(expecting = "the output of `circuit --json`")]
    struct Saved {
        circuits: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        qasm: String,
        mode: Option<Mode>,
        outcomes: BTreeMap<Bits, String>,
    }
    let Saved { circuits } = json::read(saved, "list of circuits").map_err(Error::Input)?;
    if circuits.len() != readouts.len() {
        return refuse(format!(
            "{} were saved, but this position has {}",
            counted(circuits.len(), "circuit"),
            readouts.len()
        ));
    }
    for (Entry { qasm, mode, outcomes }, readout) in circuits.into_iter().zip(readouts) {
        let mut circuit = qasm::read(&qasm)
            .map_err(|error| Error::Input(format!("a saved program is damaged: {error}")))?;
        let index = |(bits, name): (Bits, String)| match readout
            .outcomes
            .iter()
            .position(|outcome| outcome.name == name)
        {
            Some(index) if bits.width() == circuit.bits.len() => Ok((bits, index)),
            Some(_) => refuse(format!("the saved bitstring {bits} does not fit its program")),
            None => refuse(format!(
                "the saved outcome `{}` is not one of this position's",
                quote(&name)
            )),
        };
        let saved = outcomes.into_iter().map(index).collect::<Result<Vec<_>>>()?;
        // What `circuit` prints has no outcome that only an error can give, such as a failed merge.
        let is_possible = |index: &usize| readout.outcomes[*index].chance > 0.0;
        readout
            .valid
            .retain(|bits, index| !is_possible(index) && bits.width() == circuit.bits.len());
        readout.valid.extend(saved);
        if let Some(missing) = (0..readout.outcomes.len())
            .filter(is_possible)
            .find(|index| !readout.valid.values().any(|known| known == index))
        {
            return refuse(format!(
                "the saved circuits lack this position's outcome `{}`",
                readout.outcomes[missing].name
            ));
        }
        circuit.title = std::mem::take(&mut readout.circuit.title);
        readout.circuit = circuit;
        readout.mode = mode.unwrap_or(readout.mode);
    }
    Ok(())
}
