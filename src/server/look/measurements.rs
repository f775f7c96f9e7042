//! How a move's measurements came out, rebuilt from the record.

use ketboard_workflows::{Result, circuits::Selection, record::Pending, refuse, session::Stage};
use serde_json::{Value, json};

use super::Scene;

impl Scene {
    /// The measurements of the move with this number, from 1. It may be the pending one.
    pub(super) fn stages(&self, number: usize) -> Result<Vec<Stage>> {
        let session = self.open_session()?;
        let pending = session.as_record().pending.as_ref().map(Pending::text_so_far);
        let Some(text) = number
            .checked_sub(1)
            .and_then(|index| session.moves().iter().chain(&pending).nth(index))
        else {
            return refuse(format!("there is no move {number}"));
        };
        super::past::after(session, number - 1)?.stages_of(text)
    }

    pub fn measurements(&self, number: usize) -> Result<Value> {
        let record = self.session.as_record();
        let mut results = self.measurements.iter().filter(|measured| measured.number == number);
        let describe = |Stage { measurement, outcome, circuits }| {
            let measured = outcome.and_then(|_| results.next());
            let mode = measured.and_then(|measured| measured.mode).unwrap_or(record.mode);
            let readout = circuits.sources(&Selection::All, mode).ok()?.into_iter().next()?;
            // A record is data, so its bitstring is shown only if it does name its outcome.
            let bitstring = measured
                .and_then(|measured| measured.bitstring.as_ref())
                .filter(|bits| readout.valid.get(bits).copied() == outcome);
            Some(json!({
                "question": measurement.question,
                "outcomes": measurement.outcomes,
                "outcome": outcome,
                "credit": measured.and_then(|measured| measured.credit()),
                "rejected": measured.map_or(0, |measured| measured.rejected),
                "bitstring": bitstring,
                "bits": readout.circuit.bits,
                "mode": mode,
            }))
        };
        Ok(self.stages(number)?.into_iter().filter_map(describe).collect())
    }
}
