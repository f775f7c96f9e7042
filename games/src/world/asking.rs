//! A world in the middle of a measurement.

use std::sync::Arc;

use ketboard_circuits::compile::Mode;

use super::{contents::Contents, parts::Part};
use crate::{Measurable, Measurement, Readout};

/// Some cells that are being measured. Each independent group of them is a measurement of its own, and
/// one job runs them all.
#[derive(Clone)]
pub struct Asking {
    /// They are settled.
    pub(super) contents: Contents,
    pub(super) cells: Vec<usize>,
    pub(super) game: Arc<str>,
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

    /// Numbers that two measurements of one world share only if they have the same outcomes and the
    /// same circuits, so many moves apart.
    pub fn shape(&self) -> Vec<u64> {
        let mut shape = Vec::with_capacity(64);
        for slot in self.cells.iter().flat_map(|&cell| self.contents.names.slots(cell)) {
            let (cluster, wire) = self.contents.find(slot).unwrap_or((usize::MAX, 0));
            shape.extend([slot, cluster, wire].map(|own| own as u64));
        }
        let has_cell = |slot: usize| self.cells.contains(&self.contents.names.cell_of(slot));
        for cluster in
            self.contents.clusters.iter().filter(|own| own.wires.iter().any(|own| has_cell(own.0)))
        {
            shape.push(cluster.labels.len() as u64);
            shape.extend(cluster.labels.iter().flat_map(|own| [own.0 as u64, own.1.len() as u64]));
            cluster.group.describe(self.number, &mut shape);
        }
        shape
    }

    /// Whether it and another are of worlds with the same names.
    pub fn is_akin(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.contents.names, &other.contents.names)
    }

    /// The chances of the first waiting measurement's outcomes.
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
