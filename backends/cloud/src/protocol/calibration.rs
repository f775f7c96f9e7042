//! Makes a device of whatever figures a provider gives, however many are missing or absurd.

use std::collections::{BTreeMap, BTreeSet};

use ketboard_backends::User;
use ketboard_circuits::{Device, limits};
use serde_json::{Map, Value, json};

use super::error::{ProviderError, ProviderResult};

/// Figures by their names in a device file.
#[derive(Clone, Default)]
pub struct Figures(BTreeMap<&'static str, f64>);

fn is_error(name: &str) -> bool {
    name.ends_with("error") || name.starts_with("misread")
}

/// Even a dead part is right by chance, so a fidelity of 0 only holds the place of a figure.
pub fn is_measured(fidelity: &f64) -> bool {
    *fidelity > 0.0
}

impl Figures {
    /// Keeps a figure, if it is there and makes sense.
    pub fn set(&mut self, name: &'static str, value: Option<f64>) {
        let range = if is_error(name) { 0.0..=1.0 } else { 1e-9..=1e12 };
        if let Some(value) = value
            && range.contains(&value)
        {
            self.0.insert(name, value);
        }
    }

    pub fn set_fidelity(&mut self, name: &'static str, fidelity: Option<f64>) {
        self.set(name, fidelity.filter(is_measured).map(|fidelity| 1.0 - fidelity));
    }

    /// Keeps a time, in the unit that its name ends with.
    pub fn set_seconds(&mut self, name: &'static str, seconds: Option<f64>) {
        let scale = if name.ends_with("_us") { 1e6 } else { 1e9 };
        self.set(name, seconds.map(|seconds| seconds * scale));
    }

    fn to_json(&self) -> Map<String, Value> {
        let is_pair = ["misread_0", "misread_1"].iter().all(|name| self.0.contains_key(name));
        let kept = self.0.iter().filter(|(name, _)| is_pair || !name.starts_with("misread"));
        kept.map(|(name, value)| ((*name).to_owned(), json!(value))).collect()
    }

    /// These figures, and for the others those at `rank` among the working `parts`, from 0 to 1.
    fn filled<'a>(&self, parts: impl Iterator<Item = &'a Self>, rank: f64) -> Self {
        let mut all = BTreeMap::<_, Vec<f64>>::new();
        for (&name, &value) in parts.flat_map(|part| &part.0) {
            if !is_error(name) || value < 0.5 {
                all.entry(name).or_default().push(value);
            }
        }
        let mut figures = self.clone();
        for (name, mut values) in all {
            values.sort_by(f64::total_cmp);
            let place = (values.len() - 1) as f64 * if is_error(name) { rank } else { 0.5 };
            figures.0.entry(name).or_insert(values[place as usize]);
        }
        figures
    }
}

/// A time in seconds, from a value and the name of its unit.
pub fn seconds(value: Option<f64>, unit: &str) -> Option<f64> {
    let scale = match unit.to_lowercase().as_str() {
        "s" | "" => 1.0,
        "ms" => 1e-3,
        "us" | "µs" => 1e-6,
        "ns" => 1e-9,
        _ => return None,
    };
    Some(value? * scale)
}

#[derive(Default)]
pub struct Calibration {
    pub name: String,
    pub description: String,
    pub source: &'static str,
    pub date: Option<String>,
    pub gates: Vec<&'static str>,
    pub tick_ns: Option<f64>,
    /// The qubits that exist. Those between them are marked as broken.
    pub qubits: BTreeMap<usize, Figures>,
    pub positions: BTreeMap<usize, [f64; 2]>,
    pub couplings: BTreeMap<[usize; 2], Figures>,
    pub all_to_all: bool,
    pub every_qubit: Figures,
    pub every_coupling: Figures,
    /// Whether it is a simulator that has no errors to report.
    pub is_perfect: bool,
}

impl Calibration {
    pub fn add_qubits(&mut self, numbers: impl Iterator<Item = usize>) {
        let numbers =
            numbers.take(limits::DEVICE_QUBITS).filter(|&number| number < limits::DEVICE_QUBITS);
        self.qubits.extend(numbers.map(|number| (number, Figures::default())));
    }

    pub fn add_couplings(&mut self, pairs: impl Iterator<Item = [usize; 2]>) {
        self.couplings.extend(pairs.map(|pair| (pair, Figures::default())));
    }

    /// The same device as one whose own compiler chooses the qubits: all alike, and all coupled.
    pub fn averaged(mut self) -> Self {
        self.every_qubit = self.every_qubit.filled(self.qubits.values(), 0.5);
        self.every_coupling = self.every_coupling.filled(self.couplings.values(), 0.5);
        let count = std::mem::take(&mut self.qubits).len().min(limits::ALL_TO_ALL_QUBITS);
        self.add_qubits(0..count);
        Self { couplings: BTreeMap::new(), all_to_all: true, ..self }
    }

    pub fn device(mut self, user: &dyn User) -> ProviderResult<Device> {
        self.couplings
            .retain(|[a, b], _| a != b && [a, b].iter().all(|end| self.qubits.contains_key(end)));
        // A part with no figure of its own gets the worst of the others', so that it does not
        // look perfect and draw the compiler to it.
        let every_qubit = self.every_qubit.filled(self.qubits.values(), 1.0);
        let every_coupling = self.every_coupling.filled(self.couplings.values(), 1.0);
        let known: BTreeSet<_> = every_qubit.0.keys().chain(every_coupling.0.keys()).collect();
        let is_calibrated = known.iter().any(|name| is_error(name));
        if !is_calibrated && !self.is_perfect {
            user.tell(&format!(
                "warning: no calibration came for {}, so its qubits are taken to be perfect",
                self.name
            ));
        }
        let count = self.qubits.last_key_value().map_or(0, |(last, _)| last + 1);
        let qubit = |number: usize| {
            let absent = || Map::from_iter([("readout_error".to_owned(), json!(1.0))]);
            let mut entry = self.qubits.get(&number).map_or_else(absent, Figures::to_json);
            entry.insert("qubit".into(), json!(number));
            if let Some(position) = self.positions.get(&number) {
                entry.insert("position".into(), json!(position));
            }
            entry
        };
        let coupling = |(pair, figures): (&[usize; 2], &Figures)| {
            let mut entry = figures.to_json();
            entry.insert("qubits".into(), json!(pair));
            entry
        };
        let mut couplings: Vec<_> = self.couplings.iter().collect();
        // Of a pair's two directions the first counts, so let that be one with figures.
        couplings.sort_by_key(|(_, figures)| figures.0.is_empty());
        let file = json!({
            "format": 1, "name": self.name, "description": self.description, "source": self.source,
            "date": self.date.unwrap_or_else(|| format!("read on {}", &crate::journal::date(crate::journal::now())[..10])),
            "approximate": self.qubits.values().all(|figures| figures.0.is_empty()) && !self.is_perfect,
            "gates": self.gates, "tick_ns": self.tick_ns.filter(|tick| (0.0..1e12).contains(tick)),
            "qubit_count": count, "all_to_all": self.all_to_all,
            "every_qubit": every_qubit.to_json(), "every_coupling": every_coupling.to_json(),
            "qubits": (0..count).map(qubit).collect::<Vec<_>>(),
            "couplings": couplings.into_iter().map(coupling).collect::<Vec<_>>(),
        });
        serde_json::from_value(file).map_err(|error| {
            ProviderError::malformed(format!("the description of {}: {error}", self.name))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qubit_with_no_figures_is_no_better_than_the_worst_and_a_missing_one_is_broken() {
        let mut calibration = Calibration { gates: vec!["r", "cz"], ..Calibration::default() };
        calibration.add_qubits(1..5);
        for (qubit, error) in [(1, 0.01), (2, 0.03), (3, 1.0), (4, f64::NAN)] {
            calibration.qubits.get_mut(&qubit).unwrap().set("readout_error", Some(error));
        }
        let device = calibration.device(&*ketboard_backends::Terms::default().user).unwrap();
        let errors: Vec<f64> = device.qubits.iter().map(|qubit| qubit.readout_error).collect();
        assert_eq!(errors, [1.0, 0.01, 0.03, 1.0, 0.03]);
    }
}
