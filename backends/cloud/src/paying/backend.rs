//! The backend of every provider: it asks before it spends, and keeps each job in the journal.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ketboard_backends::{
    Backend, BackendKind, Error, Job, Limits, Overrun, Progress, Terms, Usage,
};
use ketboard_circuits::Device;
use serde_json::json;

use super::{
    Tracker, lost,
    order::{self, Order},
};
use crate::{
    journal::{Entry, Journal, Stage},
    protocol::{
        name::CloudBackendName,
        provider::{Provider, RemoteDevice},
    },
    providers,
};

/// How long a calibration is used before it is fetched again.
const CALIBRATION_LIFETIME: Duration = Duration::from_secs(600);

pub struct PaidBackend {
    shown: String,
    name: CloudBackendName,
    terms: Terms,
    provider: Arc<dyn Provider>,
    /// The journal is opened with the first job, since calibration alone needs none.
    tracker: Option<Tracker>,
    remote: Option<(Box<dyn RemoteDevice>, Instant)>,
    /// The entries of its latest estimate, until they are approved.
    estimated: Vec<Entry>,
    agreed: bool,
    /// Whether the provider has refused several programs in one job.
    one_job_each: bool,
}

/// Refuses `more` if it would take a run that has `used` this much past a limit.
fn allow(limits: Limits, used: &Usage, more: &Usage) -> Result<(), Error> {
    let overruns = limits.overruns(used, more);
    if overruns.is_empty() { Ok(()) } else { Err(Error::OverLimit(overruns)) }
}

impl PaidBackend {
    pub fn new(name: CloudBackendName, terms: &Terms) -> Result<Self, Error> {
        Ok(Self {
            provider: providers::connect(name.provider, terms)?,
            shown: name.to_string(),
            name,
            terms: terms.clone(),
            tracker: None,
            remote: None,
            estimated: Vec::new(),
            agreed: false,
            one_job_each: false,
        })
    }

    /// Lends out the tracker, beside the rest of the backend.
    fn tracking<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Tracker) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut tracker = match self.tracker.take() {
            Some(tracker) => tracker,
            None => Tracker::new(self.provider.clone(), &self.terms)?,
        };
        let done = work(self, &mut tracker);
        self.tracker = Some(tracker);
        done
    }

    fn remote(&mut self, at_most: Duration) -> Result<&dyn RemoteDevice, Error> {
        let (remote, fetched) = match self.remote.take() {
            Some((remote, fetched)) if fetched.elapsed() <= at_most => (remote, fetched),
            _ => (self.provider.clone().device(&self.name)?, Instant::now()),
        };
        // `least-busy` chooses once, so that the user's consent is to one device.
        self.name.device.clone_from(&remote.info().name);
        Ok(&*self.remote.insert((remote, fetched)).0)
    }

    fn own_entries(&self, journal: &Journal, key: &str) -> Result<Vec<Entry>, Error> {
        let mut entries = journal.entries_of(key)?;
        let asked = CloudBackendName::read(&self.shown)?;
        entries.retain(|entry| asked.covers(&entry.submission.backend));
        // `least-busy` must not mix the entries of two devices.
        if let Some(chosen) = entries.iter().max_by(|a, b| {
            let rank =
                |entry: &Entry| (entry.state.stage != Stage::Ended, entry.submission.created);
            rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
        }) {
            let chosen = CloudBackendName::read(&chosen.submission.backend)?;
            entries.retain(|entry| chosen.covers(&entry.submission.backend));
        }
        Ok(entries)
    }

    /// Gets the user's consent, unless this process has it.
    fn agree(&mut self, journal: &Journal, entries: &[Entry], run: &str) -> Result<(), Error> {
        if !self.agreed {
            let limits = journal.limits(run, self.terms.limits)?;
            let used = journal.usage(run)?;
            let remote = self.remote.as_ref().map(|(remote, _)| &**remote);
            let mut quote = order::quote(entries, remote, limits, &used, &*self.terms.user);
            quote.extend(journal.duplicates_of(entries, run)?.iter().map(order::duplicate_row));
            self.terms.user.agree(&quote)?;
            self.agreed = true;
        }
        Ok(())
    }

    /// An entry may have been stored by an earlier process, under other limits.
    fn allow_stored(&mut self, journal: &Journal, entry: &Entry) -> Result<(), Error> {
        let run = &entry.submission.job.run;
        if entry.state.stage == Stage::Ready {
            let mut others = journal.entries_in(run)?;
            others.retain(|other| other.tag() != entry.tag());
            let limits = journal.limits(run, self.terms.limits)?;
            allow(limits, &order::usage(&others), &entry.state.usage)?;
        }
        self.agree(journal, std::slice::from_ref(entry), run)
    }

    fn dry_run(&self, entries: &[Entry]) -> Error {
        let request = |Entry { submission, state }: &Entry| {
            let address = self.provider.destination(&submission.request)?;
            Ok(
                json!({"backend": submission.backend, "address": address, "usage": state.usage, "body": submission.request.body}),
            )
        };
        let unsent = entries.iter().filter(|entry| entry.state.stage == Stage::Ready);
        match unsent.map(request).collect() {
            Ok(requests) => Error::DryRun(requests),
            Err(error) => error,
        }
    }

    /// New entries for those of a job's programs that the `live` ones do not run.
    fn plan(&mut self, journal: &Journal, job: &Job, live: &[Entry]) -> Result<Vec<Entry>, Error> {
        if self.name.is_least_busy()
            && let Some(entry) = live.first()
        {
            self.name.device = CloudBackendName::read(&entry.submission.backend)?.device;
        }
        let limits = journal.limits(&job.run, self.terms.limits)?;
        let seconds_left = limits.most_seconds() - journal.usage(&job.run)?.seconds;
        let name = &self.name.clone();
        let one_job_each = self.one_job_each;
        let remote = self.remote(Duration::MAX)?;
        let earlier = &journal.entries_in(&job.run)?;
        Order { journal, name, remote, seconds_left, earlier, one_job_each }.entries(job, live)
    }

    /// New entries for the first of some jobs that needs any. Their usage covers the later jobs too.
    fn plan_next(&mut self, journal: &Journal, jobs: &[Job]) -> Result<Vec<Entry>, Error> {
        for job in jobs {
            let (ended, live): (Vec<_>, Vec<_>) = self
                .own_entries(journal, &job.key)?
                .into_iter()
                .partition(|entry| entry.state.stage == Stage::Ended);
            if live.is_empty() || !ended.is_empty() {
                return self.plan(journal, job, &live);
            }
        }
        Ok(Vec::new())
    }

    fn approve_with(
        &mut self,
        journal: &Journal,
        jobs: &[Job],
        total: &Usage,
    ) -> Result<(), Error> {
        let new = std::mem::take(&mut self.estimated);
        if let Some(entry) = new.first() {
            let run = &entry.submission.job.run;
            journal.keep_limits(run, self.terms.limits)?;
            allow(journal.limits(run, self.terms.limits)?, &journal.usage(run)?, total)?;
            self.agree(journal, &new, run)?;
        }
        for job in jobs {
            let stored = self.own_entries(journal, &job.key)?;
            for entry in stored.iter().filter(|entry| entry.state.stage == Stage::Ready) {
                self.allow_stored(journal, entry)?;
            }
        }
        Ok(())
    }

    /// Takes up a job that was sent with another journal. It buys nothing.
    fn take_up_lost(&mut self, journal: &Journal, job: &Job) -> Result<(), Error> {
        let mut entries = self.plan(journal, job, &[])?;
        for entry in &mut entries {
            lost::find(&*self.provider, entry)?;
        }
        self.terms
            .user
            .tell("The journal did not know this game, but its job was found by its tag.");
        journal.atomically(|| {
            journal.keep_limits(&job.run, self.terms.limits)?;
            for entry in &entries {
                journal.add(entry)?;
            }
            Ok(())
        })
    }

    /// Plans the programs that no entry runs or has run, and stores the plans if they are allowed.
    fn order(&mut self, journal: &Journal, job: &Job, known: Vec<Entry>) -> Result<(), Error> {
        if job.may_be_sent && !self.terms.dry_run && !journal.knows_run(&job.run)? {
            return self.take_up_lost(journal, job);
        }
        let tags = |entries: &[Entry]| entries.iter().map(|entry| entry.tag().to_owned()).collect();
        let seen: Vec<String> = tags(&known);
        let (ended, live): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|entry| entry.state.stage == Stage::Ended);
        let limits = journal.limits(&job.run, self.terms.limits)?;
        let used = journal.usage(&job.run)?;
        let new = self.plan(journal, job, &live)?;
        let allowed = allow(limits, &used, &order::usage(&new));
        if self.terms.dry_run {
            if let Err(Error::OverLimit(overruns)) = allowed {
                let user = &self.terms.user;
                let passed = Overrun::describe(&overruns, |setting| user.setting_name(setting));
                user.tell(&format!("warning: the job would pass a limit; {passed}"));
            }
            return Err(self.dry_run(&[live, new].concat()));
        }
        journal.keep_limits(&job.run, self.terms.limits)?;
        allowed?;
        self.agree(journal, &new, &job.run)?;
        journal.atomically(|| {
            // While the user thought, another process may have ordered the same job, or others.
            if tags(&self.own_entries(journal, &job.key)?) != seen {
                return Ok(());
            }
            allow(limits, &journal.usage(&job.run)?, &order::usage(&new))?;
            for mut entry in ended {
                journal.update(&mut entry, |state| state.replaced = true)?;
            }
            for entry in &new {
                journal.add(entry)?;
            }
            Ok(())
        })
    }

    /// An end that this process sees is an error. One that was known before it began was reported
    /// then, so the user is now asking for another try.
    fn report_end(&mut self, tracker: &mut Tracker, entries: &[Entry]) -> Result<(), Error> {
        for entry in entries.iter().filter(|entry| entry.state.stage == Stage::Ended) {
            let Some(rejected) = tracker.stop_tracking(entry) else { continue };
            let backend = &entry.submission.backend;
            let ended = format!("job {} on {backend} {}", entry.name(), entry.state.status);
            if !(rejected
                && matches!(self.name.provider, BackendKind::Ionq | BackendKind::Braket)
                && entry.submission.job.programs.len() > 1)
            {
                return Err(Error::Failed(ended));
            }
            // Not every device may take several circuits at once, and these two charge for each anyway.
            self.terms.user.tell(&format!("{ended}. Trying a job for each circuit."));
            self.one_job_each = true;
            self.agreed = false;
        }
        Ok(())
    }

    fn advance_with(&mut self, tracker: &mut Tracker, job: &Job) -> Result<Progress, Error> {
        let mut entries = self.own_entries(&tracker.journal, &job.key)?;
        self.report_end(tracker, &entries)?;
        if entries.is_empty() || entries.iter().any(|entry| entry.state.stage == Stage::Ended) {
            self.order(&tracker.journal, job, entries)?;
            entries = self.own_entries(&tracker.journal, &job.key)?;
        } else if self.terms.dry_run {
            return Err(self.dry_run(&entries));
        }
        let stored = entries.iter().flat_map(|entry| &entry.submission.job.programs);
        if !stored
            .map(ketboard_backends::Program::qasm)
            .eq(job.programs.iter().map(ketboard_backends::Program::qasm))
        {
            let cause = "another process has just sent this job, compiled in its own way; run the command again to take it up";
            return Err(Error::Failed(cause.into()));
        }
        let mut due = Instant::now() + CALIBRATION_LIFETIME;
        for entry in entries.iter_mut().filter(|entry| entry.state.is_open()) {
            let mut agree = |journal: &Journal, entry: &Entry| self.allow_stored(journal, entry);
            due = due.min(tracker.step(entry, &mut agree)?);
            if entry.state.stage == Stage::Ended {
                self.report_end(tracker, std::slice::from_ref(entry))?;
            }
        }
        let left: Vec<&Entry> =
            entries.iter().filter(|entry| entry.state.stage != Stage::Done).collect();
        let Some(first) = left.first() else {
            let results = entries.iter().map(|entry| tracker.journal.results(entry));
            return Ok(Progress::Done(results.collect::<Result<Vec<_>, _>>()?.concat()));
        };
        let job = first.state.id.as_ref().map_or(String::new(), |id| format!(" job {id}"));
        let others = match entries.len() {
            1 => String::new(),
            all => format!(" ({} of {all} jobs done)", all - left.len()),
        };
        Ok(Progress::Waiting {
            status: format!("{}{job}: {}{others}", first.submission.backend, first.state.status),
            elapsed: first.age(),
            pause: due.saturating_duration_since(Instant::now()),
        })
    }
}

impl Backend for PaidBackend {
    fn name(&self) -> &str {
        &self.shown
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(self.name.provider)
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        Ok(self.remote(CALIBRATION_LIFETIME)?.info().device.clone())
    }

    fn is_paid(&self) -> bool {
        true
    }

    fn recall(&mut self, key: &str) -> Result<Option<Job>, Error> {
        self.tracking(|cloud, Tracker { journal, .. }| {
            let entries = cloud.own_entries(journal, key)?;
            if entries.iter().all(|entry| entry.state.stage == Stage::Ended) {
                return Ok(None);
            }
            if !cloud.terms.dry_run {
                journal.keep_limits(&entries[0].submission.job.run, cloud.terms.limits)?;
            }
            let programs =
                entries.iter().flat_map(|entry| entry.submission.job.programs.clone()).collect();
            let mut job = entries[0].submission.job.clone();
            job.programs = programs;
            job.device = journal.calibration_of(&entries[0])?;
            Ok(Some(job))
        })
    }

    fn estimate(&mut self, jobs: &[Job]) -> Result<Usage, Error> {
        self.estimated = self.tracking(|cloud, tracker| cloud.plan_next(&tracker.journal, jobs))?;
        Ok(order::usage(&self.estimated))
    }

    fn allowance(&mut self) -> Option<f64> {
        self.remote(Duration::MAX).ok()?.allowance()
    }

    fn approve(&mut self, jobs: &[Job], total: &Usage) -> Result<(), Error> {
        if self.terms.dry_run {
            return Ok(());
        }
        self.tracking(|cloud, tracker| cloud.approve_with(&tracker.journal, jobs, total))
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        self.tracking(|cloud, tracker| cloud.advance_with(tracker, job))
    }

    fn abandon(&mut self, key: &str) {
        let user = self.terms.user.clone();
        let left = self.tracking(|cloud, tracker| {
            let entries = cloud.own_entries(&tracker.journal, key)?;
            for mut entry in entries.into_iter().filter(|entry| entry.state.is_open()) {
                tracker.stop_tracking(&entry);
                match tracker.cancel(&mut entry) {
                    Ok(()) => {
                        user.tell(&format!("Job {} is {}.", entry.name(), entry.state.status))
                    }
                    Err(error) => user.tell(&format!("warning: {error}")),
                }
            }
            Ok(())
        });
        if let Err(error) = left {
            user.tell(&format!("warning: {error}"));
        }
    }
}
