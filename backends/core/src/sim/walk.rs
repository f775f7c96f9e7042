//! Follows a tape down its branches. Shots travel together until a measurement parts them,
//! so the work follows the number of different histories, not the number of shots. For exact odds,
//! histories that a reset or an overwritten bit has made alike are joined again.

use std::collections::BTreeMap;

use ketboard_circuits::{Bits, matrix::Mat2};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    mixture::{Mixture, chance},
    state::State,
    tape::{Step, Tape, Test},
};
use crate::{
    Error,
    draws::{binomial, sorted_uniforms},
    limits,
};

/// Chances below this are rounding errors.
pub const NEGLIGIBLE: f64 = 1e-24;

/// With fewer terms than this, it is cheaper to keep the shots together.
const RELEASE_TERMS: usize = 64;

/// The most terms in a branch that waits to be joined, and in all that do.
const JOINED_TERMS: usize = 256;
const PARKED_TERMS: usize = 1 << 21;

/// One history so far.
struct Branch {
    next: usize,
    state: State,
    bits: Bits,
    /// Its number of shots, or its chance.
    weight: f64,
}

struct Walk<'a> {
    tape: &'a Tape<'a>,
    /// Deals shots among outcomes. Without it, every outcome gets its exact share.
    rng: Option<&'a mut ChaCha8Rng>,
    waiting: Vec<Branch>,
    /// Branches that wait for others to catch up, by their next step and their bits.
    parked: BTreeMap<(usize, Bits), Mixture>,
    parked_terms: usize,
    /// How many more branches there are than one, after joining.
    forks: usize,
    results: BTreeMap<Bits, f64>,
}

/// The exact odds. `ending` sees the state in which each branch ends.
pub fn odds(tape: &Tape, ending: &mut dyn FnMut(&State)) -> Result<BTreeMap<Bits, f64>, Error> {
    Walk::run(tape, None, 1.0, ending)
}

pub fn sample(
    tape: &Tape,
    shots: usize,
    rng: &mut ChaCha8Rng,
) -> Result<BTreeMap<Bits, usize>, Error> {
    let weights = Walk::run(tape, Some(rng), shots as f64, &mut |_| {})?;
    Ok(weights.into_iter().map(|(bits, count)| (bits, count as usize)).collect())
}

/// The number of terms in the state that one shot ends in.
pub fn terms_of_one_shot(tape: &Tape) -> Result<usize, Error> {
    let mut terms = 0;
    Walk::run(tape, Some(&mut ChaCha8Rng::seed_from_u64(0)), 1.0, &mut |state| {
        state.scan(|_, _| terms += 1)
    })?;
    Ok(terms)
}

impl<'a> Walk<'a> {
    fn run(
        tape: &'a Tape,
        rng: Option<&'a mut ChaCha8Rng>,
        weight: f64,
        ending: &mut dyn FnMut(&State),
    ) -> Result<BTreeMap<Bits, f64>, Error> {
        let start = Branch {
            next: 0,
            state: State::new(tape.qubits, tape.tolerance),
            bits: Bits::zeros(tape.bits),
            weight,
        };
        let mut walk = Self {
            tape,
            rng,
            waiting: if weight > 0.0 { vec![start] } else { Vec::new() },
            parked: BTreeMap::new(),
            parked_terms: 0,
            forks: 0,
            results: BTreeMap::new(),
        };
        let joins = if walk.rng.is_none() { tape.joins() } else { Vec::new() };
        'branches: while let Some((mut branch, mut may_park)) = walk.next_branch() {
            while let Some(step) = tape.steps.get(branch.next) {
                if may_park && joins.get(branch.next) == Some(&true) && walk.park(&branch) {
                    continue 'branches;
                }
                may_park = true;
                branch.next += 1;
                walk.take(step, &mut branch)?;
            }
            ending(&branch.state);
            walk.read_out(&branch)?;
        }
        Ok(walk.results)
    }

    /// A branch to follow, and whether it may park where it is. The parked go on only when no other
    /// can still reach them.
    fn next_branch(&mut self) -> Option<(Branch, bool)> {
        if let Some(branch) = self.waiting.pop() {
            return Some((branch, true));
        }
        loop {
            let mut earliest = self.parked.first_entry()?;
            let Some((_, vector)) = earliest.get_mut().vectors.pop_first() else {
                earliest.remove();
                continue;
            };
            self.parked_terms -= vector.len();
            let (next, bits) = earliest.key().clone();
            let weight = chance(&vector);
            if weight > 0.0 {
                let state = State::of(self.tape.qubits, vector);
                return Some((Branch { next, state, bits, weight }, false));
            }
        }
    }

    /// Leaves a branch to be joined with its like, if there is room.
    fn park(&mut self, branch: &Branch) -> bool {
        if self.parked_terms > PARKED_TERMS {
            return false;
        }
        let Some(vector) = branch.state.vector(branch.weight, JOINED_TERMS) else { return false };
        let mixture = self.parked.entry((branch.next, branch.bits.clone())).or_default();
        let before = mixture.terms;
        self.forks -= usize::from(mixture.add(vector)).min(self.forks);
        self.parked_terms += mixture.terms - before;
        true
    }

    fn take(&mut self, step: &Step, branch: &mut Branch) -> Result<(), Error> {
        match *step {
            Step::Gates(ref gates) => branch.state.apply(gates).and(Error::if_interrupted()),
            Step::Unfused(gates) => {
                branch.state.apply(&self.tape.fused(gates)).and(Error::if_interrupted())
            }
            Step::Release(_) if !branch.state.is_sparse_beyond(RELEASE_TERMS) => Ok(()),
            Step::Measure { qubit, .. } | Step::Reset(qubit) | Step::Release(qubit) => {
                let chances = branch.state.chances(qubit);
                self.fork(branch, chances, |branch, found| {
                    if let Step::Measure { bit, .. } = *step {
                        branch.bits.set(bit, found);
                    }
                    let left = found && !matches!(step, Step::Reset(_));
                    branch.state.collapse(qubit, found, chances[usize::from(found)], left);
                    Ok(())
                })
            }
            Step::Skip { ref unless, to } => {
                let passes = match unless {
                    Test::Holds(condition) => condition.holds(&branch.bits).into(),
                    Test::Chance(chance) => *chance,
                    Test::Never => 0.0,
                };
                self.maybe(branch, 1.0 - passes, |branch| {
                    branch.next = to;
                    Ok(())
                })
            }
            Step::Flip { qubit, pauli, chance } => {
                self.maybe(branch, chance, |branch| branch.state.turn(qubit, pauli))
            }
            Step::Misread { bit, chances } => {
                let value = branch.bits.get(bit);
                self.maybe(branch, chances[usize::from(value)], |branch| {
                    branch.bits.set(bit, !value);
                    Ok(())
                })
            }
            Step::Decay { qubit, chance } => {
                let [zero, one] = branch.state.chances(qubit);
                let stays = zero + one * (1.0 - chance);
                // Seeing no decay is news too: it makes 1 a little less likely.
                let undecayed = Mat2::from_partial_diagonal(
                    &[1.0, 1.0 - chance].map(|kept| (kept / stays).sqrt().into()),
                );
                self.fork(branch, [stays, one * chance], |branch, falls| {
                    if falls {
                        branch.state.collapse(qubit, true, one, false);
                    }
                    if falls || one == 0.0 { Ok(()) } else { branch.state.turn(qubit, undecayed) }
                })
            }
        }
    }

    fn maybe(
        &mut self,
        branch: &mut Branch,
        chance: f64,
        happen: impl Fn(&mut Branch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.fork(
            branch,
            [1.0 - chance, chance],
            |branch, happens| if happens { happen(branch) } else { Ok(()) },
        )
    }

    /// Divides a branch between two outcomes. The heavier part waits, so that few ever do.
    fn fork(
        &mut self,
        branch: &mut Branch,
        chances: [f64; 2],
        settle: impl Fn(&mut Branch, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let [zero, one] = chances.map(|chance| if chance > NEGLIGIBLE { chance } else { 0.0 });
        let weights = match &mut self.rng {
            Some(rng) if zero * one > 0.0 => {
                let ones = binomial(branch.weight as usize, one / (zero + one), rng) as f64;
                [branch.weight - ones, ones]
            }
            _ => [zero, one].map(|chance| branch.weight * (chance / (zero + one))),
        };
        let mut found = weights[1] > weights[0];
        if weights.iter().all(|&weight| weight > 0.0) {
            self.forks += 1;
            if self.rng.is_none() && self.forks >= limits::BRANCHES {
                return Err(Error::Refused(format!(
                    "the mid-circuit measurements and resets can go more than the limit of {} ways, too many for exact odds; take shots instead",
                    limits::BRANCHES
                )));
            }
            let state = branch.state.try_clone()?;
            let bits = branch.bits.clone();
            let mut heavier =
                Branch { next: branch.next, state, bits, weight: weights[usize::from(found)] };
            settle(&mut heavier, found)?;
            self.waiting.push(heavier);
            found = !found;
        }
        branch.weight = weights[usize::from(found)];
        settle(branch, found)
    }

    fn read_out(&mut self, branch: &Branch) -> Result<(), Error> {
        let tape = self.tape;
        let state = &branch.state;
        let results = &mut self.results;
        let most = limits::RESULT_CHARACTERS / tape.bits.max(64);
        let mut record = |index: usize, weight: f64| {
            if results.len() <= most {
                let term = state.bits(index);
                let mut bits = branch.bits.clone();
                for &(qubit, bit) in &tape.readout {
                    bits.set(bit, term.get(qubit));
                }
                *results.entry(bits).or_default() += weight;
            }
        };
        match &mut self.rng {
            None => state.scan(|index, amplitude| {
                if amplitude.norm_sqr() > NEGLIGIBLE {
                    record(index, branch.weight * amplitude.norm_sqr());
                }
            }),
            Some(rng) => {
                let mut total = 0.0;
                let mut covered = 0.0;
                let mut next = 0;
                state.scan(|_, amplitude| total += amplitude.norm_sqr());
                let points = sorted_uniforms(branch.weight as usize, total, rng);
                state.scan(|index, amplitude| {
                    covered += amplitude.norm_sqr();
                    let hits = points[next..].iter().take_while(|&&point| point <= covered).count();
                    if hits > 0 {
                        record(index, hits as f64);
                        next += hits;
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
