//! Classical expressions: the angles of gates and the conditions of `if`.

use std::ops::Range;

use crate::Bits;

/// A test of measured bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(pub(crate) Expr);

impl Condition {
    /// Whether it holds for these bits.
    pub fn holds(&self, bits: &Bits) -> bool {
        self.0.value(&[], bits).is_true()
    }

    /// The bits that it reads.
    pub fn bits(&self) -> Vec<usize> {
        self.0.bits()
    }
}

/// Whole numbers are kept exact, so that wide registers compare rightly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Whole(i128),
    Real(f64),
}

impl Value {
    pub fn real(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Real(number) => number,
        }
    }

    /// The value, if it is a whole number.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Whole(number) => Some(number),
            Self::Real(number) => (number.fract() == 0.0).then_some(number as i128),
        }
    }

    fn unsigned(self, width: usize) -> Self {
        Self::Whole(
            self.whole().unwrap_or(self.real() as i128)
                & i128::MAX >> 127_usize.saturating_sub(width),
        )
    }

    pub fn is_true(self) -> bool {
        self.real() != 0.0
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Whole(truth.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Constant(Value),
    /// An angle of the gate being defined, by its place in the list.
    Parameter(usize),
    /// One bit or a whole register, read as a number.
    Bits(Range<usize>),
    /// A number wrapped round to an unsigned one of this many bits.
    Unsigned(usize, Box<Expr>),
    /// A sign or a function, by its name in OpenQASM.
    Unary(&'static str, Box<Expr>),
    /// An operator, by its symbol in OpenQASM 3.
    Binary(&'static str, Box<[Expr; 2]>),
}

pub(crate) const FUNCTIONS: [&str; 15] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "arcsin", "arccos", "arctan", "exp", "ln", "log",
    "sqrt", "floor", "ceiling",
];

impl Expr {
    pub fn unary(operator: &'static str, operand: Self) -> Self {
        match operand {
            Self::Constant(value) => Self::Constant(unary(operator, value)),
            _ => Self::Unary(operator, Box::new(operand)),
        }
    }

    /// Arithmetic on a register stays within the register's width.
    pub fn binary(operator: &'static str, left: Self, right: Self) -> Self {
        if let (&Self::Constant(left), &Self::Constant(right)) = (&left, &right) {
            return Self::Constant(binary(operator, left, right));
        }
        let whole = Self::Binary(operator, Box::new([left, right]));
        match whole.width() {
            Some(width) if !matches!(operator, "&" | "|" | "^" | ">>") => {
                Self::unsigned(width, whole)
            }
            _ => whole,
        }
    }

    pub fn unsigned(width: usize, operand: Self) -> Self {
        match operand {
            Self::Constant(value) => Self::Constant(value.unsigned(width)),
            _ => Self::Unsigned(width, Box::new(operand)),
        }
    }

    /// The number of bits of an unsigned value that depends on measurements.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Bits(range) => Some(range.len()),
            Self::Unsigned(width, _) => Some(*width),
            Self::Binary(_, sides)
                if sides.iter().any(|side| matches!(side, Self::Constant(Value::Real(_)))) =>
            {
                None
            }
            Self::Binary("<<" | ">>", sides) => sides[0].width(),
            Self::Binary("+" | "-" | "*" | "/" | "%" | "**" | "&" | "|" | "^", sides) => {
                sides[0].width().max(sides[1].width())
            }
            _ => None,
        }
    }

    pub fn value(&self, parameters: &[f64], bits: &Bits) -> Value {
        match self {
            Self::Constant(value) => *value,
            Self::Parameter(index) => Value::Real(parameters[*index]),
            Self::Bits(range) => {
                let append = |number: i128, bit| {
                    number.saturating_mul(2).saturating_add(bits.get(bit).into())
                };
                Value::Whole(range.clone().rev().fold(0, append))
            }
            Self::Unsigned(width, operand) => operand.value(parameters, bits).unsigned(*width),
            Self::Unary(operator, operand) => unary(operator, operand.value(parameters, bits)),
            Self::Binary(operator, sides) => {
                binary(operator, sides[0].value(parameters, bits), sides[1].value(parameters, bits))
            }
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) | Self::Unsigned(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, sides) => &sides[..],
            _ => &[],
        }
    }

    /// The number of operators and operands.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    /// A constant in it that is infinite or not a number.
    pub fn non_finite(&self) -> Option<f64> {
        match self {
            Self::Constant(value) => Some(value.real()).filter(|number| !number.is_finite()),
            _ => self.operands().iter().find_map(Self::non_finite),
        }
    }

    /// The runs of bits that it reads.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        match self {
            Self::Bits(range) => vec![range.clone()],
            _ => self.operands().iter().flat_map(Self::ranges).collect(),
        }
    }

    pub fn bits(&self) -> Vec<usize> {
        let mut ranges = self.ranges();
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.dedup();
        ranges.into_iter().flatten().collect()
    }

    /// The expression in OpenQASM 3, given the names of bits and registers.
    pub fn text(&self, name: &dyn Fn(&Range<usize>) -> String) -> String {
        let operand = |inner: &Self| match inner {
            Self::Binary(..) => format!("({})", inner.text(name)),
            _ => inner.text(name),
        };
        match self {
            Self::Constant(Value::Whole(number)) => number.to_string(),
            Self::Constant(Value::Real(number)) => format!("{number:?}"),
            Self::Parameter(index) => format!("p{index}"),
            Self::Bits(range) => name(range),
            Self::Unsigned(width, inner) => format!("uint[{width}]({})", inner.text(name)),
            Self::Unary(sign @ ("!" | "-"), inner) => format!("{sign}{}", operand(inner)),
            Self::Unary(function, inner) => format!("{function}({})", inner.text(name)),
            Self::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(operand);
                // A power binds tighter than the sign before it.
                if *operator == "**" && left.starts_with(['-', '!']) {
                    return format!("({left}) ** {right}");
                }
                format!("{left} {operator} {right}")
            }
        }
    }
}

fn unary(operator: &str, value: Value) -> Value {
    let x = value.real();
    Value::Real(match (operator, value) {
        ("!", _) => return (!value.is_true()).into(),
        ("-", Value::Whole(number)) => return Value::Whole(number.saturating_neg()),
        ("-", _) => -x,
        ("sin", _) => x.sin(),
        ("cos", _) => x.cos(),
        ("tan", _) => x.tan(),
        ("asin" | "arcsin", _) => x.asin(),
        ("acos" | "arccos", _) => x.acos(),
        ("atan" | "arctan", _) => x.atan(),
        ("exp", _) => x.exp(),
        ("ln" | "log", _) => x.ln(),
        ("sqrt", _) => x.sqrt(),
        ("floor", _) => x.floor(),
        ("ceiling", _) => x.ceil(),
        _ => f64::NAN,
    })
}

fn binary(operator: &str, left: Value, right: Value) -> Value {
    let wholes = match (left, right) {
        (Value::Whole(a), Value::Whole(b)) => Some((a, b)),
        _ => None,
    };
    let x = left.real();
    let y = right.real();
    let order = wholes.map_or(x.partial_cmp(&y), |(a, b)| Some(a.cmp(&b)));
    // Exact while both sides and the result are whole, and in doubles otherwise.
    let exact = |on_wholes: fn(i128, i128) -> Option<i128>, otherwise: f64| {
        wholes.and_then(|(a, b)| on_wholes(a, b)).map_or(Value::Real(otherwise), Value::Whole)
    };
    match operator {
        "+" => exact(i128::checked_add, x + y),
        "-" => exact(i128::checked_sub, x - y),
        "*" => exact(i128::checked_mul, x * y),
        "/" => Value::Real(x / y),
        "%" => exact(i128::checked_rem, x % y),
        "**" => exact(|a, b| a.checked_pow(b.try_into().ok()?), x.powf(y)),
        "&" => exact(|a, b| Some(a & b), f64::NAN),
        "|" => exact(|a, b| Some(a | b), f64::NAN),
        "^" => exact(|a, b| Some(a ^ b), f64::NAN),
        "<<" => exact(|a, b| a.checked_shl(b.try_into().ok()?), f64::NAN),
        ">>" => exact(|a, b| a.checked_shr(b.try_into().ok()?), f64::NAN),
        "&&" => (left.is_true() && right.is_true()).into(),
        "||" => (left.is_true() || right.is_true()).into(),
        "==" => order.is_some_and(|order| order.is_eq()).into(),
        "!=" => order.is_none_or(|order| order.is_ne()).into(),
        "<" => order.is_some_and(|order| order.is_lt()).into(),
        "<=" => order.is_some_and(|order| order.is_le()).into(),
        ">" => order.is_some_and(|order| order.is_gt()).into(),
        ">=" => order.is_some_and(|order| order.is_ge()).into(),
        _ => Value::Real(f64::NAN),
    }
}
