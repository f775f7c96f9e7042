//! Lists the journal's jobs, and fetches, cancels, adopts or forgets them.

use ketboard_backends::{Program, Shots, Terms, Usage, User};
use ketboard_cloud::{
    Tracker,
    journal::{self, Entry, Journal, Stage},
};
use serde::Serialize;

use crate::error::{Error, Result, refuse};

/// A job, as the journal last heard of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JobSummary {
    /// The provider's name for it.
    pub id: Option<String>,
    /// Our own name for it.
    pub tag: String,
    /// The key of the request that it is a part of.
    pub key: String,
    /// The game or command whose limits it counts against.
    pub run: String,
    /// What runs it.
    pub backend: String,
    /// What it is for.
    pub title: String,
    /// When it was planned, in RFC 3339.
    pub created: String,
    stage: Stage,
    /// The provider's last word on it.
    pub status: String,
    /// What it has used, or is expected to.
    pub usage: Usage,
    /// Whether the provider has reported that.
    pub billed: bool,
    /// Whether it may yet give results that are not stored.
    #[serde(skip)]
    pub is_open: bool,
}

impl JobSummary {
    fn of(entry: &Entry) -> Self {
        let Entry { submission, state } = entry;
        Self {
            id: state.id.clone(),
            tag: entry.tag().to_owned(),
            key: submission.job.key.clone(),
            run: submission.job.run.clone(),
            backend: submission.backend.clone(),
            title: submission.job.title.clone(),
            created: journal::date(submission.created),
            stage: state.stage,
            status: state.status.clone(),
            usage: state.usage.clone(),
            billed: state.billed,
            is_open: state.is_open(),
        }
    }

    /// Whether it counts towards what has been used. One that was never sent does not.
    pub fn has_used_anything(&self) -> bool {
        self.stage != Stage::Ready && self.usage.jobs > 0
    }

    /// The provider's name for it or, until it has one, ours.
    pub fn name(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.tag)
    }
}

fn warn_of_damage(journal: &Journal, user: &dyn User) -> Result {
    for damaged in journal.damaged()? {
        user.tell(&format!("warning: {damaged}"));
    }
    Ok(())
}

/// Every job that can be read, the oldest first. No provider is asked.
pub fn list_jobs(user: &dyn User) -> Result<Vec<JobSummary>> {
    let Some(journal) = Journal::existing()? else { return Ok(Vec::new()) };
    warn_of_damage(&journal, user)?;
    Ok(journal.entries()?.iter().map(JobSummary::of).collect())
}

/// What to do with some jobs.
pub enum JobAction {
    /// Ask after them, and store any results.
    Fetch,
    /// Cancel them.
    Cancel,
    /// Note that a job in doubt did arrive, under this id.
    Adopt(String),
    /// Give them up without asking their provider.
    Forget,
}

/// A job, with any results.
pub struct JobResults {
    /// The job.
    pub summary: JobSummary,
    /// Each program that has been run, with its shots.
    pub circuits: Vec<(Program, Shots)>,
}

/// What became of some jobs.
pub struct Handled {
    /// All of them, as they are now.
    pub jobs: Vec<JobResults>,
    /// One provider's trouble does not keep the other jobs from being seen to.
    pub failures: Vec<Error>,
}

/// Acts on the named jobs, or with no names on all that are open.
pub fn handle_jobs(names: &[String], action: &JobAction, terms: &Terms) -> Result<Handled> {
    let Some(journal) = Journal::existing()? else { return refuse("the journal holds no jobs") };
    let mut handled = Handled { jobs: Vec::new(), failures: Vec::new() };
    if let (JobAction::Forget, [name]) = (action, names)
        && let Some(damaged) = journal.damaged()?.iter().find(|own| own.tag == name.trim())
    {
        journal.forget_damaged(damaged)?;
        terms.user.tell(&format!("Job {} is given up.", damaged.tag));
        return Ok(handled);
    }
    warn_of_damage(&journal, &*terms.user)?;
    let entries: Vec<Entry> = if names.is_empty() {
        journal.entries()?.into_iter().filter(|entry| entry.state.is_open()).collect()
    } else {
        names.iter().map(|name| journal.entry_named(name)).collect::<Result<_, _>>()?
    };
    let act = |entry: &mut Entry| match action {
        JobAction::Fetch => Tracker::of(entry, terms)?.refresh(entry),
        JobAction::Cancel => Tracker::of(entry, terms)?.cancel(entry),
        JobAction::Adopt(id) => Tracker::of(entry, terms)?.adopt(entry, id.trim()),
        JobAction::Forget => journal.forget(entry),
    };
    for mut entry in entries {
        if entry.state.stage != Stage::Done
            && let Err(error) = act(&mut entry)
        {
            handled.failures.push(error.into());
        }
        let programs = entry.submission.job.programs.iter().cloned();
        let results = journal.results(&entry).unwrap_or_else(|error| {
            handled.failures.push(error.into());
            Vec::new()
        });
        let circuits = programs.zip(results).collect();
        handled.jobs.push(JobResults { summary: JobSummary::of(&entry), circuits });
    }
    Ok(handled)
}
