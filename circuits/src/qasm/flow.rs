//! Blocks: `if`, `switch`, `box`, and `for`, which is unrolled.

use super::{
    Parsed, fault,
    statements::{Reader, Symbol, TYPES},
    tokens::Class,
};
use crate::{
    Branch, Condition, Instruction, Op,
    expr::{Expr, Value},
    limits,
};

impl Reader<'_> {
    /// One statement, or several in braces.
    fn block(&mut self) -> Parsed {
        if !self.tokens.accept("{")? {
            return self.statement();
        }
        let outer = self.declared.len();
        while !self.tokens.accept("}")? {
            if self.tokens.next.class == Class::End {
                return self.tokens.next.unexpected("`}`");
            }
            self.statement()?;
        }
        for name in self.declared.drain(outer..) {
            self.symbols.remove(name);
        }
        Ok(())
    }

    /// A block's instructions, kept out of the circuit. Its global phase cannot be observed.
    fn detached_block(&mut self) -> Parsed<Vec<Instruction>> {
        let start = self.circuit.instructions.len();
        let phase = self.circuit.phase;
        let earlier = self.assigned.len();
        self.block()?;
        // The block may not run, so what it assigns is unknown after it.
        for name in self.assigned.drain(earlier..) {
            if let Some(Symbol::Variable(_, value)) = self.symbols.get_mut(name) {
                *value = None;
            }
        }
        self.circuit.phase = phase;
        Ok(self.circuit.instructions.split_off(start))
    }

    fn subject(&mut self) -> Parsed<Expr> {
        self.tokens.expect("(")?;
        let offset = self.tokens.next.offset;
        let subject = self.expression()?;
        // OpenQASM has no way to write such a number out again.
        if let Some(number) = subject.non_finite() {
            return fault(
                offset,
                format!("part of this condition is {number}, not a finite number"),
            );
        }
        self.tokens.expect(")").map(|()| subject)
    }

    pub fn branch(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        let condition = Condition(self.subject()?);
        self.budget.add_gates(condition.0.size() / 4).or_else(|message| fault(offset, message))?;
        let then = self.detached_block()?;
        let otherwise =
            if self.tokens.accept("else")? { self.detached_block()? } else { Vec::new() };
        self.emit(offset, Op::If(Box::new(Branch { condition, then, otherwise })))
    }

    pub fn switch(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        let subject = self.subject()?;
        self.tokens.expect("{")?;
        let cases = self.cases(offset, &subject)?;
        self.circuit.instructions.extend(cases);
        self.tokens.expect("}")
    }

    /// The remaining cases of a `switch`, as a chain of `if` and `else`.
    fn cases(&mut self, offset: usize, subject: &Expr) -> Parsed<Vec<Instruction>> {
        if self.tokens.accept("default")? {
            return self.detached_block();
        }
        if !self.tokens.accept("case")? {
            return Ok(Vec::new());
        }
        let values = self.list("{", Self::whole_number)?;
        let size = values.len() * (subject.size() + 3);
        if size > limits::EXPRESSION {
            return fault(
                offset,
                format!("a case longer than the limit of {} parts", limits::EXPRESSION),
            );
        }
        self.budget.add_gates(1 + size / 4).or_else(|message| fault(offset, message))?;
        let tests = values
            .into_iter()
            .map(|value| Expr::binary("==", subject.clone(), Expr::Constant(Value::Whole(value))));
        let Some(test) = tests.reduce(|either, or| Expr::binary("||", either, or)) else {
            return self.tokens.next.unexpected("the values of this case");
        };
        let then = self.detached_block()?;
        let otherwise = self.nested(|reader| reader.cases(offset, subject))?;
        Ok(vec![Instruction {
            op: Op::If(Box::new(Branch { condition: Condition(test), then, otherwise })),
            step: None,
        }])
    }

    pub fn boxed(&mut self) -> Parsed {
        if self.tokens.accept("box")? && self.tokens.accept("[")? {
            self.tokens.take()?;
            self.tokens.expect("]")?;
        }
        self.block()
    }

    pub fn repetition(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        if TYPES.contains(&self.tokens.next.text) {
            self.tokens.take()?;
            self.size()?;
        }
        let name = self.tokens.name("the loop's variable")?.text;
        self.tokens.expect("in")?;
        let values = if self.tokens.accept("{")? {
            let values = self.list("}", Self::expression)?;
            self.tokens.expect("}").map(|()| values)?
        } else {
            self.tokens.expect("[")?;
            let numbers = self.numbers(None)?;
            self.spend(offset, 8 * numbers.len())?;
            self.tokens.expect("]")?;
            numbers.into_iter().map(|number| Expr::Constant(Value::Whole(number))).collect()
        };
        if !values.iter().all(|value| matches!(value, Expr::Constant(_))) {
            return fault(offset, "a loop is supported only over fixed values");
        }
        if values.is_empty() {
            return self.skip_block();
        }
        let body = self.tokens;
        let shadowed = self.symbols.remove(name);
        for value in values {
            self.tokens = body;
            self.symbols.insert(name, Symbol::Constant(value));
            self.block()?;
            self.spend(offset, self.tokens.next.offset - body.next.offset)?;
        }
        self.symbols.remove(name);
        if let Some(symbol) = shadowed {
            self.symbols.insert(name, symbol);
        }
        Ok(())
    }

    fn skip_block(&mut self) -> Parsed {
        let mut open = 0;
        loop {
            let token = self.tokens.take()?;
            match token.text {
                "" => return token.unexpected("the end of the loop"),
                "{" => open += 1,
                "}" => open -= 1,
                _ => {}
            }
            if open <= 0 && matches!(token.text, "}" | ";") && self.tokens.next.text != "else" {
                return Ok(());
            }
        }
    }
}
