//! IonQ, version 0.4 of its API. It gets native gates, which it runs as they are sent.

pub(crate) mod device;
pub(crate) mod results;

use std::sync::Arc;

pub(crate) use device::add_characterization;
use ketboard_backends::{Error, Shots, Terms};
use reqwest::Method;
use serde_json::Value;

use crate::{
    journal::{self, Entry, Request, Submission},
    protocol::{
        address::{Address, env_var},
        error::ProviderResult,
        http::{Call, Http, Key, error_text},
        name::CloudBackendName,
        provider::{Listing, Price, Provider, RemoteDevice, Search, Status, amount, list, text},
    },
};

const ADVICE: &str = "set IONQ_API_KEY to an API key from your IonQ account";

struct Ionq {
    http: Http,
    base: Address,
    key: Key,
}

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    let key =
        ["IONQ_API_KEY", "QISKIT_IONQ_API_TOKEN", "IONQ_API_TOKEN"].into_iter().find_map(env_var);
    let key = key
        .ok_or_else(|| Error::NoCredentials(format!("there are no IonQ credentials; {ADVICE}")))?;
    let base = Address::from_env(&["KETBOARD_IONQ_URL", "IONQ_API_URL"])?;
    let base = base.map_or_else(|| Address::own("https://api.ionq.co/v0.4"), Ok)?;
    let http = Http::new("IonQ", ADVICE, terms)?;
    Ok(Arc::new(Ionq { key: Key("apiKey", http.secret(&key)), http, base }))
}

/// IonQ gives waits in milliseconds.
fn wait(milliseconds: &Value) -> Option<String> {
    let seconds = std::time::Duration::from_secs(amount(milliseconds)? as u64 / 1000);
    Some(format!("a wait of about {}", humantime::format_duration(seconds)))
}

/// An amount of money, with its unit as the other providers write it.
fn money(value: &Value, unit: &Value) -> Option<(f64, String)> {
    Some((
        amount(value)?,
        ketboard_support::text::quote(unit.as_str().unwrap_or("USD")).to_uppercase(),
    ))
}

pub(crate) fn status(job: &Value) -> ProviderResult<Status> {
    let place = wait(&job["predicted_wait_time_ms"]).filter(|_| job["status"] != "started");
    let failure = [&job["failure"], &job["error"]].into_iter().find(|failure| !failure.is_null());
    Status::of(&job["status"], place, &failure.map(error_text).unwrap_or_default())
}

pub(crate) fn listings(reply: &Value) -> ProviderResult<Vec<(Listing, Value)>> {
    let listing = |backend: &Value| {
        let mut listing = Listing::new("ionq", backend["backend"].as_str()?, &backend["status"]);
        (listing.qubits, listing.queue) =
            (backend["qubits"].as_u64(), wait(&backend["average_queue_time"]));
        if backend["degraded"] == true {
            listing.status += ", degraded";
        }
        Some((listing, backend.clone()))
    };
    Ok(list(reply.get("backends").unwrap_or(reply), "the list of devices")?
        .iter()
        .filter_map(listing)
        .collect())
}

impl Ionq {
    fn get(&self, path: &[&str], query: &[(&str, &str)]) -> ProviderResult<Value> {
        self.http.fetch(&Call::get(self.base.at(path)).query(query), &self.key)
    }

    fn backends(&self) -> ProviderResult<Vec<(Listing, Value)>> {
        listings(&self.get(&["backends"], &[])?)
    }
}

impl Provider for Ionq {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        // Anyone may list the devices, so the key is tested on the list of jobs.
        self.get(&["jobs"], &[("limit", "1")])?;
        Ok(self.backends()?.into_iter().map(|(listing, _)| listing).collect())
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::IonqDevice::find(self, name)?))
    }

    fn destination(&self, _: &Request) -> ProviderResult<String> {
        Ok(self.base.at(&["jobs"]).into())
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        let reply =
            self.http.once(&Call::post(self.base.at(&["jobs"]), &request.body), &self.key)?;
        Ok(text(&reply["id"], "the job's id")?.into())
    }

    fn find(&self, entry: &Entry, _: bool) -> ProviderResult<Search> {
        let (mut next, too_early) =
            (None::<String>, journal::date(entry.submission.created - 86_400.0));
        for _page in 0..200 {
            let query =
                [("limit", "100")].into_iter().chain(next.as_deref().map(|next| ("next", next)));
            let reply = self.get(&["jobs"], &query.collect::<Vec<_>>())?;
            let jobs = list(&reply["jobs"], "the list of jobs")?;
            if let Some(job) =
                jobs.iter().find(|job| job["name"] == entry.tag() && job["parent_job_id"].is_null())
            {
                return Ok(Search::Found(text(&job["id"], "the job's id")?.into()));
            }
            // If the newest come first, there is no need to page through years of jobs.
            let dates = [jobs.first(), jobs.last()].map(|job| job?["submitted_at"].as_str());
            let is_past =
                matches!(dates, [Some(first), Some(last)] if last < first && *first < *too_early);
            next = reply["next"].as_str().filter(|next| !next.is_empty()).map(String::from);
            if next.is_none() || is_past {
                return Ok(Search::Absent);
            }
        }
        Ok(Search::Unknown)
    }

    fn status(&self, _: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.http.once(&Call::get(self.base.at(&["jobs", id])), &self.key)?;
        status(&job)
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>> {
        self.read_results(submission, id)
    }

    fn bill(&self, _: &Request, id: &str) -> Option<Price> {
        let reply =
            self.http.once(&Call::get(self.base.at(&["jobs", id, "cost"])), &self.key).ok()?;
        Some(Price {
            seconds: None,
            cost: Some(money(&reply["cost"]["value"], &reply["cost"]["unit"])?),
        })
    }

    fn cancel(&self, _: &Request, id: &str) -> ProviderResult<()> {
        let call = Call::new(Method::PUT, self.base.at(&["jobs", id, "status", "cancel"]));
        self.http.fetch(&call, &self.key).map(drop)
    }
}
