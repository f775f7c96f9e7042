//! Blocks and jumps. What does not depend on a measurement is settled while reading, so loops
//! are unrolled.

use super::{
    Parsed,
    expressions::cast,
    fault,
    scopes::Symbol,
    statements::{Reader, TYPES},
    tokens::{Class, Tokens},
};
use crate::{
    Branch, Condition, Instruction, Op,
    expr::{Expr, Value},
    limits,
};

pub enum Jump {
    Break,
    Continue,
    Return(Option<Expr>),
}

impl<'a> Reader<'a> {
    /// One statement, or several in braces.
    pub fn block(&mut self) -> Parsed {
        self.scoped(|reader| {
            if !reader.tokens.accept("{")? {
                return reader.statement();
            }
            while !reader.tokens.accept("}")? {
                if reader.tokens.next.class == Class::End {
                    return reader.tokens.next.unexpected("`}`");
                }
                if reader.jump.is_some() { reader.skip_statement()? } else { reader.statement()? }
            }
            Ok(())
        })
    }

    fn block_if(&mut self, runs: bool) -> Parsed {
        if runs { self.block() } else { self.skip_statement() }
    }

    /// A block's instructions, kept out of the circuit. Its global phase cannot be observed.
    fn detached_block(&mut self) -> Parsed<Vec<Instruction>> {
        let start = self.circuit.instructions.len();
        let phase = self.circuit.phase;
        let earlier = self.symbols.assignments();
        self.block()?;
        self.refuse_jump("a jump that depends on a measurement is not supported")?;
        // The block may not run, so what it assigns is unknown after it.
        self.symbols.forget_since(earlier);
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
        if let Expr::Constant(test) = condition.0 {
            self.block_if(test.is_true())?;
            return if self.tokens.accept("else")? {
                self.block_if(!test.is_true())
            } else {
                Ok(())
            };
        }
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
        if let Expr::Constant(value) = subject {
            self.fixed_cases(value)?;
        } else {
            let cases = self.cases(offset, &subject)?;
            self.circuit.instructions.extend(cases);
        }
        self.tokens.expect("}")
    }

    fn fixed_cases(&mut self, subject: Value) -> Parsed {
        let mut is_done = false;
        while self.tokens.accept("case")? {
            let values = self.list("{", Self::whole_number)?;
            let runs = !is_done && subject.whole().is_some_and(|own| values.contains(&own));
            self.block_if(runs)?;
            is_done |= runs;
        }
        if self.tokens.accept("default")? { self.block_if(!is_done) } else { Ok(()) }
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
        let is_typed = TYPES.contains(&self.tokens.next.text);
        let kind = if is_typed { Some((self.tokens.take()?, self.size()?)) } else { None };
        let name = self.tokens.name("the loop's variable")?.text;
        self.tokens.expect("in")?;
        let values = if self.tokens.accept("{")? {
            let values = self.list("}", Self::real_expression)?;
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
        let body = self.tokens;
        self.skip_statement()?;
        let after = self.tokens;
        for value in values {
            let value = if let Some(kind) = kind { cast(kind, value)? } else { value };
            let goes_on = self.scoped(|reader| {
                reader.symbols.declare(name, Symbol::Constant(value));
                reader.round(offset, body)
            })?;
            if !goes_on {
                break;
            }
        }
        self.tokens = after;
        Ok(())
    }

    pub fn while_loop(&mut self) -> Parsed {
        let offset = self.tokens.take()?.offset;
        let start = self.tokens;
        loop {
            self.tokens = start;
            let Expr::Constant(test) = self.subject()? else {
                return fault(
                    offset,
                    "`while` is not supported on a condition that depends on measurements",
                );
            };
            self.spend(offset, self.tokens.next.offset - start.next.offset)?;
            if !test.is_true() {
                return self.skip_statement();
            }
            if !self.round(offset, self.tokens)? {
                return Ok(());
            }
        }
    }

    /// Reads a loop's body once, and says whether the loop goes on.
    fn round(&mut self, offset: usize, body: Tokens<'a>) -> Parsed<bool> {
        self.tokens = body;
        self.block()?;
        self.spend(offset, self.tokens.next.offset - body.next.offset)?;
        let jump = self.jump.take_if(|(jump, _)| !matches!(jump, Jump::Return(_)));
        Ok(self.jump.is_none() && !matches!(jump, Some((Jump::Break, _))))
    }

    pub fn jump_statement(&mut self) -> Parsed {
        let keyword = self.tokens.take()?;
        let jump = match keyword.text {
            "break" => Jump::Break,
            "continue" => Jump::Continue,
            _ if self.tokens.next.text == ";" => Jump::Return(None),
            _ => Jump::Return(Some(self.real_expression()?)),
        };
        self.jump = Some((jump, keyword.offset));
        self.tokens.expect(";")
    }

    /// The error for a jump that has got as far as it can.
    pub fn refuse_jump(&self, why: &str) -> Parsed {
        self.jump.as_ref().map_or(Ok(()), |&(_, offset)| fault(offset, why))
    }

    pub fn skip_statement(&mut self) -> Parsed {
        let first = self.tokens.next;
        match first.text {
            "{" => self.tokens.skip_brackets()?,
            "#" | "pragma" | "@" => drop(self.tokens.line()?),
            "if" | "while" | "for" => {
                let last = if first.text == "for" { "in" } else { first.text };
                self.skip_to(last)?;
                self.tokens.take()?;
                self.tokens.skip_brackets()?;
                self.nested(Self::skip_statement)?;
                if first.text == "if" && self.tokens.accept("else")? {
                    self.nested(Self::skip_statement)?;
                }
                return Ok(());
            }
            "box" | "switch" | "gate" | "def" => {
                self.skip_to("{")?;
                self.tokens.skip_brackets()?;
            }
            _ => {
                self.skip_to(";")?;
                self.tokens.take()?;
            }
        }
        self.spend(first.offset, (self.tokens.next.offset - first.offset) / 4)
    }

    fn skip_to(&mut self, word: &str) -> Parsed {
        while self.tokens.next.text != word {
            if self.tokens.take()?.class == Class::End {
                return self.tokens.next.unexpected(&format!("`{word}`"));
            }
        }
        Ok(())
    }
}
