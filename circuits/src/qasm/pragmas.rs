//! Pragmas and annotations. Most are hints that change no result, but one of Braket's is a gate.

use ketboard_support::text::counted;
use num_complex::Complex64;

use super::{Parsed, fault, statements::Reader, tokens::Class};
use crate::{
    gate::mat2,
    unitary::{Basis, Unitary},
};

impl Reader<'_> {
    pub fn annotation(&mut self) -> Parsed {
        let start = self.tokens;
        let offset = start.next.offset;
        let line = self.tokens.line()?;
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '@');
        match Vec::from_iter(words.filter(|word| !word.is_empty()).take(3))[..] {
            ["pragma", "braket", "unitary"] => {
                self.tokens = start;
                while self.tokens.take()?.text != "unitary" && self.tokens.next.class != Class::End
                {
                }
                self.unitary(offset)
            }
            ["pragma", "braket", "noise"] => {
                fault(offset, "`#pragma braket noise` is not supported")
            }
            _ if line.starts_with('#') && !line.starts_with("#pragma") => {
                fault(offset, "OpenQASM comments start with `//`, not `#`")
            }
            _ => Ok(()),
        }
    }

    /// `([[0, 1], [1, 0]]) q[0]`. As everywhere in Braket, the first qubit is the highest bit.
    fn unitary(&mut self, offset: usize) -> Parsed {
        self.tokens.expect("(")?;
        let rows = self.in_square_brackets(|reader| reader.in_square_brackets(Self::complex))?;
        self.tokens.expect(")")?;
        let mut qubits = self.qubits()?;
        while self.tokens.accept(",")? {
            qubits.extend(self.qubits()?);
        }
        self.refuse_repeated(offset, &qubits)?;
        let size = rows.len();
        if !size.is_power_of_two() || size.ilog2() as usize != qubits.len() || size == 1 {
            let [rows, qubits] = [counted(size, "row"), counted(qubits.len(), "qubit")];
            return fault(offset, format!("a matrix of {rows} cannot act on {qubits}"));
        }
        self.spend(offset, size.saturating_pow(3))?;
        qubits.reverse();
        let states = Vec::from_iter(0..size as u128);
        let unitary = Unitary::of(&rows).or_else(|message| fault(offset, message))?;
        let gates = unitary.gates(&Basis { qubits: &qubits, states: &states, controls: &[] });
        if size == 2 {
            let built = mat2(gates.first().map_or(crate::Kind::Id.into(), |gate| gate.gate));
            let overlap = built
                .transpose()
                .iter()
                .zip(rows.concat())
                .map(|(a, b)| a.conj() * b)
                .sum::<Complex64>();
            self.circuit.phase += overlap.arg();
        }
        gates.into_iter().try_for_each(|gate| self.emit(offset, gate.into()))
    }

    fn in_square_brackets<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.tokens.expect("[")?;
        let items = self.list("]", item)?;
        self.tokens.expect("]").map(|()| items)
    }

    /// `0.5 - 0.5im`.
    fn complex(&mut self) -> Parsed<Complex64> {
        let mut sum = Complex64::ZERO;
        loop {
            self.tokens.accept("+")?;
            let sign = if self.tokens.accept("-")? { -1.0 } else { 1.0 };
            let term = self.tokens.take()?;
            match term.class {
                Class::Number(real) => sum.re += sign * real.real(),
                Class::Imaginary(imaginary) => sum.im += sign * imaginary,
                _ => return term.unexpected("a number in this pragma's matrix"),
            }
            if !matches!(self.tokens.next.text, "+" | "-") {
                return Ok(sum);
            }
        }
    }
}
