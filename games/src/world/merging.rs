//! One of a world's merges as an experiment.

use ketboard_circuits::{Op, Step, compile::Mode};

use super::{contents::Contents, gates::Gates, operation::Operation};
use crate::{Merge, merge::MergeFacts};

/// A merge that has been made.
#[derive(Clone)]
pub struct Merging {
    /// They are settled.
    pub(super) before: Contents,
    pub(super) operation: Operation,
    pub(super) step: Step,
}

impl Merging {
    /// How it should come out. There is no saying if its cells may hold several kinds, or none.
    pub fn merge(&self, game: &str, mode: Mode) -> Option<Merge> {
        let Self { before, operation, step } = self;
        let names = &*before.names;
        let cells = names.distinct_cells(&operation.cells).ok()?;
        let may_be_there = |&kind: &usize| {
            cells.iter().any(|&cell| before.known(names.slot(cell, kind)) != Some(false))
        };
        let [kind] = Vec::from_iter((0..names.kinds.len()).filter(may_be_there))[..] else {
            return None;
        };
        let slots = Vec::from_iter(cells.iter().map(|&cell| names.slot(cell, kind)));
        let exits = [slots[2], slots[1]];

        let mut after = before.clone();
        after.apply(Gates::of(operation, names).ok()?, step.clone()).ok()?;
        after.join(&slots, step.number).ok()?;
        let part = after.parts_on(slots).pop()?;
        let occupied = |values| part.ones(values).map(|slot| names.slot_name(slot)).collect();
        let title = Merge::title(game, step.number, &step.text);
        Some(Merge::of(MergeFacts {
            number: step.number,
            exits: exits.map(|slot| names.slot_name(slot)),
            ways: part.odds.iter().map(|&(values, chance)| (occupied(values), chance)).collect(),
            classical: self.classical(exits)?,
            cone: Some(part.cone(title, step.number, mode, false)),
            mode,
        }))
    }

    /// The chance that each exit would be occupied if nothing interfered.
    fn classical(&self, exits: [usize; 2]) -> Option<[f64; 2]> {
        let Gates { ops, .. } = Gates::of(&self.operation, &self.before.names).ok()?;
        let mut joined = self.before.clone();
        joined.join(&Vec::from_iter(ops.iter().flat_map(Op::qubits)), 0).ok()?;
        let cluster = joined.clusters.last()?;
        let wire = |slot| cluster.wire(slot).unwrap_or_default();
        let on_wires =
            |op: &Op| if let Op::Gate(gate) = op { Some(gate.moved(wire)) } else { None };
        let gates = Vec::from_iter(ops.iter().filter_map(on_wires));
        let odds = cluster.group.classical_odds(&gates, &exits.map(wire));
        Some([0, 1].map(|bit| {
            odds.iter().filter(|own| own.0 >> bit & 1 == 1).fold(0.0, |sum, own| sum + own.1)
        }))
    }
}
