//! The halves that a turn is made of, and which of them the worlds allow.

use std::fmt;

use smallvec::SmallVec;

use crate::{
    Side,
    chess::{
        self, BitBoard, Kind, Man, Position, Reach, Square, is_last_rank, moves_to, promotions,
        spelling::write_move,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// By whichever piece stands on its origin.
    Plain(chess::Move),
    /// By the one piece of a kind that can make it in each world.
    Gathering { kind: Kind, to: Square, promotion: Option<Kind> },
}

impl Half {
    /// Its place in canonical order.
    fn order(self) -> impl Ord {
        match self {
            Self::Plain(plain) => {
                (None, plain.from as usize, plain.to as usize, plain.promotion.map(char::from))
            }
            Self::Gathering { kind, to, promotion } => (
                Some(char::from(kind)),
                to.file() as usize,
                to.rank() as usize,
                promotion.map(char::from),
            ),
        }
    }
}

impl fmt::Display for Half {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plain(plain) => write_move(f, plain),
            Self::Gathering { kind, to, promotion } => {
                write!(f, "{}{to}", Man { side: Side::White, kind }.letter())?;
                if let Some(kind) = promotion {
                    kind.fmt(f)?;
                }
                Ok(())
            }
        }
    }
}

/// One half, or two in canonical order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(pub Half, pub Option<Half>);

impl Move {
    pub fn pair(a: Half, b: Half) -> Self {
        if a.order() < b.order() { Self(a, Some(b)) } else { Self(b, Some(a)) }
    }

    pub fn half(self, second: bool) -> Half {
        if second { self.1.unwrap_or(self.0) } else { self.0 }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        if let Some(second) = self.1 {
            f.write_str("+")?;
            second.fmt(f)?;
        }
        Ok(())
    }
}

/// What the side to move can play in one world.
pub struct Scan(SmallVec<[Reach; 16]>);

impl Scan {
    pub fn of(position: &Position, side: Side) -> Self {
        let king = position.of(!side, Kind::King);
        // Taking the king ends the game, so it is never a risk.
        let reaches = position.reaches(side, BitBoard::FULL);
        Self(
            reaches.map(|reach| Reach { safe: reach.safe | (reach.all & king), ..reach }).collect(),
        )
    }

    /// The move that a half is here, if it is just one, and whether that is safe for the king.
    pub fn fit(&self, half: Half) -> Option<(chess::Move, bool)> {
        let (Half::Plain(chess::Move { to, promotion, .. })
        | Half::Gathering { to, promotion, .. }) = half;
        let is_meant = |reach: &&Reach| match half {
            Half::Plain(plain) => plain.from == reach.from,
            Half::Gathering { kind, .. } => kind == reach.kind,
        };
        let mut able = self.0.iter().filter(|reach| reach.all.has(to)).filter(is_meant);
        let reach = able.next().filter(|reach| {
            promotion.is_some() == (reach.kind == Kind::Pawn && is_last_rank(to))
        })?;
        let is_alone = matches!(half, Half::Plain(_)) || able.next().is_none();
        is_alone.then_some((chess::Move { from: reach.from, to, promotion }, reach.safe.has(to)))
    }

    /// Its moves as plain halves, whatever becomes of the king.
    pub fn plain(&self) -> impl Iterator<Item = Half> {
        self.0.iter().flat_map(|reach| reach.moves(reach.all)).map(Half::Plain)
    }
}

/// A half that is safe for the king in some world.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub half: Half,
    /// A bit for each world that cannot play it.
    missing: SmallVec<[u64; 1]>,
    pub is_sure: bool,
    /// Whether it is safe in every world.
    pub is_wholly_legal: bool,
}

impl Candidate {
    pub fn of(half: Half, scans: &[Scan]) -> Option<Self> {
        let mut missing = SmallVec::from_elem(0, scans.len().div_ceil(64));
        let mut safe = 0;
        let mut origins = BitBoard::EMPTY;
        for (world, scan) in scans.iter().enumerate() {
            match (scan.fit(half), half) {
                (Some((own, is_safe)), _) => {
                    safe += usize::from(is_safe);
                    origins |= own.from.bitboard();
                }
                (None, Half::Plain(_)) => missing[world / 64] |= 1 << (world % 64),
                (None, Half::Gathering { .. }) => return None,
            }
        }
        let is_offered = matches!(half, Half::Plain(_)) || origins.len() > 1;
        let is_sure = missing.iter().all(|&word| word == 0);
        (is_offered && safe > 0).then_some(Self {
            half,
            missing,
            is_sure,
            is_wholly_legal: safe == scans.len(),
        })
    }

    /// Whether some world can play both.
    pub fn overlaps(&self, other: &Self, worlds: usize) -> bool {
        self.missing
            .iter()
            .zip(&other.missing)
            .map(|(a, b)| (a | b).count_ones() as usize)
            .sum::<usize>()
            < worlds
    }

    pub fn pairs_with(&self, other: &Self) -> bool {
        match (self.is_sure, other.is_sure) {
            (true, true) => true,
            (false, false) => self.missing.iter().zip(&other.missing).all(|(a, b)| a & b == 0),
            _ => self.is_wholly_legal || other.is_wholly_legal,
        }
    }
}

/// Every candidate, in canonical order.
pub fn candidates(scans: &[Scan]) -> Vec<Candidate> {
    // The targets from each square of pawns, who may promote, and of the rest.
    let mut plain = [[BitBoard::EMPTY; 2]; 64];
    let mut gathered = [BitBoard::FULL; 6];
    for scan in scans {
        let mut by_kind = [BitBoard::EMPTY; 6];
        for reach in &scan.0 {
            plain[reach.from as usize][usize::from(reach.kind == Kind::Pawn)] |= reach.safe;
            by_kind[reach.kind as usize] |= reach.all;
        }
        for (everywhere, here) in gathered.iter_mut().zip(by_kind) {
            *everywhere &= here;
        }
    }
    let of_kind = |kind: Kind, targets: BitBoard| {
        targets
            .into_iter()
            .flat_map(move |to| promotions(kind, to).map(move |promotion| (to, promotion)))
    };
    let mut halves = Vec::new();
    for (from, [pieces, pawns]) in Square::ALL.into_iter().zip(plain) {
        let moves = moves_to(pieces, from, Kind::Queen).chain(moves_to(pawns, from, Kind::Pawn));
        halves.extend(moves.map(Half::Plain));
    }
    if scans.len() > 1 {
        for (kind, targets) in Kind::ALL.into_iter().zip(gathered) {
            halves.extend(of_kind(kind, targets).map(|(to, promotion)| Half::Gathering {
                kind,
                to,
                promotion,
            }));
        }
    }
    halves.sort_by_key(|half| half.order());
    halves.dedup();
    halves.into_iter().filter_map(|half| Candidate::of(half, scans)).collect()
}

/// Every legal turn.
pub fn turns(candidates: &[Candidate]) -> impl Iterator<Item = Move> {
    let pairs = candidates.iter().enumerate().flat_map(move |(place, first)| {
        let partners = candidates[place + 1..].iter().filter(|second| first.pairs_with(second));
        partners.map(|second| Move(first.half, Some(second.half)))
    });
    candidates.iter().filter(|only| only.is_sure).map(|only| Move(only.half, None)).chain(pairs)
}
