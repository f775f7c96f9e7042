//! The figures that an experiment's tables and plots take from a tally.

use super::tally::Tally;
use crate::report::statistics::{score, share_interval};

/// A value with its 95% interval.
pub type Figure = (f64, [f64; 2]);

fn about(value: f64, margin: f64) -> Figure {
    (value, [(value - margin).max(0.0), value + margin])
}

impl Tally {
    /// Each figure by its name in JSON.
    pub(super) fn figures(&self) -> [(&'static str, Figure); 6] {
        let games = self.games().max(1);
        let [white, black, draws] = self.results.map(|count| {
            (count as f64 / games as f64, share_interval(count as usize, games as usize))
        });
        [
            ("mean_moves", about(self.mean_moves(), self.moves_margin())),
            ("mean_branching", about(self.branching(), self.branching_margin())),
            ("white", white),
            ("black", black),
            ("draws", draws),
            ("white_score", score(self.results)),
        ]
    }

    pub(super) fn measurements(&self) -> Option<Figure> {
        self.mean_measurements().map(|(mean, margin)| about(mean, margin))
    }

    /// For each kind of move, how many a game had from White, Black, its winner and its loser.
    pub(super) fn event_rates(
        &self,
        names: &'static [&'static str],
    ) -> impl Iterator<Item = (&'static str, [Option<f64>; 4])> {
        let games = [self.games(), self.results[0] + self.results[1]];
        let rate = move |row: usize, kind: usize| {
            (games[row / 2] > 0).then(|| self.events[row][kind] as f64 / games[row / 2] as f64)
        };
        names
            .iter()
            .enumerate()
            .map(move |(kind, &name)| (name, [0, 1, 2, 3].map(|row| rate(row, kind))))
    }
}
