//! Puts values in bits. A circuit writes a bit only by measuring, so any other value goes through
//! a scratch qubit.

use super::{Parsed, fault, statements::Reader, tokens::Class};
use crate::{
    Applied, Branch, Condition, Instruction, Kind, Op,
    expr::{Expr, Value},
};

impl Reader<'_> {
    /// Reads what follows `bits =`.
    pub fn assign_bits(&mut self, bits: Vec<usize>) -> Parsed {
        let first = self.tokens.next;
        if self.tokens.accept("measure")? {
            let qubits = self.qubits()?;
            return self.measure(first.offset, &qubits, &bits);
        }
        let digits = first.text.matches(['0', '1']).count();
        if first.class == Class::Quoted && digits != bits.len() {
            return first.unexpected(&format!("a string of {} bits", bits.len()));
        }
        let [start, known_bits] = [self.circuit.instructions.len(), self.circuit.bits.len()];
        let value = self.expression()?;
        if let Expr::Bits(returned) = &value {
            if returned.len() != bits.len() {
                return first.unexpected(&format!("a value of {} bits", bits.len()));
            }
            // A subroutine's own bits end with it, so it may as well have measured into these.
            if returned.start >= known_bits {
                let mut pairs = returned.clone().zip(bits);
                return pairs.try_for_each(|(from, to)| match self.redirect(start, from, to) {
                    true => Ok(()),
                    false => self.store(first.offset, &[to], &Expr::Bits(from..from + 1)),
                });
            }
        }
        self.store(first.offset, &bits, &value)
    }

    /// Makes the last measurement into one bit write another, if nothing since has used either.
    fn redirect(&mut self, start: usize, from: usize, to: usize) -> bool {
        let uses_either = |op: &Op| match op {
            Op::Measure { bit, .. } => [from, to].contains(bit),
            Op::If(branch) => {
                let ranges = branch.condition.0.ranges();
                ranges.iter().any(|bits| bits.contains(&from) || bits.contains(&to))
            }
            _ => false,
        };
        let mut since = self.circuit.instructions[start..].iter_mut().map(|own| &mut own.op);
        match since.rfind(|op| op.all().any(uses_either)) {
            Some(Op::Measure { bit, .. }) if *bit == from => {
                *bit = to;
                self.measurements += 1;
                self.written[to] = self.measurements;
                true
            }
            _ => false,
        }
    }

    pub fn store(&mut self, offset: usize, bits: &[usize], value: &Expr) -> Parsed {
        let whole = |number| Expr::Constant(Value::Whole(number));
        if *value == whole(0) && bits.iter().all(|&bit| self.written[bit] == 0) {
            return Ok(());
        }
        if value.non_finite().is_some()
            || matches!(value, Expr::Constant(own) if !matches!(own, Value::Whole(_)))
        {
            return fault(offset, "bits can hold only a whole number");
        }
        if self.circuit.physical {
            return fault(offset, "with physical qubits, a bit can hold only a measurement");
        }
        // The value may read the bits that it replaces. Then all of it is worked out first.
        let read = value.bits();
        let at_once = if bits.iter().any(|bit| read.contains(bit)) { bits.len() } else { 1 };
        self.spend(offset, bits.len() * (read.len() + value.size()))?;
        while self.scratch.len() < at_once {
            let added = self.add_qubits(offset, "scratch", None)?;
            self.scratch.extend(added);
        }
        let scratch = self.scratch[..at_once].to_vec();
        for (chunk, bits) in bits.chunks(at_once).enumerate() {
            for (place, &qubit) in (chunk * at_once..).zip(&scratch) {
                let flip = Op::from(Applied::new(Kind::X, &[qubit]));
                let test = match value {
                    Expr::Bits(from) if place < from.len() => {
                        Expr::Bits(from.start + place..from.start + place + 1)
                    }
                    _ => Expr::unsigned(
                        1,
                        Expr::binary(">>", value.clone(), whole(place.min(127) as i128)),
                    ),
                };
                match test {
                    Expr::Constant(bit) if bit.is_true() => self.emit(offset, flip)?,
                    Expr::Constant(_) => {}
                    test => {
                        let then = vec![Instruction { op: flip, step: None }];
                        let branch =
                            Branch { condition: Condition(test), then, otherwise: Vec::new() };
                        self.emit(offset, Op::If(Box::new(branch)))?;
                    }
                }
            }
            self.measure(offset, &scratch, bits)?;
            scratch.iter().try_for_each(|&qubit| self.emit(offset, Op::Reset(qubit)))?;
        }
        Ok(())
    }
}
