//! IonQ's many forms of results. Which ones a job offers varies, so the best is taken.

use ketboard_backends::Shots;
use serde::Deserialize;
use serde_json::Value;

use super::{Ionq, JobReply, device::width, status};
use crate::{
    journal::{ProgramResult, Submission},
    protocol::{
        error::{ErrorKind, ProviderError, ProviderResult},
        http::Call,
        measurements::{BitLayout, shots_from_histogram},
        provider::Status,
        reply::{Optional, Text, one_each, required, required_list},
    },
};

/// Shots keep their order, which histograms lose. The short names are the legacy entries.
const FORMS: [&str; 9] = [
    "ionq.result.shots.json.v2",
    "ionq.result.shots.json.v1",
    "shots",
    "ionq.result.histogram.json.v2",
    "ionq.result.histogram.json.v1",
    "histogram",
    "ionq.result.probabilities.json.v2",
    "ionq.result.probabilities.json.v1",
    "probabilities",
];

/// Where a job's results are, in one form. A legacy entry has only a `url`.
#[derive(Deserialize)]
pub struct ArtifactLink {
    id: Optional<String>,
    url: Text,
}

fn has_leaked(shot: &&Value) -> bool {
    let is_marked = |bits: &Value| bits.as_array().is_some_and(|bits| !bits.is_empty());
    is_marked(&shot["leakage_bits"]) || is_marked(&shot["registers"]["leakage_bits"])
}

/// The shots of one of a job's circuits.
pub fn decode(
    artifact: &Value,
    layout: &BitLayout,
    submission: &Submission,
    index: usize,
) -> ProviderResult<Shots> {
    let is_ideal = submission.request.body["backend"] == "simulator"
        && submission.request.body["noise"].is_null();
    let seed = submission.job.seed.wrapping_add(index as u64);
    decode_as(artifact, layout, submission.job.shots, is_ideal, seed)
}

/// Version 2 lists qubit 0 first. Version 1 gives numbers whose lowest bit is qubit 0.
pub fn decode_as(
    artifact: &Value,
    layout: &BitLayout,
    shots: usize,
    is_ideal: bool,
    seed: u64,
) -> ProviderResult<Shots> {
    if let Some(taken) = artifact["shots"].as_array() {
        let whole = taken.iter().filter(|shot| !has_leaked(shot));
        let mut shots = whole
            .map(|shot| layout.row(&shot["registers"]["output_all"]))
            .collect::<ProviderResult<Shots>>()?;
        shots.source.spoiled = taken.iter().filter(has_leaked).count();
        return Ok(shots);
    }
    match (artifact, artifact.get("histogram").or(artifact.get("probabilities"))) {
        (Value::Array(numbers), _) => numbers.iter().map(|shot| layout.number(shot)).collect(),
        (_, Some(histogram)) => shots_from_histogram(
            &histogram["registers"]["output_all"],
            |key| layout.row(key),
            shots,
            is_ideal,
            seed,
        ),
        (histogram, None) => {
            shots_from_histogram(histogram, |key| layout.number(key), shots, is_ideal, seed)
        }
    }
}

impl Ionq {
    fn artifact(&self, job: &JobReply, id: &str) -> ProviderResult<Value> {
        let mut last =
            ProviderError::malformed("the job offers no results in a form that ketboard knows");
        for link in FORMS.iter().filter_map(|form| job.results.get(*form)?.as_ref()) {
            let url = match link.id.as_deref() {
                Some(artifact) => self.base.at(&["jobs", id, "artifacts", artifact]),
                None => {
                    let url = required(&link.url, "the results' address")?;
                    let elsewhere = "its results are on another server, where the key must not go";
                    self.base.follow(url).ok_or_else(|| ProviderError::malformed(elsewhere))?
                }
            };
            match self.http.fetch(&Call::get(url), &self.key) {
                Err(error) if matches!(error.kind, ErrorKind::Rejected(400 | 404)) => last = error,
                fetched => return fetched,
            }
        }
        Err(last)
    }

    /// The job that ran each circuit, with its id.
    fn circuit_jobs(&self, id: &str, circuits: usize) -> ProviderResult<Vec<(String, JobReply)>> {
        let parent: JobReply = self.get(&["jobs", id], &[])?;
        if circuits <= 1 {
            return Ok(vec![(id.to_owned(), parent)]);
        }
        let ids = required_list(parent.child_job_ids, "the list of the circuits' jobs")?;
        one_each(&ids, "jobs", circuits)?;
        let mut jobs = Vec::new();
        for id in ids {
            let job: JobReply = self.get(&["jobs", required(&id, "a circuit's job")?], &[])?;
            jobs.push((id, job));
        }
        // Each was named after its place. Unnamed ones stay in the order listed.
        jobs.sort_by_key(|(_, job)| job.name.rsplit_once('/')?.1.parse::<usize>().ok());
        Ok(jobs)
    }

    pub(crate) fn read_results(
        &self,
        submission: &Submission,
        id: &str,
    ) -> ProviderResult<Vec<ProgramResult>> {
        let programs = &submission.job.programs;
        let jobs = self.circuit_jobs(id, programs.len())?;
        let qubits = Vec::from_iter(0..width(&submission.job));
        let mut results = Vec::new();
        for (index, ((id, job), program)) in jobs.iter().zip(programs).enumerate() {
            if let Ok(Status::Ended(words)) = status(job) {
                results.push(Err(words));
                continue;
            }
            let artifact = self.artifact(job, id)?;
            let layout = BitLayout::new(program.circuit(), &qubits)?;
            results.push(Ok(decode(&artifact, &layout, submission, index)?));
        }
        Ok(results)
    }
}
