//! A simulator that is slow and obvious: one full vector per history, one gate at a time.

use std::collections::BTreeMap;

use ketboard_circuits::{Applied, Bits, Circuit, Instruction, Op};
use num_complex::Complex64;

pub type Odds = BTreeMap<Bits, f64>;

pub fn applied(gate: &Applied, state: &[Complex64]) -> Vec<Complex64> {
    let mut next = vec![Complex64::ZERO; state.len()];
    let matrix = gate.gate.matrix();
    for (index, amplitude) in state.iter().enumerate() {
        if gate.controls.iter().any(|control| (index >> control.qubit & 1 == 1) != control.on) {
            next[index] += amplitude;
            continue;
        }
        let column =
            gate.targets.iter().rev().fold(0, |column, qubit| column * 2 + (index >> qubit & 1));
        for row in 0..matrix.size() {
            let image = gate.targets.iter().enumerate().fold(index, |image, (place, qubit)| {
                image & !(1 << qubit) | (row >> place & 1) << qubit
            });
            next[image] += matrix.entry(row, column) * amplitude;
        }
    }
    next
}

/// A history's bits, and its state, whose squared length is its chance.
type History = (Bits, Vec<Complex64>);

fn after(block: &[Instruction], start: History) -> Vec<History> {
    let step = |op: &Op, (bits, state): History| {
        let part = |qubit: usize, found: usize, left: usize| {
            let source = |index: usize| index & !(1 << qubit) | found << qubit;
            (0..state.len())
                .map(|index| {
                    if index >> qubit & 1 == left { state[source(index)] } else { Complex64::ZERO }
                })
                .collect()
        };
        match op {
            Op::Gate(gate) => vec![(bits, applied(gate, &state))],
            &Op::Measure { qubit, bit } => Vec::from([0, 1].map(|found| {
                let mut bits = bits.clone();
                bits.set(bit, found == 1);
                (bits, part(qubit, found, found))
            })),
            &Op::Reset(qubit) => {
                Vec::from([0, 1].map(|found| (bits.clone(), part(qubit, found, 0))))
            }
            Op::If(branch) => after(
                if branch.condition.holds(&bits) { &branch.then } else { &branch.otherwise },
                (bits, state),
            ),
            Op::Fence(_) | Op::Delay(..) => vec![(bits, state)],
        }
    };
    block.iter().fold(vec![start], |histories, instruction| {
        let next = histories.into_iter().flat_map(|history| step(&instruction.op, history));
        next.filter(|(_, state)| state.iter().any(|amplitude| amplitude.norm() > 1e-13)).collect()
    })
}

pub fn ground(qubits: usize) -> Vec<Complex64> {
    (0..1 << qubits).map(|index| f64::from(index == 0).into()).collect()
}

pub fn odds(circuit: &Circuit) -> Odds {
    let closing = circuit
        .instructions
        .iter()
        .rev()
        .take_while(|instruction| matches!(instruction.op, Op::Measure { .. }));
    let (body, closing) =
        circuit.instructions.split_at(circuit.instructions.len() - closing.count());
    let mut odds = Odds::new();
    for (mut bits, state) in
        after(body, (Bits::zeros(circuit.bits.len()), ground(circuit.qubits.len())))
    {
        for (index, amplitude) in state.iter().enumerate() {
            for instruction in closing {
                let Op::Measure { qubit, bit } = instruction.op else { continue };
                bits.set(bit, index >> qubit & 1 == 1);
            }
            *odds.entry(bits.clone()).or_default() += amplitude.norm_sqr();
        }
    }
    odds
}

/// The total variation distance.
pub fn distance(a: &Odds, b: &Odds) -> f64 {
    let only_in_b: f64 =
        b.iter().filter(|(bits, _)| !a.contains_key(bits)).map(|(_, chance)| chance).sum();
    (a.iter().map(|(bits, chance)| (chance - b.get(bits).unwrap_or(&0.0)).abs()).sum::<f64>()
        + only_in_b)
        / 2.0
}

/// The shares of the shots that a backend gives.
pub fn sampled(
    backend: &mut dyn ketboard_backends::Backend,
    circuit: &Circuit,
    shots: usize,
) -> Odds {
    let job = ketboard_backends::Job::new(
        "key",
        vec![ketboard_backends::Program::of(circuit).unwrap()],
        shots,
        1,
    );
    let counts = job.finish(backend, None, &mut |_, _| {}).unwrap()[0].counts();
    counts.into_iter().map(|(bits, count)| (bits, count as f64 / shots as f64)).collect()
}
