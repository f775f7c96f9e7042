//! Each cluster's moves, kept beside the position, and their gates.

use std::collections::BTreeMap;

use ketboard_circuits::{Applied, Bits, Circuit, Kind, Op, Step, compile::Mode, history::Cone};

use super::{
    clusters::Cluster,
    moves::Move,
    position::Position,
    settings::Dialect,
    squares::{Square, Squares},
};
use crate::{Outcome, Readout, Side, textbook::Passage};

#[derive(Clone, Copy)]
struct Entry {
    number: usize,
    played: Move,
    mover: Side,
    dialect: Dialect,
    /// The classical piece that joined the cluster.
    joined: Option<Square>,
    /// The squares that it touches and that were certainly full.
    full: Squares,
    /// The cluster's squares afterwards.
    squares: Squares,
}

#[derive(Clone, Default)]
pub struct Histories {
    by_cluster: Vec<Vec<Entry>>,
    /// The entry of the last move, until an outcome follows it.
    last: Option<Entry>,
    /// How many have been begun.
    pub moves: usize,
    /// The cluster that the last move merged into one term, and that term.
    pub made_certain: Option<(Cluster, Squares)>,
}

impl Histories {
    pub fn note(&mut self, played: Move, before: &Position, after: &Position) {
        self.moves += 1;
        self.made_certain = None;
        self.last = None;
        let (source, target) = match played {
            Move::Jump(jump) if !before.entangles(jump) => return,
            Move::Jump(jump) => (jump.from, jump.to),
            Move::Step { from, to }
            | Move::Split { from, to: [to, _] }
            | Move::Merge { from: [from, _], to } => (from, to),
        };
        let existing = before.clusters.cluster_at(source);
        let Some(cluster) = existing.or(after.clusters.cluster_at(target)) else { return };
        let mut squares = after.clusters.squares_of(cluster);
        if squares.is_empty() {
            squares = after.occupied() - (before.occupied() - before.clusters.squares_of(cluster));
            self.made_certain = Some((cluster, squares));
        }
        self.by_cluster.resize(self.by_cluster.len().max(cluster.index() + 1), Vec::new());
        let history = &mut self.by_cluster[cluster.index()];
        if existing.is_none() && matches!(played, Move::Split { .. }) {
            history.clear();
        }
        let joined = existing.is_none().then_some(source);
        let mut entry = Entry {
            number: self.moves,
            played,
            mover: before.side,
            dialect: before.settings.dialect,
            joined,
            full: Squares::NONE,
            squares,
        };
        entry.full = entry.touched().filter(|&square| before.known(square) == Some(true)).collect();
        history.push(entry);
        self.last = Some(entry);
    }

    pub fn note_outcome(&mut self) {
        self.last = None;
    }

    /// The gates of the last move by themselves, on wires in board order.
    pub fn last_passage(&self) -> Option<Passage> {
        let entry = self.last?;
        let mut wires = Wires { circuit: Circuit::default(), qubits: Vec::new() };
        for square in entry.touched() {
            wires.qubit(square);
        }
        wires.add(&Entry { joined: None, ..entry });
        let full = entry.full.map(|square| wires.qubit(square)).collect();
        Some(Passage::of(wires.circuit, full))
    }

    /// A cluster's whole history as gates.
    ///
    /// `literal` keeps a qubit for each square ever used. For the other modes a square gives up its
    /// qubit at the move after it leaves the map.
    fn wires(&self, cluster: Cluster, title: String, mode: Mode) -> Wires {
        let mut wires = Wires { circuit: Circuit::new(title), qubits: Vec::new() };
        let history = &self.by_cluster[cluster.index()];
        if mode == Mode::Literal {
            let used = history.iter().fold(Squares::NONE, |used, entry| used | entry.touched());
            for square in used {
                wires.qubit(square);
            }
        }
        let mut on_map = Squares::NONE;
        for entry in history {
            wires.qubits.retain(|&(square, _)| mode == Mode::Literal || on_map.has(square));
            wires.add(entry);
            on_map = entry.squares;
        }
        wires
    }

    /// If a cluster's last move was a merge: its target, and the source on which the rest stays.
    pub fn exits(&self, cluster: Cluster) -> Option<[Square; 2]> {
        let last = self.by_cluster[cluster.index()].last()?;
        let Move::Merge { from, to } = last.played else { return None };
        let [first, second] = last.dialect.first_and_second(from, last.mover);
        Some([to, if last.dialect == Dialect::Standard { first } else { second }])
    }

    /// A cluster's circuit. Its `terms` are on some of its present `squares`.
    ///
    /// `literal` reads every qubit. The other modes read the possible squares, and the `extra` ones.
    pub fn readout(
        &self,
        cluster: Cluster,
        squares: Squares,
        terms: Vec<(Squares, Outcome)>,
        extra: Squares,
        mode: Mode,
    ) -> Readout {
        let title = format!("checkers: the cluster on {}", squares.names().join(", "));
        let mut wires = self.wires(cluster, title, mode);
        let read = terms.iter().fold(extra, |read, (term, _)| read | *term);
        wires.qubits.retain(|&(square, _)| mode == Mode::Literal || read.has(square));
        let (circuit, valid) = wires.measured(terms.iter().map(|(term, _)| *term));
        let outcomes = terms.into_iter().map(|(_, outcome)| outcome).collect();
        Readout::new(circuit, mode, squares.names(), outcomes, valid)
    }

    /// The history that leads to some `ways` in which the `read` squares of a cluster may be occupied.
    pub fn cone(
        &self,
        cluster: Cluster,
        title: String,
        read: Squares,
        ways: impl Iterator<Item = Squares>,
        mode: Mode,
    ) -> Option<Cone> {
        let mut wires = self.wires(cluster, title, mode);
        wires.qubits.retain(|&(square, _)| read.has(square));
        let (circuit, valid) = wires.measured(ways);
        Cone::of_circuit(&circuit, &valid, self.moves, mode.into())
    }
}

impl Entry {
    fn touched(&self) -> Squares {
        Squares::from_iter(match self.played {
            Move::Step { from, to } => [from, to, to],
            Move::Jump(jump) => [jump.from, jump.over(), jump.to],
            Move::Split { from: one, to: [a, b] } | Move::Merge { from: [a, b], to: one } => {
                [one, a, b]
            }
        })
    }
}

struct Wires {
    circuit: Circuit,
    qubits: Vec<(Square, usize)>,
}

impl Wires {
    fn qubit(&mut self, square: Square) -> usize {
        if let Some(&(_, qubit)) = self.qubits.iter().find(|(known, _)| *known == square) {
            return qubit;
        }
        self.qubits.push((square, self.circuit.add_qubit(square.to_string())));
        self.circuit.qubits.len() - 1
    }

    /// Measures its qubits in board order, and gives the bitstring of each term.
    fn measured(self, terms: impl Iterator<Item = Squares>) -> (Circuit, BTreeMap<Bits, usize>) {
        let Self { mut circuit, mut qubits } = self;
        qubits.sort();
        circuit.measure(qubits.iter().map(|&(_, qubit)| qubit));
        let spelling = |term: Squares| {
            Bits::with_ones(qubits.len(), (0..qubits.len()).filter(|&bit| term.has(qubits[bit].0)))
        };
        (circuit, terms.map(spelling).zip(0..).collect())
    }

    fn gate(&mut self, kind: Kind, squares: &[Square]) {
        let qubits: Vec<usize> = squares.iter().map(|&square| self.qubit(square)).collect();
        self.circuit.push(Applied::new(kind, &qubits));
    }

    fn add(&mut self, entry: &Entry) {
        use Kind::*;
        if let Some(square) = entry.joined {
            self.circuit.steps.push(Step::placing(entry.number, square));
            self.gate(X, &[square]);
        }
        self.circuit.begin_step(entry.number, entry.played.to_string());
        let standard = entry.dialect == Dialect::Standard;
        match entry.played {
            Move::Step { from, to } => self.gate(ISwap, &[from, to]),
            Move::Split { from, to } => {
                let [first, second] = entry.dialect.first_and_second(to, entry.mover);
                if standard {
                    self.gate(Tdg, &[from]);
                }
                self.gate(Swap, &[from, second]);
                self.gate(SqrtISwap, &[first, second]);
                if !standard {
                    self.gate(S, &[second]);
                }
            }
            Move::Merge { from, to } => {
                let [first, second] = entry.dialect.first_and_second(from, entry.mover);
                // The fence keeps every compiler from cancelling the merge against its split.
                self.circuit.push(Op::Fence(self.qubits.iter().map(|&(_, qubit)| qubit).collect()));
                if !standard {
                    self.gate(Sdg, &[first]);
                }
                self.gate(SqrtISwapDg, &[first, second]);
                self.gate(Swap, &[if standard { second } else { first }, to]);
                if standard {
                    self.gate(T, &[to]);
                }
            }
            Move::Jump(jump) => {
                let [source, victim, target] =
                    [jump.from, jump.over(), jump.to].map(|square| self.qubit(square));
                for gate in [
                    Applied::cx(source, target).when(victim, true),
                    Applied::cx(target, victim),
                    Applied::cx(target, source),
                ] {
                    self.circuit.push(gate);
                }
                self.gate(S, &[jump.to]);
            }
        }
    }
}
