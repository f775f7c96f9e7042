//! The operations that circuits are made of.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{
    Condition, Gate, Kind,
    matrix::{self, Mat4, Matrix},
};

/// An operation, and the step that it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// An index into its circuit's `steps`.
    pub step: Option<usize>,
}

/// What an instruction does.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// A unitary gate.
    Gate(Applied),
    /// Measures a qubit into a bit.
    Measure {
        /// The qubit read.
        qubit: usize,
        /// The bit written.
        bit: usize,
    },
    /// Returns a qubit to |0>.
    Reset(usize),
    /// Nothing is optimised across it. OpenQASM calls it a barrier.
    Fence(Vec<usize>),
    /// Lets a qubit wait.
    Delay(usize, Duration),
    /// Chooses between two blocks by the bits measured so far.
    If(Box<Branch>),
}

/// How long a qubit waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    /// In seconds.
    Seconds(f64),
    /// In the device's clock ticks, `dt`.
    Ticks(f64),
}

/// The parts of an `if`.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Judged once, before either block.
    pub condition: Condition,
    /// Runs if the condition holds.
    pub then: Vec<Instruction>,
    /// Runs if it does not.
    pub otherwise: Vec<Instruction>,
}

/// A qubit that must have a value for a gate to act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// The qubit.
    pub qubit: usize,
    /// The value that lets the gate act.
    pub on: bool,
}

/// A gate on particular qubits. A CNOT is an X with one control.
#[derive(Clone, Debug, PartialEq)]
pub struct Applied {
    /// The gate.
    pub gate: Gate,
    /// The qubits that it acts on.
    pub targets: SmallVec<[usize; 2]>,
    /// The qubits that switch it on.
    pub controls: SmallVec<[Control; 1]>,
}

impl Applied {
    /// A gate with no controls.
    pub fn new(gate: impl Into<Gate>, targets: &[usize]) -> Self {
        Self { gate: gate.into(), targets: targets.into(), controls: SmallVec::new() }
    }

    /// A CNOT.
    pub fn cx(control: usize, target: usize) -> Self {
        Self::new(Kind::X, &[target]).when(control, true)
    }

    /// The same gate with one more control.
    pub fn when(mut self, qubit: usize, on: bool) -> Self {
        self.controls.push(Control { qubit, on });
        self
    }

    /// Controls first, then targets, as OpenQASM lists them.
    pub fn qubits(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.controls.iter().map(|control| control.qubit).chain(self.targets.iter().copied())
    }

    /// The number of qubits, controls included.
    pub fn width(&self) -> usize {
        self.controls.len() + self.targets.len()
    }

    /// The same gate on other qubits.
    pub fn moved(&self, to: impl Fn(usize) -> usize) -> Self {
        Self {
            gate: self.gate,
            targets: self.targets.iter().map(|&qubit| to(qubit)).collect(),
            controls: self
                .controls
                .iter()
                .map(|&Control { qubit, on }| Control { qubit: to(qubit), on })
                .collect(),
        }
    }

    /// Its matrix on a pair of qubits, if it touches no others.
    pub fn matrix_on(&self, pair: [usize; 2]) -> Option<Mat4> {
        if !self.qubits().all(|qubit| pair.contains(&qubit)) {
            return None;
        }
        let forward = match (self.gate.matrix(), self.controls.first()) {
            (Matrix::One(matrix), None) => matrix::on_wire(0, &matrix),
            (Matrix::One(matrix), Some(control)) => matrix::controlled(&matrix, control.on),
            (Matrix::Two(matrix), _) => matrix,
        };
        Some(if self.qubits().next() == Some(pair[0]) {
            forward
        } else {
            matrix::reversed(&forward)
        })
    }

    /// Its name in OpenQASM 3 if each control adds a `c`: `sx`, `cz`, `ccx`.
    pub fn name(&self) -> String {
        let prefixes = self.controls.iter().map(|control| if control.on { "c" } else { "negc" });
        prefixes.chain([self.gate.kind().name()]).collect()
    }
}

impl From<Applied> for Op {
    fn from(gate: Applied) -> Self {
        Self::Gate(gate)
    }
}

impl Op {
    /// The qubits that it touches. An `if` may list one twice.
    pub fn qubits(&self) -> SmallVec<[usize; 4]> {
        match self {
            Self::Gate(gate) => gate.qubits().collect(),
            Self::Measure { qubit, .. } | Self::Reset(qubit) | Self::Delay(qubit, _) => {
                [*qubit].into_iter().collect()
            }
            Self::Fence(qubits) => qubits.iter().copied().collect(),
            Self::If(branch) => branch
                .then
                .iter()
                .chain(&branch.otherwise)
                .flat_map(|inner| inner.op.qubits())
                .collect(),
        }
    }

    /// The operation itself and, for an `if`, every one inside it.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut open = SmallVec::<[&Self; 1]>::from_buf([self]);
        std::iter::from_fn(move || {
            let op = open.pop()?;
            if let Self::If(branch) = op {
                open.extend(
                    branch.then.iter().chain(&branch.otherwise).rev().map(|inner| &inner.op),
                );
            }
            Some(op)
        })
    }

    /// The same operation on other qubits.
    #[doc(hidden)]
    pub fn moved(&self, to: &dyn Fn(usize) -> usize) -> Self {
        match self {
            Self::Gate(gate) => Self::Gate(gate.moved(to)),
            &Self::Measure { qubit, bit } => Self::Measure { qubit: to(qubit), bit },
            &Self::Reset(qubit) => Self::Reset(to(qubit)),
            &Self::Delay(qubit, duration) => Self::Delay(to(qubit), duration),
            Self::Fence(qubits) => Self::Fence(qubits.iter().map(|&qubit| to(qubit)).collect()),
            Self::If(branch) => branch.rewritten(|block| {
                block.iter().map(|inner| inner.with(inner.op.moved(to))).collect()
            }),
        }
    }
}

impl Branch {
    /// The same `if`, with both blocks rewritten.
    pub(crate) fn rewritten(
        &self,
        mut rewrite: impl FnMut(&[Instruction]) -> Vec<Instruction>,
    ) -> Op {
        let then = rewrite(&self.then);
        let otherwise = rewrite(&self.otherwise);
        Op::If(Box::new(Self { condition: self.condition.clone(), then, otherwise }))
    }
}

impl Instruction {
    /// Another operation in the same step.
    pub(crate) fn with(&self, op: impl Into<Op>) -> Self {
        Self { op: op.into(), step: self.step }
    }
}

/// Marks the measurements after which nothing acts on the qubit, or reads or writes the bit.
/// Those can wait until the end.
pub fn final_measurements<'a>(
    ops: impl IntoIterator<Item = &'a Op, IntoIter: DoubleEndedIterator>,
) -> Vec<bool> {
    let mut busy_qubits = FxHashSet::default();
    let mut busy_bits = FxHashSet::default();
    let mut marks = Vec::new();
    for op in ops.into_iter().rev() {
        let is_free = |qubit, bit| !busy_qubits.contains(qubit) && !busy_bits.contains(bit);
        marks.push(matches!(op, Op::Measure { qubit, bit } if is_free(qubit, bit)));
        for op in op.all() {
            match op {
                Op::Measure { bit, .. } => _ = busy_bits.insert(*bit),
                Op::If(branch) => busy_bits.extend(branch.condition.bits()),
                Op::Fence(_) | Op::Delay(..) => {}
                _ => busy_qubits.extend(op.qubits()),
            }
        }
    }
    marks.reverse();
    marks
}
