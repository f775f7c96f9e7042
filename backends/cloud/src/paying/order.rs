//! Packs a job's programs into as few of the provider's jobs as it allows, and prices them.

use ketboard_backends::{Error, Job, Limits, Source, Usage, User, rounded};
use ketboard_support::text::counted;
use uuid::Uuid;

use crate::{
    journal::{self, Entry, State, Submission},
    protocol::{
        name::MachineName,
        provider::{Facts, Machine, Price},
    },
};

pub struct Order<'a> {
    pub name: &'a MachineName,
    pub machine: &'a dyn Machine,
    /// The processor time that the run has left.
    pub seconds_left: f64,
    /// The run's earlier entries.
    pub earlier: &'a [Entry],
    /// Whether each program is to be a job of its own.
    pub singly: bool,
}

impl Order<'_> {
    /// The shots to ask for, unless the machine cannot run the job.
    fn shots(&self, job: &Job) -> Result<usize, Error> {
        let (name, Facts { device, is_ideal, shots, most_executions, .. }) =
            (self.name, self.machine.facts());
        let (asked, most) = (job.shots.max(*shots.start()), *shots.end().min(most_executions));
        let fits = |program: &ketboard_backends::Program| {
            device.as_ref().is_none_or(|device| device.fits(program.circuit()))
        };
        let cause = match asked {
            _ if *is_ideal && job.decides => {
                return Err(Error::Declined(format!(
                    "{name} gives only ideal probabilities, and a game needs real shots; add a noise model, as in `{name},noise=forte-1`"
                )));
            }
            _ if !job.programs.iter().all(fits) => {
                "cannot run this program as it was compiled".to_owned()
            }
            // Play can make do with fewer.
            _ if asked <= most || job.decides && most > 0 => return Ok(asked.min(most)),
            _ => format!("takes at most {most} shots of a circuit, not {asked}"),
        };
        Err(Error::Refused(format!("{name} {cause}")))
    }

    /// Entries for those of a job's programs that the `standing` ones do not run.
    pub fn entries(&self, job: &Job, standing: &[Entry]) -> Result<Vec<Entry>, Error> {
        let (facts, shots) = (self.machine.facts(), self.shots(job)?);
        let most = facts.most_programs.min(facts.most_executions / shots.max(1));
        let is_run = |index: &usize| {
            let mut plans = standing.iter().map(|entry| &entry.plan);
            plans.any(|plan| (plan.first..plan.first + plan.job.programs.len()).contains(index))
        };
        let missing: Vec<usize> = (0..job.programs.len()).filter(|index| !is_run(index)).collect();
        let batches: Vec<&[usize]> = missing
            .chunk_by(|a, b| a + 1 == *b)
            .flat_map(|row| row.chunks(if self.singly { 1 } else { most.max(1) }))
            .collect();
        let mut backend = self.name.clone();
        backend.machine.clone_from(&facts.name);
        let entry = |batch: &&[usize]| {
            let programs = batch.iter().map(|&index| job.programs[index].clone()).collect();
            let mut job = job.clone();
            job.programs = programs;
            job.shots = shots;
            job.seed = job.seed.wrapping_add(batch[0] as u64);
            let most_seconds = self.seconds_left * batch.len() as f64 / missing.len() as f64;
            let request = self.machine.request(Uuid::new_v4().to_string(), &job, most_seconds)?;
            let Price { seconds, cost } = self.machine.estimate(&job);
            let mut usage = Usage {
                jobs: 1,
                shots: (shots as u64).saturating_mul(batch.len() as u64),
                seconds: seconds.unwrap_or_default(),
                cost: cost.into_iter().map(|(amount, unit)| (unit, amount)).collect(),
            };
            // A price that has gone missing is taken to be no lower than the last one known.
            let is_priced = |entry: &&Entry| {
                entry.plan.backend == backend.to_string()
                    && entry.state.usage.cost.values().any(|&amount| amount > 0.0)
            };
            if let Some(last) =
                self.earlier.iter().rfind(is_priced).filter(|_| usage.cost.is_empty())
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
            source.origin = facts.origin;
            source.backend = Some(backend.to_string());
            source.recompiled = facts.recompiles;
            let (first, created, backend) = (batch[0], journal::now(), backend.to_string());
            Ok(Entry {
                plan: Submission { job, first, backend, source, request, created },
                state: State::ready(usage),
            })
        };
        batches.iter().map(entry).collect()
    }
}

/// What some entries use, with the jobs that are to follow them.
pub fn usage(entries: &[Entry]) -> Usage {
    entries
        .iter()
        .flat_map(|entry| std::iter::repeat_n(&entry.state.usage, 1 + entry.plan.job.following))
        .sum()
}

/// What a user is shown before agreeing to some entries, in a run that has `used` so much.
pub fn quote(
    entries: &[Entry],
    machine: Option<&dyn Machine>,
    limits: Limits,
    used: &Usage,
    user: &dyn User,
) -> Vec<(&'static str, String)> {
    let Some(Submission { backend, job, source, .. }) = entries.first().map(|entry| &entry.plan)
    else {
        return Vec::new();
    };
    let (usage, programs) =
        (usage(entries), entries.iter().map(|entry| entry.plan.job.programs.len()).sum());
    let [max_cost, max_seconds] = ["max_cost", "max_seconds"].map(|name| user.setting_name(name));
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
    let (shots, circuits, jobs) = (
        counted(job.shots, "shot"),
        counted(programs, "circuit"),
        counted(usage.jobs as usize, "job"),
    );
    let times = if job.following > 0 {
        format!(", {} times over", job.following + 1)
    } else {
        String::new()
    };
    let mut rows = vec![("device", backend.clone())];
    rows.extend(machine.map(Machine::standing).unwrap_or_default());
    rows.extend([
        ("sending", format!("{shots} of {circuits}{times}, in {jobs}")),
        ("price", price),
    ]);
    rows.extend(source.recompiled.then(|| {
        ("note", "it will be recompiled, which may cancel a merge against its split".into())
    }));
    rows.push(("limits", limits.describe(used)));
    rows
}
