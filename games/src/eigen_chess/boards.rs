//! Two boards, read as one picture: what Exists, who is whose partner, and what threatens a king.

use std::fmt;

use serde::Serialize;

use crate::{
    Side,
    chess::{self, BitBoard, File, Kind, Man, Position, SIDES, Square},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Which {
    A,
    B,
}

pub const BOTH: [Which; 2] = [Which::A, Which::B];

impl Which {
    pub fn other(self) -> Self {
        BOTH[1 - self as usize]
    }
}

impl fmt::Display for Which {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

/// A man with his place. One who has been displaced keeps the square that he was lifted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ghost {
    pub board: Which,
    pub square: Square,
    pub man: Man,
    /// 0 if he has none.
    pub number: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Alert {
    None,
    Threat,
    Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Boards {
    pub positions: [Position; 2],
    pub numbers: [[u8; 64]; 2],
}

impl std::ops::Index<Which> for Boards {
    type Output = Position;

    fn index(&self, board: Which) -> &Position {
        &self.positions[board as usize]
    }
}

fn is_numbered(kind: Kind) -> bool {
    kind < Kind::Queen
}

impl Boards {
    pub fn new(positions: [Position; 2], numbered: bool) -> Self {
        let numbers = positions.map(|position| {
            let mut numbers = [0; 64];
            let kinds = Kind::ALL.into_iter().filter(|&kind| numbered && is_numbered(kind));
            for men in kinds.flat_map(|kind| SIDES.map(|side| position.of(side, kind))) {
                let squares = File::ALL.into_iter().flat_map(|file| men & file.bitboard());
                for (square, number) in squares.zip(1..) {
                    numbers[square as usize] = number;
                }
            }
            numbers
        });
        Self { positions, numbers }
    }

    pub fn existing(&self) -> BitBoard {
        self.positions[0].shared_with(&self.positions[1])
    }

    /// The squares whose contents differ between the boards.
    pub fn differing(&self) -> BitBoard {
        (self.positions[0].occupied() | self.positions[1].occupied()) - self.existing()
    }

    pub fn at(&self, board: Which, square: Square) -> Option<Ghost> {
        Some(Ghost {
            board,
            square,
            man: self[board].at(square)?,
            number: self.numbers[board as usize][square as usize],
        })
    }

    pub fn ghosts(&self, board: Which, side: Side) -> impl Iterator<Item = Ghost> {
        (self[board].side(side) - self.existing())
            .into_iter()
            .filter_map(move |square| self.at(board, square))
    }

    pub fn partners(&self, ghost: Ghost) -> BitBoard {
        let other = ghost.board.other();
        let alike = self[other].of(ghost.man.side, ghost.man.kind) - self.existing();
        alike
            .into_iter()
            .filter(|&square| self.numbers[other as usize][square as usize] == ghost.number)
            .collect()
    }

    pub fn lift(&mut self, board: Which, square: Square) -> Option<Ghost> {
        let ghost = self.at(board, square)?;
        self.positions[board as usize].lift(square);
        self.numbers[board as usize][square as usize] = 0;
        Some(ghost)
    }

    /// Puts a lifted ghost back on his board, and returns the one whom he displaces.
    pub fn put(&mut self, ghost: Ghost, to: Square) -> Option<Ghost> {
        let displaced = self.lift(ghost.board, to);
        self.positions[ghost.board as usize].put(to, ghost.man);
        self.numbers[ghost.board as usize][to as usize] = ghost.number;
        displaced
    }

    /// Makes a move of chess on one board, and returns the man whom it takes.
    pub fn play(&mut self, board: Which, chosen: chess::Move) -> Option<Ghost> {
        let victim = self[board].victim(chosen).and_then(|square| self.at(board, square));
        let position = &mut self.positions[board as usize];
        let numbers = &mut self.numbers[board as usize];
        if let Some(victim) = victim {
            numbers[victim.square as usize] = 0;
        }
        let [from, to] =
            position.castling(chosen).map_or([chosen.from, chosen.to], |castling| castling.rook);
        numbers[to as usize] = match (std::mem::take(&mut numbers[from as usize]), chosen.promotion)
        {
            (number @ 1.., Some(kind)) => {
                if is_numbered(kind) {
                    number + 10
                } else {
                    0
                }
            }
            (number, _) => number,
        };
        position.play(chosen);
        victim
    }

    pub fn has_whole_king(&self, side: Side) -> bool {
        !self.positions[0].of(side, Kind::King).is_disjoint(self.existing())
    }

    /// The men who attack a side's king, on either board.
    pub fn checkers(&self, side: Side) -> BitBoard {
        self.positions[0].checkers(side) | self.positions[1].checkers(side)
    }

    pub fn alert(&self, side: Side) -> Alert {
        match self.checkers(side) {
            BitBoard::EMPTY => Alert::None,
            checkers if self.has_whole_king(side) && !checkers.is_disjoint(self.existing()) => {
                Alert::Check
            }
            _ => Alert::Threat,
        }
    }
}
