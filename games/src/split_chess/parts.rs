//! Divides a position's uncertain squares among circuits that a device can run.

use std::collections::BTreeMap;

use super::superposition::Superposition;
use crate::chess::{BitBoard, Position};

/// One circuit reads no more squares than this, and tells no more boards apart.
const MOST_SQUARES: u32 = 12;
const MOST_BOARDS: usize = 32;
/// So many squares never have too many boards.
const FEW_SQUARES: usize = MOST_BOARDS.ilog2() as usize;
const ROUNDING: f64 = 1e-12;

/// Squares that one circuit reads.
#[derive(Clone, Copy)]
pub struct Part {
    pub squares: BitBoard,
    /// Whether their odds are independent of all the others. If not, they are one piece's share of
    /// a larger part.
    pub is_independent: bool,
}

/// Whether the odds of some squares are independent of those of the `others`.
fn is_independent(state: &Superposition, squares: BitBoard, others: BitBoard) -> bool {
    let own = state.marginal(squares);
    let theirs = state.marginal(others);
    let both = state.marginal(squares | others);
    let is_product = |(board, chance): (&BitBoard, &f64)| {
        (own[&(*board & squares)] * theirs[&(*board & others)] - chance).abs() < ROUNDING
    };
    both.len() == own.len() * theirs.len() && both.iter().all(is_product)
}

/// Groups of squares in which each is correlated with some other, in board order.
fn correlated(state: &Superposition, squares: BitBoard) -> Vec<BitBoard> {
    let chances = state.chances();
    let mut together = vec![[0.0; 64]; 64];
    for (board, chance) in state.marginal(squares) {
        for a in board {
            for b in board {
                together[a as usize][b as usize] += chance;
            }
        }
    }
    let mut groups: Vec<BitBoard> = Vec::new();
    for a in squares {
        let is_tied = |group: &mut BitBoard| {
            let expected = |b: usize| chances[a as usize] * chances[b];
            group
                .into_iter()
                .any(|b| (together[a as usize][b as usize] - expected(b as usize)).abs() > ROUNDING)
        };
        let joined = groups.extract_if(.., is_tied).fold(a.bitboard(), |all, group| all | group);
        groups.push(joined);
    }
    groups.sort_by_key(|group| group.next_square());
    groups
}

/// Groups of squares whose odds are independent of each other.
fn independent(state: &Superposition, squares: BitBoard) -> Vec<BitBoard> {
    // Three squares can depend on each other, though no two of them do.
    let (mut groups, tangled): (Vec<_>, Vec<_>) = correlated(state, squares)
        .into_iter()
        .partition(|&group| is_independent(state, group, squares - group));
    groups.extend(tangled.into_iter().reduce(|all, group| all | group));
    groups
}

fn is_small(state: &Superposition, squares: BitBoard) -> bool {
    squares.len() <= MOST_SQUARES && state.marginal(squares).len() <= MOST_BOARDS
}

/// The squares of each piece of a part. Like pieces cannot always be told apart.
fn pieces(state: &Superposition, kinds: &Position, part: BitBoard) -> Vec<BitBoard> {
    let mut by_man = BTreeMap::<_, BitBoard>::new();
    for (square, man) in kinds.men().filter(|&(square, _)| part.has(square)) {
        *by_man.entry(man.letter()).or_default() |= square.bitboard();
    }
    let mut pieces = Vec::new();
    for squares in by_man.into_values().flat_map(|squares| independent(state, squares)) {
        if is_small(state, squares) {
            pieces.push(squares);
        } else {
            let all = Vec::from_iter(squares);
            pieces.extend(
                all.chunks(FEW_SQUARES).map(|few| BitBoard::from_iter(few.iter().copied())),
            );
        }
    }
    pieces
}

/// The independent parts of a position. One that is too large is divided among its pieces.
pub fn parts(state: &Superposition, kinds: &Position) -> Vec<Part> {
    let mut parts = Vec::new();
    for squares in independent(state, state.uncertain()) {
        if is_small(state, squares) {
            parts.push(Part { squares, is_independent: true });
        } else {
            let pieces = pieces(state, kinds, squares).into_iter();
            parts.extend(pieces.map(|squares| Part { squares, is_independent: false }));
        }
    }
    parts
}
