//! Joins wires that matter only by whether any of them is 1, as the squares of a path do.
//!
//! If no move after a cut changes them, the checkpoint can hold one wire for them all. That spares
//! qubits, terms and controls.

use std::collections::BTreeMap;

use super::{
    cone::{Cone, Entry, Question},
    mixture::Mixture,
    wires::{members, set_of, targets_of},
};
use crate::Op;

/// Sets of wires that no gate changes, and that the same gates need to be 0.
fn alike(entries: &[Entry], live: u128, asked: u128) -> Vec<u128> {
    let gates = || entries.iter().filter_map(Entry::gate);
    let needed_on = gates().flat_map(|gate| &gate.controls).filter(|control| control.on);
    let active =
        gates().fold(set_of(needed_on.map(|own| own.qubit)), |set, gate| set | targets_of(gate));
    let mut by_role = BTreeMap::<_, u128>::new();
    for wire in members(live & !active) {
        let controls = Vec::from_iter(gates().map(|gate| gate.qubits().any(|own| own == wire)));
        *by_role.entry((asked >> wire & 1, controls)).or_default() |= 1 << wire;
    }
    by_role.into_values().filter(|wires| wires.count_ones() > 1).collect()
}

impl Question {
    /// The same question, with the wire `kept` standing for a set that it is in, if that loses nothing.
    fn joined(&self, wires: u128, kept: usize) -> Option<Self> {
        let mut joined = self.clone();
        joined.wires.retain(|&wire| wire == kept || wires >> wire & 1 == 0);
        joined.outcomes.clear();
        for (&values, &outcome) in &self.outcomes {
            let ones = set_of(members(values).map(|place| self.wires[place]));
            let is_one = |wire: usize| ones & if wire == kept { wires } else { 1 << wire } != 0;
            let values =
                set_of((0..joined.wires.len()).filter(|&place| is_one(joined.wires[place])));
            if *joined.outcomes.entry(values).or_insert(outcome) != outcome {
                return None;
            }
        }
        let names =
            Vec::from_iter(members(wires).filter_map(|wire| self.labels.get(wire).cloned()));
        if let Some(label) = joined.labels.get_mut(kept) {
            *label = names.join("|");
        }
        Some(joined)
    }
}

impl Cone {
    /// The cone that begins at an entry in this `state`, with fewer wires, if any can be joined.
    pub(super) fn with_joined_wires(&self, first: usize, state: &Mixture) -> Option<Self> {
        let live = self.live_before(first);
        let mut shorter = None::<Self>;
        for wires in alike(&self.entries[first..], live, self.live_before(usize::MAX)) {
            let kept = members(wires).next()?;
            let so_far = shorter.as_ref().unwrap_or(self);
            let Some(question) = so_far.question.joined(wires, kept) else { continue };
            let cone = shorter.get_or_insert_with(|| Self {
                must_run: self.must_run,
                question: self.question.clone(),
                start: state.clone(),
                steps: self.steps.clone(),
                entries: self.entries[first..].to_vec(),
            });
            cone.question = question;
            cone.start.join(wires, kept);
            for entry in &mut cone.entries {
                if let Op::Gate(gate) = &mut entry.op {
                    gate.controls.retain(|own| own.qubit == kept || wires >> own.qubit & 1 == 0);
                }
            }
        }
        shorter.map(Self::fitted)
    }
}
