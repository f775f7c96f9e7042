//! The legal moves. They depend on kinds and on which squares are full, never on amplitudes.

use std::fmt;

use cozy_chess::get_pawn_quiets;

use super::{action::passed_pawn, state::Position};
use crate::chess::{
    self, BitBoard, Castling, Kind, Man, Square, attacks, moves_to,
    spelling::{write_move, write_squares},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Castling and en passant too.
    Standard(chess::Move),
    Split {
        from: Square,
        to: [Square; 2],
    },
    Merge {
        from: [Square; 2],
        to: Square,
    },
}

impl Move {
    /// Its sources and its targets. Those of a castling rook are left out.
    pub fn ends(self) -> [BitBoard; 2] {
        match self {
            Self::Standard(chess::Move { from, to, .. }) => [from.bitboard(), to.bitboard()],
            Self::Split { from, to } => [from.bitboard(), to.into_iter().collect()],
            Self::Merge { from, to } => [from.into_iter().collect(), to.bitboard()],
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard(standard) => write_move(f, *standard),
            Self::Split { from, to } => {
                write_squares(f, &[*from])?;
                f.write_str("^")?;
                write_squares(f, to)
            }
            Self::Merge { from, to } => {
                write_squares(f, from)?;
                f.write_str("^")?;
                write_squares(f, &[*to])
            }
        }
    }
}

/// Both orders of every two squares.
fn ordered_pairs(squares: BitBoard) -> impl Iterator<Item = [Square; 2]> {
    squares.into_iter().flat_map(move |a| (squares - a.bitboard()).into_iter().map(move |b| [a, b]))
}

impl Position {
    pub fn movers(&self) -> impl Iterator<Item = (Square, Man)> {
        self.kinds().men().filter(|(_, man)| man.side == self.setup.side)
    }

    /// The targets that are empty or of a man's own kind, where he can split or merge.
    pub fn basic_targets(&self, from: Square, man: Man) -> BitBoard {
        let others = self.superposition.possible - self.kinds().of(man.side, man.kind);
        if man.kind == Kind::Pawn {
            BitBoard::EMPTY
        } else {
            attacks(man, from, self.superposition.full) - others
        }
    }

    fn standard_targets(&self, from: Square, man: Man) -> BitBoard {
        let kinds = self.kinds();
        let full = self.superposition.full;
        let alike = kinds.of(man.side, man.kind);
        let enemies = kinds.side(!man.side);
        // A full square may trade places only with an uncertain one of its own kind.
        let closed = if full.has(from) { full } else { full - alike };
        let attacked = attacks(man, from, full);
        match man.kind {
            Kind::Pawn => {
                let passing =
                    attacked.into_iter().filter(|&to| passed_pawn(kinds, man, from, to).is_some());
                let steps = get_pawn_quiets(from, man.side.into(), BitBoard::EMPTY).into_iter();
                let open =
                    steps.filter(|&to| chess::between(from, to).is_disjoint(full)).chain(passing);
                (open.collect::<BitBoard>() - closed) | (attacked & enemies)
            }
            kind => {
                let rooks =
                    if kind == Kind::King { kinds.rights_of(man.side) } else { BitBoard::EMPTY };
                let castlings = rooks
                    .into_iter()
                    .map(|rook| Castling::new(from, rook))
                    .filter(|castling| castling.way().is_disjoint(full));
                (attacked - (closed - enemies))
                    | castlings.map(|castling| castling.king[1]).collect()
            }
        }
    }

    pub fn standard_moves(&self) -> impl Iterator<Item = chess::Move> {
        self.movers()
            .flat_map(|(from, man)| moves_to(self.standard_targets(from, man), from, man.kind))
    }

    fn changes_something(&self, chosen: &Move) -> bool {
        let [sources, targets] = chosen.ends();
        !(sources | targets).is_subset(self.superposition.full)
    }

    pub fn splits(&self) -> impl Iterator<Item = Move> {
        let of_man = |(from, man)| {
            ordered_pairs(self.basic_targets(from, man)).map(move |to| Move::Split { from, to })
        };
        self.movers().flat_map(of_man).filter(|split| self.changes_something(split))
    }

    pub fn merges(&self) -> impl Iterator<Item = Move> {
        let of_kind = move |kind| {
            let man = Man { side: self.setup.side, kind };
            ordered_pairs(self.kinds().of(man.side, kind)).flat_map(move |from| {
                let [a, b] = from.map(|from| self.basic_targets(from, man));
                (a & b).into_iter().map(move |to| Move::Merge { from, to })
            })
        };
        Kind::ALL
            .into_iter()
            .skip(1)
            .flat_map(of_kind)
            .filter(|merge| self.changes_something(merge))
    }

    pub fn legal(&self) -> impl Iterator<Item = Move> {
        self.standard_moves().map(Move::Standard).chain(self.splits()).chain(self.merges())
    }
}
