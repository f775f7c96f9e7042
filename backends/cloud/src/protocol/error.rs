//! What can go wrong with a provider, sorted by what it means for a job that was being sent.

use std::time::Duration;

use ketboard_backends::Error;

pub type ProviderResult<T> = Result<T, ProviderError>;

#[derive(Clone, Debug)]
pub struct ProviderError {
    pub(crate) kind: ErrorKind,
    /// For the user. It holds no secret.
    pub(crate) message: String,
    /// How long the provider asked us to stay away.
    pub(crate) retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request never left.
    Unreached,
    /// The provider turned it away for now, as with a 429.
    Throttled,
    /// A timeout, a 5xx or a cut-off reply. The provider may have acted on it.
    Unsure,
    /// The reply came whole, but makes no sense. The provider may have acted on it.
    Malformed,
    /// The provider refused it for good, with this HTTP status.
    Rejected(u16),
    /// The credentials are missing or wrong.
    Login,
    /// We cannot do what was asked, so nothing was sent.
    Unsupported,
}

impl ProviderError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), retry_after: None }
    }

    pub fn malformed(what: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, format!("the provider's reply is malformed: {what}"))
    }

    pub fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    /// Whether the same request may well work later.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind, ErrorKind::Unreached | ErrorKind::Throttled | ErrorKind::Unsure)
    }

    /// How long to wait after this many failures in a row.
    pub fn backoff(&self, failures: u32) -> Duration {
        let doubling = Duration::from_millis(125) * (1 << failures.min(9));
        self.retry_after.map_or(doubling, |asked| asked.max(doubling))
    }
}

impl From<ProviderError> for Error {
    fn from(ProviderError { kind, message, .. }: ProviderError) -> Self {
        match kind {
            ErrorKind::Login => Self::Declined(message),
            ErrorKind::Unsupported => Self::Refused(message),
            _ => Self::Failed(message),
        }
    }
}

impl From<Error> for ProviderError {
    fn from(error: Error) -> Self {
        let kind = if matches!(error, Error::Declined(_)) {
            ErrorKind::Login
        } else {
            ErrorKind::Unsupported
        };
        Self::new(kind, error.to_string())
    }
}
