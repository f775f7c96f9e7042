//! Packs a job's programs into as few of the provider's jobs as it allows, and prices them.

use ketboard_backends::{Error, Job, Limits, Origin, Program, Source, Usage, User, rounded};
use ketboard_support::text::counted;
use uuid::Uuid;

use crate::{
    journal::{self, Entry, Journal, State, Submission},
    protocol::{
        name::CloudBackendName,
        provider::{DeviceInfo, Price, RemoteDevice},
    },
};

pub struct Order<'a> {
    pub journal: &'a Journal,
    pub name: &'a CloudBackendName,
    pub remote: &'a dyn RemoteDevice,
    /// The processor time that the run has left.
    pub seconds_left: f64,
    /// The run's earlier entries.
    pub earlier: &'a [Entry],
    /// Whether each program is to be a job of its own.
    pub one_job_each: bool,
}

impl Order<'_> {
    /// The shots to ask for, unless the device cannot run the job.
    fn shots(&self, job: &Job) -> Result<usize, Error> {
        let name = self.name;
        let DeviceInfo { device, is_ideal, shots, most_executions, .. } = self.remote.info();
        if *is_ideal && job.decides {
            return Err(Error::Declined(format!(
                "{name} gives only ideal probabilities, and a game needs real shots; add a noise model, as in `{name},noise=forte-1`"
            )));
        }
        if self.remote.info().origin == Origin::Mock && job.decides {
            return Err(Error::Declined(format!(
                "{name} is a mock device whose bits are random, and a game needs real shots"
            )));
        }
        if let Some(device) = device
            && !job.programs.iter().all(|program| device.fits(program.circuit()))
        {
            return Err(Error::Refused(format!(
                "{name} cannot run this program as it was compiled"
            )));
        }
        let asked = job.shots.max(*shots.start());
        let most = *shots.end().min(most_executions);
        // Play can make do with fewer.
        if asked <= most || job.decides && most > 0 {
            return Ok(asked.min(most));
        }
        Err(Error::Refused(format!("{name} takes at most {most} shots of a circuit, not {asked}")))
    }

    /// The first try at a game's move has a tag that can be worked out again without the journal.
    fn tag(&self, job: &Job, backend: &CloudBackendName, first: usize) -> Result<String, Error> {
        let programs: String = job.programs.iter().map(Program::qasm).collect();
        let all = format!("{} {backend} {first} {} {programs}", job.key, job.shots);
        let derived = Uuid::new_v5(&Uuid::nil(), all.as_bytes()).to_string();
        if !job.subject.is_empty() && !self.journal.has_tag(&derived)? {
            return Ok(derived);
        }
        Ok(Uuid::new_v4().to_string())
    }

    /// Entries for those of a job's programs that the `live` ones do not run.
    pub fn entries(&self, job: &Job, live: &[Entry]) -> Result<Vec<Entry>, Error> {
        let info = self.remote.info();
        let shots = self.shots(job)?;
        let most = info.most_programs.min(info.most_executions / shots.max(1));
        let is_run = |index: &usize| {
            let mut submissions = live.iter().map(|entry| &entry.submission);
            submissions.any(|submission| {
                (submission.first..submission.first + submission.job.programs.len()).contains(index)
            })
        };
        let missing: Vec<usize> = (0..job.programs.len()).filter(|index| !is_run(index)).collect();
        let batches: Vec<&[usize]> = missing
            .chunk_by(|a, b| a + 1 == *b)
            .flat_map(|row| row.chunks(if self.one_job_each { 1 } else { most.max(1) }))
            .collect();
        let mut backend = self.name.clone();
        backend.device.clone_from(&info.name);
        let priced = |batch: &[usize]| {
            let programs = batch.iter().map(|&index| job.programs[index].clone()).collect();
            let mut job = job.clone();
            job.programs = programs;
            job.shots = shots;
            job.seed = job.seed.wrapping_add(batch[0] as u64);
            let is_free = info.origin == Origin::Mock;
            let price = if is_free { Price::free() } else { self.remote.estimate(&job) };
            (batch[0], job, price)
        };
        let parts: Vec<(usize, Job, Price)> = batches.into_iter().map(priced).collect();
        let all_seconds: f64 = parts.iter().filter_map(|(.., price)| price.seconds).sum();
        let entry = |(first, job, Price { seconds, cost }): (usize, Job, Price)| {
            let circuits = job.programs.len();
            // Shared out by need, the time that is left is enough for each if it is for all.
            let most_seconds = match seconds {
                Some(seconds) if seconds > 0.0 => self.seconds_left * seconds / all_seconds,
                _ => self.seconds_left * circuits as f64 / missing.len() as f64,
            };
            let tag = self.tag(&job, &backend, first)?;
            let request = self.remote.request(tag, &job, most_seconds)?;
            let mut usage = Usage {
                jobs: 1,
                shots: (shots as u64).saturating_mul(circuits as u64),
                seconds: seconds.unwrap_or_default(),
                cost: cost.into_iter().map(|(amount, unit)| (unit, amount)).collect(),
            };
            // A price that has gone missing is taken to be no lower than the last one known.
            let is_priced = |entry: &&Entry| {
                entry.submission.backend == backend.to_string()
                    && entry.state.usage.cost.values().any(|&amount| amount > 0.0)
            };
            if usage.cost.is_empty()
                && let Some(last) = self.earlier.iter().rfind(is_priced)
            {
                let times = (usage.shots as f64 / last.state.usage.shots.max(1) as f64).max(1.0);
                usage.cost = last
                    .state
                    .usage
                    .cost
                    .iter()
                    .map(|(unit, amount)| (unit.clone(), amount * times))
                    .collect();
            }
            let mut source = Source::default();
            source.origin = info.origin;
            source.backend = Some(backend.to_string());
            source.recompiled = info.recompiles;
            Ok(Entry {
                submission: Submission {
                    job,
                    first,
                    backend: backend.to_string(),
                    source,
                    request,
                    created: journal::now(),
                },
                state: State::ready(usage),
            })
        };
        parts.into_iter().map(entry).collect()
    }
}

/// What some entries use, with the jobs that are to follow them.
pub fn usage(entries: &[Entry]) -> Usage {
    entries
        .iter()
        .flat_map(|entry| {
            std::iter::repeat_n(&entry.state.usage, 1 + entry.submission.job.following)
        })
        .sum()
}

/// What a user is shown before agreeing to some entries, in a run that has `used` so much.
pub fn quote(
    entries: &[Entry],
    remote: Option<&dyn RemoteDevice>,
    limits: Limits,
    used: &Usage,
    user: &dyn User,
) -> Vec<(&'static str, String)> {
    let Some(Submission { backend, job, source, .. }) =
        entries.first().map(|entry| &entry.submission)
    else {
        return Vec::new();
    };
    let usage = usage(entries);
    let programs = entries.iter().map(|entry| entry.submission.job.programs.len()).sum();
    let max_cost = user.setting_name("max_cost");
    let max_seconds = user.setting_name("max_seconds");
    let price = match (usage.price(), usage.seconds) {
        (Some(price), _) => format!("about {price}"),
        (None, 0.0) => {
            format!("unknown. Warning: the provider gives none, so {max_cost} cannot hold it")
        }
        (None, seconds) => format!(
            "about {} s of processor time. Warning: {max_seconds} holds that, but {max_cost} cannot",
            rounded(seconds)
        ),
    };
    let shots = counted(job.shots, "shot");
    let circuits = counted(programs, "circuit");
    let jobs = counted(usage.jobs as usize, "job");
    let times = if job.following > 0 {
        format!(", {} times over", job.following + 1)
    } else {
        String::new()
    };
    let mut rows = vec![("device", backend.clone())];
    if let Some(remote) = remote {
        rows.extend(remote.quote_rows());
    }
    rows.push(("sending", format!("{shots} of {circuits}{times}, in {jobs}")));
    rows.push(("price", price));
    if source.origin == Origin::Mock {
        rows.push(("note", "a mock device only checks the job, and its bits are random".into()));
    }
    if source.recompiled {
        let note = "it will be recompiled, which may cancel a merge against its split";
        rows.push(("note", note.into()));
    }
    rows.extend(job.warnings.iter().map(|warning| ("warning", warning.clone())));
    if let Some(forecast) = &job.forecast {
        rows.push(("whole game", forecast.summary()));
        let over_limits = forecast.limit_warning(limits, used, |name| user.setting_name(name));
        let allowance = remote.and_then(RemoteDevice::allowance);
        let over_allowance = allowance.and_then(|seconds| forecast.allowance_warning(seconds));
        rows.extend(over_limits.into_iter().chain(over_allowance).map(|own| ("warning", own)));
    }
    rows.push(("limits", limits.describe(used)));
    rows
}

/// The row of a quote that names an open job which the user may be about to buy again.
pub fn duplicate_row(other: &Entry) -> (&'static str, String) {
    let name = other.name();
    let title = &other.submission.job.title;
    let date = journal::date(other.submission.created);
    let warning = format!(
        "job {name} ({title}, {date}) looks like the same job, and is still open. To take it up instead, go on where it began: in the same folder, or with the same saved game. `ketboard jobs fetch {name}` gets its shots"
    );
    ("duplicate", warning)
}
