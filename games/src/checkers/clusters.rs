//! The amplitudes of the quantum squares.
//!
//! A cluster is one split piece and at most one captor. Its state is always
//!
//! ```text
//! |piece> ⊗ |captor, if it missed>  +  |captor, if it hit>
//! ```
//!
//! because a move acts on one of the two alone. So each square needs just two amplitudes,
//! however many terms the product has.

use std::hash::BuildHasher;

use num_complex::Complex64;
use rustc_hash::FxBuildHasher;

use super::{
    settings::Dialect,
    squares::{Square, Squares},
};

/// Below this chance a square leaves the map, and a term is no possible outcome.
const IMPOSSIBLE: f64 = 1e-12;

const MISSED: usize = 0;
const HIT: usize = 1;

/// A cluster's number, which is given out again after it collapses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster(u8);

impl Cluster {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// One square's share of a piece.
#[derive(Clone, Copy, Debug)]
struct Part {
    square: Square,
    cluster: Cluster,
    is_captor: bool,
    /// If the cluster's capture missed (or there was none), and if it hit.
    amplitudes: [Complex64; 2],
}

/// A set of occupied squares.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub squares: Squares,
    pub amplitude: Complex64,
}

impl Term {
    pub fn chance(&self) -> f64 {
        self.amplitude.norm_sqr()
    }
}

#[derive(Debug)]
pub struct Clusters {
    /// Every quantum square.
    pub squares: Squares,
    parts: Vec<Part>,
    /// For each quantum square, its place in `parts`.
    places: [u8; Square::COUNT],
    /// For each cluster number, the squares of its piece and of its captor.
    members: Vec<[Squares; 2]>,
    /// A bit for each cluster number in use.
    numbers: u128,
}

/// Search copies a state for each move, so a copy reuses the memory of the one that it replaces.
impl Clone for Clusters {
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone(), members: self.members.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.parts.clone_from(&other.parts);
        self.members.clone_from(&other.members);
        self.squares = other.squares;
        self.places = other.places;
        self.numbers = other.numbers;
    }
}

impl Clusters {
    pub fn new() -> Self {
        let (parts, members) = Default::default();
        Self { squares: Squares::NONE, parts, places: [0; Square::COUNT], members, numbers: 0 }
    }

    fn part(&self, square: Square) -> &Part {
        &self.parts[usize::from(self.places[square.index()])]
    }

    /// The squares of the piece that a part belongs to.
    fn siblings(&mut self, part: &Part) -> &mut Squares {
        &mut self.members[part.cluster.index()][usize::from(part.is_captor)]
    }

    fn put(&mut self, part: Part) {
        self.places[part.square.index()] = self.parts.len() as u8;
        self.squares = self.squares | part.square;
        let siblings = self.siblings(&part);
        *siblings = *siblings | part.square;
        self.parts.push(part);
    }

    fn take(&mut self, square: Square) -> Part {
        let place = self.places[square.index()];
        let part = self.parts.swap_remove(place.into());
        if let Some(moved) = self.parts.get(usize::from(place)) {
            self.places[moved.square.index()] = place;
        }
        self.squares = self.squares - square;
        let siblings = self.siblings(&part);
        *siblings = *siblings - square;
        part
    }

    pub fn cluster_at(&self, square: Square) -> Option<Cluster> {
        self.squares.has(square).then(|| self.part(square).cluster)
    }

    /// The clusters, in the board order of their first squares.
    pub fn iter(&self) -> impl Iterator<Item = Cluster> {
        let cluster_from = |square| {
            Some(self.part(square).cluster)
                .filter(|&cluster| self.squares_of(cluster).first() == Some(square))
        };
        self.squares.filter_map(cluster_from)
    }

    pub fn squares_of(&self, cluster: Cluster) -> Squares {
        let [piece, captor] = self.members[cluster.index()];
        piece | captor
    }

    pub fn is_entangled(&self, cluster: Cluster) -> bool {
        !self.members[cluster.index()][1].is_empty()
    }

    /// Those of a quantum square: if its cluster's capture missed or there was none, and if it hit.
    pub fn amplitudes(&self, square: Square) -> [Complex64; 2] {
        self.part(square).amplitudes
    }

    pub fn is_captor(&self, square: Square) -> bool {
        self.part(square).is_captor
    }

    /// Whether two quantum squares hold parts of one piece.
    pub fn same_piece(&self, a: Square, b: Square) -> bool {
        let a = self.part(a);
        let b = self.part(b);
        (a.cluster, a.is_captor) == (b.cluster, b.is_captor)
    }

    /// The chance that a square on the map is occupied.
    pub fn chance(&self, square: Square) -> f64 {
        if !self.squares.has(square) {
            return 1.0;
        }
        let part = self.part(square);
        let [missed, hit] = part.amplitudes.map(|amplitude| amplitude.norm_sqr());
        if !part.is_captor {
            return missed;
        }
        let [piece, _] = self.members[part.cluster.index()];
        let survives = piece.map(|square| self.part(square).amplitudes[MISSED].norm_sqr());
        missed * survives.sum::<f64>() + hit
    }

    /// A cluster's possible terms: first those with one square, each kind in board order.
    pub fn terms(&self, cluster: Cluster) -> impl Iterator<Item = Term> {
        let [piece, captor] = self.members[cluster.index()];
        let amplitude = |square: Square, branch: usize| self.part(square).amplitudes[branch];
        let (lone, branch) = if captor.is_empty() { (piece, MISSED) } else { (captor, HIT) };
        let alone = lone.map(move |square| Term {
            squares: square.into(),
            amplitude: amplitude(square, branch),
        });
        let pair = move |a: Square, b: Square| Term {
            squares: Squares::from(a) | b,
            amplitude: amplitude(a, MISSED) * amplitude(b, MISSED),
        };
        let both = captor.flat_map(move |a| piece.map(move |b| pair(a, b)));
        alone.chain(both).filter(|term| term.chance() >= IMPOSSIBLE)
    }

    /// The squares of a cluster's term, if it has only one.
    pub fn only_term(&self, cluster: Cluster) -> Option<Squares> {
        // The usual case is quickly told: a lone piece's part that is neither sure nor impossible.
        let [piece, captor] = self.members[cluster.index()];
        if captor.is_empty()
            && piece.first().is_some_and(|square| (1e-6..0.99).contains(&self.chance(square)))
        {
            return None;
        }
        let mut terms = self.terms(cluster);
        terms.next().filter(|_| terms.next().is_none()).map(|term| term.squares)
    }

    /// An iSWAP onto an empty square.
    pub fn step(&mut self, from: Square, to: Square) {
        let place = self.places[from.index()];
        let part = &mut self.parts[usize::from(place)];
        part.square = to;
        part.amplitudes = part.amplitudes.map(times_i);
        let siblings = &mut self.members[part.cluster.index()][usize::from(part.is_captor)];
        for squares in [siblings, &mut self.squares] {
            *squares = (*squares - from) | to;
        }
        self.places[to.index()] = place;
    }

    /// Splits a part, or starts a cluster with a classical piece.
    pub fn split(
        &mut self,
        from: Square,
        first_and_second: [Square; 2],
        dialect: Dialect,
    ) -> Cluster {
        let part = if self.squares.has(from) {
            self.take(from)
        } else {
            let cluster = Cluster(self.numbers.trailing_ones() as u8);
            self.numbers |= 1 << cluster.0;
            self.members.resize(self.members.len().max(cluster.index() + 1), [Squares::NONE; 2]);
            Part {
                square: from,
                cluster,
                is_captor: false,
                amplitudes: [Complex64::ONE, Complex64::ZERO],
            }
        };
        for (square, share) in first_and_second.into_iter().zip(dialect.split()) {
            self.put(Part {
                square,
                amplitudes: part.amplitudes.map(|amplitude| amplitude * share),
                ..part
            });
        }
        part.cluster
    }

    /// Both sources stay as parts, though one of them is always left with no amplitude.
    pub fn merge(
        &mut self,
        first_and_second: [Square; 2],
        to: Square,
        dialect: Dialect,
    ) -> Cluster {
        let [first, second] = first_and_second.map(|square| self.take(square));
        let [missed, hit] = [MISSED, HIT]
            .map(|branch| dialect.merge(first.amplitudes[branch], second.amplitudes[branch]));
        for (index, square) in [first.square, second.square, to].into_iter().enumerate() {
            self.put(Part { square, amplitudes: [missed[index], hit[index]], ..first });
        }
        first.cluster
    }

    /// A classical piece jumps a part without looking, and lands only where the part was there.
    pub fn entangle(&mut self, from: Square, over: Square, to: Square) {
        let victim = self.take(over);
        let captor = Part { is_captor: true, ..victim };
        self.put(Part { square: from, amplitudes: [Complex64::ONE, Complex64::ZERO], ..captor });
        self.put(Part {
            square: to,
            amplitudes: [Complex64::ZERO, times_i(victim.amplitudes[MISSED])],
            ..captor
        });
    }

    /// Removes and returns a cluster's squares that have no chance.
    pub fn prune(&mut self, cluster: Cluster) -> Squares {
        let gone: Squares =
            self.squares_of(cluster).filter(|&square| self.chance(square) < IMPOSSIBLE).collect();
        for square in gone {
            self.take(square);
        }
        gone
    }

    /// A hash that does not depend on the order of the parts or on the clusters' numbers.
    pub fn key(&self) -> u64 {
        let key = |part: &Part| {
            let amplitudes = part.amplitudes.map(|z| [z.re, z.im].map(|part| (part * 1e9) as i32));
            let hash = FxBuildHasher.hash_one((
                amplitudes,
                self.squares_of(part.cluster),
                part.is_captor,
                part.square,
            ));
            // A sum of hashes as linear as this one would collide.
            (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.parts.iter().map(key).fold(0, u64::wrapping_add)
    }

    /// Ends a cluster, and returns the squares that it had.
    pub fn dissolve(&mut self, cluster: Cluster) -> Squares {
        let squares = self.squares_of(cluster);
        for square in squares {
            self.take(square);
        }
        self.numbers &= !(1 << cluster.0);
        squares
    }
}

fn times_i(amplitude: Complex64) -> Complex64 {
    Complex64::new(-amplitude.im, amplitude.re)
}
