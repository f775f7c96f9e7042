//! One of IonQ's traps or its simulator, and the requests that run programs on it.

use std::{f64::consts::TAU, sync::Arc};

use ketboard_backends::Job;
use ketboard_circuits::{Applied, Circuit, Device, Kind};
use serde_json::{Value, json};

use super::{Ionq, money};
use crate::{
    journal::Request,
    protocol::{
        calibration::{Calibration, Figures},
        error::{ProviderError, ProviderResult},
        http::Call,
        measurements,
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, RemoteDevice, count, items, no_such_device, text},
    },
};

pub struct IonqDevice {
    ionq: Arc<Ionq>,
    listing: Listing,
    /// The simulator's noise model, unless it is ideal.
    noise: Option<String>,
    /// Whether its two-qubit gate is Aria's MS, and not Forte's ZZ.
    has_ms: bool,
    info: DeviceInfo,
}

/// Medians of an IonQ characterization. Braket passes on the same figures, in capitals.
pub fn add_characterization(calibration: &mut Calibration, figures: &Value) {
    let either = |group: &str, name: &str| {
        figures[group].get(name).or(figures[group].get(name.to_uppercase())).unwrap_or(&Value::Null)
    };
    let fidelity =
        |name| ["median", "mean"].iter().find_map(|kind| either("fidelity", name)[kind].as_f64());
    let Calibration { every_qubit, every_coupling, .. } = calibration;
    every_qubit.set_fidelity("readout_error", fidelity("spam"));
    every_qubit.set_fidelity("gate_error", fidelity("1q"));
    every_coupling.set_fidelity("error", fidelity("2q"));
    every_coupling.set_seconds("gate_ns", either("timing", "2q").as_f64());
    for (ours, theirs) in [
        ("t1_us", "t1"),
        ("t2_us", "t2"),
        ("gate_ns", "1q"),
        ("readout_ns", "readout"),
        ("reset_ns", "reset"),
    ] {
        every_qubit.set_seconds(ours, either("timing", theirs).as_f64());
    }
}

pub fn calibration(
    name: &str,
    backend: &Value,
    characterizations: impl Fn() -> Value,
) -> ProviderResult<Calibration> {
    let mut calibration = Calibration {
        name: name.into(),
        description: "IonQ: trapped ions".into(),
        source: "IonQ's characterization",
        gates: vec!["gpi", "gpi2", "rzz"],
        all_to_all: true,
        is_perfect: name == "simulator",
        ..Calibration::default()
    };
    let size = count(&backend["qubits"])
        .ok_or_else(|| ProviderError::malformed("the device's size is missing"))?;
    calibration.add_qubits(0..size);
    if !calibration.is_perfect {
        let reply = characterizations();
        let latest = &reply["characterizations"][0];
        add_characterization(&mut calibration, latest);
        calibration.date = latest["date"].as_str().map(String::from);
        let pairs = items(&latest["connectivity"])
            .filter_map(|pair| serde_json::from_value(pair.clone()).ok());
        calibration.couplings = pairs.map(|pair| (pair, Figures::default())).collect();
        calibration.all_to_all = calibration.couplings.is_empty();
    }
    Ok(calibration)
}

impl Ionq {
    fn device(&self, name: &str, backend: &Value) -> ProviderResult<Device> {
        let characterizations = || {
            self.get(&["backends", name, "characterizations"], &[("limit", "1")])
                .unwrap_or_default()
        };
        calibration(name, backend, characterizations)?.device(&*self.http.user)
    }
}

impl IonqDevice {
    pub(super) fn find(ionq: Arc<Ionq>, name: &CloudBackendName) -> ProviderResult<Self> {
        let (listings, backends): (Vec<_>, Vec<_>) = ionq.backends()?.into_iter().unzip();
        let is_meant = |backend: &Value| {
            backend["backend"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(&name.device))
        };
        let index =
            backends.iter().position(is_meant).ok_or_else(|| no_such_device(name, &listings))?;
        let (backend, listing) = (&backends[index], listings[index].clone());
        let own = text(&backend["backend"], "a device's name")?;
        let noise = Some(name.setting("noise").to_owned()).filter(|model| model != "ideal");
        if noise.is_some() && own != "simulator" {
            return Err(ProviderError::unsupported("only ionq:simulator takes a noise model"));
        }
        let offers = |gate: &str| items(&backend["supported_native_gates"]).any(|own| own == gate);
        let info = DeviceInfo {
            is_ideal: own == "simulator" && noise.is_none(),
            shots: 1..=10_000,
            most_programs: 100,
            ..DeviceInfo::new(
                own,
                Some(ionq.device(own, backend)?),
                ionq.base.origin(own == "simulator"),
            )
        };
        let has_ms =
            offers("ms") && !offers("zz") || noise.as_deref().unwrap_or(own).contains("aria");
        Ok(Self { ionq, listing, noise, has_ms, info })
    }

    /// IonQ counts in turns.
    fn native(&self, gate: &Applied) -> ProviderResult<Vec<Value>> {
        let turns = gate.gate.angles().first().map_or(0.0, |angle| (angle / TAU).rem_euclid(1.0));
        let pulse = |name: &str, target: usize, phase: f64| json!({"gate": name, "target": target, "phase": phase});
        Ok(match (gate.gate.kind(), &gate.targets[..]) {
            (Kind::Gpi | Kind::Gpi2, &[target]) => vec![pulse(&gate.name(), target, turns)],
            (Kind::Rzz, &[a, b]) if turns <= 0.25 + 1e-12 && !self.has_ms => {
                vec![json!({"gate": "zz", "targets": [a, b], "angle": turns.min(0.25)})]
            }
            // MS is the same interaction about X, so quarter turns about Y make it ZZ.
            (Kind::Rzz, &[a, b]) if turns <= 0.25 + 1e-12 => vec![
                pulse("gpi2", a, 0.25),
                pulse("gpi2", b, 0.25),
                json!({"gate": "ms", "targets": [a, b], "phases": [0.0, 0.0], "angle": turns.min(0.25)}),
                pulse("gpi2", a, 0.75),
                pulse("gpi2", b, 0.75),
            ],
            // An angle past full strength takes several gates.
            (Kind::Rzz, targets) => {
                let part = |turns: f64| {
                    self.native(&Applied::new(Kind::Rzz.with(&[turns * TAU]), targets))
                };
                [part(0.25)?, part(turns - 0.25)?].concat()
            }
            _ => {
                return Err(ProviderError::unsupported(format!(
                    "IonQ has no native gate `{}`",
                    gate.name()
                )));
            }
        })
    }

    fn gates(&self, circuit: &Circuit) -> ProviderResult<Vec<Value>> {
        let mut gates = measurements::gates(circuit, "IonQ")?
            .into_iter()
            .map(|gate| self.native(gate))
            .collect::<ProviderResult<Vec<_>>>()?
            .concat();
        if gates.is_empty() {
            // A job needs a gate, and two flips undo each other.
            gates = vec![json!({"gate": "gpi", "target": 0, "phase": 0.0}); 2];
        }
        Ok(gates)
    }
}

/// IonQ reads all of a job's qubits, from 0 to the last that any of its circuits uses.
pub fn width(job: &Job) -> usize {
    job.programs
        .iter()
        .filter_map(|program| program.circuit().active_qubits().pop())
        .max()
        .map_or(1, |last| last + 1)
}

impl RemoteDevice for IonqDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, _: f64) -> ProviderResult<Request> {
        let circuits = job
            .programs
            .iter()
            .map(|program| self.gates(program.circuit()))
            .collect::<ProviderResult<Vec<_>>>()?;
        let mut input = json!({"qubits": width(job), "gateset": "native"});
        let kind = if let [only] = &circuits[..] {
            input["circuit"] = json!(only);
            "ionq.circuit.v1"
        } else {
            let named =
                |(index, gates)| json!({"name": format!("{tag}/{index}"), "circuit": gates});
            input["circuits"] = circuits.iter().enumerate().map(named).collect();
            "ionq.multi-circuit.v1"
        };
        // Debiasing would switch itself on from 500 shots, and run other circuits than ours.
        let mut body = json!({
            "type": kind, "backend": self.info.name, "shots": job.shots, "name": tag,
            "settings": {"error_mitigation": {"debiasing": false}}, "input": input,
        });
        if let Some(model) = &self.noise {
            body["noise"] = json!({ "model": model });
        }
        Ok(Request { tag, place: String::new(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        let quote = |circuit: &Circuit| {
            let (two, all) = (circuit.two_qubit_gates(), self.gates(circuit).ok()?.len());
            let numbers = [width(job), job.shots, all.saturating_sub(two), two]
                .map(|number| number.to_string());
            let named = ["qubits", "shots", "1q_gates", "2q_gates"]
                .into_iter()
                .zip(numbers.iter().map(String::as_str));
            let query: Vec<_> =
                [("backend", self.info.name.as_str()), ("error_mitigation", "false")]
                    .into_iter()
                    .chain(named)
                    .collect();
            let call = Call::get(self.ionq.base.at(&["jobs", "estimate"])).query(&query);
            let reply = self.ionq.http.fetch(&call, &self.ionq.key).ok()?;
            money(
                reply.get("estimated_total_cost").unwrap_or(&reply["estimated_cost"]),
                reply.get("estimated_unit").unwrap_or(&reply["cost_unit"]),
            )
        };
        let quotes =
            job.programs.iter().map(|program| quote(program.circuit())).collect::<Option<Vec<_>>>();
        let cost = quotes
            .and_then(|all| all.into_iter().reduce(|(sum, unit), (next, _)| (sum + next, unit)));
        Price { seconds: None, cost }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        self.listing.quote_rows()
    }
}
