//! Gates and errors as Pauli transfer matrices, fused.
//!
//! A density matrix is a real sum of Pauli strings, so any channel is a real matrix on their
//! weights. That takes half the memory of a complex density matrix, and a quarter of the work.

use std::sync::LazyLock;

use ketboard_circuits::{
    Applied, Condition, Gate, Kind,
    matrix::{Mat2, Mat4, Matrix, side_by_side},
};
use nalgebra::{Matrix4, SMatrix, Vector4};
use num_complex::Complex64;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::{Event, Relaxation};

/// On one qubit's I, X, Y and Z.
pub type Single = Matrix4<f64>;
/// On two qubits, the first counting fastest.
pub type Double = SMatrix<f64, 16, 16>;

pub enum Stage {
    Single(usize, Single),
    Double([usize; 2], Box<Double>),
    /// The channels for reading 0 and for reading 1.
    Measure(usize, usize, Box<[Single; 2]>),
    If(Condition, [Vec<Stage>; 2]),
}

impl Stage {
    pub fn qubits(&self) -> SmallVec<[usize; 2]> {
        match self {
            Self::Single(qubit, _) | Self::Measure(qubit, ..) => [*qubit][..].into(),
            Self::Double(qubits, _) => (*qubits).into(),
            Self::If(_, blocks) => blocks.iter().flatten().flat_map(Self::qubits).collect(),
        }
    }

    /// The bits that it writes and, if `read`, those that it reads too.
    pub fn bits(&self, read: bool) -> Vec<usize> {
        match self {
            Self::Measure(_, bit, _) => vec![*bit],
            Self::If(condition, blocks) => blocks
                .iter()
                .flatten()
                .flat_map(|stage| stage.bits(read))
                .chain(if read { condition.bits() } else { Vec::new() })
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// I, X, Y and Z.
pub static PAULIS: LazyLock<[Mat2; 4]> = LazyLock::new(|| {
    [Kind::Id, Kind::X, Kind::Y, Kind::Z]
        .map(|kind| Mat2::from_fn(|row, column| Gate::from(kind).matrix().entry(row, column)))
});

fn of_unitary<const N: usize, const M: usize>(
    unitary: &SMatrix<Complex64, N, N>,
    paulis: &[SMatrix<Complex64, N, N>; M],
) -> SMatrix<f64, M, M> {
    let images = paulis.each_ref().map(|pauli| unitary * pauli * unitary.adjoint());
    SMatrix::from_fn(|row, column| paulis[row].dotc(&images[column]).re / N as f64)
}

fn of_gate(gate: &Applied) -> Stage {
    static PAIRS: LazyLock<[Mat4; 16]> = LazyLock::new(|| {
        std::array::from_fn(|index| side_by_side(&PAULIS[index % 4], &PAULIS[index / 4]))
    });
    let pair = [gate.qubits().next().unwrap_or_default(), gate.targets[gate.targets.len() - 1]];
    match gate.gate.matrix() {
        Matrix::One(matrix) if gate.width() == 1 => {
            Stage::Single(pair[0], of_unitary(&matrix, &PAULIS))
        }
        _ => Stage::Double(
            pair,
            Box::new(of_unitary(&gate.matrix_on(pair).unwrap_or_else(Mat4::identity), &PAIRS)),
        ),
    }
}

fn of_relaxation(Relaxation { excitation, coherence }: Relaxation) -> Single {
    let mut channel = Single::from_diagonal(&Vector4::new(1.0, coherence, coherence, excitation));
    channel[(3, 0)] = 1.0 - excitation;
    channel
}

fn of_event(event: &Event) -> Stage {
    match event {
        Event::Gate(gate) => of_gate(gate),
        &Event::Relax(qubit, relaxation) => Stage::Single(qubit, of_relaxation(relaxation)),
        &Event::Reset(qubit) => {
            Stage::Single(qubit, of_relaxation(Relaxation { excitation: 0.0, coherence: 0.0 }))
        }
        Event::Depolarise(qubits, chance) => {
            let kept = |row: usize, column: usize| {
                if row != column {
                    0.0
                } else if row == 0 {
                    1.0
                } else {
                    1.0 - chance
                }
            };
            match qubits[..] {
                [a, b] => Stage::Double([a, b], Box::new(Double::from_fn(kept))),
                _ => Stage::Single(qubits[0], Single::from_fn(kept)),
            }
        }
        &Event::Measure { qubit, bit, misread: [up, down], .. } => {
            let [zero, one] = [1.0, -1.0]
                .map(|z| Vector4::new(1.0, 0.0, 0.0, z))
                .map(|state| state * state.transpose() / 2.0);
            Stage::Measure(
                qubit,
                bit,
                Box::new([zero * (1.0 - up) + one * down, zero * up + one * (1.0 - down)]),
            )
        }
        Event::If(condition, blocks) => {
            Stage::If(condition.clone(), blocks.each_ref().map(|block| stages(block)))
        }
    }
}

fn widened(single: &Single, qubit: usize, pair: [usize; 2]) -> Double {
    if qubit == pair[0] {
        Single::identity().kronecker(single)
    } else {
        single.kronecker(&Single::identity())
    }
}

/// Events as stages, with each run on one qubit or one pair multiplied together.
pub fn stages(events: &[Event]) -> Vec<Stage> {
    let mut stages = Vec::<Stage>::new();
    let mut latest = FxHashMap::default();
    // One-qubit channels wait here for the next stage on their qubit.
    let mut waiting = FxHashMap::<usize, Single>::default();
    for mut stage in events.iter().map(of_event) {
        if let Stage::Single(qubit, channel) = stage {
            waiting
                .entry(qubit)
                .and_modify(|earlier| *earlier = channel * *earlier)
                .or_insert(channel);
            continue;
        }
        for qubit in stage.qubits() {
            match (waiting.remove(&qubit), &mut stage) {
                (None, _) => {}
                (Some(first), Stage::Double(pair, then)) => **then *= widened(&first, qubit, *pair),
                (Some(first), Stage::Measure(.., readings)) => {
                    for then in readings.iter_mut() {
                        *then *= first;
                    }
                }
                (Some(first), _) => stages.push(Stage::Single(qubit, first)),
            }
        }
        if let Stage::Double([a, b], then) = &stage
            && let Some(&index) = latest.get(a).filter(|&index| latest.get(b) == Some(index))
            && let Stage::Double(pair, first) = &mut stages[index]
        {
            let turned =
                |index: usize| if pair[0] == *a { index } else { index / 4 + index % 4 * 4 };
            **first = Double::from_fn(|row, column| then[(turned(row), turned(column))]) * **first;
            continue;
        }
        latest.extend(stage.qubits().into_iter().map(|qubit| (qubit, stages.len())));
        stages.push(stage);
    }
    stages.extend(waiting.into_iter().map(|(qubit, channel)| Stage::Single(qubit, channel)));
    stages
}
