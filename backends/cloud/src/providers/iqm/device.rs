//! One of IQM's computers, and the requests that run programs on it.

use std::collections::BTreeMap;

use ketboard_backends::Job;
use ketboard_circuits::{Applied, Circuit, Kind};
use serde_json::{Value, json};

use super::{Iqm, KEY};
use crate::{
    journal::Request,
    protocol::{
        calibration::{Calibration, Figures, seconds},
        error::{ProviderError, ProviderResult},
        http::Call,
        measurements,
        name::CloudBackendName,
        provider::{
            DeviceInfo, Listing, Provider, RemoteDevice, count, fields, items, list, no_such_device,
        },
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

/// Every locus on which a gate is calibrated.
fn loci<const N: usize>(architecture: &Value, gate: &str) -> Vec<[String; N]> {
    let all = fields(&architecture["gates"][gate]["implementations"])
        .flat_map(|(_, way)| items(&way["loci"]));
    all.filter_map(|locus| {
        serde_json::from_value::<Vec<String>>(locus.clone()).ok()?.try_into().ok()
    })
    .collect()
}

impl Chip {
    pub fn of(architecture: &Value) -> ProviderResult<Self> {
        let listed: Vec<&str> = list(&architecture["qubits"], "the list of qubits")?
            .iter()
            .filter_map(Value::as_str)
            .collect();
        let numbers = listed
            .iter()
            .map(|name| name.strip_prefix("QB")?.parse::<usize>().ok()?.checked_sub(1));
        let numbers =
            numbers.collect::<Option<Vec<_>>>().unwrap_or_else(|| (0..listed.len()).collect());
        let needed = ["prx", "measure"].map(|gate| loci::<1>(architecture, gate).concat());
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
        let (czs, mut couplings) = (loci::<2>(architecture, "cz"), BTreeMap::new());
        let mut couple = |ends: [&String; 2], way| {
            if let [Some(a), Some(b)] = ends.map(number) {
                couplings.entry([a.min(b), a.max(b)]).or_insert(way);
            }
        };
        czs.iter().for_each(|locus| couple(locus.each_ref(), vec![("cz", locus.clone())]));
        // On a star, one qubit's state is moved into a resonator, meets the other, and moves back.
        for shuttle in loci::<2>(architecture, "move") {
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

    /// IQM names each figure by a path, such as `metrics.rb.prx.drag_crf.QB1.fidelity:par=d2`.
    pub fn calibration(&self, name: &str, observations: &[&Value]) -> Calibration {
        let path = |observation: &Value| {
            let whole = observation["dut_field"].as_str().unwrap_or_default();
            whole
                .split(':')
                .next()
                .unwrap_or_default()
                .split('.')
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let valid = observations.iter().filter(|observation| observation["invalid"] != true);
        let known: Vec<_> = valid.map(|observation| (path(observation), *observation)).collect();
        // `start` begins the path, the locus comes last but one, and `end` last.
        let find = |start: &[&str], locus: &str, end: &str| {
            let fits = |path: &[String]| {
                matches!(path, [.., at, last] if at == locus && last == end)
                    && path.iter().take(start.len()).eq(start)
            };
            known
                .iter()
                .find(|(path, _)| fits(path))
                .map_or(&Value::Null, |(_, observation)| *observation)
        };
        let figure =
            |start: &[&str], locus: &str, end: &str| find(start, locus, end)["value"].as_f64();
        let time = |start: &[&str], locus: &str, end: &str| {
            seconds(&find(start, locus, end)["value"], &find(start, locus, end)["unit"])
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
            let (steps, mut figures) =
                (|| way.iter().map(|(gate, locus)| (*gate, locus.join("__"))), Figures::default());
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
        let (known, wanted) = (iqm.list()?, format!("iqm:{}", name.device));
        let listing = known.iter().find(|listing| listing.backend.eq_ignore_ascii_case(&wanted));
        let listing = listing.ok_or_else(|| no_such_device(name, &known))?.clone();
        let alias = &listing.backend["iqm:".len()..];
        let chip = Chip::of(&iqm.get(&[
            "calibration-sets",
            alias,
            "default",
            "dynamic-quantum-architecture",
        ])?)?;
        let metrics =
            iqm.get(&["calibration-sets", alias, "default", "metrics"]).unwrap_or_default();
        // The lengths of gates are among the settings, not the metrics.
        let settings = iqm
            .http
            .once(&Call::get(iqm.base.at(&["calibration-sets", alias, "default"])), &iqm.key)
            .unwrap_or_default();
        let observations: Vec<&Value> =
            items(&metrics["observations"]).chain(items(&settings["observations"])).collect();
        let date = metrics["created_timestamp"].as_str().map(String::from);
        let device = Calibration { date, ..chip.calibration(alias, &observations) }
            .device(&*iqm.http.user)?;
        let limits = iqm.get(&["quantum-computers", alias, "limits"]).unwrap_or_default();
        let limit =
            |name: &str| count(&limits[name]).filter(|&most| most > 0).unwrap_or(usize::MAX);
        // A `:mock` computer answers with random bits.
        let origin = iqm.base.origin(alias.ends_with(":mock"));
        let info = DeviceInfo {
            most_executions: limit("max_executions_per_job"),
            ..DeviceInfo::new(alias, Some(device), origin)
        };
        let most_instructions = limit("max_instructions_per_circuit");
        Ok(Self { chip, decoupling: name.is_on("decoupling"), most_instructions, info, listing })
    }
}

impl RemoteDevice for IqmDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, _: f64) -> ProviderResult<Request> {
        let circuit = |(index, program): (usize, &ketboard_backends::Program)| match self
            .chip
            .instructions(program.circuit())?
        {
            all if all.len() > self.most_instructions => Err(ProviderError::unsupported(format!(
                "the circuit has {} instructions, and {} takes at most {}",
                all.len(),
                self.info.name,
                self.most_instructions
            ))),
            all => Ok(json!({"name": format!("ketboard-{index}"), "instructions": all})),
        };
        let circuits =
            job.programs.iter().enumerate().map(circuit).collect::<ProviderResult<Vec<_>>>()?;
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
