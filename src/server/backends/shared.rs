//! A paid backend, shared. While one job is in the provider's queue, the games that need a
//! measurement gather, and the next job holds all their circuits.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use ketboard_backends::{Backend, Error, Job, Progress};
use ketboard_circuits::Device;
use ketboard_support::{sync::locked, text::counted};
use ketboard_workflows::{
    seed::{Seed, job_key},
    spending::ScopeId,
};

use super::ledger::{Ledger, LedgerEntry, Quota, shots_of};

/// How long the first game waits for others to share its job.
const GATHERING_TIME: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Every provider takes a job of this many programs, or divides it.
const MOST_PROGRAMS: usize = 200;

/// Asks a game or an experiment to leave its queue.
#[derive(Clone, Default)]
pub struct CancelFlag(Arc<AtomicBool>);

impl CancelFlag {
    pub fn request(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether it has been requested. This clears it.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::SeqCst)
    }
}

pub struct SharedBackend {
    pub name: String,
    quota: Quota,
    state: Mutex<State>,
}

struct State {
    backend: Box<dyn Backend>,
    /// The budget is this run's, so it holds over restarts.
    run: String,
    ledger: Ledger,
    gathered: Vec<GatheredJob>,
    shared: HashMap<String, SharedJob>,
}

/// A game's job that is in no shared one yet.
struct GatheredJob {
    account: String,
    job: Job,
    since: Instant,
}

/// A job at the provider.
struct SharedJob {
    job: Job,
    /// The keys of the games' jobs that have yet to hear how it ended.
    members: HashSet<String>,
    latest: Option<(Result<Progress, Error>, Instant)>,
}

impl SharedJob {
    fn is_waiting(&self) -> bool {
        matches!(self.latest, None | Some((Ok(Progress::Waiting { .. }), _)))
    }

    /// Asks the provider no oftener than it wants, however many games ask.
    fn progress(&mut self, backend: &mut dyn Backend) -> &Result<Progress, Error> {
        if let Some((Ok(Progress::Waiting { pause, .. }), asked)) = &self.latest
            && asked.elapsed() >= *pause
        {
            self.latest = None;
        }
        &self.latest.get_or_insert_with(|| (backend.advance(&self.job), Instant::now())).0
    }
}

impl SharedBackend {
    pub fn open(
        backend: Box<dyn Backend>,
        quota: Quota,
        folder: &Path,
    ) -> ketboard_workflows::Result<Self> {
        let name = backend.name().to_owned();
        let run = ScopeId::of_server(folder)?.run();
        let ledger = Ledger::open(folder, &name)?;
        let state = State { backend, run, ledger, gathered: Vec::new(), shared: HashMap::new() };
        Ok(Self { name, quota, state: Mutex::new(state) })
    }
}

impl State {
    /// Makes one job of the first that has gathered and those like it.
    fn share_gathered(&mut self) -> Result<(), Error> {
        let Some(first) = self.gathered.first() else { return Ok(()) };
        let first = first.job.clone();
        let mut job = Job::new(job_key(), Vec::new(), first.shots, Seed::or_fresh(None).0);
        let mut members = HashSet::new();
        let earlier_entries = self.ledger.entries.len();
        // Spare shots do a measurement no harm, but an experiment must get the number that it asked for.
        self.gathered.retain(|GatheredJob { account, job: own, .. }| {
            let programs = job.programs.len()..job.programs.len() + own.programs.len();
            let is_alike =
                own.decides == first.decides && (own.decides || own.shots == first.shots);
            if !is_alike || programs.start > 0 && programs.end > MOST_PROGRAMS {
                return true;
            }
            members.insert(own.key.clone());
            self.ledger.entries.push(LedgerEntry {
                account: account.clone(),
                key: own.key.clone(),
                subject: own.subject.clone(),
                shots: shots_of(own),
                shared: Some(job.key.clone()),
                programs,
            });
            job.programs.extend_from_slice(&own.programs);
            job.shots = job.shots.max(own.shots);
            false
        });
        if let Err(error) = self.ledger.save() {
            self.ledger.entries.truncate(earlier_entries);
            return Err(error);
        }
        job.run = self.run.clone();
        job.subject = job.key.clone();
        job.title = format!("serve: {}", counted(members.len(), "request"));
        job.decides = first.decides;
        job.device = first.device;
        self.shared.insert(job.key.clone(), SharedJob { job, members, latest: None });
        Ok(())
    }

    /// The shared job that has this one in it. If that was never sent, or came to nothing, there is none.
    fn join_shared(&mut self, key: &str) -> Result<Option<(String, LedgerEntry)>, Error> {
        let Some((shared, entry)) = self.ledger.find(key) else { return Ok(None) };
        if !self.shared.contains_key(&shared) {
            let Some(job) = self.backend.recall(&shared)? else {
                self.ledger.entries.retain(|entry| entry.shared.as_ref() != Some(&shared));
                return Ok(None);
            };
            self.shared
                .insert(shared.clone(), SharedJob { job, members: HashSet::new(), latest: None });
        }
        if let Some(shared) = self.shared.get_mut(&shared) {
            shared.members.insert(key.into());
        }
        Ok(Some((shared, entry)))
    }

    fn release(&mut self, key: &str) {
        self.gathered.retain(|gathered| gathered.job.key != key);
        self.shared.retain(|_, shared| {
            shared.members.remove(key);
            !shared.members.is_empty()
        });
    }

    fn advance(&mut self, account: &str, job: &Job, quota: Quota) -> Result<Progress, Error> {
        if self.join_shared(&job.key)?.is_none() {
            if self.gathered.iter().all(|other| other.job.key != job.key) {
                let own = self
                    .gathered
                    .iter()
                    .filter(|other| other.account == account)
                    .map(|other| &other.job);
                self.ledger.allow(account, own.chain([job]), quota)?;
                self.gathered.push(GatheredJob {
                    account: account.into(),
                    job: job.clone(),
                    since: Instant::now(),
                });
            }
            let waited =
                self.gathered.first().map_or(Duration::ZERO, |first| first.since.elapsed());
            if waited >= GATHERING_TIME && !self.shared.values().any(SharedJob::is_waiting) {
                self.share_gathered()?;
            }
        }
        let found = self.ledger.find(&job.key);
        let Some((shared, entry)) =
            found.and_then(|(key, entry)| Some((self.shared.get_mut(&key)?, entry)))
        else {
            let status = "waiting for the next shared job".into();
            return Ok(Progress::Waiting { status, elapsed: Duration::ZERO, pause: POLL_INTERVAL });
        };
        match shared.progress(&mut *self.backend) {
            Ok(Progress::Done(shots)) => {
                Ok(Progress::Done(shots.get(entry.programs).unwrap_or_default().to_vec()))
            }
            Ok(Progress::Waiting { status, elapsed, .. }) => Ok(Progress::Waiting {
                status: status.clone(),
                elapsed: *elapsed,
                pause: POLL_INTERVAL,
            }),
            Ok(other) => Ok(other.clone()),
            Err(error) => Err(for_visitors(error)),
        }
    }
}

/// Only a spent budget is the page's business. Other errors may name the provider's address.
fn for_visitors(error: &Error) -> Error {
    match error {
        Error::OverLimit(_) => {
            Error::Declined("this server has spent its budget for paid jobs".into())
        }
        other => Error::Failed(other.to_string()),
    }
}

/// One game's or one experiment's way into a shared backend.
pub struct SharedBackendClient {
    backend: Arc<SharedBackend>,
    account: String,
    cancel: CancelFlag,
    /// The job that the backend holds a place for.
    held: Option<String>,
}

impl SharedBackendClient {
    pub fn new(backend: Arc<SharedBackend>, account: &str, cancel: CancelFlag) -> Self {
        Self { backend, account: account.into(), cancel, held: None }
    }

    fn release(&mut self) {
        if let Some(key) = self.held.take() {
            locked(&self.backend.state).release(&key);
        }
    }
}

impl Drop for SharedBackendClient {
    fn drop(&mut self) {
        self.release();
    }
}

impl Backend for SharedBackendClient {
    fn name(&self) -> &str {
        &self.backend.name
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        locked(&self.backend.state).backend.device().map_err(|error| for_visitors(&error))
    }

    fn is_paid(&self) -> bool {
        true
    }

    fn recall(&mut self, key: &str) -> Result<Option<Job>, Error> {
        let mut state = locked(&self.backend.state);
        let Some((shared, entry)) = state.join_shared(key).map_err(|error| for_visitors(&error))?
        else {
            return Ok(None);
        };
        let job = state.shared.get(&shared).map(|shared| {
            let mut job = shared.job.clone();
            job.programs = job.programs.get(entry.programs).unwrap_or_default().to_vec();
            job.key = entry.key;
            job.subject = entry.subject;
            job
        });
        self.held = Some(key.into());
        Ok(job)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        if self.cancel.take() {
            self.abandon(&job.key);
            return Err(Error::Declined("you have left the queue".into()));
        }
        self.held = Some(job.key.clone());
        let progress = locked(&self.backend.state).advance(&self.account, job, self.backend.quota);
        if !matches!(progress, Ok(Progress::Waiting { .. })) {
            self.release();
        }
        progress
    }

    /// The shared job is cancelled only when everyone has left it.
    fn abandon(&mut self, key: &str) {
        self.held = None;
        let mut state = locked(&self.backend.state);
        state.release(key);
        let Some((shared, _)) = state.ledger.find(key) else { return };
        for entry in &mut state.ledger.entries {
            if entry.key == key {
                entry.shared = None;
            }
        }
        _ = state.ledger.save();
        if state.ledger.entries.iter().all(|entry| entry.shared.as_ref() != Some(&shared)) {
            state.backend.abandon(&shared);
        }
    }
}
