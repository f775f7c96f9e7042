//! Intervals and tests that several reports use.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// A normal variable lies within this many standard deviations 95 times in 100.
pub const Z95: f64 = 1.959_963_984_540_054;

/// [`Z95`], widened for a mean of so few `samples` that their spread is itself in doubt. One
/// sample has no spread, and so no interval.
pub fn t95(samples: u64) -> f64 {
    if samples >= 1000 {
        return Z95;
    }
    StudentsT::new(0.0, 1.0, samples as f64 - 1.0)
        .map_or(f64::NAN, |student| student.inverse_cdf(0.975))
}

/// Weights scaled to sum to 1, unless there are none.
pub fn shares(weights: impl Iterator<Item = f64> + Clone) -> Option<Vec<f64>> {
    let total: f64 = weights.clone().sum();
    (total > 0.0).then(|| weights.map(|weight| weight / total).collect())
}

/// The total variation distance. Where one list is the shorter, its missing chances are 0.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    let gap = |index: usize| (a.get(index).unwrap_or(&0.0) - b.get(index).unwrap_or(&0.0)).abs();
    ((0..a.len().max(b.len())).map(gap).sum::<f64>() / 2.0).min(1.0)
}

/// Wilson's 95% interval for a share.
pub fn share_interval(count: usize, shots: usize) -> [f64; 2] {
    let share = count as f64 / shots as f64;
    let weight = Z95 * Z95 / shots as f64;
    let reach = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt();
    [-reach, reach].map(|reach| ((share + weight / 2.0 + reach) / (1.0 + weight)).clamp(0.0, 1.0))
}

/// The points a game from some wins, losses and draws, with a 95% interval. As Agresti and Coull
/// do for a share, the interval adds two wins and two losses, so that a clean sweep has one too.
pub fn score(results: [u64; 3]) -> (f64, [f64; 2]) {
    let [wins, losses, draws] = results.map(|count| count as f64);
    let games = wins + losses + draws + 4.0;
    let mean = (wins + 2.0 + draws / 2.0) / games;
    let margin = Z95 * (((wins + 2.0 + draws / 4.0) / games - mean * mean) / games).sqrt();
    let score = if games > 4.0 { (wins + draws / 2.0) / (games - 4.0) } else { 0.5 };
    (score, [(mean - margin).clamp(0.0, score), (mean + margin).clamp(score, 1.0)])
}

/// The chance that two equal players' decisive games split at least this unevenly.
pub fn sign_test(wins: u64, losses: u64) -> f64 {
    Binomial::new(0.5, wins + losses)
        .map_or(1.0, |fair| (2.0 * fair.cdf(wins.min(losses))).min(1.0))
}

/// Which of several tests are significant, with at most a 5% chance of any false one (Holm).
pub fn holm(chances: &[f64]) -> Vec<bool> {
    let mut order = Vec::from_iter(0..chances.len());
    order.sort_by(|&a, &b| chances[a].total_cmp(&chances[b]));
    let passes =
        |&(rank, &test): &(usize, &usize)| chances[test] * (chances.len() - rank) as f64 <= 0.05;
    let mut verdicts = vec![false; chances.len()];
    for (_, &test) in order.iter().enumerate().take_while(passes) {
        verdicts[test] = true;
    }
    verdicts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_of_the_tables() {
        assert!((t95(10) - 2.262_157).abs() < 1e-4 && t95(5000) == Z95);
        assert!((sign_test(9, 1) - 22.0 / 1024.0).abs() < 1e-12 && sign_test(0, 0) == 1.0);
        assert_eq!(holm(&[0.03, 0.01, 0.04, 0.012]), [false, true, false, true]);
        let (points, [low, high]) = score([20, 0, 0]);
        assert!(points == 1.0 && high == 1.0 && (0.8..0.85).contains(&low));
    }
}
