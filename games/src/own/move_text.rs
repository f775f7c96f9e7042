//! A move of someone's own game, which is only its text.

use std::fmt;

use ketboard_support::text::{quote, suggestion};

use crate::{WorldError, world::check_name};

/// It holds its text itself, so that a search can copy it. Zeros fill the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move([u8; 64]);

impl Move {
    pub fn new(text: &str) -> Result<Self, WorldError> {
        check_name("move", text)?;
        let mut bytes = [0; 64];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Ok(Self(bytes))
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }

    /// The legal move that typed text stands for. Letter case matters only where it tells two apart.
    pub fn among(typed: &str, legal: &[Self]) -> Result<Self, String> {
        let exact = legal.iter().find(|own| own.text() == typed);
        let is_alike = |own: &&Self| own.text().eq_ignore_ascii_case(typed);
        match (exact, &Vec::from_iter(legal.iter().filter(is_alike))[..]) {
            (Some(found), _) | (None, &[found]) => Ok(*found),
            _ if legal.is_empty() => Err("the game is over".into()),
            _ => Err(format!(
                "`{}` is not among the legal moves{}",
                quote(typed),
                suggestion(typed, legal.iter().map(Self::text))
            )),
        }
    }

    /// The places of the cells that it names, in that order. A name counts only as a whole word, or
    /// next to another.
    pub fn cells(&self, names: &[String]) -> Vec<usize> {
        let text = self.text();
        let at = |start: usize| {
            (0..names.len()).filter(move |&own| text[start..].starts_with(&names[own]))
        };
        let ends_word = |end: usize| {
            !text[end..].starts_with(char::is_alphanumeric) || at(end).next().is_some()
        };
        let mut cells = Vec::new();
        let mut start = 0;
        let mut may_begin = true;
        while let Some(next) = text[start..].chars().next() {
            let whole = at(start).filter(|&own| may_begin && ends_word(start + names[own].len()));
            let longest = whole.max_by_key(|&own| names[own].len());
            cells.extend(longest.filter(|own| !cells.contains(own)));
            start += longest.map_or(next.len_utf8(), |own| names[own].len());
            may_begin = longest.is_some() || !next.is_alphanumeric();
        }
        cells
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_names_the_cells_that_stand_in_it_as_words() {
        let names = ["a", "a1", "b2", "top left"].map(String::from);
        let cells = |text| Move::new(text).unwrap().cells(&names);
        assert_eq!(cells("b2a1"), [2, 1]);
        assert_eq!(cells("take top left, then a"), [3, 0]);
        assert_eq!(cells("pass at a12"), [0_usize; 0]);
    }
}
