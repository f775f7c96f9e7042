//! Looks for the job of a saved game that the journal has never heard of.
//!
//! A move's tag is derived from its key and its programs. So a job with that tag ran exactly what
//! has just been compiled, and its shots can be decoded. If there is none, the job may still exist:
//! the calibration, and so the programs, may have changed since.

use ketboard_backends::Error;
use ketboard_support::text::plain;

use crate::{
    journal::{self, Entry, Stage},
    protocol::provider::{Provider, Search, Status},
};

/// How far back to look, in seconds.
const OLDEST: f64 = 30.0 * 86_400.0;

/// Joins a planned entry to the provider's job with its tag, or refuses.
pub fn find(provider: &dyn Provider, entry: &mut Entry) -> Result<(), Error> {
    let mut sought = entry.clone();
    sought.submission.created -= OLDEST;
    let not_found = || Error::UnknownRun(entry.submission.backend.clone());
    let Search::Found(id) = provider.find(&sought, false)? else { return Err(not_found()) };
    // A job that failed may have been sent again, under another tag.
    if matches!(provider.status(&entry.submission.request, &id)?, Status::Ended(_)) {
        return Err(not_found());
    }
    entry.state.move_to(Stage::Sent, "sent");
    entry.state.id = Some(plain(&id));
    entry.state.sent = Some(journal::now());
    Ok(())
}
