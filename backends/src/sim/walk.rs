//! Follows a plan down its branches. Shots travel together until a measurement parts them,
//! so the work follows the number of different histories, not the number of shots.

use std::collections::BTreeMap;

use ketboard_circuits::Bits;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Exp1};

use super::{
    plan::{Plan, Step},
    state::State,
};
use crate::{Error, limits};

/// Chances below this are rounding errors.
pub const NEGLIGIBLE: f64 = 1e-24;

/// One history so far.
#[derive(Clone)]
struct Branch {
    next: usize,
    state: State,
    bits: Bits,
    /// Its number of shots, or its chance.
    weight: f64,
}

struct Walk<'a> {
    plan: &'a Plan,
    /// Deals shots among outcomes. Without it, every outcome gets its exact share.
    rng: Option<&'a mut ChaCha8Rng>,
    waiting: Vec<Branch>,
    forks: usize,
    results: BTreeMap<Bits, f64>,
}

/// The exact odds. `ending` sees the state in which each branch ends.
pub fn odds(plan: &Plan, ending: &mut dyn FnMut(&State)) -> Result<BTreeMap<Bits, f64>, Error> {
    Walk::run(plan, None, 1.0, ending)
}

pub fn sample(
    plan: &Plan,
    shots: usize,
    rng: &mut ChaCha8Rng,
) -> Result<impl Iterator<Item = (Bits, usize)> + use<>, Error> {
    Ok(Walk::run(plan, Some(rng), shots as f64, &mut |_| {})?
        .into_iter()
        .map(|(bits, count)| (bits, count as usize)))
}

/// How many of `shots` have an outcome of this chance.
pub fn binomial(shots: u64, chance: f64, rng: &mut ChaCha8Rng) -> u64 {
    Binomial::new(shots, chance.clamp(0.0, 1.0)).map_or(0, |binomial| rng.sample(binomial))
}

impl<'a> Walk<'a> {
    fn run(
        plan: &'a Plan,
        rng: Option<&'a mut ChaCha8Rng>,
        weight: f64,
        ending: &mut dyn FnMut(&State),
    ) -> Result<BTreeMap<Bits, f64>, Error> {
        let start = Branch {
            next: 0,
            state: State::new(plan.qubits),
            bits: Bits::zeros(plan.bits),
            weight,
        };
        let mut walk = Self {
            plan,
            rng,
            waiting: Vec::from_iter((weight > 0.0).then_some(start)),
            forks: 0,
            results: BTreeMap::new(),
        };
        while let Some(mut branch) = walk.waiting.pop() {
            while let Some(step) = plan.steps.get(branch.next) {
                branch.next += 1;
                walk.take(step, &mut branch)?;
            }
            ending(&branch.state);
            walk.read_out(&branch)?;
        }
        Ok(walk.results)
    }

    fn take(&mut self, step: &Step, branch: &mut Branch) -> Result<(), Error> {
        match step {
            Step::Gates(gates) => branch.state.apply(gates),
            &Step::Measure { qubit, bit } => {
                let chances = branch.state.chances(qubit);
                self.fork(branch, chances, |branch, found| {
                    branch.state.collapse(qubit, found, chances[usize::from(found)], found);
                    branch.bits.set(bit, found);
                })
            }
            &Step::Reset(qubit) => {
                let chances = branch.state.chances(qubit);
                self.fork(branch, chances, |branch, found| {
                    branch.state.collapse(qubit, found, chances[usize::from(found)], false)
                })
            }
            Step::Skip { unless, to } => {
                if !unless.as_ref().is_some_and(|condition| condition.holds(&branch.bits)) {
                    branch.next = *to;
                }
                Ok(())
            }
        }
    }

    /// Divides a branch between two outcomes. The heavier part waits, so that few ever do.
    fn fork(
        &mut self,
        branch: &mut Branch,
        chances: [f64; 2],
        settle: impl Fn(&mut Branch, bool),
    ) -> Result<(), Error> {
        let [zero, one] = chances.map(|chance| if chance > NEGLIGIBLE { chance } else { 0.0 });
        let weights = match &mut self.rng {
            Some(rng) => {
                let ones = binomial(branch.weight as u64, one / (zero + one), rng) as f64;
                [branch.weight - ones, ones]
            }
            None => [zero, one].map(|chance| branch.weight * chance / (zero + one)),
        };
        let mut found = weights[1] > weights[0];
        if weights.iter().all(|&weight| weight > 0.0) {
            self.forks += 1;
            if self.rng.is_none() && self.forks >= limits::BRANCHES {
                return Err(Error::Refused(format!(
                    "the mid-circuit measurements can go more than the limit of {} ways, too many for exact odds; take shots instead",
                    limits::BRANCHES
                )));
            }
            let mut heavier = Branch { weight: weights[usize::from(found)], ..branch.clone() };
            settle(&mut heavier, found);
            self.waiting.push(heavier);
            found = !found;
        }
        branch.weight = weights[usize::from(found)];
        settle(branch, found);
        Ok(())
    }

    fn read_out(&mut self, branch: &Branch) -> Result<(), Error> {
        let (plan, results) = (self.plan, &mut self.results);
        let most = limits::RESULT_CHARACTERS / plan.bits.max(64);
        let mut record = |term: &Bits, weight: f64| {
            let mut bits = branch.bits.clone();
            plan.readout.iter().for_each(|&(qubit, bit)| bits.set(bit, term.get(qubit)));
            if results.len() <= most {
                *results.entry(bits).or_default() += weight;
            }
        };
        match &mut self.rng {
            None => branch.state.for_each_term(|term, amplitude| {
                if amplitude.norm_sqr() > NEGLIGIBLE {
                    record(term, branch.weight * amplitude.norm_sqr());
                }
            }),
            Some(rng) => {
                let mut total = 0.0;
                branch.state.for_each_term(|_, amplitude| total += amplitude.norm_sqr());
                let (mut darts, mut covered) =
                    (sorted_darts(branch.weight as usize, total, rng).into_iter().peekable(), 0.0);
                branch.state.for_each_term(|term, amplitude| {
                    covered += amplitude.norm_sqr();
                    let hits =
                        std::iter::from_fn(|| darts.next_if(|&dart| dart <= covered)).count();
                    if hits > 0 {
                        record(term, hits as f64);
                    }
                });
            }
        }
        if self.results.len() > most {
            return Err(Error::Refused(format!(
                "the result has more than the limit of {most} different bitstrings"
            )));
        }
        Ok(())
    }
}

/// Uniform points in (0, `length`], already in order: the gaps between such points are exponential.
pub fn sorted_darts(count: usize, length: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let mut reach = 0.0;
    let mut darts: Vec<f64> = (0..=count)
        .map(|_| {
            reach += rng.sample::<f64, _>(Exp1);
            reach
        })
        .collect();
    darts.pop();
    darts.iter_mut().for_each(|dart| *dart = *dart / reach * length);
    darts
}
