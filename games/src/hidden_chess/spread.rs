//! One piece's possibilities, with their chances.

use super::{
    inference::Worlds,
    world::{PLACES, Possibility},
};
use crate::chess::{Kind, Square};

/// The least chance that [`Spread::normalise`] leaves, so that no product of chances underflows.
const LEAST: f64 = 1e-5;
/// In the order of their letters.
const KINDS: [Kind; 6] =
    [Kind::Bishop, Kind::King, Kind::Knight, Kind::Pawn, Kind::Queen, Kind::Rook];

/// By square and then by letter. Every chance is above 0.
#[derive(Clone, Default)]
pub struct Spread(Vec<(Possibility, f64)>);

/// A chance for each kind on each square.
type Table = [[f64; 6]; 64];

impl FromIterator<(Possibility, f64)> for Spread {
    fn from_iter<I: IntoIterator<Item = (Possibility, f64)>>(entries: I) -> Self {
        let mut table = [[0.0; 6]; 64];
        for (own, chance) in entries {
            table[own.square as usize][own.kind as usize] += chance;
        }
        Self::of_table(&table)
    }
}

impl Spread {
    fn of_table(table: &Table) -> Self {
        let mut entries = Vec::new();
        for square in Square::ALL {
            for kind in KINDS {
                let chance = table[square as usize][kind as usize];
                if chance > 0.0 {
                    entries.push((Possibility { square, kind }, chance));
                }
            }
        }
        Self(entries)
    }

    /// That of each piece, by place.
    pub fn of_worlds(worlds: &Worlds) -> [Self; PLACES] {
        let mut tables = vec![[[0.0; 6]; 64]; PLACES];
        for (world, weight) in worlds {
            for (place, own) in world.pieces() {
                tables[place][own.square as usize][own.kind as usize] += weight;
            }
        }
        std::array::from_fn(|place| Self::of_table(&tables[place]).with_total_one())
    }

    /// Two spreads together, each taking a share that is in proportion to its weight.
    pub fn mixed(parts: [(&Self, f64); 2]) -> Self {
        let all_weight: f64 = parts.iter().map(|(_, weight)| weight).sum();
        let mut entries = Vec::new();
        for (part, weight) in parts.into_iter().filter(|(_, weight)| *weight > 0.0) {
            let factor = (weight / all_weight).max(LEAST) / part.total();
            entries.extend(part.0.iter().map(|&(own, chance)| (own, chance * factor)));
        }
        Self::from_iter(entries).with_total_one()
    }

    fn with_total_one(mut self) -> Self {
        let total = self.total();
        for entry in &mut self.0 {
            entry.1 /= total;
        }
        self
    }

    /// Makes the chances add up to 1, with none much below [`LEAST`].
    pub fn normalise(&mut self) {
        let least = LEAST * self.total();
        for entry in &mut self.0 {
            entry.1 = entry.1.max(least);
        }
        *self = std::mem::take(self).with_total_one();
    }

    pub fn entries(&self) -> &[(Possibility, f64)] {
        &self.0
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|entry| entry.1).sum()
    }

    pub fn chance(&self, own: Possibility) -> Option<f64> {
        self.0.iter().find(|entry| entry.0 == own).map(|entry| entry.1)
    }

    /// The square that all its possibilities are on, if there is one.
    pub fn certain_square(&self) -> Option<Square> {
        let first = self.0.first()?.0.square;
        (self.0.last()?.0.square == first).then_some(first)
    }

    pub fn retain(&mut self, keeps: impl Fn(Possibility) -> bool) {
        self.0.retain(|entry| keeps(entry.0));
    }

    pub fn scale(&mut self, factor: impl Fn(Possibility) -> f64) {
        for (own, chance) in &mut self.0 {
            *chance *= factor(*own);
        }
    }
}
