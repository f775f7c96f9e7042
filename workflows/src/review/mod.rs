//! What noise did to a game: to each measurement, to each merge, and to its course.
//!
//! A `sample` is one circuit's shots, from the record or from running the game's circuits again. The
//! samples of one source make an `account`, with the chance that the game was `changed` and the
//! `merge_test`. `render` shows them. The statistics and histograms are those of [`compare`].

mod account;
mod changed;
mod merge_test;
mod render;
mod sample;

use account::Account;
use ketboard_backends::{Backend, Terms};
use serde::Serialize;

use crate::{
    compare::{CompareRequest, Study, compare},
    error::Result,
    request::{Measuring, Position, Subject},
    seed::Seed,
    session::{PlayedMove, Session},
    spending::{Delivery, SpendingScope},
};

/// How to run a game's circuits again.
#[derive(Clone, Debug)]
pub struct ReviewRequest {
    /// Shots of each circuit.
    pub shots: usize,
    /// How to compile. The mode and the tolerance are by default the game's own.
    pub measuring: Measuring,
}

impl Default for ReviewRequest {
    fn default() -> Self {
        Self { shots: 1000, measuring: Measuring::default() }
    }
}

/// The [`Report`](crate::report::Report) of one game.
#[derive(Serialize)]
pub struct Review {
    title: String,
    game: &'static str,
    /// What the record itself shows.
    #[serde(flatten)]
    played: Account,
    /// What the record does not hold, a sentence each.
    lacks: Vec<String>,
    /// The same circuits on other backends.
    backends: Vec<Account>,
    /// Those that gave no results, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed: Vec<String>,
    #[serde(skip)]
    timeline: Vec<PlayedMove>,
}

impl Review {
    /// From the record alone.
    pub fn of(session: &Session) -> Result<Self> {
        let timeline = session.timeline()?;
        let record = session.as_record();
        let played = Account::of_record(record, &timeline)?;
        let game = session.about().name;
        Ok(Self {
            title: format!("A game of {game} on {}", played.backend),
            game,
            lacks: played.lacks(),
            played,
            backends: Vec::new(),
            failed: Vec::new(),
            timeline,
        })
    }

    fn with_reruns(mut self, study: &Study) -> Result<Self> {
        for run in &study.runs {
            self.backends.push(Account::of_rerun(&study.subject, run, &self.timeline)?);
        }
        for failed in &study.failed {
            self.failed.push(format!("{}: {}", failed.backend, failed.error));
        }
        Ok(self)
    }

    fn accounts(&self) -> impl Iterator<Item = &Account> + Clone {
        [&self.played].into_iter().chain(&self.backends)
    }
}

/// Reviews a game, and runs its measurements and merges again on each backend, in one job each.
///
/// If only some backends fail, the review has the others, and [`Delivery::confirm`] gives the error.
pub fn review(
    session: &Session,
    request: &ReviewRequest,
    backends: Vec<Box<dyn Backend>>,
    terms: &Terms,
) -> Result<Delivery<Review>> {
    let review = Review::of(session)?;
    if backends.is_empty() {
        return Ok(SpendingScope::unjournalled(Seed(0)).deliver(review));
    }
    let record = session.as_record();
    let mut measuring = request.measuring.clone();
    measuring.mode.get_or_insert(record.mode);
    measuring.tolerance = measuring.tolerance.or(record.tolerance);
    let again = CompareRequest {
        shots: request.shots,
        measuring,
        ..CompareRequest::new(Subject::Game(Position::of(session)))
    };
    compare(&again, backends, terms)?.try_map(|study| review.with_reruns(&study))
}
