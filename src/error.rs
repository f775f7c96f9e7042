//! What can go wrong, sorted by what the user should do about it.

use ketboard_circuits::compile::CompileError;

/// Why something was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is wrong. Nothing has changed.
    #[error("{0}")]
    Input(String),
    /// No shot was valid. The game waits at that measurement, and can be resumed.
    #[error("{0}")]
    NoValidShot(String),
    /// A backend failed.
    #[error("{0}")]
    Backend(String),
    /// A file or the terminal could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    /// Says where bad input came from.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{place}: {cause}")),
            other => other,
        }
    }
}

/// Refuses bad input.
pub(crate) fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

impl From<ketboard_backends::Error> for Error {
    fn from(error: ketboard_backends::Error) -> Self {
        match error {
            ketboard_backends::Error::Refused(cause) => Self::Input(cause),
            other => Self::Backend(other.to_string()),
        }
    }
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        Self::Input(error.to_string())
    }
}
