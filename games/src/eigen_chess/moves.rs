//! The legal movements, collapses and resolutions.

use std::fmt;

use smallvec::SmallVec;

use super::{
    boards::{Alert, BOTH, Ghost, Which},
    state::Position,
};
use crate::chess::{self, Kind, Square, spelling::write_move};

/// A ghost goes to his partner's square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub board: Which,
    pub from: Square,
    pub to: Square,
}

impl Shift {
    /// The shift that brings two partners, on A and on B, together on one's square.
    pub fn onto(board: Which, squares: [Square; 2]) -> Self {
        let other = board.other();
        Self { board: other, from: squares[other as usize], to: squares[board as usize] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Movement([chess::Move; 2]),
    /// A collapse, save or forfeit.
    Shift(Shift),
    /// The same, when a measurement picks the square of the ghost on A or of the one on B.
    Toss([Square; 2]),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Movement([a, b]) if a == b => write_move(f, *a),
            Self::Movement([a, b]) => {
                write_move(f, *a)?;
                f.write_str("+")?;
                write_move(f, *b)
            }
            Self::Shift(Shift { board, from, to }) => write!(f, "{board}:{from}{to}"),
            Self::Toss([a, b]) => write!(f, "{a}={b}"),
        }
    }
}

/// One board's part of a movement.
#[derive(Clone, Copy)]
pub struct Leg {
    pub chosen: chess::Move,
    /// The kind that arrives.
    kind: Kind,
    /// The square of the Existing piece that it takes.
    victim: Option<Square>,
    takes_ghost_king: bool,
    /// Where its own king then stands, and whether no Existing enemy attacks him there.
    king: Option<Square>,
    is_safe: bool,
}

/// The rule that two legs break together.
#[derive(Clone, Copy)]
pub enum Clash {
    HalfCapture,
    HalfKingCapture,
    King,
}

impl Leg {
    pub fn arrives_with(&self, other: &Self) -> bool {
        (self.kind, self.chosen.to) == (other.kind, other.chosen.to)
    }

    pub fn clash(&self, other: &Self, king_existed: bool) -> Option<Clash> {
        if self.victim != other.victim || self.victim.is_some() && !self.arrives_with(other) {
            Some(Clash::HalfCapture)
        } else if (self.takes_ghost_king || other.takes_ghost_king) && !self.arrives_with(other) {
            Some(Clash::HalfKingCapture)
        } else {
            let is_exposed =
                (king_existed || self.king == other.king) && !(self.is_safe && other.is_safe);
            is_exposed.then_some(Clash::King)
        }
    }
}

impl Position {
    /// The moves on one board, but for the capture of an Existing king.
    pub fn legs(&self, board: Which) -> Vec<Leg> {
        let position = &self.boards[board];
        let existing = self.boards.existing();
        let side = self.setup.side;
        let own_king = position.king(side);
        let other_king = position.of(!side, Kind::King);
        let mut legs = Vec::with_capacity(64);
        for reach in position.reaches(side, existing) {
            legs.extend(reach.moves(reach.all - (other_king & existing)).map(|chosen| Leg {
                chosen,
                kind: chosen.promotion.unwrap_or(reach.kind),
                victim: position.victim(chosen).filter(|&square| existing.has(square)),
                takes_ghost_king: other_king.has(chosen.to),
                king: if reach.kind == Kind::King { Some(chosen.to) } else { own_king },
                is_safe: reach.safe.has(chosen.to),
            }));
        }
        legs
    }

    pub fn movements<'a>(
        &self,
        [on_a, on_b]: &'a [Vec<Leg>; 2],
    ) -> impl Iterator<Item = [&'a Leg; 2]> {
        let existed = self.boards.has_whole_king(self.setup.side);
        on_a.iter().flat_map(move |a| {
            on_b.iter().filter(move |b| a.clash(b, existed).is_none()).map(move |b| [a, b])
        })
    }

    /// Whether a collapse obeys the rules on king safety.
    pub fn is_safe(&self, Shift { board, from, to }: Shift) -> bool {
        let mut after = self.boards;
        let side = self.setup.side;
        if let Some(ghost) = after.lift(board, from) {
            after.put(ghost, to);
        }
        // A king that Exists cannot be shifted or displaced, so only check is left to rule out.
        after.alert(side) != Alert::Check
    }

    /// The ways to bring a ghost and each of his partners together.
    fn reunions(&self, ghost: Ghost) -> impl Iterator<Item = Move> {
        let is_allowed = move |shift: &Shift| match self.displaced {
            Some(_) => shift.board == ghost.board || ghost.man.kind != Kind::King,
            None => self.is_safe(*shift),
        };
        self.boards.partners(ghost).into_iter().flat_map(move |partner| {
            let squares = if ghost.board == Which::A {
                [ghost.square, partner]
            } else {
                [partner, ghost.square]
            };
            let shifts = BOTH.map(|board| Some(Shift::onto(board, squares)).filter(is_allowed));
            let mut moves = SmallVec::<[Move; 2]>::new();
            if !self.measures {
                moves.extend(shifts.into_iter().flatten().map(Move::Shift));
            } else if self.displaced.is_some() || shifts.iter().all(Option::is_some) {
                moves.push(Move::Toss(squares));
            }
            moves
        })
    }

    /// The resolutions of the displaced ghost or, if there is none, the collapses.
    pub fn shifts(&self) -> impl Iterator<Item = Move> {
        let own =
            self.boards.ghosts(Which::A, self.setup.side).filter(|_| self.displaced.is_none());
        own.chain(self.displaced).flat_map(|ghost| self.reunions(ghost))
    }

    /// There are none while a ghost is displaced.
    pub fn all_legs(&self) -> [Vec<Leg>; 2] {
        BOTH.map(|board| if self.displaced.is_none() { self.legs(board) } else { Vec::new() })
    }
}
