//! IBM Quantum Platform. It runs our OpenQASM 3 as it is, through Sampler or Executor.

mod account;
pub(crate) mod calibration;
mod device;
pub(crate) mod results;
pub(crate) mod service;

use std::sync::Arc;

#[cfg(feature = "qiskit")]
pub use device::seconds;
use ketboard_backends::{Error, Shots, Terms};
use reqwest::Method;
use serde_json::Value;
use service::Ibm;

use crate::{
    journal::{Entry, Request, Submission},
    protocol::{
        error::ProviderResult,
        http::Call,
        name::CloudBackendName,
        provider::{
            Listing, Price, Provider, RemoteDevice, Search, Status, amount, items, list, text,
        },
    },
};

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Ibm::new(terms)?))
}

pub(crate) fn status(
    job: &Value,
    device_status: impl Fn(&str) -> Option<Value>,
) -> ProviderResult<Status> {
    let state = &job["state"];
    let reason = state["reason"].as_str().unwrap_or_default();
    let code =
        [&state["reason_code"], &state["reasonCode"]].into_iter().find(|code| !code.is_null());
    let reason = match code.map(crate::protocol::http::error_text).as_deref() {
        Some("1305") => {
            format!(
                "it ran out of processor time (code 1305), which the limit on seconds caps. {reason}"
            )
        }
        Some(code) => format!("{reason} (code {code})"),
        None => reason.to_owned(),
    };
    let word = state.get("status").unwrap_or(&job["status"]);
    let queue = job["backend"].as_str().filter(|_| word == "Queued").and_then(|backend| {
        let length = device_status(backend)?["length_queue"].as_u64()?;
        Some(format!("{length} in the device's queue"))
    });
    Status::of(word, queue, reason.trim())
}

impl Ibm {
    fn job(&self, request: &Request, id: &str) -> ProviderResult<Value> {
        let call = self.call(Method::GET, &request.place, &["jobs", id])?;
        self.http.once(&call.query(&[("exclude_params", "true")]), self)
    }

    fn submission(&self, request: &Request) -> ProviderResult<Call> {
        Ok(self.call(Method::POST, &request.place, &["jobs"])?.json(&request.body))
    }
}

impl Provider for Ibm {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let mut all: Vec<Listing> = Vec::new();
        for instance in self.instances()? {
            for (listing, _) in self.devices(&instance)? {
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
        Ok(self.submission(request)?.url.into())
    }

    fn prepare(&self, _: &Request) -> ProviderResult<()> {
        self.http.with_retries(|| self.token().map(drop))
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        Ok(text(&self.http.once(&self.submission(request)?, self)?["id"], "the job's id")?.into())
    }

    fn find(&self, entry: &Entry, _: bool) -> ProviderResult<Search> {
        let call = self.call(Method::GET, &entry.submission.request.place, &["jobs"])?;
        let call = call.query(&[("tags", entry.tag()), ("exclude_params", "true")]);
        let reply = self.http.fetch(&call, self)?;
        let is_ours = |job: &&Value| {
            job["tags"].is_null() || items(&job["tags"]).any(|tag| tag == entry.tag())
        };
        match list(&reply["jobs"], "the list of jobs")?.iter().find(is_ours) {
            Some(job) => Ok(Search::Found(text(&job["id"], "the job's id")?.into())),
            None => Ok(Search::Absent),
        }
    }

    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.job(request, id)?;
        // IBM gives no job's place, only the length of the whole queue.
        status(&job, |backend| self.try_get(&request.place, &["backends", backend, "status"]))
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>> {
        let call = self.call(Method::GET, &submission.request.place, &["jobs", id, "results"])?;
        results::read(&self.http.fetch_results(&call, self)?, &submission.job.programs)
    }

    fn bill(&self, request: &Request, id: &str) -> Option<Price> {
        let seconds = |usage: &Value| {
            let names = ["qpu_charge_time_seconds", "quantum_seconds", "seconds"];
            names
                .iter()
                .find_map(|name| amount(&usage[name]))
                .filter(|_| usage["status"] != "pending")
        };
        let seconds =
            seconds(&self.try_get(&request.place, &["jobs", id])?["usage"]).or_else(|| {
                seconds(&self.try_get(&request.place, &["jobs", id, "metrics"])?["usage"])
            })?;
        Some(Price { seconds: Some(seconds), cost: None })
    }

    fn cancel(&self, request: &Request, id: &str) -> ProviderResult<()> {
        let call = self.call(Method::POST, &request.place, &["jobs", id, "cancel"])?;
        self.http.with_retries(|| self.http.text_once(&call, self)).map(drop)
    }
}
