//! Aer, a fake backend, Qiskit's basic simulator or an object that is said to be free. They answer at once.

use ketboard_backends::{Backend, BackendKind, Error, Job, Origin, Progress};
use serde_json::json;

use super::python::{call, circuits, results};
use crate::protocol::error::ErrorKind;

struct Local {
    name: String,
    device: String,
    origin: Origin,
}

/// There is none if the name stands for an object that may cost money.
pub fn open(device: &str) -> Result<Option<Box<dyn Backend>>, Error> {
    let about = call("describe", json!([device]), ErrorKind::Unsupported)?;
    if about["remote"] != false {
        return Ok(None);
    }
    let origin = if about["simulator"] == true { Origin::Simulated } else { Origin::Unverified };
    Ok(Some(Box::new(Local {
        name: format!("qiskit:{device}"),
        device: device.to_owned(),
        origin,
    })))
}

impl Backend for Local {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Qiskit)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let arguments = json!([self.device, circuits(job), job.shots, job.seed % (1 << 31)]);
        let results = results(&call("simulate", arguments, ErrorKind::Malformed)?, job)?;
        let mut all = results.into_iter().collect::<Result<Vec<_>, _>>().map_err(Error::Failed)?;
        for shots in &mut all {
            shots.source.origin = self.origin;
            shots.source.recompiled = true;
        }
        Ok(Progress::Done(all))
    }
}
