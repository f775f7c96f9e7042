//! Any other Qiskit backend, as a provider. A request's place is the backend's name.

use std::sync::Arc;

use ketboard_backends::{Error, Job, Origin, Shots, Terms};
use serde_json::{Value, json};

use super::python::{call, circuits, shots};
use crate::{
    journal::{Entry, Request, Submission},
    protocol::{
        fault::{Kind, Reply},
        name::MachineName,
        provider::{Facts, Listing, Machine, Price, Provider, Search, Status, count, text},
    },
};

struct Qiskit;

struct Remote {
    about: Value,
    facts: Facts,
}

pub fn connect(_: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Qiskit))
}

/// A provider's own client has done its retrying, so a fault here is not tried again.
fn about_job(function: &str, request: &Request, id: &str) -> Reply<Value> {
    call(function, json!([request.place, id]), Kind::Unsure)
}

impl Provider for Qiskit {
    fn list(&self) -> Reply<Vec<Listing>> {
        Ok(Vec::new())
    }

    fn machine(self: Arc<Self>, name: &MachineName) -> Reply<Box<dyn Machine>> {
        let about = call("describe", json!([name.machine]), Kind::Unsupported)?;
        let origin =
            if about["simulator"] == true { Origin::Simulated } else { Origin::Unverified };
        let facts = Facts {
            recompiles: true,
            is_ideal: about["ideal"] == true,
            most_programs: count(&about["most_circuits"]).unwrap_or(usize::MAX),
            ..Facts::new(&name.machine, None, origin)
        };
        Ok(Box::new(Remote { about, facts }))
    }

    fn destination(&self, request: &Request) -> Reply<String> {
        Ok(format!("Qiskit's transpiler, and then {}", request.place))
    }

    fn prepare(&self, Request { tag, place, body }: &Request) -> Reply<()> {
        call("prepare", json!([place, tag, body["circuits"]]), Kind::Unsupported).map(drop)
    }

    fn submit(&self, Request { tag, place, body }: &Request) -> Reply<String> {
        let id =
            call("submit", json!([place, tag, body["shots"], body["most_seconds"]]), Kind::Unsure)?;
        Ok(text(&id, "the job's id")?.into())
    }

    fn find(&self, entry: &Entry, _: bool) -> Reply<Search> {
        Ok(match about_job("find", &entry.plan.request, entry.tag())? {
            Value::Null => Search::Unknown,
            ids => ids[0].as_str().map_or(Search::Absent, |id| Search::Found(id.into())),
        })
    }

    fn status(&self, request: &Request, id: &str) -> Reply<Status> {
        let status = about_job("status", request, id)?;
        Status::of(&status[0], None, status[1].as_str().unwrap_or_default())
    }

    fn results(&self, plan: &Submission, id: &str) -> Reply<Vec<Shots>> {
        shots(&about_job("results", &plan.request, id)?, &plan.job)
    }

    fn cancel(&self, request: &Request, id: &str) -> Reply<()> {
        about_job("cancel", request, id).map(drop)
    }
}

impl Machine for Remote {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn request(&self, tag: String, job: &Job, most_seconds: f64) -> Reply<Request> {
        let body = json!({"circuits": circuits(job), "shots": job.shots, "most_seconds": most_seconds.clamp(1.0, 10_800.0) as u64});
        Ok(Request { tag, place: self.facts.name.clone(), body })
    }

    fn estimate(&self, job: &Job) -> Price {
        Price {
            seconds: (self.about["ibm"] == true).then(|| crate::providers::ibm::seconds(job)),
            cost: None,
        }
    }

    fn standing(&self) -> Vec<(&'static str, String)> {
        vec![(
            "queue",
            count(&self.about["queue"]).map_or("unknown".into(), |jobs| format!("{jobs} jobs")),
        )]
    }
}
