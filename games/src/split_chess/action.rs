//! What a legal move asks, and what it then does. The state and the circuits both follow this.

use super::moves::Move;
use crate::chess::{self, BitBoard, Castling, Kind, Man, Position, Square, between};

/// A question about a board, whose answer is 1 for yes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Are all these squares unoccupied?
    Vacant(BitBoard),
    /// Is the source occupied, and the path clear?
    Arrives { from: Square, path: BitBoard },
    /// Is any of these squares occupied?
    Present(BitBoard),
}

impl Question {
    pub fn holds(self, board: BitBoard) -> bool {
        match self {
            Self::Vacant(squares) => board.is_disjoint(squares),
            Self::Arrives { from, path } => board.has(from) && board.is_disjoint(path),
            Self::Present(squares) => !board.is_disjoint(squares),
        }
    }

    pub fn squares(self) -> BitBoard {
        match self {
            Self::Vacant(squares) | Self::Present(squares) => squares,
            Self::Arrives { from, path } => path | from.bitboard(),
        }
    }
}

/// Each acts only in the terms where its path is clear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Slide {
        from: Square,
        to: Square,
        path: BitBoard,
    },
    Split {
        from: Square,
        to: [Square; 2],
        paths: [BitBoard; 2],
    },
    Merge {
        from: [Square; 2],
        to: Square,
        paths: [BitBoard; 2],
    },
    Castle {
        castling: Castling,
        path: BitBoard,
    },
    Capture {
        from: Square,
        to: Square,
    },
    PawnCapture {
        from: Square,
        to: Square,
    },
    /// With `captures`, an enemy may stand on the target too.
    EnPassant {
        from: Square,
        to: Square,
        victim: Square,
        captures: bool,
    },
}

impl Effect {
    /// The squares that it may change or must look at.
    pub fn squares(self) -> BitBoard {
        match self {
            Self::Slide { from, to, path } => path | BitBoard::from_iter([from, to]),
            Self::Split { from: one, to: two, paths }
            | Self::Merge { from: two, to: one, paths } => {
                paths[0] | paths[1] | BitBoard::from_iter([one, two[0], two[1]])
            }
            Self::Castle { castling, path } => {
                path | castling.king.into_iter().chain(castling.rook).collect()
            }
            Self::Capture { from, to } | Self::PawnCapture { from, to } => {
                BitBoard::from_iter([from, to])
            }
            Self::EnPassant { from, to, victim, .. } => BitBoard::from_iter([from, to, victim]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Action {
    pub chosen: Move,
    /// The move goes ahead only on a 1.
    pub question: Option<Question>,
    pub effect: Effect,
    /// The kind that its targets get.
    pub man: Man,
}

impl Action {
    /// There is none if nobody stands on the move's source.
    pub fn of(chosen: Move, kinds: &Position) -> Option<Self> {
        let paths = |one: Square, two: [Square; 2]| {
            two.map(|other| between(one, other) - BitBoard::from_iter(two))
        };
        let (source, effect) = match chosen {
            Move::Standard(standard) => return Self::standard(standard, kinds),
            Move::Split { from, to } => (from, Effect::Split { from, to, paths: paths(from, to) }),
            Move::Merge { from, to } => {
                (from[0], Effect::Merge { from, to, paths: paths(to, from) })
            }
        };
        Some(Self { chosen, question: None, effect, man: kinds.at(source)? })
    }

    fn standard(standard: chess::Move, kinds: &Position) -> Option<Self> {
        let chess::Move { from, to, promotion } = standard;
        let chosen = Move::Standard(standard);
        let man = kinds.at(from)?;
        let target = kinds.at(to);
        let path = between(from, to);
        if let Some(castling) = kinds.castling(standard) {
            let targets = BitBoard::from_iter([to, castling.rook[1]]);
            let own_rook = kinds.of(man.side, Kind::Rook) - to.bitboard();
            let is_basic = targets.is_disjoint(kinds.occupied() - own_rook);
            let effect = Effect::Castle { castling, path: castling.way() - targets };
            return Some(Self {
                chosen,
                question: (!is_basic).then_some(Question::Vacant(targets)),
                effect,
                man,
            });
        }
        let is_pawn = man.kind == Kind::Pawn;
        let is_straight = from.file() == to.file();
        let captures = kinds.side(!man.side).has(to) && !(is_pawn && is_straight);
        let question = match target {
            _ if captures => Some(Question::Arrives { from, path }),
            Some(other) if other != man => Some(Question::Vacant(to.bitboard())),
            _ => None,
        };
        let effect = match passed_pawn(kinds, man, from, to) {
            Some(victim) => Effect::EnPassant { from, to, victim, captures },
            None if captures && is_pawn => Effect::PawnCapture { from, to },
            None if captures => Effect::Capture { from, to },
            None => Effect::Slide { from, to, path },
        };
        Some(Self {
            chosen,
            question,
            effect,
            man: Man { kind: promotion.unwrap_or(man.kind), ..man },
        })
    }
}

/// The square of the pawn that a man would take en passant on his way to `to`.
pub fn passed_pawn(kinds: &Position, man: Man, from: Square, to: Square) -> Option<Square> {
    let beside = Square::new(to.file(), from.rank());
    let is_passing = man.kind == Kind::Pawn && kinds.en_passant == Some(to);
    (is_passing && kinds.of(!man.side, Kind::Pawn).has(beside)).then_some(beside)
}
