//! Circuits: what games write, compilers rewrite and backends run.

use std::{collections::BTreeSet, ops::Range};

use ketboard_support::text::counted;

use crate::{Applied, Bits, Instruction, Op, final_measurements};

/// Instructions on qubits and bits, with the labels that tie them to a game.
///
/// Building one never fails. A mistake, such as a qubit that does not exist, is reported by
/// [`Circuit::validate`] and by whatever compiles, writes, draws or simulates the circuit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Circuit {
    /// What the circuit is for.
    pub title: String,
    /// A label for each qubit, such as its square. It may be empty.
    pub qubits: Vec<String>,
    /// A label for each classical bit. It may be empty.
    pub bits: Vec<String>,
    /// The sizes of the registers that the bits form, from bit 0. Empty means one register.
    pub registers: Vec<usize>,
    /// The bits that are no part of the result, in order, such as that of a bare `measure q;`.
    pub hidden_bits: Vec<usize>,
    /// Whether a qubit's index is its number on a device.
    pub physical: bool,
    /// The captions that instructions are grouped under, such as moves.
    pub steps: Vec<Step>,
    /// The instructions, in order.
    pub instructions: Vec<Instruction>,
    /// The global phase, in radians.
    pub phase: f64,
}

/// A caption for a run of instructions.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The number of the move in its game, from 1.
    pub number: usize,
    /// The move's text.
    pub text: String,
}

impl Step {
    /// The text of a step that prepares a state directly. Its number is that of the last move before it.
    pub const CHECKPOINT: &str = "checkpoint";
    /// The text of a step that works out a flag, and the flag's label.
    pub const CHECK: &str = "check";
    /// The text of a step that works out the answer to a move's question.
    pub const QUESTION: &str = "question";
    const PLACE: &str = "place ";
    const CLEAR: &str = "clear ";

    /// The gates of a move.
    pub fn new(number: usize, text: impl Into<String>) -> Self {
        Self { number, text: text.into() }
    }

    /// The gate that gives a qubit to a certain piece, for a move to act on.
    pub fn placing(number: usize, square: impl std::fmt::Display) -> Self {
        Self::new(number, format!("{}{square}", Self::PLACE))
    }

    /// The gate that empties a square's qubit, after a certain piece has left without gates.
    pub fn clearing(number: usize, square: impl std::fmt::Display) -> Self {
        Self::new(number, format!("{}{square}", Self::CLEAR))
    }

    /// The gates of a move whose text may be anything, even one of the captions above.
    pub fn of_move(number: usize, text: &str) -> Self {
        let step = Self::new(number, text);
        if step.is_move() { step } else { Self::new(number, format!("'{text}'")) }
    }

    pub(crate) fn is_move(&self) -> bool {
        ![Self::CHECKPOINT, Self::CHECK, Self::QUESTION].contains(&self.text.as_str())
            && !self.text.starts_with(Self::PLACE)
            && !self.text.starts_with(Self::CLEAR)
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}. {}", self.number, self.text)
    }
}

impl Circuit {
    /// An empty circuit.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a qubit in |0> and returns its index.
    pub fn add_qubit(&mut self, label: impl Into<String>) -> usize {
        self.qubits.push(label.into());
        self.qubits.len() - 1
    }

    /// Groups the gates and fences that follow under a move.
    pub fn begin_step(&mut self, number: usize, text: impl Into<String>) {
        self.steps.push(Step::new(number, text));
    }

    /// Appends an operation to the latest step.
    pub fn push(&mut self, op: impl Into<Op>) {
        self.instructions
            .push(Instruction { op: op.into(), step: self.steps.len().checked_sub(1) });
    }

    /// Measures every qubit, as [`Circuit::measure`] does.
    pub fn measure_all(&mut self) {
        self.measure(0..self.qubits.len());
    }

    /// Measures each of these qubits into a new bit that takes its label.
    pub fn measure(&mut self, qubits: impl IntoIterator<Item = usize>) {
        for qubit in qubits {
            self.instructions
                .push(Instruction { op: Op::Measure { qubit, bit: self.bits.len() }, step: None });
            self.bits.push(self.qubits.get(qubit).cloned().unwrap_or_default());
        }
    }

    /// Each register's name in the OpenQASM that we write, and its bits.
    pub fn named_registers(&self) -> Vec<(String, Range<usize>)> {
        if self.bits.is_empty() {
            return Vec::new();
        }
        if self.registers.len() < 2 {
            return vec![("c".to_owned(), 0..self.bits.len())];
        }
        let mut registers = Vec::new();
        let mut start = 0_usize;
        for (index, &size) in self.registers.iter().enumerate() {
            let end = start.saturating_add(size);
            registers.push((format!("c{index}"), start..end));
            start = end;
        }
        registers
    }

    /// A bitstring of this circuit, without its [hidden bits](Self::hidden_bits).
    pub fn result(&self, bits: &Bits) -> Bits {
        if self.hidden_bits.is_empty() {
            return bits.clone();
        }
        let shown = (0..bits.width()).filter(|bit| self.hidden_bits.binary_search(bit).is_err());
        bits.select(&Vec::from_iter(shown))
    }

    /// Every operation, those inside an `if` too.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.instructions.iter().flat_map(|instruction| instruction.op.all())
    }

    /// Every gate, those inside an `if` too.
    pub fn gates(&self) -> impl Iterator<Item = &Applied> {
        self.ops().filter_map(|op| if let Op::Gate(gate) = op { Some(gate) } else { None })
    }

    /// The same labels around other instructions.
    pub fn with_instructions(&self, instructions: Vec<Instruction>) -> Self {
        Self {
            title: self.title.clone(),
            qubits: self.qubits.clone(),
            bits: self.bits.clone(),
            registers: self.registers.clone(),
            hidden_bits: self.hidden_bits.clone(),
            steps: self.steps.clone(),
            instructions,
            ..*self
        }
    }

    /// The qubits that something acts on or reads, in order. Fences and delays do not count.
    pub fn active_qubits(&self) -> Vec<usize> {
        let mut active = vec![false; self.qubits.len()];
        for op in
            self.ops().filter(|op| matches!(op, Op::Gate(_) | Op::Measure { .. } | Op::Reset(_)))
        {
            for qubit in op.qubits() {
                if let Some(is_active) = active.get_mut(qubit) {
                    *is_active = true;
                }
            }
        }
        (0..active.len()).filter(|&qubit| active[qubit]).collect()
    }

    /// A valid circuit on its [active qubits](Self::active_qubits) alone, numbered from 0.
    #[doc(hidden)]
    pub fn without_idle_qubits(&self) -> Self {
        fn narrowed(block: &[Instruction], index: &[Option<usize>]) -> Vec<Instruction> {
            let narrow = |op: &Op| match op {
                Op::Fence(qubits) => {
                    let kept: Vec<usize> =
                        qubits.iter().filter_map(|&qubit| index[qubit]).collect();
                    (!kept.is_empty()).then_some(Op::Fence(kept))
                }
                Op::Delay(qubit, _) if index[*qubit].is_none() => None,
                Op::If(branch) => Some(branch.rewritten(|block| narrowed(block, index))),
                op => Some(op.moved(&|qubit| index[qubit].unwrap_or_default())),
            };
            block
                .iter()
                .filter_map(|instruction| Some(instruction.with(narrow(&instruction.op)?)))
                .collect()
        }
        let active = self.active_qubits();
        let mut index = vec![None; self.qubits.len()];
        for (new, &old) in active.iter().enumerate() {
            index[old] = Some(new);
        }
        let mut circuit = self.with_instructions(narrowed(&self.instructions, &index));
        circuit.qubits = active.iter().map(|&qubit| self.qubits[qubit].clone()).collect();
        circuit.physical = false;
        circuit
    }

    /// Valid, independent circuits with no `if`, as one. The first one's bits are the lowest.
    /// Physical circuits keep their qubits, so they must not share any.
    #[doc(hidden)]
    pub fn joined(parts: &[&Self]) -> Self {
        if let [only] = parts {
            return (*only).clone();
        }
        let mut whole =
            Self::new(format!("{}, side by side", counted(parts.len(), "independent circuit")));
        for part in parts {
            let qubits = if part.physical { 0 } else { whole.qubits.len() };
            let bits = whole.bits.len();
            let steps = whole.steps.len();
            whole.instructions.extend(part.instructions.iter().map(|instruction| Instruction {
                op: match instruction.op.moved(&|qubit| qubit + qubits) {
                    Op::Measure { qubit, bit } => Op::Measure { qubit, bit: bit + bits },
                    op => op,
                },
                step: instruction.step.map(|step| step + steps),
            }));
            whole.qubits.resize(whole.qubits.len().max(qubits + part.qubits.len()), String::new());
            for (label, own) in whole.qubits[qubits..].iter_mut().zip(&part.qubits) {
                label.push_str(own);
            }
            whole.bits.extend_from_slice(&part.bits);
            whole.steps.extend_from_slice(&part.steps);
            whole.physical = part.physical;
        }
        whole.arrange();
        whole
    }

    /// Puts the final measurements last, as devices want them, and gathers each step's
    /// instructions. One that must follow a later step's joins that step.
    pub(crate) fn arrange(&mut self) {
        let mut marks =
            final_measurements(self.instructions.iter().map(|instruction| &instruction.op))
                .into_iter();
        let last: Vec<_> =
            self.instructions.extract_if(.., |_| marks.next() == Some(true)).collect();
        self.instructions.extend(last);
        // Only order on qubits is kept below, so bits must not be in use before the end.
        if self.instructions.iter().any(|Instruction { op, step }| {
            step.is_some() == matches!(op, Op::Measure { .. } | Op::If(_))
        }) {
            return;
        }
        let mut reached = vec![0; self.qubits.len()];
        for Instruction { op, step } in &mut self.instructions {
            let latest = op
                .qubits()
                .into_iter()
                .map(|qubit| reached[qubit])
                .fold(step.unwrap_or(usize::MAX), usize::max);
            for qubit in op.qubits() {
                reached[qubit] = latest;
            }
            *step = (latest < usize::MAX).then_some(latest);
        }
        self.instructions.sort_by_key(|instruction| instruction.step.unwrap_or(usize::MAX));
    }

    fn steps_with_gates(&self) -> impl Iterator<Item = usize> {
        let gates = self.instructions.iter().filter(|own| matches!(own.op, Op::Gate(_)));
        gates.filter_map(|instruction| instruction.step)
    }

    /// The numbers of the moves whose own gates it holds, in order.
    pub fn moves_run(&self) -> Vec<usize> {
        let steps = self.steps_with_gates().filter_map(|step| self.steps.get(step));
        let numbers =
            BTreeSet::from_iter(steps.filter(|step| step.is_move()).map(|step| step.number));
        numbers.into_iter().collect()
    }

    /// The gates and fences under one caption, on the qubits that they touch.
    #[doc(hidden)]
    pub fn gates_under(&self, caption: &Step) -> Self {
        let is_its = |own: &&Instruction| {
            matches!(own.op, Op::Gate(_) | Op::Fence(_))
                && own.step.and_then(|step| self.steps.get(step)) == Some(caption)
        };
        let gates =
            self.with_instructions(self.instructions.iter().filter(is_its).cloned().collect());
        Self { bits: Vec::new(), registers: Vec::new(), ..gates.without_idle_qubits() }
    }

    /// The number of the move whose state it prepares directly, if it does.
    pub fn checkpoint(&self) -> Option<usize> {
        self.steps.iter().find(|step| step.text == Step::CHECKPOINT).map(|step| step.number)
    }

    /// Drops the fence of each step that has no gate left, and with it the step's caption.
    #[doc(hidden)]
    pub fn drop_idle_fences(&mut self) {
        let busy = BTreeSet::from_iter(self.steps_with_gates());
        self.instructions.retain(|Instruction { op, step }| {
            !matches!(op, Op::Fence(_)) || step.is_none_or(|step| busy.contains(&step))
        });
    }

    /// The number of gates on two or more qubits.
    pub fn two_qubit_gates(&self) -> usize {
        self.gates().filter(|gate| gate.width() > 1).count()
    }

    /// The longest chain of operations that must follow one another. As in Qiskit, a fence
    /// holds its qubits together but adds nothing.
    pub fn depth(&self) -> usize {
        let mut reached = vec![0; self.qubits.len()];
        for Instruction { op, .. } in &self.instructions {
            let mut qubits = op.qubits();
            qubits.retain(|qubit| *qubit < reached.len());
            let depth = qubits.iter().map(|&qubit| reached[qubit]).max().unwrap_or(0)
                + usize::from(!matches!(op, Op::Fence(_)));
            for qubit in qubits {
                reached[qubit] = depth;
            }
        }
        reached.into_iter().max().unwrap_or(0)
    }
}
