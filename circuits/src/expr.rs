//! Classical expressions: the angles of gates and the conditions of `if`.

use std::{f64::consts::TAU, ops::Range};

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
    /// OpenQASM's `angle[width]`: so many steps, of which 2^width make a turn.
    Angle {
        steps: i128,
        width: u8,
    },
}

/// A double holds no finer angle.
const ANGLE_WIDTH: usize = 60;

impl Value {
    /// The nearest angle of a width, from 0 up to a whole turn.
    pub fn angle(self, width: Option<usize>) -> Self {
        let width = width.map_or(ANGLE_WIDTH, |width| width.min(ANGLE_WIDTH)) as u8;
        let steps = (self.real() / TAU).fract() * 2_f64.powi(width.into());
        if steps.is_finite() { Self::steps(steps.round_ties_even() as i128, width) } else { self }
    }

    fn steps(steps: i128, width: u8) -> Self {
        Self::Angle { steps: steps.rem_euclid(1 << width), width }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Real(number) => number,
            Self::Angle { steps, width } => steps as f64 / 2_f64.powi(width.into()) * TAU,
        }
    }

    /// The value, if it is a whole number.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Whole(number) => Some(number),
            _ => (self.real().fract() == 0.0).then_some(self.real() as i128),
        }
    }

    fn unsigned(self, width: usize) -> Self {
        Self::Whole(
            self.whole().unwrap_or(self.real() as i128)
                & i128::MAX >> 127_usize.saturating_sub(width),
        )
    }

    /// In two's complement.
    fn signed(self, width: usize) -> Self {
        let spare = 128 - width.clamp(1, 128);
        Self::Whole(self.whole().unwrap_or(self.real() as i128) << spare >> spare)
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
    /// Likewise to a signed one.
    Signed(usize, Box<Expr>),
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
        let mut sides = [left, right];
        if matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=") {
            sides = sides.map(Self::without_widening);
        }
        let whole = Self::Binary(operator, Box::new(sides));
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

    pub fn signed(width: usize, operand: Self) -> Self {
        match operand {
            Self::Constant(value) => Self::Constant(value.signed(width)),
            _ => Self::Signed(width, Box::new(operand)),
        }
    }

    /// Qiskit reads no cast in a condition, and a comparison needs none that keeps the value.
    fn without_widening(self) -> Self {
        match self {
            Self::Signed(wide, inner) if inner.width().is_some_and(|own| own < wide) => *inner,
            other => other,
        }
    }

    /// The number of bits of an unsigned value that depends on measurements.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Bits(range) => Some(range.len()),
            Self::Unsigned(width, _) => Some(*width),
            Self::Binary(_, sides)
                if sides.iter().any(|side| {
                    matches!(side, Self::Constant(Value::Real(_) | Value::Angle { .. }))
                }) =>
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
            Self::Signed(width, operand) => operand.value(parameters, bits).signed(*width),
            Self::Unary(operator, operand) => unary(operator, operand.value(parameters, bits)),
            Self::Binary(operator, sides) => {
                binary(operator, sides[0].value(parameters, bits), sides[1].value(parameters, bits))
            }
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) | Self::Unsigned(_, operand) | Self::Signed(_, operand) => {
                std::slice::from_ref(operand)
            }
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
            Self::Constant(value) => format!("{:?}", value.real()),
            Self::Parameter(index) => format!("p{index}"),
            Self::Bits(range) => name(range),
            Self::Unsigned(width, inner) => format!("uint[{width}]({})", inner.text(name)),
            Self::Signed(width, inner) => format!("int[{width}]({})", inner.text(name)),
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
        ("-", Value::Angle { steps, width }) => return Value::steps(-steps, width),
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

/// Angles add and scale as unsigned numbers do, and so wrap round at a whole turn.
fn on_angles(operator: &str, left: Value, right: Value) -> Option<Value> {
    use Value::{Angle, Real, Whole};
    Some(match (left, operator, right) {
        (Angle { steps: a, width: m }, "+" | "-", Angle { steps: b, width: n }) => {
            let width = m.max(n);
            let sign = if operator == "+" { 1 } else { -1 };
            Value::steps((a << (width - m)) + sign * (b << (width - n)), width)
        }
        (Angle { steps, width }, "*", Whole(n)) | (Whole(n), "*", Angle { steps, width }) => {
            Value::steps(steps.wrapping_mul(n), width)
        }
        (Angle { steps, width }, "/", Whole(n @ 1..)) => Value::steps(steps / n, width),
        (Angle { steps, width }, "<<", Whole(n @ 0..64)) => Value::steps(steps << n, width),
        (Angle { steps, width }, ">>", Whole(n @ 0..64)) => Value::steps(steps >> n, width),
        (Angle { .. }, "==" | "!=", Real(_)) | (Real(_), "==" | "!=", Angle { .. }) => {
            let gap = (left.real() - right.real()).abs();
            ((gap < 1e-12) == (operator == "==")).into()
        }
        _ => return None,
    })
}

fn binary(operator: &str, left: Value, right: Value) -> Value {
    if let Some(value) = on_angles(operator, left, right) {
        return value;
    }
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
        "/" => exact(i128::checked_div, x / y),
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
