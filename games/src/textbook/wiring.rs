//! Which wire each label stands for, from one passage to the next.
//!
//! Moves among certain pieces have no gates, so a square's wire can fall out of date. It is set
//! right by an X, just before a passage needs it again.

use std::sync::Arc;

use ketboard_circuits::{Applied, Kind, Op, Step};

use super::Passage;

#[derive(Clone)]
struct Wire {
    label: Arc<str>,
    number: usize,
    /// Its value, once that is certain. Until then it follows its square.
    value: Option<bool>,
    /// Whether it is of no more use once its value is certain.
    is_fresh: bool,
}

#[derive(Clone, Default)]
pub struct Wiring(Vec<Wire>);

/// A passage on numbered wires.
pub struct Connected {
    /// The gates that set its wires right, and then its own.
    pub steps: Vec<(Step, Vec<Op>)>,
    /// The wires that it then measures.
    pub measured: Vec<usize>,
}

impl Wiring {
    pub fn number_of(&self, label: &str) -> Option<usize> {
        self.0.iter().rfind(|wire| *wire.label == *label).map(|wire| wire.number)
    }

    /// Whether every wire's value is certain.
    pub fn is_settled(&self) -> bool {
        self.0.iter().all(|wire| wire.value.is_some())
    }

    /// Notes the values that have become certain. This must come before any move that has no gates.
    pub fn note(&mut self, known: impl Fn(&str) -> Option<bool>) {
        for wire in self.0.iter_mut().filter(|wire| wire.value.is_none()) {
            wire.value = known(&wire.label);
        }
    }

    /// Gives up the wires that are of no more use, and all the certain ones if there are more than
    /// `most`. Returns their numbers.
    pub fn release(&mut self, most: usize) -> Vec<usize> {
        let is_crowded = self.0.len() > most;
        let is_spare = |wire: &mut Wire| wire.value.is_some() && (wire.is_fresh || is_crowded);
        self.0.extract_if(.., is_spare).map(|wire| wire.number).collect()
    }

    /// `new_wire` gives the number of a wire in |0> for a label.
    pub fn connect(
        &mut self,
        passage: &Passage,
        mut new_wire: impl FnMut(&Arc<str>) -> usize,
    ) -> Connected {
        let circuit = &passage.circuit;
        let step = circuit.steps[0].clone();
        let mut steps = Vec::new();
        let mut numbers = Vec::new();
        for (qubit, label) in circuit.qubits.iter().enumerate() {
            let is_fresh = passage.fresh.contains(&qubit);
            let place = self.0.iter().rposition(|wire| !is_fresh && *wire.label == **label);
            let place = place.unwrap_or_else(|| {
                let label = Arc::from(label.as_str());
                self.0.push(Wire { number: new_wire(&label), label, value: Some(false), is_fresh });
                self.0.len() - 1
            });
            let wire = &mut self.0[place];
            let is_full = passage.full.contains(&qubit);
            if wire.value.take().is_some_and(|value| value != is_full) {
                let caption = if is_full {
                    Step::placing(step.number, label)
                } else {
                    Step::clearing(step.number, label)
                };
                steps.push((caption, vec![Applied::new(Kind::X, &[wire.number]).into()]));
            }
            numbers.push(wire.number);
        }
        let mut ops = Vec::new();
        let mut measured = Vec::new();
        for op in circuit.ops() {
            match *op {
                Op::Measure { qubit, .. } => measured.push(numbers[qubit]),
                _ => ops.push(op.moved(&|qubit| numbers[qubit])),
            }
        }
        if !ops.is_empty() {
            steps.push((step, ops));
        }
        Connected { steps, measured }
    }
}
