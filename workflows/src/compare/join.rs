//! Joins saved comparisons of one subject, such as those of different days.

use std::path::PathBuf;

use ketboard_support::files;

use super::study::{BackendRun, Case, Compared, Study};
use crate::error::{Result, refuse};

/// An outcome that only an error can give comes last, and an older comparison may lack it.
fn is_same_case(a: &Case, b: &Case) -> bool {
    let possible = |case: &Case| case.outcomes.iter().filter(|own| own.chance > 0.0).count();
    let mut both = a.outcomes.iter().zip(&b.outcomes);
    (a.repeat, a.is_program, possible(a)) == (b.repeat, b.is_program, possible(b))
        && both.all(|(a, b)| a.name == b.name && (a.chance - b.chance).abs() < 1e-9)
}

fn is_same_subject(a: &Compared, b: &Compared) -> bool {
    let is_named_alike = a.title == b.title || a.cases.iter().all(|case| case.is_program);
    is_named_alike
        && (a.kind, a.cases.len()) == (b.kind, b.cases.len())
        && a.cases.iter().zip(&b.cases).all(|(a, b)| is_same_case(a, b))
}

fn share_a_job(a: &BackendRun, b: &BackendRun) -> bool {
    a.jobs.iter().any(|job| b.jobs.iter().any(|other| other.key == job.key))
}

impl Study {
    /// Opens several saved comparisons of one subject, as one.
    pub fn open_joined(paths: &[PathBuf]) -> Result<Self> {
        let Some((first, others)) = paths.split_first() else { return refuse("no file is named") };
        let mut whole = Self::open(first)?;
        for path in others {
            whole.join(Self::open(path)?).map_err(|error| error.within(files::name(path)))?;
        }
        if !others.is_empty() {
            whole.tell_runs_apart();
        }
        Ok(whole)
    }

    fn join(&mut self, other: Self) -> Result {
        let own = &mut self.subject;
        if !is_same_subject(own, &other.subject) {
            return refuse(
                "it compares other circuits than the first file, or repeats them otherwise",
            );
        }
        if self.mode != other.mode {
            return refuse(format!(
                "it is in {} mode, and the first file in {}",
                other.mode, self.mode
            ));
        }
        if self.runs.iter().any(|run| other.runs.iter().any(|new| share_a_job(run, new))) {
            return refuse("some of its shots are already in another file");
        }
        if own.witnesses.is_empty() {
            own.witnesses = other.subject.witnesses;
        } else if !other.subject.witnesses.is_empty() && own.witnesses != other.subject.witnesses {
            return refuse("its witness measures in other bases than that of the first file");
        }
        for (case, theirs) in own.cases.iter_mut().zip(other.subject.cases) {
            if theirs.outcomes.len() > case.outcomes.len() {
                case.outcomes = theirs.outcomes;
            }
        }
        let earlier = self.runs.len();
        for mut run in other.runs {
            run.twin_of = run.twin_of.map(|original| original + earlier);
            self.runs.push(run);
        }
        self.mitigations.extend(other.mitigations);
        self.mitigations.sort();
        self.mitigations.dedup();
        self.failed.extend(other.failed);
        Ok(())
    }

    /// Gives the runs of one backend their dates, and a number where that is not enough.
    fn tell_runs_apart(&mut self) {
        let day = |run: &BackendRun| {
            let original = run.twin_of.map_or(run, |original| &self.runs[original]);
            original.date().and_then(|date| date.get(..10)).unwrap_or("undated").to_owned()
        };
        let mut notes = Vec::new();
        for (index, run) in self.runs.iter().enumerate() {
            let is_namesake = |other: &&BackendRun| other.backend == run.backend;
            let is_alike = |other: &&BackendRun| is_namesake(other) && day(other) == day(run);
            notes.push(if self.runs.iter().filter(is_namesake).count() == 1 {
                None
            } else if self.runs.iter().filter(is_alike).count() == 1 {
                Some(day(run))
            } else {
                let number = self.runs[..=index].iter().filter(is_alike).count();
                Some(format!("{}, run {number}", day(run)))
            });
        }
        for (run, note) in self.runs.iter_mut().zip(notes) {
            run.when = note;
        }
    }
}
