//! Reads registers and classical variables.

use std::ops::Range;

use ketboard_support::text::quote;

use super::{Parsed, expressions::cast, fault, scopes::Symbol, statements::Reader};
use crate::{expr::Expr, limits};

impl Reader<'_> {
    pub fn declaration(&mut self) -> Parsed {
        let keyword = self.tokens.take()?;
        let (name, size) = if keyword.text.ends_with("reg") {
            (self.tokens.name("the register's name")?, self.size()?)
        } else {
            let size = self.size()?;
            (self.tokens.name("the register's name")?, size)
        };
        if keyword.text.starts_with('q') {
            let qubits = self.add_qubits(keyword.offset, name.text, size)?;
            self.define(name, Symbol::Qubits(qubits.collect()))?;
        } else {
            let is_local = self.symbols.frame > 0;
            let bits = self.add_bits(keyword.offset, name.text, size, is_local)?;
            self.define(name, Symbol::Bits(bits.clone()))?;
            if self.tokens.accept("=")? {
                self.assign_bits(bits.collect())?;
            }
        }
        self.tokens.expect(";")
    }

    pub fn add_qubits(
        &mut self,
        offset: usize,
        name: &str,
        size: Option<usize>,
    ) -> Parsed<Range<usize>> {
        if self.circuit.physical {
            return fault(offset, "a program that uses physical qubits cannot declare others");
        }
        add_labels(&mut self.circuit.qubits, name, size)
            .map_or_else(|| too_many(offset, "qubits"), Ok)
    }

    /// A new register, which is no part of the result if it `is_hidden`.
    pub fn add_bits(
        &mut self,
        offset: usize,
        name: &str,
        size: Option<usize>,
        is_hidden: bool,
    ) -> Parsed<Range<usize>> {
        let Some(bits) = add_labels(&mut self.circuit.bits, name, size) else {
            return too_many(offset, "bits");
        };
        self.written.resize(bits.end, 0);
        if !bits.is_empty() {
            self.circuit.registers.push(bits.len());
        }
        if is_hidden {
            self.circuit.hidden_bits.extend(bits.clone());
        }
        Ok(bits)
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
        let value = if self.tokens.accept("=")? { Some(self.expression_for(kind)?) } else { None };
        let value = value.map(|value| cast(kind, value)).transpose()?;
        let symbol = match value {
            Some(value @ Expr::Constant(_)) if constant => Symbol::Constant(value),
            _ if constant => return fault(name.offset, "a constant needs a fixed value"),
            value => Symbol::Variable(kind, value.map(|value| (value, self.measurements))),
        };
        self.define(name, symbol)?;
        self.tokens.expect(";")
    }

    /// `name = value;`, or with an operator such as `+=`.
    pub fn assignment(&mut self) -> Parsed {
        let name = self.tokens.next;
        let Some(&Symbol::Variable(kind, _)) = self.symbols.get(name.text) else {
            if let Some(Symbol::Constant(_)) = self.symbols.get(name.text) {
                return fault(name.offset, format!("`{}` is a constant", quote(name.text)));
            }
            let bits = self.bits()?;
            if let Some(operator) = self.assigning_operator()? {
                let [old, operand] = [self.value_of_bits(name, &bits)?, self.expression()?];
                let value = self.checked(name, Expr::binary(operator, old, operand))?;
                self.store(name.offset, &bits, &value)?;
            } else {
                self.assign_bits(bits)?;
            }
            return self.tokens.expect(";");
        };
        self.tokens.take()?;
        let operator = self.assigning_operator()?;
        let mut value = self.expression_for(kind)?;
        if let Some(operator) = operator {
            let old = self.named_value(name)?;
            // What is added to an angle is an angle.
            let operand = if kind.0.text == "angle" && matches!(operator, "+" | "-") {
                cast(kind, value)?
            } else {
                value
            };
            value = self.checked(name, Expr::binary(operator, old, operand))?;
        }
        let given = (cast(kind, value)?, self.measurements);
        self.symbols.assign(name.text, Symbol::Variable(kind, Some(given)));
        self.tokens.expect(";")
    }

    /// Takes `=`, or `+=` and its like, and gives the operator in that.
    fn assigning_operator(&mut self) -> Parsed<Option<&'static str>> {
        let token = self.tokens.take()?;
        let known = ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>"];
        match known.into_iter().find(|&operator| token.text.strip_suffix('=') == Some(operator)) {
            None if token.text != "=" => token.unexpected("`=`"),
            operator => Ok(operator),
        }
    }
}

/// Labels a new register's qubits or bits, unless there would be too many.
fn add_labels(labels: &mut Vec<String>, name: &str, size: Option<usize>) -> Option<Range<usize>> {
    let range = labels.len()..labels.len().saturating_add(size.unwrap_or(1));
    if range.end > limits::QUBITS {
        return None;
    }
    let short = quote(name);
    let label = |index| size.map_or(short.clone(), |_| format!("{short}[{index}]"));
    labels.extend((0..range.len()).map(label));
    Some(range)
}

fn too_many<T>(offset: usize, what: &str) -> Parsed<T> {
    fault(offset, format!("too many {what}: the limit is {} in all", limits::QUBITS))
}
