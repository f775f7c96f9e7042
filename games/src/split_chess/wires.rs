//! Moves as gates. A square gets a qubit only when a move makes it uncertain.

use ketboard_circuits::{
    Applied, Circuit, Kind, Op,
    compile::{Style, prepare},
};

use super::{
    action::{Action, Effect},
    superposition::Term,
};
use crate::chess::{BitBoard, Square};

/// The occupancy of a square, or a flag.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    Known(bool),
    Qubit(usize),
}

type Controls = Vec<(Value, bool)>;

pub struct Wires {
    circuit: Circuit,
    squares: [Value; 64],
    /// Whether a qubit's label also tells the square that it began on.
    traces: bool,
    /// For the move under way: the full squares that get a qubit, and then its own gates.
    placed: Vec<usize>,
    gates: Vec<Op>,
}

/// The occupancy of some squares as a number, the first square lowest.
pub fn packed(board: BitBoard, squares: BitBoard) -> u64 {
    squares.into_iter().enumerate().map(|(bit, square)| u64::from(board.has(square)) << bit).sum()
}

impl Wires {
    pub fn new(title: &str, traces: bool) -> Self {
        Self {
            circuit: Circuit::new(title),
            squares: [Value::Known(false); 64],
            traces,
            placed: Vec::new(),
            gates: Vec::new(),
        }
    }

    /// Prepares a state on some squares. Ancillas hold a layer's number, so layers never interfere.
    pub fn prepare(&mut self, number: usize, squares: BitBoard, terms: &[Term], style: Style) {
        let mut qubits: Vec<usize> = squares.into_iter().map(|square| self.qubit(square)).collect();
        let layer_bits = u32::BITS - terms.last().map_or(0, |term| term.layer).leading_zeros();
        qubits.extend((0..layer_bits).map(|bit| self.circuit.add_qubit(format!("layer{bit}"))));
        if number > 0 && !qubits.is_empty() {
            self.circuit.begin_step(number, "checkpoint");
        }
        let bits = |term: &Term| {
            u128::from(packed(term.board, squares)) | u128::from(term.layer) << squares.len()
        };
        prepare(
            &mut self.circuit,
            &qubits,
            terms.iter().map(|term| (bits(term), term.amplitude)),
            style,
        );
    }

    /// Squares that have become full or empty give up their qubits.
    pub fn settle(&mut self, full: BitBoard, uncertain: BitBoard) {
        for square in !uncertain {
            self.squares[square as usize] = Value::Known(full.has(square));
        }
    }

    pub fn with_qubits(&self) -> BitBoard {
        Square::ALL
            .into_iter()
            .filter(|&square| matches!(self.value(square), Value::Qubit(_)))
            .collect()
    }

    /// Ends the circuit. With no square to read it reads one idle qubit.
    pub fn measure(mut self, squares: BitBoard) -> Circuit {
        let mut qubits: Vec<usize> = squares.into_iter().map(|square| self.qubit(square)).collect();
        if qubits.is_empty() {
            qubits.push(self.circuit.add_qubit("idle"));
        }
        self.circuit.measure(qubits);
        for (label, square) in self.circuit.bits.iter_mut().zip(squares) {
            *label = square.to_string();
        }
        self.circuit
    }

    fn value(&self, square: Square) -> Value {
        self.squares[square as usize]
    }

    fn qubit(&mut self, square: Square) -> usize {
        let is_full = match self.value(square) {
            Value::Qubit(qubit) => return qubit,
            Value::Known(is_full) => is_full,
        };
        let qubit = self.circuit.add_qubit(square.to_string());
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
                let now = if self.value(a) == Value::Qubit(qubit) { a } else { b };
                let label = &mut self.circuit.qubits[qubit];
                *label = if self.traces { format!("{label:.2}>{now}") } else { now.to_string() };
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
    fn flag(&mut self, label: String, controls: Controls) -> Value {
        match Self::open(&controls) {
            Some(open) if !open.is_empty() => {
                let flag = self.circuit.add_qubit(label);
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
                // The fence keeps every compiler from cancelling the merge against its split.
                let squares = (paths[0] | paths[1] | BitBoard::from_iter([from[0], from[1], to]))
                    & self.with_qubits();
                let fenced: Vec<usize> =
                    squares.into_iter().map(|square| self.qubit(square)).collect();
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
                    self.circuit.qubits[qubit] += " taken";
                }
                self.squares[from as usize] = Value::Known(false);
                self.squares[to as usize] = Value::Known(true);
            }
            Effect::PawnCapture { from, to } => self.flip(from, self.value(to)),
            Effect::EnPassant { from, to, victim, captures } => {
                let case = [(from, true), (victim, true), (to, false)]
                    .map(|(square, on)| (self.value(square), on));
                let passes = self.flag(format!("{victim} taken"), case.into());
                if captures {
                    let takes = self.flag(format!("{to} taken"), vec![(self.value(to), true)]);
                    self.flip(from, takes);
                }
                for square in [from, victim, to] {
                    self.flip(square, passes);
                }
            }
        }
    }

    pub fn add(&mut self, number: usize, action: Action) {
        self.apply(action.effect);
        for qubit in std::mem::take(&mut self.placed) {
            self.circuit.begin_step(number, format!("place {:.2}", self.circuit.qubits[qubit]));
            self.circuit.push(Applied::new(Kind::X, &[qubit]));
        }
        if !self.gates.is_empty() {
            self.circuit.begin_step(number, action.chosen.to_string());
        }
        for op in self.gates.drain(..) {
            self.circuit.push(op);
        }
    }
}
