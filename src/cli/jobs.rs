//! `ketboard jobs`

use std::collections::BTreeMap;

use ketboard_backends::{
    Usage,
    cloud::Tracker,
    journal::{self, Entry, Journal, Stage},
    rounded,
};
use ketboard_circuits::text::{counted, plain, quote};
use serde_json::{Value, json};

use super::{
    output::{Output, bold, complain},
    paying,
};
use crate::{
    error::{Error, Result, refuse},
    format::table,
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
    let Some(journal) = Journal::existing()? else {
        return match args.action {
            None | Some(Action::List { .. }) => list(&[], true, out),
            _ => refuse("the journal holds no jobs"),
        };
    };
    let named = |names: &[String]| match names {
        [] => Ok(journal.entries()?.into_iter().filter(|entry| entry.state.is_open()).collect()),
        names => names.iter().map(|name| journal.entry_named(name)).collect::<Result<Vec<_>, _>>(),
    };
    let tracker = |entry: &Entry| Tracker::of(entry, &paying::unpaid());
    let each = |names: &[String],
                work: &dyn Fn(&mut Entry) -> Result<(), ketboard_backends::Error>| {
        // One provider's trouble must not keep the other jobs from being seen to.
        let (mut entries, mut failure) = (named(names)?, None);
        for entry in entries.iter_mut().filter(|entry| entry.state.stage != Stage::Done) {
            if let Err(error) = work(entry) {
                failure.replace(Error::from(error)).into_iter().for_each(complain);
            }
        }
        describe(&journal, &entries, out)?;
        failure.map_or(Ok(()), Err)
    };
    match args.action.unwrap_or(Action::List { all: false }) {
        Action::List { all } => list(&journal.entries()?, all || args.all, out),
        Action::Fetch { jobs } => each(&jobs, &|entry| tracker(entry)?.refresh(entry)),
        Action::Cancel { jobs, all: false } if jobs.is_empty() => {
            refuse("name the jobs to cancel, or give --all")
        }
        Action::Cancel { jobs, .. } => each(&jobs, &|entry| tracker(entry)?.cancel(entry)),
        Action::Adopt { job, id } => each(&[job], &|entry| tracker(entry)?.adopt(entry, id.trim())),
        Action::Forget { job } => each(&[job], &|entry| journal.forget(entry)),
    }
}

fn summary(entry @ Entry { plan, state }: &Entry) -> Value {
    json!({
        "id": state.id, "tag": entry.tag(), "key": plan.job.key, "run": plan.job.run, "backend": plan.backend,
        "title": plan.job.title, "created": journal::date(plan.created), "stage": state.stage,
        "status": state.status, "usage": state.usage, "billed": state.billed,
    })
}

/// Shots, seconds and cost. A `~` marks an estimate.
fn cells(usage: &Usage, billed: bool) -> [String; 3] {
    let mark = if billed { "" } else { "~" };
    let seconds = (usage.seconds > 0.0).then(|| rounded(usage.seconds).to_string());
    let [seconds, cost] = [seconds, usage.price()]
        .map(|amount| amount.map_or("-".into(), |amount| format!("{mark}{amount}")));
    [usage.shots.to_string(), seconds, cost]
}

fn list(entries: &[Entry], all: bool, out: Output) -> Result {
    let mut groups = BTreeMap::<&str, Vec<&Entry>>::new();
    entries.iter().for_each(|entry| groups.entry(&entry.plan.backend).or_default().push(entry));
    let total = |entries: &[&Entry]| entries.iter().map(|entry| &entry.state.usage).sum::<Usage>();
    let everything: Vec<&Entry> = entries.iter().collect();
    if out.json {
        let totals: BTreeMap<_, _> =
            groups.iter().map(|(backend, own)| (backend, total(own))).collect();
        let jobs: Vec<Value> = entries.iter().map(summary).collect();
        return out
            .print_json(&json!({"jobs": jobs, "backends": totals, "total": total(&everything)}));
    }
    if entries.is_empty() {
        return out.say("The journal holds no jobs.");
    }
    let is_shown = |(index, entry): &(usize, &Entry)| {
        all || entry.state.is_open() || index + LATEST >= entries.len()
    };
    let row = |(_, entry): (usize, &Entry)| {
        // A Braket task's ARN is long, and its last part names it as well.
        let name = entry.name().rsplit('/').next().unwrap_or_default();
        let status = entry.state.status.split([',', ':']).next().unwrap_or_default();
        let texts = [
            name,
            &journal::date(entry.plan.created)[..16].replace('T', " "),
            short(&entry.plan.backend),
            &entry.plan.job.title,
            status,
        ];
        texts
            .map(quote)
            .into_iter()
            .chain(cells(&entry.state.usage, entry.state.billed))
            .collect::<Vec<_>>()
    };
    let header = |names: &[&str]| {
        names.iter().chain(&["shots", "seconds", "cost"]).map(ToString::to_string).collect()
    };
    let rows: Vec<_> = entries.iter().enumerate().filter(is_shown).map(row).collect();
    let hidden = match entries.len() - rows.len() {
        0 => String::new(),
        count => format!("  and {} before these, which --all lists\n", counted(count, "job")),
    };
    let totals = groups
        .iter()
        .map(|(backend, own)| (*backend, own))
        .chain([("all", &everything)])
        .map(|(backend, own)| {
            let billed = own.iter().all(|entry| entry.state.billed || entry.state.usage.jobs == 0);
            [plain(backend), total(own).jobs.to_string()]
                .into_iter()
                .chain(cells(&total(own), billed))
                .collect()
        });
    out.say(format!(
        "{}{hidden}\n{}\n{}\nA ~ marks an estimate. The provider's own bill is what counts.",
        table(
            "<<<<<>>>",
            [header(&["job", "created (UTC)", "backend", "for", "status"])].into_iter().chain(rows)
        ),
        bold("Usage"),
        table("<>>>>", [header(&["backend", "jobs"])].into_iter().chain(totals))
    ))
}

fn short(backend: &str) -> &str {
    backend.split_once("::device/").map_or(backend, |(_, device)| device)
}

/// Each job with any results, and what its bitstrings mean.
fn describe(journal: &Journal, entries: &[Entry], out: Output) -> Result {
    let (mut jobs, mut text) = (Vec::new(), String::new());
    for entry @ Entry { plan, state } in entries {
        text += &format!(
            "{} on {}, {}: {}\n",
            bold(plain(entry.name())),
            plan.backend,
            plain(&plan.job.title),
            plain(&state.status)
        );
        let mut circuits = Vec::new();
        for (program, shots) in plan.job.programs.iter().zip(journal.results(entry)?) {
            let (counts, outcomes) =
                (shots.counts(), program.decoder().map(|decoder| &decoder.outcomes));
            let meaning = |bits| {
                outcomes.map_or(String::new(), |all| {
                    all.get(bits).map_or("invalid".into(), |name| format!("@{name}"))
                })
            };
            let rows = counts.iter().map(|(bits, count)| {
                vec![bits.to_string(), count.to_string(), plain(&meaning(bits))]
            });
            text += &format!("{}\n", table("<><", rows));
            circuits.push(json!({"qasm": program.qasm(), "outcomes": outcomes, "counts": counts}));
        }
        jobs.push(summary(entry));
        jobs.last_mut().into_iter().for_each(|job| job["circuits"] = json!(circuits));
    }
    match out.json {
        true => out.print_json(&json!({ "jobs": jobs })),
        false if entries.is_empty() => out.say("No job is open."),
        false => out.say(text.trim_end()),
    }
}
