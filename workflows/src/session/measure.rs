//! Decides a move's measurements from a backend's bitstrings, and from nothing else.

use std::time::Duration;

use ketboard_backends::{Backend, Job, Shots};
use ketboard_circuits::{Device, compile::Mode};
use ketboard_games::{AnyGame, Measurement, Outcome, Readout, Side, Turn};
use ketboard_support::text::{counted, quote};

use super::{
    Session,
    answers::{DecidingShot, Reading},
};
use crate::{
    backends::{Attempt, has_queue, recall_or_compile},
    circuits::{Compiler, bias, decoding, sources_of},
    error::{Error, Remedy, Result, refuse},
    record::{Measured, Pending},
    seed::{digest, job_key},
    tolerance::Tolerance,
};

/// What a front end may want to tell.
pub enum Event<'a> {
    /// A job's status, and the time since it was sent.
    Waiting(&'a str, Duration),
    /// That another backend is asked instead, and why.
    FellBack(&'a str),
    /// A measurement that has been made.
    Decided(Decision<'a>),
    /// A complete move, with its number and who made it.
    Played(usize, Side, &'a str),
}

/// An observer that ignores every event.
pub fn unobserved(_: Event) -> Result {
    Ok(())
}

/// A measurement, and how it came out.
pub struct Decision<'a> {
    /// The move, with its earlier outcomes.
    pub text: String,
    /// What was asked.
    pub question: &'a str,
    /// The circuit that ran.
    pub readout: &'a Readout,
    /// What it was compiled for.
    pub device: Option<&'a Device>,
    /// The answer.
    pub outcome: &'a Outcome,
    /// The shot that gave it.
    pub measured: &'a Measured,
    /// The most bias that its circuit was allowed.
    pub tolerance: Tolerance,
    /// The game when the job was sent.
    asked: &'a dyn AnyGame,
    /// Which of that job's circuits this was.
    index: usize,
}

impl Decision<'_> {
    /// The same measurement, in the textbook's gates.
    pub fn literal(&self) -> Option<Readout> {
        sources_of(self.asked, Mode::Literal, true).into_iter().nth(self.index)
    }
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
    let is_paid = backend.is_paid();
    let looks_ahead = has_queue(backend);
    let mut compiled = None;
    let job = recall_or_compile(backend, &blank.key, |device| {
        let compiler = compiler.for_device(device.as_ref());
        let sources = sources_of(asked, compiler.mode, looks_ahead).into_iter();
        let readouts =
            sources.map(|source| compiler.readout(source)).collect::<Result<Vec<_>>>()?;
        let mut job = blank.clone();
        job.programs = readouts.iter().map(decoding::program_of).collect::<Result<_>>()?;
        job.shots = shots_for(&readouts, device.as_deref(), is_paid);
        job.warnings = warnings(&readouts, &compiler);
        compiled = Some(readouts);
        Ok(job)
    })?;
    if let Some(readouts) = compiled {
        return Ok((job, readouts));
    }
    let sources = sources_of(asked, compiler.mode, true);
    let expected = asked.measurements().len()..=sources.len();
    if job.subject != blank.subject || !expected.contains(&job.programs.len()) {
        return refuse(
            "the pending move's `key` belongs to another measurement; remove it from the saved game",
        );
    }
    let mut readouts = Vec::new();
    for (source, program) in sources.iter().zip(&job.programs) {
        let mut sent = decoding::as_sent(source, program)?;
        if let Some(device) = &job.device {
            bias::forecast(&mut sent, device)?;
        }
        readouts.push(sent);
    }
    Ok((job, readouts))
}

/// What a user should know of some circuits' bias, before paying for a game of them.
fn warnings(readouts: &[Readout], Compiler { mode, tolerance, .. }: &Compiler) -> Vec<String> {
    let biases = readouts.iter().filter_map(|readout| readout.expected_bias);
    let Some(worst) = biases.reduce(f64::max) else { return Vec::new() };
    let mut warnings = Vec::new();
    if worst > tolerance.get() {
        warnings.push(format!(
            "in {mode} mode this job's expected bias is {worst:.4}, over the tolerance of {tolerance}"
        ));
    }
    if *mode == Mode::Literal {
        warnings.push(
            "literal circuits are not cut to the tolerance, so noise may decide later moves"
                .to_owned(),
        );
    }
    warnings
}

/// What a backend made of a job.
struct Answer {
    backend: String,
    job: Job,
    readouts: Vec<Readout>,
    shots: Vec<Shots>,
}

/// A measurement that one of a job's circuits has decided.
struct Decided {
    /// That circuit's place in the job.
    index: usize,
    /// The move, with its earlier outcomes.
    text: String,
    question: Measurement,
    outcome: usize,
    measured: Measured,
}

/// Adds what a record keeps of the circuit that ran.
fn described(reading: &Reading, measured: Measured) -> Measured {
    let circuit = &reading.readout.circuit;
    Measured {
        mode: Some(reading.readout.mode),
        moves_run: Some(circuit.moves_run()),
        checkpoint: circuit.checkpoint(),
        expected_bias: reading.expected_bias,
        bits: if circuit.physical { circuit.bits.clone() } else { Vec::new() },
        ..measured
    }
}

impl Session {
    /// Finishes a move that waits for a measurement, if there is one.
    pub fn resume(&mut self) -> Result {
        self.resume_observed(&mut unobserved).map_err(Error::in_plain_words)
    }

    /// [`Session::resume`], telling an observer what happens. Its errors keep their remedies.
    pub fn resume_observed(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        while let Some(asked) = self.waiting.as_ref().map(|game| game.copy()) {
            self.run_job(&*asked, observe)?;
        }
        Ok(())
    }

    /// A job for the pending move, with no programs yet.
    fn blank_job(&mut self, pending: &Pending) -> Result<Job> {
        let record = &self.record;
        let number = record.moves.len() + 1;
        let text = pending.text_so_far();
        let seed = self.present_seed().for_job([number, pending.outcomes.len(), 0]);
        let mut job = Job::new(&pending.key, Vec::new(), 0, seed);
        job.subject = digest(
            &serde_json::json!([record.game, record.options, record.moves, text]).to_string(),
        );
        job.title = format!("{}, move {number}: {}", record.game, self.public_words(text));
        job.decides = true;
        job.wants_one = true;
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

    fn ask_backend(
        &mut self,
        blank: &Job,
        asked: &dyn AnyGame,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result<Answer> {
        let compiler = self.compiler();
        self.backends.attempt(&blank.key, |Attempt { backend, max_wait, fallback_note }| {
            if let Some(reason) = fallback_note {
                observe(Event::FellBack(reason))?;
            }
            let (job, readouts) = job_for(backend, blank, asked, &compiler)?;
            let finished = job.finish(backend, max_wait, &mut |status, elapsed| {
                _ = observe(Event::Waiting(status, elapsed))
            });
            // A simulator refuses a game's circuit only for its size.
            let could_shrink = compiler.mode != Mode::Compact && !backend.is_paid();
            match finished.map_err(Error::from) {
                Ok(shots) => {
                    Ok(Answer { backend: backend.name().to_owned(), job, readouts, shots })
                }
                Err(error) if error.is_input() && could_shrink => {
                    Err(error.with_remedy(Remedy::CompactMode))
                }
                Err(error) => Err(error),
            }
        })
    }

    /// Runs one job for all the waiting measurements, and applies its results in order.
    fn run_job(&mut self, asked: &dyn AnyGame, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let Some(mut pending) = self.record.pending.clone() else { return Ok(()) };
        if self.lacks_backend {
            let backend = quote(self.record.backend.as_deref().unwrap_or_default());
            let cause = Error::Input(format!("the saved game waits for a job on `{backend}`"));
            return Err(cause.with_remedy(Remedy::NameAgain("backend")));
        }
        let number = self.moves().len() + 1;
        let side = self.turn();
        let blank = self.blank_job(&pending)?;
        let Answer { backend, job, readouts, shots } = self.ask_backend(&blank, asked, observe)?;

        let tolerance = self.compiler().tolerance;
        let mut game = asked.copy();
        let mut own_questions = asked.measurements().into_iter();
        let mut decided = Vec::new();
        let mut all_invalid = None;
        for (index, (readout, shots)) in readouts.iter().zip(&shots).enumerate() {
            let own_question = own_questions.next();
            let is_ahead = own_question.is_none();
            let Some(question) = own_question.or_else(|| game.measurements().into_iter().next())
            else {
                break;
            };
            let reading = if is_ahead {
                Reading::ahead(readout, &*game, &question, tolerance)
            } else {
                Some(Reading::own(readout))
            };
            let Some(reading) = reading else { continue };
            let Some(DecidingShot { bits, outcome, rejected }) = reading.deciding_shot(shots)
            else {
                let invalid = shots.iter().filter(|bits| readout.decode(bits).is_none()).count();
                pending.rejected = pending.rejected.saturating_add(invalid);
                // What was sent ahead was only a chance to spare a job.
                if !is_ahead {
                    all_invalid = Some(shots.iter().len());
                }
                break;
            };
            let name = &question.outcomes[outcome].name;
            let measured = Measured {
                number,
                outcome: name.clone(),
                bitstring: Some(bits.clone()),
                rejected: std::mem::take(&mut pending.rejected).saturating_add(rejected),
                ..described(&reading, Measured::of(&backend, shots))
            };
            let text = pending.text_so_far();
            pending.outcomes.push(name.clone());
            game.resolve(outcome);
            decided.push(Decided { index, text, question, outcome, measured });
        }

        // The results are saved before anything else can fail.
        self.record.measurements.extend(decided.iter().map(|own| own.measured.clone()));
        pending.key = job_key();
        let text = pending.text_so_far();
        if game.turn() == Turn::Measure {
            self.record.pending = Some(pending);
            self.waiting = Some(game);
        } else {
            self.record.moves.push(text.clone());
            self.record.pending = None;
            self.movers.push(side);
            self.waiting = None;
            self.game = game;
        }
        self.save_if_asked()?;

        if !self.has_secrets() {
            for Decided { index, text, question, outcome, measured } in decided {
                observe(Event::Decided(Decision {
                    text,
                    question: &question.question,
                    readout: &readouts[index],
                    device: job.device.as_deref(),
                    outcome: &question.outcomes[outcome],
                    measured: &measured,
                    tolerance,
                    asked,
                    index,
                }))?;
            }
        }
        if let Some(shots) = all_invalid {
            self.attempts += 1;
            return Err(Error::NoValidShot(format!(
                "{backend} returned {} for {} and none was valid, so the game waits at that measurement",
                counted(shots, "shot"),
                self.public_words(text)
            )));
        }
        if self.is_waiting() {
            return Ok(());
        }
        observe(Event::Played(number, side, &self.game.describe_move(&text, self.has_secrets())))
    }
}
