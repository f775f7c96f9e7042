//! What a move did, in words. Each game has a `story` of its own, made of these.

use std::fmt::Display;

use ketboard_support::format::percent;

/// A complete move, with the game as it stood before.
pub struct Played<'a, G: crate::Game> {
    /// The game before it.
    pub before: &'a G,
    /// The move.
    pub chosen: <G::State as crate::State>::Move,
    /// The names of its measurements' outcomes, in order.
    pub outcomes: &'a [&'a str],
    /// Whether it is told to the side that must not see the true state.
    pub is_blind: bool,
}

/// Sentences, one after another.
#[derive(Default)]
pub struct Story(Vec<String>);

impl Story {
    /// Adds one, with its capital letter and its full stop.
    pub fn add(&mut self, sentence: impl Display) {
        let mut text = format!("{sentence}.");
        let begins_with_square = text.chars().nth(1).is_some_and(|second| second.is_ascii_digit());
        if let Some(first) = text.get_mut(..1).filter(|_| !begins_with_square) {
            first.make_ascii_uppercase();
        }
        self.0.push(text);
    }

    /// Adds one that lists some things, if there are any.
    pub fn add_list(&mut self, heading: impl Display, things: impl IntoIterator<Item = String>) {
        let things = Vec::from_iter(things);
        if !things.is_empty() {
            self.add(format_args!("{heading} {}", listed(&things)));
        }
    }

    /// Says where a piece stands after a merge, given the chances of its target and then its sources.
    pub fn add_merge<S: Display>(&mut self, chances: [(S, f64); 3]) {
        if chances[0].1 < 1e-9 {
            self.add(format_args!("Nothing arrives on {}", chances[0].0));
        }
        let places = chances.iter().filter(|(_, chance)| *chance > 1e-9).map(|(square, chance)| {
            match percent(*chance).as_str() {
                "100%" => format!("on {square} for certain"),
                chance => format!("on {square} with chance {chance}"),
            }
        });
        self.add_list("It is now", places);
    }

    /// All of them.
    pub fn text(&self) -> String {
        self.0.join(" ")
    }
}

/// A piece, or the part of it that has this chance: `half of Black's queen`.
pub fn part_of(piece: impl Display, chance: f64) -> String {
    match percent(chance).as_str() {
        "100%" => piece.to_string(),
        "75%" => format!("three quarters of {piece}"),
        "50%" => format!("half of {piece}"),
        "25%" => format!("a quarter of {piece}"),
        share => format!("{share} of {piece}"),
    }
}

/// `a, b and c`
pub fn listed(things: &[String]) -> String {
    match things {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => things.concat(),
    }
}
