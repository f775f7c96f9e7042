//! A state as one vector of every amplitude.
//!
//! `schedule` groups gates into passes that each stay on a few qubits. `kernel` then takes the
//! state a cache-sized tile at a time and runs a whole pass on it with vector instructions.

mod kernel;
mod schedule;

use ketboard_circuits::{Bits, matrix::Matrix};
use ketboard_support::interrupt;
use memmap2::MmapMut;
use num_complex::Complex64;
use pulp::Simd;

use super::{fuse::Unitary, sparse::Sparse};
use crate::Error;

/// A tile of this many qubits takes 256 KiB, which fits a core's second-level cache.
const TILE_QUBITS: usize = 14;
/// Below this many qubits, starting threads costs more than they save.
const THREADED_QUBITS: usize = 18;

pub struct Dense {
    qubits: usize,
    memory: MmapMut,
    /// A bit for each qubit that may not be 0. Tiles in which another is 1 are empty.
    touched: usize,
}

/// The bytes that a dense state takes, for people.
fn size_text(qubits: usize) -> String {
    match ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].get((qubits + 4) / 10) {
        Some(unit) => format!("{} {unit}", 1 << ((qubits + 4) % 10)),
        None => format!("2^{} bytes", qubits + 4),
    }
}

fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let in_container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(in_container)
}

impl Dense {
    /// A vector of zeros, or the reason that there is no room for it.
    fn zeros(qubits: usize) -> Result<Self, Error> {
        let bytes = (qubits < usize::BITS as usize - 5).then(|| size_of::<Complex64>() << qubits);
        let refusal = |free: u64| {
            let needed = size_text(qubits);
            let free = free as f64 / f64::from(1 << 30);
            Error::Refused(format!(
                "a dense state of {qubits} qubits needs {needed}, and {free:.1} GiB of memory is free"
            ))
        };
        let bytes = bytes
            .filter(|&bytes| bytes <= 1 << 26 || bytes as u64 <= free_memory())
            .ok_or_else(|| refusal(free_memory()))?;
        let memory = MmapMut::map_anon(bytes).map_err(|error| {
            Error::Refused(format!(
                "a dense state of {qubits} qubits needs {}: {error}",
                size_text(qubits)
            ))
        })?;
        // Tiles are spread over the whole state, so small pages would overflow the TLB.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { qubits, memory, touched: 0 })
    }

    pub fn from_sparse(qubits: usize, sparse: &Sparse) -> Result<Self, Error> {
        let mut dense = Self::zeros(qubits)?;
        let all = Vec::from_iter(0..qubits);
        for (bits, amplitude) in &sparse.terms {
            let index = bits.gather(&all);
            dense.amplitudes_mut()[index] = *amplitude;
            dense.touched |= index;
        }
        Ok(dense)
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut copy = Self { touched: self.touched, ..Self::zeros(self.qubits)? };
        copy.memory.copy_from_slice(&self.memory);
        Ok(copy)
    }

    pub fn amplitudes(&self) -> &[Complex64] {
        bytemuck::cast_slice(&self.memory)
    }

    fn amplitudes_mut(&mut self) -> &mut [Complex64] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    pub fn bits(&self, index: usize) -> Bits {
        Bits::from_number(self.qubits, index as u64)
    }

    /// Applies gates with the best vector instructions that this processor has.
    pub fn apply(&mut self, gates: &[Unitary]) {
        struct ApplyGates<'a>(&'a mut Dense, &'a [Unitary]);
        impl pulp::WithSimd for ApplyGates<'_> {
            type Output = ();

            fn with_simd<S: Simd>(self, simd: S) {
                let threaded = self.0.qubits >= THREADED_QUBITS;
                let threads = if threaded {
                    std::thread::available_parallelism().map_or(1, usize::from)
                } else {
                    1
                };
                self.0.apply_with(simd, self.1, TILE_QUBITS, threads);
            }
        }
        pulp::Arch::new().dispatch(ApplyGates(self, gates));
    }

    fn apply_with<S: Simd>(
        &mut self,
        simd: S,
        gates: &[Unitary],
        tile_qubits: usize,
        threads: usize,
    ) {
        let tile_qubits = tile_qubits.min(self.qubits);
        let room = tile_qubits.saturating_sub(kernel::spare_qubits::<S>());
        let is_one_tile = tile_qubits == self.qubits;
        let passes = if is_one_tile { schedule::passes_in_order } else { schedule::passes };
        for pass in passes(gates, room) {
            // The caller asks too, and throws the unfinished state away.
            if interrupt::is_asked() {
                return;
            }
            self.touched |= pass.qubits;
            let touched = self.touched;
            match pass.gates[..] {
                [gate] => apply_plainly(self.amplitudes_mut(), gate),
                _ => kernel::run(simd, self.amplitudes_mut(), &pass, tile_qubits, touched, threads),
            }
        }
    }

    /// The chances that a qubit reads 0 and 1.
    pub fn chances(&self, qubit: usize) -> [f64; 2] {
        let [mut zero, mut one] = [0.0; 2];
        for pair in self.amplitudes().chunks_exact(2 << qubit) {
            let (zeros, ones) = pair.split_at(1 << qubit);
            for (low, high) in zeros.iter().zip(ones) {
                zero += low.norm_sqr();
                one += high.norm_sqr();
            }
        }
        [zero, one]
    }

    pub fn collapse(&mut self, qubit: usize, found: bool, scale: f64, left: bool) {
        for pair in self.amplitudes_mut().chunks_exact_mut(2 << qubit) {
            let (zeros, ones) = pair.split_at_mut(1 << qubit);
            for (zero, one) in zeros.iter_mut().zip(ones) {
                let kept = if found { *one } else { *zero } * scale;
                *zero = if left { Complex64::ZERO } else { kept };
                *one = if left { kept } else { Complex64::ZERO };
            }
        }
    }
}

/// Every number whose set bits are among those of `mask`, in rising order.
pub fn subsets(mask: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors(Some(0_usize), move |subset| {
        Some(subset.wrapping_sub(mask) & mask).filter(|&next| next != 0)
    })
}

/// For a gate by itself, which is not worth a tile, or one too wide for a tile.
fn apply_plainly(state: &mut [Complex64], gate: &Unitary) {
    match &gate.matrix {
        Matrix::One(matrix) => multiply(state, gate, matrix.data.0),
        Matrix::Two(matrix) => multiply(state, gate, matrix.data.0),
    }
}

/// The size is a constant, so that the sums are unrolled.
fn multiply<const N: usize>(state: &mut [Complex64], gate: &Unitary, columns: [[Complex64; N]; N]) {
    let targets = gate.targets();
    let offsets: [usize; N] = std::array::from_fn(|index| {
        targets
            .iter()
            .enumerate()
            .map(|(place, qubit)| (index >> place & 1) << qubit)
            .sum::<usize>()
    });
    let on: usize =
        gate.controls.iter().map(|control| usize::from(control.on) << control.qubit).sum();
    for base in subsets((state.len() - 1) & !schedule::mask(gate)) {
        let mut after = [Complex64::ZERO; N];
        for (column, offset) in columns.iter().zip(offsets) {
            let amplitude = state[base | on | offset];
            for (sum, entry) in after.iter_mut().zip(column) {
                *sum += entry * amplitude;
            }
        }
        for (amplitude, offset) in after.into_iter().zip(offsets) {
            state[base | on | offset] = amplitude;
        }
    }
}

#[cfg(test)]
mod tests {
    use ketboard_circuits::{Applied, Kind};
    use rand::{RngExt, SeedableRng, seq::SliceRandom};

    use super::*;

    fn random_gates(seed: u64, qubits: usize) -> Vec<Unitary> {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let gate = |_| {
            let mut order = Vec::from_iter(0..qubits);
            order.shuffle(rng);
            let kind = [Kind::U, Kind::U, Kind::Ecr, Kind::SqrtISwap][rng.random_range(0..4)];
            let (targets, others) = order.split_at(kind.qubits());
            let gate = Applied::new(
                kind.with(&rng.random::<[f64; 3]>().map(|x| 6.0 * x)[..kind.angles()]),
                targets,
            );
            let controls = [0, 0, 0, 1, 1, 2, 3, 9][rng.random_range(0..8)];
            Unitary::from(
                &others
                    .iter()
                    .take(controls)
                    .fold(gate, |gate, &qubit| gate.when(qubit, rng.random())),
            )
        };
        (0..100).map(gate).collect()
    }

    /// Compares one width of vector with the sparse simulator, for several tiles and threads.
    fn check(simd: impl Simd) {
        for (seed, (qubits, tile_qubits, threads)) in
            (0..).zip([(2, 14, 1), (5, 14, 1), (9, 7, 1), (11, 6, 2), (11, 8, 5), (12, 11, 8)])
        {
            let gates = random_gates(seed, qubits);
            let mut sparse = Sparse::new(qubits);
            let mut dense = Dense::from_sparse(qubits, &sparse).unwrap();
            dense.apply_with(simd, &gates, tile_qubits, threads);
            assert!(gates.iter().all(|gate| sparse.apply(gate, usize::MAX).is_ok()));
            let want = Dense::from_sparse(qubits, &sparse).unwrap();
            let error: f64 =
                dense.amplitudes().iter().zip(want.amplitudes()).map(|(a, b)| (a - b).norm()).sum();
            assert!(error < 1e-11, "{simd:?} on {qubits} qubits: {error}");
        }
    }

    #[test]
    fn every_vector_width_agrees_with_the_sparse_simulator() {
        // These stand in for NEON, AVX2 and AVX-512, whose code differs only in its lanes.
        check(pulp::Scalar);
        check(pulp::Scalar128b);
        check(pulp::Scalar256b);
        check(pulp::Scalar512b);
    }

    #[test]
    fn this_processors_own_instructions_agree_too() {
        struct Check;
        impl pulp::WithSimd for Check {
            type Output = ();

            fn with_simd<S: Simd>(self, simd: S) {
                check(simd);
            }
        }
        pulp::Arch::new().dispatch(Check);
    }

    #[test]
    fn sizes_are_given_in_round_units() {
        assert_eq!(
            [22, 26, 40, 60, 100].map(size_text),
            ["64 MiB", "1 GiB", "16 TiB", "16 EiB", "2^104 bytes"]
        );
    }
}
