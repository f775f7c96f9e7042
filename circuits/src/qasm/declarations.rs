//! Reads registers and classical variables.

use ketboard_support::text::quote;

use super::{
    Parsed,
    expressions::cast,
    fault,
    statements::{Reader, Symbol},
};
use crate::{expr::Expr, limits};

impl Reader<'_> {
    pub fn declaration(&mut self) -> Parsed {
        let keyword = self.tokens.take()?;
        let quantum = keyword.text.starts_with('q');
        let (name, size) = if keyword.text.ends_with("reg") {
            (self.tokens.name("the register's name")?, self.size()?)
        } else {
            let size = self.size()?;
            (self.tokens.name("the register's name")?, size)
        };
        let (labels, what) = if quantum {
            (&mut self.circuit.qubits, "qubits")
        } else {
            (&mut self.circuit.bits, "bits")
        };
        let range = labels.len()..labels.len().saturating_add(size.unwrap_or(1));
        if range.end > limits::QUBITS {
            return fault(
                keyword.offset,
                format!("too many {what}: the limit is {} in all", limits::QUBITS),
            );
        }
        let short = quote(name.text);
        labels.extend(
            (0..range.len())
                .map(|index| size.map_or(short.clone(), |_| format!("{short}[{index}]"))),
        );
        if quantum {
            if self.circuit.physical {
                return fault(
                    keyword.offset,
                    "a program that uses physical qubits cannot declare others",
                );
            }
            self.define(name, Symbol::Qubits(range.collect()))?;
        } else {
            self.written.resize(range.end, 0);
            if !range.is_empty() {
                self.circuit.registers.push(range.len());
            }
            self.define(name, Symbol::Bits(range.clone()))?;
            if self.tokens.accept("=")? {
                return self.measurement(Some(range.collect()));
            }
        }
        self.tokens.expect(";")
    }

    /// An optional `[n]`.
    pub fn size(&mut self) -> Parsed<Option<usize>> {
        if !self.tokens.accept("[")? {
            return Ok(None);
        }
        let offset = self.tokens.next.offset;
        let size = self.whole_number()?;
        self.tokens.expect("]")?;
        if size < 0 {
            fault(offset, "a size cannot be negative")
        } else {
            Ok(Some(size.try_into().unwrap_or(usize::MAX)))
        }
    }

    pub fn variable(&mut self) -> Parsed {
        let constant = self.tokens.accept("const")?;
        let kind = (self.tokens.name("a type")?, self.size()?);
        let name = self.tokens.name("the variable's name")?;
        let value = if self.tokens.accept("=")? { Some(self.expression()?) } else { None };
        let value = value.map(|value| cast(kind, value)).transpose()?;
        let symbol = match value {
            Some(value @ Expr::Constant(_)) if constant => Symbol::Constant(value),
            _ if constant => return fault(name.offset, "a constant needs a fixed value"),
            value => Symbol::Variable(kind, value.map(|value| (value, self.measurements))),
        };
        self.define(name, symbol)?;
        self.tokens.expect(";")
    }

    pub fn assignment(&mut self) -> Parsed {
        let name = self.tokens.next;
        let Some(&Symbol::Variable(kind, _)) = self.symbols.get(name.text) else {
            let bits = self.bits()?;
            self.tokens.expect("=")?;
            return self.measurement(Some(bits));
        };
        self.tokens.take()?;
        self.tokens.expect("=")?;
        let value = cast(kind, self.expression()?)?;
        self.symbols.insert(name.text, Symbol::Variable(kind, Some((value, self.measurements))));
        self.assigned.push(name.text);
        self.tokens.expect(";")
    }
}
