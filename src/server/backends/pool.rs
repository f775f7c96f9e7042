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
use ketboard_support::text::counted;
use ketboard_workflows::{
    seed::{Seed, job_key},
    spending::ScopeId,
};

use super::ledger::{Ledger, Quota, Ticket, shots_of};
use crate::server::locked;

/// How long the first game waits for company.
const GATHERING: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Every provider takes a job of this many programs, or divides it.
const MOST_PROGRAMS: usize = 200;

/// Asks a game or an experiment to leave its queue.
#[derive(Clone, Default)]
pub struct LeaveSignal(Arc<AtomicBool>);

impl LeaveSignal {
    /// Says whether to leave, and returns what was said before.
    pub fn set(&self, leave: bool) -> bool {
        self.0.swap(leave, Ordering::SeqCst)
    }
}

pub struct Pool {
    pub name: String,
    quota: Quota,
    state: Mutex<State>,
}

struct State {
    backend: Box<dyn Backend>,
    /// The budget is this run's, so it holds over restarts.
    run: String,
    ledger: Ledger,
    /// Jobs that are in no shared one yet, with their accounts and when they came.
    gathered: Vec<(String, Job, Instant)>,
    shared: HashMap<String, Shared>,
}

/// A job at the provider.
struct Shared {
    job: Job,
    /// The keys of the games' jobs that have yet to hear how it ended.
    members: HashSet<String>,
    latest: Option<(Result<Progress, Error>, Instant)>,
}

impl Shared {
    fn is_waiting(&self) -> bool {
        matches!(self.latest, None | Some((Ok(Progress::Waiting { .. }), _)))
    }

    /// Asks the provider no oftener than it wants, however many games ask.
    fn progress(&mut self, backend: &mut dyn Backend) -> &Result<Progress, Error> {
        self.latest.take_if(|(progress, asked)| matches!(progress, Ok(Progress::Waiting { pause, .. }) if asked.elapsed() >= *pause));
        &self.latest.get_or_insert_with(|| (backend.advance(&self.job), Instant::now())).0
    }
}

impl Pool {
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
        let Some((_, first, _)) = self.gathered.first().cloned() else { return Ok(()) };
        let mut job = Job::new(job_key(), Vec::new(), first.shots, Seed::or_fresh(None).0);
        let (mut members, had) = (HashSet::new(), self.ledger.tickets.len());
        // Spare shots do a measurement no harm, but an experiment must get the number that it asked for.
        self.gathered.retain(|(account, own, _)| {
            let programs = job.programs.len()..job.programs.len() + own.programs.len();
            let is_alike =
                own.decides == first.decides && (own.decides || own.shots == first.shots);
            if !is_alike || programs.start > 0 && programs.end > MOST_PROGRAMS {
                return true;
            }
            let (key, subject, shared) =
                (own.key.clone(), own.subject.clone(), Some(job.key.clone()));
            members.insert(key.clone());
            self.ledger.tickets.push(Ticket {
                account: account.clone(),
                key,
                subject,
                shots: shots_of(own),
                shared,
                programs,
            });
            job.programs.extend_from_slice(&own.programs);
            job.shots = job.shots.max(own.shots);
            false
        });
        self.ledger.save().inspect_err(|_| self.ledger.tickets.truncate(had))?;
        (job.run, job.subject) = (self.run.clone(), job.key.clone());
        (job.title, job.decides, job.device) =
            (format!("serve: {}", counted(members.len(), "request")), first.decides, first.device);
        self.shared.insert(job.key.clone(), Shared { job, members, latest: None });
        Ok(())
    }

    /// The shared job that has this one in it. If that was never sent, or came to nothing, there is none.
    fn join_shared(&mut self, key: &str) -> Result<Option<(String, Ticket)>, Error> {
        let Some((shared, ticket)) = self.ledger.find(key) else { return Ok(None) };
        if !self.shared.contains_key(&shared) {
            let Some(job) = self.backend.recall(&shared)? else {
                self.ledger.tickets.retain(|ticket| ticket.shared.as_ref() != Some(&shared));
                return Ok(None);
            };
            self.shared
                .insert(shared.clone(), Shared { job, members: HashSet::new(), latest: None });
        }
        if let Some(shared) = self.shared.get_mut(&shared) {
            shared.members.insert(key.into());
        }
        Ok(Some((shared, ticket)))
    }

    fn release(&mut self, key: &str) {
        self.gathered.retain(|(_, job, _)| job.key != key);
        self.shared.retain(|_, shared| {
            shared.members.remove(key);
            !shared.members.is_empty()
        });
    }

    fn advance(&mut self, account: &str, job: &Job, quota: Quota) -> Result<Progress, Error> {
        if self.join_shared(&job.key)?.is_none() {
            if self.gathered.iter().all(|(_, other, _)| other.key != job.key) {
                let own =
                    self.gathered.iter().filter(|entry| entry.0 == account).map(|entry| &entry.1);
                self.ledger.allow(account, own.chain([job]), quota)?;
                self.gathered.push((account.into(), job.clone(), Instant::now()));
            }
            let waited = self.gathered.first().map_or(Duration::ZERO, |first| first.2.elapsed());
            if waited >= GATHERING && !self.shared.values().any(Shared::is_waiting) {
                self.share_gathered()?;
            }
        }
        let found = self.ledger.find(&job.key);
        let Some((shared, ticket)) =
            found.and_then(|(key, ticket)| Some((self.shared.get_mut(&key)?, ticket)))
        else {
            let status = "waiting for the next shared job".into();
            return Ok(Progress::Waiting { status, elapsed: Duration::ZERO, pause: POLL_INTERVAL });
        };
        match shared.progress(&mut *self.backend) {
            Ok(Progress::Done(shots)) => {
                Ok(Progress::Done(shots.get(ticket.programs).unwrap_or_default().to_vec()))
            }
            Ok(Progress::Waiting { status, elapsed, .. }) => Ok(Progress::Waiting {
                status: status.clone(),
                elapsed: *elapsed,
                pause: POLL_INTERVAL,
            }),
            Ok(other) => Ok(other.clone()),
            Err(error) => Err(private(error)),
        }
    }
}

/// Only a spent budget is the page's business. Other errors may name the provider's address.
fn private(error: &Error) -> Error {
    match error {
        Error::OverLimit(_) => {
            Error::Declined("this server has spent its budget for paid jobs".into())
        }
        other => Error::Failed(other.to_string()),
    }
}

/// One game's or one experiment's way into a pool.
pub struct PoolClient {
    pool: Arc<Pool>,
    account: String,
    leave: LeaveSignal,
    /// The job that the pool holds a place for.
    held: Option<String>,
}

impl PoolClient {
    pub fn new(pool: Arc<Pool>, account: &str, leave: LeaveSignal) -> Self {
        Self { pool, account: account.into(), leave, held: None }
    }

    fn release(&mut self) {
        if let Some(key) = self.held.take() {
            locked(&self.pool.state).release(&key);
        }
    }
}

impl Drop for PoolClient {
    fn drop(&mut self) {
        self.release();
    }
}

impl Backend for PoolClient {
    fn name(&self) -> &str {
        &self.pool.name
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        locked(&self.pool.state).backend.device().map_err(|error| private(&error))
    }

    fn is_paid(&self) -> bool {
        true
    }

    fn recall(&mut self, key: &str) -> Result<Option<Job>, Error> {
        let mut state = locked(&self.pool.state);
        let Some((shared, ticket)) = state.join_shared(key).map_err(|error| private(&error))?
        else {
            return Ok(None);
        };
        let job = state.shared.get(&shared).map(|shared| {
            let mut job = shared.job.clone();
            job.programs = job.programs.get(ticket.programs).unwrap_or_default().to_vec();
            (job.key, job.subject) = (ticket.key, ticket.subject);
            job
        });
        self.held = Some(key.into());
        Ok(job)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        if self.leave.set(false) {
            self.abandon(&job.key);
            return Err(Error::Declined("you have left the queue".into()));
        }
        self.held = Some(job.key.clone());
        let progress = locked(&self.pool.state).advance(&self.account, job, self.pool.quota);
        if !matches!(progress, Ok(Progress::Waiting { .. })) {
            self.release();
        }
        progress
    }

    /// The shared job is cancelled only when everyone has left it.
    fn abandon(&mut self, key: &str) {
        self.held = None;
        let mut state = locked(&self.pool.state);
        state.release(key);
        let Some((shared, _)) = state.ledger.find(key) else { return };
        state
            .ledger
            .tickets
            .iter_mut()
            .filter(|ticket| ticket.key == key)
            .for_each(|ticket| ticket.shared = None);
        _ = state.ledger.save();
        if state.ledger.tickets.iter().all(|ticket| ticket.shared.as_ref() != Some(&shared)) {
            state.backend.abandon(&shared);
        }
    }
}
