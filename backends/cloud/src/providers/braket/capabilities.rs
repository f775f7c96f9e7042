//! The qubits, couplings and figures in a Braket device's capabilities.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::{
    protocol::{
        calibration::{Calibration, Figures, is_measured, seconds},
        error::ProviderResult,
        reply::{Amount, Lenient, List, Optional, Text, missing},
    },
    providers::ionq::Characterization,
};

#[derive(Default, Deserialize)]
pub struct Capabilities {
    pub action: Lenient<Actions>,
    pub paradigm: Lenient<Paradigm>,
    pub service: Lenient<ServiceProperties>,
    standardized: Lenient<Standardized>,
    /// Each maker has its own form. Only IonQ's is read.
    provider: Lenient<Characterization>,
}

#[derive(Default, Deserialize)]
pub struct Actions {
    #[serde(rename = "braket.ir.openqasm.program")]
    pub program: Option<Lenient<ProgramAction>>,
    #[serde(rename = "braket.ir.openqasm.program_set")]
    pub program_set: Lenient<ProgramSetAction>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProgramAction {
    pub supported_operations: List<String>,
    pub supported_pragmas: List<String>,
    pub requires_contiguous_qubit_indices: Lenient<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProgramSetAction {
    pub maximum_executables: Optional<usize>,
    pub maximum_total_shots: Optional<usize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paradigm {
    qubit_count: Optional<usize>,
    pub native_gate_set: List<String>,
    connectivity: Lenient<Connectivity>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connectivity {
    /// Each qubit's neighbours, as numbers or as strings.
    connectivity_graph: Lenient<BTreeMap<String, Lenient<Vec<Value>>>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceProperties {
    updated_at: Optional<String>,
    /// The least and the most.
    pub shots_range: List<Option<usize>>,
    pub device_cost: Lenient<DeviceCost>,
    pub execution_windows: List<ExecutionWindow>,
}

#[derive(Default, Deserialize)]
pub struct DeviceCost {
    pub price: Amount,
    pub unit: Text,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecutionWindow {
    pub execution_day: Text,
    pub window_start_hour: Text,
    pub window_end_hour: Text,
}

/// It has figures for each qubit and pair or, in version 3, for the whole device.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Standardized {
    one_qubit_properties: Lenient<BTreeMap<String, Lenient<QubitProperties>>>,
    two_qubit_properties: Lenient<BTreeMap<String, Lenient<PairProperties>>>,
    #[serde(flatten)]
    every_qubit: QubitProperties,
    single_qubit_fidelity: List<Fidelity>,
    readout_fidelity: List<Fidelity>,
    two_qubit_gate_fidelity: List<Fidelity>,
    single_qubit_gate_duration: Lenient<Time>,
    readout_duration: Lenient<Time>,
    two_qubit_gate_duration: Lenient<Time>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct QubitProperties {
    #[serde(rename = "T1")]
    t1: Lenient<Time>,
    #[serde(rename = "T2")]
    t2: Lenient<Time>,
    one_qubit_fidelity: List<Fidelity>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PairProperties {
    two_qubit_gate_fidelity: List<Fidelity>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fidelity {
    fidelity: Optional<f64>,
    fidelity_type: Lenient<FidelityType>,
    gate_name: Text,
}

impl Fidelity {
    fn measured(&self) -> Option<f64> {
        self.fidelity.filter(is_measured)
    }
}

#[derive(Default, Deserialize)]
struct FidelityType {
    name: Text,
}

#[derive(Default, Deserialize)]
struct Time {
    value: Optional<f64>,
    unit: Text,
}

impl Time {
    fn seconds(&self) -> Option<f64> {
        seconds(*self.value, &self.unit)
    }
}

impl QubitProperties {
    fn figure(&self, name: &str) -> Option<f64> {
        *self.one_qubit_fidelity.iter().find(|entry| *entry.fidelity_type.name == name)?.fidelity
    }

    /// The first of these types of fidelity that was measured.
    fn fidelity(&self, types: &[&str]) -> Option<f64> {
        types.iter().filter_map(|name| self.figure(name)).find(is_measured)
    }

    fn add_to(&self, figures: &mut Figures) {
        let benchmarks = ["SIMULTANEOUS_RANDOMIZED_BENCHMARKING", "RANDOMIZED_BENCHMARKING"];
        figures.set_seconds("t1_us", self.t1.seconds());
        figures.set_seconds("t2_us", self.t2.seconds());
        figures.set_fidelity("gate_error", self.fidelity(&benchmarks));
        figures.set_fidelity("readout_error", self.fidelity(&["READOUT"]));
        // These two are listed as fidelities, but are the chances of an error.
        let misread_0 = self.figure("READOUT_ERROR_0_TO_1");
        let misread_1 = self.figure("READOUT_ERROR_1_TO_0");
        if misread_0 != Some(0.0) || misread_1 != Some(0.0) {
            figures.set("misread_0", misread_0);
            figures.set("misread_1", misread_1);
        }
    }
}

impl Standardized {
    /// That of CZ, or else of the first gate that has one.
    fn pair_fidelity(&self, a: usize, b: usize) -> Option<f64> {
        let pairs = &self.two_qubit_properties;
        let pair = pairs.get(&format!("{a}-{b}")).or(pairs.get(&format!("{b}-{a}")))?;
        let gates = &pair.two_qubit_gate_fidelity;
        let czs = gates.iter().filter(|gate| gate.gate_name.eq_ignore_ascii_case("cz"));
        czs.chain(gates.iter()).find_map(|gate| gate.measured())
    }

    fn add_figures_to(&self, calibration: &mut Calibration) {
        let Calibration { every_qubit, every_coupling, qubits, couplings, .. } = calibration;
        let first = |list: &List<Fidelity>| list.iter().find_map(|entry| entry.measured());
        self.every_qubit.add_to(every_qubit);
        every_qubit.set_fidelity("gate_error", first(&self.single_qubit_fidelity));
        every_qubit.set_fidelity("readout_error", first(&self.readout_fidelity));
        every_qubit.set_seconds("gate_ns", self.single_qubit_gate_duration.seconds());
        every_qubit.set_seconds("readout_ns", self.readout_duration.seconds());
        every_coupling.set_fidelity("error", first(&self.two_qubit_gate_fidelity));
        every_coupling.set_seconds("gate_ns", self.two_qubit_gate_duration.seconds());
        for (number, figures) in qubits {
            if let Some(properties) = self.one_qubit_properties.get(&number.to_string()) {
                properties.add_to(figures);
            }
        }
        for (&[a, b], figures) in couplings {
            figures.set_fidelity("error", self.pair_fidelity(a, b));
        }
    }
}

fn qubit_number(label: &Value) -> Option<usize> {
    match label {
        Value::String(digits) => digits.parse().ok(),
        number => number.as_u64()?.try_into().ok(),
    }
}

impl Capabilities {
    /// Qubits keep Braket's numbers, which may start at 1 and have gaps.
    pub fn calibration(&self, name: &str) -> ProviderResult<Calibration> {
        let size = self.paradigm.qubit_count.ok_or_else(|| missing("the device's size"))?;
        let mut calibration = Calibration {
            name: name.into(),
            description: "a device on Amazon Braket".into(),
            source: "the device's capabilities on Amazon Braket",
            date: self.service.updated_at.0.clone(),
            ..Calibration::default()
        };
        for (from, neighbours) in self.paradigm.connectivity.connectivity_graph.iter() {
            let pair = |to| Some([from.parse().ok()?, qubit_number(to)?]);
            calibration.add_couplings(neighbours.iter().filter_map(pair));
        }
        let coupled: BTreeSet<usize> = calibration.couplings.keys().flatten().copied().collect();
        if coupled.is_empty() {
            calibration.all_to_all = true;
            calibration.add_qubits(0..size);
        } else {
            calibration.add_qubits(coupled.into_iter());
        }
        self.provider.add_figures_to(&mut calibration);
        self.standardized.add_figures_to(&mut calibration);
        Ok(calibration)
    }
}
