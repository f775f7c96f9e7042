//! Reads and writes device files, format 1.

use ketboard_support::{
    json,
    text::{plain, quote},
};
use serde::{Deserialize, Serialize};

use super::{Coupling, Device, Qubit, unordered};
use crate::limits;

const FORMAT: u64 = 1;
pub const ENTANGLERS: [&str; 4] = ["cz", "cx", "ecr", "rzz"];
const PULSES: [&[&str]; 3] = [&["rz", "sx", "x"], &["r"], &["gpi", "gpi2"]];

/// A device file that cannot be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(String);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a device description")]
struct File {
    format: u64,
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    source: String,
    #[serde(default)]
    date: String,
    #[serde(default)]
    approximate: bool,
    gates: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tick_ns: Option<f64>,
    qubit_count: usize,
    #[serde(default, skip_serializing)]
    every_qubit: QubitEntry,
    #[serde(default)]
    qubits: Vec<QubitEntry>,
    #[serde(default, skip_serializing)]
    all_to_all: bool,
    #[serde(default, skip_serializing)]
    every_coupling: CouplingEntry,
    #[serde(default)]
    couplings: Vec<CouplingEntry>,
}

/// A figure that is left out is perfect, but a `null` is more likely a figure that was lost.
fn not_null<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

macro_rules! entry {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(Clone, Copy, Default, Deserialize, Serialize)]
        #[serde(deny_unknown_fields, expecting = "an object of figures")]
        struct $name {
            $(
                #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
                $field: Option<$type>,
            )*
        }

        impl $name {
            fn or(self, defaults: Self) -> Self {
                Self { $($field: self.$field.or(defaults.$field),)* }
            }
        }
    };
}

entry!(QubitEntry {
    qubit: usize,
    t1_us: f64,
    t2_us: f64,
    gate_error: f64,
    gate_ns: f64,
    readout_error: f64,
    misread_0: f64,
    misread_1: f64,
    readout_ns: f64,
    reset_ns: f64,
    position: [f64; 2]
});
entry!(CouplingEntry { qubits: [usize; 2], error: f64, gate_ns: f64 });

fn chance(name: &str, value: Option<f64>) -> Result<f64, String> {
    let value = value.unwrap_or(0.0);
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(format!("`{name}` must be from 0 to 1, not {value}"))
    }
}

fn length(name: &str, value: Option<f64>) -> Result<f64, String> {
    let value = value.unwrap_or(0.0);
    if (0.0..=1e12).contains(&value) {
        Ok(value)
    } else {
        Err(format!("`{name}` must be from 0 to 1e12, not {value}"))
    }
}

fn lifetime(name: &str, value: Option<f64>) -> Result<f64, String> {
    let value = value.unwrap_or(f64::INFINITY);
    if value > 0.0 { Ok(value) } else { Err(format!("`{name}` must be above 0, not {value}")) }
}

impl QubitEntry {
    fn qubit(self) -> Result<Qubit, String> {
        let mean = self.misread_0.zip(self.misread_1).map(|(zero, one)| (zero + one) / 2.0);
        let misread = [chance("misread_0", self.misread_0)?, chance("misread_1", self.misread_1)?];
        let readout_error = chance("readout_error", self.readout_error.or(mean))?;
        if self.misread_0.is_some() != self.misread_1.is_some() {
            return Err("`misread_0` and `misread_1` must be given together".into());
        }
        Ok(Qubit {
            t1_us: lifetime("t1_us", self.t1_us)?,
            t2_us: lifetime("t2_us", self.t2_us)?,
            gate_error: chance("gate_error", self.gate_error)?,
            gate_ns: length("gate_ns", self.gate_ns)?,
            readout_error,
            misread: if mean.is_some() { misread } else { [readout_error; 2] },
            readout_ns: length("readout_ns", self.readout_ns)?,
            reset_ns: length("reset_ns", self.reset_ns)?,
            position: self.position,
        })
    }
}

impl File {
    fn gates(&self) -> Result<Vec<String>, String> {
        let mut gates: Vec<String> =
            self.gates.iter().map(|name| name.trim().to_lowercase()).collect();
        gates.retain(|name| {
            !["id", "measure", "reset", "delay", "barrier"].contains(&name.as_str())
        });
        let is = |set: &[&str], entangler: &str| {
            gates.len() == set.len() + 1
                && set.iter().chain([&entangler]).all(|name| gates.iter().any(|own| own == name))
        };
        // Without `rz`, Z rotations must pass through the two-qubit gate.
        let usable = |set: &[&str]| {
            ENTANGLERS
                .into_iter()
                .any(|entangler| is(set, entangler) && (set[0] == "rz" || entangler.ends_with('z')))
        };
        if PULSES.into_iter().any(usable) {
            return Ok(gates);
        }
        Err(format!(
            "`gates` must be rz, sx and x with one of cz, cx, ecr and rzz; or r, or gpi and gpi2, with cz or rzz; not `{}`",
            quote(&self.gates.join(", "))
        ))
    }

    fn qubits(&self) -> Result<Vec<Qubit>, String> {
        let count = self.qubit_count;
        if !(1..=limits::DEVICE_QUBITS).contains(&count) {
            return Err(format!(
                "`qubit_count` must be from 1 to {}, not {count}",
                limits::DEVICE_QUBITS
            ));
        }
        let mut entries = vec![None; count];
        for entry in &self.qubits {
            let index = entry.qubit.ok_or("each entry of `qubits` needs its number, as `qubit`")?;
            let slot = entries
                .get_mut(index)
                .ok_or_else(|| format!("qubit {index} is listed, but `qubit_count` is {count}"))?;
            if slot.replace(*entry).is_some() {
                return Err(format!("qubit {index} is listed twice"));
            }
        }
        let qubit = |(index, entry): (usize, Option<QubitEntry>)| {
            let own = entry.unwrap_or_default();
            let mut defaults = self.every_qubit;
            // A qubit's own readout figures replace the common ones of either kind.
            if own.readout_error.or(own.misread_0).is_some() {
                defaults.readout_error = None;
                defaults.misread_0 = None;
                defaults.misread_1 = None;
            }
            own.or(defaults).qubit().map_err(|cause| format!("qubit {index}: {cause}"))
        };
        entries.into_iter().enumerate().map(qubit).collect()
    }

    fn couplings(&self) -> Result<Vec<Coupling>, String> {
        let count = self.qubit_count;
        if self.all_to_all && count > limits::ALL_TO_ALL_QUBITS {
            return Err(format!(
                "`all_to_all` is for at most {} qubits",
                limits::ALL_TO_ALL_QUBITS
            ));
        }
        let pairs =
            (0..count * usize::from(self.all_to_all)).flat_map(|b| (0..b).map(move |a| [a, b]));
        let entries = self.couplings.iter().copied().chain(
            pairs.map(|qubits| CouplingEntry { qubits: Some(qubits), ..CouplingEntry::default() }),
        );
        let coupling = |entry: CouplingEntry| {
            let qubits @ [a, b] =
                entry.qubits.ok_or("each entry of `couplings` needs its two `qubits`")?;
            let entry = entry.or(self.every_coupling);
            let named = |cause: String| format!("coupling {a}-{b}: {cause}");
            if a == b || a.max(b) >= count {
                return Err(named(format!("it needs two different qubits below {count}")));
            }
            Ok(Coupling {
                qubits,
                error: chance("error", entry.error).map_err(named)?,
                gate_ns: length("gate_ns", entry.gate_ns).map_err(named)?,
            })
        };
        let mut couplings = entries.map(coupling).collect::<Result<Vec<_>, String>>()?;
        // Coupling maps often list both directions. The first mention counts.
        couplings.sort_by_key(|coupling| unordered(coupling.qubits));
        couplings.dedup_by_key(|coupling| unordered(coupling.qubits));
        Ok(couplings)
    }

    fn device(self) -> Result<Device, String> {
        Ok(Device {
            gates: self.gates()?,
            qubits: self.qubits()?,
            couplings: self.couplings()?,
            tick_ns: self.tick_ns.map(|tick| length("tick_ns", Some(tick))).transpose()?,
            name: quote(&self.name),
            description: plain(&self.description),
            source: plain(&self.source),
            date: quote(&self.date),
            approximate: self.approximate,
        })
    }
}

impl Device {
    /// Reads a device file.
    pub fn from_json(text: &str) -> Result<Self, DeviceError> {
        json::read_format::<File>(text, "device file", FORMAT)
            .and_then(File::device)
            .map_err(DeviceError)
    }
}

/// A device is written as its file, with every figure spelt out.
impl Serialize for Device {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let qubit = |(index, qubit): (usize, &Qubit)| QubitEntry {
            qubit: Some(index),
            t1_us: Some(qubit.t1_us).filter(|time| time.is_finite()),
            t2_us: Some(qubit.t2_us).filter(|time| time.is_finite()),
            gate_error: Some(qubit.gate_error),
            gate_ns: Some(qubit.gate_ns),
            readout_error: Some(qubit.readout_error),
            misread_0: Some(qubit.misread[0]),
            misread_1: Some(qubit.misread[1]),
            readout_ns: Some(qubit.readout_ns),
            reset_ns: Some(qubit.reset_ns),
            position: qubit.position,
        };
        let coupling = |coupling: &Coupling| CouplingEntry {
            qubits: Some(coupling.qubits),
            error: Some(coupling.error),
            gate_ns: Some(coupling.gate_ns),
        };
        File {
            format: FORMAT,
            name: self.name.clone(),
            description: self.description.clone(),
            source: self.source.clone(),
            date: self.date.clone(),
            approximate: self.approximate,
            gates: self.gates.clone(),
            tick_ns: self.tick_ns,
            qubit_count: self.qubits.len(),
            every_qubit: QubitEntry::default(),
            qubits: self.qubits.iter().enumerate().map(qubit).collect(),
            all_to_all: false,
            every_coupling: CouplingEntry::default(),
            couplings: self.couplings.iter().map(coupling).collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Device {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        File::deserialize(deserializer)?.device().map_err(serde::de::Error::custom)
    }
}
