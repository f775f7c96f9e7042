//! Why a backend gave no shots.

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
}
