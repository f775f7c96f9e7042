//! What each provider's client must do. None of it knows the journal, or decides to spend.

use std::{ops::RangeInclusive, sync::Arc};

use ketboard_backends::{Job, Origin};
use ketboard_circuits::Device;
use ketboard_support::text::{plain, quote};
use serde::Serialize;

use super::{
    error::{ProviderError, ProviderResult},
    name::CloudBackendName,
    reply::required,
};
use crate::journal::{Entry, ProgramResult, Request, Submission};

/// A user's account at a provider. A job is followed from its [`Request`] alone, so a resume
/// needs no calibration.
pub(crate) trait Provider: Send + Sync {
    fn list(&self) -> ProviderResult<Vec<Listing>>;

    /// A device as it is now.
    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>>;

    /// Where a request would go.
    fn destination(&self, request: &Request) -> ProviderResult<String>;

    /// Does all that must come before a submit and is safe to repeat.
    fn prepare(&self, _request: &Request) -> ProviderResult<()> {
        Ok(())
    }

    /// Sends a job once, never twice, and returns its id.
    fn submit(&self, request: &Request) -> ProviderResult<String>;

    /// Looks for a job whose submit got no answer. The caller may be willing to `repeat` it.
    fn find(&self, entry: &Entry, repeat: bool) -> ProviderResult<Search>;

    /// Asks once. The caller tries again, and can meanwhile see to other jobs.
    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status>;

    /// What came of each program of a job that is done.
    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>>;

    /// What a job that is over has used, if the provider says.
    fn bill(&self, _request: &Request, _id: &str) -> Option<Price> {
        None
    }

    fn cancel(&self, request: &Request, id: &str) -> ProviderResult<()>;
}

pub(crate) trait RemoteDevice: Send {
    fn info(&self) -> &DeviceInfo;

    /// The request for a job that fits its limits. It may take `most_seconds` of processor time.
    fn request(&self, tag: String, job: &Job, most_seconds: f64) -> ProviderResult<Request>;

    fn estimate(&self, _job: &Job) -> Price {
        Price::default()
    }

    /// The processor seconds that the account has left, if it has an allowance.
    fn allowance(&self) -> Option<f64> {
        None
    }

    /// What to show before the first job: the plan, the queue, what is left of an allowance.
    fn quote_rows(&self) -> Vec<(&'static str, String)>;
}

pub(crate) struct DeviceInfo {
    /// The provider's name for it.
    pub name: String,
    pub device: Option<Arc<Device>>,
    pub origin: Origin,
    /// Whether the provider's own compiler rewrites what we send.
    pub recompiles: bool,
    /// Whether it gives ideal probabilities instead of shots.
    pub is_ideal: bool,
    /// Of one program.
    pub shots: RangeInclusive<usize>,
    /// In one job.
    pub most_programs: usize,
    /// Shots of all the programs of one job.
    pub most_executions: usize,
}

impl DeviceInfo {
    /// A device with no limits of its own.
    pub fn new(name: &str, device: Option<Device>, origin: Origin) -> Self {
        Self {
            name: name.to_owned(),
            device: device.map(Arc::new),
            origin,
            recompiles: false,
            is_ideal: false,
            shots: 1..=usize::MAX,
            most_programs: usize::MAX,
            most_executions: usize::MAX,
        }
    }
}

/// What a job takes, as far as it is known.
#[derive(Default)]
pub(crate) struct Price {
    pub seconds: Option<f64>,
    /// An amount and its unit.
    pub cost: Option<(f64, String)>,
}

impl Price {
    pub fn free() -> Self {
        Self { seconds: None, cost: Some((0.0, "USD".into())) }
    }
}

pub(crate) enum Search {
    Found(String),
    /// It is not listed, though it may be soon.
    Absent,
    /// The provider knows a request again by its tag, so sending it twice buys one job.
    Repeatable,
    /// The provider cannot be asked.
    Unknown,
}

/// Each holds words for the user.
pub(crate) enum Status {
    Waiting(String),
    /// A status that we do not know.
    Unrecognised(String),
    Done,
    /// Failed or cancelled.
    Ended(String),
}

impl Status {
    /// Sorts a provider's word. Only its start counts, for IBM has `Cancelled - Ran too long`.
    pub fn of(word: &str, place: Option<String>, reason: &str) -> ProviderResult<Self> {
        const WAITING: [&str; 9] = [
            "queued",
            "running",
            "submitted",
            "ready",
            "started",
            "created",
            "cancelling",
            "waiting",
            "processing",
        ];
        let word = quote(required(word, "the job's status")?).to_lowercase();
        let is = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        if is(&WAITING) {
            return Ok(Self::Waiting(match place {
                Some(place) => format!("{word}, {}", quote(&place)),
                None => word,
            }));
        }
        if word == "completed" {
            return Ok(Self::Done);
        }
        if !is(&["failed", "cancel"]) {
            return Ok(Self::Unrecognised(word));
        }
        if reason.is_empty() {
            return Ok(Self::Ended(word));
        }
        Ok(Self::Ended(format!("{word}: {}", shown_reason(reason))))
    }
}

/// A provider's reason for a failure, fit to be stored and printed.
pub(crate) fn shown_reason(reason: &str) -> String {
    if reason.is_empty() {
        return "no reason was given".into();
    }
    plain(reason).chars().take(600).collect()
}

/// A device that a provider lists.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    /// Its name as a backend.
    pub backend: String,
    /// Its size.
    pub qubits: Option<u64>,
    /// The provider's word on it.
    pub status: String,
    /// How long its queue is, in the provider's own measure.
    pub queue: Option<String>,
}

impl Listing {
    pub(crate) fn new(provider: &str, name: &str, status: &str) -> Self {
        let status = quote(status).to_lowercase();
        Self { backend: plain(&format!("{provider}:{name}")), qubits: None, status, queue: None }
    }

    /// Its rows of a quote.
    pub(crate) fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = Vec::new();
        if !self.status.is_empty() {
            rows.push(("status", self.status.clone()));
        }
        rows.push(("queue", self.queue.clone().unwrap_or("unknown".into())));
        rows
    }
}

pub(crate) fn no_such_device(name: &CloudBackendName, known: &[Listing]) -> ProviderError {
    let names: Vec<&str> = known.iter().take(20).map(|listing| listing.backend.as_str()).collect();
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    ProviderError::unsupported(format!(
        "this account has no device `{}`; it has: {names}",
        name.device
    ))
}
