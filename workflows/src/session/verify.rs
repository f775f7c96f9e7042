//! Runs a game's merges on its backend, to see that they interfere there. They decide nothing.

use ketboard_backends::limits;

use super::{Event, Session, asking::Answer, jobs::DueMerge, unobserved};
use crate::{
    error::{Error, Result, check_range},
    record::VerifiedMerge,
    request::Collecting,
    seed::job_key,
};

impl Session {
    /// Takes more shots from now on, or runs every merge too, and keeps all that in the record. A merge
    /// rides in the next job, and [`Session::verify_merges`] runs those that are left.
    pub fn collect(&mut self, Collecting { shots, verify }: Collecting) -> Result {
        let evidence = &mut self.record.evidence;
        if let Some(shots) = shots {
            check_range("shots", shots, 1..=limits::SHOTS)?;
            evidence.shots = Some(shots);
        }
        evidence.verify |= verify;
        Ok(())
    }

    /// The place of merges among the game's kinds of move, if it has any.
    pub(crate) fn merge_event(&self) -> Option<usize> {
        self.game_type.events.iter().position(|&kind| kind == "merges")
    }

    /// The merges that have been played, and are to be run but have not been.
    pub(super) fn due_merges(&self) -> Result<Vec<DueMerge>> {
        let evidence = &self.record.evidence;
        let mut due = Vec::new();
        if !evidence.verify || self.merge_event().is_none() {
            return Ok(due);
        }
        self.trace(self.moves().len(), |earlier| {
            let number = earlier.moves().len() + 1;
            if let Some(text) = self.moves().get(number - 1).and_then(|text| text.split('@').next())
                && evidence.merges.iter().all(|merge| merge.number != number)
                && let Some(merge) = earlier.game.merge(text, self.record.mode)
            {
                due.push(DueMerge { number, readout: merge.readout });
            }
            Ok(())
        })?;
        Ok(due)
    }

    pub(super) fn keep_merges(&mut self, answer: &Answer) {
        let evidence = &mut self.record.evidence;
        for &(number, place) in &answer.sent.merges {
            let circuit = place.map(|place| {
                let ran = answer.ran(place);
                let named = ran.program.decoder().into_iter().flat_map(|own| own.outcomes.clone());
                evidence.keep(ran, named.map(|(bits, name)| (bits, Some(name))).collect())
            });
            evidence.merges.push(VerifiedMerge { number, circuit });
        }
    }

    /// Runs the merges that no job has carried yet, in one job. While a move waits for its
    /// measurement, they are left for that job.
    pub fn verify_merges(&mut self) -> Result {
        self.verify_merges_observed(&mut unobserved).map_err(Error::in_plain_words)
    }

    /// [`Session::verify_merges`], telling an observer what happens. Its errors keep their remedies.
    pub fn verify_merges_observed(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        if self.is_waiting() { Ok(()) } else { self.run_merges(observe) }
    }

    pub(super) fn run_merges(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        let due = self.due_merges()?;
        if due.is_empty() {
            self.record.evidence.waiting = None;
            return Ok(());
        }
        let key = self.record.evidence.waiting.get_or_insert_with(job_key).clone();
        let seed = self.present_seed().for_job([self.moves().len(), 0, 1]);
        let mut blank = self.blank_job(&key, "", seed)?;
        // More moves may be played before it is taken up again.
        blank.subject = key;
        blank.title = format!("{}: its merges", self.record.game);
        let answer = self.ask_backend(&blank, None, &due, observe)?;
        self.keep_merges(&answer);
        self.record.evidence.waiting = None;
        self.save_if_asked()
    }
}
