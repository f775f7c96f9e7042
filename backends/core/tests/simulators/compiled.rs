use ketboard_backends::sim;
use ketboard_circuits::{
    Bits, Circuit, Device, Op,
    compile::{Mode, Style, Target, compile, prepare_odds},
    qasm,
};
use proptest::prelude::*;

use crate::{
    plain,
    random::{self, config, seeded},
};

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
    proptest!(config(3000), |(circuit in random::circuit(2..=6, 4..=26, 1.0 / 3.0))| {
        let compiled = compile(&circuit, Mode::Faithful, None)?.circuit;
        prop_assert!(plain::distance(&sim::odds(&compiled)?, &plain::odds(&circuit)) < 1e-9);
    });
}

#[test]
fn random_circuits_keep_their_odds_on_every_device() {
    for (seed, device) in Device::built_in_names().filter_map(Device::built_in).enumerate() {
        let modes = prop_oneof![2 => Just(Mode::Literal), 5 => Just(Mode::Faithful)];
        let circuits = random::circuit(2..=6, 12..=12, 1.0 / 3.0);
        proptest!(seeded(100, seed), |(circuit in circuits, mode in modes)| {
            let compiled = compile(&circuit, mode, Some(Target::new(&device, None)))?.circuit;
            prop_assert!(device.fits(&compiled) && device.error_free_chance(&compiled) > 0.0);
            prop_assert!(plain::distance(&sim::odds(&compiled)?, &plain::odds(&circuit)) < 1e-9);
        });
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
    for outcomes in 1..70_usize {
        proptest!(seeded(1, outcomes), |(mut weights in prop::collection::vec(0..3_u32, outcomes))| {
            weights[0] += 1;
            let total = f64::from(weights.iter().sum::<u32>());
            let odds: Vec<f64> = weights.iter().map(|&weight| f64::from(weight) / total).collect();
            let circuit = prepare_odds("", &odds, Style::Thrifty);
            let bitstrings = (0..).map(|number| Bits::from_number(circuit.bits.len(), number));
            let want = bitstrings.zip(odds).collect();
            prop_assert!(plain::distance(&plain::odds(&circuit), &want) < 1e-10);
        });
    }
    assert_eq!(
        [&[0.25; 4][..], &[0.5, 0.25, 0.25]]
            .map(|odds| prepare_odds("", odds, Style::Thrifty).two_qubit_gates()),
        [0, 1]
    );
}
