//! One tiny job whose answer is known, to test a backend from end to end.

use ketboard_backends::{Program, Terms};

use super::{RunRequest, RunResult, run_in};
use crate::{
    backends::BackendChain,
    error::{Error, Result},
    spending::{Delivery, ResumeKey, SpendingScope},
};

/// Its answer is not its own mirror image, so it shows a reversed bit order. The barriers keep the
/// gates from being worked out in advance, and the last qubit returns to 0 only by interference.
const PROGRAM: &str = "qubit[3] q; bit[3] c;
    x q[0]; h q[2]; barrier q; cx q[0], q[1]; barrier q; h q[2]; c = measure q;";

/// The bitstring that most shots of [`check_backend`] should give.
pub const KNOWN_ANSWER: &str = "011";

/// Runs the job, and returns its shots with the share of them that gave the known answer.
pub fn check_backend(backends: BackendChain, terms: &Terms) -> Result<(Delivery<RunResult>, f64)> {
    let program = Program::read(PROGRAM).map_err(|error| Error::Backend(error.to_string()))?;
    let request = RunRequest { title: "the live check".into(), ..RunRequest::new(program, 50) };
    let key = ResumeKey::CheckJob { backend: &backends.asked_name };
    let scope = SpendingScope::begin(&key, backends.may_pay(), terms)?;
    let result = run_in(scope, &request, backends, terms)?;
    let right = result.shots.iter().filter(|bits| bits.to_string() == KNOWN_ANSWER).count();
    let share = right as f64 / result.shots.iter().len() as f64;
    Ok((result, share))
}
