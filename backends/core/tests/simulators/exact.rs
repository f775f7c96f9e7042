use ketboard_backends::{Job, Program, sim};
use ketboard_circuits::qasm::{self, Version};

use crate::{plain, random};

#[test]
fn exact_odds_are_the_plain_simulators() {
    for seed in 0..500 {
        let circuit = random::circuit(seed, 2 + seed as usize % 5, 30, seed % 2 == 0);
        assert!(
            plain::distance(&sim::odds(&circuit).unwrap(), &plain::odds(&circuit)) < 1e-12,
            "seed {seed}"
        );
    }
}

#[test]
fn both_versions_of_openqasm_read_back_with_the_same_odds() {
    for seed in 0..300 {
        let version = [Version::Two, Version::Three][seed as usize % 2];
        let circuit = random::circuit(seed, 5, 20, version == Version::Three);
        let read = qasm::read(&qasm::write(&circuit, version).unwrap()).unwrap();
        assert!(
            plain::distance(&sim::odds(&read).unwrap(), &plain::odds(&circuit)) < 1e-10,
            "seed {seed}"
        );
    }
}

#[test]
fn shots_follow_the_odds() {
    for seed in 0..20 {
        let circuit = random::circuit(seed, 4, 40, true);
        assert!(
            plain::distance(
                &plain::sampled(&mut sim::Simulator, &circuit, 100_000),
                &plain::odds(&circuit)
            ) < 0.01,
            "seed {seed}"
        );
    }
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
    for (seed, qubits) in (0..).zip([9, 10, 11, 13, 16, 18]) {
        let mut circuit =
            random::circuit(seed, qubits, if qubits < 12 { 30 } else { 90 }, qubits < 12);
        let spread = qasm::read(&format!("qubit[{qubits}] q; ry(1) q;")).unwrap();
        circuit.instructions.splice(..0, spread.instructions);
        assert!(
            plain::distance(&sim::odds(&circuit).unwrap(), &plain::odds(&circuit)) < 1e-11,
            "{qubits} qubits"
        );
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
