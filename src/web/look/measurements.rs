//! How a move's measurements came out, rebuilt from the record.

use serde_json::{Value, json};

use super::Scene;
use crate::{
    error::{Result, refuse},
    record::Pending,
    table::AnyGame,
};

/// The game at a measurement, and the outcome that it had, unless it still waits.
type Stage = (Box<dyn AnyGame>, Option<usize>);

impl Scene {
    /// The measurements of the move with this number, from 1. It may be the pending one.
    pub(super) fn stages(&self, number: usize) -> Result<Vec<Stage>> {
        let session = self.open_session()?;
        let pending = session.record.pending.as_ref().map(Pending::text_so_far);
        let Some(text) = number
            .checked_sub(1)
            .and_then(|index| session.moves().iter().chain(&pending).nth(index))
        else {
            return refuse(format!("there is no move {number}"));
        };
        let mut parts = text.split('@');
        let (mut game, _) =
            super::past::after(session, number - 1)?.after(parts.next().unwrap_or_default())?;
        let mut stages = Vec::new();
        while let Some(asked) = game.measurements().into_iter().next() {
            let outcome = parts
                .next()
                .and_then(|name| asked.outcomes.iter().position(|own| own.name == name));
            stages.push((game.copy(), outcome));
            let Some(outcome) = outcome else { break };
            game.resolve(outcome);
        }
        Ok(stages)
    }

    pub fn measurements(&self, number: usize) -> Result<Value> {
        let record = &self.session.record;
        let mut results = record.measurements.iter().filter(|measured| measured.number == number);
        let describe = |(game, outcome): Stage| {
            let measured = outcome.and_then(|_| results.next());
            let mode = measured.and_then(|measured| measured.mode).unwrap_or(record.mode);
            let (asked, readout) =
                (game.measurements().into_iter().next()?, game.readouts(mode).into_iter().next()?);
            // A record is data, so its bitstring is shown only if it does name its outcome.
            let bitstring = measured
                .and_then(|measured| measured.bitstring.as_ref())
                .filter(|bits| readout.valid.get(bits).copied() == outcome);
            Some(json!({
                "question": asked.question,
                "outcomes": asked.outcomes,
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
