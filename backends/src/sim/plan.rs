//! A circuit as a flat list of steps on its active qubits.

use ketboard_circuits::{Circuit, Condition, Instruction, Op, final_measurements};

use super::fuse::{Fuser, Unitary};

pub enum Step {
    Gates(Vec<Unitary>),
    Measure {
        qubit: usize,
        bit: usize,
    },
    Reset(usize),
    /// Goes to another step, unless there is a condition and it holds.
    Skip {
        unless: Option<Condition>,
        to: usize,
    },
}

pub struct Plan {
    pub qubits: usize,
    pub bits: usize,
    pub steps: Vec<Step>,
    /// Qubits and bits of the measurements that nothing follows. They need no branching.
    pub readout: Vec<(usize, usize)>,
    fuser: Fuser,
}

impl Plan {
    pub fn of(circuit: &Circuit) -> Self {
        let circuit = circuit.without_idle_qubits();
        let mut plan = Self {
            qubits: circuit.qubits.len(),
            bits: circuit.bits.len(),
            steps: Vec::new(),
            readout: Vec::new(),
            fuser: Fuser::default(),
        };
        for (instruction, is_final) in circuit
            .instructions
            .iter()
            .zip(final_measurements(circuit.instructions.iter().map(|instruction| &instruction.op)))
        {
            match instruction.op {
                Op::Measure { qubit, bit } if is_final => plan.readout.push((qubit, bit)),
                _ => plan.add(instruction),
            }
        }
        plan.close_gates();
        plan
    }

    fn close_gates(&mut self) {
        let gates = self.fuser.take();
        if !gates.is_empty() {
            self.steps.push(Step::Gates(gates));
        }
    }

    /// Appends a step and returns its index.
    fn push(&mut self, step: Step) -> usize {
        self.close_gates();
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// Makes a skip lead to the next step added.
    fn land(&mut self, skip: usize) {
        self.close_gates();
        let here = self.steps.len();
        if let Step::Skip { to, .. } = &mut self.steps[skip] {
            *to = here;
        }
    }

    fn add(&mut self, instruction: &Instruction) {
        match &instruction.op {
            Op::Gate(gate) => self.fuser.push(gate),
            &Op::Measure { qubit, bit } => _ = self.push(Step::Measure { qubit, bit }),
            &Op::Reset(qubit) => _ = self.push(Step::Reset(qubit)),
            Op::Fence(_) | Op::Delay(..) => {}
            Op::If(branch) => {
                let to_otherwise =
                    self.push(Step::Skip { unless: Some(branch.condition.clone()), to: 0 });
                branch.then.iter().for_each(|inner| self.add(inner));
                let to_end = self.push(Step::Skip { unless: None, to: 0 });
                self.land(to_otherwise);
                branch.otherwise.iter().for_each(|inner| self.add(inner));
                self.land(to_end);
            }
        }
    }
}
