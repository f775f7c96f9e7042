//! Qubits and bits as statements name them: registers, indices, slices and `$12`.

use ketboard_support::text::{quote, suggestion};

use super::{
    Parsed, fault,
    scopes::Symbol,
    statements::Reader,
    tokens::{Class, Token},
};
use crate::limits;

impl<'a> Reader<'a> {
    pub fn qubits(&mut self) -> Parsed<Vec<usize>> {
        if let Class::Physical(qubit) = self.tokens.next.class {
            return self.physical(qubit).map(|()| vec![qubit]);
        }
        let name = self.tokens.name("a qubit")?;
        let Symbol::Qubits(register) = self.symbol(name)?.clone() else {
            return fault(name.offset, format!("`{}` is not a qubit", quote(name.text)));
        };
        Ok(self.selection(name, register.len())?.into_iter().map(|place| register[place]).collect())
    }

    pub fn bits(&mut self) -> Parsed<Vec<usize>> {
        let name = self.tokens.name("a bit")?;
        let Symbol::Bits(register) = self.symbol(name)? else {
            return fault(name.offset, format!("`{}` is not a classical bit", quote(name.text)));
        };
        let register = register.clone();
        Ok(self
            .selection(name, register.len())?
            .into_iter()
            .map(|place| register.start + place)
            .collect())
    }

    pub fn symbol(&self, name: Token) -> Parsed<&Symbol<'a>> {
        self.symbols.get(name.text).map_or_else(
            || {
                fault(
                    name.offset,
                    format!(
                        "`{}` is not declared{}",
                        quote(name.text),
                        suggestion(name.text, self.symbols.names())
                    ),
                )
            },
            Ok,
        )
    }

    fn physical(&mut self, qubit: usize) -> Parsed {
        let offset = self.tokens.take()?.offset;
        if qubit >= limits::QUBITS {
            return fault(
                offset,
                format!("too many qubits: the limit is {} in all", limits::QUBITS),
            );
        }
        if !self.circuit.physical && !self.circuit.qubits.is_empty() {
            return fault(offset, "a program that declares qubits cannot use physical ones too");
        }
        self.circuit.physical = true;
        let known = self.circuit.qubits.len();
        self.circuit.qubits.extend((known..=qubit).map(|qubit| format!("${qubit}")));
        Ok(())
    }

    /// The places that an optional `[…]` picks in a register.
    fn selection(&mut self, register: Token, size: usize) -> Parsed<Vec<usize>> {
        let offset = self.tokens.next.offset;
        if !self.tokens.accept("[")? {
            self.spend(offset, size)?;
            return Ok((0..size).collect());
        }
        let indices = self.nested(|reader| reader.numbers(Some(size as i128)))?;
        self.tokens.expect("]")?;
        let place = |index: i128| match index + if index < 0 { size as i128 } else { 0 } {
            place if (0..size as i128).contains(&place) => Ok(place as usize),
            _ => fault(
                offset,
                format!(
                    "index {index} is outside `{}`, which has size {size}",
                    quote(register.text)
                ),
            ),
        };
        indices.into_iter().map(place).collect()
    }

    /// `3`, `{1, 4}`, `0:4` or `0:2:4`; ranges include their end. With the `size` of a register,
    /// ends may be left out or count back from its last place.
    pub fn numbers(&mut self, size: Option<i128>) -> Parsed<Vec<i128>> {
        let offset = self.tokens.next.offset;
        if self.tokens.accept("{")? {
            let numbers = self.list("}", Self::whole_number)?;
            return self.tokens.expect("}").map(|()| numbers);
        }
        let mut parts = Vec::new();
        loop {
            let open = size.is_some() && matches!(self.tokens.next.text, ":" | "]");
            parts.push(if open { None } else { Some(self.whole_number()?) });
            if parts.len() == 3 || !self.tokens.accept(":")? {
                break;
            }
        }
        let (start, step, end) = match parts[..] {
            [Some(index)] => return Ok(vec![index]),
            [start, end] => (start, 1, end),
            [start, Some(step), end] if step != 0 => (start, step, end),
            _ => return fault(offset, "expected an index, or a range with a step that is not 0"),
        };
        let (first, last) = if step > 0 { (0, -1) } else { (-1, 0) };
        let [start, end] = [start.unwrap_or(first), end.unwrap_or(last)]
            .map(|end| if end < 0 { end + size.unwrap_or(0) } else { end });
        let count = ((end - start) * step.signum()).div_euclid(step.abs()).saturating_add(1).max(0);
        self.spend(offset, count.try_into().unwrap_or(usize::MAX))?;
        Ok((0..count).map(|index| start + index * step).collect())
    }

    /// `let name = q[0] ++ r;`, or with the parts in braces.
    pub fn alias(&mut self) -> Parsed {
        self.tokens.take()?;
        let name = self.tokens.name("the alias's name")?;
        self.tokens.expect("=")?;
        let braced = self.tokens.accept("{")?;
        if matches!(self.symbols.get(self.tokens.next.text), Some(Symbol::Bits(_))) {
            return fault(name.offset, "`let` is not supported for classical bits");
        }
        let mut qubits = self.qubits()?;
        while self.tokens.accept(if braced { "," } else { "++" })? {
            qubits.extend(self.qubits()?);
        }
        if braced {
            self.tokens.expect("}")?;
        }
        self.define(name, Symbol::Qubits(qubits.into()))?;
        self.tokens.expect(";")
    }
}
