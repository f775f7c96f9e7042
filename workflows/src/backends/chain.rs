//! The backend that is asked first, and the one that takes over when it has no result in time.

use std::{sync::Arc, time::Duration};

use ketboard_backends::{
    Backend, BackendKind, BackendName, Error as BackendError, Job, Progress, Terms, Usage,
    sim::Simulator,
};
use ketboard_circuits::Device;

use super::{open, open_backend};
use crate::{
    cloud,
    error::{Error, Remedy, Result},
};

/// A backend, how long to wait for it, and what to fall back on. The default is `sim` alone.
pub struct BackendChain {
    pub(crate) main: Box<dyn Backend>,
    /// The main backend's name, as the user gave it.
    pub(crate) asked_name: String,
    /// Another backend that already has the next job, from an earlier process.
    pub(crate) holder: Option<Box<dyn Backend>>,
    /// A backend whose queue the user has chosen to leave.
    pub(crate) left: Option<Box<dyn Backend>>,
    max_wait: Option<Duration>,
    fallback: Fallback,
}

enum Fallback {
    None,
    /// The user has agreed to it beforehand.
    Agreed(Box<dyn Backend>),
    /// A bank may run dry at any move, so the user is asked then.
    Ask {
        terms: Terms,
        banked: String,
    },
}

/// One try at a job.
pub(crate) struct Attempt<'a> {
    pub backend: &'a mut dyn Backend,
    pub max_wait: Option<Duration>,
    /// If the backend is the fallback, a sentence that says why it is needed.
    pub fallback_note: Option<&'a str>,
}

impl Default for BackendChain {
    fn default() -> Self {
        Self::from(Box::new(Simulator) as Box<dyn Backend>)
    }
}

impl From<Box<dyn Backend>> for BackendChain {
    fn from(main: Box<dyn Backend>) -> Self {
        Self {
            asked_name: main.name().to_owned(),
            main,
            holder: None,
            left: None,
            max_wait: None,
            fallback: Fallback::None,
        }
    }
}

impl BackendChain {
    /// Opens a backend, and another to measure on after the terms' `max_wait` or when a bank has
    /// no shot.
    pub fn open(main: &BackendName, fallback: Option<&BackendName>, terms: &Terms) -> Result<Self> {
        let mut chain = Self::from(open(main, terms)?);
        chain.asked_name = main.to_string();
        chain.max_wait = terms.max_wait;
        if let Some(name) = fallback {
            let mut fallback = open(name, terms)?;
            // A wrong name must not come to light only after the wait.
            fallback.device()?;
            chain.fallback = Fallback::Agreed(fallback);
        } else if main.kind() == BackendKind::Bank {
            let banked = main.argument().to_owned();
            chain.fallback = Fallback::Ask { terms: terms.clone(), banked };
        }
        Ok(chain)
    }

    /// Waits no longer than this, unless it was opened with a time of its own.
    pub(crate) fn waiting_at_most(mut self, max_wait: Option<Duration>) -> Self {
        self.max_wait = self.max_wait.or(max_wait);
        self
    }

    /// Whether the main backend is one of the built-in simulators.
    pub(crate) fn is_own_simulator(&self) -> bool {
        matches!(self.main.kind(), Some(BackendKind::Sim | BackendKind::Noisy))
    }

    pub(crate) fn may_pay(&self) -> bool {
        let fallback_may_pay = match &self.fallback {
            Fallback::None => false,
            Fallback::Agreed(backend) => backend.is_paid(),
            Fallback::Ask { .. } => true,
        };
        let holder_is_paid = self.holder.as_ref().is_some_and(|holder| holder.is_paid());
        self.main.is_paid() || holder_is_paid || fallback_may_pay
    }

    /// Makes an attempt at the job with this key and, if that gives no result in time, another on
    /// the fallback.
    pub(crate) fn attempt<T>(
        &mut self,
        key: &str,
        mut attempt: impl FnMut(Attempt) -> Result<T>,
    ) -> Result<T> {
        let mut holder = self.holder.take();
        let mut left = self.left.take();
        if let Fallback::Agreed(fallback) = &mut self.fallback
            && fallback.recall(key)?.is_some()
        {
            let backend = &mut Handover { new: fallback, old: Some(&mut self.main) };
            return attempt(Attempt { backend, max_wait: None, fallback_note: None });
        }
        let mut first = match &mut holder {
            Some(holder) => Handover { new: holder, old: Some(&mut self.main) },
            None => Handover { new: &mut self.main, old: left.as_mut() },
        };
        let max_wait = self.max_wait;
        let reason = match attempt(Attempt { backend: &mut first, max_wait, fallback_note: None }) {
            Err(Error::Unavailable(reason)) => reason,
            outcome => return outcome,
        };

        let mut chosen;
        let fallback = match &mut self.fallback {
            Fallback::None => None,
            Fallback::Agreed(fallback) => Some(fallback),
            Fallback::Ask { terms, banked } => {
                chosen = ask_for_fallback(&reason, banked, terms);
                chosen.as_mut()
            }
        };
        let Some(fallback) = fallback else {
            return Err(Error::Unavailable(reason).with_remedy(Remedy::Fallback));
        };
        let note = format!("Measuring on {} instead: {reason}.", fallback.name());
        let backend = &mut Handover { new: fallback, old: Some(first.new) };
        attempt(Attempt { backend, max_wait: None, fallback_note: Some(&note) })
    }
}

/// Asks until the user names a backend that opens, or none.
fn ask_for_fallback(reason: &str, banked: &str, terms: &Terms) -> Option<Box<dyn Backend>> {
    loop {
        match open_backend(&terms.user.choose_fallback(reason, banked)?, terms) {
            Ok(backend) => return Some(backend),
            Err(error) => terms.user.tell(&format!("error: {error}")),
        }
    }
}

/// A backend that takes a job over. The old one's is cancelled only once the new one has agreed to
/// it, so a place in a queue is never given up for nothing.
struct Handover<'a> {
    new: &'a mut Box<dyn Backend>,
    old: Option<&'a mut Box<dyn Backend>>,
}

impl Backend for Handover<'_> {
    fn name(&self) -> &str {
        self.new.name()
    }

    fn kind(&self) -> Option<BackendKind> {
        self.new.kind()
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, BackendError> {
        self.new.device()
    }

    fn is_paid(&self) -> bool {
        self.new.is_paid()
    }

    fn recall(&mut self, key: &str) -> Result<Option<Job>, BackendError> {
        self.new.recall(key)
    }

    fn estimate(&mut self, jobs: &[Job]) -> Result<Usage, BackendError> {
        self.new.estimate(jobs)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        let progress = self.new.advance(job)?;
        if let Some(old) = self.old.take() {
            // Two names for one machine share the job, which must then not be cancelled.
            let is_same_machine = cloud::covers(old.name(), self.new.name())
                || cloud::covers(self.new.name(), old.name());
            if !is_same_machine {
                old.abandon(&job.key);
            }
        }
        Ok(progress)
    }
}
