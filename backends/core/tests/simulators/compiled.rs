use ketboard_backends::sim;
use ketboard_circuits::{
    Bits, Circuit, Device, Op,
    compile::{Mode, Style, Target, compile, prepare_odds},
    qasm,
};
use rand::{RngExt, SeedableRng};

use crate::{plain, random};

fn faithful(body: &str, device: Option<&Device>) -> Circuit {
    compile(
        &qasm::read(body).unwrap(),
        Mode::Faithful,
        device.map(|device| Target::new(device, None)),
    )
    .unwrap()
    .circuit
}

#[test]
fn random_circuits_keep_their_odds() {
    for seed in 0..3000 {
        let circuit =
            random::circuit(seed, 2 + seed as usize % 5, 4 + seed as usize % 23, seed % 3 == 0);
        let compiled = compile(&circuit, Mode::Faithful, None).unwrap().circuit;
        assert!(
            plain::distance(&sim::odds(&compiled).unwrap(), &plain::odds(&circuit)) < 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn random_circuits_keep_their_odds_on_every_device() {
    let devices: Vec<_> = Device::built_in_names().filter_map(Device::built_in).collect();
    for seed in 0..400 {
        let circuit = random::circuit(seed, 2 + seed as usize % 5, 12, seed % 3 == 0);
        let device = &devices[seed as usize % devices.len()];
        let mode = if seed % 7 < 2 { Mode::Literal } else { Mode::Faithful };
        let compiled = compile(&circuit, mode, Some(Target::new(device, None))).unwrap().circuit;
        assert!(device.fits(&compiled) && device.error_free_chance(&compiled) > 0.0, "seed {seed}");
        assert!(
            plain::distance(&sim::odds(&compiled).unwrap(), &plain::odds(&circuit)) < 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn what_is_known_saves_gates() {
    for (gates, cnots) in [
        ("h q[0]; swap q[0], q[1]; iswap q[1], q[2];", 0),
        ("x q[0]; sqrt_iswap q[0], q[1];", 1),
        ("h q[0]; ccx q[0], q[1], q[2];", 0),
        ("h q[0]; x q[1]; ccx q[0], q[1], q[2];", 1),
        ("h q[0]; cx q[0], q[1]; ccx q[0], q[1], q[2];", 2),
        ("h q[0]; h q[1]; ccx q[0], q[1], q[2];", 3),
        ("h q; cp(1) q[0], q[1]; cz q[1], q[2];", 0),
        ("h q; for i in [1:9] { cx q[0], q[1]; rx(i) q[0]; ry(i) q[1]; } barrier q; h q;", 3),
        ("h q[0]; cx q[0], q[1]; cx q[0], q[1]; h q[0];", 0),
        ("h q[0]; cx q[0], q[1]; barrier q; cx q[0], q[1]; h q[0];", 2),
    ] {
        assert_eq!(
            faithful(&format!("qubit[3] q; bit[3] c; {gates} c = measure q;"), None)
                .two_qubit_gates(),
            cnots,
            "{gates}"
        );
    }
}

#[test]
fn a_long_chain_finds_a_line_without_swaps() {
    let fez = Device::built_in("ibm_fez").unwrap();
    let chain = faithful(
        "qubit[60] q; bit[60] c; h q[0]; for i in [1:59] { cx q[i - 1], q[i]; } c = measure q;",
        Some(&fez),
    );
    assert_eq!(chain.two_qubit_gates(), 59);
    assert!(
        chain
            .instructions
            .iter()
            .rev()
            .take(60)
            .all(|instruction| matches!(instruction.op, Op::Measure { .. }))
    );
}

#[test]
fn any_odds_can_be_prepared() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(4);
    for outcomes in 1..70 {
        let weights: Vec<f64> = (0..outcomes)
            .map(|index| f64::from(rng.random_range(0..3) + u8::from(index == 0)))
            .collect();
        let odds: Vec<f64> =
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
        let circuit = prepare_odds("", &odds, Style::Thrifty);
        let want = (0..)
            .zip(odds)
            .map(|(number, chance)| (Bits::from_number(circuit.bits.len(), number), chance))
            .collect();
        assert!(plain::distance(&plain::odds(&circuit), &want) < 1e-10, "{outcomes}");
    }
    assert_eq!(
        [&[0.25; 4][..], &[0.5, 0.25, 0.25]]
            .map(|odds| prepare_odds("", odds, Style::Thrifty).two_qubit_gates()),
        [0, 1]
    );
}
