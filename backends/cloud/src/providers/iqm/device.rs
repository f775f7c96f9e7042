//! One of IQM's computers, and the requests that run programs on it.

use std::collections::BTreeMap;

use ketboard_backends::{Job, Origin};
use ketboard_circuits::{Applied, Circuit, Kind};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Iqm, KEY};
use crate::{
    journal::Request,
    protocol::{
        calibration::{Calibration, Figures, seconds},
        error::{ProviderError, ProviderResult},
        http::Call,
        measurements,
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Provider, RemoteDevice, no_such_device},
        reply::{self, Lenient, Limit, List, Optional, RequiredList, Text, missing},
    },
};

pub struct IqmDevice {
    listing: Listing,
    chip: Chip,
    decoupling: bool,
    most_instructions: usize,
    info: DeviceInfo,
}

pub struct Chip {
    /// IQM's name for each qubit. Its QB1 is our qubit 0.
    names: BTreeMap<usize, String>,
    /// The instructions, each a name and a locus, that make a CZ between two qubits.
    couplings: BTreeMap<[usize; 2], Vec<(&'static str, [String; 2])>>,
    /// For each gate, its implementation on each locus.
    implementations: BTreeMap<String, BTreeMap<Vec<String>, String>>,
}

#[derive(Default, Deserialize)]
pub struct Architecture {
    qubits: RequiredList<Option<String>>,
    gates: Lenient<BTreeMap<String, Lenient<GateInfo>>>,
}

#[derive(Default, Deserialize)]
struct GateInfo {
    /// Each is an [`Implementation`]. A `Map` keeps IQM's order.
    implementations: Lenient<Map<String, Value>>,
    default_implementation: Text,
    /// By locus, as in `QB1,QB2`.
    override_default_implementation: Lenient<BTreeMap<String, Text>>,
}

#[derive(Default, Deserialize)]
struct Implementation {
    loci: List<Vec<String>>,
}

/// A calibration's metrics, or its settings.
#[derive(Default, Deserialize)]
pub struct ObservationSet {
    created_timestamp: Optional<String>,
    pub observations: List<Observation>,
}

#[derive(Default, Deserialize)]
pub struct Observation {
    /// A path, such as `metrics.rb.prx.drag_crf.QB1.fidelity:par=d2`.
    dut_field: Text,
    value: Optional<f64>,
    unit: Text,
    invalid: Lenient<bool>,
}

#[derive(Default, Deserialize)]
struct JobLimits {
    max_circuits_per_job: Limit,
    max_executions_per_job: Limit,
    max_instructions_per_circuit: Limit,
    max_shots_per_circuit: Limit,
}

impl GateInfo {
    /// The implementation that runs on each locus: the locus's own, or else the default, or else
    /// the first that is calibrated there.
    fn chosen(&self) -> BTreeMap<Vec<String>, String> {
        let mut chosen = BTreeMap::new();
        for (name, implementation) in self.implementations.iter() {
            for locus in reply::read::<Implementation>(implementation.clone()).loci.0 {
                if *name == *self.default_implementation || !chosen.contains_key(&locus.0) {
                    chosen.insert(locus.0, name.clone());
                }
            }
        }
        for (locus, name) in self.override_default_implementation.iter() {
            chosen.insert(locus.split(',').map(String::from).collect(), name.0.clone());
        }
        chosen
    }
}

impl Architecture {
    /// Every locus on which a gate is calibrated.
    fn loci<const N: usize>(&self, gate: &str) -> Vec<[String; N]> {
        let Some(gate) = self.gates.get(gate) else { return Vec::new() };
        let implementations =
            gate.implementations.values().cloned().map(reply::read::<Implementation>);
        let loci = implementations.flat_map(|implementation| implementation.loci.0);
        loci.filter_map(|locus| locus.0.try_into().ok()).collect()
    }
}

impl Observation {
    fn path(&self) -> &str {
        self.dut_field.split(':').next().unwrap_or_default()
    }
}

impl Chip {
    pub fn of(architecture: &Architecture) -> ProviderResult<Self> {
        let listed = architecture.qubits.as_ref().ok_or_else(|| missing("the list of qubits"))?;
        let listed: Vec<&str> = listed.iter().filter_map(|name| name.as_deref()).collect();
        let numbers = listed
            .iter()
            .map(|name| name.strip_prefix("QB")?.parse::<usize>().ok()?.checked_sub(1));
        let numbers =
            numbers.collect::<Option<Vec<_>>>().unwrap_or_else(|| (0..listed.len()).collect());
        let needed = ["prx", "measure"].map(|gate| architecture.loci::<1>(gate).concat());
        let works = |name: &&str| {
            needed.iter().all(|able| able.is_empty() || able.iter().any(|own| own == name))
        };
        let names: BTreeMap<usize, String> = numbers
            .into_iter()
            .zip(listed)
            .filter(|(_, name)| works(name))
            .map(|(number, name)| (number, name.to_owned()))
            .collect();
        let number =
            |name: &String| names.iter().find(|(_, own)| *own == name).map(|(&number, _)| number);
        let czs = architecture.loci::<2>("cz");
        let mut couplings = BTreeMap::new();
        let mut couple = |ends: [&String; 2], way| {
            if let [Some(a), Some(b)] = ends.map(number) {
                couplings.entry([a.min(b), a.max(b)]).or_insert(way);
            }
        };
        for locus in &czs {
            couple(locus.each_ref(), vec![("cz", locus.clone())]);
        }
        // On a star, one qubit's state is moved into a resonator, meets the other, and moves back.
        for shuttle in architecture.loci::<2>("move") {
            for locus in czs.iter().filter(|locus| locus[1] == shuttle[1]) {
                let way = vec![
                    ("move", shuttle.clone()),
                    ("cz", locus.clone()),
                    ("move", shuttle.clone()),
                ];
                couple([&shuttle[0], &locus[0]], way);
            }
        }
        let gates = architecture.gates.iter();
        let implementations = gates.map(|(name, gate)| (name.clone(), gate.chosen())).collect();
        Ok(Self { names, couplings, implementations })
    }

    /// How observations name a gate on a locus, as in `cz.tgss.QB1__QB2`.
    fn gate_path(&self, gate: &str, locus: &[String]) -> Option<String> {
        let implementation = self.implementations.get(gate)?.get(locus)?;
        Some(format!("{gate}.{implementation}.{}", locus.join("__")))
    }

    pub fn calibration(&self, name: &str, observations: &[Lenient<Observation>]) -> Calibration {
        let valid = observations.iter().filter(|observation| !*observation.invalid);
        let known: BTreeMap<&str, &Observation> =
            valid.map(|observation| (observation.path(), &observation.0)).collect();
        let time = |path: String| {
            let observation = known.get(path.as_str())?;
            seconds(*observation.value, &observation.unit)
        };
        let duration = |gate: &str, locus: &[String]| {
            time(format!("gates.{}.duration", self.gate_path(gate, locus)?))
        };
        let metric = |method: &str, gate: &str, locus: &[String], name: &str| {
            let path = format!("metrics.{method}.{}.{name}", self.gate_path(gate, locus)?);
            *known.get(path.as_str())?.value
        };
        let mut calibration = Calibration {
            name: name.into(),
            description: "IQM: superconducting qubits; qubit 0 is IQM's QB1".into(),
            source: "IQM's calibration",
            gates: vec!["r", "cz"],
            ..Calibration::default()
        };
        calibration.add_qubits(self.names.keys().copied());
        for (number, figures) in &mut calibration.qubits {
            let qubit = &self.names[number];
            let locus = std::slice::from_ref(qubit);
            figures.set_seconds("t1_us", time(format!("characterization.model.{qubit}.t1_time")));
            figures.set_seconds("t2_us", time(format!("characterization.model.{qubit}.t2_time")));
            figures.set_seconds("gate_ns", duration("prx", locus));
            figures.set_fidelity("gate_error", metric("rb", "prx", locus, "fidelity"));
            figures.set_fidelity("readout_error", metric("ssro", "measure", locus, "fidelity"));
            figures.set("misread_0", metric("ssro", "measure", locus, "error_0_to_1"));
            figures.set("misread_1", metric("ssro", "measure", locus, "error_1_to_0"));
        }
        for (pair, way) in &self.couplings {
            let fidelities = way.iter().map(|(gate, locus)| metric("irb", gate, locus, "fidelity"));
            let durations = way.iter().map(|(gate, locus)| duration(gate, locus));
            let mut figures = Figures::default();
            figures.set_fidelity("error", fidelities.product());
            figures.set_seconds("gate_ns", durations.sum());
            calibration.couplings.insert(*pair, figures);
        }
        calibration
    }

    fn name(&self, qubit: usize) -> ProviderResult<&String> {
        self.names
            .get(&qubit)
            .ok_or_else(|| ProviderError::unsupported(format!("qubit {qubit} is out of service")))
    }

    fn native(&self, gate: &Applied) -> ProviderResult<Vec<Value>> {
        let qubits: Vec<usize> = gate.qubits().collect();
        let way = qubits
            .iter()
            .min()
            .zip(qubits.iter().max())
            .and_then(|(&a, &b)| self.couplings.get(&[a, b]));
        match (gate.gate.kind(), gate.gate.angles(), &qubits[..], way) {
            (Kind::R, &[angle, phase], &[qubit], _) => Ok(vec![
                json!({"name": "prx", "locus": [self.name(qubit)?], "args": {"angle": angle, "phase": phase}}),
            ]),
            (Kind::Z, _, [_, _], Some(way)) => Ok(way
                .iter()
                .map(|(name, locus)| json!({"name": name, "locus": locus, "args": {}}))
                .collect()),
            _ => Err(ProviderError::unsupported(format!(
                "IQM has no native gate `{}` there",
                gate.name()
            ))),
        }
    }

    pub fn instructions(&self, circuit: &Circuit) -> ProviderResult<Vec<Value>> {
        let gates = measurements::gates(circuit, "IQM")?.into_iter().map(|gate| self.native(gate));
        let mut instructions = gates.collect::<ProviderResult<Vec<_>>>()?.concat();
        let locus = measurements::read_qubits(circuit)
            .into_iter()
            .map(|qubit| self.name(qubit))
            .collect::<ProviderResult<Vec<_>>>()?;
        instructions.push(json!({"name": "measure", "locus": locus, "args": {"key": KEY}}));
        Ok(instructions)
    }
}

impl IqmDevice {
    pub(super) fn find(iqm: &Iqm, name: &CloudBackendName) -> ProviderResult<Self> {
        let known = iqm.list()?;
        let wanted = format!("iqm:{}", name.device);
        let listing = known.iter().find(|listing| listing.backend.eq_ignore_ascii_case(&wanted));
        let listing = listing.ok_or_else(|| no_such_device(name, &known))?.clone();
        let alias = &listing.backend["iqm:".len()..];
        let chip = Chip::of(&iqm.get(&[
            "calibration-sets",
            alias,
            "default",
            "dynamic-quantum-architecture",
        ])?)?;
        let metrics: ObservationSet =
            iqm.get(&["calibration-sets", alias, "default", "metrics"]).unwrap_or_default();
        // The lengths of gates are among the settings, not the metrics.
        let call = Call::get(iqm.base.at(&["calibration-sets", alias, "default"]));
        let settings: ObservationSet =
            reply::read(iqm.http.once(&call, &iqm.key).unwrap_or_default());
        let mut observations = metrics.observations.0;
        observations.extend(settings.observations.0);
        let mut calibration = chip.calibration(alias, &observations);
        calibration.date = metrics.created_timestamp.0;
        let device = calibration.device(&*iqm.http.user)?;
        let limits: JobLimits =
            iqm.get(&["quantum-computers", alias, "limits"]).unwrap_or_default();
        let origin = if alias.ends_with(":mock") { Origin::Mock } else { iqm.base.origin(false) };
        let info = DeviceInfo {
            shots: 1..=limits.max_shots_per_circuit.get(),
            most_programs: limits.max_circuits_per_job.get(),
            most_executions: limits.max_executions_per_job.get(),
            ..DeviceInfo::new(alias, Some(device), origin)
        };
        let most_instructions = limits.max_instructions_per_circuit.get();
        Ok(Self { chip, decoupling: name.is_on("decoupling"), most_instructions, info, listing })
    }
}

impl RemoteDevice for IqmDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, _: f64) -> ProviderResult<Request> {
        let mut circuits = Vec::new();
        for (index, program) in job.programs.iter().enumerate() {
            let instructions = self.chip.instructions(program.circuit())?;
            if instructions.len() > self.most_instructions {
                return Err(ProviderError::unsupported(format!(
                    "the circuit has {} instructions, and {} takes at most {}",
                    instructions.len(),
                    self.info.name,
                    self.most_instructions
                )));
            }
            circuits
                .push(json!({"name": format!("ketboard-{index}"), "instructions": instructions}));
        }
        let mut body = json!({"shots": job.shots, "circuits": circuits});
        if self.decoupling {
            body["dd_mode"] = json!("enabled");
        }
        Ok(Request { tag, place: self.info.name.clone(), body })
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        self.listing.quote_rows()
    }
}
