//! Moves in few gates, kept in a history. A square has a qubit only while it is uncertain.

use std::collections::BTreeMap;

use ketboard_circuits::{
    Applied, Kind, Op, Step,
    compile::Mode,
    history::{self, Cone, History, WIRES},
};

use super::action::{Action, Effect, Question};
use crate::chess::{BitBoard, Square};

/// The occupancy of a square, or a flag.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    Known(bool),
    Qubit(usize),
}

type Controls = Vec<(Value, bool)>;

/// The square that a qubit began on, and the one that it has come to stand for.
#[derive(Clone, Copy)]
struct Label {
    began: Square,
    now: Square,
    /// Whether it has stayed behind, to say if a piece was taken there.
    is_taken: bool,
}

impl Label {
    fn on(square: Square) -> Self {
        Self { began: square, now: square, is_taken: false }
    }

    fn text(self) -> String {
        format!("{}{}", self.now, if self.is_taken { " taken" } else { "" })
    }
}

/// What a circuit is to read.
pub struct Reading {
    pub title: String,
    /// That of the present move.
    pub number: usize,
    pub squares: BitBoard,
    pub mode: Mode,
    pub decides: bool,
}

/// Whether the values of the wires of some `squares`, the first lowest, give a question this answer.
pub fn agreement(
    question: Question,
    answer: bool,
    full: BitBoard,
    squares: BitBoard,
) -> impl Fn(u128) -> bool {
    move |values| {
        let occupied = squares.into_iter().zip(0..).filter(|(_, bit)| values >> bit & 1 == 1);
        question.holds(full | occupied.map(|(square, _)| square).collect()) == answer
    }
}

/// The outcomes of some boards, by the values that the wires of some squares have on them.
pub fn packed(
    squares: BitBoard,
    outcomes: impl Iterator<Item = (BitBoard, usize)>,
) -> BTreeMap<u128, usize> {
    let values = |way: BitBoard| -> u128 {
        squares.into_iter().enumerate().map(|(bit, own)| u128::from(way.has(own)) << bit).sum()
    };
    outcomes.map(|(way, outcome)| (values(way), outcome)).collect()
}

#[derive(Clone)]
pub struct Wires {
    history: History,
    squares: [Value; 64],
    labels: [Label; WIRES],
    /// The squares whose qubits the last move acted on.
    pub last_moved: BitBoard,
    /// If that was a merge: its target, and the source on which the rest stays.
    pub exits: Option<[Square; 2]>,
    /// For the move under way: the full squares that get a qubit, its own gates, and the qubits
    /// that it leaves behind.
    placed: Vec<usize>,
    gates: Vec<Op>,
    left: Vec<usize>,
}

impl Wires {
    pub fn new(full: BitBoard) -> Self {
        Self {
            history: History::default(),
            squares: Square::ALL.map(|square| Value::Known(full.has(square))),
            labels: [Label::on(Square::A1); WIRES],
            last_moved: BitBoard::EMPTY,
            exits: None,
            placed: Vec::new(),
            gates: Vec::new(),
            left: Vec::new(),
        }
    }

    /// Squares that have become full or empty give up their qubits.
    pub fn settle(&mut self, full: BitBoard, uncertain: BitBoard) {
        for square in self.with_qubits() - uncertain {
            self.replace(square, Value::Known(full.has(square)));
        }
        self.release_left();
        self.last_moved = BitBoard::EMPTY;
        self.exits = None;
    }

    pub fn with_qubits(&self) -> BitBoard {
        self.holding(|_| true)
    }

    fn holding(&self, is_wanted: impl Fn(usize) -> bool) -> BitBoard {
        let holds =
            |&square: &Square| matches!(self.value(square), Value::Qubit(own) if is_wanted(own));
        Square::ALL.into_iter().filter(holds).collect()
    }

    fn qubits_of(&self, squares: BitBoard) -> Vec<usize> {
        let qubit =
            |square| if let Value::Qubit(own) = self.value(square) { Some(own) } else { None };
        squares.into_iter().filter_map(qubit).collect()
    }

    /// Takes in the answer to a question about a board with these `full` and `uncertain` squares.
    pub fn observe(
        &mut self,
        question: Question,
        answer: bool,
        full: BitBoard,
        uncertain: BitBoard,
    ) {
        let squares = question.squares() & uncertain;
        self.history.observe(&self.qubits_of(squares), agreement(question, answer, full, squares));
    }

    /// The history that can reach some squares, each of which has a qubit. `outcomes` gives the
    /// outcome for each way that they can be occupied.
    pub fn cone(
        &self,
        reading: Reading,
        outcomes: impl Iterator<Item = (BitBoard, usize)>,
    ) -> Cone {
        let Reading { title, number, squares, mode, decides } = reading;
        let wires = self.qubits_of(squares);
        let outcomes = packed(squares, outcomes);
        let mut labels = vec![String::new(); WIRES];
        for wire in self.history.wires() {
            labels[wire] = self.labels[wire].text();
        }
        let style = mode.into();
        self.history.cone(history::Question {
            title,
            number,
            labels,
            wires,
            outcomes,
            decides,
            style,
        })
    }

    /// Gives a square a known value. Its qubit, if it has one, stays behind.
    fn replace(&mut self, square: Square, value: Value) {
        if let Value::Qubit(qubit) = std::mem::replace(&mut self.squares[square as usize], value) {
            self.left.push(qubit);
        }
    }

    fn release_left(&mut self) {
        for qubit in self.left.drain(..) {
            self.history.release(qubit);
        }
    }

    fn new_qubit(&mut self, label: Label) -> usize {
        let qubit = self.history.new_wire();
        self.labels[qubit] = label;
        qubit
    }

    fn value(&self, square: Square) -> Value {
        self.squares[square as usize]
    }

    fn qubit(&mut self, square: Square) -> usize {
        let is_full = match self.value(square) {
            Value::Qubit(qubit) => return qubit,
            Value::Known(is_full) => is_full,
        };
        let qubit = self.new_qubit(Label::on(square));
        if is_full {
            self.placed.push(qubit);
        }
        self.squares[square as usize] = Value::Qubit(qubit);
        qubit
    }

    /// The controls that are not known to be met, or `None` if one is known not to be.
    fn open(controls: &Controls) -> Option<Vec<(usize, bool)>> {
        let open = controls.iter().filter_map(|&(value, on)| match value {
            Value::Known(known) => (known != on).then_some(None),
            Value::Qubit(qubit) => Some(Some((qubit, on))),
        });
        open.collect()
    }

    fn push(&mut self, kind: Kind, targets: &[usize], controls: &[(usize, bool)]) {
        let gate = controls
            .iter()
            .fold(Applied::new(kind, targets), |gate, &(qubit, on)| gate.when(qubit, on));
        self.gates.push(gate.into());
    }

    /// A gate of the iSWAP family, where a path is clear.
    fn exchange(&mut self, kind: Kind, [a, b]: [Square; 2], path: BitBoard) {
        let Some(controls) =
            Self::open(&path.into_iter().map(|square| (self.value(square), false)).collect())
        else {
            return;
        };
        let is_whole = controls.is_empty() && matches!(kind, Kind::ISwap | Kind::ISwapDg);
        match (self.value(a), self.value(b)) {
            (Value::Known(first), Value::Known(second)) if first == second => {}
            (Value::Known(_), Value::Known(_)) if is_whole => {
                self.squares.swap(a as usize, b as usize)
            }
            // With one side known, an iSWAP is a phase and a renaming.
            (Value::Known(is_full), Value::Qubit(qubit))
            | (Value::Qubit(qubit), Value::Known(is_full))
                if is_whole =>
            {
                self.push(
                    if (kind == Kind::ISwap) == is_full { Kind::Sdg } else { Kind::S },
                    &[qubit],
                    &[],
                );
                self.squares.swap(a as usize, b as usize);
                self.labels[qubit].now = if self.value(a) == Value::Qubit(qubit) { a } else { b };
            }
            _ => {
                let targets = [a, b].map(|square| self.qubit(square));
                self.push(kind, &targets, &controls);
            }
        }
    }

    fn flip(&mut self, square: Square, when: Value) {
        match (self.value(square), when) {
            (_, Value::Known(false)) => {}
            (Value::Known(is_full), Value::Known(true)) => {
                self.squares[square as usize] = Value::Known(!is_full)
            }
            _ => {
                let target = self.qubit(square);
                self.push(Kind::X, &[target], &Self::open(&vec![(when, true)]).unwrap_or_default());
            }
        }
    }

    /// Whether all the controls are met. If that is uncertain, a new ancilla keeps it for good.
    /// It says whether the piece on a square is `taken`.
    fn flag(&mut self, taken: Square, controls: Controls) -> Value {
        match Self::open(&controls) {
            Some(open) if !open.is_empty() => {
                let flag = self.new_qubit(Label { is_taken: true, ..Label::on(taken) });
                self.left.push(flag);
                self.push(Kind::X, &[flag], &open);
                Value::Qubit(flag)
            }
            open => Value::Known(open.is_some()),
        }
    }

    /// The squares of a path that may be occupied.
    fn doubtful(&self, path: BitBoard) -> BitBoard {
        path.into_iter().filter(|&square| self.value(square) != Value::Known(false)).collect()
    }

    /// A whole exchange along a path, of which half is taken back where another path is clear too.
    fn whole_or_half(
        &mut self,
        [whole, half, back]: [Kind; 3],
        pair: [Square; 2],
        path: BitBoard,
        other: BitBoard,
    ) {
        if self.doubtful(other).is_subset(path) {
            return self.exchange(half, pair, path);
        }
        self.exchange(whole, pair, path);
        self.exchange(back, pair, path | other);
    }

    fn apply(&mut self, effect: Effect) {
        use Kind::*;
        match effect {
            Effect::Slide { from, to, path } => self.exchange(ISwap, [from, to], path),
            Effect::Split { from, to, paths } => {
                self.whole_or_half(
                    [ISwap, SqrtISwap, SqrtISwapDg],
                    [from, to[0]],
                    paths[0],
                    paths[1],
                );
                self.exchange(ISwap, [from, to[1]], paths[1]);
            }
            Effect::Merge { from, to, paths } => {
                self.exits = Some([to, from[1]]);
                // The fence keeps every compiler from cancelling the merge against its split.
                let ends = BitBoard::from_iter([from[0], from[1], to]);
                let fenced = self.qubits_of(paths[0] | paths[1] | ends);
                if !fenced.is_empty() {
                    self.gates.push(Op::Fence(fenced));
                }
                self.exchange(ISwapDg, [from[0], to], paths[0]);
                self.whole_or_half(
                    [ISwapDg, SqrtISwapDg, SqrtISwap],
                    [from[1], to],
                    paths[1],
                    paths[0],
                );
            }
            Effect::Castle { castling, path } => {
                for pair in [castling.king, castling.rook] {
                    self.exchange(ISwap, pair, path);
                }
            }
            // The victim's qubit stays behind, and keeps the two cases from interfering.
            Effect::Capture { from, to } => {
                if let Value::Qubit(qubit) = self.value(to) {
                    self.labels[qubit].is_taken = true;
                }
                self.replace(from, Value::Known(false));
                self.replace(to, Value::Known(true));
            }
            Effect::PawnCapture { from, to } => self.flip(from, self.value(to)),
            Effect::EnPassant { from, to, victim, captures } => {
                let case = [(from, true), (victim, true), (to, false)]
                    .map(|(square, on)| (self.value(square), on));
                let passes = self.flag(victim, case.into());
                if captures {
                    let takes = self.flag(to, vec![(self.value(to), true)]);
                    self.flip(from, takes);
                }
                for square in [from, victim, to] {
                    self.flip(square, passes);
                }
            }
        }
    }

    fn placings(&mut self, number: usize) -> Vec<(Step, Vec<Op>)> {
        let placing = |qubit: usize| {
            let step = Step::placing(number, self.labels[qubit].began);
            (step, vec![Applied::new(Kind::X, &[qubit]).into()])
        };
        self.placed.drain(..).map(placing).collect()
    }

    /// Gives each of some squares a qubit, so that it can be read.
    pub fn give_qubits(&mut self, number: usize, squares: BitBoard) {
        for square in squares {
            self.qubit(square);
        }
        let steps = self.placings(number);
        self.history.push(steps);
    }

    /// Adds a move that goes ahead.
    pub fn add(&mut self, number: usize, action: Action) {
        self.apply(action.effect);
        let mut steps = self.placings(number);
        let gates = std::mem::take(&mut self.gates);
        if !gates.is_empty() {
            self.last_moved =
                self.holding(|qubit| gates.iter().any(|op| op.qubits().contains(&qubit)));
            steps.push((Step::new(number, action.chosen.to_string()), gates));
        }
        self.history.push(steps);
        self.release_left();
    }
}
