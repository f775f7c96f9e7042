//! The files that Braket leaves in S3, for one program or for a set of them.

use ketboard_backends::Shots;
use serde::Deserialize;
use serde_json::Value;

use super::dialect::numbered;
use crate::{
    journal::{ProgramResult, Submission},
    protocol::{
        error::ProviderResult,
        measurements::{BitLayout, shots_from_histogram},
        provider::shown_reason,
        reply::{self, Lenient, Optional, Text, missing, one_each},
    },
};

type Fetch<'a> = &'a dyn Fn(&str) -> ProviderResult<Value>;

/// The results of one circuit.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CircuitResult {
    measured_qubits: Optional<Vec<usize>>,
    measurements: Option<Value>,
    measurement_probabilities: Option<Value>,
    task_metadata: Lenient<TaskMetadata>,
    failure_metadata: Optional<FailureMetadata>,
}

#[derive(Default, Deserialize)]
struct TaskMetadata {
    shots: Optional<usize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FailureMetadata {
    failure_reason: Text,
}

/// A part of a set's results is either in place, or in a file named relative to its parent's.
/// Returns it with its own folder.
fn part(value: &Value, folder: &str, fetch: Fetch) -> ProviderResult<(Value, String)> {
    let Some(path) = value.as_str().map(|file| format!("{folder}{file}")) else {
        return Ok((value.clone(), folder.to_owned()));
    };
    Ok((fetch(&path)?, path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned()))
}

/// Column or character `k` is qubit `measuredQubits[k]`, and those come in any order.
fn shots(result: CircuitResult, submission: &Submission, index: usize) -> ProviderResult<Shots> {
    let qubits = result.measured_qubits.0.ok_or_else(|| missing("the list of measured qubits"))?;
    let circuit = numbered(submission.job.programs[index].circuit(), !submission.source.recompiled);
    let layout = BitLayout::new(&circuit, &qubits)?;
    if let Some(rows) = &result.measurements
        && rows.as_array().is_some_and(|rows| !rows.is_empty())
    {
        return layout.rows(rows);
    }
    let probabilities = result.measurement_probabilities.unwrap_or_default();
    let taken = result.task_metadata.shots.unwrap_or(usize::MAX).min(submission.job.shots);
    let seed = submission.job.seed.wrapping_add(index as u64);
    shots_from_histogram(&probabilities, |key| layout.row(key), taken, false, seed)
}

/// A set is completed even if some of its circuits failed.
fn outcome(result: Value, submission: &Submission, index: usize) -> ProviderResult<ProgramResult> {
    let result: CircuitResult = reply::read(result);
    if result.measured_qubits.is_none()
        && let Some(failure) = &*result.failure_metadata
    {
        return Ok(Err(shown_reason(&failure.failure_reason)));
    }
    shots(result, submission, index).map(Ok)
}

/// `fetch` reads a file in the task's folder.
pub fn read(submission: &Submission, fetch: Fetch) -> ProviderResult<Vec<ProgramResult>> {
    let whole = fetch("results.json")?;
    let circuits = submission.job.programs.len();
    if circuits == 1 {
        return Ok(vec![outcome(whole, submission, 0)?]);
    }
    let programs = reply::array(&whole["programResults"], "the list of the programs' results")?;
    one_each(programs, "results", circuits)?;
    let of_program = |(index, program)| {
        let (program, folder) = part(program, "", fetch)?;
        let (result, _) = part(&program["executableResults"][0], &folder, fetch)?;
        outcome(result, submission, index)
    };
    programs.iter().enumerate().map(of_program).collect()
}
