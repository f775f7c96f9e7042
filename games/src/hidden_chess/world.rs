//! One way that the opponent's named pieces may stand.

use std::fmt;

use crate::{
    Side,
    chess::{self, BitBoard, Kind, Man, Position, Rank, Square, duel},
};

/// A side has no more pieces than this. Each has a place, in the order of their names.
pub const PLACES: usize = 16;
const NOWHERE: u8 = u8::MAX;

/// A kind on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Possibility {
    pub square: Square,
    pub kind: Kind,
}

impl fmt::Display for Possibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", duel::letter(self.kind), self.square)
    }
}

/// Small, because hundreds of thousands are made and sorted for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct World {
    squares: [u8; PLACES],
    kinds: [u8; PLACES],
    /// The files of the rooks that may castle.
    pub rights: u8,
}

fn home_shift(side: Side) -> u32 {
    8 * Rank::First.relative_to(side.into()) as u32
}

impl World {
    pub const EMPTY: Self = Self { squares: [NOWHERE; PLACES], kinds: [0; PLACES], rights: 0 };

    /// A side's pieces where they start.
    pub fn of(position: &Position, side: Side) -> Self {
        let mut world =
            Self { rights: (position.rights.0 >> home_shift(side)) as u8, ..Self::EMPTY };
        let own = position.men().filter(|(_, man)| man.side == side);
        for (place, (square, man)) in (0..PLACES).zip(own) {
            world.set(place, Some(Possibility { square, kind: man.kind }));
        }
        world
    }

    /// There is none for a piece that has been taken.
    pub fn get(&self, place: usize) -> Option<Possibility> {
        Some(Possibility {
            square: Square::try_index(self.squares[place].into())?,
            kind: Kind::try_index(self.kinds[place].into())?,
        })
    }

    pub fn set(&mut self, place: usize, possibility: Option<Possibility>) {
        self.squares[place] = possibility.map_or(NOWHERE, |own| own.square as u8);
        self.kinds[place] = possibility.map_or(0, |own| own.kind as u8);
    }

    pub fn pieces(&self) -> impl Iterator<Item = (usize, Possibility)> {
        (0..PLACES).filter_map(|place| Some((place, self.get(place)?)))
    }

    pub fn place_on(&self, square: Square) -> Option<usize> {
        self.squares.iter().position(|&own| own == square as u8)
    }

    pub fn order(&self) -> (u128, u128, u8) {
        (u128::from_be_bytes(self.squares), u128::from_be_bytes(self.kinds), self.rights)
    }

    /// Whether it has every piece of a `part` of a world.
    pub fn includes(&self, part: &Self) -> bool {
        let agrees = |place: usize| {
            (part.squares[place] == NOWHERE)
                | ((self.squares[place] == part.squares[place])
                    & (self.kinds[place] == part.kinds[place]))
        };
        (0..PLACES).fold(true, |all, place| all & agrees(place))
    }

    /// The whole position, from the other side's part of it.
    pub fn beside(&self, mut others: Position, side: Side) -> Position {
        for (_, Possibility { square, kind }) in self.pieces() {
            others.put(square, Man { side, kind });
        }
        others.rights |= BitBoard(u64::from(self.rights) << home_shift(side));
        others
    }

    /// The world and its position after a move by either side. The world's pieces are those of `side`.
    #[inline]
    pub fn after(mut self, before: &Position, side: Side, chosen: chess::Move) -> (Self, Position) {
        let after = before.after(chosen);
        if !before.side(side).has(chosen.from) {
            if let Some(place) = before.victim(chosen).and_then(|square| self.place_on(square)) {
                self.set(place, None);
            }
        } else if let Some(castling) = before.castling(chosen) {
            let legs =
                [castling.king, castling.rook].map(|[from, to]| self.place_on(from).zip(Some(to)));
            for (place, to) in legs.into_iter().flatten() {
                self.squares[place] = to as u8;
            }
        } else if let Some(place) = self.place_on(chosen.from) {
            self.squares[place] = chosen.to as u8;
            if let Some(kind) = chosen.promotion {
                self.kinds[place] = kind as u8;
            }
        }
        (Self { rights: (after.rights.0 >> home_shift(side)) as u8, ..self }, after)
    }
}
