//! What a processor offers, and how well. `docs/devices.md` describes the file.

mod file;

use std::sync::{Arc, OnceLock};

pub use file::DeviceError;

use crate::{Applied, Circuit, Kind, Op};

/// A processor's qubits, couplings, native gates and calibration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Device {
    /// Its name.
    pub name: String,
    /// What kind of machine it is.
    pub description: String,
    /// Where the figures come from.
    pub source: String,
    /// When they were true.
    pub date: String,
    /// Whether they are typical figures rather than one calibration.
    pub approximate: bool,
    /// Its native gates, by their names in OpenQASM.
    pub gates: Vec<String>,
    /// The length of its clock tick `dt`, in nanoseconds.
    pub tick_ns: Option<f64>,
    /// Its qubits.
    pub qubits: Vec<Qubit>,
    /// The pairs that two-qubit gates can act on, in the order of their lower qubit.
    pub couplings: Vec<Coupling>,
}

/// One qubit's calibration. Gate errors are average infidelities, as benchmarking reports them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Qubit {
    /// The relaxation time, in microseconds. It may be infinite.
    pub t1_us: f64,
    /// The dephasing time, in microseconds. It may be infinite.
    pub t2_us: f64,
    /// The error of each one-qubit gate but `rz`, which is free.
    pub gate_error: f64,
    /// The length of such a gate.
    pub gate_ns: f64,
    /// The mean chance of a wrong reading.
    pub readout_error: f64,
    /// The chances of misreading a 0, and a 1.
    pub misread: [f64; 2],
    /// The length of a measurement.
    pub readout_ns: f64,
    /// The length of a reset.
    pub reset_ns: f64,
    /// Where to draw it.
    pub position: Option<[f64; 2]>,
}

/// Two coupled qubits. Directed gates take them in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coupling {
    /// The qubits.
    pub qubits: [usize; 2],
    /// The error of the two-qubit gate.
    pub error: f64,
    /// Its length.
    pub gate_ns: f64,
}

/// Providers mark a dead part with an error of 1. From this error on, a part is as good as dead.
const BROKEN: f64 = 0.5;

impl Qubit {
    /// Whether the compiler avoids it.
    pub fn is_broken(&self) -> bool {
        self.gate_error >= BROKEN || self.readout_error >= BROKEN
    }
}

impl Coupling {
    /// Whether the compiler avoids it.
    pub fn is_broken(&self) -> bool {
        self.error >= BROKEN
    }
}

fn unordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

const PROFILES: [(&str, &str); 4] = [
    ("ibm_fez", include_str!("../../devices/ibm_fez.json")),
    ("ibm_brisbane", include_str!("../../devices/ibm_brisbane.json")),
    ("ionq_forte", include_str!("../../devices/ionq_forte.json")),
    ("iqm_garnet", include_str!("../../devices/iqm_garnet.json")),
];

impl Device {
    /// The names of the built-in profiles.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        PROFILES.iter().map(|profile| profile.0)
    }

    /// A built-in profile.
    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static READ: [OnceLock<Arc<Device>>; PROFILES.len()] =
            [const { OnceLock::new() }; PROFILES.len()];
        let index = Self::built_in_names().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(
            READ[index]
                .get_or_init(|| {
                    Arc::new(
                        Self::from_json(PROFILES[index].1).expect("built-in profiles are valid"),
                    )
                })
                .clone(),
        )
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.gates.iter().any(|name| name == kind.name())
    }

    /// The name of its two-qubit gate.
    pub(crate) fn entangler(&self) -> &'static str {
        file::ENTANGLERS
            .into_iter()
            .find(|name| self.gates.iter().any(|own| own == name))
            .unwrap_or("cz")
    }

    /// Whether its two-qubit gate works only one way round.
    pub(crate) fn is_directed(&self) -> bool {
        matches!(self.entangler(), "cx" | "ecr")
    }

    /// The coupling between two qubits, whichever way round it is.
    pub fn coupling(&self, qubits: [usize; 2]) -> Option<&Coupling> {
        let found = self
            .couplings
            .binary_search_by_key(&unordered(qubits), |coupling| unordered(coupling.qubits));
        found.ok().map(|index| &self.couplings[index])
    }

    /// The error and the length in nanoseconds of a gate, if the device has it on those qubits.
    pub fn calibration(&self, gate: &Applied) -> Option<(f64, f64)> {
        let kind = gate.gate.kind();
        match gate.qubits().take(3).collect::<smallvec::SmallVec<[usize; 3]>>()[..] {
            [qubit] if kind == Kind::Id || self.has(kind) => self.qubits.get(qubit).map(|qubit| {
                if kind == Kind::Rz { (0.0, 0.0) } else { (qubit.gate_error, qubit.gate_ns) }
            }),
            [a, b] if gate.name() == self.entangler() => {
                let coupling = self
                    .coupling([a, b])
                    .filter(|coupling| coupling.qubits == [a, b] || !self.is_directed())?;
                Some((coupling.error, coupling.gate_ns))
            }
            _ => None,
        }
    }

    /// Whether the device can run a circuit as it stands, with each index as a physical qubit.
    pub fn fits(&self, circuit: &Circuit) -> bool {
        circuit.ops().all(|op| match op {
            Op::Gate(gate) => self.calibration(gate).is_some(),
            op => op.qubits().iter().all(|&qubit| qubit < self.qubits.len()),
        })
    }

    /// The estimated chance that no gate or reading of a circuit that fits goes wrong.
    pub fn error_free_chance(&self, circuit: &Circuit) -> f64 {
        let error = |op: &Op| match op {
            Op::Gate(gate) => self.calibration(gate).map_or(0.0, |(error, _)| error),
            Op::Measure { qubit, .. } => {
                self.qubits.get(*qubit).map_or(0.0, |qubit| qubit.readout_error)
            }
            _ => 0.0,
        };
        circuit.ops().map(|op| 1.0 - error(op)).product()
    }
}
