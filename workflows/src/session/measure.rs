//! Decides a move's measurements from a backend's bitstrings, and from nothing else.

use std::time::Duration;

use ketboard_backends::Job;
use ketboard_circuits::{Device, compile::Mode};
use ketboard_games::{AnyGame, Measurement, Outcome, Readout, Side, Turn, faults};
use ketboard_support::text::counted;

use super::{
    Session,
    answers::{DecidingShot, Reading},
    asking::Answer,
    jobs::GameJob,
    moves::{checksum, refusal},
};
use crate::{
    circuits::sources_of,
    error::{Error, Result},
    record::{Measured, Pending},
    seed::job_key,
    tolerance::Tolerance,
};

/// What a front end may want to tell.
pub enum Event<'a> {
    /// A job's status, and the time since it was sent.
    Waiting(&'a str, Duration),
    /// That another backend or another circuit is used instead, and why.
    FellBack(&'a str),
    /// A measurement that has been made.
    Decided(Decision<'a>),
    /// A complete move, with its number and who made it.
    Played(usize, Side, &'a str),
    /// What that move did, in a session that keeps stories.
    Told(&'a str),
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
pub(super) fn described(reading: &Reading, measured: Measured) -> Measured {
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
    fn pending_job(&mut self, pending: &Pending) -> Result<Job> {
        let number = self.moves().len() + 1;
        let text = pending.text_so_far();
        let seed = self.present_seed().for_job([number, pending.outcomes.len(), 0]);
        // Rules that have changed since must not take up the shots of another circuit.
        let done = self.waiting.as_deref().and_then(checksum).unwrap_or_default();
        let mut job = self.blank_job(&pending.key, &(text.clone() + &done), seed)?;
        job.title = format!("{}, move {number}: {}", self.record.game, self.public_words(text));
        Ok(job)
    }

    /// Runs one job for all the waiting measurements, and applies its results in order.
    fn run_job(&mut self, asked: &dyn AnyGame, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let Some(mut pending) = self.record.pending.clone() else { return Ok(()) };
        if self.record.evidence.waiting.is_some() {
            self.run_merges(observe)?;
        }
        let number = self.moves().len() + 1;
        let side = self.turn();
        let blank = self.pending_job(&pending)?;
        let answer = self.ask_backend(&blank, Some(asked), &self.due_merges()?, observe)?;
        let Answer { backend, sent: GameJob { job, readouts, .. }, shots, later_cut, .. } = &answer;

        let tolerance = self.compiler().tolerance;
        let mut game = asked.copy();
        let mut own_questions = asked.measurements().into_iter();
        let mut decided = Vec::new();
        let mut all_invalid = None;
        for (index, (readout, shots)) in readouts.iter().zip(shots).enumerate() {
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
                later_cut: *later_cut,
                circuit: answer.is_worth_keeping.then(|| {
                    let named = reading.bitstrings().map(|(bits, outcome)| {
                        (bits.clone(), outcome.map(|own| question.outcomes[own].name.clone()))
                    });
                    self.record.evidence.keep(answer.ran(index), named.collect())
                }),
                ..described(&reading, Measured::of(backend, shots))
            };
            let text = pending.text_so_far();
            pending.outcomes.push(name.clone());
            // If the rules fail, the game keeps its job's key, and so gets the same shots once they are mended.
            faults::watching(|| game.resolve(outcome)).map_err(refusal(&pending.text_so_far()))?;
            decided.push(Decided { index, text, question, outcome, measured });
        }

        // The results are saved before anything else can fail.
        self.record.measurements.extend(decided.iter().map(|own| own.measured.clone()));
        self.keep_merges(&answer);
        pending.key = job_key();
        let text = pending.text_so_far();
        if game.turn() == Turn::Measure {
            self.record.pending = Some(pending);
            self.waiting = Some(game);
        } else {
            self.record.rule_checksums.extend(checksum(&*game));
            self.record.pending = None;
            self.waiting = None;
            self.add_move(side, text.clone(), game);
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
        self.announce(number, observe)
    }
}
