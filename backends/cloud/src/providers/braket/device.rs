//! One of the devices that Braket hosts, and the requests that run programs on it.

use std::sync::Arc;

use ketboard_backends::Job;
use ketboard_support::text::quote;
use serde_json::{Value, json};

use super::{Aws, aws::Output, capabilities, dialect::Dialect};
use crate::{
    journal::Request,
    protocol::{
        calibration::Calibration,
        error::{ErrorKind, ProviderError, ProviderResult},
        name::CloudBackendName,
        provider::{
            DeviceInfo, Listing, Price, Provider, RemoteDevice, amount, count, items,
            no_such_device, text,
        },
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
    service: Value,
    dialect: Dialect,
    info: DeviceInfo,
}

/// The ARN that a name means. It may be just the last part, such as `Garnet`.
fn arn(aws: &Aws, name: &CloudBackendName) -> ProviderResult<String> {
    if name.device.starts_with("arn:") {
        return Ok(name.device.clone());
    }
    let (known, ending) = (aws.list()?, format!("/{}", name.device.to_lowercase()));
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
        let reply = aws.get(&region, &["device", &arn]).map_err(|error| match error.kind {
            ErrorKind::Rejected(400 | 404) => ProviderError::unsupported(format!(
                "{}; `ketboard devices braket` lists the devices",
                error.message
            )),
            _ => error,
        })?;
        let all: Value =
            serde_json::from_str(text(&reply["deviceCapabilities"], "the device's description")?)
                .map_err(ProviderError::malformed)?;
        let (action, sets) = (&all["action"][PROGRAM], &all["action"][PROGRAM_SET]);
        if action.is_null() || reply["deviceStatus"] == "RETIRED" {
            return Err(ProviderError::unsupported(format!(
                "{arn} is retired, or runs no circuits"
            )));
        }
        let is_simulator = reply["deviceType"] == "SIMULATOR" || arn.contains("quantum-simulator");
        let dialect =
            Dialect::of(action, &all["paradigm"]["nativeGateSet"], name.is_on("verbatim"));
        let calibration =
            capabilities::calibration(arn.rsplit('/').next().unwrap_or_default(), &all)?;
        let calibration =
            Calibration { gates: dialect.gates(), is_perfect: is_simulator, ..calibration };
        let device = if dialect.verbatim { calibration } else { calibration.averaged() }
            .device(&*aws.http.user)?;
        let [least, most] = [0, 1].map(|end| count(&all["service"]["shotsRange"][end]));
        let info = DeviceInfo {
            recompiles: !dialect.verbatim,
            shots: least.unwrap_or(1).max(1)..=most.unwrap_or(usize::MAX),
            most_programs: count(&sets["maximumExecutables"]).unwrap_or(1),
            most_executions: count(&sets["maximumTotalShots"])
                .unwrap_or(usize::MAX)
                .max(most.unwrap_or(0)),
            ..DeviceInfo::new(
                &arn,
                Some(device),
                aws.service("braket", &region)?.address.origin(is_simulator),
            )
        };
        let mut listing = Listing::new("braket", &arn, &reply["deviceStatus"]);
        let queues = items(&reply["deviceQueueInfo"]).filter(|queue| {
            queue["queue"] == "QUANTUM_TASKS_QUEUE" && queue["queuePriority"] != "Priority"
        });
        listing.queue = queues
            .filter_map(|queue| queue["queueSize"].as_str())
            .map(|size| format!("{} tasks", quote(size)))
            .next();
        Ok(Self { aws, region, listing, service: all["service"].clone(), dialect, info })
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
        let (price, circuits) = (&self.service["deviceCost"], job.programs.len() as f64);
        let cost = amount(&price["price"]).and_then(|each| match price["unit"].as_str()? {
            "shot" => Some(TASK_FEE + each * circuits * job.shots as f64),
            "minute" => Some(each * circuits * LEAST_MINUTES),
            "task" => Some(each),
            _ => None,
        });
        Price { seconds: None, cost: cost.map(|cost| (cost, "USD".into())) }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let (mut rows, price) = (self.listing.quote_rows(), &self.service["deviceCost"]);
        let words = |value: &Value| quote(value.as_str().unwrap_or_default());
        let fee = if price["unit"] == "shot" {
            format!(", and {TASK_FEE:.2} a task")
        } else {
            String::new()
        };
        rows.extend(amount(&price["price"]).map(|each| {
            ("plan", format!("on demand: {each} USD a {}{fee}", words(&price["unit"])))
        }));
        let window = |window: &Value| {
            format!(
                "{} {} to {}",
                words(&window["executionDay"]),
                words(&window["windowStartHour"]),
                words(&window["windowEndHour"])
            )
        };
        let windows = items(&self.service["executionWindows"])
            .take(14)
            .map(window)
            .reduce(|all, next| all + ", " + &next);
        rows.extend(windows.map(|windows| ("runs", windows + " UTC")));
        rows
    }
}
