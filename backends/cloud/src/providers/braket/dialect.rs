//! Braket's OpenQASM: no include, no barrier, its own names for gates, and no idle qubit.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use ketboard_circuits::{Applied, Circuit, Kind};

use super::capabilities::ProgramAction;
use crate::protocol::{
    error::{ProviderError, ProviderResult},
    measurements,
    reply::List,
};

/// One-qubit gates: Braket's names, and those that our compiler knows them by.
const PULSES: [(&[&str], &[&str]); 3] =
    [(&["prx"], &["r"]), (&["gpi", "gpi2"], &["gpi", "gpi2"]), (&["rz", "rx"], &["rz", "sx", "x"])];
/// Likewise two-qubit gates. XX and MS are the ZZ interaction about another axis.
const ENTANGLERS: [(&str, &str); 5] =
    [("cz", "cz"), ("zz", "rzz"), ("xx", "rzz"), ("ms", "rzz"), ("cnot", "cx")];

pub struct Dialect {
    /// Whether the gates go in a verbatim box, which Braket's compiler leaves alone.
    pub verbatim: bool,
    /// Whether the qubits must be numbered from 0 with no gaps.
    contiguous: bool,
    pulses: (&'static [&'static str], &'static [&'static str]),
    entangler: (&'static str, &'static str),
}

impl Dialect {
    /// The dialect of a device, verbatim if that is `wanted` and possible.
    pub fn of(action: &ProgramAction, native_gates: &List<String>, wanted: bool) -> Self {
        // IonQ, whose gate is GPi, takes a register with no gaps, whatever Braket says of it.
        let contiguous =
            *action.requires_contiguous_qubit_indices || native_gates.has_in_any_case("gpi");
        if wanted
            && action.supported_pragmas.has_in_any_case("verbatim")
            && let Some(dialect) = Self::with_gates(native_gates, true, contiguous)
        {
            return dialect;
        }
        let supported = &action.supported_operations;
        let has_usual_gates =
            ["rz", "rx", "cnot"].iter().all(|name| supported.has_in_any_case(name));
        if !has_usual_gates && let Some(dialect) = Self::with_gates(supported, false, contiguous) {
            return dialect;
        }
        Self { verbatim: false, contiguous: true, pulses: PULSES[2], entangler: ENTANGLERS[4] }
    }

    fn with_gates(gates: &List<String>, verbatim: bool, contiguous: bool) -> Option<Self> {
        let has = |name: &&str| gates.has_in_any_case(name);
        let pulses = *PULSES.iter().find(|(needed, _)| needed.iter().all(has))?;
        // Without a gate for Z rotations, they must pass through the two-qubit gate.
        let is_usable = |entangler: &&(&str, &str)| {
            has(&entangler.0) && (entangler.1 != "cx" || pulses.1[0] == "rz" && !verbatim)
        };
        Some(Self { verbatim, contiguous, pulses, entangler: *ENTANGLERS.iter().find(is_usable)? })
    }

    /// The gates to compile to.
    pub fn gates(&self) -> Vec<&'static str> {
        self.pulses.1.iter().copied().chain([self.entangler.1]).collect()
    }

    fn qubit(&self, qubit: usize) -> String {
        if self.verbatim { format!("${qubit}") } else { format!("q[{qubit}]") }
    }

    fn line(&self, name: &str, angles: &[f64], qubits: &[usize]) -> String {
        let angles: Vec<String> = angles
            .iter()
            .map(
                |angle| {
                    if angle.fract() == 0.0 { format!("{angle:.1}") } else { angle.to_string() }
                },
            )
            .collect();
        let angles =
            if angles.is_empty() { String::new() } else { format!("({})", angles.join(", ")) };
        let qubits: Vec<String> = qubits.iter().map(|&qubit| self.qubit(qubit)).collect();
        format!("{name}{angles} {};\n", qubits.join(", "))
    }

    /// The same rotation with its angle from 0 to π and its phase from 0 to 2π, as AQT takes it.
    fn prx(&self, angle: f64, phase: f64, qubits: &[usize]) -> String {
        let angle = angle.rem_euclid(TAU);
        let (angle, phase) = if angle > PI { (TAU - angle, phase + PI) } else { (angle, phase) };
        self.line("prx", &[angle, phase.rem_euclid(TAU)], qubits)
    }

    /// A quarter turn about Y, one way or the other.
    fn quarter_turn(&self, qubit: usize, sign: f64) -> String {
        let turn = sign * FRAC_PI_2;
        let at = &[qubit];
        match self.pulses.0[0] {
            "prx" => self.prx(FRAC_PI_2, turn, at),
            "gpi" => self.line("gpi2", &[turn], at),
            _ => [("rz", -turn), ("rx", FRAC_PI_2), ("rz", turn)]
                .map(|(name, angle)| self.line(name, &[angle], at))
                .concat(),
        }
    }

    fn gate(&self, gate: &Applied) -> ProviderResult<String> {
        let qubits: Vec<usize> = gate.qubits().collect();
        let angles = gate.gate.angles();
        Ok(match (gate.gate.kind(), qubits.len(), self.entangler.0) {
            (Kind::Rzz, _, name @ ("xx" | "ms")) => {
                let turns = |sign| {
                    qubits.iter().map(|&qubit| self.quarter_turn(qubit, sign)).collect::<String>()
                };
                let phases: &[f64] = if name == "ms" { &[0.0, 0.0] } else { &[] };
                turns(1.0) + &self.line(name, &[phases, angles].concat(), &qubits) + &turns(-1.0)
            }
            (_, 2, name) => self.line(name, angles, &qubits),
            (Kind::R, ..) if let &[angle, phase] = angles => self.prx(angle, phase, &qubits),
            (Kind::Gpi | Kind::Gpi2 | Kind::Rz, ..) => self.line(&gate.name(), angles, &qubits),
            (Kind::Sx, ..) => self.line("rx", &[FRAC_PI_2], &qubits),
            (Kind::X, ..) => self.line("rx", &[PI], &qubits),
            _ => {
                return Err(ProviderError::unsupported(format!(
                    "this device has no gate `{}`",
                    gate.name()
                )));
            }
        })
    }

    /// Braket may drop a qubit that has no gate, and renumber the others.
    fn identity(&self, qubit: usize) -> String {
        match self.pulses.0[0] {
            "prx" => self.line("prx", &[0.0, 0.0], &[qubit]),
            "gpi" => self.line("gpi", &[0.0], &[qubit]).repeat(2),
            _ => self.line("rz", &[0.0], &[qubit]),
        }
    }

    pub fn write(&self, circuit: &Circuit) -> ProviderResult<String> {
        let circuit = numbered(circuit, self.verbatim);
        let gates = measurements::gates(&circuit, "Braket")?;
        let mut qubits = circuit.active_qubits();
        if self.contiguous {
            qubits = (0..qubits.last().map_or(0, |last| last + 1)).collect();
        }
        let idle = qubits
            .iter()
            .filter(|&&qubit| gates.iter().all(|gate| gate.qubits().all(|own| own != qubit)));
        let body = idle
            .map(|&qubit| Ok(self.identity(qubit)))
            .chain(gates.iter().map(|gate| self.gate(gate)))
            .collect::<ProviderResult<String>>()?;
        let size = qubits.len();
        let body = if self.verbatim {
            format!("#pragma braket verbatim\nbox {{\n{body}}}\n")
        } else {
            format!("qubit[{size}] q;\n{body}")
        };
        // Some devices must read every qubit that is used, so all are read.
        let readings: String = qubits
            .iter()
            .enumerate()
            .map(|(bit, &qubit)| format!("b[{bit}] = measure {};\n", self.qubit(qubit)))
            .collect();
        Ok(format!("OPENQASM 3.0;\nbit[{size}] b;\n{body}{readings}"))
    }
}

/// A circuit with its qubits numbered as they are sent, and so as the results name them.
pub fn numbered(circuit: &Circuit, verbatim: bool) -> Circuit {
    if verbatim { circuit.clone() } else { circuit.without_idle_qubits() }
}
