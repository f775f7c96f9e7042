//! Keeps what a job did run, when the provider says that some of its programs failed.

use ketboard_backends::{Error, Shots, Usage};

use super::{Entry, Journal, State};

/// A program's shots, or the provider's reason for having none.
pub(crate) type ProgramResult = Result<Shots, String>;

impl Entry {
    /// An entry for `count` of its programs, from `start`. What they used stays with the whole.
    fn part(&self, start: usize, count: usize) -> Self {
        let mut submission = self.submission.clone();
        submission.job.programs = submission.job.programs[start..start + count].to_vec();
        submission.first += start;
        submission.request.tag = format!("{}-{}", self.tag(), start + 1);
        submission.request.body = serde_json::Value::Null;
        let mut state = State::ready(Usage::default());
        state.replaced = self.state.replaced;
        Self { submission, state }
    }
}

impl Journal {
    /// Stores a result for each of an entry's programs.
    ///
    /// If only some failed, the entry ends and gives way to parts, each a row of programs that all
    /// ran or all failed. A resume then orders only the failed ones.
    pub(crate) fn settle(&self, entry: &mut Entry, results: &[ProgramResult]) -> Result<(), Error> {
        let shots_of = |row: &[ProgramResult]| row.iter().flatten().cloned().collect::<Vec<_>>();
        let Some(reason) = results.iter().find_map(|result| result.as_ref().err()) else {
            return self.complete(entry, &shots_of(results));
        };
        let all = results.len();
        let failed = results.iter().filter(|result| result.is_err()).count();
        if failed == all {
            return self.update(entry, |state| state.end(format!("failed: {reason}")));
        }
        self.atomically(|| {
            let status = format!(
                "failed in {failed} of its {all} circuits: {reason}. The others' shots are kept, and are not bought again"
            );
            self.update(entry, |state| state.end(status))?;
            let calibration = self.calibration_of(entry)?;
            let mut start = 0;
            for row in results.chunk_by(|a, b| a.is_ok() == b.is_ok()) {
                let mut part = entry.part(start, row.len());
                start += row.len();
                // The job may have been fetched before.
                if !self.entries_where("tag = ?", part.tag())?.is_empty() {
                    continue;
                }
                part.submission.job.device.clone_from(&calibration);
                self.add(&part)?;
                match &row[0] {
                    Ok(_) => self.complete(&mut part, &shots_of(row))?,
                    Err(reason) => {
                        self.update(&mut part, |state| state.end(format!("failed: {reason}")))?;
                    }
                }
            }
            self.update(entry, |state| state.replaced = true)
        })
    }
}
