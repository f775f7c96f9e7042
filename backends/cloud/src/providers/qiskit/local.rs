//! Aer, a fake backend, Qiskit's basic simulator or a local object. They are free, and answer at once.

use ketboard_backends::{Backend, BackendKind, Error, Job, Origin, Progress};
use serde_json::json;

use super::python::{call, circuits, shots};
use crate::protocol::fault::Kind;

struct Local {
    name: String,
    machine: String,
    origin: Origin,
}

/// There is none if the name stands for an object that sends its jobs elsewhere.
pub fn open(machine: &str) -> Result<Option<Box<dyn Backend>>, Error> {
    let about = call("describe", json!([machine]), Kind::Unsupported)?;
    let origin = if about["simulator"] == true { Origin::Simulated } else { Origin::Unverified };
    let local = Local { name: format!("qiskit:{machine}"), machine: machine.to_owned(), origin };
    Ok((about["remote"] == false).then(|| Box::new(local) as _))
}

impl Backend for Local {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Qiskit)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let arguments = json!([self.machine, circuits(job), job.shots, job.seed % (1 << 31)]);
        let mut all = shots(&call("simulate", arguments, Kind::Malformed)?, job)?;
        for shots in &mut all {
            (shots.source.origin, shots.source.recompiled) = (self.origin, true);
        }
        Ok(Progress::Done(all))
    }
}
