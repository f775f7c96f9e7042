//! One of IonQ's traps or its simulator, and the requests that run programs on it.

use std::{collections::BTreeMap, f64::consts::TAU, sync::Arc};

use ketboard_backends::Job;
use ketboard_circuits::{Applied, Circuit, Device, Kind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Ionq, ListedDevice, currency};
use crate::{
    journal::Request,
    protocol::{
        calibration::Calibration,
        error::{ProviderError, ProviderResult},
        measurements,
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, RemoteDevice, no_such_device},
        reply::{Amount, Lenient, List, Optional, missing, required},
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

#[derive(Default, Deserialize)]
pub struct CharacterizationList {
    /// The latest comes first.
    characterizations: List<Characterization>,
}

/// IonQ's figures for a whole device. Braket passes them on, with their names in capitals.
#[derive(Default, Deserialize)]
pub struct Characterization {
    date: Optional<String>,
    connectivity: List<Option<[usize; 2]>>,
    fidelity: Lenient<BTreeMap<String, Lenient<Fidelity>>>,
    timing: Lenient<BTreeMap<String, Optional<f64>>>,
}

#[derive(Default, Deserialize)]
struct Fidelity {
    median: Optional<f64>,
    mean: Optional<f64>,
}

/// The cost and its unit each come under either of two names.
#[derive(Default, Deserialize)]
struct Estimate {
    estimated_total_cost: Amount,
    estimated_cost: Amount,
    estimated_unit: Optional<String>,
    cost_unit: Optional<String>,
}

fn in_either_case<'a, T>(figures: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    figures.get(name).or(figures.get(&name.to_uppercase()))
}

impl Characterization {
    fn fidelity(&self, name: &str) -> Option<f64> {
        let fidelity = in_either_case(&self.fidelity, name)?;
        fidelity.median.or(*fidelity.mean)
    }

    fn seconds(&self, name: &str) -> Option<f64> {
        in_either_case(&self.timing, name)?.0
    }

    pub fn add_figures_to(&self, calibration: &mut Calibration) {
        let Calibration { every_qubit, every_coupling, .. } = calibration;
        every_qubit.set_fidelity("readout_error", self.fidelity("spam"));
        every_qubit.set_fidelity("gate_error", self.fidelity("1q"));
        every_qubit.set_seconds("t1_us", self.seconds("t1"));
        every_qubit.set_seconds("t2_us", self.seconds("t2"));
        every_qubit.set_seconds("gate_ns", self.seconds("1q"));
        every_qubit.set_seconds("readout_ns", self.seconds("readout"));
        every_qubit.set_seconds("reset_ns", self.seconds("reset"));
        every_coupling.set_fidelity("error", self.fidelity("2q"));
        every_coupling.set_seconds("gate_ns", self.seconds("2q"));
    }
}

pub(crate) fn calibration(
    name: &str,
    listed: &ListedDevice,
    fetch_characterizations: impl Fn() -> CharacterizationList,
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
    let size = listed.qubits.ok_or_else(|| missing("the device's size"))?;
    calibration.add_qubits(0..size);
    if !calibration.is_perfect
        && let Some(latest) = fetch_characterizations().characterizations.first()
    {
        latest.add_figures_to(&mut calibration);
        calibration.date.clone_from(&latest.date);
        calibration.add_couplings(latest.connectivity.iter().filter_map(|pair| pair.0));
        calibration.all_to_all = calibration.couplings.is_empty();
    }
    Ok(calibration)
}

impl Ionq {
    fn calibrated_device(&self, name: &str, listed: &ListedDevice) -> ProviderResult<Device> {
        let characterizations = || {
            self.get(&["backends", name, "characterizations"], &[("limit", "1")])
                .unwrap_or_default()
        };
        calibration(name, listed, characterizations)?.device(&*self.http.user)
    }
}

impl IonqDevice {
    pub(super) fn find(ionq: Arc<Ionq>, name: &CloudBackendName) -> ProviderResult<Self> {
        let devices = ionq.devices()?;
        let is_meant = |listed: &&ListedDevice| listed.name().eq_ignore_ascii_case(&name.device);
        let Some(listed) = devices.iter().find(is_meant) else {
            let listings: Vec<_> = devices.iter().map(ListedDevice::listing).collect();
            return Err(no_such_device(name, &listings));
        };
        let listing = listed.listing();
        let own = required(listed.name(), "a device's name")?;
        let noise = match name.setting("noise") {
            "ideal" => None,
            model => Some(model.to_owned()),
        };
        if noise.is_some() && own != "simulator" {
            return Err(ProviderError::unsupported("only ionq:simulator takes a noise model"));
        }
        let offers = |gate: &str| listed.supported_native_gates.has(gate);
        let device = ionq.calibrated_device(own, listed)?;
        let info = DeviceInfo {
            is_ideal: own == "simulator" && noise.is_none(),
            shots: 1..=10_000,
            most_programs: 100,
            ..DeviceInfo::new(own, Some(device), ionq.base.origin(own == "simulator"))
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
        // Symmetry verification would throw away the shots that show the noise.
        let mitigation = json!({"debiasing": false, "symmetry_verification": false});
        let mut body = json!({
            "type": kind, "backend": self.info.name, "shots": job.shots, "name": tag,
            "settings": {"error_mitigation": mitigation}, "input": input,
        });
        if let Some(model) = &self.noise {
            body["noise"] = json!({ "model": model });
        }
        Ok(Request { tag, place: String::new(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        let quote = |circuit: &Circuit| {
            let two_qubit_gates = circuit.two_qubit_gates();
            let one_qubit_gates = self.gates(circuit).ok()?.len().saturating_sub(two_qubit_gates);
            let query = [
                ("backend", self.info.name.as_str()),
                ("error_mitigation", "false"),
                ("qubits", &width(job).to_string()),
                ("shots", &job.shots.to_string()),
                ("1q_gates", &one_qubit_gates.to_string()),
                ("2q_gates", &two_qubit_gates.to_string()),
            ];
            let estimate: Estimate = self.ionq.get(&["jobs", "estimate"], &query).ok()?;
            let cost = estimate.estimated_total_cost.get().or(estimate.estimated_cost.get())?;
            let unit = estimate.estimated_unit.as_deref().or(estimate.cost_unit.as_deref());
            Some((cost, currency(unit)))
        };
        let mut cost: Option<(f64, String)> = None;
        for copies in job.programs.chunk_by(|a, b| a.qasm() == b.qasm()) {
            let Some((each, unit)) = quote(copies[0].circuit()) else { return Price::default() };
            cost.get_or_insert((0.0, unit)).0 += each * copies.len() as f64;
        }
        Price { seconds: None, cost }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        self.listing.quote_rows()
    }
}
