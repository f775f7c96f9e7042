//! A turn as the textbook's gates: a pair tosses a coin, which controls its two moves.
//!
//! A square's wire says only whether it is occupied. The coins say by what.

use std::collections::BTreeMap;

use ketboard_circuits::{Bits, Kind, Step};

use super::{
    halves::Move,
    worlds::{Coin, World, Worlds},
};
use crate::{
    chess::{BitBoard, Square},
    textbook::Passage,
};

/// A part of a turn, between two of its measurements.
pub struct Stretch {
    pub chosen: Move,
    /// Each with the move that it is to make.
    pub worlds: Worlds,
    /// Whether it begins by tossing the last of the coins.
    pub tosses: bool,
    /// Whether it ends by making the moves.
    pub moves: bool,
    /// Whether a measurement came just before it.
    pub follows_outcome: bool,
}

impl Worlds {
    /// The squares that are occupied in every world, and those that are in only some.
    fn occupancy(&self) -> (BitBoard, BitBoard) {
        let full = self.positions().fold(BitBoard::FULL, |all, own| all & own.occupied());
        (full, self.positions().fold(BitBoard::EMPTY, |any, own| any | own.occupied()) - full)
    }

    pub fn known(&self, wire: &str) -> Option<bool> {
        let Ok(square) = wire.parse::<Square>() else {
            return self.coins.iter().all(|coin| coin.label() != wire).then_some(false);
        };
        let is_full = self.list[0].position.occupied().has(square);
        self.positions().all(|own| own.occupied().has(square) == is_full).then_some(is_full)
    }

    /// Sets of controls on the coins. Each world of which something `holds` meets just one of them,
    /// and no other world meets any.
    fn cases(
        &self,
        passage: &mut Passage,
        holds: impl Fn(&World) -> bool,
    ) -> Vec<Vec<(usize, bool)>> {
        let mut left = Vec::from_iter(self.list.iter().map(holds));
        let mut cases = Vec::new();
        while let Some(first) = left.iter().position(|&is_left| is_left) {
            let bits = self.list[first].bits;
            let meets = |mask: u16, world: &World| (world.bits ^ bits) & mask == 0;
            // Older coins are dropped first, so that a pair's own coin is the one that stays.
            let mut mask = (1 << self.coins.len()) - 1;
            for coin in 0..self.coins.len() {
                let fewer = mask & !(1 << coin);
                if self
                    .list
                    .iter()
                    .zip(&left)
                    .all(|(world, &is_left)| is_left || !meets(fewer, world))
                {
                    mask = fewer;
                }
            }
            for (world, is_left) in self.list.iter().zip(&mut left) {
                *is_left &= !meets(mask, world);
            }
            let asked = self.coins.iter().enumerate().filter(|(place, _)| mask >> place & 1 == 1);
            let control = |(place, coin): (usize, &Coin)| {
                (passage.wire(coin.label(), false), bits >> place & 1 == 1)
            };
            cases.push(asked.map(control).collect());
        }
        cases
    }

    /// Works out whether something holds of the world, and measures that.
    pub fn question_passage(&self, number: usize, holds: impl Fn(&World) -> bool) -> Passage {
        let mut passage = Passage::asking(number);
        let cases = self.cases(&mut passage, holds);
        let answer = passage.answer_wire();
        for controls in cases {
            passage.gate(Kind::X, &[answer], &controls);
        }
        passage.measure([answer]);
        passage
    }

    /// Measures the coins, and the squares that only some worlds occupy. Gives each world's bits too.
    pub fn reading_passage(&self, number: usize) -> (Passage, Vec<Bits>) {
        let (_, uncertain) = self.occupancy();
        let mut passage = Passage::asking(number);
        let coins = self.coins.iter().map(|coin| coin.label());
        let labels = coins.chain(uncertain.into_iter().map(|square| square.to_string()));
        let qubits = Vec::from_iter(labels.map(|label| passage.wire(label, false)));
        let width = qubits.len();
        passage.measure(qubits);
        let bits = |world: &World| {
            let coins = (0..self.coins.len()).map(|coin| world.bits >> coin & 1 == 1);
            let squares = uncertain.into_iter().map(|square| world.position.occupied().has(square));
            let ones = coins.chain(squares).enumerate().filter(|&(_, is_one)| is_one);
            Bits::with_ones(width, ones.map(|(bit, _)| bit))
        };
        (passage, self.list.iter().map(bits).collect())
    }
}

impl World {
    /// The squares that its move empties, and those that it fills.
    fn change(&self) -> [BitBoard; 2] {
        let mut after = self.position;
        if let Some((own, _)) = self.assigned {
            after.play(own);
        }
        let [before, after] = [self.position.occupied(), after.occupied()];
        [before - after, after - before]
    }
}

impl Stretch {
    /// Its gates, unless it has to do with certain squares alone.
    pub fn passage(&self, number: usize) -> Option<Passage> {
        let Self { worlds, tosses, moves, .. } = self;
        let (full, uncertain) = worlds.occupancy();
        let mut changes = BTreeMap::new();
        for world in worlds.list.iter().filter(|_| *moves) {
            changes.entry(world.change()).or_insert_with(Vec::new).push(world.bits);
        }
        let is_certain =
            |[emptied, filled]: &[BitBoard; 2]| (*emptied | *filled).is_disjoint(uncertain);
        let is_plain =
            changes.len() == 1 && changes.keys().all(is_certain) && !self.follows_outcome;
        if !tosses && (changes.is_empty() || is_plain) {
            return None;
        }
        let mut passage = Passage::new(Step::new(number, self.chosen.to_string()));
        if let Some(coin) = worlds.coins.last().filter(|_| *tosses) {
            let coin = passage.fresh_wire(coin.label());
            passage.gate(Kind::H, &[coin], &[]);
        }
        let mut changes = Vec::from_iter(changes);
        changes.sort_by_key(|(_, own)| own[0]);
        for ([emptied, filled], own) in changes {
            let cases = worlds.cases(&mut passage, |world| own.binary_search(&world.bits).is_ok());
            let squares = emptied.into_iter().chain(filled);
            let wires =
                Vec::from_iter(squares.map(|square| passage.wire(square, full.has(square))));
            for controls in cases {
                if emptied.len() == 1 && filled.len() == 1 {
                    passage.gate(Kind::Swap, &wires, &controls);
                } else {
                    wires.iter().for_each(|&wire| passage.gate(Kind::X, &[wire], &controls));
                }
            }
        }
        Some(passage)
    }
}
