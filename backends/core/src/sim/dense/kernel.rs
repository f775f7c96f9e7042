//! Runs one pass over a dense state, a tile at a time.
//!
//! A tile is copied out with its qubits reordered: the lanes of a vector are qubits that no gate
//! of the pass touches, and real and imaginary parts are in vectors of their own. So every gate
//! is plain multiply-adds, with no shuffles, and one kernel serves every width of vector.

use bytemuck::{Pod, Zeroable};
use num_complex::Complex64;
use pulp::Simd;

use super::{schedule::Pass, subsets};
use crate::sim::fuse::Unitary;

/// Four amplitudes make a cache line, so the two lowest qubits are in every tile.
const LINE_QUBITS: usize = 2;
const LINE: usize = 1 << LINE_QUBITS;

/// Real parts, then imaginary parts.
type Lanes<S> = [<S as Simd>::f64s; 2];

/// One cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned([Complex64; LINE]);

fn lane_qubits<S: Simd>() -> usize {
    S::F64_LANES.ilog2() as usize
}

/// How many of a tile's qubits a pass must leave alone.
pub fn spare_qubits<S: Simd>() -> usize {
    lane_qubits::<S>().max(LINE_QUBITS)
}

fn ones(mask: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..usize::BITS as usize).filter(move |bit| mask >> bit & 1 == 1)
}

/// A gate on a tile's own numbering of its vectors.
struct Tiled<S: Simd> {
    /// The matrix by rows, each entry in every lane.
    entries: Vec<Lanes<S>>,
    /// The first vector of each group that it mixes is a subset of these bits.
    free: usize,
    offsets: [usize; 4],
}

impl<S: Simd> Tiled<S> {
    fn new(simd: S, gate: &Unitary, vectors: usize, bit_of: impl Fn(usize) -> usize) -> Self {
        let size = gate.matrix.size();
        let entries = (0..size * size).map(|index| gate.matrix.entry(index / size, index % size));
        let on: usize = gate
            .controls
            .iter()
            .filter(|control| control.on)
            .map(|control| bit_of(control.qubit))
            .sum();
        let offset = |index: usize| {
            gate.targets()
                .iter()
                .enumerate()
                .map(|(place, &qubit)| (index >> place & 1) * bit_of(qubit))
                .sum::<usize>()
        };
        Self {
            entries: entries.map(|z| [z.re, z.im].map(|part| simd.splat_f64s(part))).collect(),
            free: vectors - 1 - gate.qubits().map(&bit_of).sum::<usize>(),
            offsets: [0, 1, 2, 3].map(|index| on + offset(index)),
        }
    }

    #[inline(always)]
    fn apply<const N: usize>(&self, simd: S, tile: &mut [Lanes<S>]) {
        let entries = &self.entries[..N * N];
        let offsets = self.offsets;
        let mut base = 0;
        loop {
            // Column by column, so that all the sums grow side by side and stay in registers.
            let mut sums = [Lanes::<S>::zeroed(); N];
            for column in 0..N {
                let [re, im] = tile[base | offsets[column]];
                for (row, sum) in sums.iter_mut().enumerate() {
                    let [c, d] = entries[row * N + column];
                    let start = if column == 0 {
                        [simd.mul_f64s(c, re), simd.mul_f64s(c, im)]
                    } else {
                        [simd.mul_add_e_f64s(c, re, sum[0]), simd.mul_add_e_f64s(c, im, sum[1])]
                    };
                    *sum = [
                        simd.negate_mul_add_e_f64s(d, im, start[0]),
                        simd.mul_add_e_f64s(d, re, start[1]),
                    ];
                }
            }
            for (sum, offset) in sums.into_iter().zip(offsets) {
                tile[base | offset] = sum;
            }
            base = base.wrapping_sub(self.free) & self.free;
            if base == 0 {
                return;
            }
        }
    }
}

/// Where a tile's amplitudes are in the state, and where they go.
struct Sweep<S: Simd> {
    gates: Vec<Tiled<S>>,
    /// For each cache line, its offset in the state and that of its first real part in the tile.
    lines: Vec<(usize, usize)>,
    /// The offsets in the tile of a line's amplitudes.
    within: [usize; LINE],
}

/// One thread's share of the state: some of the segments, which are all of one length.
struct Share<'a, S: Simd> {
    sweep: &'a Sweep<S>,
    segments: Vec<&'a mut [[Complex64; LINE]]>,
    segment_qubits: usize,
    /// Its tiles start at `first`, plus any subset of `tiles`.
    first: usize,
    tiles: usize,
}

impl<S: Simd> Share<'_, S> {
    #[inline(always)]
    fn line(&mut self, index: usize) -> &mut [Complex64; LINE] {
        &mut self.segments[index >> self.segment_qubits][index % (1 << self.segment_qubits) / LINE]
    }

    #[inline(always)]
    fn run(mut self, simd: S) {
        let Sweep { gates, lines, within } = self.sweep;
        let mut memory = vec![Aligned::zeroed(); lines.len()];
        let tile: &mut [Lanes<S>] = bytemuck::cast_slice_mut(&mut memory);
        for start in subsets(self.tiles) {
            let parts: &mut [f64] = bytemuck::cast_slice_mut(tile);
            for &(offset, place) in lines {
                for (amplitude, within) in self.line(self.first | start | offset).iter().zip(within)
                {
                    parts[place + within] = amplitude.re;
                    parts[place + within + S::F64_LANES] = amplitude.im;
                }
            }
            for gate in gates {
                if gate.entries.len() == 4 {
                    gate.apply::<2>(simd, tile)
                } else {
                    gate.apply::<4>(simd, tile)
                }
            }
            let parts: &[f64] = bytemuck::cast_slice(tile);
            for &(offset, place) in lines {
                for (amplitude, within) in
                    self.line(self.first | start | offset).iter_mut().zip(within)
                {
                    *amplitude =
                        Complex64::new(parts[place + within], parts[place + within + S::F64_LANES]);
                }
            }
        }
    }
}

/// Runs a pass. Amplitudes in which a qubit outside `touched` is 1 must be 0.
pub fn run<S: Simd>(
    simd: S,
    state: &mut [Complex64],
    pass: &Pass,
    tile_qubits: usize,
    touched: usize,
    threads: usize,
) {
    let all = state.len() - 1;
    let spare = ones(all & !pass.qubits)
        .take(tile_qubits - pass.qubits.count_ones() as usize)
        .map(|qubit| 1 << qubit);
    let spare: Vec<usize> = spare.collect();
    let inside = pass.qubits | spare.iter().sum::<usize>();
    let lanes = spare[..lane_qubits::<S>()].iter().sum::<usize>();
    let rank = |qubit: usize, among: usize| 1 << (among & ((1 << qubit) - 1)).count_ones();
    let step = |qubit: usize| {
        if lanes >> qubit & 1 == 1 {
            rank(qubit, lanes)
        } else {
            rank(qubit, inside & !lanes) * 2 * S::F64_LANES
        }
    };
    let mut lines = vec![(0, 0)];
    for qubit in ones(inside).skip(LINE_QUBITS) {
        let doubled: Vec<_> = lines
            .iter()
            .map(|(offset, place)| (offset + (1 << qubit), place + step(qubit)))
            .collect();
        lines.extend(doubled);
    }
    let vectors = (1 << tile_qubits) / S::F64_LANES;
    let gates = pass
        .gates
        .iter()
        .map(|gate| Tiled::new(simd, gate, vectors, |qubit| rank(qubit, inside & !lanes)))
        .collect();
    let sweep = Sweep { gates, lines, within: [0, step(0), step(1), step(0) + step(1)] };

    // The highest qubits outside the tile divide the state among the threads.
    let outside = touched & !inside;
    let dividing: usize =
        ones(outside).rev().take(threads.ilog2() as usize).map(|qubit| 1 << qubit).sum();
    let segment_qubits = (dividing | state.len()).trailing_zeros() as usize;
    let share = |first: usize| Share {
        sweep: &sweep,
        segments: Vec::new(),
        segment_qubits,
        first,
        tiles: outside & !dividing,
    };
    let mut shares: Vec<Share<S>> = subsets(dividing).map(share).collect();
    for (index, segment) in state.chunks_exact_mut(1 << segment_qubits).enumerate() {
        let mut segment = Some(segment.as_chunks_mut().0);
        for share in &mut shares {
            share.segments.push(
                segment
                    .take_if(|_| index << segment_qubits & dividing == share.first)
                    .unwrap_or_default(),
            );
        }
    }
    let work = |share: Share<S>| {
        simd.vectorize(
            #[inline(always)]
            || share.run(simd),
        );
    };
    std::thread::scope(|scope| {
        let own = shares.pop();
        for share in shares {
            scope.spawn(move || work(share));
        }
        own.map(work);
    });
}
