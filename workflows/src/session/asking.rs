//! Sends a game's job to its backends, and waits for the shots.

use std::{sync::Arc, time::Duration};

use ketboard_backends::{Backend, BackendKind, Job, Shots};
use ketboard_circuits::compile::Mode;
use ketboard_games::AnyGame;
use ketboard_support::text::quote;

use super::{
    Event, Session,
    jobs::{DueMerge, GameJob, Order},
};
use crate::{
    backends::Attempt,
    circuits::Substitute,
    error::{Error, Remedy, Result},
    record::Ran,
    seed::digest,
};

/// What a backend made of a job.
pub struct Answer {
    pub backend: String,
    pub sent: GameJob,
    pub shots: Vec<Shots>,
    /// Whether a bank lacked the circuits, and answered substitutes.
    pub later_cut: bool,
    /// One perfect shot tells nothing that the outcome does not.
    pub is_worth_keeping: bool,
}

impl Answer {
    pub fn ran(&self, index: usize) -> Ran<'_> {
        let job = &self.sent.job;
        Ran {
            backend: &self.backend,
            device: job.device.as_ref(),
            program: &job.programs[index],
            shots: &self.shots[index],
        }
    }
}

pub(super) fn answer(
    order: Order,
    sent: GameJob,
    backend: &mut dyn Backend,
    max_wait: Option<Duration>,
    observe: &mut dyn FnMut(Event) -> Result,
) -> Result<Answer> {
    let mut waiting = |status: &str, elapsed| _ = observe(Event::Waiting(status, elapsed));
    let finished = if sent.job.programs.is_empty() {
        Ok(Vec::new())
    } else {
        sent.job.finish(backend, max_wait, &mut waiting)
    };
    // A simulator refuses a game's circuit only for its size.
    let could_shrink = order.compiler.mode != Mode::Compact && !backend.is_paid();
    match finished.map_err(Error::from) {
        Ok(shots) => Ok(Answer {
            backend: backend.name().to_owned(),
            is_worth_keeping: backend.kind() != Some(BackendKind::Sim) || !sent.job.wants_one,
            later_cut: order.substitute.is_some(),
            sent,
            shots,
        }),
        Err(miss @ Error::Unavailable(_)) if backend.kind() == Some(BackendKind::Bank) => {
            let order = Order { substitute: Substitute::after(order.substitute), ..order };
            match order.substitute.and_then(|_| order.job_on(backend).ok()) {
                Some(sent) => answer(order, sent, backend, max_wait, observe),
                None => Err(miss),
            }
        }
        Err(error) if error.is_input() && could_shrink => {
            Err(error.with_remedy(Remedy::CompactMode))
        }
        Err(error) => Err(error),
    }
}

impl Session {
    /// A job with no programs yet, for what follows the moves so far. If it may cost money, the game
    /// is saved first.
    pub(super) fn blank_job(&mut self, key: &str, next: &str, seed: u64) -> Result<Job> {
        let record = &self.record;
        if self.lacks_backend {
            let backend = quote(record.backend.as_deref().unwrap_or_default());
            let cause = Error::Input(format!("the saved game waits for a job on `{backend}`"));
            return Err(cause.with_remedy(Remedy::NameAgain("backend")));
        }
        let mut job = Job::new(key, Vec::new(), 0, seed);
        // Our own simulators never take a job up again, and the digest costs as much as their shots.
        if !self.backends.is_own_simulator() || self.scope.is_some() || self.backends.may_pay() {
            let subject = serde_json::json!([record.game, record.options, record.moves, next]);
            job.subject = digest(&subject.to_string());
        }
        job.decides = true;
        if let Some(scope) = &self.scope {
            job.key = scope.job_key(&job.subject);
            job.run = scope.run();
        } else if self.backends.may_pay() {
            job.run = self.run_name().to_owned();
            job.may_be_sent = self.may_have_paid();
            self.save_if_asked()?;
        }
        Ok(job)
    }

    pub(super) fn ask_backend(
        &mut self,
        blank: &Job,
        asked: Option<&dyn AnyGame>,
        merges: &[DueMerge],
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result<Answer> {
        let compiler = &self.compiler();
        let shots = self.record.evidence.shots;
        let order = Order {
            blank,
            asked: asked.map(|game| game as _),
            merges,
            compiler,
            shots,
            substitute: None,
        };
        let rehearsal = &mut self.rehearsal;
        self.backends.attempt(&blank.key, |Attempt { backend, max_wait, fallback_note }| {
            if let Some(reason) = fallback_note {
                observe(Event::FellBack(reason))?;
            }
            let mut sent = order.job_on(backend)?;
            if let Some(game) = asked.filter(|_| sent.is_new && backend.is_paid())
                && let Some(rehearsal) = rehearsal.take()
            {
                // The quote can do without it. If something is wrong, the job itself will say so.
                sent.job.forecast = rehearsal
                    .run(game, merges.len(), backend)
                    .ok()
                    .map(|own| Arc::new(own.forecast));
            }
            answer(order, sent, backend, max_wait, observe)
        })
    }
}
