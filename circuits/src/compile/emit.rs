//! Writes out runs of one-qubit matrices as single gates, as plain as can be.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::{
    Applied, Instruction, Kind, Op,
    gate::mat2,
    matrix::{Mat2, TINY},
    synthesis::{Euler, named_gate},
};

#[derive(Clone)]
struct Wire {
    waiting: Mat2,
    step: Option<usize>,
    /// Whether it is still |0>, so that only the first column of `waiting` matters.
    fresh: bool,
}

pub struct Emitter {
    instructions: Vec<Instruction>,
    wires: Vec<Wire>,
}

impl Emitter {
    pub fn new(wires: usize) -> Self {
        Self {
            instructions: Vec::new(),
            wires: vec![Wire { waiting: Mat2::identity(), step: None, fresh: true }; wires],
        }
    }

    pub fn turn(&mut self, wire: usize, matrix: Mat2, step: Option<usize>) {
        if matrix != Mat2::identity() {
            let wire = &mut self.wires[wire];
            wire.waiting = matrix * wire.waiting;
            wire.step = step;
        }
    }

    /// With `phase_can_wait`, a closing Z rotation stays behind for a later gate to take up.
    fn flush(&mut self, qubit: usize, phase_can_wait: bool) {
        let wire = &mut self.wires[qubit];
        let Euler { before, tilt, after } = Euler::of(&wire.waiting);
        let whole = named_gate(&wire.waiting);
        let is_plain = whole.is_some_and(|gate| gate.kind() != Kind::U) && tilt > 0.0;
        let (gate, left) = if wire.fresh && (tilt == 0.0 || tilt == PI) {
            ((tilt > 0.0).then(|| Kind::X.into()), 0.0)
        } else if wire.fresh {
            let (now, left) = if phase_can_wait { (0.0, after) } else { (after, 0.0) };
            let is_even = (tilt - FRAC_PI_2).abs() < TINY;
            let before = if is_even { PI } else { 0.0 };
            (named_gate(&mat2(Euler { before, tilt, after: now }.gate())), left)
        } else if phase_can_wait && !is_plain {
            (named_gate(&mat2(Euler { before, tilt, after: 0.0 }.gate())), after)
        } else {
            (whole, 0.0)
        };
        wire.waiting = mat2(Kind::P.with(&[left]));
        wire.fresh = false;
        if let Some(gate) = gate {
            self.instructions
                .push(Instruction { op: Applied::new(gate, &[qubit]).into(), step: wire.step });
        }
    }

    pub fn push(&mut self, op: Op, step: Option<usize>) {
        let measures = matches!(op, Op::Measure { .. } | Op::Reset(_));
        for (place, qubit) in op.qubits().into_iter().enumerate() {
            let is_control = place == 0 && matches!(op, Op::Gate(_));
            self.flush(qubit, measures || is_control);
            if measures {
                self.wires[qubit].waiting = Mat2::identity();
            }
        }
        self.instructions.push(Instruction { op, step });
    }

    pub fn finish(mut self) -> Vec<Instruction> {
        for qubit in 0..self.wires.len() {
            self.flush(qubit, true);
        }
        self.instructions
    }
}
