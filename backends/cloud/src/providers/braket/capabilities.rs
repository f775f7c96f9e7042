//! The qubits, couplings and figures in a Braket device's capabilities.

use serde_json::Value;

use crate::{
    protocol::{
        calibration::{Calibration, Figures, seconds},
        error::{ProviderError, ProviderResult},
        provider::{count, fields, items},
    },
    providers::ionq::add_characterization,
};

fn time(duration: &Value) -> Option<f64> {
    seconds(&duration["value"], &duration["unit"])
}

/// The first fidelity in a list whose type has one of these names.
fn fidelity(list: &Value, names: &[&str]) -> Option<f64> {
    let named = |name: &&str| items(list).find(|entry| entry["fidelityType"]["name"] == *name);
    names.iter().find_map(named)?["fidelity"].as_f64()
}

fn qubit(figures: &mut Figures, own: &Value) {
    let list = &own["oneQubitFidelity"];
    figures.set_seconds("t1_us", time(&own["T1"]));
    figures.set_seconds("t2_us", time(&own["T2"]));
    figures.set_fidelity(
        "gate_error",
        fidelity(list, &["SIMULTANEOUS_RANDOMIZED_BENCHMARKING", "RANDOMIZED_BENCHMARKING"]),
    );
    figures.set_fidelity("readout_error", fidelity(list, &["READOUT"]));
}

/// Version 3 of the standardized properties has figures for the whole device.
fn whole(calibration: &mut Calibration, standard: &Value) {
    let first = |name: &str| standard[name][0]["fidelity"].as_f64();
    qubit(&mut calibration.every_qubit, standard);
    calibration.every_qubit.set_fidelity("gate_error", first("singleQubitFidelity"));
    calibration.every_qubit.set_fidelity("readout_error", first("readoutFidelity"));
    calibration.every_qubit.set_seconds("gate_ns", time(&standard["singleQubitGateDuration"]));
    calibration.every_qubit.set_seconds("readout_ns", time(&standard["readoutDuration"]));
    calibration.every_coupling.set_fidelity("error", first("twoQubitGateFidelity"));
    calibration.every_coupling.set_seconds("gate_ns", time(&standard["twoQubitGateDuration"]));
}

/// Qubits keep Braket's numbers, which may start at 1 and have gaps.
pub fn calibration(name: &str, capabilities: &Value) -> ProviderResult<Calibration> {
    let (paradigm, standard) = (&capabilities["paradigm"], &capabilities["standardized"]);
    let size = count(&paradigm["qubitCount"])
        .ok_or_else(|| ProviderError::malformed("the device's size is missing"))?;
    let mut calibration = Calibration {
        name: name.into(),
        description: "a device on Amazon Braket".into(),
        source: "the device's capabilities on Amazon Braket",
        date: capabilities["service"]["updatedAt"].as_str().map(String::from),
        ..Calibration::default()
    };
    let number = |label: &Value| label.as_str().map_or(count(label), |label| label.parse().ok());
    for (from, neighbours) in fields(&paradigm["connectivity"]["connectivityGraph"]) {
        let pairs = items(neighbours).filter_map(|to| Some([from.parse().ok()?, number(to)?]));
        calibration.couplings.extend(pairs.map(|pair| (pair, Figures::default())));
    }
    let ends: std::collections::BTreeSet<usize> =
        calibration.couplings.keys().flatten().copied().collect();
    calibration.all_to_all = ends.is_empty();
    calibration.add_qubits(ends.iter().copied().chain((0..size).take_while(|_| ends.is_empty())));
    add_characterization(&mut calibration, &capabilities["provider"]);
    whole(&mut calibration, standard);
    for (number, figures) in &mut calibration.qubits {
        qubit(figures, &standard["oneQubitProperties"][number.to_string()]);
    }
    for ([a, b], figures) in &mut calibration.couplings {
        let own = [format!("{a}-{b}"), format!("{b}-{a}")]
            .into_iter()
            .find_map(|pair| standard["twoQubitProperties"].get(pair));
        let gates = || own.into_iter().flat_map(|own| items(&own["twoQubitGateFidelity"]));
        let gate = gates().find(|gate| {
            gate["gateName"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("cz"))
        });
        figures.set_fidelity(
            "error",
            gate.or(gates().next()).and_then(|gate| gate["fidelity"].as_f64()),
        );
    }
    Ok(calibration)
}
