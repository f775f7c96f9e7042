//! One of the devices that Braket hosts, and the requests that run programs on it.

use std::sync::Arc;

use ketboard_backends::Job;
use ketboard_support::text::quote;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Aws,
    aws::Output,
    capabilities::{Capabilities, ExecutionWindow, ServiceProperties},
    dialect::Dialect,
};
use crate::{
    journal::Request,
    protocol::{
        error::{ErrorKind, ProviderError, ProviderResult},
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, Provider, RemoteDevice, no_such_device},
        reply::{self, List, Optional, Text, required},
    },
};

const PROGRAM: &str = "braket.ir.openqasm.program";
const PROGRAM_SET: &str = "braket.ir.openqasm.program_set";
/// What AWS's price list adds to each task on a processor. The API gives only the price of a shot.
const TASK_FEE: f64 = 0.30;
/// A simulator is billed by the minute, for three seconds at least.
const LEAST_MINUTES: f64 = 0.05;

pub struct BraketDevice {
    aws: Arc<Aws>,
    region: String,
    listing: Listing,
    service: ServiceProperties,
    dialect: Dialect,
    info: DeviceInfo,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeviceReply {
    device_status: Text,
    device_type: Text,
    /// [`Capabilities`], as JSON in a string.
    device_capabilities: Text,
    device_queue_info: List<DeviceQueue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeviceQueue {
    queue: Text,
    queue_priority: Text,
    queue_size: Optional<String>,
}

impl DeviceReply {
    /// The length of the queue that our tasks would join.
    fn queue(&self) -> Option<String> {
        let mut ours = self.device_queue_info.iter().filter(|queue| {
            *queue.queue == "QUANTUM_TASKS_QUEUE" && *queue.queue_priority != "Priority"
        });
        let size = ours.find_map(|queue| queue.queue_size.as_deref())?;
        Some(format!("{} tasks", quote(size)))
    }
}

/// The ARN that a name means. It may be just the last part, such as `Garnet`.
fn arn(aws: &Aws, name: &CloudBackendName) -> ProviderResult<String> {
    if name.device.starts_with("arn:") {
        return Ok(name.device.clone());
    }
    let known = aws.list()?;
    let ending = format!("/{}", name.device.to_lowercase());
    let found = known.iter().find(|listing| listing.backend.to_lowercase().ends_with(&ending));
    Ok(found.ok_or_else(|| no_such_device(name, &known))?.backend["braket:".len()..].to_owned())
}

impl BraketDevice {
    pub fn find(aws: Arc<Aws>, name: &CloudBackendName) -> ProviderResult<Self> {
        let arn = arn(&aws, name)?;
        let region = arn
            .split(':')
            .nth(3)
            .filter(|region| !region.is_empty())
            .unwrap_or(aws.home_region())
            .to_owned();
        let reply: DeviceReply =
            aws.get(&region, &["device", &arn]).map_err(|error| match error.kind {
                ErrorKind::Rejected(400 | 404) => ProviderError::unsupported(format!(
                    "{}; `ketboard devices braket` lists the devices",
                    error.message
                )),
                _ => error,
            })?;
        let text = required(&reply.device_capabilities, "the device's description")?;
        let capabilities: Capabilities =
            reply::read(serde_json::from_str(text).map_err(ProviderError::malformed)?);
        let action = match &capabilities.action.program {
            Some(action) if *reply.device_status != "RETIRED" => action,
            _ => {
                return Err(ProviderError::unsupported(format!(
                    "{arn} is retired, or runs no circuits"
                )));
            }
        };
        let is_simulator = *reply.device_type == "SIMULATOR" || arn.contains("quantum-simulator");
        let dialect =
            Dialect::of(action, &capabilities.paradigm.native_gate_set, name.is_on("verbatim"));
        let mut calibration =
            capabilities.calibration(arn.rsplit('/').next().unwrap_or_default())?;
        calibration.gates = dialect.gates();
        calibration.is_perfect = is_simulator;
        if !dialect.verbatim {
            calibration = calibration.averaged();
        }
        let device = calibration.device(&*aws.http.user)?;
        let origin = aws.service("braket", &region)?.address.origin(is_simulator);
        let shots_range = &capabilities.service.shots_range;
        let least = shots_range.first().and_then(|least| least.0);
        let most = shots_range.get(1).and_then(|most| most.0);
        let sets = &capabilities.action.program_set;
        let info = DeviceInfo {
            recompiles: !dialect.verbatim,
            shots: least.unwrap_or(1).max(1)..=most.unwrap_or(usize::MAX),
            most_programs: sets.maximum_executables.unwrap_or(1),
            most_executions: sets.maximum_total_shots.unwrap_or(usize::MAX).max(most.unwrap_or(0)),
            ..DeviceInfo::new(&arn, Some(device), origin)
        };
        let mut listing = Listing::new("braket", &arn, &reply.device_status);
        listing.queue = reply.queue();
        Ok(Self { aws, region, listing, service: capabilities.service.0, dialect, info })
    }
}

fn header(name: &str) -> Value {
    json!({"name": name, "version": "1"})
}

impl RemoteDevice for BraketDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, _: f64) -> ProviderResult<Request> {
        let program = |program: &ketboard_backends::Program| {
            Ok(
                json!({"braketSchemaHeader": header(PROGRAM), "source": self.dialect.write(program.circuit())?}),
            )
        };
        let action = match &job.programs.iter().map(program).collect::<ProviderResult<Vec<_>>>()?[..]
        {
            [only] => only.clone(),
            programs => json!({"braketSchemaHeader": header(PROGRAM_SET), "programs": programs}),
        };
        let Output { bucket, folder } = self.aws.output(&self.region)?;
        let body = json!({
            "clientToken": tag, "deviceArn": self.info.name, "shots": job.shots * job.programs.len(),
            "outputS3Bucket": bucket, "outputS3KeyPrefix": format!("{folder}/{tag}"), "action": action.to_string(),
        });
        Ok(Request { tag, place: self.region.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        let price = &self.service.device_cost;
        let circuits = job.programs.len() as f64;
        let cost = price.price.get().and_then(|each| match price.unit.as_str() {
            "shot" => Some(TASK_FEE + each * circuits * job.shots as f64),
            "minute" => Some(each * circuits * LEAST_MINUTES),
            "task" => Some(each),
            _ => None,
        });
        Price { seconds: None, cost: cost.map(|cost| (cost, "USD".into())) }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = self.listing.quote_rows();
        let cost = &self.service.device_cost;
        if let Some(each) = cost.price.get() {
            let mut plan = format!("on demand: {each} USD a {}", quote(&cost.unit));
            if *cost.unit == "shot" {
                plan += &format!(", and {TASK_FEE:.2} a task");
            }
            rows.push(("plan", plan));
        }
        let windows = self.service.execution_windows.iter().take(14);
        let windows: Vec<String> = windows.map(|window| window_text(window)).collect();
        if !windows.is_empty() {
            rows.push(("runs", windows.join(", ") + " UTC"));
        }
        rows
    }
}

fn window_text(window: &ExecutionWindow) -> String {
    let day = quote(&window.execution_day);
    format!("{day} {} to {}", quote(&window.window_start_hour), quote(&window.window_end_hour))
}
