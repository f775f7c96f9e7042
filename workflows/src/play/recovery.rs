//! Opens a game's backends, and finds the job that it was waiting for when it was last saved.

use ketboard_backends::{BackendName, Terms};
use ketboard_support::text::quote;

use super::PlayRequest;
use crate::{
    backends::{BackendChain, open_backend},
    cloud,
    error::{Error, Remedy, Result},
    record::Record,
};

/// The backend that is named, else the record's, with any other that has the pending job.
pub fn backends_for(request: &PlayRequest, record: &Record, terms: &Terms) -> Result<BackendChain> {
    let stored = record.backend.as_deref().unwrap_or("sim");
    let name = match &request.backend {
        Some(name) => name.clone(),
        None => stored_name(stored)?,
    };
    let mut backends = BackendChain::open(&name, request.fallback.as_ref(), terms)?;
    let Some(key) = record.waiting_job().filter(|_| !terms.dry_run) else {
        return Ok(backends);
    };

    let jobs = match cloud::live_jobs(key) {
        Ok(jobs) => jobs,
        // A free backend needs no journal.
        Err(error) if !backends.may_pay() => {
            terms.user.tell(&format!("warning: no waiting job can be cancelled: {error}"));
            return Ok(backends);
        }
        Err(error) => return Err(error),
    };
    let own = backends.main.name();
    let Some(place) = jobs.iter().position(|job| !cloud::covers(own, &job.backend)) else {
        return Ok(backends);
    };
    let other = open_backend(&jobs[place].backend, terms);
    let keeps_its_backend = request.backend.is_none() || own == stored;
    if place == 0 && keeps_its_backend {
        // The job last went to the game's fallback, so that is where it is taken up.
        backends.holder = Some(other?);
        return Ok(backends);
    }
    match other {
        Ok(left) => backends.left = Some(left),
        Err(error) => {
            let job = &jobs[place].name;
            terms.user.tell(&format!("warning: job {job} cannot be cancelled: {error}"));
        }
    }
    Ok(backends)
}

/// A record is data, so it must not choose a Python package to import.
fn stored_name(stored: &str) -> Result<BackendName> {
    let name: BackendName = stored.parse()?;
    if name.imports_package() {
        let cause = format!("the saved game's backend `{}` runs a Python package", quote(stored));
        return Err(Error::Input(cause).with_remedy(Remedy::NameAgain("backend")));
    }
    Ok(name)
}
