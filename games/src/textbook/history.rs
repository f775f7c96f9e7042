//! Passages in a history, which builds each outcome into a checkpoint.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::{
    compile::Mode,
    history::{Cone, History, Question, WIRES},
};

use super::{Passage, wiring::Wiring};

/// A history has room for 112 wires, and one passage may ask for more.
const MOST_WIRES: usize = 80;

/// What a game keeps for its `literal` circuits.
#[derive(Clone, Default)]
pub struct TextbookHistory {
    history: History,
    wiring: Wiring,
    /// By the wire's number.
    labels: BTreeMap<usize, Arc<str>>,
}

impl TextbookHistory {
    /// Call this before each move, with [`Textbook::known`](super::Textbook::known).
    pub fn begin_move(&mut self, known: impl Fn(&str) -> Option<bool>) {
        self.wiring.note(known);
        if self.wiring.is_settled() {
            *self = Self::default();
        }
        for wire in self.wiring.release(MOST_WIRES) {
            self.history.release(wire);
        }
    }

    /// Adds a passage's gates, and returns the wires that it measures.
    pub fn add(&mut self, passage: &Passage) -> Vec<usize> {
        let connected = self.wiring.connect(passage, |label| {
            let wire = self.history.new_wire();
            self.labels.insert(wire, Arc::clone(label));
            wire
        });
        self.history.push(connected.steps);
        connected.measured
    }

    /// Takes in an outcome. `agrees` says which values of these wires fit it, the first wire lowest.
    pub fn observe(&mut self, labels: &[String], agrees: impl Fn(u128) -> bool) {
        let wires = Vec::from_iter(labels.iter().filter_map(|label| self.wiring.number_of(label)));
        self.history.observe(&wires, agrees);
    }

    /// All that can reach a passage's measurements. `outcomes` has one for each of their values.
    pub fn cone(
        &self,
        title: String,
        passage: &Passage,
        outcomes: BTreeMap<u128, usize>,
        decides: bool,
    ) -> Cone {
        let mut ended = self.clone();
        let wires = ended.add(passage);
        let label = |wire| ended.labels.get(&wire).map_or(String::new(), |own| own.to_string());
        ended.history.cone(Question {
            title,
            number: passage.circuit.steps[0].number,
            labels: (0..WIRES).map(label).collect(),
            wires,
            outcomes,
            decides,
            style: Mode::Literal.into(),
        })
    }
}
