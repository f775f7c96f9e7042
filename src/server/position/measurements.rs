//! How a move's measurements came out, rebuilt from the record.

use ketboard_circuits::{Bits, compile::Mode};
use ketboard_games::Readout;
use ketboard_workflows::{
    Result,
    circuits::{Selection, describe_cut},
    record::{Measured, Pending},
    refuse,
    session::Stage,
};
use serde::Serialize;

use super::{preview::Question, replay, viewed::ViewedPosition};

/// One of a move's measurements, and how it came out.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MeasurementView {
    #[serde(flatten)]
    question: Question,
    /// Its place among the outcomes, unless the measurement still waits.
    outcome: Option<usize>,
    /// The backend that decided it.
    credit: Option<String>,
    /// The invalid shots before the one that decided.
    rejected: usize,
    /// The shot that decided.
    bitstring: Option<Bits>,
    /// The name of each bit.
    bits: Vec<String>,
    mode: Mode,
    /// The moves that ran as gates, what was prepared directly, and the expected bias.
    cut: Option<String>,
}

/// The shot that decided, and the name of each of its bits where that is known.
fn shot_of(
    measured: &Measured,
    readout: &Readout,
    outcome: Option<usize>,
) -> (Option<Bits>, Vec<String>) {
    let Some(shot) = measured.bitstring.clone() else { return (None, Vec::new()) };
    let is_own_circuit = measured.bits.is_empty() && shot.width() == readout.circuit.bits.len();
    if !is_own_circuit {
        return (Some(shot), measured.bits.clone());
    }
    // A record is data, so its bitstring is shown only if it does name its outcome.
    let names_outcome = readout.valid.get(&shot).copied() == outcome;
    (names_outcome.then_some(shot), readout.circuit.bits.clone())
}

impl ViewedPosition {
    /// The measurements of the move with this number, from 1. It may be the pending one.
    pub(super) fn stages(&self, number: usize) -> Result<Vec<Stage>> {
        let session = self.unless_secret()?;
        let pending = session.as_record().pending.as_ref().map(Pending::text_so_far);
        let Some(text) = number
            .checked_sub(1)
            .and_then(|index| session.moves().iter().chain(&pending).nth(index))
        else {
            return refuse(format!("there is no move {number}"));
        };
        replay::after(session, number - 1)?.stages_of(text)
    }

    pub fn measurements(&self, number: usize) -> Result<Vec<MeasurementView>> {
        let record = self.session.as_record();
        let mut results = self.measured().iter().filter(|measured| measured.number == number);
        let describe = |Stage { measurement, outcome, circuits }| {
            let measured = if outcome.is_some() { results.next() } else { None };
            let mode = measured.and_then(|measured| measured.mode).unwrap_or(record.mode);
            let readout = circuits.sources(&Selection::All, mode).ok()?.into_iter().next()?;
            let (bitstring, bits) =
                measured.map(|own| shot_of(own, &readout, outcome)).unwrap_or_default();
            let cut = measured.and_then(|own| {
                Some(describe_cut(
                    own.moves_run.as_ref()?,
                    own.checkpoint.is_some(),
                    own.expected_bias,
                ))
            });
            Some(MeasurementView {
                question: measurement.into(),
                outcome,
                credit: measured.and_then(|measured| measured.credit()),
                rejected: measured.map_or(0, |measured| measured.rejected),
                bitstring,
                bits,
                mode,
                cut,
            })
        };
        Ok(self.stages(number)?.into_iter().filter_map(describe).collect())
    }
}
