//! Why a backend gave no shots.

use ketboard_circuits::InvalidCircuit;
use ketboard_support::{files::Unreadable, interrupt};

use crate::Overrun;

/// A backend's refusal or failure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong or too large, and repeating it cannot help.
    #[error("{0}")]
    Refused(String),
    /// The backend failed to run a proper request.
    #[error("{0}")]
    Failed(String),
    /// No credentials for the provider were found.
    #[error("{0}")]
    NoCredentials(String),
    /// The job needs what only the user can give: the right credentials, or consent.
    #[error("{0}")]
    Declined(String),
    /// The job would pass these limits, so it was not sent.
    #[error(
        "the job was not sent, because it would pass a limit; {}",
        Overrun::describe(.0, |setting| format!("`{setting}`"))
    )]
    OverLimit(Vec<Overrun>),
    /// A saved game may already have paid for the job, which this backend could not find.
    #[error(
        "this game may already have paid for its waiting move, but the job journal does not know the game, and no job could be taken up from {0}"
    )]
    UnknownRun(String),
    /// The front end asked for the work to stop.
    #[error("the work was interrupted")]
    Interrupted,
    /// There is no result in the time allowed, or none in the bank. Another backend may have one.
    #[error("{0}")]
    Unavailable(String),
    /// This is a dry run, and these are the requests that would have been sent.
    #[error("this is a dry run, so nothing was sent")]
    DryRun(Vec<serde_json::Value>),
}

impl From<Unreadable> for Error {
    fn from(error: Unreadable) -> Self {
        Self::Refused(error.to_string())
    }
}

impl From<InvalidCircuit> for Error {
    fn from(error: InvalidCircuit) -> Self {
        Self::Refused(error.to_string())
    }
}

impl Error {
    /// Fails if the front end has asked for the work to stop.
    pub fn if_interrupted() -> Result<(), Self> {
        if interrupt::is_asked() { Err(Self::Interrupted) } else { Ok(()) }
    }

    /// One error for two backends' failures.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::DryRun(first), Self::DryRun(second)) => Self::DryRun([first, second].concat()),
            (Self::DryRun(_), other) | (other, Self::DryRun(_)) => other,
            (first, second) => Self::Failed(format!("{first}\n{second}")),
        }
    }
}
