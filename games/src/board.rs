//! A board as front ends draw it, whatever the game.

use std::collections::BTreeMap;

use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::{Outcome, Side};

/// A board, and what may stand on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Board {
    /// The number of squares along its longer edge.
    pub size: usize,
    /// In board order.
    pub pieces: Vec<Piece>,
    /// Lines to show beside the board.
    pub notes: Vec<String>,
    /// Without one it is square, and its squares are named as in chess.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<CellLayout>,
}

/// The cells of a board that names them itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct CellLayout {
    /// Their names, by rank and then by file. Rank 0 is at the top, and an empty name is a gap.
    pub rows: Vec<Vec<String>>,
    /// The kind of piece that each letter stands for.
    pub kinds: BTreeMap<char, String>,
}

/// What may stand on a square.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Piece {
    /// From 0.
    pub file: usize,
    /// From 0.
    pub rank: usize,
    /// Whose it is.
    pub side: Side,
    /// Its picture, which a front end colours for its side.
    pub glyph: char,
    /// Tells both its kind and its side, for when there is no colour.
    pub letter: char,
    /// The probability that it is here.
    pub chance: f64,
    /// Whether it is drawn as uncertain.
    pub quantum: bool,
    /// What to show in place of its chance, such as the board that it is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(optional))]
    pub mark: Option<String>,
    /// What tells it from others of its letter that may be on its square.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(optional))]
    pub name: Option<String>,
}

/// One way that some uncertain pieces can stand.
pub struct Term {
    /// The squares that they occupy.
    pub spots: Vec<Spot>,
    /// Its amplitude.
    pub amplitude: Complex64,
    /// The name of its one piece, in a game whose pieces have names.
    pub name: Option<String>,
}

/// An occupied square, with the letter of its piece if that may be of several kinds.
pub struct Spot {
    /// 16 × rank + file, so it is below 256.
    pub index: usize,
    letter: Option<char>,
}

impl Term {
    /// A term whose pieces have no names.
    pub fn new(spots: impl IntoIterator<Item = Spot>, amplitude: impl Into<Complex64>) -> Self {
        Self { spots: spots.into_iter().collect(), amplitude: amplitude.into(), name: None }
    }

    /// Whether the piece is on its square in this term.
    pub fn has(&self, piece: &Piece) -> bool {
        let index = Spot::new(piece.file, piece.rank, None).index;
        let is_it =
            |spot: &Spot| spot.index == index && spot.letter.is_none_or(|own| own == piece.letter);
        self.spots.iter().any(is_it) && self.name == piece.name
    }
}

impl Spot {
    /// The file and the rank count from 0.
    pub fn new(file: usize, rank: usize, letter: Option<char>) -> Self {
        Self { index: 16 * rank + file, letter }
    }

    /// The name of the square with this index, such as `b4`.
    pub fn name(index: usize) -> String {
        format!("{}{}", Board::file_name(index % 16), index / 16 + 1)
    }
}

impl Board {
    /// The letter of a file: `a` for 0.
    pub fn file_name(file: usize) -> char {
        char::from(b'a'.wrapping_add(file as u8))
    }

    /// The name of a piece's square.
    pub fn square_of(&self, piece: &Piece) -> String {
        let cell = self.layout.as_ref().and_then(|own| own.rows.get(piece.rank)?.get(piece.file));
        cell.cloned().unwrap_or_else(|| piece.square())
    }

    /// All that may stand on a square.
    pub fn at(&self, file: usize, rank: usize) -> Vec<&Piece> {
        self.pieces.iter().filter(|piece| piece.file == file && piece.rank == rank).collect()
    }

    /// The chance that each square is occupied. Squares that are certainly empty are left out.
    pub fn squares(&self) -> BTreeMap<String, f64> {
        let mut squares = BTreeMap::new();
        for piece in &self.pieces {
            *squares.entry(self.square_of(piece)).or_default() += piece.chance;
        }
        squares
    }

    /// Gives the pieces on some squares the chances that they have if each outcome has its `share`,
    /// such as a measured one.
    pub fn reweigh(&mut self, squares: &[String], outcomes: &[Outcome], shares: &[f64]) {
        self.notes.clear();
        let names = Vec::from_iter(self.pieces.iter().map(|piece| self.square_of(piece)));
        for (piece, square) in self.pieces.iter_mut().zip(names) {
            let name = piece.name.clone().unwrap_or(piece.letter.into());
            let holding =
                || outcomes.iter().zip(shares).filter(|(outcome, _)| outcome.has(&square, &name));
            // Another named piece on the same square is not this circuit's.
            if !squares.contains(&square) || piece.name.is_some() && holding().next().is_none() {
                continue;
            }
            piece.chance = holding().fold(0.0, |sum, (_, share)| sum + share);
            piece.quantum = true;
            piece.mark = None;
        }
    }
}

impl Piece {
    /// The phase of the likeliest of some terms that has it. Only differences between these matter.
    pub fn phase(&self, terms: &[Term]) -> Option<f64> {
        let own = terms.iter().filter(|term| term.has(self)).map(|term| term.amplitude);
        own.reduce(|best, next| if next.norm_sqr() > best.norm_sqr() + 1e-9 { next } else { best })
            .map(|amplitude| amplitude.arg())
    }

    /// The name that its square has in chess, such as `b4`.
    pub fn square(&self) -> String {
        format!("{}{}", Board::file_name(self.file), self.rank + 1)
    }
}
