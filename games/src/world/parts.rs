//! The odds of some cells, and their circuits. Each cluster that has any of them is a part.

use ketboard_circuits::{
    Circuit,
    compile::Mode,
    history::{Cone, Question, Size},
};
use rustc_hash::FxHashSet;

use super::{
    contents::Contents,
    error::{Result, refuse},
};
use crate::{Measurement, Outcome, Readout};

const MOST_WAYS: usize = 1 << 16;
/// A position's circuit keeps no more history than this, so that noise on it is quick to simulate.
const POSITION_SIZE: Size = Size { wires: 14, terms: 32, cnots: 80 };
/// The name of the outcome in which every cell is empty.
const NOTHING: &str = "none";

/// The kind that each of some cells holds.
pub type Way = Vec<Option<usize>>;

pub struct Part<'a> {
    contents: &'a Contents,
    pub cluster: usize,
    cells: Vec<usize>,
    slots: Vec<usize>,
    pub wires: Vec<usize>,
    /// The values that those can have, each with its chance.
    pub odds: Vec<(u128, f64)>,
}

impl Contents {
    /// In the order of their first cells.
    pub fn parts(&self, cells: impl IntoIterator<Item = usize>) -> Vec<Part<'_>> {
        self.parts_on(cells.into_iter().flat_map(|cell| self.names.slots(cell)))
    }

    pub fn parts_on(&self, slots: impl IntoIterator<Item = usize>) -> Vec<Part<'_>> {
        let mut parts: Vec<Part> = Vec::new();
        for slot in slots {
            let Some((cluster, wire)) = self.find(slot) else { continue };
            let place = parts.iter().position(|own| own.cluster == cluster).unwrap_or(parts.len());
            if place == parts.len() {
                let [cells, slots, wires] = Default::default();
                parts.push(Part { contents: self, cluster, cells, slots, wires, odds: Vec::new() });
            }
            let part = &mut parts[place];
            part.cells.push(self.names.cell_of(slot));
            part.slots.push(slot);
            part.wires.push(wire);
        }
        for part in &mut parts {
            part.cells.dedup();
            part.odds = self.clusters[part.cluster].group.odds(&part.wires);
        }
        parts
    }

    /// The kind that a cell is known to hold, without its wires.
    pub fn known_kind(&self, cell: usize) -> Option<usize> {
        self.names.slots(cell).position(|slot| self.known(slot) == Some(true))
    }

    /// Each way that some cells can be, with its chance.
    pub fn ways(&self, cells: &[usize]) -> Result<Vec<(Way, f64)>> {
        let mut ways = vec![(Vec::from_iter(cells.iter().map(|&cell| self.known_kind(cell))), 1.0)];
        for part in self.parts(cells.iter().copied()) {
            if ways.len() * part.odds.len() > MOST_WAYS {
                return refuse(format!(
                    "those cells can be in more than the limit of {MOST_WAYS} ways; ask about fewer"
                ));
            }
            let extended = |(way, chance): &(Way, f64), &(values, own): &(u128, f64)| {
                let kinds =
                    way.iter().zip(cells).map(|(kind, &cell)| kind.or(part.kind(cell, values)));
                (kinds.collect(), chance * own)
            };
            let pairs = ways.iter().flat_map(|way| part.odds.iter().map(move |own| (way, own)));
            ways = pairs.map(|(way, own)| extended(way, own)).collect();
        }
        Ok(ways)
    }
}

impl Part<'_> {
    /// The kind that a cell holds if the wires have these values.
    fn kind(&self, cell: usize, values: u128) -> Option<usize> {
        let is_one = |slot| self.ones(values).any(|own| own == slot);
        self.contents.names.slots(cell).position(is_one).or(self.contents.known_kind(cell))
    }

    /// The slots that are 1 if the wires have these values.
    pub fn ones(&self, values: u128) -> impl Iterator<Item = usize> {
        let ones = self.slots.iter().enumerate().filter(move |(place, _)| values >> place & 1 == 1);
        ones.map(|(_, &slot)| slot)
    }

    fn cell_names(&self) -> Vec<String> {
        self.cells.iter().map(|&cell| self.contents.names.cells[cell].clone()).collect()
    }

    fn outcome(&self, values: u128, chance: f64) -> Outcome {
        let names = &self.contents.names;
        let mut outcome = Outcome::new("", chance, String::new());
        let [mut slots, mut meanings] = [Vec::new(), Vec::new()];
        for &cell in &self.cells {
            let name = &names.cells[cell];
            let Some(kind) = self.kind(cell, values) else {
                meanings.push(format!("{name} is empty"));
                continue;
            };
            slots.push(names.slot_name(names.slot(cell, kind)));
            meanings.push(match &names.kinds[..] {
                [_] => format!("{name} is occupied"),
                kinds => format!("{name} holds {}", kinds[kind]),
            });
            outcome.occupied.push(name.clone());
            outcome.pieces.push(names.letters[kind].into());
        }
        outcome.name = if slots.is_empty() { NOTHING.to_owned() } else { slots.join("+") };
        outcome.meaning = meanings.join(", ");
        outcome
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = Vec::from_iter(self.odds.iter().map(|own| self.outcome(own.0, own.1)));
        // A cell may be named `none`, or `a+b`.
        let mut taken = FxHashSet::default();
        for outcome in &mut outcomes {
            while !taken.insert(outcome.name.clone()) {
                outcome.name.push('\'');
            }
        }
        outcomes
    }

    fn question(&self) -> String {
        format!("What is on {}?", self.cell_names().join(", "))
    }

    pub fn measurement(&self) -> Measurement {
        Measurement { question: self.question(), outcomes: self.outcomes() }
    }

    pub fn cone(&self, title: String, number: usize, mode: Mode, decides: bool) -> Cone {
        let cluster = &self.contents.clusters[self.cluster];
        let mut labels = vec![String::new(); cluster.labels.len()];
        for wire in cluster.group.wires() {
            let (slot, remembered) = cluster.labels[wire];
            labels[wire] = self.contents.names.slot_name(slot) + remembered;
        }
        cluster.group.cone(Question {
            title,
            number,
            labels,
            wires: self.wires.clone(),
            outcomes: self.odds.iter().map(|own| own.0).zip(0..).collect(),
            decides,
            style: mode.into(),
        })
    }

    /// The circuit that measures it, in the move with this number.
    pub fn deciding(&self, game: &str, number: usize, mode: Mode) -> Readout {
        let title = format!("{game}: {}", self.question());
        let readout = Readout::of_odds(&title, number, mode, self.cell_names(), self.outcomes());
        match mode {
            Mode::Compact => readout,
            _ => readout.with_history(self.cone(title, number, mode, true)),
        }
    }

    fn title(&self, game: &str) -> String {
        format!("{game}: the part on {}", self.cell_names().join(", "))
    }

    /// The circuit that shows it, and decides nothing.
    pub fn showing(&self, game: &str, number: usize, mode: Mode) -> Readout {
        let cone = self.cone(self.title(game), number, mode, false);
        let earliest = match mode {
            Mode::Compact => None,
            Mode::Literal => cone.cuts().next_within(Size::LARGEST),
            _ => cone.cuts().next_within(POSITION_SIZE),
        };
        let cells = self.cell_names();
        match earliest.or_else(|| (self.odds.len() <= Size::LARGEST.terms).then(|| cone.present()))
        {
            Some(cut) => Readout::new(cut.circuit, mode, cells, self.outcomes(), cut.valid),
            None => Readout::numbered(&self.title(game), mode, cells, self.outcomes()),
        }
    }

    /// Gates that leave its true state, unless they would be too many.
    pub fn true_state(&self, game: &str, number: usize) -> Option<Circuit> {
        let cone = self.cone(self.title(game), number, Mode::Literal, false);
        Some(cone.cuts().next_within(Size::LARGEST)?.circuit)
    }
}
