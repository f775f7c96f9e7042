//! One of IBM's processors, and the requests that run programs on it.

use std::sync::Arc;

use ketboard_backends::{Job, Program, rounded};
use ketboard_circuits::qasm::{self, Version};
use ketboard_support::text::quote;
use serde_json::{Value, json};

use super::{Ibm, calibration};
use crate::{
    journal::Request,
    protocol::{
        error::{ProviderError, ProviderResult},
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, RemoteDevice, amount, no_such_device, text},
    },
};

pub struct IbmDevice {
    ibm: Arc<Ibm>,
    name: CloudBackendName,
    crn: String,
    listing: Listing,
    info: DeviceInfo,
}

fn is_mock(device: &Value) -> bool {
    device["class"] == "mock" || device["is_simulator"] == true
}

impl IbmDevice {
    /// The device on the best instance that has it.
    pub fn find(ibm: Arc<Ibm>, name: &CloudBackendName) -> ProviderResult<Self> {
        if name.setting("program") == "executor"
            && (name.is_on("decoupling") || name.is_on("twirling"))
        {
            return Err(ProviderError::unsupported(
                "IBM's executor has no switch for decoupling or twirling; use program=sampler",
            ));
        }
        let mut seen = Vec::new();
        for instance in ibm.instances()? {
            let devices = ibm.devices(&instance)?;
            let fits = |(listing, device): &&(Listing, Value)| match name.is_least_busy() {
                true => listing.status == "online" && !is_mock(device),
                false => device["name"]
                    .as_str()
                    .is_some_and(|own| own.eq_ignore_ascii_case(&name.device)),
            };
            let queue = |(_, device): &&(Listing, Value)| {
                device["queue_length"].as_u64().unwrap_or(u64::MAX)
            };
            if let Some((listing, device)) = devices.iter().filter(fits).min_by_key(queue) {
                let (crn, own) = (instance.crn, text(&device["name"], "a device's name")?);
                let configuration = ibm.get(&crn, &["backends", own, "configuration"])?;
                let properties =
                    ibm.get(&crn, &["backends", own, "properties"]).unwrap_or_default();
                let calibrated = calibration::calibration(own, &configuration, &properties)?
                    .device(&*ibm.http.user)?;
                let origin =
                    ibm.api(&crn)?.origin(is_mock(device) || configuration["simulator"] == true);
                let info = DeviceInfo {
                    most_executions: 10_000_000,
                    ..DeviceInfo::new(own, Some(calibrated), origin)
                };
                return Ok(Self { name: name.clone(), listing: listing.clone(), ibm, crn, info });
            }
            seen.extend(devices.into_iter().map(|(listing, _)| listing));
        }
        Err(match name.is_least_busy() {
            true => ProviderError::unsupported("none of this account's IBM devices is online"),
            false => no_such_device(name, &seen),
        })
    }

    fn sampler(&self, programs: Vec<String>, shots: usize) -> Value {
        // A pub is a circuit, its parameters and its shots. The REST guide has `null` for none.
        let pubs: Vec<Value> =
            programs.into_iter().map(|qasm| json!([qasm, null, shots])).collect();
        let twirling = self.name.is_on("twirling");
        json!({
            "version": 2, "support_qiskit": false, "pubs": pubs,
            "options": {
                "dynamical_decoupling": {"enable": self.name.is_on("decoupling")},
                "twirling": {"enable_gates": twirling, "enable_measure": twirling},
            },
        })
    }
}

/// Base64 of zlib of no bytes.
const NO_ARGUMENTS: &str = "eJwDAAAAAAE=";

fn executor(programs: Vec<String>, shots: usize) -> Value {
    let arguments = json!({"data": NO_ARGUMENTS, "shape": [0], "dtype": "f64"});
    let items = vec![
        json!({"item_type": "circuit", "shape": [], "circuit_arguments": arguments});
        programs.len()
    ];
    json!({
        "schema_version": "v2.0", "options": {},
        "quantum_program": {"shots": shots, "circuits": {"data": programs}, "items": items},
    })
}

/// The program on physical qubits, with our own names for its registers.
fn physical(program: &Program) -> ProviderResult<String> {
    let mut circuit = program.circuit().clone();
    (circuit.physical, circuit.phase) = (true, 0.0);
    qasm::write(&circuit, Version::Three)
        .map_err(|error| ProviderError::unsupported(error.to_string()))
}

/// IBM's rule of thumb for the seconds that a job is billed.
pub fn seconds(job: &Job) -> f64 {
    2.0 + 0.00035 * (job.programs.len() as f64 * job.shots as f64)
}

impl RemoteDevice for IbmDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, most_seconds: f64) -> ProviderResult<Request> {
        let programs = job.programs.iter().map(physical).collect::<ProviderResult<_>>()?;
        let (program, params) = match self.name.setting("program") {
            "executor" => ("executor", executor(programs, job.shots)),
            _ => ("sampler", self.sampler(programs, job.shots)),
        };
        // IBM stops a job at its `cost` in seconds, so a poor estimate cannot break the limit.
        let cost = most_seconds.min(30.0 + 5.0 * seconds(job)).clamp(1.0, 10_800.0) as u64;
        let body = json!({"program_id": program, "backend": self.info.name, "tags": [tag], "cost": cost, "params": params});
        Ok(Request { tag, place: self.crn.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        Price { seconds: Some(seconds(job)), cost: None }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let usage = self.ibm.try_get(&self.crn, &["instances", "usage"]).unwrap_or_default();
        let limit =
            amount(&usage["usage_limit_seconds"]).or(amount(&usage["usage_allocation_seconds"]));
        let left = limit.map(|limit| {
            let left = (limit - amount(&usage["usage_consumed_seconds"]).unwrap_or(0.0)).max(0.0);
            format!("{} of {} s left", rounded(left), rounded(limit))
        });
        let left = match usage["usage_limit_reached"] == true {
            true => Some("none left. Warning: the usage limit is reached, so the job may wait until there is more".into()),
            false => left,
        };
        let plan = self.ibm.plan(&self.crn).or(usage["plan_id"].as_str().map(quote));
        let mut rows = vec![("plan", plan.unwrap_or("unknown".into()))];
        rows.extend(self.listing.quote_rows());
        rows.extend(left.map(|left| ("allowance", left)));
        rows
    }
}
