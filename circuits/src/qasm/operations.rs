//! Reads the operations that are not gates: measurements, resets, barriers and delays.

use ketboard_support::text::counted;

use super::{Parsed, fault, statements::Reader, tokens::Class};
use crate::{Duration, Op};

impl Reader<'_> {
    /// `measure q -> c;`, or `measure q;` after the `bits` have been named.
    pub fn measurement(&mut self, bits: Option<Vec<usize>>) -> Parsed {
        let offset = self.tokens.next.offset;
        if self.tokens.next.class == Class::End {
            return self.tokens.next.unexpected("`measure`");
        }
        if !self.tokens.accept("measure")? {
            return fault(offset, "storing anything but a measurement in a bit is not supported");
        }
        let qubits = self.qubits()?;
        let bits = match bits {
            Some(bits) => bits,
            None if self.tokens.next.text == ";" => {
                return fault(offset, "a measurement that is stored in no bit is not supported");
            }
            None => self.tokens.expect("->").and_then(|()| self.bits())?,
        };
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
        for (qubit, bit) in qubits.into_iter().zip(bits) {
            self.written[bit] = self.measurements;
            self.emit(offset, Op::Measure { qubit, bit })?;
        }
        self.tokens.expect(";")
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
