//! A whole game as one program.

use ketboard_circuits::{Bits, Circuit, Op, Step, compile::Mode};

use super::{Passage, Reading, Textbook, passage::ANSWER, wiring::Wiring};
use crate::Readout;

/// It follows a game from its start. Each measurement stays in mid-circuit, so only some shots
/// have the game's own outcomes.
#[derive(Default)]
pub struct Script {
    circuit: Circuit,
    wiring: Wiring,
    /// What each bit so far read in the game.
    seen: Vec<bool>,
}

impl Script {
    /// Call this just before each move.
    pub fn begin_move(&mut self, game: &dyn Textbook) {
        self.wiring.note(|wire| game.known(wire));
    }

    /// Adds a passage's gates, and returns the wires that it measures.
    pub fn add(&mut self, passage: &Passage) -> Vec<usize> {
        let connected = self.wiring.connect(passage, |label| self.circuit.add_qubit(&**label));
        for (step, ops) in connected.steps {
            self.circuit.steps.push(step);
            for op in ops {
                self.circuit.push(op);
            }
        }
        connected.measured
    }

    /// Adds a question, and its measurement, which read these bits in the game.
    pub fn ask(&mut self, question: &Passage, bits: &Bits) {
        let measured = self.add(question);
        let step = &question.circuit.steps[0];
        if self.circuit.steps.last() != Some(step) {
            self.circuit.steps.push(step.clone());
        }
        for (place, qubit) in measured.into_iter().enumerate() {
            let label = self.circuit.qubits[qubit].clone();
            self.circuit.push(Op::Measure { qubit, bit: self.seen.len() });
            self.circuit.bits.push(format!("{label} in move {}", step.number));
            self.seen.push(bits.get(place));
            if label == ANSWER {
                self.circuit.push(Op::Reset(qubit));
            } else {
                self.wiring.note(|wire| (wire == label).then(|| bits.get(place)));
            }
        }
    }

    /// The gates so far under one caption, without those that only set wires right.
    pub fn gates_of(&self, step: &Step) -> Circuit {
        self.circuit.gates_under(step)
    }

    /// Ends by measuring the board. A bitstring is valid only if it has the game's outcomes.
    pub fn finish(mut self, title: String, reading: Reading) -> Readout {
        let measured = self.add(&reading.passage);
        let Self { mut circuit, seen, .. } = self;
        circuit.title = title;
        circuit.measure(measured);
        if circuit.bits.is_empty() {
            let idle = circuit.add_qubit("idle");
            circuit.measure([idle]);
        }
        let width = circuit.bits.len();
        let whole = |(board, outcome): (Bits, usize)| {
            let earlier = (0..seen.len()).filter(|&bit| seen[bit]);
            let last = (0..board.width()).filter(|&bit| board.get(bit)).map(|bit| seen.len() + bit);
            (Bits::with_ones(width, earlier.chain(last)), outcome)
        };
        let valid = reading.valid.into_iter().map(whole);
        Readout::new(circuit, Mode::Literal, reading.squares, reading.outcomes, valid)
    }
}
