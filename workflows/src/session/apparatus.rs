//! Measures a world that is no game's, by the same jobs and shots as a game.

use std::{collections::HashMap, sync::Arc};

use ketboard_backends::{Backend, Job, Shots};
use ketboard_games::{Asking, Found, Measurable, Readout, World};
use ketboard_support::text::counted;

use super::{
    answers::Reading,
    asking::{Answer, answer},
    jobs::Order,
    measure::{described, unobserved},
};
use crate::{
    backends::{Attempt, BackendChain},
    circuits::Compiler,
    error::{Error, Result},
    record::Measured,
    request::Measuring,
    seed::{Seed, digest, job_key},
};

const MOST_KEPT: usize = 256;

/// A measurement, and the circuits that were compiled for it.
struct Compiled {
    asking: Asking,
    readouts: Vec<Readout>,
    later_cut: bool,
}

/// Decides a [`World`]'s measurements by the bitstrings of a backend. By default that is `sim`.
///
/// Spending limits hold for an apparatus and its copies together.
pub struct Apparatus {
    backends: BackendChain,
    compiler: Compiler,
    seed: Seed,
    /// The jobs that have given shots. Each changes the random numbers, so no shot is used twice.
    jobs: usize,
    /// Its name in the job journal.
    run: String,
    /// A paid job that has not given its shots: what it asks, and its key.
    waiting: Option<(String, String)>,
    /// Earlier jobs, by the shapes of their measurements.
    compiled: HashMap<Vec<u64>, (Job, Arc<Compiled>)>,
}

impl Default for Apparatus {
    fn default() -> Self {
        Self::new(&Measuring::default())
    }
}

impl Apparatus {
    /// One that measures on `sim`, with these settings.
    pub fn new(measuring: &Measuring) -> Self {
        Self {
            backends: BackendChain::default(),
            compiler: Compiler::of(measuring),
            seed: Seed::or_fresh(measuring.seed),
            jobs: 0,
            run: job_key(),
            waiting: None,
            compiled: HashMap::new(),
        }
    }

    /// Measures on another backend from now on. A job that waits at the old one is cancelled.
    pub fn with_backend(mut self, backend: Box<dyn Backend>) -> Self {
        self.abandon_job();
        Self { backends: backend.into(), compiled: HashMap::new(), ..self }
    }

    /// One that measures on `sim` until it is given a backend. Unless it gets a new `seed`, a simulator
    /// gives it the same outcomes as this one.
    pub fn copy(&self, seed: Option<u64>) -> Self {
        Self {
            backends: BackendChain::default(),
            compiler: self.compiler.clone(),
            seed: seed.map_or(self.seed, Seed),
            jobs: if seed.is_some() { 0 } else { self.jobs },
            run: self.run.clone(),
            waiting: None,
            compiled: HashMap::new(),
        }
    }

    fn abandon_job(&mut self) {
        if let Some((_, key)) = self.waiting.take() {
            self.backends.main.abandon(&key);
        }
    }

    /// How it compiles, with its backend's device.
    pub fn compiler(&mut self) -> Result<Compiler> {
        Ok(self.compiler.for_device(self.backends.main.device()?.as_ref()))
    }

    /// A job with no programs yet. If the same question still waits, it is that one.
    fn blank_job(&mut self, asking: &Asking) -> Job {
        let mut job = Job::new(job_key(), Vec::new(), 0, self.seed.for_job([self.jobs, 0, 0]));
        job.decides = true;
        job.title = "a world's measurement".into();
        if self.backends.may_pay() {
            job.run.clone_from(&self.run);
            job.subject = digest(&format!("{:?}", asking.measurements()));
            if self.waiting.as_ref().is_some_and(|(subject, _)| *subject != job.subject) {
                self.abandon_job();
            }
            job.key = self.waiting.get_or_insert((job.subject.clone(), job.key)).1.clone();
        }
        job
    }

    /// Runs a measurement's job. Our own simulators read no caption and have no changing calibration,
    /// so they get an earlier job again if that has the same gates.
    fn ask(&mut self, asking: &Asking) -> Result<(Arc<Compiled>, Vec<Shots>)> {
        let shape = self.backends.is_own_simulator().then(|| asking.shape());
        let known = shape.as_ref().and_then(|shape| self.compiled.get_mut(shape));
        if let Some((job, compiled)) = known.filter(|(_, own)| own.asking.is_akin(asking)) {
            job.seed = self.seed.for_job([self.jobs, 0, 0]);
            let shots = job.finish(&mut *self.backends.main, None, &mut |_, _| {})?;
            return Ok((compiled.clone(), shots));
        }
        let blank = &self.blank_job(asking);
        let compiler = &self.compiler;
        let order = Order {
            blank,
            asked: Some(asking),
            merges: &[],
            compiler,
            shots: None,
            substitute: None,
        };
        let Answer { sent, shots, later_cut, .. } =
            self.backends.attempt(&blank.key, |Attempt { backend, max_wait, .. }| {
                answer(order, order.job_on(backend)?, backend, max_wait, &mut unobserved)
            })?;
        self.waiting = None;
        let compiled =
            Arc::new(Compiled { asking: asking.clone(), readouts: sent.readouts, later_cut });
        if let Some(shape) = shape {
            if self.compiled.len() >= MOST_KEPT {
                self.compiled.clear();
            }
            self.compiled.insert(shape, (sent.job, compiled.clone()));
        }
        Ok((compiled, shots))
    }

    /// Finds what is on some cells, in one job. If that fails the world is as it was, and the same call
    /// takes up the same job. Cells that are certain need none.
    pub fn measure(&mut self, world: &mut World, cells: &[&str]) -> Result<Found> {
        let asking = world.asking(cells)?;
        let mut outcomes = Vec::new();
        let mut measurements = Vec::new();
        if !asking.is_answered() {
            let (compiled, shots) = self.ask(&asking)?;
            self.jobs += 1;
            for (readout, shots) in compiled.readouts.iter().zip(&shots) {
                let (outcome, measured) =
                    compiled.read(readout, shots, self.backends.main.name(), &asking)?;
                measurements.push(serde_json::json!(measured));
                outcomes.push((outcome, measured.outcome));
            }
        }
        Ok(world.observe(asking, outcomes, measurements)?)
    }
}

impl Compiled {
    /// The outcome that the shots of one of its circuits give to a measurement of the same shape.
    fn read(
        &self,
        readout: &Readout,
        shots: &Shots,
        backend: &str,
        asking: &Asking,
    ) -> Result<(usize, Measured)> {
        let reading = Reading::own(readout);
        let Some(shot) = reading.deciding_shot(shots) else {
            let shots = counted(shots.iter().len(), "shot");
            return Err(Error::NoValidShot(format!(
                "{backend} returned {shots} and none was valid, so nothing was measured"
            )));
        };
        let mut measured = Measured {
            number: asking.number(),
            outcome: readout.outcomes[shot.outcome].name.clone(),
            bitstring: Some(shot.bits.clone()),
            rejected: shot.rejected,
            later_cut: self.later_cut,
            ..described(&reading, Measured::of(backend, shots))
        };
        for number in measured.moves_run.iter_mut().flatten().chain(&mut measured.checkpoint) {
            *number = (*number + asking.number()).saturating_sub(self.asking.number());
        }
        Ok((shot.outcome, measured))
    }
}
