//! IBM Quantum Platform. It runs our OpenQASM 3 as it is, through Sampler or Executor.

mod account;
pub(crate) mod calibration;
mod device;
pub(crate) mod results;
pub(crate) mod service;
pub(crate) mod time;

use std::sync::Arc;

use ketboard_backends::{Error, Terms};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use service::{INCLUDE_MOCKS, Ibm};

use crate::{
    journal::{Entry, ProgramResult, Request, Submission},
    protocol::{
        error::{ErrorKind, ProviderResult},
        http::{Call, error_text},
        name::CloudBackendName,
        provider::{Listing, Price, Provider, RemoteDevice, Search, Status},
        reply::{
            self, Amount, Lenient, List, Optional, RequiredList, Text, required, required_list,
        },
    },
};

const SAMPLER_ADVICE: &str = "IBM has deprecated its `sampler` program. If that is the cause, add `,program=executor` to the backend's name";

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Ibm::new(terms)?))
}

#[derive(Default, Deserialize)]
pub(crate) struct JobReply {
    id: Text,
    backend: Optional<String>,
    tags: Option<List<String>>,
    state: Lenient<JobState>,
    /// For a reply whose `state` has none.
    status: Text,
    usage: Lenient<JobUsage>,
}

#[derive(Default, Deserialize)]
struct JobState {
    status: Optional<String>,
    reason: Text,
    /// A number or a string, under either name.
    reason_code: Option<Value>,
    #[serde(rename = "reasonCode")]
    camel_case_reason_code: Option<Value>,
}

#[derive(Default, Deserialize)]
struct JobUsage {
    status: Text,
    qpu_charge_time_seconds: Amount,
    quantum_seconds: Amount,
    seconds: Amount,
}

#[derive(Default, Deserialize)]
struct JobMetrics {
    usage: Lenient<JobUsage>,
}

#[derive(Default, Deserialize)]
struct JobList {
    jobs: RequiredList<JobReply>,
}

#[derive(Default, Deserialize)]
pub(crate) struct DeviceStatus {
    length_queue: Optional<u64>,
}

impl JobUsage {
    fn billed_seconds(&self) -> Option<f64> {
        if *self.status == "pending" {
            return None;
        }
        self.qpu_charge_time_seconds.get().or(self.quantum_seconds.get()).or(self.seconds.get())
    }
}

pub(crate) fn status(
    job: &JobReply,
    device_status: impl Fn(&str) -> Option<DeviceStatus>,
) -> ProviderResult<Status> {
    let state = &job.state;
    let reason = state.reason.as_str();
    let code = state.reason_code.as_ref().or(state.camel_case_reason_code.as_ref());
    let reason = match code.map(error_text).as_deref() {
        Some("1305") => {
            format!(
                "it ran out of processor time (code 1305), which the limit on seconds caps. {reason}"
            )
        }
        Some(code) => format!("{reason} (code {code})"),
        None => reason.to_owned(),
    };
    let word = state.status.as_deref().unwrap_or(&job.status);
    let mut queue = None;
    if word == "Queued"
        && let Some(device) = job.backend.as_deref().and_then(device_status)
    {
        queue = device.length_queue.map(|length| format!("{length} in the device's queue"));
    }
    Status::of(word, queue, reason.trim())
}

impl Ibm {
    fn job(&self, request: &Request, id: &str) -> ProviderResult<JobReply> {
        let call = self.call(Method::GET, &request.place, &["jobs", id])?;
        self.http.once(&call.query(&[("exclude_params", "true")]), self).map(reply::read)
    }

    fn submit_call(&self, request: &Request) -> ProviderResult<Call> {
        Ok(self.call(Method::POST, &request.place, &["jobs"])?.json(&request.body))
    }
}

impl Provider for Ibm {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let mut all: Vec<Listing> = Vec::new();
        for instance in self.instances()? {
            for device in self.devices(&instance)? {
                let listing = device.listing();
                if all.iter().all(|known| known.backend != listing.backend) {
                    all.push(listing);
                }
            }
        }
        Ok(all)
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::IbmDevice::find(self, name)?))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(self.submit_call(request)?.url.into())
    }

    fn prepare(&self, _: &Request) -> ProviderResult<()> {
        self.http.with_retries(|| self.token().map(drop))
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        match self.http.once(&self.submit_call(request)?, self) {
            Ok(reply) => reply::submitted_id(reply),
            Err(mut error) => {
                let is_refused =
                    matches!(error.kind, ErrorKind::Rejected(400 | 403 | 404 | 410 | 422));
                if is_refused && request.body["program_id"] == "sampler" {
                    error.message = format!("{}. {SAMPLER_ADVICE}", error.message);
                }
                Err(error)
            }
        }
    }

    fn find(&self, entry: &Entry, _: bool) -> ProviderResult<Search> {
        let call = self.call(Method::GET, &entry.submission.request.place, &["jobs"])?;
        let call = call.query(&[("tags", entry.tag()), ("exclude_params", "true"), INCLUDE_MOCKS]);
        let found: JobList = reply::read(self.http.fetch(&call, self)?);
        let is_ours = |job: &JobReply| job.tags.as_ref().is_none_or(|tags| tags.has(entry.tag()));
        match required_list(found.jobs, "the list of jobs")?.into_iter().find(is_ours) {
            Some(job) => Ok(Search::Found(required(&job.id, "the job's id")?.into())),
            None => Ok(Search::Absent),
        }
    }

    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.job(request, id)?;
        // IBM gives no job's place, only the length of the whole queue.
        status(&job, |backend| self.try_get(&request.place, &["backends", backend, "status"]))
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>> {
        let call = self.call(Method::GET, &submission.request.place, &["jobs", id, "results"])?;
        let reply = self.http.fetch_results(&call, self)?;
        Ok(results::read(&reply, &submission.job.programs)?.into_iter().map(Ok).collect())
    }

    fn bill(&self, request: &Request, id: &str) -> Option<Price> {
        let job: JobReply = self.try_get(&request.place, &["jobs", id])?;
        let seconds = job.usage.billed_seconds().or_else(|| {
            let metrics: JobMetrics = self.try_get(&request.place, &["jobs", id, "metrics"])?;
            metrics.usage.billed_seconds()
        })?;
        Some(Price { seconds: Some(seconds), cost: None })
    }

    fn cancel(&self, request: &Request, id: &str) -> ProviderResult<()> {
        let call = self.call(Method::POST, &request.place, &["jobs", id, "cancel"])?;
        self.http.with_retries(|| self.http.text_once(&call, self)).map(drop)
    }
}
