//! Reads the operations that are not gates: measurements, resets, barriers and delays.

use std::ops::Range;

use ketboard_support::text::counted;

use super::{Parsed, fault, statements::Reader, tokens::Class};
use crate::{Duration, Op, expr::Expr};

impl Reader<'_> {
    /// `measure q -> c;`, or a bare `measure q;`.
    pub fn measurement_statement(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        let qubits = self.qubits()?;
        if self.tokens.accept("->")? {
            let bits = self.bits()?;
            self.measure(offset, &qubits, &bits)?;
        } else {
            self.measure_hidden(offset, &qubits)?;
        }
        self.tokens.expect(";")
    }

    /// `measure q` in an expression.
    pub fn measured_value(&mut self) -> Parsed<Expr> {
        let offset = self.tokens.take()?.offset;
        let qubits = self.qubits()?;
        self.measure_hidden(offset, &qubits).map(Expr::Bits)
    }

    fn measure_hidden(&mut self, offset: usize, qubits: &[usize]) -> Parsed<Range<usize>> {
        let bits = self.add_bits(offset, "measured", Some(qubits.len()), true)?;
        self.measure(offset, qubits, &Vec::from_iter(bits.clone())).map(|()| bits)
    }

    pub fn measure(&mut self, offset: usize, qubits: &[usize], bits: &[usize]) -> Parsed {
        if qubits.len() != bits.len() {
            return fault(
                offset,
                format!(
                    "cannot measure {} into {}",
                    counted(qubits.len(), "qubit"),
                    counted(bits.len(), "bit")
                ),
            );
        }
        self.measurements += 1;
        for (&qubit, &bit) in qubits.iter().zip(bits) {
            self.written[bit] = self.measurements;
            self.emit(offset, Op::Measure { qubit, bit })?;
        }
        Ok(())
    }

    /// The qubits listed up to the semicolon, or all of them if none is.
    fn qubits_or_all(&mut self) -> Parsed<Vec<usize>> {
        let offset = self.tokens.next.offset;
        let listed = self.list(";", Self::qubits)?;
        self.tokens.expect(";")?;
        let mut qubits = if listed.is_empty() {
            (0..self.circuit.qubits.len()).collect()
        } else {
            listed.concat()
        };
        self.spend(offset, qubits.len())?;
        qubits.sort_unstable();
        qubits.dedup();
        Ok(qubits)
    }

    pub fn reset_or_barrier(&mut self) -> Parsed {
        let keyword = self.tokens.take()?;
        if keyword.text == "barrier" {
            let qubits = self.qubits_or_all()?;
            return if qubits.is_empty() {
                Ok(())
            } else {
                self.emit(keyword.offset, Op::Fence(qubits))
            };
        }
        if self.tokens.next.text == ";" {
            return self.tokens.next.unexpected("a qubit");
        }
        self.qubits_or_all()?
            .into_iter()
            .try_for_each(|qubit| self.emit(keyword.offset, Op::Reset(qubit)))
    }

    /// `delay[100ns] q;`, or `delay(160) q;` as Qiskit writes clock ticks in OpenQASM 2.
    pub fn delay(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        let open = self.tokens.take()?;
        let length = self.tokens.take()?;
        let (duration, close) = match (open.text, length.class) {
            ("[", Class::Duration(duration)) => (duration, "]"),
            ("(", Class::Number(ticks)) => (Duration::Ticks(ticks.real()), ")"),
            _ => return length.unexpected("a fixed duration, such as `100ns` or `160dt`"),
        };
        if !matches!(duration, Duration::Seconds(length) | Duration::Ticks(length) if length.is_finite())
        {
            return length.unexpected("a finite duration");
        }
        self.tokens.expect(close)?;
        self.qubits_or_all()?
            .into_iter()
            .try_for_each(|qubit| self.emit(offset, Op::Delay(qubit, duration)))
    }
}
