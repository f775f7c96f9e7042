//! IBM's configuration and properties as a device.

use serde::Deserialize;

use crate::protocol::{
    calibration::{Calibration, Figures, seconds},
    error::{ProviderError, ProviderResult},
    reply::{Amount, Lenient, Limit, List, Optional, Text, missing},
};

#[derive(Default, Deserialize)]
pub struct Configuration {
    n_qubits: Optional<usize>,
    basis_gates: List<String>,
    coupling_map: Option<List<Option<[usize; 2]>>>,
    coords: List<Option<[f64; 2]>>,
    dt: Optional<f64>,
    processor_type: Lenient<ProcessorType>,
    pub simulator: Lenient<bool>,
    /// The rest between shots, in microseconds.
    pub default_rep_delay: Amount,
    pub max_shots: Limit,
    pub max_experiments: Limit,
    pub supported_instructions: List<String>,
}

#[derive(Default, Deserialize)]
struct ProcessorType {
    family: Optional<String>,
}

#[derive(Default, Deserialize)]
pub struct Properties {
    last_update_date: Optional<String>,
    qubits: List<Parameters>,
    gates: List<GateProperties>,
}

#[derive(Default, Deserialize)]
struct GateProperties {
    gate: Text,
    qubits: Lenient<Vec<usize>>,
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Parameters(List<Parameter>);

#[derive(Default, Deserialize)]
struct Parameter {
    name: Text,
    value: Optional<f64>,
    unit: Text,
}

impl Parameters {
    fn named(&self, name: &str) -> Option<&Parameter> {
        self.0.iter().find(|parameter| *parameter.name == name).map(|parameter| &parameter.0)
    }

    fn value(&self, name: &str) -> Option<f64> {
        *self.named(name)?.value
    }

    fn seconds(&self, name: &str) -> Option<f64> {
        let parameter = self.named(name)?;
        seconds(*parameter.value, &parameter.unit)
    }
}

fn add_qubit(figures: &mut Figures, parameters: &Parameters) {
    figures.set_seconds("t1_us", parameters.seconds("T1"));
    figures.set_seconds("t2_us", parameters.seconds("T2"));
    figures.set_seconds("readout_ns", parameters.seconds("readout_length"));
    figures.set("readout_error", parameters.value("readout_error"));
    figures.set("misread_0", parameters.value("prob_meas1_prep0"));
    figures.set("misread_1", parameters.value("prob_meas0_prep1"));
    if parameters.value("operational") == Some(0.0) {
        figures.set("readout_error", Some(1.0));
    }
}

fn add_gate(calibration: &mut Calibration, gate: &GateProperties, entangler: &str) -> Option<()> {
    let error = gate.parameters.value("gate_error");
    let length = gate.parameters.seconds("gate_length");
    match (gate.gate.as_str(), &gate.qubits[..]) {
        ("sx", [qubit, ..]) => {
            let figures = calibration.qubits.get_mut(qubit)?;
            figures.set("gate_error", error);
            figures.set_seconds("gate_ns", length);
        }
        ("reset", [qubit, ..]) => {
            calibration.qubits.get_mut(qubit)?.set_seconds("reset_ns", length)
        }
        (name, &[a, b]) if name == entangler => {
            let figures = calibration.couplings.get_mut(&[a, b])?;
            figures.set("error", error);
            figures.set_seconds("gate_ns", length);
        }
        _ => {}
    }
    Some(())
}

pub fn read(
    name: &str,
    configuration: &Configuration,
    properties: &Properties,
) -> ProviderResult<Calibration> {
    let size = configuration.n_qubits.ok_or_else(|| missing("the device's size"))?;
    let has = |gate: &&str| configuration.basis_gates.has(gate);
    let entangler = match ["cz", "ecr", "cx"].into_iter().find(has) {
        Some(entangler) if ["rz", "sx", "x"].iter().all(has) => entangler,
        _ => {
            return Err(ProviderError::unsupported(format!(
                "ketboard cannot compile for the basis gates of {name}; `qiskit:{name}` may do"
            )));
        }
    };
    let family = configuration.processor_type.family.as_deref().unwrap_or("processor");
    let mut calibration = Calibration {
        name: name.into(),
        description: format!("IBM {family}"),
        source: "IBM's calibration",
        date: properties.last_update_date.0.clone(),
        gates: vec!["rz", "sx", "x", entangler],
        tick_ns: *configuration.dt,
        ..Calibration::default()
    };
    for (qubit, position) in configuration.coords.iter().enumerate() {
        if let Some(position) = position.0 {
            calibration.positions.insert(qubit, position);
        }
    }
    match &configuration.coupling_map {
        Some(pairs) => calibration.add_couplings(pairs.iter().filter_map(|pair| pair.0)),
        None => calibration.all_to_all = *configuration.simulator,
    }
    calibration.add_qubits(0..size);
    for (figures, parameters) in calibration.qubits.values_mut().zip(properties.qubits.iter()) {
        add_qubit(figures, parameters);
    }
    for gate in properties.gates.iter() {
        add_gate(&mut calibration, gate, entangler);
    }
    Ok(calibration)
}
