//! The check that a circuit makes sense. Anyone can build one, so all that takes one starts here.

use std::ops::Range;

use ketboard_support::text::counted;

use crate::{Applied, Branch, Circuit, Duration, Instruction, Op, limits};

/// What is wrong with a circuit, such as a gate on a qubit that it lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the circuit is invalid{}: {cause}", instruction.map_or(String::new(), |index| format!(" at instruction {index}")))]
#[non_exhaustive]
pub struct InvalidCircuit {
    /// The index in [`Circuit::instructions`], if one of them is at fault.
    pub instruction: Option<usize>,
    /// The cause.
    pub cause: String,
}

impl Circuit {
    /// Checks that its qubits and bits exist, that no operation names a qubit twice, that each gate
    /// has the right number of targets and angles, and that every number is finite.
    ///
    /// The compiler, the simulators, OpenQASM output and drawings all do this first.
    pub fn validate(&self) -> Result<(), InvalidCircuit> {
        self.check_header().map_err(|cause| InvalidCircuit { instruction: None, cause })?;
        let mut validator = Validator {
            circuit: self,
            registers: self.named_registers().into_iter().map(|(_, bits)| bits).collect(),
            is_named: vec![false; self.qubits.len()],
        };
        for (index, Instruction { op, .. }) in self.instructions.iter().enumerate() {
            validator
                .check_op(op, 0)
                .map_err(|cause| InvalidCircuit { instruction: Some(index), cause })?;
        }
        Ok(())
    }

    fn check_header(&self) -> Result<(), String> {
        if !self.phase.is_finite() {
            return Err(format!("its global phase is {}, not a finite number", self.phase));
        }
        let held = self.registers.iter().fold(0_usize, |sum, &size| sum.saturating_add(size));
        if self.registers.len() > 1 && held != self.bits.len() {
            let held = counted(held, "bit");
            return Err(format!("its registers hold {held}, but it has {}", self.bits.len()));
        }
        Ok(())
    }
}

struct Validator<'a> {
    circuit: &'a Circuit,
    registers: Vec<Range<usize>>,
    /// For each qubit, whether the present operation has named it.
    is_named: Vec<bool>,
}

impl Validator<'_> {
    fn check_op(&mut self, op: &Op, depth: usize) -> Result<(), String> {
        match op {
            Op::If(branch) => return self.check_branch(branch, depth),
            Op::Gate(gate) => check_gate(gate)?,
            Op::Measure { bit, .. } => check_index(*bit, self.circuit.bits.len(), "bit")?,
            Op::Fence(qubits) if qubits.is_empty() => return Err("a fence has no qubits".into()),
            Op::Delay(_, Duration::Seconds(length) | Duration::Ticks(length))
                if !length.is_finite() || length.is_sign_negative() =>
            {
                return Err(format!("a delay cannot last {length}"));
            }
            Op::Fence(_) | Op::Delay(..) | Op::Reset(_) => {}
        }
        let qubits = op.qubits();
        for &qubit in &qubits {
            check_index(qubit, self.circuit.qubits.len(), "qubit")?;
            if self.is_named[qubit] {
                return Err(format!("qubit {qubit} is repeated"));
            }
            self.is_named[qubit] = true;
        }
        for qubit in qubits {
            self.is_named[qubit] = false;
        }
        Ok(())
    }

    fn check_branch(&mut self, branch: &Branch, depth: usize) -> Result<(), String> {
        if depth > limits::NESTING {
            return Err(format!("`if` is nested more than the limit of {} deep", limits::NESTING));
        }
        for bits in branch.condition.0.ranges() {
            if let Some(last) = bits.clone().next_back() {
                check_index(last, self.circuit.bits.len(), "bit")?;
            }
            // OpenQASM names a whole register or one bit, and nothing in between.
            if bits.len() > 1 && !self.registers.contains(&bits) {
                let last = bits.end - 1;
                return Err(format!("bits {} to {last} are not one register", bits.start));
            }
        }
        for inner in branch.then.iter().chain(&branch.otherwise) {
            self.check_op(&inner.op, depth + 1)?;
        }
        Ok(())
    }
}

fn check_index(index: usize, count: usize, noun: &str) -> Result<(), String> {
    if index >= count {
        return Err(format!("there is no {noun} {index} among its {}", counted(count, noun)));
    }
    Ok(())
}

/// What can be told of a gate without its circuit.
fn check_gate(Applied { gate, targets, .. }: &Applied) -> Result<(), String> {
    let kind = gate.kind();
    for (wanted, given, noun) in
        [(kind.qubits(), targets.len(), "target"), (kind.angles(), gate.given_angles(), "angle")]
    {
        if wanted != given {
            return Err(format!("`{}` takes {}, not {given}", kind.name(), counted(wanted, noun)));
        }
    }
    if let Some(angle) = gate.angles().iter().find(|angle| !angle.is_finite()) {
        return Err(format!("an angle of `{}` is {angle}, not a finite number", kind.name()));
    }
    Ok(())
}
