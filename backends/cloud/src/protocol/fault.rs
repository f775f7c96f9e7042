//! What can go wrong with a provider, sorted by what it means for a job that was being sent.

use std::time::Duration;

use ketboard_backends::Error;

pub type Reply<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) kind: Kind,
    /// For the user. It holds no secret.
    pub(crate) text: String,
    /// How long the provider asked us to stay away.
    pub(crate) retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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

impl Fault {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), retry_after: None }
    }

    pub fn malformed(what: impl std::fmt::Display) -> Self {
        Self::new(Kind::Malformed, format!("the provider's reply is malformed: {what}"))
    }

    pub fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(Kind::Unsupported, cause)
    }

    /// Whether the same request may well work later.
    pub fn may_pass(&self) -> bool {
        matches!(self.kind, Kind::Unreached | Kind::Throttled | Kind::Unsure)
    }

    /// How long to wait after this many failures in a row.
    pub fn backoff(&self, failures: u32) -> Duration {
        let doubling = Duration::from_millis(125) * (1 << failures.min(9));
        self.retry_after.map_or(doubling, |asked| asked.max(doubling))
    }
}

impl From<Fault> for Error {
    fn from(Fault { kind, text, .. }: Fault) -> Self {
        match kind {
            Kind::Login => Self::Declined(text),
            Kind::Unsupported => Self::Refused(text),
            _ => Self::Failed(text),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let kind =
            if matches!(error, Error::Declined(_)) { Kind::Login } else { Kind::Unsupported };
        Self::new(kind, error.to_string())
    }
}
