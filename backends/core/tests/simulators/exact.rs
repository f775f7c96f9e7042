use ketboard_backends::{Job, Program, sim};
use ketboard_circuits::qasm::{self, Version};
use proptest::prelude::*;

use crate::{
    plain,
    random::{self, config, seeded},
};

#[test]
fn exact_odds_are_the_plain_simulators() {
    proptest!(config(500), |(circuit in random::circuit(2..=6, 30..=30, 0.5))| {
        prop_assert!(plain::distance(&sim::odds(&circuit)?, &plain::odds(&circuit)) < 1e-12);
    });
}

#[test]
fn both_versions_of_openqasm_read_back_with_the_same_odds() {
    for (version, dynamic) in [(Version::Two, 0.0), (Version::Three, 1.0)] {
        proptest!(config(150), |(circuit in random::circuit(5..=5, 20..=20, dynamic))| {
            let read = qasm::read(&qasm::write(&circuit, version)?)?;
            prop_assert!(plain::distance(&sim::odds(&read)?, &plain::odds(&circuit)) < 1e-10);
        });
    }
}

#[test]
fn shots_follow_the_odds() {
    proptest!(config(20), |(circuit in random::circuit(4..=4, 40..=40, 1.0))| {
        let shares = plain::sampled(&mut sim::Simulator, &circuit, 100_000);
        prop_assert!(plain::distance(&shares, &plain::odds(&circuit)) < 0.01);
    });
}

#[test]
fn shots_come_in_a_random_order() {
    let coin = Program::read("qubit q; bit c; h q; c = measure q;").unwrap();
    let done = Job::new("key", vec![coin], 10_000, 1)
        .finish(&mut sim::Simulator, None, &mut |_, _| {})
        .unwrap();
    let shots: Vec<_> = done[0].iter().collect();
    assert!(shots.windows(2).filter(|pair| pair[0] != pair[1]).count().abs_diff(5000) < 200);
}

#[test]
fn hundreds_of_qubits_run_if_the_terms_are_few() {
    let ghz = qasm::read("qubit[300] q; bit[300] c; h q[0]; for i in [1:299] { cx q[i - 1], q[i]; } x q[0]; c = measure q;").unwrap();
    let bitstrings: Vec<String> =
        sim::odds(&ghz).unwrap().keys().map(ToString::to_string).collect();
    assert_eq!(bitstrings, ["0".repeat(299) + "1", "1".repeat(299) + "0"]);
}

#[test]
fn dense_states_are_the_plain_simulators() {
    for qubits in [9, 10, 11, 13, 16, 18] {
        let circuits = if qubits < 12 {
            random::circuit(qubits..=qubits, 30..=30, 1.0)
        } else {
            random::circuit(qubits..=qubits, 90..=90, 0.0)
        };
        proptest!(seeded(1, qubits), |(mut circuit in circuits)| {
            let spread = qasm::read(&format!("qubit[{qubits}] q; ry(1) q;"))?;
            circuit.instructions.splice(..0, spread.instructions);
            prop_assert!(plain::distance(&sim::odds(&circuit)?, &plain::odds(&circuit)) < 1e-11);
        });
    }
}

#[test]
fn a_state_too_large_for_memory_is_refused_with_its_size() {
    let error = sim::odds(&qasm::read("qubit[44] q; h q;").unwrap()).unwrap_err().to_string();
    assert!(error.contains("44 qubits needs 256 TiB"), "{error}");
}

/// Its 2⁴⁰ terms fit no memory, unless each coin is measured once it has had its say.
#[test]
fn one_shot_of_a_wide_circuit_has_the_right_odds() {
    use ketboard_backends::{Job, Program, sim::Simulator};
    let text = "qubit[40] coin; qubit q; bit[2] c; for int i in [0:39] { h coin[i]; cry(0.05) coin[i], q; }
        c[0] = measure q; c[1] = measure coin[0];";
    let mut job = Job::new("", vec![Program::read(text).unwrap(); 2000], 32, 1);
    job.wants_one = true;
    let shots = job.finish(&mut Simulator, None, &mut |_, _| {}).unwrap();
    let share = |bit| {
        shots.iter().filter(|own| own.iter().next().unwrap().get(bit)).count() as f64 / 2000.0
    };
    // The mean of sin²(0.025 k) over k heads in 40 tosses.
    let turned = (1.0 - 0.025_f64.cos().powi(40) * 1_f64.cos()) / 2.0;
    assert!(
        (share(0) - turned).abs() < 0.035 && (share(1) - 0.5).abs() < 0.04,
        "{} {}",
        share(0),
        share(1)
    );
}
