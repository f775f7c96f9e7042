//! The checkpoint and the moves since, which are all that a circuit needs.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::{
    Circuit,
    compile::{Mode, Style, light_cone},
};

use super::{
    action::Action,
    superposition::{Superposition, Term},
    wires::Wires,
};
use crate::chess::BitBoard;

/// A larger checkpoint takes more gates to prepare than a device can run.
const MOST_TERMS: usize = 64;
/// More CNOTs than these would be too slow to compile: for a position, and in the middle of play.
const MOST_CNOTS: [usize; 2] = [3000, 400];

#[derive(Clone)]
struct Entry {
    number: usize,
    action: Action,
    /// Just before the move.
    full: BitBoard,
    uncertain: BitBoard,
}

#[derive(Clone)]
pub struct History {
    checkpoint: Arc<Superposition>,
    /// The move in or after which it was taken.
    number: usize,
    entries: Vec<Entry>,
}

/// A circuit, the mode that it is in, and the squares that its bits read in board order.
pub struct Reading {
    pub circuit: Circuit,
    pub mode: Mode,
    pub squares: BitBoard,
}

/// About how many CNOTs a circuit's gates come to.
fn cost(circuit: &Circuit) -> usize {
    circuit.gates().map(|gate| (gate.width() - 1).pow(2) * gate.targets.len()).sum()
}

impl History {
    pub fn starting_at(checkpoint: Superposition, number: usize) -> Self {
        Self { checkpoint: Arc::new(checkpoint), number, entries: Vec::new() }
    }

    /// Adds a move that goes ahead on the state `before`.
    pub fn note(&mut self, number: usize, action: Action, before: &Superposition) {
        self.entries.push(Entry {
            number,
            action,
            full: before.full,
            uncertain: before.uncertain(),
        });
    }

    /// The checkpoint's preparation and the later moves' gates.
    fn replayed(&self, title: &str, wanted: Option<BitBoard>, mode: Mode) -> Reading {
        let start = &self.checkpoint;
        let mut wires = Wires::new(title, mode == Mode::Literal);
        wires.prepare(self.number, start.uncertain(), start.all(), mode.into());
        for entry in &self.entries {
            wires.settle(entry.full, entry.uncertain);
            wires.add(entry.number, entry.action);
        }
        let squares = wanted.unwrap_or(wires.with_qubits());
        let circuit = wires.measure(squares);
        Reading {
            circuit: if mode == Mode::Literal { circuit } else { light_cone(&circuit) },
            mode,
            squares,
        }
    }

    /// A circuit that reads the `wanted` squares of the state `now`, or else all that have a qubit.
    pub fn reading(
        &self,
        title: &str,
        now: &Superposition,
        wanted: Option<BitBoard>,
        mode: Mode,
    ) -> Reading {
        let giving_way =
            |why: String| compact(&format!("{title} (compact, because {why})"), now, wanted);
        let most = MOST_CNOTS[usize::from(wanted.is_some())];
        match mode {
            Mode::Literal => self.replayed(title, wanted, mode),
            Mode::Compact => compact(title, now, wanted),
            _ if self.checkpoint.all().len() > MOST_TERMS => {
                giving_way(format!("the checkpoint has more than {MOST_TERMS} terms"))
            }
            _ => Some(self.replayed(title, wanted, mode))
                .filter(|reading| cost(&reading.circuit) <= most)
                .unwrap_or_else(|| giving_way(format!("its history needs more than {most} CNOTs"))),
        }
    }
}

/// Prepares the present odds of some squares, with no phases or ancillas.
fn compact(title: &str, now: &Superposition, wanted: Option<BitBoard>) -> Reading {
    let squares = wanted.unwrap_or(now.uncertain());
    let term = |(board, chance): (BitBoard, f64)| Term {
        layer: 0,
        board,
        amplitude: chance.sqrt().into(),
    };
    let mut wires = Wires::new(title, false);
    wires.prepare(
        0,
        squares,
        &Vec::from_iter(marginal(now, squares).into_iter().map(term)),
        Style::Thrifty,
    );
    Reading { circuit: wires.measure(squares), mode: Mode::Compact, squares }
}

/// The chance of each way that some squares can be occupied.
pub fn marginal(superposition: &Superposition, squares: BitBoard) -> BTreeMap<BitBoard, f64> {
    let mut odds = BTreeMap::new();
    for term in superposition.all().iter() {
        *odds.entry(term.board & squares).or_default() += term.chance();
    }
    odds
}
