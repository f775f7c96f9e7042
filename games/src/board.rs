//! A board as front ends draw it, whatever the game.

use std::collections::BTreeMap;

use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::{Outcome, Side};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Board {
    pub size: usize,
    /// In board order.
    pub pieces: Vec<Piece>,
    /// Lines to show beside the board.
    pub notes: Vec<String>,
}

/// What may stand on a square.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub file: usize,
    pub rank: usize,
    pub side: Side,
    /// Its picture, which a front end colours for its side.
    pub glyph: char,
    /// Tells both its kind and its side, for when there is no colour.
    pub letter: char,
    pub chance: f64,
    pub quantum: bool,
    /// What to show in place of its chance, such as the board that it is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// What tells it from others of its letter that may be on its square.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// One way that some uncertain pieces can stand.
pub struct Term {
    pub spots: Vec<Spot>,
    pub amplitude: Complex64,
    /// That of its one piece, in a game whose pieces have names.
    pub name: Option<String>,
}

/// An occupied square, with the letter of its piece if that may be of several kinds.
pub struct Spot {
    /// Below 256.
    pub index: usize,
    letter: Option<char>,
}

impl Term {
    pub fn new(spots: impl IntoIterator<Item = Spot>, amplitude: impl Into<Complex64>) -> Self {
        Self { spots: spots.into_iter().collect(), amplitude: amplitude.into(), name: None }
    }

    pub fn has(&self, piece: &Piece) -> bool {
        let index = Spot::new(piece.file, piece.rank, None).index;
        let is_it =
            |spot: &Spot| spot.index == index && spot.letter.is_none_or(|own| own == piece.letter);
        self.spots.iter().any(is_it) && self.name == piece.name
    }
}

impl Spot {
    pub fn new(file: usize, rank: usize, letter: Option<char>) -> Self {
        Self { index: 16 * rank + file, letter }
    }

    pub fn name(index: usize) -> String {
        format!("{}{}", Board::file_name(index % 16), index / 16 + 1)
    }
}

impl Board {
    pub fn file_name(file: usize) -> char {
        char::from(b'a' + file as u8)
    }

    /// All that may stand on a square.
    pub fn at(&self, file: usize, rank: usize) -> Vec<&Piece> {
        self.pieces.iter().filter(|piece| (piece.file, piece.rank) == (file, rank)).collect()
    }

    /// The chance that each square is occupied. Squares that are certainly empty are left out.
    pub fn squares(&self) -> BTreeMap<String, f64> {
        let mut squares = BTreeMap::new();
        self.pieces
            .iter()
            .for_each(|piece| *squares.entry(piece.square()).or_default() += piece.chance);
        squares
    }

    /// Gives the pieces on some squares the chances that they have if each outcome has its `share`,
    /// such as a measured one.
    pub fn reweigh(&mut self, squares: &[String], outcomes: &[Outcome], shares: &[f64]) {
        self.notes.clear();
        for piece in &mut self.pieces {
            let (square, name) =
                (piece.square(), piece.name.clone().unwrap_or(piece.letter.into()));
            let holding =
                || outcomes.iter().zip(shares).filter(|(outcome, _)| outcome.has(&square, &name));
            // Another named piece on the same square is not this circuit's.
            if !squares.contains(&square) || piece.name.is_some() && holding().next().is_none() {
                continue;
            }
            (piece.chance, piece.quantum, piece.mark) =
                (holding().fold(0.0, |sum, (_, share)| sum + share), true, None);
        }
    }
}

impl Piece {
    pub fn square(&self) -> String {
        format!("{}{}", Board::file_name(self.file), self.rank + 1)
    }
}
