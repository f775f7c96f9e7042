//! One piece as an amplitude on each square, and the quantum walk that spreads it.

use num_complex::Complex64;

use crate::chess::{BitBoard, Kind, Man, Rank, Square, attacks, between, duel, is_last_rank};

/// A spread drops the squares with less chance than this.
const LEAST_CHANCE: f64 = 1e-4;

type Amplitudes = [Complex64; 64];

#[derive(Clone, Debug)]
pub struct Cloud {
    pub amplitudes: Amplitudes,
    /// Where it has a chance.
    pub squares: BitBoard,
}

/// For each square, those that a walk joins it to.
pub struct Graph([BitBoard; 64]);

impl Graph {
    /// A pawn's steps can be walked both ways, so that the graph is symmetric and the walk unitary.
    pub fn of(man: Man, blockers: BitBoard) -> Self {
        let [home, fourth] =
            [Rank::Second, Rank::Fourth].map(|rank| rank.relative_to(man.side.into()));
        Self(Square::ALL.map(|from| match man.kind {
            _ if blockers.has(from) => BitBoard::EMPTY,
            Kind::Pawn if is_last_rank(from) => BitBoard::EMPTY,
            Kind::Pawn => {
                let is_step = |&to: &Square| match between(from, to).len() {
                    0 => to != from && !is_last_rank(to),
                    _ => {
                        [[home, fourth], [fourth, home]].contains(&[from.rank(), to.rank()])
                            && between(from, to).is_disjoint(blockers)
                    }
                };
                (from.file().bitboard() - blockers).into_iter().filter(is_step).collect()
            }
            _ => attacks(man, from, blockers) - blockers,
        }))
    }

    /// The squares that a walk from some can ever reach.
    fn component(&self, mut reached: BitBoard) -> BitBoard {
        let mut edge = reached;
        while !edge.is_empty() {
            edge =
                edge.into_iter().fold(BitBoard::EMPTY, |all, square| all | self.0[square as usize])
                    - reached;
            reached |= edge;
        }
        reached
    }

    /// exp(-iAt) on a state that lies on some `squares`, by Taylor's series. Each step is short
    /// enough that no term exceeds 11, so rounding stays near 1e-15 a step.
    fn walk(&self, mut state: Amplitudes, squares: BitBoard, time: f64) -> Amplitudes {
        let squares = self.component(squares);
        let degree =
            squares.into_iter().map(|square| self.0[square as usize].len()).max().unwrap_or(0);
        let steps = (time * f64::from(degree) / 4.0).ceil();
        for _ in 0..steps as usize {
            let mut term = state;
            for order in 1.. {
                let before = term;
                let factor = -Complex64::I * time / steps / f64::from(order);
                let mut size = 0.0;
                for square in squares.into_iter().map(|square| square as usize) {
                    term[square] = factor
                        * self.0[square]
                            .into_iter()
                            .map(|other| before[other as usize])
                            .sum::<Complex64>();
                    state[square] += term[square];
                    size += term[square].norm_sqr();
                }
                if size < 1e-32 {
                    break;
                }
            }
        }
        state
    }
}

impl Cloud {
    pub fn at(square: Square) -> Self {
        let mut amplitudes = [Complex64::ZERO; 64];
        amplitudes[square as usize] = Complex64::ONE;
        Self { amplitudes, squares: square.bitboard() }
    }

    pub fn chance(&self, square: Square) -> f64 {
        self.amplitudes[square as usize].norm_sqr()
    }

    /// In board order.
    pub fn chances(&self) -> impl Iterator<Item = (Square, f64)> {
        self.squares.into_iter().map(|square| (square, self.chance(square)))
    }

    pub fn chance_on(&self, squares: BitBoard) -> f64 {
        (self.squares & squares).into_iter().fold(0.0, |sum, square| sum + self.chance(square))
    }

    pub fn bits(&self) -> f64 {
        duel::bits(self.chances().map(|entry| entry.1))
    }

    /// Zeroes some squares and rescales the rest, keeping their phases.
    pub fn cut(&mut self, squares: BitBoard) {
        for square in self.squares & squares {
            self.amplitudes[square as usize] = Complex64::ZERO;
        }
        self.squares -= squares;
        let length = self.chance_on(self.squares).sqrt();
        for square in self.squares {
            self.amplitudes[square as usize] /= length;
        }
    }

    /// The cloud after a walk, without its faint squares and the `forbidden` ones, if any is left.
    pub fn spread(&self, graph: &Graph, time: f64, forbidden: BitBoard) -> Option<Self> {
        let mut cloud = Self {
            amplitudes: graph.walk(self.amplitudes, self.squares, time),
            squares: BitBoard::FULL,
        };
        let faint: BitBoard =
            cloud.chances().filter(|entry| entry.1 < LEAST_CHANCE).map(|entry| entry.0).collect();
        cloud.cut(faint | forbidden);
        (!cloud.squares.is_empty()).then_some(cloud)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::chess::SIDES;

    #[test]
    fn a_walk_agrees_with_nalgebras_eigenvectors() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for round in 0..48 {
            let man = Man { side: SIDES[round / 6 % 2], kind: Kind::ALL[round % 6] };
            let blockers =
                BitBoard(if round < 12 { 0 } else { rng.random::<u64>() & rng.random::<u64>() });
            let graph = Graph::of(man, blockers);
            let time = if round < 6 { 4.0 } else { rng.random_range(0.0..4.0) };
            let matrix =
                DMatrix::from_fn(64, 64, |a, b| f64::from(graph.0[a].has(Square::index(b))));
            assert_eq!(matrix, matrix.transpose(), "{man}");
            let state = DVector::from_fn(64, |_, _| {
                Complex64::new(rng.random_range(-1.0..1.0), rng.random())
            })
            .normalize();
            let eigen = matrix.symmetric_eigen();
            let basis = eigen.eigenvectors.map(Complex64::from);
            let phases = eigen.eigenvalues.map(|energy| Complex64::cis(-energy * time));
            let want = &basis * phases.component_mul(&(basis.adjoint() * &state));
            let got = graph.walk(std::array::from_fn(|square| state[square]), BitBoard::FULL, time);
            assert!((DVector::from_row_slice(&got) - want).camax() < 1e-12, "{man} for {time}");
        }
    }
}
