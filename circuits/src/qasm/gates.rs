//! Reads gate definitions and gate calls.

use std::{
    f64::consts::FRAC_PI_2,
    sync::{Arc, LazyLock},
};

use ketboard_support::text::{counted, quote, suggestion};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Parsed,
    calls::{BodyAction, BodyItem, Call, Callee, Definition, Expansion, Modifier},
    fault,
    scopes::Symbol,
    statements::{Reader, is_delay},
    tokens::Token,
};
use crate::{
    Instruction, Kind,
    expr::{Expr, Value},
    limits,
};

pub type Gates = FxHashMap<String, Callee>;

/// The standard gates that are not rows of the table.
pub static LIBRARY: LazyLock<Gates> = LazyLock::new(|| {
    let none = Gates::default();
    let read = Reader::new(include_str!("library.qasm"), &none)
        .and_then(|mut reader| reader.program().map(|()| reader.gates));
    read.expect("the built-in library is valid")
});

/// The place of the first qubit that is listed twice.
fn repeated(qubits: &[usize]) -> Option<usize> {
    if qubits.len() < 8 {
        return (1..qubits.len()).find(|&place| qubits[..place].contains(&qubits[place]));
    }
    let mut seen = FxHashSet::default();
    qubits.iter().position(|qubit| !seen.insert(qubit))
}

impl<'a> Reader<'a> {
    /// A program's own gates come first, so it may define any standard name afresh.
    fn callee(&self, name: Token) -> Parsed<Callee> {
        let defined = self.gates.get(name.text).or_else(|| self.library.get(name.text)).cloned();
        let built_in = || {
            Kind::named(name.text)
                .map(Callee::BuiltIn)
                .or((name.text == "gphase").then_some(Callee::GlobalPhase))
        };
        defined.or_else(built_in).map_or_else(
            || {
                let known = self
                    .gates
                    .keys()
                    .chain(self.library.keys())
                    .map(String::as_str)
                    .chain(Kind::ALL.iter().map(|kind| kind.name()));
                fault(
                    name.offset,
                    format!(
                        "the gate `{}` is not defined{}",
                        quote(name.text),
                        suggestion(name.text, known)
                    ),
                )
            },
            Ok,
        )
    }

    /// An angle or exponent, which may depend on a gate's parameters but not on measurements.
    fn angle(&mut self) -> Parsed<Expr> {
        let offset = self.tokens.next.offset;
        match self.real_expression()? {
            Expr::Constant(value) if !value.real().is_finite() => {
                fault(offset, format!("this angle is {}, not a finite number", value.real()))
            }
            angle if !angle.ranges().is_empty() => {
                fault(offset, "an angle that depends on measured bits is not supported")
            }
            angle => Ok(angle),
        }
    }

    fn in_brackets<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.tokens.accept("(")? {
            return Ok(Vec::new());
        }
        let items = self.list(")", item)?;
        self.tokens.expect(")").map(|()| items)
    }

    fn modifier(&mut self, name: Token) -> Parsed<Modifier> {
        let modifier = match (name.text, &self.in_brackets(Self::angle)?[..]) {
            ("inv", []) => Some(Modifier::Inverse),
            ("pow", [exponent]) => Some(Modifier::Power(exponent.clone())),
            ("ctrl" | "negctrl", []) => Some(Modifier::Controls(1, name.text == "ctrl")),
            ("ctrl" | "negctrl", [Expr::Constant(count)]) => {
                let count =
                    count.whole().filter(|count| (1..=limits::QUBITS as i128).contains(count));
                count.map(|count| Modifier::Controls(count as usize, name.text == "ctrl"))
            }
            _ => None,
        };
        self.tokens.expect("@")?;
        modifier.map_or_else(
            || {
                fault(
                    name.offset,
                    "expected `inv`, `pow(x)`, or `ctrl` or `negctrl` with a positive whole count",
                )
            },
            Ok,
        )
    }

    /// A call through its semicolon, with the operands as `operand` reads them.
    fn call<T>(&mut self, operand: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Call, Vec<T>)> {
        let mut modifiers = Vec::new();
        let mut name = self.tokens.name("a gate")?;
        while matches!(name.text, "inv" | "pow" | "ctrl" | "negctrl")
            && !self.gates.contains_key(name.text)
        {
            if modifiers.len() == limits::NESTING {
                return fault(
                    name.offset,
                    format!("more modifiers than the limit of {}", limits::NESTING),
                );
            }
            modifiers.push(self.modifier(name)?);
            name = self.tokens.name("a gate")?;
        }
        if self.tokens.next.text.is_empty() {
            return self.tokens.next.unexpected("the rest of this statement");
        }
        let mut call = Call::new(self.callee(name)?, modifiers, self.in_brackets(Self::angle)?);
        let mut operands = self.list(";", operand)?;
        match name.text {
            _ if self.gates.contains_key(name.text) => {}
            // PennyLane names qubits after a global phase. They make no difference.
            "gphase" => operands.truncate(call.qubits()),
            // Braket may leave out the angle of a full Mølmer–Sørensen gate.
            "ms" if call.angles.len() == 2 => {
                call.angles.push(Expr::Constant(Value::Real(FRAC_PI_2)))
            }
            _ => {}
        }
        for (wanted, given, what) in [
            (call.callee.angles(), call.angles.len(), "angle"),
            (call.qubits(), operands.len(), "qubit"),
        ] {
            if wanted != given {
                return fault(
                    name.offset,
                    format!(
                        "`{}` takes {} here, not {given}",
                        quote(name.text),
                        counted(wanted, what)
                    ),
                );
            }
        }
        self.tokens.expect(";").map(|()| (call, operands))
    }

    pub fn gate_statement(&mut self) -> Parsed {
        let offset = self.tokens.next.offset;
        let (call, operands) = self.call(Self::qubits)?;
        // A register in place of a qubit repeats the gate for each of its qubits.
        let repeats = operands.iter().map(Vec::len).find(|&size| size != 1).unwrap_or(1);
        if operands.iter().any(|register| register.len() != 1 && register.len() != repeats) {
            return fault(offset, "the registers of one gate must have the same size");
        }
        for index in 0..repeats {
            let qubits: Vec<usize> =
                operands.iter().map(|register| register[index % register.len()]).collect();
            self.refuse_repeated(offset, &qubits)?;
            let mut expansion = Expansion::new(&mut self.budget);
            let phase =
                expansion.call(&call, &[], &qubits).or_else(|message| fault(offset, message))?;
            self.circuit.phase = (self.circuit.phase + phase) % std::f64::consts::TAU;
            let ops = expansion.ops.into_iter();
            self.circuit.instructions.extend(ops.map(|op| Instruction { op, step: None }));
        }
        Ok(())
    }

    pub fn refuse_repeated(&self, offset: usize, qubits: &[usize]) -> Parsed {
        let Some(place) = repeated(qubits) else { return Ok(()) };
        let label = &self.circuit.qubits[qubits[place]];
        fault(offset, format!("the qubit {label} is repeated in one gate"))
    }

    pub fn gate_definition(&mut self) -> Parsed {
        let opaque = self.tokens.take()?.text == "opaque";
        let name = self.tokens.name("the gate's name")?;
        if self.gates.contains_key(name.text) {
            return fault(
                name.offset,
                format!("the gate `{}` is already defined", quote(name.text)),
            );
        }
        let angles = self.in_brackets(|reader| reader.tokens.name("the name of an angle"))?;
        let qubits = self.list(if opaque { ";" } else { "{" }, |reader| {
            reader.tokens.name("the name of a qubit")
        })?;
        self.tokens.take()?;
        let mut seen = FxHashSet::default();
        if let Some(twice) = angles.iter().chain(&qubits).find(|name| !seen.insert(name.text)) {
            return fault(
                twice.offset,
                format!("`{}` is repeated in this gate's arguments", quote(twice.text)),
            );
        }
        if opaque && is_delay(name.text) {
            return Ok(());
        }
        let instructions = self.circuit.instructions.len();
        let read_body = |reader: &mut Self| reader.gate_body(name, &angles, &qubits);
        let body = if opaque { None } else { Some(self.scoped(read_body)?) };
        if self.circuit.instructions.len() > instructions {
            return fault(name.offset, "the angles in a gate cannot act on qubits");
        }
        let definition = Definition::new(name.text, angles.len(), qubits.len(), body);
        if definition.depth > limits::NESTING {
            return fault(
                name.offset,
                format!("gates are nested deeper than the limit of {} levels", limits::NESTING),
            );
        }
        self.gates.insert(name.text.to_owned(), Callee::Defined(Arc::new(definition)));
        Ok(())
    }

    fn gate_body(
        &mut self,
        gate: Token,
        angles: &[Token<'a>],
        qubits: &[Token],
    ) -> Parsed<Vec<BodyItem>> {
        for (index, name) in angles.iter().enumerate() {
            self.symbols.declare(name.text, Symbol::Constant(Expr::Parameter(index)));
        }
        let places: FxHashMap<&str, usize> = qubits.iter().map(|name| name.text).zip(0..).collect();
        let argument = |reader: &mut Self| {
            let name = reader.tokens.name("one of the gate's qubits")?;
            places
                .get(name.text)
                .copied()
                .map_or_else(|| name.unexpected("one of the gate's qubits"), Ok)
        };
        let mut body = Vec::new();
        while !self.tokens.accept("}")? {
            let first = self.tokens.next;
            if first.text == gate.text && self.callee(first).is_err() {
                return fault(
                    first.offset,
                    format!("the gate `{}` cannot call itself", quote(gate.text)),
                );
            }
            if matches!(first.text, "measure" | "if" | "for" | "while") {
                return fault(
                    first.offset,
                    format!("`{}` is not supported inside a gate", first.text),
                );
            }
            let (action, size, operands) =
                if self.tokens.accept("barrier")? || self.tokens.accept("reset")? {
                    let operands = self.list(";", argument)?;
                    self.tokens.expect(";")?;
                    (
                        if first.text == "reset" { BodyAction::Reset } else { BodyAction::Barrier },
                        1,
                        operands,
                    )
                } else {
                    let (call, operands) = self.call(argument)?;
                    let size = call.size();
                    (BodyAction::Call(call), size, operands)
                };
            if let Some(place) = repeated(&operands) {
                return fault(
                    first.offset,
                    format!(
                        "the qubit {} is repeated in one gate",
                        quote(qubits[operands[place]].text)
                    ),
                );
            }
            self.budget
                .add_gates(size.div_ceil(8))
                .or_else(|message| fault(first.offset, message))?;
            body.push(BodyItem { action, operands });
        }
        Ok(body)
    }
}
