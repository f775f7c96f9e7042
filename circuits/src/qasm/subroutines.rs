//! `def`. A call reads the body again with the arguments in place, so it is inlined.

use std::rc::Rc;

use ketboard_support::text::{counted, quote};

use super::{
    Parsed,
    expressions::{Type, cast},
    fault,
    flow::Jump,
    scopes::Symbol,
    statements::{Reader, TYPES},
    tokens::{Token, Tokens},
};
use crate::expr::Expr;

pub struct Subroutine<'a> {
    parameters: Vec<(Type<'a>, Token<'a>)>,
    returns: Option<Type<'a>>,
    body: Tokens<'a>,
    /// The body's length in bytes, which is the work of reading it.
    length: usize,
}

impl<'a> Reader<'a> {
    pub fn subroutine_definition(&mut self) -> Parsed {
        self.tokens.take()?;
        let name = self.tokens.name("the subroutine's name")?;
        self.tokens.expect("(")?;
        let parameters = self.list(")", Self::parameter)?;
        self.tokens.expect(")")?;
        let returns = if self.tokens.accept("->")? { Some(self.value_type()?) } else { None };
        let body = self.tokens;
        if body.next.text != "{" {
            return body.next.unexpected("`{`");
        }
        self.tokens.skip_brackets()?;
        let length = self.tokens.next.offset - body.next.offset;
        match self
            .subroutines
            .insert(name.text, Rc::new(Subroutine { parameters, returns, body, length }))
        {
            None => Ok(()),
            Some(_) => fault(name.offset, format!("`{}` is already defined", quote(name.text))),
        }
    }

    fn value_type(&mut self) -> Parsed<Type<'a>> {
        let name = self.tokens.take()?;
        if !TYPES.contains(&name.text) && !matches!(name.text, "bit" | "qubit" | "creg" | "qreg") {
            return name.unexpected("a type such as `qubit`, `bit`, `int` or `float`");
        }
        Ok((name, self.size()?))
    }

    /// `qubit[2] q`, or `qreg q[2]`.
    fn parameter(&mut self) -> Parsed<(Type<'a>, Token<'a>)> {
        let (mut kind, size) = self.value_type()?;
        let name = self.tokens.name("the parameter's name")?;
        kind.text = match kind.text {
            "qreg" => "qubit",
            "creg" => "bit",
            other => other,
        };
        Ok(((kind, size.or(self.size()?)), name))
    }

    pub fn call_statement(&mut self) -> Parsed {
        self.nested(Self::inline)?;
        self.tokens.expect(";")
    }

    pub fn call_value(&mut self) -> Parsed<Expr> {
        let name = self.tokens.next;
        self.typed_values += 1;
        match self.nested(Self::inline)? {
            Some(value) => self.checked(name, value),
            None => fault(name.offset, format!("`{}` returns no value", quote(name.text))),
        }
    }

    fn inline(&mut self) -> Parsed<Option<Expr>> {
        let name = self.tokens.take()?;
        let subroutine = Rc::clone(&self.subroutines[name.text]);
        self.spend(name.offset, subroutine.length + 8 * subroutine.parameters.len())?;
        let arguments = self.arguments(name, &subroutine)?;
        let after = std::mem::replace(&mut self.tokens, subroutine.body);
        let frame = self.symbols.open();
        let caller = std::mem::replace(&mut self.symbols.frame, frame);
        for (&(_, name), argument) in subroutine.parameters.iter().zip(arguments) {
            self.define(name, argument)?;
        }
        self.block()?;
        self.symbols.close();
        self.symbols.frame = caller;
        self.tokens = after;
        let returned = self.jump.take_if(|(jump, _)| matches!(jump, Jump::Return(_)));
        self.refuse_jump("there is no loop here to leave")?;
        match (returned, subroutine.returns) {
            (Some((Jump::Return(Some(value)), _)), Some(kind)) => cast(kind, value).map(Some),
            _ => Ok(None),
        }
    }

    fn arguments(&mut self, name: Token, subroutine: &Subroutine<'a>) -> Parsed<Vec<Symbol<'a>>> {
        let wrong_number = || {
            let wanted = counted(subroutine.parameters.len(), "argument");
            format!("`{}` takes {wanted}", quote(name.text))
        };
        let mut parameters = subroutine.parameters.iter();
        self.tokens.expect("(")?;
        let arguments = self.list(")", |reader| match parameters.next() {
            Some(&(kind, _)) => reader.argument(kind),
            None => fault(name.offset, wrong_number()),
        })?;
        if parameters.next().is_some() {
            return fault(name.offset, wrong_number());
        }
        self.tokens.expect(")").map(|()| arguments)
    }

    fn argument(&mut self, kind: Type<'a>) -> Parsed<Symbol<'a>> {
        if kind.0.text != "qubit" {
            let value = cast(kind, self.expression_for(kind)?)?;
            return Ok(Symbol::Variable(kind, Some((value, self.measurements))));
        }
        let offset = self.tokens.next.offset;
        let qubits = self.qubits()?;
        let wanted = kind.1.unwrap_or(1);
        if qubits.len() != wanted {
            let wanted = counted(wanted, "qubit");
            return fault(offset, format!("this argument takes {wanted}, not {}", qubits.len()));
        }
        Ok(Symbol::Qubits(qubits.into()))
    }
}
