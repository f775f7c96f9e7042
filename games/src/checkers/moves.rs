//! Moves, and which of them are legal. Legality reads the map only, never an amplitude.

use std::fmt;

use super::{
    position::Position,
    squares::{Direction, Square, Squares, nth_bit},
};

/// The pairs of a split or merge are in board order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Step { from: Square, to: Square },
    Jump(Jump),
    Split { from: Square, to: [Square; 2] },
    Merge { from: [Square; 2], to: Square },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    ///
    /// This and [`Reach::pick`] are compiled twice. Told that the board is `within` the low ranks,
    /// the compiler drops the upper half of every word.
    #[inline]
    pub fn of(position: &Position, squares: Squares) -> Self {
        match position.settings.size {
            ..=8 => Self::within(Squares::LOW_RANKS, position, squares),
            _ => Self::within(Squares::ALL, position, squares),
        }
    }

    #[inline(always)]
    fn within(within: Squares, position: &Position, squares: Squares) -> Self {
        let empty = (position.board - position.occupied()) & within;
        let side = position.side;
        let [own, enemy] =
            [position.sides[side as usize] & squares, position.sides[!side as usize]]
                .map(|pieces| pieces & within);
        let mut steps = [Squares::NONE; 4];
        let mut jumps = [Squares::NONE; 4];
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

    fn splits(&self, position: &Position) -> bool {
        !self.jumps && position.settings.level > 0
    }

    /// A square's move by two of its directions: a split if they differ, else a step or a jump.
    fn going(&self, from: Square, [first, second]: [Direction; 2]) -> Move {
        match from.toward(first) {
            near if first != second => Move::Split { from, to: [near, from.toward(second)] },
            over if self.jumps => Move::Jump(Jump { from, to: over.toward(first) }),
            to => Move::Step { from, to },
        }
    }

    #[inline(always)]
    fn add_merges(&self, within: Squares, position: &Position, moves: &mut Vec<Move>) {
        if self.jumps || position.settings.level < 3 {
            return;
        }
        let quantum = position.clusters.squares & within;
        let arrive = |way: Direction| (self.from[way as usize] & quantum).toward(way) & within;
        let [a, b, c, d] = Direction::ALL;
        let arrivals = [arrive(a), arrive(b), arrive(c), arrive(d)];
        for to in layers(arrivals)[1] {
            let mut ways = directions_of(to, &arrivals);
            let source =
                |ways: u8| to.toward(Direction::ALL[ways.trailing_zeros() as usize % 4].opposite());
            while ways != 0 {
                let later = source(ways);
                ways &= ways - 1;
                let mut others = ways;
                while others != 0 {
                    let earlier = source(others);
                    others &= others - 1;
                    if position.clusters.same_piece(earlier, later)
                        && position.kings.has(earlier) == position.kings.has(later)
                    {
                        moves.push(Move::Merge { from: [earlier, later], to });
                    }
                }
            }
        }
    }

    pub fn list(&self, position: &Position, moves: &mut Vec<Move>) {
        for (way, squares) in Direction::ALL.into_iter().zip(self.from) {
            moves.extend(squares.map(|from| self.going(from, [way; 2])));
        }
        if self.splits(position) {
            for (a, b) in PAIRS {
                let ways = [Direction::ALL[a], Direction::ALL[b]];
                moves.extend((self.from[a] & self.from[b]).map(|from| self.going(from, ways)));
            }
        }
        self.add_merges(Squares::ALL, position, moves);
    }

    /// One of the moves that [`Reach::list`] would give, found by counting bits.
    ///
    /// A square's nth open direction brings a step, and a split with each earlier one. So layer n
    /// holds the squares with n directions or more, each with n moves, or one without splits.
    #[inline]
    pub fn pick(
        &self,
        position: &Position,
        merges: &mut Vec<Move>,
        draw: impl FnOnce(usize) -> usize,
    ) -> Move {
        match position.settings.size {
            ..=8 => self.pick_within(Squares::LOW_RANKS, position, merges, draw),
            _ => self.pick_within(Squares::ALL, position, merges, draw),
        }
    }

    #[inline(always)]
    fn pick_within(
        &self,
        within: Squares,
        position: &Position,
        merges: &mut Vec<Move>,
        draw: impl FnOnce(usize) -> usize,
    ) -> Move {
        let [a, b, c, d] = self.from;
        let open = [a & within, b & within, c & within, d & within];
        let layers = layers(open);
        // Only kings reach the last two layers.
        let [third, fourth] =
            if layers[2].is_empty() { [0; 2] } else { [layers[2].len(), layers[3].len()] };
        let sizes = [layers[0].len(), layers[1].len(), third, fourth];
        let splits = usize::from(self.splits(position));
        let mut starts = [0; 5];
        for layer in 0..4 {
            starts[layer + 1] = starts[layer] + sizes[layer] * (1 + layer * splits);
        }
        merges.clear();
        self.add_merges(within, position, merges);
        let place = draw(starts[4] + merges.len());
        if place >= starts[4] {
            return merges[place - starts[4]];
        }
        // Comparisons are added up and not branched on, since no processor can predict a die.
        let layer = (1..4).filter(|&layer| place >= starts[layer]).count();
        let place = place - starts[layer];
        let size = sizes[layer];
        let back = (1..4).filter(|times| place >= times * size).count();
        let from = (layers[layer] & within).at(place - back * size);
        let open = directions_of(from, &open);
        let way = |nth| Direction::ALL[usize::from(nth_bit(open, nth)) % 4];
        self.going(from, [way(layer - back), way(layer)])
    }
}

/// Every two directions, in board order.
pub const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// The squares that are in at least one of four sets, then two, three and all four.
#[inline(always)]
fn layers([a, b, c, d]: [Squares; 4]) -> [Squares; 4] {
    let either = [a | b, c | d];
    let both = [a & b, c & d];
    [
        either[0] | either[1],
        both[0] | both[1] | either[0] & either[1],
        both[0] & either[1] | both[1] & either[0],
        both[0] & both[1],
    ]
}

/// A bit for each direction whose set has the square.
#[inline(always)]
fn directions_of(square: Square, sets: &[Squares; 4]) -> u8 {
    (0..4).fold(0, |ways, way| ways | u8::from(sets[way].has(square)) << way)
}
