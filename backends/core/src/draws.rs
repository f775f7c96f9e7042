//! Deals shots among outcomes at random.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Exp1};

/// How many of `shots` have an outcome of this chance.
pub(crate) fn binomial(shots: usize, chance: f64, rng: &mut ChaCha8Rng) -> usize {
    if shots < 8 {
        return (0..shots).filter(|_| rng.random::<f64>() < chance).count();
    }
    Binomial::new(shots as u64, chance.clamp(0.0, 1.0))
        .map_or(0, |binomial| rng.sample(binomial) as usize)
}

/// How many of `shots` have each outcome, given their chances or any multiple of them.
pub fn multinomial(mut shots: usize, chances: &[f64], rng: &mut ChaCha8Rng) -> Vec<usize> {
    let mut rests: Vec<f64> = chances
        .iter()
        .rev()
        .scan(0.0, |rest, chance| {
            *rest += chance;
            Some(*rest)
        })
        .collect();
    let draw = |chance: &f64| {
        let rest = rests.pop().unwrap_or_default();
        let count = if *chance > 0.0 { binomial(shots, chance / rest, rng) } else { 0 };
        shots -= count;
        count
    };
    chances.iter().map(draw).collect()
}

/// Uniform points in (0, `length`], already in order: the gaps between such points are exponential.
pub(crate) fn sorted_uniforms(count: usize, length: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let mut reach = 0.0;
    let mut points: Vec<f64> = (0..=count)
        .map(|_| {
            reach += rng.sample::<f64, _>(Exp1);
            reach
        })
        .collect();
    points.pop();
    for point in points.iter_mut() {
        *point = *point / reach * length;
    }
    points
}
