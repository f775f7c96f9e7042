//! Moves and questions as the textbook's gates, after Cantwell's figures.

use ketboard_circuits::{Bits, Kind, Step};

use super::{
    action::{Action, Effect, Question},
    superposition::Superposition,
};
use crate::{
    chess::{BitBoard, Square, view},
    textbook::Passage,
};

type Controls = Vec<(usize, bool)>;

/// What is certain of a board.
#[derive(Clone, Copy)]
pub struct Occupancy {
    pub full: BitBoard,
    pub uncertain: BitBoard,
}

impl Occupancy {
    pub fn of(state: &Superposition) -> Self {
        Self { full: state.full, uncertain: state.uncertain() }
    }

    pub fn known(self, wire: &str) -> Option<bool> {
        let Ok(square) = wire.parse() else { return Some(false) };
        (!self.uncertain.has(square)).then(|| self.full.has(square))
    }

    fn writer(self, passage: Passage) -> Writer {
        Writer { board: self, passage, flags: Vec::new() }
    }

    /// The gates of a move that goes ahead, unless it has to do with certain squares alone.
    pub fn move_passage(self, number: usize, action: Action) -> Option<Passage> {
        let asked = action.question.map_or(BitBoard::EMPTY, Question::squares);
        let is_quantum = matches!(action.effect, Effect::Split { .. } | Effect::Merge { .. });
        if !is_quantum && (action.effect.squares() | asked).is_disjoint(self.uncertain) {
            return None;
        }
        let mut writer = self.writer(Passage::new(Step::new(number, action.chosen.to_string())));
        writer.apply(action.effect);
        Some(writer.passage)
    }

    /// Works the answer out on a wire of its own, and measures that.
    pub fn question_passage(self, number: usize, question: Question) -> Passage {
        let mut writer = self.writer(Passage::asking(number));
        let controls = match question {
            Question::Arrives { from, path } => {
                [writer.when(from.bitboard(), true), writer.when(path, false)].concat()
            }
            Question::Present(squares) if (squares & self.uncertain).len() == 1 => {
                writer.when(squares, true)
            }
            Question::Vacant(squares) | Question::Present(squares) => writer.when(squares, false),
        };
        let mut passage = writer.passage;
        let answer = passage.answer_wire();
        passage.gate(Kind::X, &[answer], &controls);
        // Some square is occupied unless all are empty.
        if matches!(question, Question::Present(_)) && controls.len() > 1 {
            passage.gate(Kind::X, &[answer], &[]);
        }
        passage.measure([answer]);
        passage
    }

    /// Measures some squares, in board order.
    pub fn reading_passage(self, number: usize, squares: BitBoard) -> Passage {
        let mut writer = self.writer(Passage::asking(number));
        let qubits = Vec::from_iter(squares.into_iter().map(|square| writer.wire(square)));
        writer.passage.measure(qubits);
        writer.passage
    }
}

/// What such a measurement reads on a board.
pub fn bits_of(board: BitBoard, squares: BitBoard) -> Bits {
    let ones = squares.into_iter().enumerate().filter(|&(_, square)| board.has(square));
    Bits::with_ones(squares.len() as usize, ones.map(|(bit, _)| bit))
}

struct Writer {
    board: Occupancy,
    passage: Passage,
    /// The flags that are raised, each with the controls that raised it.
    flags: Vec<(usize, Controls)>,
}

impl Writer {
    fn wire(&mut self, square: Square) -> usize {
        self.passage.wire(square, self.board.full.has(square))
    }

    /// Controls on those of some squares that are uncertain.
    fn when(&mut self, squares: BitBoard, on: bool) -> Controls {
        (squares & self.board.uncertain).into_iter().map(|square| (self.wire(square), on)).collect()
    }

    /// The controls that say a path is clear: none if it surely is, or else a flag. There is no
    /// answer if it is surely blocked.
    fn clear(&mut self, path: BitBoard) -> Option<Controls> {
        if !path.is_disjoint(self.board.full) {
            return None;
        }
        let controls = self.when(path, false);
        if controls.is_empty() {
            return Some(controls);
        }
        let names = view::names(path & self.board.uncertain).join(" ");
        let flag = self.passage.wire(format!("{names} clear"), false);
        if self.flags.iter().all(|(raised, _)| *raised != flag) {
            self.passage.gate(Kind::X, &[flag], &controls);
            self.flags.push((flag, controls));
        }
        Some(vec![(flag, true)])
    }

    fn exchange(&mut self, kind: Kind, pair: [Square; 2], controls: Option<&Controls>) {
        if let Some(controls) = controls {
            let targets = pair.map(|square| self.wire(square));
            self.passage.gate(kind, &targets, controls);
        }
    }

    /// An exchange along its `own` path. It is half of one if the `other` path is clear too.
    fn half_or_whole(
        &mut self,
        [half, whole]: [Kind; 2],
        pair: [Square; 2],
        own: &Option<Controls>,
        other: &Option<Controls>,
    ) {
        let Some(own) = own else { return };
        let Some(other) = other else { return self.exchange(whole, pair, Some(own)) };
        self.exchange(half, pair, Some(&[&own[..], other].concat()));
        if let [(flag, _)] = other[..] {
            self.exchange(whole, pair, Some(&[&own[..], &[(flag, false)]].concat()));
        }
    }

    /// A wire that keeps, for good, whether the piece on a square was taken.
    fn taken(&mut self, square: Square) -> usize {
        self.passage.fresh_wire(format!("{square} taken"))
    }

    fn apply(&mut self, effect: Effect) {
        use Kind::*;
        match effect {
            Effect::Slide { from, to, path } => {
                self.wire(from);
                self.wire(to);
                let clear = self.clear(path);
                self.exchange(ISwap, [from, to], clear.as_ref());
            }
            Effect::Split { from, to, paths } => {
                for square in [from, to[0], to[1]] {
                    self.wire(square);
                }
                let [first, second] = paths.map(|path| self.clear(path));
                self.half_or_whole([SqrtISwap, ISwap], [from, to[0]], &first, &second);
                self.exchange(ISwap, [from, to[1]], second.as_ref());
            }
            Effect::Merge { from, to, paths } => {
                let ends = [from[0], from[1], to].map(|square| self.wire(square));
                self.passage.fence(ends.into());
                let [first, second] = paths.map(|path| self.clear(path));
                self.exchange(ISwapDg, [from[0], to], first.as_ref());
                self.half_or_whole([SqrtISwapDg, ISwapDg], [from[1], to], &second, &first);
            }
            Effect::Castle { castling, path } => {
                let clear = self.clear(path);
                self.exchange(ISwap, castling.king, clear.as_ref());
                self.exchange(ISwap, castling.rook, clear.as_ref());
            }
            // A pawn moves only where it finds a piece, so its own square records the capture.
            Effect::PawnCapture { from, to } if self.board.uncertain.has(to) => {
                let [from, to] = [from, to].map(|square| self.wire(square));
                self.passage.gate(X, &[from], &[(to, true)]);
            }
            Effect::Capture { from, to } | Effect::PawnCapture { from, to } => {
                let wires = [self.wire(from), self.wire(to), self.taken(to)];
                self.passage.gate(Swap, &wires[1..], &[]);
                self.passage.gate(ISwap, &wires[..2], &[]);
            }
            Effect::EnPassant { from, to, victim, captures } => {
                let [source, target, passed] = [from, to, victim].map(|square| self.wire(square));
                let passes = self.taken(victim);
                self.passage.gate(X, &[passes], &[(source, true), (passed, true), (target, false)]);
                if captures {
                    let takes = self.taken(to);
                    self.passage.gate(X, &[takes], &[(target, true)]);
                    self.passage.gate(X, &[source], &[(takes, true)]);
                }
                for wire in [source, passed, target] {
                    self.passage.gate(X, &[wire], &[(passes, true)]);
                }
            }
        }
        // A flag that stayed up would record the path, and spoil later interference.
        while let Some((flag, controls)) = self.flags.pop() {
            self.passage.gate(X, &[flag], &controls);
        }
    }
}
