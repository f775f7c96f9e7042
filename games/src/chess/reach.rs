//! Where men attack and can move, and which of those moves keep their king safe.

use cozy_chess::{
    get_bishop_moves, get_bishop_rays, get_king_moves, get_knight_moves, get_line_rays,
    get_pawn_attacks, get_pawn_quiets, get_rook_moves, get_rook_rays,
};

use super::{BitBoard, Castling, Kind, Man, Move, Position, Rank, Square, between};
use crate::{Side, Status};

/// The squares that a man attacks, up to and including the first of the `blockers` on each line.
#[inline]
pub fn attacks(man: Man, from: Square, blockers: BitBoard) -> BitBoard {
    match man.kind {
        Kind::Pawn => get_pawn_attacks(from, man.side.into()),
        Kind::Knight => get_knight_moves(from),
        Kind::Bishop => get_bishop_moves(from, blockers),
        Kind::Rook => get_rook_moves(from, blockers),
        Kind::Queen => get_bishop_moves(from, blockers) | get_rook_moves(from, blockers),
        Kind::King => get_king_moves(from),
    }
}

pub fn is_last_rank(square: Square) -> bool {
    matches!(square.rank(), Rank::First | Rank::Eighth)
}

/// What a move may promote to, in ASCII order. Most moves have the one choice `None`.
pub fn promotions(kind: Kind, to: Square) -> impl Iterator<Item = Option<Kind>> + Clone {
    use Kind::*;
    let choices: &[_] = match kind == Pawn && is_last_rank(to) {
        true => &[Some(Bishop), Some(Knight), Some(Queen), Some(Rook)],
        false => &[None],
    };
    choices.iter().copied()
}

/// A man's moves to some squares, with each choice of promotion.
#[inline]
pub fn moves_to(targets: BitBoard, from: Square, kind: Kind) -> impl Iterator<Item = Move> {
    let to_square =
        move |to| promotions(kind, to).map(move |promotion| Move { from, to, promotion });
    targets.into_iter().flat_map(to_square)
}

/// One man's targets.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub from: Square,
    pub kind: Kind,
    /// Whatever becomes of his king. Taking the other king is among them.
    pub all: BitBoard,
    /// Those that leave his king unattacked.
    pub safe: BitBoard,
}

impl Reach {
    pub fn moves(self, targets: BitBoard) -> impl Iterator<Item = Move> {
        moves_to(targets, self.from, self.kind)
    }
}

impl Position {
    fn sliders(&self, kind: Kind) -> BitBoard {
        self.kind(kind) | self.kind(Kind::Queen)
    }

    /// The men of `side` that attack a square, if just the `blockers` stand in their way.
    #[inline]
    pub fn attackers(&self, square: Square, side: Side, blockers: BitBoard) -> BitBoard {
        let all = (get_pawn_attacks(square, (!side).into()) & self.kind(Kind::Pawn))
            | (get_knight_moves(square) & self.kind(Kind::Knight))
            | (get_king_moves(square) & self.kind(Kind::King))
            | (get_bishop_moves(square, blockers) & self.sliders(Kind::Bishop))
            | (get_rook_moves(square, blockers) & self.sliders(Kind::Rook));
        all & self.side(side)
    }

    /// The men that attack the king of `side`.
    pub fn checkers(&self, side: Side) -> BitBoard {
        self.king(side).map_or(BitBoard::EMPTY, |king| self.attackers(king, !side, self.occupied()))
    }

    pub fn is_in_check(&self, side: Side) -> bool {
        !self.checkers(side).is_empty()
    }

    /// Every square that a side attacks, its own men's too.
    pub fn attacked_by(&self, side: Side) -> BitBoard {
        let of_kind = |kind| {
            self.of(side, kind)
                .into_iter()
                .map(move |from| attacks(Man { side, kind }, from, self.occupied()))
        };
        Kind::ALL.into_iter().flat_map(of_kind).fold(BitBoard::EMPTY, |all, more| all | more)
    }

    /// The legal moves of chess, and any safe capture of the king.
    pub fn legal(&self, side: Side) -> impl Iterator<Item = Move> {
        self.reaches(side, BitBoard::FULL).flat_map(|reach| reach.moves(reach.safe))
    }

    pub fn allows(&self, side: Side, chosen: Move) -> bool {
        let mut reaches = self.reaches(side, BitBoard::FULL);
        reaches
            .find(|reach| reach.from == chosen.from)
            .is_some_and(|reach| reach.safe.has(chosen.to))
    }

    /// The result if a side has no legal move: mate or stalemate.
    pub fn ending(&self, side: Side) -> Status {
        if self.is_in_check(side) { Status::won_by(!side) } else { Status::Draw }
    }

    /// The men of `side` that alone shield its king from one of the `feared`.
    fn pinned(&self, king: Square, side: Side, feared: BitBoard) -> BitBoard {
        let aiming = (get_rook_rays(king) & self.sliders(Kind::Rook))
            | (get_bishop_rays(king) & self.sliders(Kind::Bishop));
        let lines = (aiming & feared).into_iter().map(|from| between(from, king) & self.occupied());
        lines.filter(|line| line.len() == 1).fold(BitBoard::EMPTY, |all, line| all | line)
            & self.side(side)
    }

    fn king_reach(&self, from: Square, side: Side, feared: BitBoard) -> [BitBoard; 2] {
        let is_safe =
            |square: Square, blockers| self.attackers(square, !side, blockers).is_disjoint(feared);
        let others = self.occupied() - from.bitboard();
        let steps = get_king_moves(from) - self.side(side);
        let may_castle = |castling: &Castling| {
            let [start, end] = castling.king;
            castling.way().is_disjoint(others)
                && (between(start, end) | start.bitboard())
                    .into_iter()
                    .all(|square| is_safe(square, others))
                && is_safe(
                    end,
                    (others - castling.rook[0].bitboard()) | castling.rook[1].bitboard(),
                )
        };
        let rooks = (self.rights_of(side) & self.of(side, Kind::Rook)).into_iter();
        let castlings = rooks.map(|rook| Castling::new(from, rook)).filter(may_castle);
        let castlings: BitBoard = castlings.map(|castling| self.target_of(castling)).collect();
        [steps, steps.into_iter().filter(|&to| is_safe(to, others)).collect()]
            .map(|steps| steps | castlings)
    }

    /// The reach of each man of `side`, whose king minds only the attacks of the men on `feared`.
    /// Castling is left out unless it is safe.
    pub fn reaches(&self, side: Side, feared: BitBoard) -> impl Iterator<Item = Reach> {
        let occupied = self.occupied();
        let feared = feared & self.side(!side);
        let king = self.king(side);
        let stop = |(from, king): (Square, Square)| between(from, king) | from.bitboard();
        let checks = (self.checkers(side) & feared).into_iter().zip(king.into_iter().cycle());
        let evasions = checks.map(stop).fold(BitBoard::FULL, |all, stops| all & stops);
        let pinned = king.map_or(BitBoard::EMPTY, |king| self.pinned(king, side, feared));
        let reach = move |kind: Kind, from: Square| {
            let attacked = attacks(Man { side, kind }, from, occupied);
            let mut passing = None;
            let all = match kind {
                Kind::King => {
                    let [all, safe] = self.king_reach(from, side, feared);
                    return Reach { from, kind, all, safe };
                }
                Kind::Pawn => {
                    passing = self.en_passant.filter(|&to| (attacked - occupied).has(to));
                    get_pawn_quiets(from, side.into(), occupied) | (attacked & self.side(!side))
                }
                _ => attacked - self.side(side),
            };
            let line = king
                .filter(|_| pinned.has(from))
                .map_or(BitBoard::FULL, |king| get_line_rays(king, from));
            let mut reach = Reach { from, kind, all, safe: all & evasions & line };
            // Two men leave their squares at once, which no pin describes.
            if let Some(to) = passing {
                reach.all |= to.bitboard();
                if self.after(Move { from, to, promotion: None }).checkers(side).is_disjoint(feared)
                {
                    reach.safe |= to.bitboard();
                }
            }
            reach
        };
        Kind::ALL.into_iter().flat_map(move |kind| {
            self.of(side, kind).into_iter().map(move |from| reach(kind, from))
        })
    }
}
