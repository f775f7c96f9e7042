//! What a whole game's program needs beyond the gates of the moves: its measurements.

use ketboard_circuits::Bits;

use super::{Checkers, notation::read_square, squares::Squares};
use crate::{
    Outcome,
    textbook::{MOST_BOARDS, Passage, Reading, Textbook},
};

fn bits_of(term: Squares, read: Squares) -> Bits {
    let ones = read.enumerate().filter(|&(_, square)| term.has(square));
    Bits::with_ones(read.len(), ones.map(|(bit, _)| bit))
}

impl Checkers {
    fn measuring(&self, squares: Squares) -> Passage {
        let mut passage = Passage::asking(self.histories.moves);
        let is_full = |square| self.position.known(square) == Some(true);
        let qubits = Vec::from_iter(squares.map(|square| passage.wire(square, is_full(square))));
        passage.measure(qubits);
        passage
    }
}

impl Textbook for Checkers {
    fn known(&self, wire: &str) -> Option<bool> {
        self.position.known(read_square(wire, self.position.settings.size).ok()?)
    }

    fn last_gates(&self) -> Option<Passage> {
        self.histories.last_passage()
    }

    /// A jump measures the whole of a cluster.
    fn question(&self, outcome: usize) -> Option<(Passage, Bits)> {
        let (_, cluster) = self.position.looked_at()?;
        let (squares, terms) = self.contents(cluster);
        Some((self.measuring(squares), bits_of(terms.get(outcome)?.squares, squares)))
    }

    fn reading(&self) -> Option<Reading> {
        let made_certain = self.histories.made_certain.map(|(cluster, _)| cluster);
        let mut read = Squares::NONE;
        let mut boards = vec![(Squares::NONE, 1.0)];
        for cluster in self.position.clusters.iter().chain(made_certain) {
            let (squares, terms) = self.contents(cluster);
            if boards.len() * terms.len() > MOST_BOARDS {
                return None;
            }
            read = read | squares;
            let with_each = |&(board, chance): &(Squares, f64)| {
                terms.iter().map(move |term| (board | term.squares, chance * term.chance()))
            };
            boards = boards.iter().flat_map(with_each).collect();
        }
        let outcome = |&(board, chance): &(Squares, f64)| {
            let occupied = board.names();
            let (name, meaning) = match occupied.is_empty() {
                true => ("certain".to_owned(), "no square is uncertain".to_owned()),
                false => (occupied.join("+"), format!("pieces are on {}", occupied.join(", "))),
            };
            Outcome { occupied, ..Outcome::new(name, chance, meaning) }
        };
        Some(Reading {
            passage: self.measuring(read),
            squares: read.names(),
            outcomes: boards.iter().map(outcome).collect(),
            valid: boards.iter().map(|&(board, _)| bits_of(board, read)).zip(0..).collect(),
        })
    }
}
