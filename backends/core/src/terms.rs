//! What a user allows a backend to spend, and how a backend reaches that user.

use std::{sync::Arc, time::Duration};

use crate::{BitOrder, Error, Limits};

/// What a backend is opened with, and a workflow is run with. By default nobody is there to agree, so nothing is bought.
#[derive(Clone)]
#[non_exhaustive]
pub struct Terms {
    /// The most that one run may use.
    pub limits: Limits,
    /// Whether to stop at the first job, with the requests that would send it.
    pub dry_run: bool,
    /// How long a workflow waits for a job before it gives up. The job stays in its queue.
    pub max_wait: Option<Duration>,
    /// Where bit 0 is in the bitstrings that the user brings. If it is not given, it is on the right,
    /// and counts that fit far better in a mirror are refused.
    pub bit_order: Option<BitOrder>,
    /// Who is asked and warned.
    pub user: Arc<dyn User>,
}

impl Terms {
    /// The default limits, with this user to ask.
    pub fn of(user: impl User + 'static) -> Self {
        Self {
            limits: Limits::default(),
            dry_run: false,
            max_wait: None,
            bit_order: None,
            user: Arc::new(user),
        }
    }
}

impl Default for Terms {
    fn default() -> Self {
        Self::of(Nobody)
    }
}

/// The front end's way to the person who pays, and waits.
pub trait User: Send + Sync {
    /// Tells them something that does not stop the work.
    fn tell(&self, _text: &str) {}

    /// Asks before the first paid job on a backend. Each row of the quote is a name and a value.
    fn agree(&self, _quote: &[(&str, String)]) -> Result<(), Error> {
        Err(Error::Declined("a paid job needs confirming, and there is nobody to ask".into()))
    }

    /// Asks what became of a job that may or may not have reached its provider.
    fn trace(&self, _question: &str) -> Option<Traced> {
        None
    }

    /// Asks which backend to measure on when a bank has no shot. `banked` is the one that filled it.
    fn choose_fallback(&self, _reason: &str, _banked: &str) -> Option<String> {
        None
    }

    /// Shows the status of a job that is waited for, and the time since it was sent.
    fn show_status(&self, _status: &str, _elapsed: Duration) {}

    /// Shows how many of a series of games have been played.
    fn show_progress(&self, _played: u64, _total: u64) {}

    /// Hears that a call has begun to keep its jobs in the journal, under this `run`. If it is cut
    /// short, the same call takes them up again.
    fn began_paid_run(&self, _run: &str) {}

    /// What the front end calls a setting such as `max_cost`: a flag, say, or a keyword.
    fn setting_name(&self, setting: &str) -> String {
        format!("`{setting}`")
    }
}

/// What a user found out about a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Traced {
    /// The provider has it, under this id.
    Arrived(String),
    /// The provider never got it.
    Lost,
}

struct Nobody;

impl User for Nobody {}
