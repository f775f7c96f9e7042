//! A tape is a circuit as a flat list of steps on its active qubits.

use ketboard_circuits::{
    Applied, Circuit, Condition, Instruction, Op, final_measurements, matrix::Mat2,
};

use super::fuse::{Fuser, Unitary};

/// A fused gate takes three times the memory of an instruction, so longer runs are fused as they are reached.
const MOST_FUSED: usize = 1 << 13;

pub enum Step<'a> {
    Gates(Vec<Unitary>),
    /// Part of a long run of gates.
    Unfused(&'a [Instruction]),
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
pub struct Tape<'a> {
    pub qubits: usize,
    pub bits: usize,
    pub steps: Vec<Step<'a>>,
    /// Qubits and bits of the measurements that nothing follows. They need no branching.
    pub readout: Vec<(usize, usize)>,
    /// Terms with a smaller chance than this may be dropped.
    pub tolerance: f64,
    /// The place of each of its circuit's qubits among the active ones.
    places: Vec<usize>,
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

impl<'a> Tape<'a> {
    /// The tape that `build` adds steps to.
    pub fn built(qubits: usize, bits: usize, build: impl FnOnce(&mut Self)) -> Self {
        let mut tape = Self { qubits, bits, ..Self::default() };
        build(&mut tape);
        tape.close_gates();
        tape
    }

    pub fn of(circuit: &'a Circuit) -> Self {
        Self::releasing(circuit, false)
    }

    /// If it `releases` each qubit after its last gate, a single shot follows a far smaller state.
    pub fn releasing(circuit: &'a Circuit, releases: bool) -> Self {
        let instructions = &circuit.instructions;
        let active = circuit.active_qubits();
        let ending = final_measurements(instructions.iter().map(|instruction| &instruction.op));
        let uses = |(Instruction { op, .. }, &is_final): (&Instruction, &bool)| match is_final {
            true => Vec::new(),
            false => op
                .all()
                .filter(|op| !matches!(op, Op::Fence(_) | Op::Delay(..)))
                .flat_map(Op::qubits)
                .collect(),
        };
        let last_uses = match releases {
            true => last_uses(circuit.qubits.len(), instructions.iter().zip(&ending).map(uses)),
            false => Vec::new(),
        };
        Self::built(active.len(), circuit.bits.len(), |tape| {
            tape.places = vec![0; circuit.qubits.len()];
            for (place, &qubit) in active.iter().enumerate() {
                tape.places[qubit] = place;
            }
            let is_unitary = |own: &Instruction| matches!(own.op, Op::Gate(_) | Op::Fence(_));
            let mut next = 0;
            for run in instructions.chunk_by(|a, b| is_unitary(a) && is_unitary(b)) {
                let places = next..next + run.len();
                next = places.end;
                if run.len() > MOST_FUSED && !releases {
                    run.chunks(MOST_FUSED).for_each(|part| tape.push(Step::Unfused(part)));
                    continue;
                }
                for (place, instruction) in places.zip(run) {
                    match instruction.op {
                        Op::Measure { qubit, bit } if ending[place] => {
                            tape.readout.push((tape.places[qubit], bit))
                        }
                        _ => tape.add(instruction),
                    }
                    for &qubit in last_uses.get(place).into_iter().flatten() {
                        tape.push(Step::Release(tape.places[qubit]));
                    }
                }
            }
        })
    }

    /// The gates of a [`Step::Unfused`].
    pub fn fused(&self, instructions: &[Instruction]) -> Vec<Unitary> {
        let mut fuser = Fuser::default();
        for instruction in instructions {
            if let Op::Gate(gate) = &instruction.op {
                fuser.push(&gate.moved(|qubit| self.places[qubit]));
            }
        }
        fuser.take()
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
            Op::Gate(gate) => self.gate(&gate.moved(|qubit| self.places[qubit])),
            &Op::Measure { qubit, bit } => {
                self.push(Step::Measure { qubit: self.places[qubit], bit })
            }
            &Op::Reset(qubit) => self.push(Step::Reset(self.places[qubit])),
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

    pub fn push(&mut self, step: Step<'a>) {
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
