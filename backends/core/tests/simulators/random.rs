//! Random circuits. Special angles and permutations come up often, as they do in games.

use ketboard_circuits::{Applied, Branch, Circuit, Instruction, Kind, Op, qasm};
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

pub fn gate(rng: &mut ChaCha8Rng, qubits: usize) -> Applied {
    let common = [Kind::X, Kind::Swap, Kind::ISwap, Kind::SqrtISwap, Kind::T];
    let kind = *if rng.random() { Kind::ALL } else { &common }.choose(rng).unwrap();
    let special = rng.random();
    let angles = [(); 3].map(|()| {
        if special {
            f64::from(rng.random_range(-4..4)) * std::f64::consts::FRAC_PI_4
        } else {
            rng.random_range(-4.0..4.0)
        }
    });
    let mut order: Vec<usize> = (0..qubits).collect();
    order.shuffle(rng);
    let (targets, others) = order.split_at(kind.qubits());
    let controls = *[0, 0, 0, 0, 0, 1, 1, 1, 2, 3].choose(rng).unwrap();
    others.iter().take(controls).fold(Applied::new(kind.with(&angles), targets), |gate, &qubit| {
        gate.when(qubit, rng.random_bool(0.7))
    })
}

/// With `dynamic`, it also measures in mid-circuit, resets and branches.
pub fn circuit(seed: u64, qubits: usize, length: usize, dynamic: bool) -> Circuit {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut circuit = qasm::read(&format!("qubit[{qubits}] q; bit[{qubits}] c;")).unwrap();
    for _ in 0..length {
        let qubit = rng.random_range(0..qubits);
        let bit = rng.random_range(0..qubits);
        circuit.push(match rng.random_range(if dynamic { 0..20 } else { 4..20 }) {
            0 => Op::Measure { qubit, bit },
            1 => Op::Reset(qubit),
            2 | 3 => {
                let test = [format!("c[{bit}]"), format!("!c[{bit}]"), "c == 1".into()]
                    .choose(rng)
                    .unwrap()
                    .clone();
                let Op::If(empty) = qasm::read(&format!("bit[{qubits}] c; if ({test}) {{}}"))
                    .unwrap()
                    .instructions
                    .remove(0)
                    .op
                else {
                    panic!()
                };
                let mut block = |length: usize| {
                    (0..length)
                        .map(|_| Instruction { op: gate(rng, qubits).into(), step: None })
                        .collect()
                };
                Op::If(Box::new(Branch { then: block(2), otherwise: block(bit % 2), ..*empty }))
            }
            4 => Op::Fence((qubit..qubits).collect()),
            _ => gate(rng, qubits).into(),
        });
    }
    for qubit in (0..qubits).filter(|qubit| *qubit == 0 || rng.random_bool(0.7)) {
        circuit.push(Op::Measure { qubit, bit: qubit });
    }
    circuit
}
