//! Joins runs of gates on the same one or two qubits into single matrices.

use ketboard_circuits::{
    Applied, Bits, Control,
    matrix::{self, Mat4, Matrix},
};

/// A matrix on one or two qubits, perhaps with controls.
#[derive(Clone, Debug)]
pub struct Unitary {
    pub matrix: Matrix,
    qubits: [usize; 2],
    pub controls: Box<[Control]>,
}

impl Unitary {
    pub fn new(matrix: Matrix, targets: &[usize]) -> Self {
        Self { matrix, qubits: [targets[0], targets[targets.len() - 1]], controls: Box::default() }
    }

    pub fn targets(&self) -> &[usize] {
        &self.qubits[..self.matrix.size() / 2]
    }

    pub fn qubits(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.controls.iter().map(|control| control.qubit).chain(self.targets().iter().copied())
    }

    #[inline]
    pub fn acts_on(&self, state: &Bits) -> bool {
        self.controls.iter().all(|control| state.get(control.qubit) == control.on)
    }

    /// Its matrix on a pair of qubits that includes its own.
    fn on_pair(&self, pair: [usize; 2]) -> Mat4 {
        match &self.matrix {
            Matrix::One(matrix) => matrix::on_wire(usize::from(self.qubits[0] == pair[1]), matrix),
            Matrix::Two(matrix) if self.qubits == pair => *matrix,
            Matrix::Two(matrix) => matrix::reversed(matrix),
        }
    }
}

impl From<&Applied> for Unitary {
    fn from(gate: &Applied) -> Self {
        let qubits: Vec<usize> = gate.qubits().take(2).collect();
        match qubits[..] {
            [a, b] if gate.width() == 2 => {
                Self::new(gate.matrix_on([a, b]).map_or(gate.gate.matrix(), Matrix::Two), &qubits)
            }
            _ => Self {
                controls: gate.controls[..].into(),
                ..Self::new(gate.gate.matrix(), &gate.targets)
            },
        }
    }
}

/// A run of gates, fused as they arrive.
#[derive(Default)]
pub struct Fuser {
    gates: Vec<Option<Unitary>>,
    /// The latest gate on each qubit.
    latest: rustc_hash::FxHashMap<usize, usize>,
}

impl Fuser {
    pub fn push(&mut self, gate: &Applied) {
        let mut next = Unitary::from(gate);
        let open = |qubit: &usize| {
            self.latest.get(qubit).copied().filter(|&index| {
                self.gates[index].as_ref().is_some_and(|gate| gate.controls.is_empty())
            })
        };
        let before = next.qubits.each_ref().map(open);
        if next.controls.is_empty() {
            if let Some(index) = before[0]
                && before[0] == before[1]
                && let Some(last) = &mut self.gates[index]
            {
                last.matrix = match (last.matrix, next.matrix) {
                    (Matrix::One(earlier), Matrix::One(later)) => Matrix::One(later * earlier),
                    _ => Matrix::Two(next.on_pair(last.qubits) * last.on_pair(last.qubits)),
                };
                return;
            }
            for index in before.into_iter().flatten() {
                if let (Matrix::Two(later), Some(lone)) =
                    (next.matrix, self.gates[index].take_if(|gate| gate.matrix.size() == 2))
                {
                    next.matrix = Matrix::Two(later * lone.on_pair(next.qubits));
                }
            }
        }
        self.latest.extend(next.qubits().map(|qubit| (qubit, self.gates.len())));
        self.gates.push(Some(next));
    }

    /// The gates so far, leaving the fuser empty.
    pub fn take(&mut self) -> Vec<Unitary> {
        std::mem::take(self).gates.into_iter().flatten().collect()
    }
}
