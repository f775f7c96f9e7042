//! Any other Qiskit backend, as a provider. A request's place is the backend's name.

use std::sync::Arc;

use ketboard_backends::{Error, Job, Origin, Terms};
use serde::Deserialize;
use serde_json::{Value, json};

use super::python::{call, circuits, results};
use crate::{
    journal::{Entry, ProgramResult, Request, Submission},
    protocol::{
        error::{ErrorKind, ProviderResult},
        name::CloudBackendName,
        provider::{DeviceInfo, Listing, Price, Provider, RemoteDevice, Search, Status},
        reply::{self, Amount, Lenient, Limit, Optional, required},
    },
    providers::ibm::time,
};

struct Qiskit;

struct QiskitDevice {
    about: Description,
    info: DeviceInfo,
}

/// What the bridge says of a backend.
#[derive(Default, Deserialize)]
struct Description {
    simulator: Lenient<bool>,
    ideal: Lenient<bool>,
    mock: Lenient<bool>,
    ibm: Lenient<bool>,
    /// Whether a job can be found again by its id.
    can_fetch: Lenient<bool>,
    /// Whether it is an object from Python with no provider to be seen.
    may_be_free: Lenient<bool>,
    queue: Optional<u64>,
    most_circuits: Limit,
    most_shots: Limit,
    /// The rest between shots, in seconds.
    rep_delay: Amount,
}

impl QiskitDevice {
    /// The processor time of a job, which only IBM bills. It fails if the device cannot run the job.
    fn seconds(&self, job: &Job) -> ProviderResult<Option<f64>> {
        let arguments = json!([self.info.name, circuits(job)]);
        let lengths = call("lengths", arguments, ErrorKind::Unsupported)?;
        if !*self.about.ibm {
            return Ok(None);
        }
        let lengths = reply::array(&lengths, "the circuits' lengths")?;
        let lengths = lengths.iter().map(|length| length.as_f64().unwrap_or(0.0));
        let rep_delay = self.about.rep_delay.get().unwrap_or(0.0);
        Ok(Some(time::job_seconds(lengths, job.shots, rep_delay)))
    }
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
        let about: Description = reply::read(about);
        let origin = if *about.mock {
            Origin::Mock
        } else if *about.simulator {
            Origin::Simulated
        } else {
            Origin::Unverified
        };
        let info = DeviceInfo {
            recompiles: true,
            is_ideal: *about.ideal,
            shots: 1..=about.most_shots.get(),
            most_programs: about.most_circuits.get(),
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

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>> {
        results(&about_job("results", &submission.request, id)?, &submission.job)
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
        if let Some(seconds) = self.seconds(job)? {
            time::check_seconds(seconds)?;
        }
        let most_seconds = most_seconds.clamp(1.0, time::MOST_SECONDS) as u64;
        let body =
            json!({"circuits": circuits(job), "shots": job.shots, "most_seconds": most_seconds});
        Ok(Request { tag, place: self.info.name.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        if *self.about.ibm {
            // The request reports any error.
            Price { seconds: self.seconds(job).ok().flatten(), cost: None }
        } else {
            Price::default()
        }
    }

    fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let queue = self.about.queue.map_or("unknown".into(), |jobs| format!("{jobs} jobs"));
        let mut rows = vec![("queue", queue)];
        if !*self.about.can_fetch {
            let warning = "this provider cannot fetch a job again, so if this process ends while a job waits, its results are lost";
            rows.push(("warning", warning.into()));
        }
        if *self.about.may_be_free {
            let advice = "if this object costs nothing, pass it as `ketboard.Free(backend)`";
            rows.push(("note", advice.into()));
        }
        rows
    }
}
