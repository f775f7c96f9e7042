//! The qubits, couplings and figures in a Braket device's capabilities.

use serde_json::Value;

use crate::{
    protocol::{
        fault::{Fault, Reply},
        profile::{Figures, Profile, seconds},
        provider::{count, fields, items},
    },
    providers::ionq::characterize,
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
fn whole(profile: &mut Profile, standard: &Value) {
    let first = |name: &str| standard[name][0]["fidelity"].as_f64();
    qubit(&mut profile.every_qubit, standard);
    profile.every_qubit.set_fidelity("gate_error", first("singleQubitFidelity"));
    profile.every_qubit.set_fidelity("readout_error", first("readoutFidelity"));
    profile.every_qubit.set_seconds("gate_ns", time(&standard["singleQubitGateDuration"]));
    profile.every_qubit.set_seconds("readout_ns", time(&standard["readoutDuration"]));
    profile.every_coupling.set_fidelity("error", first("twoQubitGateFidelity"));
    profile.every_coupling.set_seconds("gate_ns", time(&standard["twoQubitGateDuration"]));
}

/// Qubits keep Braket's numbers, which may start at 1 and have gaps.
pub fn profile(name: &str, capabilities: &Value) -> Reply<Profile> {
    let (paradigm, standard) = (&capabilities["paradigm"], &capabilities["standardized"]);
    let size = count(&paradigm["qubitCount"])
        .ok_or_else(|| Fault::malformed("the device's size is missing"))?;
    let mut profile = Profile {
        name: name.into(),
        description: "a device on Amazon Braket".into(),
        source: "the device's capabilities on Amazon Braket",
        date: capabilities["service"]["updatedAt"].as_str().map(String::from),
        ..Profile::default()
    };
    let number = |label: &Value| label.as_str().map_or(count(label), |label| label.parse().ok());
    for (from, neighbours) in fields(&paradigm["connectivity"]["connectivityGraph"]) {
        let pairs = items(neighbours).filter_map(|to| Some([from.parse().ok()?, number(to)?]));
        profile.couplings.extend(pairs.map(|pair| (pair, Figures::default())));
    }
    let ends: std::collections::BTreeSet<usize> =
        profile.couplings.keys().flatten().copied().collect();
    profile.all_to_all = ends.is_empty();
    profile.add_qubits(ends.iter().copied().chain((0..size).take_while(|_| ends.is_empty())));
    characterize(&mut profile, &capabilities["provider"]);
    whole(&mut profile, standard);
    for (number, figures) in &mut profile.qubits {
        qubit(figures, &standard["oneQubitProperties"][number.to_string()]);
    }
    for ([a, b], figures) in &mut profile.couplings {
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
    Ok(profile)
}
