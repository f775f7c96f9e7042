//! IonQ's many forms of results. Which ones a job offers varies, so the best is taken.

use ketboard_backends::{Program, Shots};
use serde_json::Value;

use super::{Ionq, device::width};
use crate::{
    journal::Submission,
    protocol::{
        error::{ErrorKind, ProviderError, ProviderResult},
        http::Call,
        measurements::{BitLayout, shots_from_histogram},
        provider::{items, list, one_each, text},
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

/// Version 2 lists qubit 0 first. Version 1 gives numbers whose lowest bit is qubit 0.
pub fn decode(
    artifact: &Value,
    layout: &BitLayout,
    submission: &Submission,
    index: usize,
) -> ProviderResult<Shots> {
    let is_ideal = submission.request.body["backend"] == "simulator"
        && submission.request.body["noise"].is_null();
    let (shots, seed) = (submission.job.shots, submission.job.seed.wrapping_add(index as u64));
    if let Some(taken) = artifact.get("shots").filter(|taken| taken.is_array()) {
        let has_leaked = |shot: &&Value| {
            let mut marks = [&shot["leakage_bits"], &shot["registers"]["leakage_bits"]].into_iter();
            marks.any(|marks| items(marks).len() > 0)
        };
        let whole = items(taken).filter(|shot| !has_leaked(shot));
        let mut shots = whole
            .map(|shot| layout.row(&shot["registers"]["output_all"]))
            .collect::<ProviderResult<Shots>>()?;
        shots.source.spoiled = items(taken).filter(has_leaked).count();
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
    fn artifact(&self, job: &Value, id: &str) -> ProviderResult<Value> {
        let mut last =
            ProviderError::malformed("the job offers no results in a form that ketboard knows");
        for entry in FORMS
            .iter()
            .filter_map(|form| job["results"].get(form))
            .filter(|entry| entry.is_object())
        {
            let url = match entry["id"].as_str() {
                Some(artifact) => self.base.at(&["jobs", id, "artifacts", artifact]),
                None => self.base.follow(text(&entry["url"], "the results' address")?).ok_or_else(
                    || {
                        ProviderError::malformed(
                            "its results are on another server, where the key must not go",
                        )
                    },
                )?,
            };
            match self.http.fetch(&Call::get(url), &self.key) {
                Err(error) if matches!(error.kind, ErrorKind::Rejected(400 | 404)) => last = error,
                fetched => return fetched,
            }
        }
        Err(last)
    }

    pub(crate) fn read_results(
        &self,
        submission: &Submission,
        id: &str,
    ) -> ProviderResult<Vec<Shots>> {
        let (parent, programs) = (self.get(&["jobs", id], &[])?, &submission.job.programs);
        let mut jobs = vec![(id.to_owned(), parent.clone())];
        if programs.len() > 1 {
            let child = |id| {
                Ok((
                    text(id, "a circuit's job")?.to_owned(),
                    self.get(&["jobs", text(id, "")?], &[])?,
                ))
            };
            let ids = list(&parent["child_job_ids"], "the list of the circuits' jobs")?;
            one_each(ids, "jobs", programs.len())?;
            jobs = ids.iter().map(child).collect::<ProviderResult<_>>()?;
            // Each was named after its place. Unnamed ones stay in the order listed.
            jobs.sort_by_key(|(_, job)| {
                job["name"].as_str()?.rsplit_once('/')?.1.parse::<usize>().ok()
            });
        }
        let qubits = Vec::from_iter(0..width(&submission.job));
        let shots = |(index, ((id, job), program)): (usize, (&(String, Value), &Program))| {
            decode(
                &self.artifact(job, id)?,
                &BitLayout::new(program.circuit(), &qubits)?,
                submission,
                index,
            )
        };
        jobs.iter().zip(programs).enumerate().map(shots).collect()
    }
}
