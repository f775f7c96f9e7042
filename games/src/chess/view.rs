//! Chess positions as front ends show them.

use ketboard_circuits::compile::Mode;
use ketboard_support::format::short_percent;

use super::{BitBoard, Kind, Man, NO_PROGRESS_LIMIT, Position, SIDES, Square};
use crate::{Board, Group, Outcome, Piece, Readout, Spot, Status, Term};

pub fn names(squares: BitBoard) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

/// A man with his chance of being on a square. Without one he is surely there.
pub fn piece(square: Square, man: Man, chance: Option<f64>) -> Piece {
    Piece {
        file: square.file() as usize,
        rank: square.rank() as usize,
        side: man.side,
        glyph: ['♟', '♞', '♝', '♜', '♛', '♚'][man.kind as usize],
        letter: man.letter(),
        chance: chance.map_or(1.0, |chance| chance.min(1.0)),
        quantum: chance.is_some(),
        mark: None,
        name: None,
    }
}

pub fn spot(square: Square, man: Option<Man>) -> Spot {
    Spot::new(square.file() as usize, square.rank() as usize, man.map(Man::letter))
}

/// Equally likely boards as terms, over the squares on which they differ.
pub fn terms<'a>(
    positions: impl Iterator<Item = &'a Position>,
    differing: BitBoard,
) -> Vec<Vec<Term>> {
    let positions = Vec::from_iter(positions);
    let term = |position: &&Position| {
        let men = position.men().filter(|&(square, _)| differing.has(square));
        Term::new(
            men.map(|(square, man)| spot(square, Some(man))),
            (positions.len() as f64).sqrt().recip(),
        )
    };
    vec![positions.iter().map(term).collect()]
}

pub fn board(mut pieces: Vec<Piece>, mut notes: Vec<String>, clock: u32) -> Board {
    pieces.sort_by(|a, b| {
        (a.rank, a.file).cmp(&(b.rank, b.file)).then(b.chance.total_cmp(&a.chance))
    });
    if clock >= NO_PROGRESS_LIMIT / 2 {
        notes.push(format!("{clock} of {NO_PROGRESS_LIMIT} turns without progress"));
    }
    Board { size: 8, pieces, notes, layout: None }
}

/// Why a game has ended. The JSON has these names.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Capture,
    Checkmate,
    Stalemate,
    Kings,
    Clock,
    Repetition,
}

impl Ending {
    /// It `is_stuck` if the side to move has no move.
    pub fn of(status: Status, board: &Position, clock: u32, is_stuck: bool) -> Self {
        match status {
            _ if SIDES.into_iter().any(|side| board.of(side, Kind::King).is_empty()) => {
                Self::Capture
            }
            Status::White | Status::Black => Self::Checkmate,
            _ if is_stuck => Self::Stalemate,
            _ if board.has_only_kings() => Self::Kings,
            _ if clock >= NO_PROGRESS_LIMIT => Self::Clock,
            _ => Self::Repetition,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Capture => "a king is taken",
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::Kings => "only kings remain",
            Self::Clock => "too long without progress",
            Self::Repetition => "repetition",
        }
    }
}

/// A whole board as an outcome, described by its men on the squares that were `uncertain`.
pub fn outcome(position: &Position, uncertain: BitBoard, chance: f64) -> Outcome {
    let men = || position.men().filter(|&(square, _)| uncertain.has(square));
    let places: Vec<String> =
        men().map(|(square, man)| format!("{}{square}", man.letter())).collect();
    Outcome {
        occupied: names(uncertain & position.occupied()),
        pieces: men().map(|(_, man)| man.letter().into()).collect(),
        ..Outcome::new(
            position.placement(),
            chance,
            if places.is_empty() { "the sure pieces".into() } else { places.join(" ") },
        )
    }
}

/// The circuit of a board on which nothing is uncertain: one idle qubit.
pub fn idle(game: &str, position: &Position, mode: Mode) -> Readout {
    Readout::numbered(
        &format!("{game}: the position"),
        mode,
        Vec::new(),
        vec![outcome(position, BitBoard::EMPTY, 1.0)],
    )
}

/// A line of the likeliest things that a piece or a square may be.
pub fn card(heading: &str, mut chances: Vec<(String, f64)>) -> String {
    const SHOWN: usize = 7;
    chances.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut parts = Vec::from_iter(
        chances
            .iter()
            .take(SHOWN)
            .map(|(name, chance)| format!("{name} {}", short_percent(*chance))),
    );
    if chances.len() > SHOWN {
        parts.push(format!("{} more", chances.len() - SHOWN));
    }
    format!("{heading}: {}", parts.join(", "))
}

/// Moves under the man who makes them, in board order.
pub fn by_piece(
    prefix: &str,
    moves: impl IntoIterator<Item = (Square, Man, String)>,
) -> Vec<Group> {
    let mut moves = Vec::from_iter(moves);
    moves.sort_by_key(|(square, man, _)| (*square, man.kind));
    let group = |moves: &[(Square, Man, String)]| Group {
        heading: format!("{prefix}{} {}", moves[0].1.name(), moves[0].0),
        words: moves.iter().map(|(.., text)| text.clone()).collect(),
    };
    moves.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(group).collect()
}
