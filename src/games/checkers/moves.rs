//! Moves, and which of them are legal. Legality reads the map only, never an amplitude.

use std::fmt;

use super::{
    position::Position,
    squares::{Direction, Square, Squares},
};

/// The pairs of a split or merge are in board order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Step { from: Square, to: Square },
    Jump(Jump),
    Split { from: Square, to: [Square; 2] },
    Merge { from: [Square; 2], to: Square },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    pub from: Square,
    pub to: Square,
}

impl Jump {
    pub fn over(self) -> Square {
        self.from.halfway(self.to)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step { from, to } => write!(f, "{from}-{to}"),
            Self::Jump(Jump { from, to }) => write!(f, "{from}x{to}"),
            Self::Split { from, to: [a, b] } => write!(f, "{from}^{a}{b}"),
            Self::Merge { from: [a, b], to } => write!(f, "{a}{b}^{to}"),
        }
    }
}

/// The squares from which the side to move can go, by direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    from: [Squares; 4],
    /// Whether these are jumps, which then are the only legal moves.
    pub jumps: bool,
}

impl Reach {
    /// What the mover's pieces on some `squares` can do.
    #[inline]
    pub fn of(position: &Position, squares: Squares) -> Self {
        let (empty, side) = (position.board - position.occupied(), position.side);
        let (own, enemy) =
            (position.sides[side as usize] & squares, position.sides[!side as usize]);
        let (mut steps, mut jumps) = ([Squares::NONE; 4], [Squares::NONE; 4]);
        for direction in Direction::ALL {
            let able = if direction.is_forward_for(side) { own } else { own & position.kings };
            let before_empty = empty.toward(direction.opposite());
            steps[direction as usize] = able & before_empty;
            jumps[direction as usize] = able & (enemy & before_empty).toward(direction.opposite());
        }
        let jumping = Self { from: jumps, jumps: true };
        if jumping.is_empty() { Self { from: steps, jumps: false } } else { jumping }
    }

    pub fn is_empty(&self) -> bool {
        (self.from[0] | self.from[1] | self.from[2] | self.from[3]).is_empty()
    }

    pub fn list(&self, position: &Position, moves: &mut Vec<Move>) {
        for (direction, squares) in Direction::ALL.into_iter().zip(self.from) {
            moves.extend(squares.map(|from| match from.toward(direction) {
                over if self.jumps => Move::Jump(Jump { from, to: over.toward(direction) }),
                to => Move::Step { from, to },
            }));
        }
        if self.jumps || position.settings.level == 0 {
            return;
        }
        for (a, b) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let (first, second) = (Direction::ALL[a], Direction::ALL[b]);
            moves.extend(
                (self.from[a] & self.from[b]).map(|from| Move::Split {
                    from,
                    to: [from.toward(first), from.toward(second)],
                }),
            );
            if position.settings.level == 3 {
                let quantum = position.clusters.squares;
                let meetings = (self.from[a] & quantum).toward(first)
                    & (self.from[b] & quantum).toward(second);
                for to in meetings {
                    let from = [to.toward(second.opposite()), to.toward(first.opposite())];
                    if position.clusters.same_piece(from[0], from[1])
                        && position.kings.has(from[0]) == position.kings.has(from[1])
                    {
                        moves.push(Move::Merge { from, to });
                    }
                }
            }
        }
    }
}
