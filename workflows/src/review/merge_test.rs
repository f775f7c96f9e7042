//! One test of all of a game's merges against coin flips.
//!
//! A shot scores 1 if the piece is on a merge's target, and −1 if it stayed on the source. With no
//! interference, the mean score is known whatever went in. Each shot is then a bet on interference,
//! which coins cannot win in the long run, so 1 over the winnings is a p-value for any number of shots.

use ketboard_games::Merge;
use serde::Serialize;

use crate::report::statistics::Z95;

/// How far noise may bend a coin's mean score, which is five points in the chance of arriving.
const BENT_COIN: f64 = 0.1;
/// The stakes suit each of these visibilities in turn, and the winnings are averaged.
const VISIBILITIES: [f64; 6] = [0.05, 0.1, 0.2, 0.4, 0.7, 0.95];
const LEVEL: f64 = 0.01;

/// One merge's shots, with the sign chosen so that interference raises the score.
pub struct Scores {
    /// The shots that score −1, 0 and 1.
    shots: [f64; 3],
    classical: f64,
    exact: f64,
    /// The exact chance that the piece is on either square.
    present: f64,
}

impl Scores {
    /// `shots` go by what the target read, and then the source. There are none if a coin would do as
    /// well as the merge.
    pub fn of(merge: &Merge, shots: [[usize; 2]; 2]) -> Option<Self> {
        let [exact, classical] =
            [merge.exact, merge.classical].map(|[target, source]| target - source);
        let sign = (exact - classical).signum();
        let mut shots =
            [shots[0][1], shots[0][0] + shots[1][1], shots[1][0]].map(|count| count as f64);
        if sign < 0.0 {
            shots.reverse();
        }
        let present = merge.exact.iter().sum();
        let scores = Self { shots, classical: sign * classical, exact: sign * exact, present };
        (scores.gap() > BENT_COIN + 1e-9).then_some(scores)
    }

    fn gap(&self) -> f64 {
        self.exact - self.classical
    }

    fn total(&self) -> f64 {
        self.shots.iter().sum()
    }

    fn log_winnings(&self, visibility: f64) -> f64 {
        let best_coin = self.classical + BENT_COIN;
        // No shot may lose the whole stake.
        let stake =
            visibility * ((self.exact - best_coin) / self.present).min(1.0 / (1.0 + best_coin));
        let scored = self.shots.iter().zip([-1.0, 0.0, 1.0]);
        scored.map(|(shots, score)| shots * (stake * (score - best_coin)).ln_1p()).sum()
    }

    fn mean(&self) -> f64 {
        (self.shots[2] - self.shots[0]) / self.total()
    }

    /// Of one shot. One more shot of each sign keeps it from being 0 when all agree.
    fn variance(&self) -> f64 {
        let [down, _, up] = self.shots.map(|shots| (shots + 1.0) / (self.total() + 2.0));
        up + down - (up - down).powi(2)
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct MergeTest {
    /// Those that can be told from a coin.
    pub merges: usize,
    /// How far they went from a coin's results, at 0, to the exact ones, at 1.
    pub visibility: f64,
    pub visibility_interval: [f64; 2],
    /// At least the chance that coins would do so well.
    pub p_value: f64,
    pub interferes: bool,
}

impl MergeTest {
    pub fn of(all: &[Scores]) -> Option<Self> {
        if all.is_empty() {
            return None;
        }
        let sum = |part: &dyn Fn(&Scores) -> f64| all.iter().map(part).sum::<f64>();
        let winnings =
            VISIBILITIES.map(|visibility| sum(&|own| own.log_winnings(visibility)).exp());
        let p_value = (winnings.len() as f64 / winnings.iter().sum::<f64>()).min(1.0);

        let weight = sum(&|own| own.total() * own.gap().powi(2));
        let visibility =
            sum(&|own| own.total() * own.gap() * (own.mean() - own.classical)) / weight;
        let margin =
            Z95 * sum(&|own| own.total() * own.gap().powi(2) * own.variance()).sqrt() / weight;
        Some(Self {
            merges: all.len(),
            visibility,
            visibility_interval: [visibility - margin, visibility + margin],
            p_value,
            interferes: p_value < LEVEL,
        })
    }
}

#[cfg(test)]
mod tests {
    use ketboard_backends::draws::multinomial;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// A test of three perfect merges, whose shots score −1, 0 and 1 with these chances.
    fn tested(shots: usize, odds: [f64; 3], rng: &mut ChaCha8Rng) -> MergeTest {
        let scores = [(); 3].map(|()| {
            let counts = multinomial(shots, &odds, rng);
            Scores {
                shots: [0, 1, 2].map(|own| counts[own] as f64),
                classical: 0.0,
                exact: 1.0,
                present: 1.0,
            }
        });
        MergeTest::of(&scores).unwrap()
    }

    #[test]
    fn a_bent_coin_seldom_passes_and_weak_interference_does() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for shots in [3, 30, 3000] {
            let passed =
                (0..1000).filter(|_| tested(shots, [0.45, 0.0, 0.55], rng).interferes).count();
            assert!(passed <= 10, "{shots}: {passed}");
        }
        assert!((0..100).all(|_| tested(1000, [0.3, 0.15, 0.55], rng).interferes));
    }

    #[test]
    fn the_interval_covers_the_visibility_about_95_times_in_100() {
        let rng = &mut ChaCha8Rng::seed_from_u64(2);
        let intervals = (0..1000).map(|_| tested(300, [0.05, 0.1, 0.85], rng).visibility_interval);
        let covered = intervals.filter(|&[low, high]| (low..=high).contains(&0.8)).count();
        assert!((930..975).contains(&covered), "{covered}");
    }
}
