//! A copy of a game after its latest change, which anyone can read without waiting.

use std::{
    sync::{Arc, Mutex},
    time::{SystemTime, UNIX_EPOCH},
};

use ketboard_games::Side;
use ketboard_support::sync::locked;
use ketboard_workflows::session::Session;
use serde::{Deserialize, Serialize};

/// What has become of the measurement that a move waits for.
#[derive(Clone, Serialize)]
#[serde(tag = "stage", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum JobStatus {
    Starting,
    /// Since a time in milliseconds, on the server's clock.
    Waiting {
        status: String,
        since: u64,
    },
    Stuck {
        reason: String,
    },
}

/// What one player has proposed, and waits for the other to accept.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    pub side: Side,
    pub proposal: Proposal,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Proposal {
    Undo,
    Draw,
}

#[derive(Clone)]
pub struct Snapshot {
    /// The time in milliseconds, so that it goes on rising after a restart.
    pub version: u64,
    session: Arc<Mutex<Session>>,
    pub job: JobStatus,
    pub offer: Option<Offer>,
    /// It changes whenever moves may have been taken back.
    pub revision: u64,
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

impl Snapshot {
    pub fn of(session: &Session, revision: u64) -> Self {
        // Odds that are worked out on demand are worked out before the copy, and so only once.
        session.squares();
        Self {
            version: now(),
            session: Mutex::new(session.copy()).into(),
            job: JobStatus::Starting,
            offer: None,
            revision,
        }
    }

    pub fn read<T>(&self, reader: impl FnOnce(&Session) -> T) -> T {
        reader(&locked(&self.session))
    }

    pub fn session(&self) -> Session {
        self.read(Session::copy)
    }
}
