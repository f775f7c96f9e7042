//! A board as front ends draw it, whatever the game.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, Side};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Board {
    pub size: usize,
    /// In board order.
    pub pieces: Vec<Piece>,
    /// Lines to show beside the board.
    pub notes: Vec<String>,
}

/// What may stand on a square.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Piece {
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
