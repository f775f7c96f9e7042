//! Reads one move of chess, in UCI, SAN or long algebraic, as people type them.

use ketboard_support::text::quote;

use super::{BitBoard, File, Kind, Move, Position, Rank, Square, refusal::why_not};
use crate::Side;

/// What some text says of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Castle { kingside: bool },
    Move { origin: Origin, to: Square, promotion: Option<Kind> },
}

/// What some text says of the man who moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub kind: Option<Kind>,
    pub file: Option<File>,
    pub rank: Option<Rank>,
}

impl Origin {
    pub fn square(self) -> Option<Square> {
        Some(Square::new(self.file?, self.rank?))
    }

    pub fn fits(self, position: &Position, from: Square) -> bool {
        self.kind.is_none_or(|kind| position.kind(kind).has(from))
            && self.file.is_none_or(|file| file == from.file())
            && self.rank.is_none_or(|rank| rank == from.rank())
    }
}

impl Pattern {
    pub fn fits(self, position: &Position, chosen: Move) -> bool {
        match self {
            Self::Castle { kingside } => position
                .castling(chosen)
                .is_some_and(|castling| (castling.rook[0] > chosen.from) == kingside),
            Self::Move { origin, to, promotion } => {
                (to, promotion) == (chosen.to, chosen.promotion)
                    && origin.fits(position, chosen.from)
            }
        }
    }
}

impl From<Move> for Pattern {
    fn from(Move { from, to, promotion }: Move) -> Self {
        Self::Move {
            origin: Origin { kind: None, file: Some(from.file()), rank: Some(from.rank()) },
            to,
            promotion,
        }
    }
}

/// Text without what only decorates a move, and with letters for figurines.
pub fn bare(text: &str) -> String {
    let text = ["(0.5)", "(0.50)", "(1/2)", "(50%)"]
        .iter()
        .fold(text.to_owned(), |text, half| text.replace(half, ""));
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || "+#!?.†‡".contains(c));
    let text = ["e.p", "E.P", "ep"].iter().find_map(|mark| text.strip_suffix(mark)).unwrap_or(text);
    let letter = |c: char| match u32::from(c).checked_sub('♔'.into()) {
        Some(place @ 0..12) => char::from(b"KQRBNP"[place as usize % 6]),
        _ => c,
    };
    text.chars()
        .filter(|&c| !c.is_whitespace() && !"xX×-–—‑:=/()+".contains(c))
        .map(letter)
        .collect()
}

/// Squares written one after another, as in `a3c3`.
pub fn squares(text: &str) -> Option<Vec<Square>> {
    let letters: Vec<char> = bare(text).to_lowercase().chars().collect();
    letters.chunks(2).map(|name| String::from_iter(name).parse().ok()).collect()
}

fn origin(kind: Option<Kind>, letters: &[char]) -> Option<Origin> {
    let file = letters.first().and_then(|&c| c.try_into().ok());
    let rank = letters.last().and_then(|&c| c.try_into().ok());
    let understood = usize::from(file.is_some()) + usize::from(rank.is_some());
    (understood == letters.len()).then_some(Origin { kind, file, rank })
}

/// What text may mean, the likeliest first. There are two readings when a `b` may be a bishop.
pub fn readings(text: &str) -> Result<Vec<Pattern>, String> {
    let typed = bare(text);
    let mut letters: Vec<char> = typed.to_lowercase().chars().collect();
    if matches!(letters.len(), 2 | 3) && letters.iter().all(|c| matches!(c, 'o' | '0')) {
        return Ok(vec![Pattern::Castle { kingside: letters.len() == 2 }]);
    }
    let promotion = letters.pop_if(|c| "qrbn".contains(*c)).and_then(|c| Kind::try_from(c).ok());
    let (before, target) = letters.split_at(letters.len().saturating_sub(2));
    let unreadable =
        || format!("`{}` is not a move of chess, such as g1f3 or Nf3", quote(text.trim()));
    let to: Square = String::from_iter(target).parse().map_err(|_| unreadable())?;

    let named =
        before.split_first().and_then(|(&first, rest)| origin(Some(first.try_into().ok()?), rest));
    let unnamed = origin(None, before).and_then(|origin| match (origin.file, origin.rank) {
        (Some(_), Some(_)) => Some(origin),
        (file, None) if file != Some(to.file()) => {
            Some(Origin { kind: Some(Kind::Pawn), file: file.or(Some(to.file())), rank: None })
        }
        _ => None,
    });
    let is_capitals = !typed.contains(char::is_lowercase);
    let origins = match typed.starts_with('B') {
        true if !is_capitals => [named.or(unnamed), None],
        true if before.len() == 1 => [named, unnamed],
        _ => [unnamed, named],
    };
    let found: Vec<_> = origins
        .into_iter()
        .flatten()
        .map(|origin| Pattern::Move { origin, to, promotion })
        .collect();
    if found.is_empty() { Err(unreadable()) } else { Ok(found) }
}

/// The one move that the first reading to fit any fits, if there is such a reading.
pub fn only<P: Copy, M: std::fmt::Display>(
    readings: &[P],
    fitting: impl Fn(P) -> Vec<M>,
) -> Result<Option<M>, String> {
    let mut found = readings
        .iter()
        .map(|&reading| fitting(reading))
        .find(|found| !found.is_empty())
        .unwrap_or_default();
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let mut names: Vec<String> = found.iter().map(M::to_string).collect();
    names.sort_by_key(|name| (name.len(), name.clone()));
    names.truncate(6);
    Err(format!("it is ambiguous, and could be {}", names.join(" or ")))
}

/// The one of some legal moves that text names. If there is none, the error names the rule of
/// chess that it breaks when only the `solid` squares block, or `otherwise` the caller's own.
pub fn find(
    text: &str,
    position: &Position,
    side: Side,
    solid: BitBoard,
    legal: Vec<Move>,
    otherwise: &str,
) -> Result<Move, String> {
    let patterns = readings(text)?;
    let fitting = |pattern: Pattern| {
        let all = Vec::from_iter(legal.iter().copied().filter(|&own| pattern.fits(position, own)));
        // SAN does not tell a man apart from one that is pinned, though a variant may let that move.
        let may_be_pinned = all.len() > 1 && position.of(side, Kind::King).len() == 1;
        let is_free = |&own: &Move| may_be_pinned && position.allows(side, own);
        let free = Vec::from_iter(all.iter().copied().filter(is_free));
        if free.len() == 1 { free } else { all }
    };
    only(&patterns, fitting)?
        .ok_or_else(|| why_not(position, side, patterns[0], solid).unwrap_or(otherwise.into()))
}
