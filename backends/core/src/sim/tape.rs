//! A tape is a circuit as a flat list of steps on its active qubits.

use ketboard_circuits::{
    Applied, Circuit, Condition, Instruction, Op, final_measurements, matrix::Mat2,
};

use super::fuse::{Fuser, Unitary};

pub enum Step {
    Gates(Vec<Unitary>),
    Measure {
        qubit: usize,
        bit: usize,
    },
    Reset(usize),
    /// Nothing more acts on this qubit, so measuring it now changes no odds. That is done if it
    /// would shrink a large sparse state.
    Release(usize),
    /// Goes to another step, unless the test passes.
    Skip {
        unless: Test,
        to: usize,
    },
    /// An error that strikes a qubit with this chance.
    Flip {
        qubit: usize,
        pauli: Mat2,
        chance: f64,
    },
    /// A qubit that is 1 falls to 0 with this chance.
    Decay {
        qubit: usize,
        chance: f64,
    },
    /// A bit that is 0, or 1, is flipped with these chances.
    Misread {
        bit: usize,
        chances: [f64; 2],
    },
}

pub enum Test {
    Holds(Condition),
    /// Passes with this chance.
    Chance(f64),
    Never,
}

#[derive(Default)]
pub struct Tape {
    pub qubits: usize,
    pub bits: usize,
    pub steps: Vec<Step>,
    /// Qubits and bits of the measurements that nothing follows. They need no branching.
    pub readout: Vec<(usize, usize)>,
    /// Terms with a smaller chance than this may be dropped.
    pub tolerance: f64,
    fuser: Fuser,
}

/// Of the qubits that each step `uses`, those that no later step does.
pub fn last_uses(
    qubits: usize,
    uses: impl DoubleEndedIterator<Item = Vec<usize>>,
) -> Vec<Vec<usize>> {
    let mut used_later = vec![false; qubits];
    let last = |mut used: Vec<usize>| {
        used.retain(|&qubit| !std::mem::replace(&mut used_later[qubit], true));
        used
    };
    let mut lists: Vec<_> = uses.rev().map(last).collect();
    lists.reverse();
    lists
}

impl Tape {
    /// The tape that `build` adds steps to.
    pub fn built(qubits: usize, bits: usize, build: impl FnOnce(&mut Self)) -> Self {
        let mut tape = Self { qubits, bits, ..Self::default() };
        build(&mut tape);
        tape.close_gates();
        tape
    }

    pub fn of(circuit: &Circuit) -> Self {
        Self::releasing(circuit, false)
    }

    /// If it `releases` each qubit after its last gate, a single shot follows a far smaller state.
    pub fn releasing(circuit: &Circuit, releases: bool) -> Self {
        let circuit = circuit.without_idle_qubits();
        let ending =
            final_measurements(circuit.instructions.iter().map(|instruction| &instruction.op));
        let uses =
            circuit.instructions.iter().zip(&ending).map(|(Instruction { op, .. }, &is_final)| {
                match releases && !is_final && !matches!(op, Op::Fence(_)) {
                    true => op.all().flat_map(Op::qubits).collect(),
                    false => Vec::new(),
                }
            });
        let last_uses = last_uses(circuit.qubits.len(), uses);
        Self::built(circuit.qubits.len(), circuit.bits.len(), |tape| {
            for (place, instruction) in circuit.instructions.iter().enumerate() {
                match instruction.op {
                    Op::Measure { qubit, bit } if ending[place] => tape.readout.push((qubit, bit)),
                    _ => tape.add(instruction),
                }
                for &qubit in &last_uses[place] {
                    tape.push(Step::Release(qubit));
                }
            }
        })
    }

    /// For each step, whether the one before it erases a record, so that branches may have become
    /// alike. That is a reset, or a measurement into a bit that already holds one.
    pub fn joins(&self) -> Vec<bool> {
        let mut is_written = vec![false; self.bits];
        let erases = self.steps.iter().map(|step| match *step {
            Step::Reset(_) => true,
            Step::Measure { bit, .. } => std::mem::replace(&mut is_written[bit], true),
            _ => false,
        });
        std::iter::once(false).chain(erases).collect()
    }

    fn add(&mut self, instruction: &Instruction) {
        match &instruction.op {
            Op::Gate(gate) => self.gate(gate),
            &Op::Measure { qubit, bit } => self.push(Step::Measure { qubit, bit }),
            &Op::Reset(qubit) => self.push(Step::Reset(qubit)),
            Op::Fence(_) | Op::Delay(..) => {}
            Op::If(branch) => self.choose(
                Test::Holds(branch.condition.clone()),
                [&branch.then, &branch.otherwise],
                Self::add,
            ),
        }
    }

    pub fn gate(&mut self, gate: &Applied) {
        self.fuser.push(gate);
    }

    pub fn push(&mut self, step: Step) {
        self.close_gates();
        self.steps.push(step);
    }

    /// Adds the first block for when a test passes, and the second for when it fails.
    pub fn choose<T>(
        &mut self,
        test: Test,
        [then, otherwise]: [&[T]; 2],
        add: impl Fn(&mut Self, &T),
    ) {
        self.push(Step::Skip { unless: test, to: 0 });
        let mut open = self.steps.len() - 1;
        for item in then.iter() {
            add(self, item);
        }
        if !otherwise.is_empty() {
            self.push(Step::Skip { unless: Test::Never, to: 0 });
            self.land(std::mem::replace(&mut open, self.steps.len() - 1));
            for item in otherwise.iter() {
                add(self, item);
            }
        }
        self.land(open);
    }

    /// Makes a skip lead to the next step added.
    fn land(&mut self, skip: usize) {
        self.close_gates();
        let here = self.steps.len();
        if let Step::Skip { to, .. } = &mut self.steps[skip] {
            *to = here;
        }
    }

    fn close_gates(&mut self) {
        let gates = self.fuser.take();
        if !gates.is_empty() {
            self.steps.push(Step::Gates(gates));
        }
    }
}
