//! IQM Resonance. It takes no OpenQASM, only native gates, and runs them as they are sent.

pub(crate) mod device;

use std::sync::Arc;

use ketboard_backends::{Error, Shots, Terms};
use reqwest::Method;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    journal::{Entry, ProgramResult, Request, Submission},
    protocol::{
        address::{Address, env_var},
        error::{ErrorKind, ProviderError, ProviderResult},
        http::{Call, Http, Key, error_text},
        measurements::{BitLayout, read_qubits, shots_from_histogram},
        name::CloudBackendName,
        provider::{Listing, Provider, RemoteDevice, Search, Status},
        reply::{self, Optional, RequiredList, Text, one_each, required_list},
    },
};

const ADVICE: &str = "set IQM_TOKEN to an API token from your IQM Resonance account";

/// All qubits are read by one instruction under this key, so no order of keys can scramble them.
const KEY: &str = "m";

struct Iqm {
    http: Http,
    base: Address,
    key: Key,
}

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    let token = env_var("IQM_TOKEN")
        .ok_or_else(|| Error::NoCredentials(format!("there are no IQM credentials; {ADVICE}")))?;
    let base = match Address::from_env(&["KETBOARD_IQM_URL"])? {
        Some(base) if base.has_path() => base,
        Some(server) => server.beside("/api/v1"),
        None => Address::own("https://resonance.iqm.tech/api/v1")?,
    };
    let http = Http::new("IQM", ADVICE, terms)?;
    Ok(Arc::new(Iqm { key: Key("Bearer", http.secret(&token)), http, base }))
}

#[derive(Default, Deserialize)]
struct DeviceList {
    quantum_computers: RequiredList<ListedDevice>,
}

#[derive(Default, Deserialize)]
struct ListedDevice {
    alias: Optional<String>,
    status: Text,
}

#[derive(Default, Deserialize)]
pub(crate) struct JobReply {
    status: Text,
    queue_position: Optional<u64>,
    errors: Option<Value>,
}

pub(crate) fn status(job: &JobReply) -> ProviderResult<Status> {
    let place = job.queue_position.map(|place| format!("place {place} in the queue"));
    Status::of(&job.status, place, &job.errors.as_ref().map(error_text).unwrap_or_default())
}

/// Each circuit has its shots under our key, or else only `counts`.
pub(crate) fn results(reply: &Value, submission: &Submission) -> ProviderResult<Vec<Shots>> {
    let job = &submission.job;
    let results = reply::array(reply, "the list of results")?;
    one_each(results, "results", job.programs.len())?;
    let mut all = Vec::new();
    for (index, (result, program)) in results.iter().zip(&job.programs).enumerate() {
        let layout = BitLayout::new(program.circuit(), &read_qubits(program.circuit()))?;
        let Some(counts) = result.get("counts") else {
            all.push(layout.rows(&result[KEY])?);
            continue;
        };
        if result["measurement_keys"] != json!([KEY]) {
            return Err(ProviderError::malformed("its counts are of other measurements than ours"));
        }
        let seed = job.seed.wrapping_add(index as u64);
        all.push(shots_from_histogram(counts, |key| layout.row(key), job.shots, false, seed)?);
    }
    Ok(all)
}

impl Iqm {
    fn get<T: DeserializeOwned + Default>(&self, path: &[&str]) -> ProviderResult<T> {
        self.http.fetch(&Call::get(self.base.at(path)), &self.key).map(reply::read)
    }

    fn submit_call(&self, request: &Request) -> Call {
        let call = Call::post(self.base.at(&["jobs", &request.place, "circuit"]), &request.body);
        call.query(&[("tag", &request.tag)])
    }
}

impl Provider for Iqm {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let list: DeviceList = self.get(&["quantum-computers"])?;
        let devices = required_list(list.quantum_computers, "the list of devices")?;
        let listing = |device: &ListedDevice| {
            Some(Listing::new("iqm", device.alias.as_deref()?, &device.status))
        };
        Ok(devices.iter().filter_map(listing).collect())
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::IqmDevice::find(&self, name)?))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(self.submit_call(request).url.into())
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        reply::submitted_id(self.http.once(&self.submit_call(request), &self.key)?)
    }

    fn find(&self, _: &Entry, _: bool) -> ProviderResult<Search> {
        Ok(Search::Unknown)
    }

    fn status(&self, _: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.http.once(&Call::get(self.base.at(&["jobs", id])), &self.key)?;
        status(&reply::read(job))
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>> {
        let artifact = |name| Call::get(self.base.at(&["jobs", id, "artifacts", name]));
        let reply = match self.http.fetch(&artifact("measurements"), &self.key) {
            Err(error) if error.kind == ErrorKind::Rejected(404) => {
                self.http.fetch_results(&artifact("measurement_counts"), &self.key)
            }
            fetched => fetched,
        }?;
        Ok(results(&reply, submission)?.into_iter().map(Ok).collect())
    }

    fn cancel(&self, _: &Request, id: &str) -> ProviderResult<()> {
        let call = Call::new(Method::POST, self.base.at(&["jobs", id, "cancel"]));
        self.http.with_retries(|| self.http.text_once(&call, &self.key)).map(drop)
    }
}
