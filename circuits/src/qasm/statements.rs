//! The reader's state, and its choice of what each statement is.

use std::rc::Rc;

use ketboard_support::text::quote;
use rustc_hash::FxHashMap;

use super::{
    Parsed, Version,
    calls::Budget,
    fault,
    flow::Jump,
    gates::Gates,
    scopes::{Scopes, Symbol},
    subroutines::Subroutine,
    tokens::{Class, Token, Tokens},
};
use crate::{Circuit, Instruction, Op, limits};

pub struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub version: Version,
    pub circuit: Circuit,
    pub symbols: Scopes<'a>,
    pub subroutines: FxHashMap<&'a str, Rc<Subroutine<'a>>>,
    pub gates: Gates,
    pub library: &'a Gates,
    pub budget: Budget,
    /// How many brackets and blocks are open.
    pub nesting: usize,
    /// A `break`, `continue` or `return` that is on its way out, with its offset.
    pub jump: Option<(Jump, usize)>,
    /// Whether the expression being read is an angle, or another real number.
    pub wants_real: bool,
    /// How many variables, bits and casts have been read in expressions.
    pub typed_values: usize,
    /// The qubits through which values are stored in bits.
    pub scratch: Vec<usize>,
    pub measurements: usize,
    /// For each bit, the count of measurements when it was last written.
    pub written: Vec<usize>,
    /// For each instruction, the offset of the outermost statement that made it.
    pub starts: Vec<usize>,
}

const STANDARD_INCLUDES: [&str; 2] = ["qelib1.inc", "stdgates.inc"];
pub const TYPES: [&str; 5] = ["int", "uint", "bool", "float", "angle"];

const UNSUPPORTED: [(&[&str], &str); 6] = [
    (&["end"], "programs that stop early"),
    (&["extern"], "functions from outside the program"),
    (&["input"], "unbound parameters; assign their values before exporting"),
    (&["defcal", "defcalgrammar", "cal"], "pulse calibrations"),
    (&["stretch", "duration", "durationof"], "variable timing"),
    (&["array", "complex"], "such classical types"),
];

/// In OpenQASM 2, Qiskit gives each different delay a name of its own, such as `delay_1402`.
pub fn is_delay(name: &str) -> bool {
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "delay" | "delay_")
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, library: &'a Gates) -> Parsed<Self> {
        Ok(Self {
            tokens: Tokens::new(source)?,
            version: Version::Three,
            circuit: Circuit::default(),
            symbols: Scopes::new(),
            subroutines: FxHashMap::default(),
            gates: Gates::default(),
            library,
            budget: Budget::new(limits::GATES),
            nesting: 0,
            jump: None,
            wants_real: false,
            typed_values: 0,
            scratch: Vec::new(),
            measurements: 0,
            written: Vec::new(),
            starts: Vec::new(),
        })
    }

    pub fn program(&mut self) -> Parsed {
        if self.tokens.next.class == Class::End {
            return fault(self.tokens.next.offset, "the program is empty");
        }
        if self.tokens.accept("OPENQASM")? {
            let number = self.tokens.take()?;
            self.version = match number.class {
                Class::Number(value) if value.real().floor() == 2.0 => Version::Two,
                Class::Number(value) if value.real().floor() == 3.0 => Version::Three,
                _ => return number.unexpected("version 2 or 3"),
            };
            self.tokens.expect(";")?;
        } else if self.includes_qelib().unwrap_or(false) {
            self.version = Version::Two;
        }
        while self.tokens.next.class != Class::End {
            let start = self.tokens.next.offset;
            self.statement()?;
            self.refuse_jump("there is no loop or subroutine here to leave")?;
            self.starts.resize(self.circuit.instructions.len(), start);
        }
        // A program that keeps no measurement means to show those that it makes.
        let is_hidden = |bit: &usize| self.circuit.hidden_bits.binary_search(bit).is_ok();
        if (0..self.written.len()).all(|bit| self.written[bit] == 0 || is_hidden(&bit)) {
            self.circuit.hidden_bits.clear();
        }
        Ok(())
    }

    /// With no header, the include of OpenQASM 2 tells the version.
    fn includes_qelib(&self) -> Parsed<bool> {
        let mut ahead = self.tokens;
        while !matches!(ahead.take()?.text, "" | "include" | "#" | "pragma" | "@") {}
        Ok(ahead.next.text.trim_matches(['"', '\'']) == STANDARD_INCLUDES[0])
    }

    /// Runs `read` one level deeper. A stack overflow cannot be caught, so depth is limited.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == limits::NESTING {
            return fault(
                self.tokens.next.offset,
                format!("nested deeper than the limit of {} levels", limits::NESTING),
            );
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// Items separated by commas, up to but not including `end`.
    pub fn list<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.tokens.next.text != end {
            if items.len() > limits::QUBITS {
                return fault(
                    self.tokens.next.offset,
                    format!("a list longer than the limit of {}", limits::QUBITS),
                );
            }
            items.push(item(self)?);
            if self.tokens.next.text != end && !self.tokens.accept(",")? {
                return self.tokens.next.unexpected(&format!("`,` or `{end}`"));
            }
        }
        Ok(items)
    }

    pub fn emit(&mut self, offset: usize, op: Op) -> Parsed {
        let size = if let Op::Fence(qubits) = &op { qubits.len().div_ceil(8) } else { 1 };
        self.budget.add_gates(size).or_else(|message| fault(offset, message))?;
        self.circuit.instructions.push(Instruction { op, step: None });
        Ok(())
    }

    pub fn spend(&mut self, offset: usize, work: usize) -> Parsed {
        self.budget.add_work(work).or_else(|message| fault(offset, message))
    }

    pub fn define(&mut self, name: Token<'a>, symbol: Symbol<'a>) -> Parsed {
        if self.symbols.declare(name.text, symbol) {
            return Ok(());
        }
        fault(name.offset, format!("`{}` is already declared", quote(name.text)))
    }

    /// Runs `read` in a block of its own, whose names end with it.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.symbols.open();
        let result = read(self);
        self.symbols.close();
        result
    }

    pub fn statement(&mut self) -> Parsed {
        let first = self.tokens.next;
        let word = first.text;
        // OpenQASM 2 reserves fewer words, so its gates and registers may use the others.
        let own = self.gates.contains_key(word);
        match word {
            "OPENQASM" => {
                fault(first.offset, "a second program starts here; give one program at a time")
            }
            "include" => self.include(),
            "qreg" | "creg" => self.declaration(),
            "gate" | "opaque" => self.gate_definition(),
            "measure" => self.measurement_statement(),
            "reset" | "barrier" => self.reset_or_barrier(),
            "if" => self.nested(Self::branch),
            ";" => self.tokens.take().map(drop),
            _ if own => self.gate_statement(),
            "qubit" | "bit" => self.declaration(),
            "output" => self.tokens.take().map(drop),
            "let" => self.alias(),
            _ if is_delay(word) && self.symbols.get(word).is_none() => self.delay(),
            "for" => self.nested(Self::repetition),
            "while" => self.nested(Self::while_loop),
            "break" | "continue" | "return" => self.jump_statement(),
            "def" => self.subroutine_definition(),
            _ if self.subroutines.contains_key(word) => self.call_statement(),
            "switch" => self.nested(Self::switch),
            "box" | "{" => self.nested(Self::boxed),
            "#" | "pragma" | "@" => self.annotation(),
            _ if word == "const" || TYPES.contains(&word) => self.variable(),
            _ if first.class != Class::Name => first.unexpected("a statement"),
            _ => match UNSUPPORTED.iter().find(|(words, _)| words.contains(&word)) {
                Some((_, what)) => fault(
                    first.offset,
                    format!("`{word}` is not supported: ketboard does not run {what}"),
                ),
                None if self.is_assignment()? => self.assignment(),
                None => self.gate_statement(),
            },
        }
    }

    fn is_assignment(&self) -> Parsed<bool> {
        let mut ahead = self.tokens;
        ahead.take()?;
        Ok(ahead.next.text == "[" || ahead.next.text.ends_with('='))
    }

    fn include(&mut self) -> Parsed {
        self.tokens.take()?;
        let file = self.tokens.take()?;
        if file.class != Class::Quoted {
            return file.unexpected("a file name in quotes");
        }
        let name = &file.text[1..file.text.len() - 1];
        if !STANDARD_INCLUDES.contains(&name) {
            let known = STANDARD_INCLUDES.join(" and ");
            return fault(
                file.offset,
                format!(
                    "cannot include `{}`: only {known} are known, and no file is read; paste its gates into the program",
                    quote(name)
                ),
            );
        }
        self.tokens.expect(";")
    }
}
