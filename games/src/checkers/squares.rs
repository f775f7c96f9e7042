//! The dark squares of any board up to 16×16, as the 128 bits of one word.
//!
//! Each rank takes eight bits, so counting up through the bits is board order.

use std::{
    fmt,
    ops::{BitAnd, BitOr, Sub},
};

use crate::{Board, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    pub const COUNT: usize = 128;

    /// The square at a file and rank from 0, if it is dark and on a board of this size.
    pub fn at(file: u8, rank: u8, size: u8) -> Option<Self> {
        (file < size && rank < size && file % 2 == rank % 2).then(|| Self(rank * 8 + file / 2))
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    pub fn rank(self) -> u8 {
        self.0 / 8
    }

    pub fn file(self) -> u8 {
        self.0 % 8 * 2 + self.rank() % 2
    }

    /// The next square in a direction. The caller knows that it is on the board.
    pub fn toward(self, direction: Direction) -> Self {
        Self(
            self.0
                .wrapping_add_signed([-9, -8, 7, 8][direction as usize])
                .wrapping_add(self.rank() % 2),
        )
    }

    /// The square halfway to another, two diagonal steps away.
    pub fn halfway(self, other: Self) -> Self {
        Self((self.rank() + other.rank()) / 2 * 8 + (self.file() + other.file()) / 4)
    }

    /// The fewest steps that a king needs to another square.
    pub fn distance(self, other: Self) -> u8 {
        self.rank().abs_diff(other.rank()).max(self.file().abs_diff(other.file()))
    }

    /// How many steps away another square is, if it is on a diagonal through this one.
    pub fn steps_to(self, other: Self) -> Option<u8> {
        Some(self.rank().abs_diff(other.rank()))
            .filter(|&ranks| ranks == self.file().abs_diff(other.file()))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Board::file_name(self.file().into()), self.rank() + 1)
    }
}

/// In the board order of the squares that they lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    DownLeft,
    DownRight,
    UpLeft,
    UpRight,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::DownLeft, Self::DownRight, Self::UpLeft, Self::UpRight];

    pub fn opposite(self) -> Self {
        Self::ALL[3 - self as usize]
    }

    pub fn is_forward_for(self, side: Side) -> bool {
        matches!(self, Self::UpLeft | Self::UpRight) == (side == Side::White)
    }
}

/// A set of squares. It iterates in board order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Squares(u128);

/// Each square's bit. Looking it up is quicker than a shift across two words.
static BITS: [u128; Square::COUNT] = {
    let mut bits = [0; Square::COUNT];
    let mut index = 0;
    while index < Square::COUNT {
        bits[index] = 1 << index;
        index = index + 1;
    }
    bits
};

/// The place of a byte's nth set bit, from 0.
#[inline]
pub fn nth_bit(byte: u8, nth: usize) -> u8 {
    static PLACES: [[u8; 8]; 256] = {
        let mut places = [[0; 8]; 256];
        let mut cell = 0;
        while cell < 256 * 8 {
            let byte: usize = cell / 8;
            let bit = cell % 8;
            places[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
            cell += 1;
        }
        places
    };
    PLACES[usize::from(byte)][nth % 8]
}

impl Squares {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);
    /// Ranks 1 to 8, which are half the word.
    pub const LOW_RANKS: Self = Self(u64::MAX as u128);

    /// The dark squares on some ranks of a board.
    pub fn on_ranks(ranks: std::ops::Range<u8>, size: u8) -> Self {
        ranks
            .flat_map(|rank| (0..size).filter_map(move |file| Square::at(file, rank, size)))
            .collect()
    }

    pub fn has(self, square: Square) -> bool {
        self.0 & BITS[square.index()] != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The square at a place in board order, which must be below [`Squares::len`]. A loop would
    /// end unpredictably, so this counts all the ranks at once instead.
    #[inline]
    pub fn at(self, place: usize) -> Square {
        const ONES: u64 = u64::MAX / 0xff;
        let low = self.0 as u64;
        let high = (self.0 >> 64) as u64;
        let below = low.count_ones() as usize;
        let (word, first, place) =
            if high != 0 && place >= below { (high, 64, place - below) } else { (low, 0, place) };
        let pairs = word - (word >> 1 & (ONES * 0x55));
        let fours = (pairs & (ONES * 0x33)) + (pairs >> 2 & (ONES * 0x33));
        // Each byte holds the number of squares on its rank and the earlier ones.
        let sums = ((fours + (fours >> 4)) & (ONES * 0x0f)).wrapping_mul(ONES);
        let passed = ((ONES * (place as u64 | 0x80)) - sums) >> 7 & ONES;
        let shift = (passed.wrapping_mul(ONES) >> 56 & 7) * 8;
        let earlier = usize::from((sums << 8 >> shift) as u8);
        Square(first + shift as u8 + nth_bit((word >> shift) as u8, place - earlier))
    }

    pub fn first(mut self) -> Option<Square> {
        self.next()
    }

    pub fn names(self) -> Vec<String> {
        self.map(|square| square.to_string()).collect()
    }

    /// Every square moved one step. Those that would leave the 16×16 board are lost.
    #[inline]
    pub fn toward(self, direction: Direction) -> Self {
        const EVEN_RANKS: u128 = u128::MAX / 0xffff * 0x00ff;
        const OFF_LEFT_EDGE: u128 = u128::MAX / 0xffff * 0x00fe;
        const OFF_RIGHT_EDGE: u128 = u128::MAX / 0xffff * 0x7f00;
        let left = self.0 & OFF_LEFT_EDGE;
        let right = self.0 & OFF_RIGHT_EDGE;
        let even = self.0 & EVEN_RANKS;
        let odd = self.0 & !EVEN_RANKS;
        Self(match direction {
            Direction::DownLeft => left >> 9 | odd >> 8,
            Direction::DownRight => even >> 8 | right >> 7,
            Direction::UpLeft => left << 7 | odd << 8,
            Direction::UpRight => even << 8 | right << 9,
        })
    }
}

impl Iterator for Squares {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        let lowest = (self.0 != 0).then(|| Square(self.0.trailing_zeros() as u8));
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

impl From<Square> for Squares {
    fn from(square: Square) -> Self {
        Self(BITS[square.index()])
    }
}

impl FromIterator<Square> for Squares {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        squares.into_iter().fold(Self::NONE, |set, square| set | square)
    }
}

impl<S: Into<Self>> BitOr<S> for Squares {
    type Output = Self;

    fn bitor(self, other: S) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<S: Into<Self>> BitAnd<S> for Squares {
    type Output = Self;

    fn bitand(self, other: S) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<S: Into<Self>> Sub<S> for Squares {
    type Output = Self;

    fn sub(self, other: S) -> Self {
        Self(self.0 & !other.into().0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_agree_with_files_and_ranks_on_the_largest_board() {
        for square in Squares::on_ranks(0..16, 16) {
            for (direction, (across, up)) in
                Direction::ALL.into_iter().zip([(-1, -1), (1, -1), (-1, 1), (1, 1)])
            {
                let next = Square::at(
                    square.file().wrapping_add_signed(across),
                    square.rank().wrapping_add_signed(up),
                    16,
                );
                assert_eq!(Squares::from(square).toward(direction), next.into_iter().collect());
                assert!(next.is_none_or(|next| next == square.toward(direction)));
            }
        }
    }
}
