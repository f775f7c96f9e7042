//! IQM Resonance. It takes no OpenQASM, only native gates, and runs them as they are sent.

pub(crate) mod device;

use std::sync::Arc;

use ketboard_backends::{Error, Program, Shots, Terms};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    journal::{Entry, Request, Submission},
    protocol::{
        address::{Address, env_var},
        error::{ErrorKind, ProviderError, ProviderResult},
        http::{Call, Http, Key, error_text},
        measurements::{BitLayout, read_qubits, shots_from_histogram},
        name::CloudBackendName,
        provider::{Listing, Provider, RemoteDevice, Search, Status, list, one_each, text},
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

pub(crate) fn status(job: &Value) -> ProviderResult<Status> {
    let place = job["queue_position"].as_u64().map(|place| format!("place {place} in the queue"));
    Status::of(&job["status"], place, &error_text(&job["errors"]))
}

pub(crate) fn results(reply: &Value, submission: &Submission) -> ProviderResult<Vec<Shots>> {
    let (results, programs) = (list(reply, "the list of results")?, &submission.job.programs);
    let shots = |(index, (result, program)): (u64, (&Value, &Program))| {
        let layout = BitLayout::new(program.circuit(), &read_qubits(program.circuit()))?;
        match result.get("counts") {
            None => layout.rows(&result[KEY]),
            Some(_) if result["measurement_keys"] != json!([KEY]) => {
                Err(ProviderError::malformed("its counts are of other measurements than ours"))
            }
            Some(counts) => shots_from_histogram(
                counts,
                |key| layout.row(key),
                submission.job.shots,
                false,
                submission.job.seed.wrapping_add(index),
            ),
        }
    };
    one_each(results, "results", programs.len())?;
    (0..).zip(results.iter().zip(programs)).map(shots).collect()
}

impl Iqm {
    fn get(&self, path: &[&str]) -> ProviderResult<Value> {
        self.http.fetch(&Call::get(self.base.at(path)), &self.key)
    }

    fn submission(&self, request: &Request) -> Call {
        let call = Call::post(self.base.at(&["jobs", &request.place, "circuit"]), &request.body);
        call.query(&[("tag", &request.tag)])
    }
}

impl Provider for Iqm {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let listing = |computer: &Value| {
            Some(Listing::new("iqm", computer["alias"].as_str()?, &computer["status"]))
        };
        Ok(list(&self.get(&["quantum-computers"])?["quantum_computers"], "the list of devices")?
            .iter()
            .filter_map(listing)
            .collect())
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::IqmDevice::find(&self, name)?))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(self.submission(request).url.into())
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        Ok(text(&self.http.once(&self.submission(request), &self.key)?["id"], "the job's id")?
            .into())
    }

    fn find(&self, _: &Entry, _: bool) -> ProviderResult<Search> {
        Ok(Search::Unknown)
    }

    fn status(&self, _: &Request, id: &str) -> ProviderResult<Status> {
        let job = self.http.once(&Call::get(self.base.at(&["jobs", id])), &self.key)?;
        status(&job)
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>> {
        let artifact = |name| Call::get(self.base.at(&["jobs", id, "artifacts", name]));
        let reply = match self.http.fetch(&artifact("measurements"), &self.key) {
            Err(error) if error.kind == ErrorKind::Rejected(404) => {
                self.http.fetch_results(&artifact("measurement_counts"), &self.key)
            }
            fetched => fetched,
        }?;
        results(&reply, submission)
    }

    fn cancel(&self, _: &Request, id: &str) -> ProviderResult<()> {
        let call = Call::new(Method::POST, self.base.at(&["jobs", id, "cancel"]));
        self.http.with_retries(|| self.http.text_once(&call, &self.key)).map(drop)
    }
}
