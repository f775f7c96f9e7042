//! The quantum state: amplitudes over boards of occupied squares, in layers that never interfere.

use std::{
    collections::BTreeMap,
    f64::consts::FRAC_1_SQRT_2,
    hash::{Hash, Hasher},
};

use num_complex::Complex64;
use rustc_hash::FxHasher;

use super::action::{Effect, Question};
use crate::chess::{BitBoard, Square};

/// What destructive interference leaves behind in doubles, as a chance.
const NEGLIGIBLE: f64 = 1e-18;
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub layer: u32,
    pub board: BitBoard,
    pub amplitude: Complex64,
}

impl Term {
    pub fn chance(&self) -> f64 {
        self.amplitude.norm_sqr()
    }

    fn is_clear(&self, path: BitBoard) -> bool {
        self.board.is_disjoint(path)
    }

    /// iSWAP, or with a `phase` of -i its inverse.
    fn exchange(&mut self, a: Square, b: Square, phase: Complex64) {
        if self.board.has(a) != self.board.has(b) {
            self.board ^= a.bitboard() | b.bitboard();
            self.amplitude *= phase;
        }
    }

    /// The square root of that. It returns the half that crosses.
    fn half_exchange(&mut self, a: Square, b: Square, phase: Complex64) -> Option<Self> {
        (self.board.has(a) != self.board.has(b)).then(|| {
            self.amplitude *= FRAC_1_SQRT_2;
            let mut crossed = *self;
            crossed.exchange(a, b, phase);
            crossed
        })
    }

    /// Does to a term what a move does. A split or merge may give a second term.
    fn undergo(&mut self, effect: Effect) -> Option<Self> {
        const I: Complex64 = Complex64::I;
        match effect {
            Effect::Slide { from, to, path } if self.is_clear(path) => self.exchange(from, to, I),
            Effect::Split { from, to, paths } => match paths.map(|path| self.is_clear(path)) {
                [true, true] => {
                    let mut crossed = self.half_exchange(from, to[0], I);
                    if let Some(crossed) = &mut crossed {
                        crossed.exchange(from, to[1], I);
                    }
                    self.exchange(from, to[1], I);
                    return crossed;
                }
                [false, false] => {}
                [_, second] => self.exchange(from, to[usize::from(second)], I),
            },
            Effect::Merge { from, to, paths } => match paths.map(|path| self.is_clear(path)) {
                [true, true] => {
                    self.exchange(from[0], to, -I);
                    return self.half_exchange(from[1], to, -I);
                }
                [false, false] => {}
                [_, second] => self.exchange(from[usize::from(second)], to, -I),
            },
            Effect::Castle { castling, path } if self.is_clear(path) => {
                for [from, to] in [castling.king, castling.rook] {
                    self.exchange(from, to, I);
                }
            }
            Effect::Capture { from, to } => {
                self.layer = 2 * self.layer + u32::from(!self.board.has(to));
                self.board = (self.board - from.bitboard()) | to.bitboard();
            }
            Effect::PawnCapture { from, to } if self.board.has(to) => self.board -= from.bitboard(),
            Effect::EnPassant { from, to, victim, captures } => {
                let (case, flipped) = match [from, victim, to].map(|square| self.board.has(square))
                {
                    [_, _, true] if captures => (0, from.bitboard()),
                    [true, true, false] => (1, BitBoard::from_iter([from, victim, to])),
                    _ => (2, BitBoard::EMPTY),
                };
                self.layer = 3 * self.layer + case;
                self.board ^= flipped;
            }
            Effect::Slide { .. } | Effect::Castle { .. } | Effect::PawnCapture { .. } => {}
        }
        None
    }
}

#[derive(Clone, Debug)]
pub struct Superposition {
    /// By layer, and then by board.
    list: Vec<Term>,
    /// The squares that are occupied in every term, and in some.
    pub full: BitBoard,
    pub possible: BitBoard,
}

impl Superposition {
    pub fn new(board: BitBoard) -> Self {
        Self {
            list: vec![Term { layer: 0, board, amplitude: Complex64::ONE }],
            full: board,
            possible: board,
        }
    }

    pub fn all(&self) -> &[Term] {
        &self.list
    }

    pub fn layers(&self) -> impl Iterator<Item = &[Term]> {
        self.list.chunk_by(|a, b| a.layer == b.layer)
    }

    pub fn uncertain(&self) -> BitBoard {
        self.possible - self.full
    }

    /// The chance that each square is occupied.
    pub fn chances(&self) -> [f64; 64] {
        let mut chances = [0.0; 64];
        for square in self.full {
            chances[square as usize] = 1.0;
        }
        for term in &self.list {
            for square in term.board - self.full {
                chances[square as usize] += term.chance();
            }
        }
        chances
    }

    /// The chance of each way that some squares can be occupied.
    pub fn marginal(&self, squares: BitBoard) -> BTreeMap<BitBoard, f64> {
        let mut odds = BTreeMap::new();
        for term in &self.list {
            *odds.entry(term.board & squares).or_default() += term.chance();
        }
        odds
    }

    /// How many men are expected to be on the board.
    pub fn population(&self) -> f64 {
        self.list.iter().map(|term| term.chance() * f64::from(term.board.len())).sum()
    }

    /// The chances of the answers 0 and 1.
    pub fn odds(&self, question: Question) -> [f64; 2] {
        let mut odds = [0.0; 2];
        for term in &self.list {
            odds[usize::from(question.holds(term.board))] += term.chance();
        }
        odds
    }

    /// The answer, if all terms agree on it.
    pub fn sure(&self, question: Question) -> Option<bool> {
        let first = question.holds(self.list[0].board);
        self.list.iter().all(|term| question.holds(term.board) == first).then_some(first)
    }

    pub fn collapse(&mut self, question: Question, answer: bool) {
        self.list.retain(|term| question.holds(term.board) == answer);
        self.tidy();
    }

    /// The chance that a square would be occupied after a move, if no terms interfered in it.
    pub fn classical_chance(&self, effect: Effect, square: Square) -> f64 {
        let mut chance = 0.0;
        for mut term in self.list.iter().copied() {
            let crossed = term.undergo(effect);
            let ways = [term].into_iter().chain(crossed);
            chance += ways.filter(|way| way.board.has(square)).map(|way| way.chance()).sum::<f64>();
        }
        chance.min(1.0)
    }

    pub fn apply(&mut self, effect: Effect) {
        for place in 0..self.list.len() {
            if let Some(crossed) = self.list[place].undergo(effect) {
                self.list.push(crossed);
            }
        }
        self.list.sort_by_key(|term| (term.layer, term.board));
        // Amplitudes that land on one board add. This is where interference happens.
        self.list.dedup_by(|next, kept| {
            let is_same = next.layer == kept.layer && next.board == kept.board;
            if is_same {
                kept.amplitude += next.amplitude;
            }
            is_same
        });
        self.list.retain(|term| term.chance() >= NEGLIGIBLE);
        self.tidy();
    }

    /// Gives the state its one normal form. No chance changes.
    fn tidy(&mut self) {
        let mut layers: Vec<Layer> =
            self.list.chunk_by_mut(|a, b| a.layer == b.layer).map(Layer::new).collect();
        let total: f64 = layers.iter().map(|layer| layer.chance).sum();
        join_alike(&mut layers);
        let mut number = 0;
        for layer in layers {
            let scale = (layer.chance / total).sqrt();
            for term in layer.terms {
                term.layer = number;
                term.amplitude *= scale;
            }
            number += u32::from(scale > 0.0);
        }
        self.list.retain(|term| term.amplitude != Complex64::ZERO);
        self.full = BitBoard::FULL;
        self.possible = BitBoard::EMPTY;
        for term in &self.list {
            self.full &= term.board;
            self.possible |= term.board;
        }
    }
}

/// A layer scaled to length 1, with its first amplitude positive.
struct Layer<'a> {
    terms: &'a mut [Term],
    chance: f64,
    /// A hash of its boards.
    hash: u64,
}

impl<'a> Layer<'a> {
    fn new(terms: &'a mut [Term]) -> Self {
        let chance = terms.iter().map(Term::chance).sum::<f64>();
        let mut hasher = FxHasher::default();
        let factor = terms[0].amplitude.conj() / (terms[0].chance() * chance).sqrt();
        for term in terms.iter_mut() {
            term.amplitude *= factor;
            term.board.hash(&mut hasher);
        }
        terms[0].amplitude.im = 0.0;
        Self { terms, chance, hash: hasher.finish() }
    }

    fn is_like(&self, other: &Self) -> bool {
        let agree = |(a, b): (&Term, &Term)| {
            a.board == b.board && (a.amplitude - b.amplitude).norm_sqr() <= TOLERANCE.powi(2)
        };
        self.terms.len() == other.terms.len() && self.terms.iter().zip(&*other.terms).all(agree)
    }
}

/// Gives the chance of each layer to the first one that is like it.
fn join_alike(layers: &mut [Layer]) {
    let mut order: Vec<(u64, usize)> = layers.iter().map(|layer| layer.hash).zip(0..).collect();
    order.sort_unstable();
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        for (earlier, &(_, place)) in group.iter().enumerate() {
            let mut kept = group[..earlier]
                .iter()
                .map(|entry| entry.1)
                .filter(|&other| layers[other].chance > 0.0);
            if let Some(first) = kept.find(|&other| layers[other].is_like(&layers[place])) {
                layers[first].chance += std::mem::take(&mut layers[place].chance);
            }
        }
    }
}
