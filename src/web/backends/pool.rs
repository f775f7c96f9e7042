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
use ketboard_circuits::{Device, text::counted};

use super::ledger::{Ledger, Quota, Ticket, shots_of};
use crate::{
    seed::{Seed, digest, job_key},
    web::locked,
};

/// How long the first game waits for company.
const GATHERING: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(200);
/// Every provider takes a job of this many programs, or divides it.
const MOST_PROGRAMS: usize = 200;

/// The way out of a queue.
#[derive(Clone, Default)]
pub struct Exit(Arc<AtomicBool>);

impl Exit {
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
    riders: HashSet<String>,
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
    ) -> crate::error::Result<Self> {
        let (name, run) =
            (backend.name().to_owned(), digest(&format!("serve {:?}", folder.canonicalize()?)));
        let ledger = Ledger::open(folder, &name)?;
        let state = State { backend, run, ledger, gathered: Vec::new(), shared: HashMap::new() };
        Ok(Self { name, quota, state: Mutex::new(state) })
    }
}

impl State {
    /// Makes one job of the first that has gathered and those like it.
    fn depart(&mut self) -> Result<(), Error> {
        let Some((_, first, _)) = self.gathered.first().cloned() else { return Ok(()) };
        let mut job = Job::new(job_key(), Vec::new(), first.shots, Seed::or_fresh(None).0);
        let (mut riders, had) = (HashSet::new(), self.ledger.tickets.len());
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
            riders.insert(key.clone());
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
            (format!("serve: {}", counted(riders.len(), "request")), first.decides, first.device);
        self.shared.insert(job.key.clone(), Shared { job, riders, latest: None });
        Ok(())
    }

    /// The shared job that has this one in it. If that was never sent, or came to nothing, there is none.
    fn board(&mut self, key: &str) -> Result<Option<(String, Ticket)>, Error> {
        let Some((shared, ticket)) = self.ledger.find(key) else { return Ok(None) };
        if !self.shared.contains_key(&shared) {
            let Some(job) = self.backend.recall(&shared)? else {
                self.ledger.tickets.retain(|ticket| ticket.shared.as_ref() != Some(&shared));
                return Ok(None);
            };
            self.shared
                .insert(shared.clone(), Shared { job, riders: HashSet::new(), latest: None });
        }
        self.shared
            .get_mut(&shared)
            .into_iter()
            .for_each(|shared| _ = shared.riders.insert(key.into()));
        Ok(Some((shared, ticket)))
    }

    fn alight(&mut self, key: &str) {
        self.gathered.retain(|(_, job, _)| job.key != key);
        self.shared.retain(|_, shared| {
            shared.riders.remove(key);
            !shared.riders.is_empty()
        });
    }

    fn advance(&mut self, account: &str, job: &Job, quota: Quota) -> Result<Progress, Error> {
        if self.board(&job.key)?.is_none() {
            if self.gathered.iter().all(|(_, other, _)| other.key != job.key) {
                let own =
                    self.gathered.iter().filter(|entry| entry.0 == account).map(|entry| &entry.1);
                self.ledger.allow(account, own.chain([job]), quota)?;
                self.gathered.push((account.into(), job.clone(), Instant::now()));
            }
            let waited = self.gathered.first().map_or(Duration::ZERO, |first| first.2.elapsed());
            if waited >= GATHERING && !self.shared.values().any(Shared::is_waiting) {
                self.depart()?;
            }
        }
        let found = self.ledger.find(&job.key);
        let Some((shared, ticket)) =
            found.and_then(|(key, ticket)| Some((self.shared.get_mut(&key)?, ticket)))
        else {
            let status = "waiting for the next shared job".into();
            return Ok(Progress::Waiting { status, elapsed: Duration::ZERO, pause: GLANCE });
        };
        match shared.progress(&mut *self.backend) {
            Ok(Progress::Done(shots)) => {
                Ok(Progress::Done(shots.get(ticket.programs).unwrap_or_default().to_vec()))
            }
            Ok(Progress::Waiting { status, elapsed, .. }) => {
                Ok(Progress::Waiting { status: status.clone(), elapsed: *elapsed, pause: GLANCE })
            }
            Ok(other) => Ok(other.clone()),
            Err(error) => Err(private(error)),
        }
    }
}

/// Only a spent budget is the page's business. Other errors may name the provider's address.
fn private(error: &Error) -> Error {
    match error {
        Error::Declined(cause) if cause.contains("--max-") => {
            Error::Declined("this server has spent its budget for paid jobs".into())
        }
        other => Error::Failed(other.to_string()),
    }
}

/// One game's or one experiment's way into a pool.
pub struct Rider {
    pool: Arc<Pool>,
    account: String,
    exit: Exit,
    /// The job that the pool holds a place for.
    held: Option<String>,
}

impl Rider {
    pub fn new(pool: Arc<Pool>, account: &str, exit: Exit) -> Self {
        Self { pool, account: account.into(), exit, held: None }
    }

    fn alight(&mut self) {
        self.held.take().into_iter().for_each(|key| locked(&self.pool.state).alight(&key));
    }
}

impl Drop for Rider {
    fn drop(&mut self) {
        self.alight();
    }
}

impl Backend for Rider {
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
        let Some((shared, ticket)) = state.board(key).map_err(|error| private(&error))? else {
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
        if self.exit.set(false) {
            self.abandon(&job.key);
            return Err(Error::Declined("you have left the queue".into()));
        }
        self.held = Some(job.key.clone());
        let progress = locked(&self.pool.state).advance(&self.account, job, self.pool.quota);
        if !matches!(progress, Ok(Progress::Waiting { .. })) {
            self.alight();
        }
        progress
    }

    /// The shared job is cancelled only when everyone has left it.
    fn abandon(&mut self, key: &str) {
        self.held = None;
        let mut state = locked(&self.pool.state);
        state.alight(key);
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
