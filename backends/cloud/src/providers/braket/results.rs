//! The files that Braket leaves in S3, for one program or for a set of them.

use ketboard_backends::Shots;
use serde_json::Value;

use super::dialect::numbered;
use crate::{
    journal::Submission,
    protocol::{
        error::{ProviderError, ProviderResult},
        measurements::{BitLayout, shots_from_histogram},
        provider::{count, list, one_each},
    },
};

type Fetch<'a> = &'a dyn Fn(&str) -> ProviderResult<Value>;

/// A part of a set's results is either in place, or in a file named relative to its parent's.
/// Returns it with its own folder.
fn part(value: &Value, folder: &str, fetch: Fetch) -> ProviderResult<(Value, String)> {
    let Some(path) = value.as_str().map(|file| format!("{folder}{file}")) else {
        return Ok((value.clone(), folder.to_owned()));
    };
    Ok((fetch(&path)?, path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned()))
}

/// Column or character `k` is qubit `measuredQubits[k]`, and those come in any order.
fn shots(result: &Value, submission: &Submission, index: usize) -> ProviderResult<Shots> {
    if let Some(reason) = result["failureMetadata"]["failureReason"].as_str() {
        return Err(ProviderError::malformed(format!(
            "circuit {} failed: {}",
            index + 1,
            ketboard_support::text::quote(reason)
        )));
    }
    let qubits: Vec<usize> = serde_json::from_value(result["measuredQubits"].clone())
        .map_err(|_| ProviderError::malformed("the list of measured qubits is missing"))?;
    let circuit = numbered(submission.job.programs[index].circuit(), !submission.source.recompiled);
    let layout = BitLayout::new(&circuit, &qubits)?;
    if result["measurements"].as_array().is_some_and(|rows| !rows.is_empty()) {
        return layout.rows(&result["measurements"]);
    }
    let taken =
        count(&result["taskMetadata"]["shots"]).unwrap_or(usize::MAX).min(submission.job.shots);
    shots_from_histogram(
        &result["measurementProbabilities"],
        |key| layout.row(key),
        taken,
        false,
        submission.job.seed.wrapping_add(index as u64),
    )
}

/// `fetch` reads a file in the task's folder.
pub fn read(submission: &Submission, fetch: Fetch) -> ProviderResult<Vec<Shots>> {
    let (whole, circuits) = (fetch("results.json")?, submission.job.programs.len());
    if circuits == 1 {
        return Ok(vec![shots(&whole, submission, 0)?]);
    }
    let programs = list(&whole["programResults"], "the list of the programs' results")?;
    one_each(programs, "results", circuits)?;
    let of_program = |(index, program)| {
        let (program, folder) = part(program, "", fetch)?;
        shots(&part(&program["executableResults"][0], &folder, fetch)?.0, submission, index)
    };
    programs.iter().enumerate().map(of_program).collect()
}
