//! Positions as FEN.

use ketboard_support::text::{counted, quote};

use super::{BitBoard, File, Kind, Man, Position, Rank, SIDES, Square, is_last_rank};
use crate::{OptionSpec, Options, Side};

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

pub const OPTION: OptionSpec = OptionSpec {
    name: "fen",
    default: "the usual start",
    meaning: "the first position, as FEN",
    choices: &[],
};

/// All that a FEN says.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The men, the castling rights and the en passant square.
    pub position: Position,
    /// Who moves next.
    pub side: Side,
    /// Half-moves since the last capture or pawn move.
    pub clock: u32,
    /// Of the full move.
    pub number: u32,
}

/// The position that an option gives, if it is set and passes the `check`.
pub fn option(
    options: &Options,
    name: &str,
    check: impl Fn(&Setup) -> Result<(), String>,
) -> Result<Option<Setup>, String> {
    let checked = |text| {
        let setup = read(text).and_then(|setup| check(&setup).map(|()| setup));
        setup.map_err(|cause| format!("bad {name} `{}`: {cause}", quote(text)))
    };
    options.get(name).map(checked).transpose()
}

/// A check for [`option`], for the games in which it must be a position of chess.
pub fn is_legal(setup: &Setup) -> Result<(), String> {
    if let Some(side) = SIDES.into_iter().find(|&side| setup.position.side(side).len() > 16) {
        return Err(format!("{side} has more than 16 pieces"));
    }
    match setup.position.is_in_check(!setup.side) {
        true => Err(format!("{} is in check, but it is {}'s move", !setup.side, setup.side)),
        false => Ok(()),
    }
}

/// The option that a PGN tag stands for.
pub fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
    let is_chess = ["standard", "chess", "normal", "from position", ""]
        .contains(&value.trim().to_lowercase().as_str());
    match name.to_lowercase().as_str() {
        "fen" => Ok(Some(("fen", value.to_owned()))),
        "variant" if !is_chess => {
            Err(format!("this is a game of `{}`, not of ordinary chess", quote(value)))
        }
        _ => Ok(None),
    }
}

fn read_placement(text: &str) -> Result<Position, String> {
    let mut position = Position::default();
    let rows = Vec::from_iter(text.trim_end_matches('/').split('/'));
    if rows.len() != 8 {
        return Err(format!("it has {}, not 8", counted(rows.len(), "rank")));
    }
    for (row, rank) in rows.into_iter().zip(Rank::ALL.into_iter().rev()) {
        let mut files = 0;
        for letter in row.chars() {
            if let Some(gap) = letter.to_digit(9).filter(|&gap| gap > 0) {
                files += gap as usize;
                continue;
            }
            let kind = Kind::try_from(letter.to_ascii_lowercase())
                .map_err(|_| format!("`{}` is not a piece", quote(&letter.to_string())))?;
            let man = Man { side: SIDES[usize::from(letter.is_lowercase())], kind };
            if let Some(file) = File::try_index(files) {
                position.put(Square::new(file, rank), man);
            }
            files += 1;
        }
        if files != 8 {
            return Err(format!("rank {rank} has {}, not 8", counted(files, "square")));
        }
    }
    for side in SIDES {
        let kings = position.of(side, Kind::King).len() as usize;
        if kings != 1 {
            return Err(format!("{side} has {}, and needs one", counted(kings, "king")));
        }
    }
    match position.kind(Kind::Pawn).into_iter().find(|&square| is_last_rank(square)) {
        Some(square) => Err(format!("a pawn cannot stand on {square}")),
        None => Ok(position),
    }
}

/// The rook of a castling right. Editors leave in rights whose king or rook has moved, and those
/// are dropped.
fn read_right(position: &Position, letter: char) -> Result<Option<Square>, String> {
    let side = SIDES[usize::from(letter.is_lowercase())];
    let home = |file| Square::new(file, Rank::First.relative_to(side.into()));
    let rook = match letter.to_ascii_lowercase() {
        'k' | 'h' => home(File::H),
        'q' | 'a' => home(File::A),
        _ => return Err(format!("`{}` is not a castling right", quote(&letter.to_string()))),
    };
    let is_usable =
        position.king(side) == Some(home(File::E)) && position.of(side, Kind::Rook).has(rook);
    Ok(is_usable.then_some(rook))
}

/// Likewise the square is dropped if no pawn can just have crossed it.
fn read_en_passant(position: &Position, side: Side, text: &str) -> Result<Option<Square>, String> {
    let square: Square = text
        .to_lowercase()
        .parse()
        .map_err(|_| format!("the en passant square is `{}`, which is no square", quote(text)))?;
    let [start, crossed, end] = [Rank::Seventh, Rank::Sixth, Rank::Fifth]
        .map(|rank| Square::new(square.file(), rank.relative_to(side.into())));
    let is_clear = position.occupied().is_disjoint(start.bitboard() | crossed.bitboard());
    match square == crossed {
        true => Ok((is_clear && position.of(!side, Kind::Pawn).has(end)).then_some(square)),
        false => Err(format!("no pawn of {}'s can just have crossed {square}", !side)),
    }
}

/// Fields may be missing from the end, and be joined by `_` as in a link.
pub fn read(text: &str) -> Result<Setup, String> {
    let text = text
        .trim_matches(|c: char| c.is_whitespace() || "\"'“”".contains(c))
        .replace(['–', '—'], "-");
    let mut fields =
        text.split(|c: char| c.is_whitespace() || c == '_').filter(|field| !field.is_empty());
    let mut position = read_placement(fields.next().unwrap_or_default())?;
    let side = match fields.next().unwrap_or("w") {
        "w" | "W" => Side::White,
        "b" | "B" => Side::Black,
        other => return Err(format!("the side to move is `w` or `b`, not `{}`", quote(other))),
    };
    let rights = fields.next().filter(|&field| field != "-").unwrap_or_default().chars();
    position.rights = rights
        .filter_map(|letter| read_right(&position, letter).transpose())
        .collect::<Result<BitBoard, _>>()?;
    let crossed = fields.next().filter(|&field| field != "-");
    position.en_passant =
        crossed.map(|text| read_en_passant(&position, side, text)).transpose()?.flatten();
    let mut count = |name: &str, default: u16| {
        let wrong =
            |text| format!("the {name} must be a whole number up to 65535, not `{}`", quote(text));
        fields
            .next()
            .map_or(Ok(default), |text| text.parse().map_err(|_| wrong(text)))
            .map(u32::from)
    };
    let clock = count("clock", 0)?;
    let number = count("move number", 1)?.max(1);
    match fields.next() {
        Some(spare) => Err(format!("`{}` follows its six fields", quote(spare))),
        None => Ok(Setup { position, side, clock, number }),
    }
}

impl Position {
    /// The first field of its FEN.
    pub fn placement(&self) -> String {
        let mut text = String::new();
        for rank in Rank::ALL.into_iter().rev() {
            for file in File::ALL {
                match (self.at(Square::new(file, rank)), text.bytes().last()) {
                    (Some(man), _) => text.push(man.letter()),
                    (None, Some(gap @ b'1'..=b'7')) => {
                        text.pop();
                        text.push(char::from(gap + 1));
                    }
                    (None, _) => text.push('1'),
                }
            }
            text.push('/');
        }
        text.pop();
        text
    }

    /// The third field. In Chess 960 a right is its rook's file, as in Shredder-FEN.
    pub fn rights_text(&self) -> String {
        let mut text = String::new();
        for side in SIDES {
            for rook in Vec::from_iter(self.rights_of(side)).into_iter().rev() {
                let usual = if rook.file() == File::A { 'q' } else { 'k' };
                let letter = if self.shuffled { rook.file().into() } else { usual };
                text.push(if side == Side::White { letter.to_ascii_uppercase() } else { letter });
            }
        }
        if text.is_empty() { "-".into() } else { text }
    }
}

impl Setup {
    /// The usual first position.
    pub fn start() -> Self {
        read(START).expect("the usual start is a valid FEN")
    }

    /// Whether a chess engine can be given it.
    pub fn is_sound(&self) -> bool {
        SIDES.into_iter().all(|side| self.position.of(side, Kind::King).len() == 1)
            && is_legal(self).is_ok()
    }

    /// Passes the turn. The clock is zeroed by a turn that makes `progress`.
    pub fn pass(&mut self, progress: bool) {
        self.clock = if progress { 0 } else { self.clock + 1 };
        self.number += u32::from(self.side == Side::Black);
        self.side = !self.side;
    }
}

impl std::fmt::Display for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { position, side, clock, number } = self;
        let crossed = position.en_passant.map_or("-".into(), |square| square.to_string());
        let side = ['w', 'b'][*side as usize];
        let rights = position.rights_text();
        write!(f, "{} {side} {rights} {crossed} {clock} {number}", position.placement())
    }
}
