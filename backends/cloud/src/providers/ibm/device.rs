//! One of IBM's processors, and the requests that run programs on it.

use std::sync::Arc;

use ketboard_backends::{Job, Origin, Program, rounded};
use ketboard_circuits::{
    Op,
    qasm::{self, Version},
};
use ketboard_support::text::quote;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Ibm,
    calibration::{self, Configuration},
    service::ListedDevice,
    time,
};
use crate::{
    journal::Request,
    protocol::{
        error::{ProviderError, ProviderResult},
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, RemoteDevice, no_such_device},
        reply::{Amount, Lenient, Optional, required},
    },
};

pub struct IbmDevice {
    ibm: Arc<Ibm>,
    name: CloudBackendName,
    crn: String,
    listing: Listing,
    configuration: Configuration,
    info: DeviceInfo,
}

#[derive(Default, Deserialize)]
struct InstanceUsage {
    plan_id: Optional<String>,
    usage_limit_seconds: Amount,
    usage_allocation_seconds: Amount,
    usage_consumed_seconds: Amount,
    usage_limit_ru: Amount,
    usage_allocation_ru: Amount,
    usage_consumed_ru: Amount,
    usage_limit_reached: Lenient<bool>,
}

impl InstanceUsage {
    fn seconds(&self) -> Option<[f64; 2]> {
        let limits = [&self.usage_limit_seconds, &self.usage_allocation_seconds];
        left_of(limits, &self.usage_consumed_seconds)
    }

    fn allowance(&self) -> Option<String> {
        if *self.usage_limit_reached {
            return Some("none left. Warning: the usage limit is reached, so the job may wait until there is more".into());
        }
        let units =
            left_of([&self.usage_limit_ru, &self.usage_allocation_ru], &self.usage_consumed_ru);
        let parts = [(self.seconds(), "s"), (units, "resource units")].map(|(amounts, unit)| {
            amounts
                .map(|[left, limit]| format!("{} of {} {unit} left", rounded(left), rounded(limit)))
        });
        parts.into_iter().flatten().reduce(|first, second| format!("{first}; {second}"))
    }
}

/// What is left of the first of the `limits` that is set, and that limit. One that is not set may be 0.
fn left_of(limits: [&Amount; 2], consumed: &Amount) -> Option<[f64; 2]> {
    let limit = limits.into_iter().filter_map(Amount::get).find(|&limit| limit > 0.0)?;
    let left = (limit - consumed.get().unwrap_or(0.0)).max(0.0);
    Some([left, limit])
}

impl IbmDevice {
    fn usage(&self) -> InstanceUsage {
        self.ibm.try_get(&self.crn, &["instances", "usage"]).unwrap_or_default()
    }

    /// The device on the best instance that has it.
    pub fn find(ibm: Arc<Ibm>, name: &CloudBackendName) -> ProviderResult<Self> {
        if name.setting("program") == "executor"
            && (name.is_on("decoupling") || name.is_on("twirling"))
        {
            return Err(ProviderError::unsupported(
                "IBM's executor has no switch for decoupling or twirling; use program=sampler",
            ));
        }
        let fits = |device: &&ListedDevice| {
            if name.is_least_busy() {
                device.listing().status == "online" && !device.is_mock() && !*device.is_simulator
            } else {
                device.name().eq_ignore_ascii_case(&name.device)
            }
        };
        let queue = |device: &&ListedDevice| device.queue_length.unwrap_or(u64::MAX);
        let mut seen = Vec::new();
        for instance in ibm.instances()? {
            let devices = ibm.devices(&instance)?;
            if let Some(listed) = devices.iter().filter(fits).min_by_key(queue) {
                return Self::fetch(ibm, name, instance.crn, listed);
            }
            seen.extend(devices.iter().map(ListedDevice::listing));
        }
        if name.is_least_busy() {
            return Err(ProviderError::unsupported("none of this account's IBM devices is online"));
        }
        Err(no_such_device(name, &seen))
    }

    fn fetch(
        ibm: Arc<Ibm>,
        name: &CloudBackendName,
        crn: String,
        listed: &ListedDevice,
    ) -> ProviderResult<Self> {
        let own = required(listed.name(), "a device's name")?;
        let configuration: Configuration = ibm.get(&crn, &["backends", own, "configuration"])?;
        let properties = ibm.get(&crn, &["backends", own, "properties"]).unwrap_or_default();
        let device =
            calibration::read(own, &configuration, &properties)?.device(&*ibm.http.user)?;
        let origin = if listed.is_mock() {
            Origin::Mock
        } else {
            ibm.api(&crn)?.origin(*listed.is_simulator || *configuration.simulator)
        };
        let info = DeviceInfo {
            shots: 1..=configuration.max_shots.get(),
            most_programs: configuration.max_experiments.get(),
            most_executions: 10_000_000,
            ..DeviceInfo::new(own, Some(device), origin)
        };
        Ok(Self { name: name.clone(), listing: listed.listing(), ibm, crn, configuration, info })
    }

    /// Refuses what the device does not list. The compiler has seen to the gates.
    fn check_instructions(&self, program: &Program) -> ProviderResult<()> {
        let supported = &self.configuration.supported_instructions;
        if supported.is_empty() {
            return Ok(());
        }
        for op in program.circuit().ops() {
            let (name, what) = match op {
                Op::Reset(_) => ("reset", "a reset"),
                Op::Delay(..) => ("delay", "a delay"),
                Op::If(_) => ("if_else", "an `if`"),
                _ => continue,
            };
            if !supported.has(name) {
                let device = &self.info.name;
                return Err(ProviderError::unsupported(format!(
                    "{device} cannot run {what}; `ketboard devices ibm` lists the other devices"
                )));
            }
        }
        Ok(())
    }

    fn seconds(&self, job: &Job) -> f64 {
        let rep_delay = self.configuration.default_rep_delay.get().unwrap_or(0.0) * 1e-6;
        let length = |program: &Program| match &self.info.device {
            Some(device) => time::circuit_seconds(program.circuit(), device),
            None => 0.0,
        };
        time::job_seconds(job.programs.iter().map(length), job.shots, rep_delay)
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
    circuit.physical = true;
    circuit.phase = 0.0;
    qasm::write(&circuit, Version::Three)
        .map_err(|error| ProviderError::unsupported(error.to_string()))
}

impl RemoteDevice for IbmDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, most_seconds: f64) -> ProviderResult<Request> {
        for program in &job.programs {
            self.check_instructions(program)?;
        }
        let seconds = self.seconds(job);
        time::check_seconds(seconds)?;
        let programs = job.programs.iter().map(physical).collect::<ProviderResult<_>>()?;
        let (program, params) = match self.name.setting("program") {
            "executor" => ("executor", executor(programs, job.shots)),
            _ => ("sampler", self.sampler(programs, job.shots)),
        };
        // IBM stops a job at its `cost` in seconds, so a poor estimate cannot break the limit.
        let cost = most_seconds.min(30.0 + 5.0 * seconds).clamp(1.0, time::MOST_SECONDS) as u64;
        let body = json!({"program_id": program, "backend": self.info.name, "tags": [tag], "cost": cost, "params": params});
        Ok(Request { tag, place: self.crn.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        Price { seconds: Some(self.seconds(job)), cost: None }
    }

    fn allowance(&self) -> Option<f64> {
        let usage = self.usage();
        if *usage.usage_limit_reached { Some(0.0) } else { usage.seconds().map(|[left, _]| left) }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let usage = self.usage();
        let plan = self.ibm.plan(&self.crn).or(usage.plan_id.as_deref().map(quote));
        let mut rows = vec![("plan", plan.unwrap_or("unknown".into()))];
        rows.extend(self.listing.quote_rows());
        if let Some(allowance) = usage.allowance() {
            rows.push(("allowance", allowance));
        }
        rows
    }
}
