//! A board as front ends draw it, whatever the game.

use serde::{Deserialize, Serialize};

use super::Side;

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
}

impl Board {
    pub fn file_name(file: usize) -> char {
        char::from(b'a' + file as u8)
    }

    pub fn at(&self, file: usize, rank: usize) -> Option<&Piece> {
        self.pieces.iter().find(|piece| (piece.file, piece.rank) == (file, rank))
    }
}

impl Piece {
    pub fn square(&self) -> String {
        format!("{}{}", Board::file_name(self.file), self.rank + 1)
    }
}
