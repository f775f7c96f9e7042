//! The flags that govern paid backends, and the questions that those put to a person.

use std::{
    io::{self, BufRead, IsTerminal, Read, Write},
    time::Duration,
};

use ketboard_backends::{Error, Limits, Terms, Traced, User};
use ketboard_circuits::text::plain;

use super::{
    output::{complain, note},
    waiting,
};
use crate::{
    error::Result,
    format::{duration, table},
    lineup::Lineup,
    run::Run,
};

/// Consent, and its limits.
#[derive(clap::Args)]
#[command(next_help_heading = "Paid backends")]
pub struct Budget {
    /// Agree to paid jobs, within the limits, without being asked
    #[arg(long, short)]
    yes: bool,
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
    pub dry_run: bool,
    /// Stop waiting for a job after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub max_wait: Option<Duration>,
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

impl Budget {
    fn terms(&self) -> Terms {
        self.terms_of(Person { yes: self.yes })
    }

    fn terms_of(&self, user: impl User + 'static) -> Terms {
        let mut terms = Terms::of(user);
        let Limits { jobs, shots, seconds, cost, .. } = &mut terms.limits;
        (*jobs, *shots, *seconds, *cost) =
            (self.max_jobs, self.max_shots, self.max_seconds, self.max_cost);
        terms
    }

    /// The terms of a server, which has its user's consent from [`Budget::agree`].
    pub fn agreed_terms(&self) -> Terms {
        self.terms_of(Absent)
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
        crate::error::refuse(format!(
            "{backend} is paid, so `serve` needs a budget: give --max-jobs, --max-shots, --max-seconds or --max-cost"
        ))
    }
}

impl Paying {
    pub fn terms(&self) -> Terms {
        let mut terms = self.budget.terms();
        terms.dry_run = self.dry_run;
        terms
    }

    /// Begins or takes up a run, and sees that Ctrl-C says how to go on with it.
    pub fn begin(
        &self,
        may_pay: bool,
        command: impl std::fmt::Debug,
        seed: Option<u64>,
    ) -> Result<Run> {
        let is_paid = may_pay && !self.dry_run;
        let run = Run::begin(is_paid, command, seed)?;
        if run.is_resumed() {
            note("This command was cut short before, so it takes up the same jobs.");
        }
        if is_paid {
            waiting::if_stopped(&run.name.0, "To go on, run the same command again.".into(), None);
        }
        Ok(run)
    }
}

impl PayingOrLeaving {
    pub fn lineup(&self, backend: &str) -> Result<Lineup> {
        let terms = self.paying.terms();
        let mut lineup = Lineup::of(ketboard_backends::open(backend, &terms)?);
        lineup.max_wait = self.paying.max_wait;
        lineup.fallback =
            self.fallback.as_ref().map(|name| ketboard_backends::open(name, &terms)).transpose()?;
        // A wrong name must not come to light only after the wait.
        lineup.fallback.iter_mut().try_for_each(|fallback| fallback.device().map(drop))?;
        if let Some(banked) = lineup.main.name().strip_prefix("bank:").map(String::from) {
            lineup.ask = Some(Box::new(move |reason| {
                loop {
                    let name = ask(&format!(
                        "{reason}.\nMeasure on which backend instead, such as {banked} or sim? Enter stops:"
                    ))?;
                    match ketboard_backends::open(&name, &terms) {
                        Ok(backend) => return Some(backend),
                        Err(error) => complain(error),
                    }
                }
            }));
        }
        Ok(lineup)
    }
}

/// A line typed at the terminal. There is none without a terminal, or if it is empty.
fn ask(question: &str) -> Option<String> {
    io::stdin().is_terminal().then_some(())?;
    waiting::clear();
    _ = write!(io::stderr(), "{question} ");
    let mut line = Vec::new();
    io::stdin().lock().take(4096).read_until(b'\n', &mut line).ok()?;
    Some(plain(&String::from_utf8_lossy(&line)).trim().to_owned()).filter(|line| !line.is_empty())
}

/// Someone who has agreed beforehand, and cannot be asked anything more.
struct Absent;

impl User for Absent {
    fn tell(&self, text: &str) {
        note(plain(text));
    }

    fn agree(&self, _quote: &[(&str, String)]) -> Result<(), Error> {
        Ok(())
    }
}

struct Person {
    yes: bool,
}

impl User for Person {
    fn tell(&self, text: &str) {
        note(plain(text));
    }

    fn agree(&self, quote: &[(&str, String)]) -> Result<(), Error> {
        let rows = quote.iter().map(|(name, value)| vec![(*name).to_owned(), plain(value)]);
        note(format!("This may cost money.\n{}", table("<<", rows).trim_end()));
        let question = "Send this, and any later jobs within those limits? [y/N]";
        match self.yes || ask(question).is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())) {
            true => Ok(()),
            false if io::stdin().is_terminal() => Err(Error::Declined("you did not agree, so nothing was sent".into())),
            false => Err(Error::Declined("nothing was sent, because there is no terminal to ask at; --yes agrees to paid jobs".into())),
        }
    }

    fn trace(&self, question: &str) -> Option<Traced> {
        // `--yes` agrees to jobs, not to the risk of a second one.
        match ask(&format!(
            "{question}.\nType its id if it is there, `resend` if it is not, or Enter to stop:"
        ))? {
            word if word.eq_ignore_ascii_case("resend") => Some(Traced::Lost),
            word if word.len() < 4 => None,
            id => Some(Traced::Arrived(id)),
        }
    }
}
