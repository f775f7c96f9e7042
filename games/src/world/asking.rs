//! A world in the middle of a measurement.

use ketboard_circuits::compile::Mode;

use super::{contents::Contents, parts::Part};
use crate::{Measurable, Measurement, Outcome, Readout};

/// Some cells that are being measured. Each independent group of them is a measurement of its own, and
/// one job runs them all.
#[derive(Clone)]
pub struct Asking {
    /// They are settled.
    pub(super) contents: Contents,
    pub(super) cells: Vec<usize>,
    pub(super) game: std::sync::Arc<str>,
    pub(super) number: usize,
}

impl Asking {
    fn parts(&self) -> Vec<Part<'_>> {
        self.contents.parts(self.cells.iter().copied())
    }

    /// That of the move or the operation that asks.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether all its cells are certain.
    pub fn is_answered(&self) -> bool {
        let mut slots = self.cells.iter().flat_map(|&cell| self.contents.names.slots(cell));
        slots.all(|slot| self.contents.known(slot).is_some())
    }

    pub(super) fn first_outcomes(&self) -> Vec<Outcome> {
        self.parts().first().map(Part::outcomes).unwrap_or_default()
    }

    /// The chances of those.
    pub(crate) fn odds(&self) -> Vec<f64> {
        self.parts().iter().take(1).flat_map(|part| &part.odds).map(|own| own.1).collect()
    }
}

impl Measurable for Asking {
    fn measurements(&self) -> Vec<Measurement> {
        self.parts().iter().map(Part::measurement).collect()
    }

    fn resolve(&mut self, outcome: usize) {
        let Some(Part { cluster, wires, odds, .. }) = self.parts().into_iter().next() else {
            return;
        };
        if let Some(&(values, _)) = odds.get(outcome) {
            self.contents.observe(cluster, &wires, values);
        }
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        self.parts().iter().map(|part| part.deciding(&self.game, self.number, mode)).collect()
    }
}
