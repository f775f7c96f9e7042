//! Writes circuits as conservative OpenQASM, which Qiskit or Braket loads with its default settings.

use std::{collections::BTreeSet, ops::Range};

use ketboard_support::text::plain;

use super::{Version, braket};
use crate::{
    Applied, Branch, Circuit, Duration, Instruction, InvalidCircuit, Kind, Op,
    expr::{Expr, Value},
    gate::fraction_of_pi,
    synthesis::elementary,
};

/// Why a circuit cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unwritable {
    /// The circuit makes no sense.
    #[error(transparent)]
    Invalid(#[from] InvalidCircuit),
    /// It holds something that OpenQASM 2 has no way to say.
    #[error("OpenQASM 2 cannot express {0}; use OpenQASM 3")]
    NeedsVersionThree(&'static str),
    /// Likewise for Braket.
    #[error("Braket's OpenQASM cannot express {0}; use OpenQASM 3")]
    NotInBraket(&'static str),
}

/// The program for a circuit, with its labels as comments. Version 3 can express any
/// valid circuit.
pub fn write(circuit: &Circuit, version: Version) -> Result<String, Unwritable> {
    circuit.validate()?;
    let mut writer = Writer {
        circuit,
        version,
        registers: circuit.named_registers(),
        defined: Vec::new(),
        body: String::new(),
        step: None,
    };
    if circuit.phase != 0.0 && version == Version::Three {
        writer.line("", &format!("gphase({});", number(circuit.phase)));
    }
    if version == Version::Braket {
        writer.braket_body()?;
    } else {
        writer.block(&circuit.instructions, "")?;
    }
    Ok(writer.header() + &writer.body)
}

struct Writer<'a> {
    circuit: &'a Circuit,
    version: Version,
    registers: Vec<(String, Range<usize>)>,
    /// The gates used so far that the standard include lacks.
    defined: Vec<Kind>,
    body: String,
    step: Option<usize>,
}

/// Plain decimals that read back to the same double; some readers know no exponents.
pub fn number(angle: f64) -> String {
    fraction_of_pi(angle, "pi", "*").unwrap_or_else(|| {
        if angle.fract() == 0.0 { format!("{angle:.1}") } else { angle.to_string() }
    })
}

/// The statement that defines a gate for other readers. It is empty if all of them know the gate.
#[doc(hidden)]
pub fn definition(kind: Kind) -> String {
    let row = kind.row();
    if row.definition.is_empty() {
        return String::new();
    }
    let angles =
        if row.angles.is_empty() { String::new() } else { format!("({})", row.angles.join(", ")) };
    format!("gate {}{angles} {} {{ {} }}", row.name, ["a", "a, b"][row.qubits - 1], row.definition)
}

impl Writer<'_> {
    fn header(&self) -> String {
        let circuit = self.circuit;
        let mut lines: Vec<String> = match self.version {
            Version::Two => vec!["OPENQASM 2.0;".into(), "include \"qelib1.inc\";".into()],
            Version::Three => vec!["OPENQASM 3.0;".into(), "include \"stdgates.inc\";".into()],
            Version::Braket => vec!["OPENQASM 3.0;".into()],
        };
        if !circuit.title.is_empty() {
            lines.push(format!("// {}", plain(&circuit.title)));
        }
        lines.extend(self.defined.iter().map(|&kind| definition(kind)));
        let mut declare = |old: &str, new: &str, name: &str, size: usize| {
            lines.push(match self.version {
                Version::Two => format!("{old} {name}[{size}];"),
                _ => format!("{new}[{size}] {name};"),
            });
        };
        if !(circuit.qubits.is_empty() || circuit.physical && self.version != Version::Two) {
            declare("qreg", "qubit", "q", circuit.qubits.len());
        }
        for (name, range) in &self.registers {
            declare("creg", "bit", name, range.len());
        }
        let labels = circuit
            .qubits
            .iter()
            .enumerate()
            .filter(|(qubit, label)| !label.is_empty() && **label != self.qubit(*qubit));
        lines.extend(
            labels.map(|(qubit, label)| format!("// {}: {}", self.qubit(qubit), plain(label))),
        );
        lines.join("\n") + "\n"
    }

    fn qubit(&self, qubit: usize) -> String {
        if self.circuit.physical && self.version != Version::Two {
            format!("${qubit}")
        } else {
            format!("q[{qubit}]")
        }
    }

    fn qubits(&self, qubits: impl Iterator<Item = usize>) -> String {
        qubits.map(|qubit| self.qubit(qubit)).collect::<Vec<_>>().join(", ")
    }

    fn register_of(&self, bit: usize) -> Option<&(String, Range<usize>)> {
        self.registers.get(self.registers.partition_point(|(_, range)| range.end <= bit))
    }

    /// The name of one bit or of a whole register.
    fn bits(&self, bits: &Range<usize>) -> String {
        match self.register_of(bits.start) {
            Some((name, register)) if bits.len() == 1 => {
                format!("{name}[{}]", bits.start - register.start)
            }
            Some((name, _)) => name.clone(),
            None => "0".to_owned(),
        }
    }

    fn line(&mut self, prefix: &str, text: &str) {
        self.body.extend([prefix, text, "\n"]);
    }

    /// Each line starts with `prefix`: an indent, or in version 2 an `if`.
    fn block(&mut self, block: &[Instruction], prefix: &str) -> Result<(), Unwritable> {
        for instruction in block {
            if instruction.step != self.step || self.body.is_empty() {
                self.step = instruction.step;
                self.line("", "");
                if let Some(step) = instruction.step.and_then(|step| self.circuit.steps.get(step)) {
                    self.line("// ", &plain(&step.to_string()));
                }
            }
            match (&instruction.op, self.version) {
                (Op::Gate(gate), _) => self.gate(gate, prefix),
                (&Op::Measure { qubit, bit }, version) => {
                    let label = &self.circuit.bits[bit];
                    let qubit = self.qubit(qubit);
                    let bit = self.bits(&(bit..bit + 1));
                    let comment = if label.is_empty() || *label == bit {
                        String::new()
                    } else {
                        format!(" // {}", plain(label))
                    };
                    let statement = match version {
                        Version::Two => format!("measure {qubit} -> {bit};"),
                        _ => format!("{bit} = measure {qubit};"),
                    };
                    self.line(prefix, &(statement + &comment));
                }
                (Op::Reset(qubit), _) => {
                    self.line(prefix, &format!("reset {};", self.qubit(*qubit)))
                }
                (Op::Fence(_), Version::Braket) => {}
                (Op::Delay(..), Version::Braket) => return Err(Unwritable::NotInBraket("a delay")),
                (Op::Fence(qubits), version) => {
                    let prefix = if version == Version::Two { "" } else { prefix };
                    self.line(prefix, &format!("barrier {};", self.qubits(qubits.iter().copied())));
                }
                (Op::Delay(..), Version::Two) => {
                    return Err(Unwritable::NeedsVersionThree("a delay"));
                }
                (Op::Delay(qubit, duration), Version::Three) => {
                    let duration = match duration {
                        Duration::Seconds(seconds) => format!("{seconds}s"),
                        Duration::Ticks(ticks) => format!("{ticks}dt"),
                    };
                    self.line(prefix, &format!("delay[{duration}] {};", self.qubit(*qubit)));
                }
                (Op::If(branch), Version::Two) => self.old_branch(branch, prefix)?,
                (Op::If(branch), _) => {
                    let indent = format!("{prefix}  ");
                    self.line(
                        prefix,
                        &format!("if ({}) {{", branch.condition.0.text(&|bits| self.bits(bits))),
                    );
                    self.block(&branch.then, &indent)?;
                    if !branch.otherwise.is_empty() {
                        self.line(prefix, "} else {");
                        self.block(&branch.otherwise, &indent)?;
                    }
                    self.line(prefix, "}");
                }
            }
        }
        Ok(())
    }

    /// Braket drops a qubit that has no gate. It leaves a device's own gates alone only inside a
    /// verbatim box, which the last measurements must follow.
    fn braket_body(&mut self) -> Result<(), Unwritable> {
        let circuit = self.circuit;
        let is_measurement = |own: &&Instruction| matches!(own.op, Op::Measure { .. });
        let last = circuit.instructions.iter().rev().take_while(is_measurement).count();
        let (body, readings) = circuit.instructions.split_at(circuit.instructions.len() - last);
        let busy = BTreeSet::from_iter(circuit.gates().flat_map(Applied::qubits));
        let qubits = if circuit.physical {
            circuit.active_qubits()
        } else {
            (0..circuit.qubits.len()).collect()
        };
        for qubit in qubits.into_iter().filter(|qubit| !busy.contains(qubit)) {
            self.line("", &format!("i {};", self.qubit(qubit)));
        }
        if circuit.physical && !busy.is_empty() {
            self.line("", "#pragma braket verbatim\nbox {");
            self.block(body, "")?;
            self.line("", "}");
        } else {
            self.block(body, "")?;
        }
        self.block(readings, "")
    }

    /// Version 2 tests a whole register against a number, afresh for each statement.
    fn old_branch(&mut self, branch: &Branch, prefix: &str) -> Result<(), Unwritable> {
        let measures = branch.then.iter().any(|inner| matches!(inner.op, Op::Measure { .. }));
        let simple = prefix.is_empty()
            && branch.otherwise.is_empty()
            && !(measures && branch.then.len() > 1);
        if simple
            && let Expr::Binary("==", sides) = &branch.condition.0
            && let [Expr::Bits(bits), Expr::Constant(Value::Whole(value @ 0..))] = &**sides
            && let Some((name, _)) =
                self.register_of(bits.start).filter(|(_, register)| register == bits)
        {
            return self.block(&branch.then, &format!("if ({name} == {value}) "));
        }
        Err(Unwritable::NeedsVersionThree("this `if`"))
    }

    /// The name of a gate in the standard include, or in our own definitions.
    fn standard_name(&mut self, gate: &Applied) -> Option<String> {
        use Kind::*;
        let kind = gate.gate.kind();
        let old = self.version == Version::Two;
        let name = match (gate.controls.len(), kind) {
            _ if gate.controls.iter().any(|control| !control.on) => return None,
            (0, U) if old => "u3".to_owned(),
            (0, P) if old => "u1".to_owned(),
            (1, P) if old => "cu1".to_owned(),
            (0, _) | (1, X | Y | Z | H | Rz) | (2, X) => gate.name(),
            (1, P | Rx | Ry | Swap) if !old => gate.name(),
            _ => return None,
        };
        self.define(kind);
        Some(name)
    }

    fn define(&mut self, kind: Kind) {
        let included = self.version == Version::Three && matches!(kind, Kind::Sx | Kind::Swap);
        if !(included || kind.row().definition.is_empty() || self.defined.contains(&kind)) {
            self.defined.push(kind);
        }
    }

    fn gate(&mut self, gate: &Applied, prefix: &str) {
        if self.version == Version::Braket {
            let Some(calls) = braket::spelling(gate) else { return self.decomposed(gate, prefix) };
            return calls.iter().for_each(|(name, angles)| self.call(prefix, name, angles, gate));
        }
        let name = match (self.standard_name(gate), self.version) {
            (Some(name), _) => name,
            (None, Version::Two) => return self.decomposed(gate, prefix),
            (None, _) => {
                self.define(gate.gate.kind());
                let modifiers = gate.controls.chunk_by(|a, b| a.on == b.on).map(|run| {
                    let count =
                        if run.len() == 1 { String::new() } else { format!("({})", run.len()) };
                    format!("{}{count} @ ", if run[0].on { "ctrl" } else { "negctrl" })
                });
                modifiers.collect::<String>() + gate.gate.kind().name()
            }
        };
        self.call(prefix, &name, gate.gate.angles(), gate);
    }

    fn decomposed(&mut self, gate: &Applied, prefix: &str) {
        for part in elementary(gate) {
            self.gate(&part, prefix);
        }
    }

    fn call(&mut self, prefix: &str, name: &str, angles: &[f64], gate: &Applied) {
        let angles: Vec<String> = angles.iter().map(|&angle| number(angle)).collect();
        let angles =
            if angles.is_empty() { String::new() } else { format!("({})", angles.join(", ")) };
        self.line(prefix, &format!("{name}{angles} {};", self.qubits(gate.qubits())));
    }
}
