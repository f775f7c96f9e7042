//! What each provider's client must do. None of it knows the journal, or decides to spend.

use std::{ops::RangeInclusive, sync::Arc};

use ketboard_backends::{Job, Origin, Shots};
use ketboard_circuits::Device;
use ketboard_support::text::{plain, quote};
use serde::Serialize;
use serde_json::Value;

use super::{
    error::{ProviderError, ProviderResult},
    name::CloudBackendName,
};
use crate::journal::{Entry, Request, Submission};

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

    /// The shots of each program.
    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>>;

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
    pub fn of(word: &Value, place: Option<String>, reason: &str) -> ProviderResult<Self> {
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
        let word = quote(text(word, "the job's status")?).to_lowercase();
        let is = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        Ok(match place {
            Some(place) if is(&WAITING) => Self::Waiting(format!("{word}, {}", quote(&place))),
            None if is(&WAITING) => Self::Waiting(word),
            _ if word == "completed" => Self::Done,
            _ if is(&["failed", "cancel"]) && reason.is_empty() => Self::Ended(word),
            _ if is(&["failed", "cancel"]) => Self::Ended(format!(
                "{word}: {}",
                plain(reason).chars().take(600).collect::<String>()
            )),
            _ => Self::Unrecognised(word),
        })
    }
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
    pub(crate) fn new(provider: &str, name: &str, status: &Value) -> Self {
        let status = quote(status.as_str().unwrap_or_default()).to_lowercase();
        Self { backend: plain(&format!("{provider}:{name}")), qubits: None, status, queue: None }
    }

    /// Its rows of a quote.
    pub(crate) fn quote_rows(&self) -> Vec<(&'static str, String)> {
        let status = (!self.status.is_empty()).then(|| ("status", self.status.clone()));
        status
            .into_iter()
            .chain([("queue", self.queue.clone().unwrap_or("unknown".into()))])
            .collect()
    }
}

/// Text that a reply must hold.
pub(crate) fn text<'a>(value: &'a Value, what: &str) -> ProviderResult<&'a str> {
    let text = value.as_str().filter(|text| !text.is_empty());
    text.ok_or_else(|| ProviderError::malformed(format!("{what} is missing")))
}

/// A list that a reply must hold.
pub(crate) fn list<'a>(value: &'a Value, what: &str) -> ProviderResult<&'a [Value]> {
    value
        .as_array()
        .map(Vec::as_slice)
        .ok_or_else(|| ProviderError::malformed(format!("{what} is missing")))
}

/// Checks that a reply lists one of its `things` for each circuit.
pub(crate) fn one_each(found: &[Value], things: &str, circuits: usize) -> ProviderResult<()> {
    match found.len() {
        count if count == circuits => Ok(()),
        count => Err(ProviderError::malformed(format!(
            "it has {count} {things} for {circuits} circuits"
        ))),
    }
}

/// The items of a list that a reply may leave out.
pub(crate) fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map_or(&[][..], Vec::as_slice).iter()
}

/// The fields of an object that a reply may leave out.
pub(crate) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(crate) fn count(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|count| count.try_into().ok())
}

/// A quantity of seconds or money.
pub(crate) fn amount(value: &Value) -> Option<f64> {
    value.as_f64().filter(|amount| (0.0..1e15).contains(amount))
}

pub(crate) fn no_such_device(name: &CloudBackendName, known: &[Listing]) -> ProviderError {
    let names: Vec<&str> = known.iter().take(20).map(|listing| listing.backend.as_str()).collect();
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    ProviderError::unsupported(format!(
        "this account has no device `{}`; it has: {names}",
        name.device
    ))
}
