//! Exact noisy odds, from a density matrix that holds only the qubits in use.
//!
//! A qubit joins at its first stage and is traced out after its last, and the stages are ordered
//! so that few are held at once. A game's circuit is nearly a tree, so few ever are.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use ketboard_circuits::Bits;
use nalgebra::{SMatrix, SVector};
use rand_chacha::ChaCha8Rng;

use super::{
    model::Noisy,
    transfer::{self, Stage},
};
use crate::{Error, draws};

/// The most numbers to hold: 512 MiB.
const MOST_WEIGHTS: f64 = (1 << 26) as f64;
/// Past these sizes, even planning the order is slow.
const MOST_QUBITS: usize = 64;
const MOST_EVENTS: usize = 500_000;

/// Which branches of the measurements to follow. Any but `All` needs each bit to be written only once.
#[derive(Clone, Copy)]
pub enum Following<'a> {
    All,
    /// Those that lead to these bitstrings.
    Only(&'a [Bits]),
    /// Those that some of this many shots take.
    Shots(usize),
}

pub struct Density<'a> {
    bits: usize,
    following: Following<'a>,
    /// Each stage, with the qubits that it is the last to use.
    stages: Vec<(Stage, Vec<usize>)>,
    /// Roughly, in multiplications.
    pub work: f64,
}

/// For each set of bits measured so far, the weights of the Pauli strings. The first is its chance.
type Branches = BTreeMap<Bits, Vec<f64>>;

/// An order of the stages that finishes each qubit while starting as few others as it can.
fn order(stages: &[Stage], qubits: usize, bits: usize) -> Vec<usize> {
    let masks: Vec<u64> = stages
        .iter()
        .map(|stage| stage.qubits().iter().fold(0, |mask, qubit| mask | 1 << qubit))
        .collect();
    let mut latest = vec![None; qubits + bits];
    let follow = |(index, stage): (usize, &Stage)| {
        let wires =
            stage.qubits().into_iter().chain(stage.bits(true).into_iter().map(|bit| qubits + bit));
        wires.filter_map(|wire| latest[wire].replace(index)).collect()
    };
    let before: Vec<Vec<usize>> = stages.iter().enumerate().map(follow).collect();
    let mut order = Vec::new();
    let mut done = vec![false; stages.len()];
    let mut started = 0;
    loop {
        let needed_by = |last: usize| {
            let mut needed = vec![false; last + 1];
            needed[last] = true;
            let mut cone = Vec::new();
            for index in (0..=last).rev() {
                if needed[index] && !done[index] {
                    cone.push(index);
                    for &earlier in &before[index] {
                        needed[earlier] = true;
                    }
                }
            }
            cone
        };
        let newcomers = |cone: &Vec<usize>| {
            (cone.iter().fold(0, |mask, &index| mask | masks[index]) & !started).count_ones()
        };
        let cones = latest[..qubits]
            .iter()
            .flatten()
            .filter(|&&last| !done[last])
            .map(|&last| needed_by(last));
        let Some(cone) = cones.min_by_key(|cone| (newcomers(cone), cone.len())) else {
            return order;
        };
        for index in cone.into_iter().rev() {
            done[index] = true;
            started |= masks[index];
            order.push(index);
        }
    }
}

/// Each part of a circuit is worked through once for every branch of the parts before it, so the one
/// with the most gates for each qubit should come first.
fn put_densest_part_first(order: &mut [usize], stages: &[Stage], qubits: usize) {
    let mut part_of = Vec::from_iter(0..qubits);
    for stage in stages {
        if let &Stage::Double([a, b], _) = stage {
            let [kept, lost] = [part_of[a], part_of[b]];
            for part in part_of.iter_mut().filter(|part| **part == lost) {
                *part = kept;
            }
        }
    }
    let part = |index: &usize| stages[*index].qubits().first().map_or(0, |&qubit| part_of[qubit]);
    let density = Vec::from_iter((0..qubits).map(|own| {
        let size = part_of.iter().filter(|&&other| other == own).count().max(1);
        100 * order.iter().filter(|index| part(index) == own).count() / size
    }));
    order.sort_by_cached_key(|index| (Reverse(density.get(part(index)).copied()), part(index)));
}

impl<'a> Density<'a> {
    /// The stages for a circuit, unless it is too large.
    pub fn of(noisy: &Noisy, following: Following<'a>) -> Option<Self> {
        let most_branches = match following {
            Following::All => f64::INFINITY,
            Following::Only(wanted) => wanted.len() as f64,
            Following::Shots(shots) => shots as f64,
        };
        if noisy.qubits > MOST_QUBITS || noisy.events.len() > MOST_EVENTS {
            return None;
        }
        let stages = transfer::stages(&noisy.events);
        let mut order = order(&stages, noisy.qubits, noisy.bits);
        if !matches!(following, Following::All) {
            put_densest_part_first(&mut order, &stages, noisy.qubits);
        }
        let mut unordered = stages.into_iter().map(Some).collect::<Vec<_>>();
        let mut used_later = BTreeSet::new();
        let ending = |stage: Stage| {
            let last =
                stage.qubits().into_iter().filter(|&qubit| used_later.insert(qubit)).collect();
            (stage, last)
        };
        let mut stages: Vec<(Stage, Vec<usize>)> = order
            .into_iter()
            .rev()
            .filter_map(|index| unordered[index].take())
            .map(ending)
            .collect();
        stages.reverse();

        let mut held = BTreeSet::new();
        let mut written = BTreeSet::new();
        let mut work = 0.0;
        for (stage, last) in &stages {
            held.extend(stage.qubits());
            let is_rewritten =
                stage.bits(false).into_iter().filter(|&bit| !written.insert(bit)).count() > 0;
            if (is_rewritten || matches!(stage, Stage::If(..)))
                && !matches!(following, Following::All)
            {
                return None;
            }
            // A branch's own upkeep is worth a few dozen weights.
            let branches = 2_f64.powi(written.len() as i32).min(most_branches);
            let weights = (4_f64.powi(held.len() as i32) + 32.0) * branches;
            if weights > MOST_WEIGHTS {
                return None;
            }
            work += 16.0
                * weights
                * if let Stage::If(_, blocks) = stage {
                    blocks[0].len().max(blocks[1].len()) as f64
                } else {
                    1.0
                };
            held.retain(|qubit| !last.contains(qubit));
        }
        Some(Self { bits: noisy.bits, following, stages, work })
    }

    /// The chance of each bitstring that it follows.
    pub fn odds(&self) -> Result<BTreeMap<Bits, f64>, Error> {
        let Following::Only(wanted) = self.following else { return self.evolve(|_, _| {}) };
        // Each wanted bitstring, as far as it has been measured.
        let mut beginnings = vec![Bits::zeros(self.bits); wanted.len()];
        self.evolve(|bit, branches| {
            for (beginning, whole) in beginnings.iter_mut().zip(wanted) {
                beginning.set(bit, whole.get(bit));
            }
            let beginnings = BTreeSet::from_iter(&beginnings);
            branches.retain(|bits, _| beginnings.contains(bits));
        })
    }

    /// The counts of some shots.
    pub fn sample(
        &self,
        shots: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<BTreeMap<Bits, usize>, Error> {
        if matches!(self.following, Following::All) {
            let (bitstrings, chances): (Vec<Bits>, Vec<f64>) = self.odds()?.into_iter().unzip();
            let counts = bitstrings.into_iter().zip(draws::multinomial(shots, &chances, rng));
            return Ok(counts.filter(|(_, count)| *count > 0).collect());
        }
        // Each measurement divides a branch's shots between its two readings.
        let mut counts = BTreeMap::from([(Bits::zeros(self.bits), shots)]);
        self.evolve(|bit, branches| {
            for (zero, count) in std::mem::take(&mut counts) {
                let mut one = zero.clone();
                one.set(bit, true);
                let chance = |bits: &Bits| branches.get(bits).map_or(0.0, |weights| weights[0]);
                let ones =
                    draws::binomial(count, chance(&one) / (chance(&zero) + chance(&one)), rng);
                counts.extend(
                    [(zero, count - ones), (one, ones)].into_iter().filter(|own| own.1 > 0),
                );
            }
            branches.retain(|bits, _| counts.contains_key(bits));
            // Only the odds within a branch matter from here on, and they must not underflow.
            for weights in branches.values_mut() {
                let chance = weights[0];
                for weight in weights {
                    *weight /= chance;
                }
            }
        })?;
        Ok(counts)
    }

    /// Runs the stages. After each measurement, `prune` is given its bit and the branches.
    fn evolve(
        &self,
        mut prune: impl FnMut(usize, &mut Branches),
    ) -> Result<BTreeMap<Bits, f64>, Error> {
        let mut branches = Branches::from([(Bits::zeros(self.bits), vec![1.0])]);
        let mut held = Vec::new();
        for (stage, last) in &self.stages {
            Error::if_interrupted()?;
            for qubit in stage.qubits() {
                if !held.contains(&qubit) {
                    // |0><0| is (I + Z)/2.
                    for weights in branches.values_mut() {
                        *weights = [&weights[..], &vec![0.0; 2 * weights.len()], weights].concat();
                    }
                    held.push(qubit);
                }
            }
            branches = run(stage, &held, branches);
            if let &Stage::Measure(_, bit, _) = stage {
                prune(bit, &mut branches);
            }
            for qubit in last {
                // Of the Paulis, only I has a trace.
                let stride = stride(&held, *qubit);
                for weights in branches.values_mut() {
                    *weights = weights.chunks(stride).step_by(4).flatten().copied().collect();
                }
                held.retain(|other| other != qubit);
            }
        }
        Ok(branches.into_iter().map(|(bits, weights)| (bits, weights[0])).collect())
    }
}

fn stride(held: &[usize], qubit: usize) -> usize {
    1 << (2 * held.iter().take_while(|&&other| other != qubit).count())
}

fn transform<const N: usize>(
    weights: &mut [f64],
    channel: &SMatrix<f64, N, N>,
    strides: [usize; 2],
) {
    let offsets: [usize; N] =
        std::array::from_fn(|index| index % 4 * strides[0] + index / 4 * strides[1]);
    let free = (weights.len() - 1) & !offsets[N - 1];
    for base in crate::sim::subsets(free) {
        let mut after = SVector::<f64, N>::zeros();
        for (column, offset) in channel.data.0.iter().zip(offsets) {
            let weight = weights[base + offset];
            for (sum, entry) in after.data.0[0].iter_mut().zip(column) {
                *sum += entry * weight;
            }
        }
        for (offset, weight) in offsets.iter().zip(&after) {
            weights[base + offset] = *weight;
        }
    }
}

fn gather(branches: &mut Branches, bits: Bits, weights: Vec<f64>) {
    if weights[0] > 1e-20 {
        let sum = |sum: &mut Vec<f64>| {
            for (sum, weight) in sum.iter_mut().zip(&weights) {
                *sum += weight;
            }
        };
        match branches.get_mut(&bits) {
            Some(earlier) => sum(earlier),
            None => _ = branches.insert(bits, weights),
        }
    }
}

fn run(stage: &Stage, held: &[usize], mut branches: Branches) -> Branches {
    let mut next = Branches::new();
    match stage {
        Stage::Single(qubit, channel) => {
            for weights in branches.values_mut() {
                transform(weights, channel, [stride(held, *qubit), 0]);
            }
            next = branches;
        }
        Stage::Double(pair, channel) => {
            for weights in branches.values_mut() {
                transform(weights, channel, pair.map(|qubit| stride(held, qubit)));
            }
            next = branches;
        }
        Stage::Measure(qubit, bit, readings) => {
            for (mut bits, weights) in branches {
                for (reading, mut weights) in [weights.clone(), weights].into_iter().enumerate() {
                    transform(&mut weights, &readings[reading], [stride(held, *qubit), 0]);
                    bits.set(*bit, reading == 1);
                    gather(&mut next, bits.clone(), weights);
                }
            }
        }
        Stage::If(condition, blocks) => {
            let (passed, failed) =
                branches.into_iter().partition(|(bits, _)| condition.holds(bits));
            for (block, branches) in blocks.iter().zip([passed, failed]) {
                let after: Branches =
                    block.iter().fold(branches, |branches, stage| run(stage, held, branches));
                for (bits, weights) in after {
                    gather(&mut next, bits, weights);
                }
            }
        }
    }
    next
}
