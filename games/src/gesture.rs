//! Moves as a hand makes them: a tool, and the squares to touch in order.

use std::fmt::Display;

use serde::Serialize;

/// A kind of move, which says what its squares mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Tool {
    /// From, to. A move with no squares is a button.
    Move,
    /// From, to, to.
    Split,
    /// From, from, to.
    Merge,
    /// From, to, from, to.
    Pair,
    /// A ghost, and its partner.
    Collapse,
}

/// The move's text, its tool, and its squares with a space between them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Gesture(pub String, pub Tool, pub String);

impl Gesture {
    /// The squares that a move's text names, in that order.
    pub fn of(tool: Tool, chosen: impl Display) -> Self {
        let text = chosen.to_string();
        let square = |(start, file): (usize, &str)| {
            let rank = text[start + 1..].bytes().take_while(u8::is_ascii_digit).count();
            (rank > 0).then(|| &text[start..start + file.len() + rank])
        };
        let squares =
            Vec::from_iter(text.match_indices(|c: char| c.is_ascii_lowercase()).filter_map(square))
                .join(" ");
        Self(text, tool, squares)
    }

    /// Where its pieces go: each arrow's first square, and its last.
    pub fn arrows(&self) -> Vec<[String; 2]> {
        let squares = Vec::from_iter(self.2.split(' '));
        let pairs = match (self.1, &squares[..]) {
            (Tool::Split, &[from, a, b]) => vec![[from, a], [from, b]],
            (Tool::Merge, &[a, b, to]) => vec![[a, to], [b, to]],
            _ => squares.as_chunks().0.to_vec(),
        };
        pairs.into_iter().map(|pair| pair.map(str::to_owned)).collect()
    }

    /// The same move by other squares.
    pub fn by<S: Display>(&self, squares: impl IntoIterator<Item = S>) -> Self {
        let squares = Vec::from_iter(squares.into_iter().map(|square| square.to_string()));
        Self(self.0.clone(), self.1, squares.join(" "))
    }
}
