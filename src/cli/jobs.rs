//! `ketboard jobs`

use std::collections::BTreeMap;

use ketboard_backends::{Usage, rounded};
use ketboard_circuits::Bits;
use ketboard_support::{
    format::{headed, text_table},
    text::{counted, plain, quote},
};
use ketboard_workflows::{
    Result,
    accounts::{Handled, JobAction, JobResults, JobSummary, handle_jobs, list_jobs},
    refuse,
};
use serde_json::{Value, json};

use super::{
    output::{Output, bold, complain},
    paying, remedies,
};

/// The jobs in a list, unless all are asked for.
const LATEST: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List every job, and not only the latest and the open ones
    #[arg(long)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the jobs and total their usage, without asking any provider
    List {
        /// Every job, and not only the latest and the open ones
        #[arg(long)]
        all: bool,
    },
    /// Ask after jobs, store their results and print them [default: all that are open]
    Fetch { jobs: Vec<String> },
    /// Cancel jobs
    Cancel {
        jobs: Vec<String>,
        /// Cancel every job that is open
        #[arg(long, conflicts_with = "jobs")]
        all: bool,
    },
    /// Say that a job in doubt did arrive, under this id
    Adopt { job: String, id: String },
    /// Give up a job without asking its provider, so that a resume sends a new one
    Forget { job: String },
}

pub fn run(args: Args, out: Output) -> Result {
    let (names, action) = match args.action.unwrap_or(Action::List { all: false }) {
        Action::List { all } => {
            return list(&list_jobs(&*paying::unpaid().user)?, all || args.all, out);
        }
        Action::Fetch { jobs } => (jobs, JobAction::Fetch),
        Action::Cancel { jobs, all: false } if jobs.is_empty() => {
            return refuse("name the jobs to cancel, or give --all");
        }
        Action::Cancel { jobs, .. } => (jobs, JobAction::Cancel),
        Action::Adopt { job, id } => (vec![job], JobAction::Adopt(id)),
        Action::Forget { job } => (vec![job], JobAction::Forget),
    };
    let Handled { jobs, mut failures } = handle_jobs(&names, &action, &paying::unpaid())?;
    let last = failures.pop();
    for failure in failures {
        complain(remedies::worded(failure));
    }
    if out.json {
        out.print_json(&json!({"jobs": jobs.iter().map(results_json).collect::<Value>()}))?;
    } else if names.is_empty() && jobs.is_empty() {
        out.say("No job is open.")?;
    } else if !jobs.is_empty() {
        out.say(jobs.iter().map(results_text).collect::<String>().trim_end())?;
    }
    last.map_or(Ok(()), Err)
}

/// Shots, seconds and cost. A `~` marks an estimate.
fn usage_cells(usage: &Usage, billed: bool) -> [String; 3] {
    let mark = if billed { "" } else { "~" };
    let marked =
        |amount: Option<String>| amount.map_or("-".into(), |amount| format!("{mark}{amount}"));
    let seconds = (usage.seconds > 0.0).then(|| rounded(usage.seconds).to_string());
    [usage.shots.to_string(), marked(seconds), marked(usage.price())]
}

fn total(jobs: &[&JobSummary]) -> Usage {
    jobs.iter().filter(|job| job.has_used_anything()).map(|job| &job.usage).sum()
}

fn job_row(job: &JobSummary) -> Vec<String> {
    // A Braket ARN is long, and its last part names it as well.
    let name = job.name().rsplit('/').next().unwrap_or_default();
    let backend = job.backend.split_once("::device/").map_or(&*job.backend, |(_, device)| device);
    let status = job.status.split([',', ':']).next().unwrap_or_default();
    let created = job.created[..16].replace('T', " ");
    let mut row = [name, &created, backend, &job.title, status].map(quote).to_vec();
    row.extend(usage_cells(&job.usage, job.billed));
    row
}

fn total_row(backend: &str, jobs: &[&JobSummary]) -> Vec<String> {
    let usage = total(jobs);
    let mut row = vec![plain(backend), usage.jobs.to_string()];
    row.extend(usage_cells(&usage, jobs.iter().all(|job| job.billed || !job.has_used_anything())));
    row
}

fn list(jobs: &[JobSummary], all: bool, out: Output) -> Result {
    let every_job: Vec<&JobSummary> = jobs.iter().collect();
    let mut by_backend = BTreeMap::<&str, Vec<&JobSummary>>::new();
    for job in jobs {
        by_backend.entry(&job.backend).or_default().push(job);
    }
    if out.json {
        let totals: BTreeMap<_, _> =
            by_backend.iter().map(|(backend, own)| (backend, total(own))).collect();
        return out
            .print_json(&json!({"jobs": jobs, "backends": totals, "total": total(&every_job)}));
    }
    if jobs.is_empty() {
        return out.say("The journal holds no jobs.");
    }
    let is_shown =
        |(index, job): &(usize, &JobSummary)| all || job.is_open || index + LATEST >= jobs.len();
    let rows: Vec<_> =
        jobs.iter().enumerate().filter(is_shown).map(|(_, job)| job_row(job)).collect();
    let hidden = match jobs.len() - rows.len() {
        0 => String::new(),
        count => format!("  and {} before these, which --all lists\n", counted(count, "job")),
    };
    let mut totals: Vec<_> =
        by_backend.iter().map(|(backend, own)| total_row(backend, own)).collect();
    totals.push(total_row("all", &every_job));
    let header = ["job", "created (UTC)", "backend", "for", "status", "shots", "seconds", "cost"];
    out.say(format!(
        "{}{hidden}\n{}\n{}\nA ~ marks an estimate. The provider's own bill is what counts.",
        text_table("<<<<<>>>", headed(&header, rows)),
        bold("Usage"),
        text_table("<>>>>", headed(&["backend", "jobs", "shots", "seconds", "cost"], totals))
    ))
}

fn results_json(JobResults { summary, circuits }: &JobResults) -> Value {
    let circuits = circuits.iter().map(|(program, shots)| {
        let outcomes = program.decoder().map(|decoder| &decoder.outcomes);
        json!({"qasm": program.qasm(), "outcomes": outcomes, "counts": shots.counts()})
    });
    let mut fields = json!(summary);
    fields["circuits"] = circuits.collect();
    fields
}

/// A job with any results, and what its bitstrings mean.
fn results_text(JobResults { summary: job, circuits }: &JobResults) -> String {
    let name = bold(plain(job.name()));
    let mut text =
        format!("{name} on {}, {}: {}\n", job.backend, plain(&job.title), plain(&job.status));
    for (program, shots) in circuits {
        let meaning =
            |bits: &Bits| match program.decoder().map(|decoder| decoder.outcomes.get(bits)) {
                Some(Some(name)) => plain(&format!("@{name}")),
                Some(None) => "invalid".into(),
                None => String::new(),
            };
        let row = |(bits, count): (Bits, usize)| {
            vec![bits.to_string(), count.to_string(), meaning(&bits)]
        };
        text += &format!("{}\n", text_table("<><", shots.counts().into_iter().map(row)));
    }
    text
}
