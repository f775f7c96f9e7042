//! Decides a move's measurements from a backend's bitstrings, and from nothing else.

use std::time::Duration;

use ketboard_backends::{Backend, Job, Shots};
use ketboard_circuits::{Device, compile::Mode, text::counted};

use super::Session;
use crate::{
    compiler::{Compiler, TRY_COMPACT},
    error::{Error, Result, refuse},
    games::{Outcome, Readout, Side, Turn},
    record::{Measured, Pending},
    seed::{digest, job_key},
    table::AnyGame,
};

/// What a front end may want to tell.
pub(crate) enum Event<'a> {
    /// A job's status, and the time since it was sent.
    Waiting(&'a str, Duration),
    /// That another backend is asked instead, and why.
    Diverted(&'a str),
    Decided(Decision<'a>),
    /// A complete move, with its number and who made it.
    Played(usize, Side, &'a str),
}

pub(crate) struct Decision<'a> {
    /// The move, with its earlier outcomes.
    pub text: String,
    pub question: &'a str,
    /// The game when the job was sent, and which of its measurements this was.
    pub asked: (&'a dyn AnyGame, usize),
    pub readout: &'a Readout,
    pub device: Option<&'a Device>,
    pub outcome: &'a Outcome,
    pub measured: &'a Measured,
}

/// Just enough shots that all of them are invalid less than once in a million times.
///
/// A calibration flatters its device, so every error is taken to spoil its shot and to be twice as
/// likely as stated, and a quarter of the shots to be lost at best. Free shots need no such thrift.
fn shots_for(readouts: &[Readout], device: Option<&Device>, is_paid: bool) -> usize {
    let clean =
        |readout: &Readout| device.map_or(1.0, |device| device.error_free_chance(&readout.circuit));
    // A spoiled shot may still name an outcome, as it must if every bitstring does.
    let lucky = |readout: &Readout| {
        readout.valid.len() as f64 / 2_f64.powi(readout.circuit.bits.len() as i32)
    };
    let worst = readouts
        .iter()
        .map(|readout| clean(readout).powi(2).max(lucky(readout).powi(2)))
        .fold(0.75, f64::min);
    let enough = (1e-6_f64.ln() / (-worst.max(1e-9)).ln_1p()).ceil() as usize;
    // Past some hundreds, a valid shot is more likely luck than physics, and not worth paying for.
    if is_paid { enough.min(500) } else { enough.clamp(32, 4096) }
}

/// The job for some measurements: the one that the backend already has, or else a `blank` one
/// filled in for its device as it is now.
fn job_for(
    backend: &mut dyn Backend,
    blank: &Job,
    asked: &dyn AnyGame,
    compiler: &Compiler,
) -> Result<(Job, Vec<Readout>)> {
    if let Some(job) = backend.recall(&blank.key)? {
        let sources = asked.readouts(compiler.mode);
        if job.subject != blank.subject || job.programs.len() != sources.len() {
            return refuse(
                "the pending move's `key` belongs to another measurement; remove it from the saved game",
            );
        }
        let sent =
            sources.iter().zip(&job.programs).map(|(source, program)| source.as_sent(program));
        return Ok((job.clone(), sent.collect::<Result<_>>()?));
    }
    let mut job = blank.clone();
    job.device = backend.device()?;
    let readouts = compiler.for_device(job.device.as_ref()).readouts(asked)?;
    job.programs = readouts.iter().map(Readout::program).collect::<Result<_>>()?;
    job.shots = shots_for(&readouts, job.device.as_deref(), backend.is_paid());
    Ok((job, readouts))
}

/// What a backend made of a job.
struct Answer {
    backend: String,
    job: Job,
    readouts: Vec<Readout>,
    shots: Vec<Shots>,
}

impl Session {
    /// Finishes a move that waits for a measurement, if there is one.
    pub fn resume(&mut self) -> Result {
        self.resume_observed(&mut |_| Ok(()))
    }

    pub(crate) fn resume_observed(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        while let Some(asked) = self.waiting.as_ref().map(|game| game.copy()) {
            self.run_job(&*asked, observe)?;
        }
        Ok(())
    }

    /// The game's name in the job journal. It is given one when it first needs one.
    pub(crate) fn run_name(&mut self) -> &str {
        self.record.run.get_or_insert_with(job_key)
    }

    /// A job for the pending move, with no programs yet.
    fn blank_job(&mut self, pending: &Pending) -> Result<Job> {
        let (number, text) = (self.moves().len() + 1, pending.text_so_far());
        let seed = self.present_seed().for_job([number, pending.outcomes.len(), 0]);
        let mut job = Job::new(&pending.key, Vec::new(), 0, seed);
        let record = &self.record;
        (job.title, job.decides) =
            (format!("{}, move {number}: {}", record.game, self.pending_words(text.clone())), true);
        job.wants_one = true;
        job.subject = digest(
            &serde_json::json!([record.game, record.options, record.moves, text]).to_string(),
        );
        if let Some(run) = &self.errand {
            (job.key, job.run) = (run.key(&job.subject), run.0.clone());
        } else if self.lineup.may_pay() {
            job.run = self.run_name().to_owned();
            self.save_if_asked()?;
        }
        Ok(job)
    }

    fn ask(
        &mut self,
        blank: &Job,
        asked: &dyn AnyGame,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result<Answer> {
        let compiler = self.compiler();
        self.lineup.run(&blank.key, |backend, max_wait, diversion| {
            diversion.into_iter().try_for_each(|why| observe(Event::Diverted(why)))?;
            let (job, readouts) = job_for(backend, blank, asked, &compiler)?;
            let shots = job.finish(backend, max_wait, &mut |status, elapsed| {
                _ = observe(Event::Waiting(status, elapsed))
            });
            let shots = shots.map_err(|error| match error.into() {
                Error::Input(cause) if compiler.mode != Mode::Compact && !backend.is_paid() => {
                    Error::Input(format!("{cause}; {TRY_COMPACT}"))
                }
                other => other,
            })?;
            Ok(Answer { backend: backend.name().to_owned(), job, readouts, shots })
        })
    }

    /// Runs one job for all the waiting measurements, and applies its results in order.
    fn run_job(&mut self, asked: &dyn AnyGame, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let Some(mut pending) = self.record.pending.clone() else { return Ok(()) };
        let (number, side, blank) =
            (self.moves().len() + 1, self.turn(), self.blank_job(&pending)?);
        let Answer { backend, job, readouts, shots } = self.ask(&blank, asked, observe)?;

        let (mut game, mut decided, mut stuck) = (asked.copy(), Vec::new(), None);
        for (readout, shots) in readouts.iter().zip(&shots) {
            // The first valid shot decides. A majority would bend the odds.
            let Some((rejected, bits, outcome)) = shots
                .iter()
                .enumerate()
                .find_map(|(index, bits)| Some((index, bits, *readout.valid.get(bits)?)))
            else {
                pending.rejected = pending.rejected.saturating_add(shots.iter().len());
                stuck = Some(shots.iter().len());
                break;
            };
            let name = &readout.outcomes[outcome].name;
            let measured = Measured {
                number,
                outcome: name.clone(),
                mode: Some(readout.mode),
                bitstring: Some(bits.clone()),
                rejected: std::mem::take(&mut pending.rejected).saturating_add(rejected),
                ..Measured::of(&backend, shots)
            };
            decided.push((pending.text_so_far(), outcome, measured));
            pending.outcomes.push(name.clone());
            game.resolve(outcome);
        }

        // The results are saved before anything else can fail.
        self.record.measurements.extend(decided.iter().map(|(.., measured)| measured.clone()));
        pending.key = job_key();
        let text = pending.text_so_far();
        if game.turn() == Turn::Measure {
            (self.record.pending, self.waiting) = (Some(pending), Some(game));
        } else {
            self.record.moves.push(text.clone());
            self.movers.push(side);
            (self.record.pending, self.waiting, self.game) = (None, None, game);
        }
        self.save_if_asked()?;

        for (index, ((text, outcome, measured), measurement)) in
            decided.into_iter().zip(asked.measurements()).enumerate().filter(|_| !self.is_veiled())
        {
            let (readout, question) = (&readouts[index], &measurement.question);
            let outcome = &readout.outcomes[outcome];
            observe(Event::Decided(Decision {
                text,
                question,
                asked: (asked, index),
                readout,
                device: job.device.as_deref(),
                outcome,
                measured: &measured,
            }))?;
        }
        if let Some(shots) = stuck {
            self.attempts += 1;
            let (shots, text) = (counted(shots, "shot"), self.pending_words(text));
            return Err(Error::NoValidShot(format!(
                "{backend} returned {shots} for {text} and none was valid, so the game waits at that measurement"
            )));
        }
        match self.waiting {
            None => observe(Event::Played(number, side, &self.game.told(&text, self.is_veiled()))),
            Some(_) => Ok(()),
        }
    }
}
