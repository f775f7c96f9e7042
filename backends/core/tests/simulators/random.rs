//! Random circuits. Special angles and permutations come up often, as they do in games.

use std::{f64::consts::FRAC_PI_4, ops::RangeInclusive};

use ketboard_circuits::{Applied, Branch, Circuit, Instruction, Kind, Op, qasm};
use proptest::{
    array::uniform3, bool::weighted, collection::vec, prelude::*, sample::select,
    test_runner::RngSeed,
};

const COMMON: &[Kind] = &[Kind::X, Kind::Swap, Kind::ISwap, Kind::SqrtISwap, Kind::T];

/// The same cases on every run, and no files. Each `seed` gives other cases.
pub fn seeded(cases: u32, seed: usize) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed as u64),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn config(cases: u32) -> ProptestConfig {
    seeded(cases, 1)
}

fn gate(qubits: usize) -> impl Strategy<Value = Op> {
    let kind = prop_oneof![select(Kind::ALL), select(COMMON)];
    let special = (-4..4).prop_map(|eighths| f64::from(eighths) * FRAC_PI_4);
    let angles = prop_oneof![uniform3(special), uniform3(-4.0..4.0)];
    let order = Just(Vec::from_iter(0..qubits)).prop_shuffle();
    let controls = select(&[0, 0, 0, 0, 0, 1, 1, 1, 2, 3]);
    (kind, angles, order, controls, uniform3(weighted(0.7))).prop_map(
        |(kind, angles, order, controls, values)| {
            let (targets, others) = order.split_at(kind.qubits());
            let mut gate = Applied::new(kind.with(&angles[..kind.angles()]), targets);
            for (&qubit, on) in others.iter().zip(values).take(controls) {
                gate = gate.when(qubit, on);
            }
            gate.into()
        },
    )
}

/// An `if` with empty blocks. Only OpenQASM can make a condition.
pub fn empty_branch(bits: usize, test: &str) -> Branch {
    let mut circuit = qasm::read(&format!("bit[{bits}] c; if ({test}) {{}}")).unwrap();
    let Op::If(branch) = circuit.instructions.remove(0).op else { panic!("{test}") };
    *branch
}

fn branch(qubits: usize) -> impl Strategy<Value = Op> {
    let test = (0..qubits, 0..3).prop_map(|(bit, form)| match form {
        0 => format!("c[{bit}]"),
        1 => format!("!c[{bit}]"),
        _ => "c == 1".into(),
    });
    let instruction = || gate(qubits).prop_map(|op| Instruction { op, step: None });
    (test, vec(instruction(), 2), vec(instruction(), 0..2)).prop_map(
        move |(test, then, otherwise)| {
            Op::If(Box::new(Branch { then, otherwise, ..empty_branch(qubits, &test) }))
        },
    )
}

fn op(qubits: usize, dynamic: bool) -> BoxedStrategy<Op> {
    let fence = (0..qubits).prop_map(move |first| Op::Fence((first..qubits).collect()));
    if !dynamic {
        return prop_oneof![15 => gate(qubits), 1 => fence].boxed();
    }
    let measure = (0..qubits, 0..qubits).prop_map(|(qubit, bit)| Op::Measure { qubit, bit });
    let reset = (0..qubits).prop_map(Op::Reset);
    prop_oneof![15 => gate(qubits), 1 => fence, 1 => measure, 1 => reset, 2 => branch(qubits)]
        .boxed()
}

/// It is dynamic with the given chance: it then also measures in mid-circuit, resets and branches.
pub fn circuit(
    qubits: RangeInclusive<usize>,
    length: RangeInclusive<usize>,
    dynamic: f64,
) -> impl Strategy<Value = Circuit> {
    let parts = (qubits, weighted(dynamic)).prop_flat_map(move |(qubits, dynamic)| {
        (vec(op(qubits, dynamic), length.clone()), vec(weighted(0.7), qubits))
    });
    parts.prop_map(|(ops, is_read)| {
        let qubits = is_read.len();
        let mut circuit = qasm::read(&format!("qubit[{qubits}] q; bit[{qubits}] c;")).unwrap();
        for op in ops {
            circuit.push(op);
        }
        for qubit in (0..qubits).filter(|&qubit| qubit == 0 || is_read[qubit]) {
            circuit.push(Op::Measure { qubit, bit: qubit });
        }
        circuit
    })
}
