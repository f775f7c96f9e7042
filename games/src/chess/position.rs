//! Men on squares, with castling rights and en passant.

use std::fmt;

use cozy_chess::get_pawn_attacks;

use super::{BitBoard, File, Kind, Move, SIDES, Square, between};
use crate::Side;

/// A piece of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Man {
    pub side: Side,
    pub kind: Kind,
}

impl Man {
    /// As in FEN.
    pub fn letter(self) -> char {
        let letter = char::from(self.kind);
        if self.side == Side::White { letter.to_ascii_uppercase() } else { letter }
    }

    pub fn name(self) -> &'static str {
        ["pawn", "knight", "bishop", "rook", "queen", "king"][self.kind as usize]
    }
}

impl fmt::Display for Man {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}'s {}", self.side, self.name())
    }
}

/// Where king and rook start and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Castling {
    pub king: [Square; 2],
    pub rook: [Square; 2],
}

impl Castling {
    pub fn new(king: Square, rook: Square) -> Self {
        let files = if rook > king { [File::G, File::F] } else { [File::C, File::D] };
        let [king_to, rook_to] = files.map(|file| Square::new(file, king.rank()));
        Self { king: [king, king_to], rook: [rook, rook_to] }
    }

    /// The squares that king or rook crosses or reaches, except the two that they start on.
    pub fn way(self) -> BitBoard {
        let way = |[from, to]: [Square; 2]| between(from, to) | to.bitboard();
        (way(self.king) | way(self.rook)) - self.king[0].bitboard() - self.rook[0].bitboard()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    kinds: [BitBoard; 6],
    sides: [BitBoard; 2],
    /// The rooks that may still castle.
    pub rights: BitBoard,
    pub en_passant: Option<Square>,
    /// Whether it is Chess 960, where castling is written from the king to its rook.
    pub shuffled: bool,
}

impl Position {
    pub fn occupied(&self) -> BitBoard {
        self.sides[0] | self.sides[1]
    }

    pub fn side(&self, side: Side) -> BitBoard {
        self.sides[side as usize]
    }

    pub fn kind(&self, kind: Kind) -> BitBoard {
        self.kinds[kind as usize]
    }

    pub fn of(&self, side: Side, kind: Kind) -> BitBoard {
        self.side(side) & self.kind(kind)
    }

    pub fn king(&self, side: Side) -> Option<Square> {
        self.of(side, Kind::King).next_square()
    }

    pub fn at(&self, square: Square) -> Option<Man> {
        let side = SIDES.into_iter().find(|&side| self.side(side).has(square))?;
        Some(Man { side, kind: Kind::ALL.into_iter().find(|&kind| self.kind(kind).has(square))? })
    }

    /// In board order.
    pub fn men(&self) -> impl Iterator<Item = (Square, Man)> {
        self.occupied().into_iter().filter_map(|square| Some((square, self.at(square)?)))
    }

    /// The squares on which both positions have the same man.
    pub fn shared_with(&self, other: &Self) -> BitBoard {
        let same = |own: &[BitBoard], other: &[BitBoard]| {
            own.iter().zip(other).fold(BitBoard::EMPTY, |same, (&a, &b)| same | (a & b))
        };
        same(&self.kinds, &other.kinds) & same(&self.sides, &other.sides)
    }

    pub fn has_only_kings(&self) -> bool {
        self.occupied() == self.kind(Kind::King)
    }

    /// Empties some squares. Castling rights stay as they are.
    pub fn clear(&mut self, squares: BitBoard) {
        self.kinds.iter_mut().chain(&mut self.sides).for_each(|set| *set -= squares);
    }

    /// Replaces whatever stands on a square.
    pub fn put(&mut self, square: Square, man: Man) {
        self.clear(square.bitboard());
        self.kinds[man.kind as usize] |= square.bitboard();
        self.sides[man.side as usize] |= square.bitboard();
    }

    pub fn rights_of(&self, side: Side) -> BitBoard {
        self.rights & cozy_chess::Rank::First.relative_to(side.into()).bitboard()
    }

    /// Ends each castling right whose king or rook stands on one of some squares.
    pub fn disturb(&mut self, squares: BitBoard) {
        for side in SIDES {
            let rights = self.rights_of(side);
            self.rights -= if self.of(side, Kind::King).is_disjoint(squares) {
                rights & squares
            } else {
                rights
            };
        }
    }

    /// Takes a man off the board, with any castling right of his.
    pub fn lift(&mut self, square: Square) -> Option<Man> {
        let man = self.at(square)?;
        self.disturb(square.bitboard());
        self.clear(square.bitboard());
        Some(man)
    }

    /// The castling that a move is, if it is one.
    pub fn castling(&self, Move { from, to, .. }: Move) -> Option<Castling> {
        self.kind(Kind::King).has(from).then_some(())?;
        let rooks = (self.rights_of(self.at(from)?.side) & from.rank().bitboard()).into_iter();
        rooks.map(|rook| Castling::new(from, rook)).find(|&castling| self.target_of(castling) == to)
    }

    /// The square that a castling is written with.
    pub fn target_of(&self, castling: Castling) -> Square {
        if self.shuffled { castling.rook[0] } else { castling.king[1] }
    }

    /// The square of the man that a move takes.
    pub fn victim(&self, Move { from, to, .. }: Move) -> Option<Square> {
        let enemies = self.sides[usize::from(self.sides[0].has(from))];
        if enemies.has(to) {
            return Some(to);
        }
        let is_passing = Some(to) == self.en_passant && self.kind(Kind::Pawn).has(from);
        let beside = Square::new(to.file(), from.rank());
        (is_passing && enemies.has(beside)).then_some(beside)
    }

    /// Makes a move, without asking whether it is legal.
    pub fn play(&mut self, chosen: Move) {
        let castling = self.castling(chosen);
        let victim = self.victim(chosen);
        let Move { from, to, promotion } = chosen;
        let Some(man) = self.lift(from) else { return };
        self.en_passant = None;
        if let Some(Castling { king, rook }) = castling {
            self.clear(rook[0].bitboard());
            self.put(rook[1], Man { kind: Kind::Rook, ..man });
            return self.put(king[1], man);
        }
        if let Some(square) = victim {
            self.lift(square);
        }
        self.put(to, Man { kind: promotion.unwrap_or(man.kind), ..man });
        if man.kind == Kind::Pawn {
            self.en_passant = between(from, to).next_square();
            self.drop_idle_en_passant(!man.side);
        }
    }

    pub fn after(mut self, chosen: Move) -> Self {
        self.play(chosen);
        self
    }

    /// Keeps the en passant square only if a pawn of `side` stands ready to use it.
    pub fn drop_idle_en_passant(&mut self, side: Side) {
        let pawns = self.of(side, Kind::Pawn);
        self.en_passant
            .take_if(|square| get_pawn_attacks(*square, (!side).into()).is_disjoint(pawns));
    }
}
