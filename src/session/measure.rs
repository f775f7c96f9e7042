//! Decides a move's measurements from a backend's bitstrings, and from nothing else.

use ketboard_backends::{Job, Program};
use ketboard_circuits::{Device, compile::Mode, text::counted};

use super::Session;
use crate::{
    compiler::TRY_COMPACT,
    error::{Error, Result},
    games::{Outcome, Readout, Side, Turn},
    record::Measured,
    seed::job_key,
    table::AnyGame,
};

/// What a front end may want to tell.
pub(crate) enum Event<'a> {
    Waiting(&'a str),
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

/// Enough shots that a valid one is nearly sure, even if every error spoilt its shot.
fn shots_for(readouts: &[Readout], device: Option<&Device>) -> usize {
    let clean =
        |readout: &Readout| device.map_or(1.0, |device| device.error_free_chance(&readout.circuit));
    let worst = readouts.iter().map(clean).fold(1.0, f64::min).max(1e-9);
    ((1e-6_f64.ln() / (-worst).ln_1p()).ceil() as usize).clamp(32, 4096)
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

    /// Runs one job for all the waiting measurements, and applies its results in order.
    fn run_job(&mut self, asked: &dyn AnyGame, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let Some(mut pending) = self.record.pending.clone() else { return Ok(()) };
        let compiler = self.compiler();
        let (readouts, device) = (compiler.readouts(asked)?, compiler.device.as_deref());
        let programs = readouts
            .iter()
            .map(|readout| Program::of(&readout.circuit))
            .collect::<Result<_, _>>()?;
        let (number, side) = (self.moves().len() + 1, self.turn());
        let mut job = Job::new(
            &pending.key,
            programs,
            shots_for(&readouts, device),
            self.seed.for_job([number, pending.outcomes.len(), self.attempts]),
        );
        job.valid =
            Some(readouts.iter().map(|readout| readout.valid.keys().cloned().collect()).collect());
        let done = job.finish(&mut *self.backend, |status| _ = observe(Event::Waiting(status)));
        let done = done.map_err(|error| match error.into() {
            Error::Input(cause) if compiler.mode != Mode::Compact => {
                Error::Input(format!("{cause}; {TRY_COMPACT}"))
            }
            other => other,
        })?;

        let (mut game, mut decided, mut stuck) = (asked.copy(), Vec::new(), None);
        for (readout, shots) in readouts.iter().zip(&done.shots) {
            // The first valid shot decides. A majority would bend the odds.
            let Some((rejected, bits, outcome)) = shots
                .iter()
                .enumerate()
                .find_map(|(index, bits)| Some((index, bits, *readout.valid.get(bits)?)))
            else {
                pending.rejected += shots.iter().len();
                stuck = Some(shots.iter().len());
                break;
            };
            let name = &readout.outcomes[outcome].name;
            let measured = Measured {
                number,
                outcome: name.clone(),
                backend: Some(self.backend.name().to_owned()),
                job: done.id.clone(),
                mode: Some(readout.mode),
                bitstring: Some(bits.clone()),
                rejected: std::mem::take(&mut pending.rejected) + rejected,
                shuffled: shots.were_shuffled(),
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
            (self.record.pending, self.waiting, self.game) = (None, None, game);
        }
        self.save_if_asked()?;

        for (index, ((text, outcome, measured), measurement)) in
            decided.into_iter().zip(asked.measurements()).enumerate()
        {
            let (readout, question) = (&readouts[index], &measurement.question);
            let outcome = &readout.outcomes[outcome];
            observe(Event::Decided(Decision {
                text,
                question,
                asked: (asked, index),
                readout,
                device,
                outcome,
                measured: &measured,
            }))?;
        }
        if let Some(shots) = stuck {
            self.attempts += 1;
            let (backend, shots) = (self.backend.name(), counted(shots, "shot"));
            return Err(Error::NoValidShot(format!(
                "{backend} returned {shots} for {text} and none was valid, so the game waits at that measurement"
            )));
        }
        if self.waiting.is_none() { observe(Event::Played(number, side, &text)) } else { Ok(()) }
    }
}
