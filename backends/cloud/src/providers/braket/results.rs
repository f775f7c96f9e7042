//! The files that Braket leaves in S3, for one program or for a set of them.

use ketboard_backends::{Program, Shots, limits};
use ketboard_circuits::Circuit;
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
fn shots(
    result: CircuitResult,
    circuit: &Circuit,
    most: usize,
    seed: u64,
) -> ProviderResult<Shots> {
    let qubits = result.measured_qubits.0.ok_or_else(|| missing("the list of measured qubits"))?;
    let layout = BitLayout::new(circuit, &qubits)?;
    if let Some(rows) = &result.measurements
        && rows.as_array().is_some_and(|rows| !rows.is_empty())
    {
        return layout.rows(rows);
    }
    let probabilities = result.measurement_probabilities.unwrap_or_default();
    let taken = result.task_metadata.shots.unwrap_or(usize::MAX).min(most);
    shots_from_histogram(&probabilities, |key| layout.row(key), taken, false, seed)
}

/// The shots in a `results.json` that a user brings. The qubits may have been numbered afresh.
pub fn read_download(file: &Value, program: &Program) -> ProviderResult<Shots> {
    let read = |circuit: &Circuit| {
        let result: CircuitResult = reply::read(file.clone());
        if result.measurements.is_none() && result.task_metadata.shots.is_none() {
            return Err(missing("the number of shots"));
        }
        shots(result, circuit, limits::SHOTS, 0)
    };
    read(program.circuit()).or_else(|_| read(&program.circuit().without_idle_qubits()))
}

/// A set is completed even if some of its circuits failed.
fn outcome(result: Value, submission: &Submission, index: usize) -> ProviderResult<ProgramResult> {
    let result: CircuitResult = reply::read(result);
    if result.measured_qubits.is_none()
        && let Some(failure) = &*result.failure_metadata
    {
        return Ok(Err(shown_reason(&failure.failure_reason)));
    }
    let job = &submission.job;
    let circuit = numbered(job.programs[index].circuit(), !submission.source.recompiled);
    shots(result, &circuit, job.shots, job.seed.wrapping_add(index as u64)).map(Ok)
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
