//! The flags that set the terms on which backends are used.

use std::time::Duration;

use ketboard_backends::{BackendName, BitOrder, Limits, Terms, User};
use ketboard_support::format::duration;
use ketboard_workflows::{Result, backends::BackendChain, refuse};

use super::{
    person::{Absent, Person},
    position::backend_name,
};

/// Consent, and its limits.
#[derive(clap::Args)]
#[command(next_help_heading = "Paid backends")]
pub struct Budget {
    /// Agree to paid jobs, within the limits, without being asked
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Paid backends")]
pub struct LimitArgs {
    /// The most jobs for one game or command, over all its resumes [default: 50]
    #[arg(long, value_name = "N")]
    max_jobs: Option<u64>,
    /// Likewise shots [default: 100000]
    #[arg(long, value_name = "N")]
    max_shots: Option<u64>,
    /// Likewise processor seconds, which IBM bills [default: 180]
    #[arg(long, value_name = "S", value_parser = amount)]
    max_seconds: Option<f64>,
    /// Likewise money, in US dollars [default: 50]
    #[arg(long, value_name = "USD", value_parser = amount)]
    max_cost: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Paid backends")]
pub struct Paying {
    #[command(flatten)]
    budget: Budget,
    /// Print the first requests that would be sent, and stop there
    #[arg(long)]
    dry_run: bool,
    /// Stop waiting for a job after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    max_wait: Option<Duration>,
    /// Where bit 0 is: left for Braket, Cirq and PennyLane, or right for Qiskit [default: right]
    #[arg(long, value_name = "left|right", help_heading = "Counts from elsewhere")]
    bit_order: Option<BitOrder>,
}

/// [`Paying`], for commands that use one backend at a time.
#[derive(clap::Args)]
pub struct PayingOrLeaving {
    #[command(flatten)]
    pub paying: Paying,
    /// After --max-wait, or when a bank has no shot, cancel and measure on this backend
    #[arg(long, value_name = "BACKEND", help_heading = "Paid backends")]
    fallback: Option<String>,
}

fn amount(text: &str) -> Result<f64, String> {
    let amount = text.trim().trim_start_matches('$').parse().ok();
    amount.filter(|amount| (0.0..1e15).contains(amount)).ok_or("give a number from 0 up".into())
}

/// The terms for a command that only looks things up.
pub fn unpaid() -> Terms {
    Terms::of(Person { yes: false })
}

impl LimitArgs {
    pub fn terms_of(&self, user: impl User + 'static) -> Terms {
        let mut terms = Terms::of(user);
        terms.limits.jobs = self.max_jobs;
        terms.limits.shots = self.max_shots;
        terms.limits.seconds = self.max_seconds;
        terms.limits.cost = self.max_cost;
        terms
    }
}

impl Budget {
    fn terms(&self) -> Terms {
        self.limits.terms_of(Person { yes: self.yes })
    }

    /// The terms of a server, which has its user's consent from [`Budget::agree`].
    pub fn agreed_terms(&self) -> Terms {
        self.limits.terms_of(Absent)
    }

    /// Asks once, before any job, whether others may spend on a backend.
    pub fn agree(&self, backend: &str) -> Result {
        let Terms { limits, user, .. } = self.terms();
        let Limits { jobs: None, shots: None, seconds: None, cost: None, .. } = limits else {
            let budget = limits.describe(&Default::default());
            return Ok(user.agree(&[
                ("Backend", backend.into()),
                ("For", "anyone who opens the page".into()),
                ("Budget", budget),
            ])?);
        };
        refuse(format!(
            "{backend} is paid, so `serve` needs a budget: give --max-jobs, --max-shots, --max-seconds or --max-cost"
        ))
    }
}

impl Paying {
    pub fn terms(&self) -> Terms {
        let mut terms = self.budget.terms();
        terms.dry_run = self.dry_run;
        terms.max_wait = self.max_wait;
        terms.bit_order = self.bit_order;
        terms
    }
}

impl PayingOrLeaving {
    pub fn fallback(&self) -> Result<Option<BackendName>> {
        backend_name(self.fallback.as_deref())
    }

    pub fn backends(&self, main: &BackendName) -> Result<BackendChain> {
        BackendChain::open(main, self.fallback()?.as_ref(), &self.paying.terms())
    }
}
