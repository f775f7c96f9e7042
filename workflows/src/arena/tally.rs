//! Sums over games. They take the same room for ten games as for a billion.

use ketboard_games::{
    Status,
    agents::{
        Agent,
        playout::{MOST_EVENTS, Playout},
    },
};
use serde::{Deserialize, Serialize};

use crate::{record, report::statistics::t95};

const FORFEITS_KEPT: usize = 10;
const BINS: usize = 48;

/// What went wrong in one game.
#[derive(Default)]
pub struct Incidents {
    pub rejected_shots: u64,
    /// The moves that search made for a chess engine.
    pub engine_failures: u64,
    pub forfeit: Option<record::Forfeit>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Forfeit {
    pub game: u64,
    pub agent: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// White's wins, Black's wins, and draws.
    pub results: [u64; 3],
    /// The draws that are games stopped for their length.
    pub stopped: u64,
    pub moves: u64,
    choices: u64,
    /// Of each game's moves squared, its choices squared, and their product.
    squares: [u128; 3],
    /// Each kind of move, as White and Black made it, and then as winners and losers did.
    pub events: [[u64; MOST_EVENTS]; 4],
    /// The games whose measurements were counted, and the sums of those counts and of their squares.
    /// The first release counted none.
    #[serde(default)]
    measurements: [u64; 3],
    pub rejected_shots: u64,
    #[serde(default)]
    pub engine_failures: u64,
    pub forfeits: u64,
    /// Those of the lowest games.
    pub first_forfeits: Vec<Forfeit>,
    pub lengths: Histogram,
}

/// Counts of lengths, in bins whose width doubles until the longest game fits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub doublings: u32,
    pub counts: Vec<u64>,
}

impl Histogram {
    fn widen(&mut self) {
        self.counts = self.counts.chunks(2).map(|pair| pair.iter().sum()).collect();
        self.doublings += 1;
    }

    fn add(&mut self, length: u64, count: u64) {
        while length >> self.doublings >= BINS as u64 {
            self.widen();
        }
        let bin = (length >> self.doublings) as usize;
        self.counts.resize(self.counts.len().max(bin + 1), 0);
        self.counts[bin] += count;
    }
}

fn add_each<T: Copy + std::ops::AddAssign>(sums: &mut [T], parts: impl IntoIterator<Item = T>) {
    for (sum, part) in sums.iter_mut().zip(parts) {
        *sum += part;
    }
}

impl Tally {
    pub fn games(&self) -> u64 {
        self.results.iter().sum()
    }

    pub fn count(
        &mut self,
        game: u64,
        played: &Playout,
        incidents: Incidents,
        agents: &[Agent; 2],
    ) {
        let winner =
            [Status::White, Status::Black].iter().position(|&status| status == played.status);
        self.results[winner.unwrap_or(2)] += 1;
        self.stopped += u64::from(played.status == Status::Ongoing);
        self.moves += u64::from(played.moves);
        self.choices += played.choices;
        let moves = u128::from(played.moves);
        let choices = u128::from(played.choices);
        add_each(&mut self.squares, [moves * moves, choices * choices, moves * choices]);
        for (side, events) in played.events.into_iter().enumerate() {
            let events = events.map(u64::from);
            add_each(&mut self.events[side], events);
            if let Some(winner) = winner {
                add_each(&mut self.events[2 + usize::from(winner != side)], events);
            }
        }
        add_each(
            &mut self.measurements,
            [0, 1, 2].map(|power| u64::from(played.measurements).pow(power)),
        );
        self.rejected_shots += incidents.rejected_shots;
        self.engine_failures += incidents.engine_failures;
        self.lengths.add(played.moves.into(), 1);
        if let Some(record::Forfeit { side, reason }) = incidents.forfeit {
            self.forfeits += 1;
            self.keep_forfeits([Forfeit {
                game,
                agent: agents[side as usize].to_string(),
                reason,
            }]);
        }
    }

    fn keep_forfeits(&mut self, more: impl IntoIterator<Item = Forfeit>) {
        self.first_forfeits.extend(more);
        self.first_forfeits.sort();
        self.first_forfeits.truncate(FORFEITS_KEPT);
    }

    pub fn add(&mut self, other: Self) {
        add_each(&mut self.results, other.results);
        add_each(&mut self.squares, other.squares);
        add_each(&mut self.measurements, other.measurements);
        for (sums, parts) in self.events.iter_mut().zip(other.events) {
            add_each(sums, parts);
        }
        self.stopped += other.stopped;
        self.moves += other.moves;
        self.choices += other.choices;
        self.rejected_shots += other.rejected_shots;
        self.engine_failures += other.engine_failures;
        self.forfeits += other.forfeits;
        self.keep_forfeits(other.first_forfeits);
        while self.lengths.doublings < other.lengths.doublings {
            self.lengths.widen();
        }
        for (bin, count) in (0..).zip(other.lengths.counts) {
            self.lengths.add(bin << other.lengths.doublings, count);
        }
    }

    /// Whether its figures are small enough to be added up, as those of a real run are.
    pub fn is_sane(&self) -> bool {
        let Histogram { doublings, counts } = &self.lengths;
        let singles = [
            self.stopped,
            self.moves,
            self.choices,
            self.rejected_shots,
            self.forfeits,
            self.engine_failures,
        ];
        let mut all =
            self.results.iter().chain(&singles).chain(self.events.as_flattened()).chain(counts);
        all.all(|&sum| sum < 1 << 52)
            && self.measurements.iter().all(|&sum| sum < 1 << 62)
            && self.squares.iter().all(|&sum| sum < 1 << 110)
            && *doublings < 32
            && counts.len() <= BINS
    }

    pub fn mean_moves(&self) -> f64 {
        self.moves as f64 / self.games().max(1) as f64
    }

    /// Of the sample, with Bessel's correction.
    pub fn stdev_moves(&self) -> f64 {
        let spread = self.squares[0] as f64 - self.moves as f64 * self.mean_moves();
        (spread.max(0.0) / (self.games().max(2) - 1) as f64).sqrt()
    }

    /// Half the width of the 95% interval of the mean length.
    pub fn moves_margin(&self) -> f64 {
        t95(self.games()) * self.stdev_moves() / (self.games().max(1) as f64).sqrt()
    }

    /// The mean measurements of a game and half the width of its 95% interval, if any were counted.
    pub fn mean_measurements(&self) -> Option<(f64, f64)> {
        let [games, sum, squares] = self.measurements.map(|sum| sum as f64);
        let mean = sum / games;
        let variance = (squares - sum * mean).max(0.0) / (games - 1.0).max(1.0);
        (games > 0.0).then(|| (mean, t95(self.measurements[0]) * (variance / games).sqrt()))
    }

    /// The mean number of legal moves over all turns.
    pub fn branching(&self) -> f64 {
        self.choices as f64 / self.moves.max(1) as f64
    }

    /// The turns of a game are not independent, so this is the margin of a ratio over whole games.
    pub fn branching_margin(&self) -> f64 {
        let [moves, choices, both] = self.squares.map(|sum| sum as f64);
        let ratio = self.branching();
        t95(self.games()) * (choices - 2.0 * ratio * both + ratio * ratio * moves).max(0.0).sqrt()
            / self.moves.max(1) as f64
    }
}
