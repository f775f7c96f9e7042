//! Rewrites CNOTs and one-qubit gates as a device's own gates.
//!
//! A rotation about Z costs nothing on hardware: it only shifts the phase of later pulses. So
//! each qubit carries its Z rotation along for as long as it commutes with what comes next.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::{
    Applied, Circuit, Device, Gate, Instruction, Kind, Op,
    gate::mat2,
    matrix::{Mat2, TINY},
    synthesis::{Euler, wrapped},
};

/// The circuit in native gates. Its qubit `n` will be the device's `qubits[n]`.
pub fn lower(circuit: &Circuit, device: &Device, qubits: &[usize]) -> Circuit {
    let mut lowering = Lowering::new(device, qubits, true);
    lowering.block(&circuit.instructions);
    let mut native = circuit.with_instructions(lowering.out);
    native.arrange();
    native
}

struct Lowering<'a> {
    device: &'a Device,
    qubits: &'a [usize],
    out: Vec<Instruction>,
    /// What each qubit still has to undergo, and the step that asked for it last.
    owed: Vec<(Mat2, Option<usize>)>,
    /// Whether each qubit is still in a basis state, on which a Z rotation does nothing.
    classical: Vec<bool>,
}

fn rz(angle: f64) -> Mat2 {
    mat2(Kind::Rz.with(&[angle]))
}

impl<'a> Lowering<'a> {
    fn new(device: &'a Device, qubits: &'a [usize], classical: bool) -> Self {
        Self {
            device,
            qubits,
            out: Vec::new(),
            owed: vec![(Mat2::identity(), None); qubits.len()],
            classical: vec![classical; qubits.len()],
        }
    }

    fn owe(&mut self, qubit: usize, matrix: Mat2, step: Option<usize>) {
        self.owed[qubit] = (matrix * self.owed[qubit].0, step);
    }

    fn emit(&mut self, gate: impl Into<Gate>, qubit: usize) {
        self.out.push(Instruction {
            op: Applied::new(gate, &[qubit]).into(),
            step: self.owed[qubit].1,
        });
    }

    /// A turn by `tilt` about X, after Z rotations of `frame`. Returns the rotation still owed.
    fn pulse(&mut self, qubit: usize, frame: f64, tilt: f64) -> f64 {
        let frame = if self.classical[qubit] { 0.0 } else { wrapped(frame) };
        let full = tilt == PI;
        self.classical[qubit] &= full;
        if self.device.has(Kind::R) {
            self.emit(Kind::R.with(&[tilt, wrapped(-frame)]), qubit);
        } else if self.device.has(Kind::Gpi) {
            self.emit(if full { Kind::Gpi } else { Kind::Gpi2 }.with(&[wrapped(-frame)]), qubit);
        } else {
            if frame.abs() > TINY {
                self.emit(Kind::Rz.with(&[frame]), qubit);
            }
            self.emit(if full { Kind::X } else { Kind::Sx }, qubit);
            return 0.0;
        }
        frame
    }

    /// Makes the pulses that a qubit owes, and returns the Z rotation that it is left owing.
    fn tilt(&mut self, qubit: usize) -> f64 {
        let Euler { before, tilt, after } = Euler::of(&self.owed[qubit].0);
        let left = if tilt == 0.0 {
            after
        } else if tilt == PI || (tilt - FRAC_PI_2).abs() < TINY || self.device.has(Kind::R) {
            self.pulse(qubit, before - FRAC_PI_2, tilt) + after + FRAC_PI_2
        } else {
            let frame = self.pulse(qubit, before, FRAC_PI_2);
            self.pulse(qubit, frame + tilt + PI, FRAC_PI_2) + after + PI
        };
        let left = if self.classical[qubit] { 0.0 } else { wrapped(left) };
        self.owed[qubit].0 = rz(left);
        left
    }

    /// Makes all that a qubit owes.
    fn settle(&mut self, qubit: usize) {
        let left = self.tilt(qubit);
        if left.abs() > TINY && self.device.has(Kind::Rz) {
            self.emit(Kind::Rz.with(&[left]), qubit);
        } else if left.abs() > TINY {
            // Two half turns about different axes make a turn about Z.
            self.pulse(qubit, 0.0, PI);
            self.pulse(qubit, -left / 2.0, PI);
        }
        self.owed[qubit].0 = Mat2::identity();
    }

    fn cz(&mut self, pair: [usize; 2], step: Option<usize>) {
        let forward = self
            .device
            .coupling(pair.map(|qubit| self.qubits[qubit]))
            .is_none_or(|coupling| coupling.qubits[0] == self.qubits[pair[0]]);
        let [a, b] = if forward { pair } else { [pair[1], pair[0]] };
        let none = Mat2::identity();
        let h = mat2(Kind::H);
        let sdg = mat2(Kind::Sdg);
        let (before, gate, after) = match self.device.entangler() {
            "cx" => ([none, h], Applied::cx(a, b), [none, h]),
            "ecr" => {
                ([sdg, mat2(Kind::Sxdg) * h], Applied::new(Kind::Ecr, &[a, b]), [mat2(Kind::X), h])
            }
            "rzz" => ([none; 2], Applied::new(Kind::Rzz.with(&[FRAC_PI_2]), &[a, b]), [sdg; 2]),
            _ => ([none; 2], Applied::new(Kind::Z, &[b]).when(a, true), [none; 2]),
        };
        for (side, qubit) in [a, b].into_iter().enumerate() {
            self.owe(qubit, before[side], step);
            if self.device.is_directed() {
                self.settle(qubit)
            } else {
                _ = self.tilt(qubit)
            }
            self.owe(qubit, after[side], step);
            self.classical[qubit] = false;
        }
        self.out.push(Instruction { op: gate.into(), step });
    }

    fn block(&mut self, block: &[Instruction]) {
        for instruction @ Instruction { op, step } in block {
            let qubits = op.qubits();
            let op = match (op, &qubits[..]) {
                (Op::Gate(_), &[control, target]) => {
                    self.owe(target, mat2(Kind::H), *step);
                    self.cz([control, target], *step);
                    self.owe(target, mat2(Kind::H), *step);
                    continue;
                }
                (Op::Gate(gate), _) => {
                    self.owe(qubits[0], mat2(gate.gate), *step);
                    continue;
                }
                (Op::Measure { .. } | Op::Reset(_), &[qubit]) => {
                    self.tilt(qubit);
                    self.owed[qubit].0 = Mat2::identity();
                    self.classical[qubit] = true;
                    op.clone()
                }
                (Op::If(branch), _) => {
                    for &qubit in qubits.iter() {
                        self.settle(qubit);
                    }
                    for &qubit in qubits.iter() {
                        self.classical[qubit] = false;
                    }
                    branch.rewritten(|block| {
                        let mut inner = Self::new(self.device, self.qubits, false);
                        inner.block(block);
                        for &qubit in qubits.iter() {
                            inner.settle(qubit);
                        }
                        inner.out
                    })
                }
                _ => {
                    for &qubit in qubits.iter() {
                        if self.device.has(Kind::Rz) {
                            self.settle(qubit)
                        } else {
                            _ = self.tilt(qubit)
                        }
                    }
                    op.clone()
                }
            };
            self.out.push(instruction.with(op));
        }
    }
}
