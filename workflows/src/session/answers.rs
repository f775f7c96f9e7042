//! Reads a job's shots as the outcomes of a move's measurements. No shot is used twice.

use ketboard_backends::Shots;
use ketboard_circuits::Bits;
use ketboard_games::{AnyGame, Measurement, Readout};

use crate::{report::statistics::distance, tolerance::Tolerance};

/// Skipping shots magnifies noise, so a circuit answers only if this share of its odds is left.
const LEAST_LEFT: f64 = 0.1;
/// And only if its bias then meets the tolerance, or has grown by no more than this factor.
const MOST_GROWTH: f64 = 1.25;

/// A circuit of a job, as the answer to a measurement.
pub struct Reading<'a> {
    pub readout: &'a Readout,
    /// For each of the circuit's outcomes, the measurement's. A shot that has none is skipped.
    outcomes: Vec<Option<usize>>,
    pub expected_bias: Option<f64>,
}

/// The shot that decides.
pub struct DecidingShot<'a> {
    pub bits: &'a Bits,
    pub outcome: usize,
    /// The invalid shots before it.
    pub rejected: usize,
}

impl<'a> Reading<'a> {
    /// Of the measurement's own circuit.
    pub fn own(readout: &'a Readout) -> Self {
        let outcomes = (0..readout.outcomes.len()).map(Some).collect();
        Self { readout, outcomes, expected_bias: readout.expected_bias }
    }

    /// Of a circuit that was sent ahead, if it gives the game's `waiting` measurement its exact odds.
    pub fn ahead(
        readout: &'a Readout,
        game: &dyn AnyGame,
        waiting: &Measurement,
        tolerance: Tolerance,
    ) -> Option<Self> {
        let mut outcomes = Vec::new();
        for name in game.reread(readout)? {
            outcomes.push(match name {
                Some(name) => Some(waiting.outcomes.iter().position(|own| own.name == name)?),
                None => None,
            });
        }
        let mut reading = Self { readout, outcomes, expected_bias: readout.expected_bias };
        let exact = Vec::from_iter(waiting.outcomes.iter().map(|outcome| outcome.chance));
        let sent = Vec::from_iter(readout.outcomes.iter().map(|outcome| outcome.chance));
        let (odds, left) = reading.among_kept(&sent, exact.len());
        if left < LEAST_LEFT || distance(&odds, &exact) > 1e-10 {
            return None;
        }
        if let (Some(noisy), Some(before)) = (&readout.expected_odds, readout.expected_bias) {
            let bias = distance(&reading.among_kept(noisy, exact.len()).0, &exact);
            if bias > tolerance.get().max(MOST_GROWTH * before) {
                return None;
            }
            reading.expected_bias = Some(bias);
        }
        Some(reading)
    }

    /// The measurement's odds, from those of the circuit, and the share that is not skipped.
    fn among_kept(&self, chances: &[f64], outcomes: usize) -> (Vec<f64>, f64) {
        let mut odds = vec![0.0; outcomes];
        for (outcome, chance) in self.outcomes.iter().zip(chances) {
            if let Some(outcome) = *outcome {
                odds[outcome] += chance;
            }
        }
        let left: f64 = odds.iter().sum();
        (odds.into_iter().map(|chance| chance / left).collect(), left)
    }

    /// Each valid bitstring, with the place of its outcome among the measurement's, unless it is skipped.
    pub fn bitstrings(&self) -> impl Iterator<Item = (&Bits, Option<usize>)> {
        self.readout.valid.iter().map(|(bits, &outcome)| (bits, self.outcomes[outcome]))
    }

    /// The first valid shot that is not skipped. A majority would bend the odds.
    pub fn deciding_shot<'s>(&self, shots: &'s Shots) -> Option<DecidingShot<'s>> {
        let mut rejected = 0;
        for bits in shots.iter() {
            match self.readout.valid.get(bits).map(|&outcome| self.outcomes[outcome]) {
                Some(Some(outcome)) => return Some(DecidingShot { bits, outcome, rejected }),
                Some(None) => {}
                None => rejected += 1,
            }
        }
        None
    }
}
