//! Reads angles, indices and conditions.

use std::f64::consts::{E, PI, TAU};

use ketboard_support::text::quote;

use super::{
    Parsed, Version, fault,
    scopes::Symbol,
    statements::{Reader, TYPES},
    tokens::{Class, Token},
};
use crate::{
    expr::{Expr, FUNCTIONS, Value},
    limits,
};

/// From the loosest binding to the tightest. Signs and powers bind tighter still.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// One of OpenQASM's [`TYPES`], with any size.
pub type Type<'a> = (Token<'a>, Option<usize>);

pub fn cast((name, size): Type, value: Expr) -> Parsed<Expr> {
    Ok(match (name.text, size, value) {
        ("bool" | "bit", None, Expr::Bits(bit)) if bit.len() == 1 => Expr::Bits(bit),
        ("bool", _, value) => Expr::binary("!=", value, Expr::Constant(Value::Whole(0))),
        ("bit", None, value) => Expr::unsigned(1, value),
        ("uint" | "bit", Some(width), value) if value.width() != Some(width) => {
            Expr::unsigned(width, value)
        }
        ("int" | "uint", _, Expr::Constant(value)) if !value.real().is_finite() => {
            Expr::Constant(value)
        }
        ("uint", _, value @ Expr::Constant(_)) => Expr::signed(128, value),
        ("int", size, value) => Expr::signed(size.unwrap_or(128), value),
        ("angle", size, Expr::Constant(value)) => Expr::Constant(value.angle(size)),
        ("angle", Some(_), _) => {
            return fault(
                name.offset,
                "an `angle` with a width is supported only for fixed values",
            );
        }
        ("float" | "angle", _, value) => real(value),
        (.., value) => value,
    })
}

fn real(value: Expr) -> Expr {
    match value {
        Expr::Constant(value) => Expr::Constant(Value::Real(value.real())),
        _ => Expr::binary("*", value, Expr::Constant(Value::Real(1.0))),
    }
}

impl Reader<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.expression_wanting(false)
    }

    /// An angle, an exponent or a `float`. Qiskit and Cirq write `1/2` here for a half, so a
    /// division of plain numbers is exact. Integers that have names still divide as integers.
    pub fn real_expression(&mut self) -> Parsed<Expr> {
        self.expression_wanting(true)
    }

    /// An expression to be cast to a type.
    pub fn expression_for(&mut self, (name, _): Type) -> Parsed<Expr> {
        self.expression_wanting(matches!(name.text, "float" | "angle"))
    }

    fn expression_wanting(&mut self, real: bool) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.wants_real, real);
        let expression = self.operation(0);
        self.wants_real = outer;
        expression
    }

    /// A whole number that is known while reading, held far inside the range of its type.
    pub fn whole_number(&mut self) -> Parsed<i128> {
        let offset = self.tokens.next.offset;
        match self.expression()? {
            Expr::Constant(value) => value.whole().map(|number| number.clamp(-1 << 100, 1 << 100)),
            _ => None,
        }
        .map_or_else(|| fault(offset, "expected a fixed whole number"), Ok)
    }

    /// Operands joined by operators that bind at least as tightly as level `loosest`.
    fn operation(&mut self, loosest: usize) -> Parsed<Expr> {
        let typed_values = self.typed_values;
        let mut left = self.signed()?;
        loop {
            let next = self.tokens.next;
            let mut levels = OPERATORS.iter().enumerate().skip(loosest);
            let Some((level, operator)) = levels.find_map(|(level, symbols)| {
                Some((level, *symbols.iter().find(|&&symbol| symbol == next.text)?))
            }) else {
                return Ok(left);
            };
            self.tokens.take()?;
            let instructions = self.circuit.instructions.len();
            let right = self.operation(level + 1)?;
            if matches!(operator, "&&" | "||") && self.circuit.instructions.len() > instructions {
                return fault(
                    next.offset,
                    format!("acting on qubits after `{operator}` is not supported"),
                );
            }
            if operator == "/" && self.wants_real && self.typed_values == typed_values {
                left = real(left);
            }
            left = self.checked(next, Expr::binary(operator, left, right))?;
        }
    }

    pub fn checked(&mut self, at: Token, expression: Expr) -> Parsed<Expr> {
        let size = expression.size();
        if size > limits::EXPRESSION {
            return fault(
                at.offset,
                format!("an expression longer than the limit of {} parts", limits::EXPRESSION),
            );
        }
        self.spend(at.offset, size).map(|()| expression)
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let sign = self.tokens.next;
        if !matches!(sign.text, "-" | "+" | "!" | "~") {
            let mut base = self.atom()?;
            if let Some(index) = self.nested(Self::size)? {
                base = Expr::unsigned(
                    1,
                    Expr::binary(">>", base, Expr::Constant(Value::Whole(index as i128))),
                );
            }
            if !(self.tokens.accept("**")?
                || self.version == Version::Two && self.tokens.accept("^")?)
            {
                return Ok(base);
            }
            let outer = std::mem::replace(&mut self.wants_real, true);
            let exponent = self.nested(Self::signed)?;
            self.wants_real = outer;
            return self.checked(sign, Expr::binary("**", base, exponent));
        }
        self.tokens.take()?;
        let signed = match (sign.text, self.nested(Self::signed)?) {
            ("+", operand) => operand,
            ("-", operand) => Expr::unary("-", operand),
            ("!", operand) => Expr::unary("!", operand),
            (_, operand) => match operand.width() {
                Some(width @ ..127) => {
                    Expr::binary("^", operand, Expr::Constant(Value::Whole((1 << width) - 1)))
                }
                _ => {
                    return fault(
                        sign.offset,
                        "`~` is supported only on measured bits, up to 126 of them",
                    );
                }
            },
        };
        self.checked(sign, signed)
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        self.tokens.expect("(")?;
        let inner = self.nested(|reader| reader.operation(0))?;
        self.tokens.expect(")").map(|()| inner)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let token = self.tokens.next;
        match self.symbols.get(token.text) {
            _ if token.text == "(" => return self.bracketed(),
            Some(Symbol::Bits(_)) => return self.bits_as_number(),
            None if token.text == "measure" => return self.nested(Self::measured_value),
            None if self.subroutines.contains_key(token.text) => return self.call_value(),
            _ => self.tokens.take()?,
        };
        let constant = |value| Ok(Expr::Constant(value));
        match (token.class, token.text) {
            (Class::Number(value), _) => constant(value),
            (Class::Imaginary(_), _) => fault(
                token.offset,
                "complex numbers are not supported; decompose this gate before exporting it",
            ),
            (Class::Quoted, text) => {
                i128::from_str_radix(&text[1..text.len() - 1].replace('_', ""), 2).map_or_else(
                    |_| token.unexpected("a string of bits"),
                    |number| constant(Value::Whole(number)),
                )
            }
            (Class::Name, name) if self.symbols.get(name).is_some() => self.named_value(token),
            (_, "pi" | "π") => constant(Value::Real(PI)),
            (_, "tau" | "τ") => constant(Value::Real(TAU)),
            (_, "euler" | "ℇ") => constant(Value::Real(E)),
            (_, "true" | "false") => constant((token.text == "true").into()),
            (_, "nan" | "NaN" | "inf") => {
                fault(token.offset, format!("`{}` is not a finite number", token.text))
            }
            (_, name) if TYPES.contains(&name) || name == "bit" => {
                self.typed_values += 1;
                let size = self.nested(Self::size)?;
                let value = cast((token, size), self.bracketed()?)?;
                self.checked(token, value)
            }
            (Class::Name, name) => match FUNCTIONS.into_iter().find(|&function| function == name) {
                Some(function) => self
                    .bracketed()
                    .and_then(|operand| self.checked(token, Expr::unary(function, operand))),
                None if self.tokens.next.text == "(" => {
                    fault(token.offset, format!("the function `{}` is not supported", quote(name)))
                }
                None => self.named_value(token),
            },
            _ => token.unexpected("a number"),
        }
    }

    fn bits_as_number(&mut self) -> Parsed<Expr> {
        let name = self.tokens.next;
        let bits = self.bits()?;
        self.value_of_bits(name, &bits)
    }

    /// One bit of the register with this name, or all of it.
    pub fn value_of_bits(&mut self, name: Token, bits: &[usize]) -> Parsed<Expr> {
        self.typed_values += 1;
        match (bits, self.symbol(name)?) {
            (&[bit], _) => Ok(Expr::Bits(bit..bit + 1)),
            (_, Symbol::Bits(whole)) if whole.clone().eq(bits.iter().copied()) => {
                Ok(Expr::Bits(whole.clone()))
            }
            _ => fault(name.offset, "a slice of a register is not supported in an expression"),
        }
    }

    pub fn named_value(&mut self, name: Token) -> Parsed<Expr> {
        self.typed_values += 1;
        let refuse = |why: &str| fault(name.offset, format!("`{}` {why}", quote(name.text)));
        let (value, since) = match self.symbol(name)? {
            Symbol::Constant(value) => return Ok(value.clone()),
            Symbol::Variable(_, Some(given)) => given.clone(),
            Symbol::Variable(_, None) => return refuse("has no value that is known here"),
            _ => return refuse("is a qubit, not a number"),
        };
        // A variable stands for the bits that it was given, so they must be unchanged.
        let bits = value.bits();
        if bits.iter().any(|&bit| self.written[bit] > since) {
            return refuse(
                "holds bits that have been measured again since, which is not supported",
            );
        }
        self.spend(name.offset, bits.len())?;
        self.checked(name, value)
    }
}
