//! Takes one entry of the journal from `Ready` to its results, without ever buying it twice.
//!
//! ```text
//! Ready ─► Unsure ─► Sent ─► Done or Ended
//!   ▲────────┘ only once the provider or the user has said that the job is not there
//! ```
//!
//! `Unsure` is on disk before a submit leaves, so a process that is killed during one leaves the
//! same state as a timeout does.

use std::{
    collections::HashMap,
    sync::{Arc, RwLock},
    time::{Duration, Instant},
};

use ketboard_backends::{Error, Terms, Traced, User, limits};
use ketboard_support::text::{counted, plain};

use crate::{
    journal::{self, Entry, Journal, ProgramResult, Stage, State},
    protocol::{
        address,
        error::{ErrorKind, ProviderError},
        http,
        name::CloudBackendName,
        provider::{Provider, Search, Status},
    },
    providers,
};

/// Submits that one process makes of one job, if each turns out not to have arrived.
const MOST_SUBMITS: u32 = 3;
/// Submits that are turned away for now. The waits add up to over a minute, which is IBM's window.
const MOST_THROTTLED_SUBMITS: u32 = 10;
/// Submits that find no network.
const MOST_OFFLINE_SUBMITS: u32 = 6;
/// How long an unknown status is shown before we stop and let the user decide.
const UNRECOGNISED_STATUS_TIMEOUT: Duration = Duration::from_secs(120);

static SENDING: RwLock<()> = RwLock::new(());

/// For a program that is about to exit: gives a submit that is under way a moment to store its
/// job's id, and lets no other begin.
pub fn finish_sending() {
    let deadline = Instant::now() + Duration::from_secs(3);
    while SENDING.try_write().map(std::mem::forget).is_err() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// What this process has seen of an entry.
struct TrackedJob {
    first_seen: Instant,
    /// When to look next.
    due: Instant,
    submits: u32,
    refusals: u32,
    /// The submit that is in doubt, by its time, and when we first looked for it.
    doubt: Option<(Option<f64>, Instant)>,
    /// Since when the provider has not answered, or has given an unknown status.
    failing_since: Option<Instant>,
    /// Looks in a row that have failed.
    failures: u32,
    /// Whether the provider refused the submit for what it held.
    rejected: bool,
}

/// Follows the jobs of one provider.
pub struct Tracker {
    pub(super) provider: Arc<dyn Provider>,
    pub(super) journal: Journal,
    user: Arc<dyn User>,
    tracked_jobs: HashMap<String, TrackedJob>,
    /// How long a provider may take to list a new job.
    listing_delay: Duration,
}

/// Soon at first, and then ever more seldom.
fn pause_after(waited: Duration, longest: u64) -> Duration {
    (waited / 4).clamp(Duration::from_millis(100), Duration::from_secs(longest))
}

impl Tracker {
    pub(super) fn new(provider: Arc<dyn Provider>, terms: &Terms) -> Result<Self, Error> {
        let listing_delay = address::seconds("KETBOARD_SETTLE", 20)?;
        Ok(Self {
            provider,
            journal: Journal::open()?,
            user: terms.user.clone(),
            tracked_jobs: HashMap::new(),
            listing_delay,
        })
    }

    /// The tracker for an entry's provider.
    pub fn of(entry: &Entry, terms: &Terms) -> Result<Self, Error> {
        let name = CloudBackendName::read(&entry.submission.backend)?;
        Self::new(providers::connect(name.provider, terms)?, terms)
    }

    fn tracked(&mut self, entry: &Entry) -> &mut TrackedJob {
        let now = Instant::now();
        self.tracked_jobs.entry(entry.tag().to_owned()).or_insert(TrackedJob {
            first_seen: now,
            due: now,
            submits: 0,
            refusals: 0,
            doubt: None,
            failing_since: None,
            failures: 0,
            rejected: false,
        })
    }

    /// Whether this process was following an entry, which it now stops doing; and whether the
    /// provider rejected its submit.
    pub(super) fn stop_tracking(&mut self, entry: &Entry) -> Option<bool> {
        self.tracked_jobs.remove(entry.tag()).map(|tracked| tracked.rejected)
    }

    /// Changes an entry, unless another process has moved it on. Returns whether it did.
    fn change(&self, entry: &mut Entry, change: impl FnOnce(&mut State)) -> Result<bool, Error> {
        let seen = (entry.state.stage, entry.state.sent);
        let mut changed = false;
        self.journal.update(entry, |state| {
            changed = (state.stage, state.sent) == seen;
            if changed {
                change(state);
            }
        })?;
        Ok(changed)
    }

    /// Takes an open entry's next step if it is due, and returns when the one after will be.
    /// `agree` is called before anything is bought.
    pub(super) fn step(
        &mut self,
        entry: &mut Entry,
        agree: &mut dyn FnMut(&Journal, &Entry) -> Result<(), Error>,
    ) -> Result<Instant, Error> {
        if self.tracked(entry).due <= Instant::now() {
            let pause = match entry.state.stage {
                Stage::Ready => agree(&self.journal, entry).and_then(|()| self.send(entry)),
                Stage::Unsure => self.recover(entry, agree),
                _ => self.poll(entry),
            };
            let pause = pause.inspect_err(|_| _ = self.stop_tracking(entry))?;
            self.tracked(entry).due = Instant::now() + pause;
        }
        Ok(self.tracked(entry).due)
    }

    fn send(&mut self, entry: &mut Entry) -> Result<Duration, Error> {
        let Some(lock) = self.journal.lock(entry.tag())? else { return Ok(LOCKED_PAUSE) };
        self.provider.prepare(&entry.submission.request)?;
        let before = entry.state.clone();
        let _sending = SENDING.read();
        let claim = |state: &mut State| {
            state.move_to(Stage::Unsure, "sent, with no answer yet");
            state.sent = Some(journal::now());
        };
        if !self.change(entry, claim)? {
            return Ok(Duration::ZERO);
        }
        let error = match self.provider.submit(&entry.submission.request) {
            Ok(id) => {
                adopt(&self.journal, entry, &id)?;
                lock.remove();
                return Ok(Duration::ZERO);
            }
            Err(error) => error,
        };
        if matches!(error.kind, ErrorKind::Unsure | ErrorKind::Malformed) {
            self.user.tell(&format!(
                "{}. The job may have arrived even so; finding out.",
                error.message
            ));
            self.tracked(entry).submits += 1;
            return Ok(error.backoff(self.tracked(entry).submits));
        }
        // This submit bought nothing, but an earlier one that was in doubt still is.
        let is_final = matches!(error.kind, ErrorKind::Rejected(_)) && before.stage == Stage::Ready;
        self.change(entry, |state| {
            state.move_to(before.stage, &error.message);
            state.sent = before.sent;
            if is_final {
                state.end(format!("was refused: {}", error.message));
            }
        })?;
        let tracked = self.tracked(entry);
        tracked.refusals += 1;
        tracked.rejected = matches!(error.kind, ErrorKind::Rejected(400 | 413 | 422));
        if is_final {
            lock.remove();
            return Ok(Duration::ZERO);
        }
        match error.kind {
            ErrorKind::Throttled if tracked.refusals < MOST_THROTTLED_SUBMITS => {
                Ok(error.backoff(tracked.refusals))
            }
            ErrorKind::Unreached if tracked.refusals < MOST_OFFLINE_SUBMITS => {
                Ok(error.backoff(tracked.refusals))
            }
            _ => Err(error.into()),
        }
    }

    /// Looks for a job in doubt. `Absent` means that it has had the time to be listed, and is not.
    fn search(&mut self, entry: &mut Entry, repeat: bool) -> Result<Option<Search>, Error> {
        let Some(lock) = self.journal.lock(entry.tag())? else { return Ok(None) };
        let sent = entry.state.sent;
        let age = entry.age();
        let began = Instant::now();
        let tracked = self.tracked(entry);
        let since = match tracked.doubt {
            Some((doubted, since)) if doubted == sent => since,
            _ => began,
        };
        tracked.doubt = Some((sent, since));
        let is_settled =
            began - since >= self.listing_delay || age > http::timeout()? + self.listing_delay;
        Ok(match self.provider.find(entry, repeat)? {
            // The provider has ignored the tag, and those shots are already known.
            Search::Found(id) if self.is_taken(entry, &id)? => Some(Search::Unknown),
            Search::Found(id) => {
                adopt(&self.journal, entry, &id)?;
                lock.remove();
                None
            }
            Search::Absent if !is_settled => None,
            other => Some(other),
        })
    }

    fn recover(
        &mut self,
        entry: &mut Entry,
        agree: &mut dyn FnMut(&Journal, &Entry) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let tag = entry.tag().to_owned();
        let backend = entry.submission.backend.clone();
        let doubt = format!(
            "{backend} gave no answer to the job tagged {tag}, and cannot be asked whether it arrived. Look for it on the provider's web page"
        );
        let traced = match self.search(entry, true)? {
            None => {
                self.change(entry, |state| state.status = "looking for the job".into())?;
                let waited = self.tracked(entry).doubt.map(|doubt| doubt.1.elapsed());
                return Ok(pause_after(waited.unwrap_or_default() * 2, 4).min(self.listing_delay));
            }
            Some(Search::Repeatable) if self.tracked(entry).submits < MOST_SUBMITS + 2 => {
                agree(&self.journal, entry)?;
return self.send(entry);
            }
            Some(Search::Repeatable) => {
                return Err(Error::Failed(format!("{backend} gives no answer to the job tagged {tag}")));
            }
            Some(Search::Unknown) => self.user.trace(&doubt).ok_or_else(|| {
                Error::Failed(format!(
                    "{doubt}. If it is there, run `ketboard jobs adopt {tag} ITS_ID`; if not, `ketboard jobs forget {tag}`"
                ))
            })?,
            Some(_) => Traced::Lost,
        };
        match traced {
            Traced::Arrived(id) => self.adopt(entry, &id)?,
            Traced::Lost => {
                self.change(entry, |state| state.move_to(Stage::Ready, "never arrived"))?;
                if self.tracked(entry).submits >= MOST_SUBMITS {
                    return Err(Error::Failed(format!(
                        "{backend} did not take the job in {MOST_SUBMITS} tries"
                    )));
                }
            }
            // Whatever else the user may say, it is no reason to send the job again.
            _ => return Err(Error::Failed(doubt)),
        }
        Ok(Duration::ZERO)
    }

    fn poll(&mut self, entry: &mut Entry) -> Result<Duration, Error> {
        let waited = self.tracked(entry).first_seen.elapsed();
        let id = entry.name().to_owned();
        let status = self.check_status(entry)?;
        let tracked = self.tracked(entry);
        let failing_since = tracked.failing_since.take().unwrap_or_else(Instant::now);
        tracked.failures = if status.is_err() { tracked.failures + 1 } else { 0 };
        // The longer a job has been waited for, the longer we wait for an outage to end.
        let is_patient = tracked.failures < http::TRIES
            || waited > MINUTE && failing_since.elapsed() < (waited / 2).min(MINUTE * 30);
        let (status, pause) = match status {
            Ok(Status::Waiting(words)) => (words, pause_after(waited, 15)),
            Ok(Status::Unrecognised(word))
                if failing_since.elapsed() < UNRECOGNISED_STATUS_TIMEOUT =>
            {
                tracked.failing_since = Some(failing_since);
                (format!("unknown status `{word}`"), pause_after(waited, 15))
            }
            Ok(Status::Unrecognised(word)) => {
                return Err(Error::Failed(format!(
                    "job {id} stays at the unknown status `{word}`"
                )));
            }
            Ok(_) => return Ok(Duration::ZERO),
            Err(error) if error.is_transient() && is_patient => {
                tracked.failing_since = Some(failing_since);
                (error.message.clone(), error.backoff(tracked.failures.min(7)))
            }
            Err(error) if error.kind == ErrorKind::Login => return Err(error.into()),
            Err(error) => {
                return Err(Error::Failed(format!(
                    "job {id}: {}. It stays in the journal, to be tried again; `ketboard jobs forget {id}` gives it up",
                    error.message
                )));
            }
        };
        self.change(entry, |state| state.status = status)?;
        Ok(pause)
    }

    /// Asks after a job that was sent, and stores its results or its end. The outer error is the
    /// journal's, and the inner the provider's.
    fn check_status(&mut self, entry: &mut Entry) -> Result<Result<Status, ProviderError>, Error> {
        let id = entry.name().to_owned();
        let provider = self.provider.clone();
        let status = provider.status(&entry.submission.request, &id);
        match &status {
            Ok(Status::Done) => match self.results(entry) {
                Ok(results) => self.journal.settle(entry, &results)?,
                Err(error) => return Ok(Err(error)),
            },
            Ok(Status::Ended(words)) => _ = self.change(entry, |state| state.end(words))?,
            _ => return Ok(status),
        }
        if let Some(bill) = provider.bill(&entry.submission.request, &id) {
            self.journal.update(entry, |state| {
                state.billed = true;
                state.usage.seconds = bill.seconds.unwrap_or(state.usage.seconds);
                if let Some((amount, unit)) = bill.cost {
                    state.usage.cost = [(unit, amount)].into();
                }
            })?;
        }
        Ok(status)
    }

    fn results(&self, entry: &Entry) -> Result<Vec<ProgramResult>, ProviderError> {
        let submission = &entry.submission;
        let id = entry.name();
        let mut all = self.provider.results(submission, id)?;
        if all.len() != submission.job.programs.len() {
            let got = counted(all.len(), "circuit");
            let sent = submission.job.programs.len();
            return Err(ProviderError::malformed(format!("it has results for {got}, not {sent}")));
        }
        for shots in all.iter_mut().flatten() {
            let spoiled = shots.source.spoiled;
            if !(1..=limits::SHOTS).contains(&(shots.iter().len() + spoiled)) {
                return Err(ProviderError::malformed("a circuit has no shots, or far too many"));
            }
            shots.source = submission.source.clone();
            shots.source.job = Some(id.to_owned());
            shots.source.date = Some(journal::date(journal::now()));
            shots.source.spoiled = spoiled;
        }
        Ok(all)
    }

    /// Brings an entry up to date, and stores any results. It never sends a job.
    pub fn refresh(&mut self, entry: &mut Entry) -> Result<(), Error> {
        if entry.state.stage == Stage::Unsure
            && matches!(self.search(entry, false)?, Some(Search::Absent))
        {
            self.change(entry, |state| state.move_to(Stage::Ready, "never arrived"))?;
        }
        // A job that was given up or cancelled may have run even so.
        if entry.state.id.is_some() && entry.state.stage != Stage::Done {
            let words = match self.check_status(entry)?? {
                Status::Waiting(words) => words,
                Status::Unrecognised(word) => format!("unknown status `{word}`"),
                _ => return Ok(()),
            };
            self.change(entry, |state| state.status = words)?;
        }
        Ok(())
    }

    /// Cancels a job. If that is too late, its results are stored once they exist.
    pub fn cancel(&mut self, entry: &mut Entry) -> Result<(), Error> {
        if entry.state.stage == Stage::Unsure {
            self.refresh(entry)?;
        }
        let name = entry.name().to_owned();
        match entry.state.stage {
            Stage::Ready => {
                _ = self.change(entry, |state| state.end("cancelled before it was sent"))?
            }
            Stage::Unsure => {
                return Err(Error::Failed(format!(
                    "the job tagged {name} may or may not have reached {}; look for it on the provider's web page, and then use `ketboard jobs adopt` or `jobs forget`",
                    entry.submission.backend
                )));
            }
            Stage::Sent => {
                let cancelled = self.provider.cancel(&entry.submission.request, &name);
                // The provider has the last word: a job may finish while its cancel is on the way.
                let mut refreshed = self.refresh(entry);
                for _ in 0..4 {
                    if cancelled.is_ok() && refreshed.is_ok() && entry.state.is_open() {
                        std::thread::sleep(LOCKED_PAUSE);
                        refreshed = self.refresh(entry);
                    }
                }
                if !entry.state.is_open() {
                    return Ok(());
                }
                if let Err(error) = cancelled {
                    let message = format!("job {name} was not cancelled: {}", error.message);
                    return Err(Error::Failed(message));
                }
                self.change(entry, |state| state.status = "cancelling".into())?;
            }
            Stage::Done | Stage::Ended => {}
        }
        Ok(())
    }

    fn is_taken(&self, entry: &Entry, id: &str) -> Result<bool, Error> {
        let has_it =
            |other: &Entry| other.tag() != entry.tag() && other.state.id.as_deref() == Some(id);
        Ok(self.journal.entries()?.iter().any(has_it))
    }

    /// Joins a job in doubt to the id that the user has found for it.
    pub fn adopt(&mut self, entry: &mut Entry, id: &str) -> Result<(), Error> {
        if entry.state.stage != Stage::Unsure {
            return Err(Error::Refused(format!("job {} is not in doubt", entry.name())));
        }
        if self.is_taken(entry, id)? {
            return Err(Error::Refused(format!("{} is another job of the journal", plain(id))));
        }
        self.provider.status(&entry.submission.request, id)?;
        adopt(&self.journal, entry, id)
    }
}

const MINUTE: Duration = Duration::from_secs(60);
/// The pause while another process is sending the job.
const LOCKED_PAUSE: Duration = Duration::from_millis(200);

fn adopt(journal: &Journal, entry: &mut Entry, id: &str) -> Result<(), Error> {
    let stored = journal.update(entry, |state| {
        if state.id.is_none() {
            state.move_to(Stage::Sent, "sent");
            state.id = Some(plain(id));
        }
    });
    stored.map_err(|error| Error::Failed(format!("job {} was sent, but {error}", plain(id))))
}
