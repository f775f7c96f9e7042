//! IBM's configuration and properties as a device.

use serde_json::Value;

use crate::protocol::{
    calibration::{Calibration, Figures, seconds},
    error::{ProviderError, ProviderResult},
    provider::{count, items},
};

fn pair(qubits: &Value) -> Option<[usize; 2]> {
    serde_json::from_value(qubits.clone()).ok()
}

/// The entry with this name in a list of `{name, value, unit}`.
fn named<'a>(entries: &'a Value, name: &str) -> &'a Value {
    items(entries).find(|entry| entry["name"] == name).unwrap_or(&Value::Null)
}

fn time(entries: &Value, name: &str) -> Option<f64> {
    seconds(&named(entries, name)["value"], &named(entries, name)["unit"])
}

fn figure(entries: &Value, name: &str) -> Option<f64> {
    named(entries, name)["value"].as_f64()
}

fn qubit(figures: &mut Figures, entries: &Value) {
    for (ours, theirs) in [("t1_us", "T1"), ("t2_us", "T2"), ("readout_ns", "readout_length")] {
        figures.set_seconds(ours, time(entries, theirs));
    }
    for (ours, theirs) in [
        ("readout_error", "readout_error"),
        ("misread_0", "prob_meas1_prep0"),
        ("misread_1", "prob_meas0_prep1"),
    ] {
        figures.set(ours, figure(entries, theirs));
    }
    figures.set(
        "readout_error",
        figure(entries, "operational").filter(|&works| works == 0.0).map(|_| 1.0),
    );
}

pub fn calibration(
    name: &str,
    configuration: &Value,
    properties: &Value,
) -> ProviderResult<Calibration> {
    let has = |gate: &&str| items(&configuration["basis_gates"]).any(|own| own == gate);
    let entangler =
        ["cz", "ecr", "cx"].into_iter().find(has).filter(|_| ["rz", "sx", "x"].iter().all(has));
    let size = count(&configuration["n_qubits"])
        .ok_or_else(|| ProviderError::malformed("the device's size is missing"))?;
    let entangler = entangler.ok_or_else(|| {
        ProviderError::unsupported(format!(
            "ketboard cannot compile for the basis gates of {name}; `qiskit:{name}` may do"
        ))
    })?;
    let mut calibration = Calibration {
        name: name.into(),
        description: format!(
            "IBM {}",
            configuration["processor_type"]["family"].as_str().unwrap_or("processor")
        ),
        source: "IBM's calibration",
        date: properties["last_update_date"].as_str().map(String::from),
        gates: vec!["rz", "sx", "x", entangler],
        tick_ns: configuration["dt"].as_f64(),
        positions: (0..)
            .zip(items(&configuration["coords"]))
            .filter_map(|(qubit, at)| Some((qubit, serde_json::from_value(at.clone()).ok()?)))
            .collect(),
        couplings: items(&configuration["coupling_map"])
            .filter_map(pair)
            .map(|pair| (pair, Figures::default()))
            .collect(),
        all_to_all: configuration["coupling_map"].is_null() && configuration["simulator"] == true,
        ..Calibration::default()
    };
    calibration.add_qubits(0..size);
    calibration
        .qubits
        .values_mut()
        .zip(items(&properties["qubits"]))
        .for_each(|(figures, entries)| qubit(figures, entries));
    for gate in items(&properties["gates"]) {
        let (kind, entries) = (gate["gate"].as_str().unwrap_or_default(), &gate["parameters"]);
        let one = count(&gate["qubits"][0]).and_then(|qubit| calibration.qubits.get_mut(&qubit));
        let two = pair(&gate["qubits"]).and_then(|pair| calibration.couplings.get_mut(&pair));
        let (figures, error, length) = match (kind, one, two) {
            ("sx", Some(figures), _) => (figures, Some("gate_error"), "gate_ns"),
            ("reset", Some(figures), _) => (figures, None, "reset_ns"),
            (_, _, Some(figures)) if kind == entangler => (figures, Some("error"), "gate_ns"),
            _ => continue,
        };
        error.into_iter().for_each(|error| figures.set(error, figure(entries, "gate_error")));
        figures.set_seconds(length, time(entries, "gate_length"));
    }
    Ok(calibration)
}
