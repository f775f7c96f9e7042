//! IonQ, version 0.4 of its API. It gets native gates, which it runs as they are sent.

pub(crate) mod device;
pub(crate) mod results;

use std::{collections::BTreeMap, sync::Arc};

pub(crate) use device::Characterization;
use ketboard_backends::{Error, Terms};
use reqwest::Method;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    journal::{self, Entry, ProgramResult, Request, Submission},
    protocol::{
        address::{Address, env_var},
        error::ProviderResult,
        http::{Call, Http, Key, error_text},
        name::CloudBackendName,
        provider::{Listing, Price, Provider, RemoteDevice, Search, Status},
        reply::{
            self, Amount, Lenient, List, Optional, RequiredList, Text, required, required_list,
        },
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
    let base = match Address::from_env(&["KETBOARD_IONQ_URL", "IONQ_API_URL"])? {
        Some(base) => base,
        None => Address::own("https://api.ionq.co/v0.4")?,
    };
    let http = Http::new("IonQ", ADVICE, terms)?;
    Ok(Arc::new(Ionq { key: Key("apiKey", http.secret(&key)), http, base }))
}

#[derive(Default, Deserialize)]
pub(crate) struct JobReply {
    id: Text,
    name: Text,
    status: Text,
    submitted_at: Optional<String>,
    predicted_wait_time_ms: Amount,
    /// The cause of a failure comes under either name.
    failure: Option<Value>,
    error: Option<Value>,
    parent_job_id: Option<Value>,
    child_job_ids: RequiredList<String>,
    /// By the name of their format.
    results: Lenient<BTreeMap<String, Optional<results::ArtifactLink>>>,
}

#[derive(Default, Deserialize)]
struct JobPage {
    jobs: RequiredList<JobReply>,
    next: Text,
}

#[derive(Default, Deserialize)]
struct JobCost {
    cost: Lenient<Cost>,
}

#[derive(Default, Deserialize)]
struct Cost {
    value: Amount,
    unit: Optional<String>,
}

#[derive(Default, Deserialize)]
pub(crate) struct ListedDevice {
    backend: Optional<String>,
    status: Text,
    qubits: Optional<usize>,
    average_queue_time: Amount,
    degraded: Lenient<bool>,
    supported_native_gates: List<String>,
}

impl ListedDevice {
    fn name(&self) -> &str {
        self.backend.as_deref().unwrap_or_default()
    }

    pub fn listing(&self) -> Listing {
        let mut listing = Listing::new("ionq", self.name(), &self.status);
        listing.qubits = self.qubits.map(|qubits| qubits as u64);
        listing.queue = wait(&self.average_queue_time);
        if *self.degraded {
            listing.status += ", degraded";
        }
        listing
    }
}

/// IonQ gives waits in milliseconds.
fn wait(milliseconds: &Amount) -> Option<String> {
    let seconds = std::time::Duration::from_secs(milliseconds.get()? as u64 / 1000);
    Some(format!("a wait of about {}", humantime::format_duration(seconds)))
}

/// A unit of money, as the other providers write it.
fn currency(unit: Option<&str>) -> String {
    ketboard_support::text::quote(unit.unwrap_or("USD")).to_uppercase()
}

pub(crate) fn status(job: &JobReply) -> ProviderResult<Status> {
    let place = if *job.status == "started" { None } else { wait(&job.predicted_wait_time_ms) };
    let failure = job.failure.as_ref().or(job.error.as_ref());
    Status::of(&job.status, place, &failure.map(error_text).unwrap_or_default())
}

/// The devices that have a name. Their list may be bare, or under `backends`.
pub(crate) fn named_devices(reply: &Value) -> ProviderResult<Vec<ListedDevice>> {
    let list = reply::array(reply.get("backends").unwrap_or(reply), "the list of devices")?;
    let devices = list.iter().cloned().map(reply::read::<ListedDevice>);
    Ok(devices.filter(|device| device.backend.is_some()).collect())
}

impl Ionq {
    fn get<T: DeserializeOwned + Default>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> ProviderResult<T> {
        self.http.fetch(&Call::get(self.base.at(path)).query(query), &self.key).map(reply::read)
    }

    fn devices(&self) -> ProviderResult<Vec<ListedDevice>> {
        named_devices(&self.http.fetch(&Call::get(self.base.at(&["backends"])), &self.key)?)
    }
}

impl Provider for Ionq {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        // Anyone may list the devices, so the key is tested on the list of jobs.
        self.get::<JobPage>(&["jobs"], &[("limit", "1")])?;
        Ok(self.devices()?.iter().map(ListedDevice::listing).collect())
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
        reply::submitted_id(reply)
    }

    fn find(&self, entry: &Entry, _: bool) -> ProviderResult<Search> {
        let too_early = journal::date(entry.submission.created - 86_400.0);
        let is_ours = |job: &&JobReply| *job.name == entry.tag() && job.parent_job_id.is_none();
        let mut next = String::new();
        for _page in 0..200 {
            let mut query = vec![("limit", "100")];
            if !next.is_empty() {
                query.push(("next", &next));
            }
            let page: JobPage = self.get(&["jobs"], &query)?;
            let jobs = required_list(page.jobs, "the list of jobs")?;
            if let Some(job) = jobs.iter().find(is_ours) {
                return Ok(Search::Found(required(&job.id, "the job's id")?.into()));
            }
            // If the newest come first, there is no need to page through years of jobs.
            let dates = [jobs.first(), jobs.last()].map(|job| job?.submitted_at.as_deref());
            let is_past =
                matches!(dates, [Some(first), Some(last)] if last < first && *first < *too_early);
            next = page.next.0;
            if next.is_empty() || is_past {
                return Ok(Search::Absent);
            }
        }
        Ok(Search::Unknown)
    }

    fn status(&self, _: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.http.once(&Call::get(self.base.at(&["jobs", id])), &self.key)?;
        status(&reply::read(job))
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>> {
        self.read_results(submission, id)
    }

    fn bill(&self, _: &Request, id: &str) -> Option<Price> {
        let reply =
            self.http.once(&Call::get(self.base.at(&["jobs", id, "cost"])), &self.key).ok()?;
        let cost = reply::read::<JobCost>(reply).cost;
        Some(Price {
            seconds: None,
            cost: Some((cost.value.get()?, currency(cost.unit.as_deref()))),
        })
    }

    fn cancel(&self, _: &Request, id: &str) -> ProviderResult<()> {
        let call = Call::new(Method::PUT, self.base.at(&["jobs", id, "status", "cancel"]));
        self.http.fetch(&call, &self.key).map(drop)
    }
}
