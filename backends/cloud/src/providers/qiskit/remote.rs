//! Any other Qiskit backend, as a provider. A request's place is the backend's name.

use std::sync::Arc;

use ketboard_backends::{Error, Job, Origin, Shots, Terms};
use serde_json::{Value, json};

use super::python::{call, circuits, shots};
use crate::{
    journal::{Entry, Request, Submission},
    protocol::{
        error::{ErrorKind, ProviderResult},
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, Provider, RemoteDevice, Search, Status},
        reply::required,
    },
};

struct Qiskit;

struct QiskitDevice {
    about: Value,
    info: DeviceInfo,
}

pub fn connect(_: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Qiskit))
}

/// A provider's own client has done its retrying, so an error here is not tried again.
fn about_job(function: &str, request: &Request, id: &str) -> ProviderResult<Value> {
    call(function, json!([request.place, id]), ErrorKind::Unsure)
}

impl Provider for Qiskit {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        Ok(Vec::new())
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        let about = call("describe", json!([name.device]), ErrorKind::Unsupported)?;
        let origin =
            if about["simulator"] == true { Origin::Simulated } else { Origin::Unverified };
        let info = DeviceInfo {
            recompiles: true,
            is_ideal: about["ideal"] == true,
            most_programs: about["most_circuits"].as_u64().map_or(usize::MAX, |most| most as usize),
            ..DeviceInfo::new(&name.device, None, origin)
        };
        Ok(Box::new(QiskitDevice { about, info }))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(format!("Qiskit's transpiler, and then {}", request.place))
    }

    fn prepare(&self, Request { tag, place, body }: &Request) -> ProviderResult<()> {
        call("prepare", json!([place, tag, body["circuits"]]), ErrorKind::Unsupported).map(drop)
    }

    fn submit(&self, Request { tag, place, body }: &Request) -> ProviderResult<String> {
        let id = call(
            "submit",
            json!([place, tag, body["shots"], body["most_seconds"]]),
            ErrorKind::Unsure,
        )?;
        Ok(required(id.as_str().unwrap_or_default(), "the job's id")?.into())
    }

    fn find(&self, entry: &Entry, _: bool) -> ProviderResult<Search> {
        Ok(match about_job("find", &entry.submission.request, entry.tag())? {
            Value::Null => Search::Unknown,
            ids => ids[0].as_str().map_or(Search::Absent, |id| Search::Found(id.into())),
        })
    }

    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status> {
        let status = about_job("status", request, id)?;
        Status::of(
            status[0].as_str().unwrap_or_default(),
            None,
            status[1].as_str().unwrap_or_default(),
        )
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>> {
        shots(&about_job("results", &submission.request, id)?, &submission.job)
    }

    fn cancel(&self, request: &Request, id: &str) -> ProviderResult<()> {
        about_job("cancel", request, id).map(drop)
    }
}

impl RemoteDevice for QiskitDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn request(&self, tag: String, job: &Job, most_seconds: f64) -> ProviderResult<Request> {
        let body = json!({"circuits": circuits(job), "shots": job.shots, "most_seconds": most_seconds.clamp(1.0, 10_800.0) as u64});
        Ok(Request { tag, place: self.info.name.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        if self.about["ibm"] == true {
            Price { seconds: Some(crate::providers::ibm::seconds(job)), cost: None }
        } else {
            Price::default()
        }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        vec![(
            "queue",
            self.about["queue"].as_u64().map_or("unknown".into(), |jobs| format!("{jobs} jobs")),
        )]
    }
}
