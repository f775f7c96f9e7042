//! Many games between agents: experiments and tournaments.
//!
//! A `series` is what the user asks for. Its `schedule` lists cells, each a game's options and two
//! agents. `runner` has the `referee` play their games on all cores, into a `saved_run` of `tally`s.
//! Those hold only sums of whole numbers, so they are small, and the same in whatever order the
//! games end. `experiment` and `tournament` report on a saved run. A `batch` is for agents that learn.

mod batch;
mod experiment;
mod figures;
mod notes;
mod observation;
mod referee;
mod relay;
mod runner;
mod saved_run;
mod schedule;
mod series;
mod sweep_plots;
mod tally;
mod tournament;

pub use batch::Batch;
pub use experiment::Experiment;
pub use observation::Observation;
pub use saved_run::SavedRun;
pub use series::{MOST_GAMES, Pairing, Series};
pub use tournament::Tournament;
