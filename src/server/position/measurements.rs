//! How a move's measurements came out, rebuilt from the record.

use ketboard_circuits::{Bits, compile::Mode};
use ketboard_workflows::{Result, circuits::Selection, record::Pending, refuse, session::Stage};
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
        let mut results = self.measurements.iter().filter(|measured| measured.number == number);
        let describe = |Stage { measurement, outcome, circuits }| {
            let measured = if outcome.is_some() { results.next() } else { None };
            let mode = measured.and_then(|measured| measured.mode).unwrap_or(record.mode);
            let readout = circuits.sources(&Selection::All, mode).ok()?.into_iter().next()?;
            // A record is data, so its bitstring is shown only if it does name its outcome.
            let bitstring = measured
                .and_then(|measured| measured.bitstring.as_ref())
                .filter(|bits| readout.valid.get(bits).copied() == outcome);
            Some(MeasurementView {
                question: measurement.into(),
                outcome,
                credit: measured.and_then(|measured| measured.credit()),
                rejected: measured.map_or(0, |measured| measured.rejected),
                bitstring: bitstring.cloned(),
                bits: readout.circuit.bits,
                mode,
            })
        };
        Ok(self.stages(number)?.into_iter().filter_map(describe).collect())
    }
}
