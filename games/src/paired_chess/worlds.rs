//! Equally likely worlds, each named by the values of some coins.

use super::halves::Move;
use crate::chess::{self, Position, digest};

#[derive(Clone, Copy, Debug)]
pub struct World {
    /// Bit `j` is coin `j`.
    pub bits: u16,
    pub position: Position,
    /// During a turn: its own move, and whether that is the turn's second half.
    pub assigned: Option<(chess::Move, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Coin {
    /// The pair that tossed it.
    pub pair: Move,
    /// What tells it from other coins of the same pair.
    copy: u8,
}

impl Coin {
    /// The label of its wire.
    pub fn label(&self) -> String {
        format!("coin {}{}", self.pair, "'".repeat(self.copy.into()))
    }
}

#[derive(Clone, Debug)]
pub struct Worlds {
    /// Oldest first.
    pub coins: Vec<Coin>,
    /// In the order of their bits, and never empty.
    pub list: Vec<World>,
}

impl Worlds {
    pub fn new(position: Position) -> Self {
        Self { coins: Vec::new(), list: vec![World { bits: 0, position, assigned: None }] }
    }

    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.list.iter().map(|world| &world.position)
    }

    /// The share of the worlds of which something is true.
    pub fn chance(&self, holds: impl Fn(&World) -> bool) -> f64 {
        self.list.iter().filter(|world| holds(world)).count() as f64 / self.list.len() as f64
    }

    /// Doubles every world.
    pub fn add_coin(&mut self, pair: Move) {
        let worlds = self.list.len();
        let bit = 1 << self.coins.len();
        self.list.extend_from_within(..);
        for world in &mut self.list[worlds..] {
            world.bits |= bit;
        }
        let is_free =
            |&copy: &u8| self.coins.iter().all(|own| (own.pair, own.copy) != (pair, copy));
        self.coins.push(Coin { pair, copy: (0..u8::MAX).find(is_free).unwrap_or_default() });
    }

    /// Removes the coins that decide nothing. No chance changes.
    pub fn tidy(&mut self) {
        if self.positions().all(|position| *position == self.list[0].position) {
            *self = Self::new(self.list[0].position);
        }
        while let Some((coin, kept)) =
            (0..self.coins.len()).find_map(|coin| Some((coin, self.idle(1 << coin)?)))
        {
            let bit = 1 << coin;
            self.list.retain(|world| world.bits & bit == kept);
            for world in &mut self.list {
                world.bits = (world.bits & (bit - 1)) | (world.bits >> 1 & !(bit - 1));
            }
            self.coins.remove(coin);
        }
    }

    /// If a coin can go, the value of the worlds to keep.
    fn idle(&self, bit: u16) -> Option<u16> {
        let first = self.list[0].bits & bit;
        let has_twin = |world: &World| {
            let twin = self.list.binary_search_by_key(&(world.bits ^ bit), |other| other.bits);
            twin.is_ok_and(|twin| self.list[twin].position == world.position)
        };
        (self.list.iter().all(|world| world.bits & bit == first) || self.list.iter().all(has_twin))
            .then_some(first)
    }

    /// Equal for worlds with the same positions and chances, whatever their coins.
    pub fn digest(&self) -> u64 {
        let mut prints: Vec<u64> = self.positions().map(digest).collect();
        prints.sort_unstable();
        let share = |same: &[u64]| (same[0], (same.len() as f64 / prints.len() as f64).to_bits());
        digest(prints.chunk_by(u64::eq).map(share).collect::<Vec<_>>())
    }
}
