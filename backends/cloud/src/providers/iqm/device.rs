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
        reply::{self, Lenient, List, Optional, RequiredList, Text, missing},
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
}

#[derive(Default, Deserialize)]
pub struct Architecture {
    qubits: RequiredList<Option<String>>,
    gates: Lenient<BTreeMap<String, Lenient<GateInfo>>>,
}

#[derive(Default, Deserialize)]
struct GateInfo {
    /// Each is an [`Implementation`]. A `Map` keeps IQM's order, in which the first is used.
    implementations: Lenient<Map<String, Value>>,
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
    max_executions_per_job: Lenient<usize>,
    max_instructions_per_circuit: Lenient<usize>,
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
    fn path(&self) -> Vec<&str> {
        self.dut_field.split(':').next().unwrap_or_default().split('.').collect()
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
        Ok(Self { names, couplings })
    }

    pub fn calibration(&self, name: &str, observations: &[Lenient<Observation>]) -> Calibration {
        let valid = observations.iter().filter(|observation| !*observation.invalid);
        let known: Vec<_> = valid.map(|observation| (observation.path(), observation)).collect();
        // `start` begins the path, the locus comes last but one, and `end` last.
        let find = |start: &[&str], locus: &str, end: &str| {
            let fits = |path: &[&str]| path.starts_with(start) && path.ends_with(&[locus, end]);
            known.iter().find(|(path, _)| fits(path)).map(|(_, observation)| *observation)
        };
        let figure = |start: &[&str], locus: &str, end: &str| *find(start, locus, end)?.value;
        let time = |start: &[&str], locus: &str, end: &str| {
            let observation = find(start, locus, end)?;
            seconds(*observation.value, &observation.unit)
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
            figures.set_seconds("t1_us", time(&["characterization", "model"], qubit, "t1_time"));
            figures.set_seconds("t2_us", time(&["characterization", "model"], qubit, "t2_time"));
            figures.set_seconds("gate_ns", time(&["gates", "prx"], qubit, "duration"));
            figures
                .set_fidelity("gate_error", figure(&["metrics", "rb", "prx"], qubit, "fidelity"));
            figures.set_fidelity("readout_error", figure(&["metrics", "ssro"], qubit, "fidelity"));
            figures.set("misread_0", figure(&["metrics", "ssro"], qubit, "error_0_to_1"));
            figures.set("misread_1", figure(&["metrics", "ssro"], qubit, "error_1_to_0"));
        }
        for (pair, way) in &self.couplings {
            let steps = || way.iter().map(|(gate, locus)| (*gate, locus.join("__")));
            let mut figures = Figures::default();
            figures.set_fidelity(
                "error",
                steps()
                    .map(|(gate, locus)| figure(&["metrics", "irb", gate], &locus, "fidelity"))
                    .product(),
            );
            figures.set_seconds(
                "gate_ns",
                steps().map(|(gate, locus)| time(&["gates", gate], &locus, "duration")).sum(),
            );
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
        let or_unlimited = |most: usize| if most == 0 { usize::MAX } else { most };
        let origin = if alias.ends_with(":mock") { Origin::Mock } else { iqm.base.origin(false) };
        let info = DeviceInfo {
            most_executions: or_unlimited(*limits.max_executions_per_job),
            ..DeviceInfo::new(alias, Some(device), origin)
        };
        let most_instructions = or_unlimited(*limits.max_instructions_per_circuit);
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
