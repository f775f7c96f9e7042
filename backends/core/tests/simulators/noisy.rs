//! Each noise channel against its closed form, by both methods.

use std::sync::Arc;

use ketboard_backends::noise::{self, NoisySimulator, Source};
use ketboard_circuits::{
    Circuit, Device,
    compile::{Mode, Target, compile},
    qasm,
};
use proptest::prelude::*;

use crate::{
    plain,
    random::{self, seeded},
};

fn device(qubit: &str, coupling: &str) -> Arc<Device> {
    let file = format!(
        r#"{{"format": 1, "name": "test", "gates": ["rz", "sx", "x", "cz"], "tick_ns": 2, "qubit_count": 2, "all_to_all": true,
            "every_qubit": {{{qubit}}}, "every_coupling": {{{coupling}}}}}"#
    );
    Arc::new(Device::from_json(&file).unwrap())
}

fn exact(circuit: &Circuit, device: &Device, options: &str) -> plain::Odds {
    noise::odds(circuit, device, &options.parse().unwrap(), None).unwrap().unwrap()
}

fn sampled(circuit: &Circuit, device: &Arc<Device>, options: &str, shots: usize) -> plain::Odds {
    plain::sampled(
        &mut NoisySimulator::new("test", device.clone(), options.parse().unwrap()),
        circuit,
        shots,
    )
}

/// Asserts the chance of one bitstring, exactly by the density matrix and in shots by both methods.
#[track_caller]
fn check(device: &Arc<Device>, options: &str, gates: &str, bits: &str, want: f64) {
    let circuit = qasm::read(&format!("qubit[2] q; bit[2] c; {gates} c = measure q;")).unwrap();
    let chance = |odds: plain::Odds| odds.get(&bits.parse().unwrap()).copied().unwrap_or(0.0);
    let got = chance(exact(&circuit, device, options));
    assert!((got - want).abs() < 1e-12, "{got}, not {want}");
    for method in ["density", "trajectories"] {
        let got = chance(sampled(&circuit, device, &format!("{options},method={method}"), 400_000));
        assert!(
            (got - want).abs() <= 4.5 * (want * (1.0 - want) / 400_000.0).sqrt(),
            "{method}: {got}, not {want}"
        );
    }
}

#[test]
fn a_gates_error_is_its_average_infidelity() {
    // Depolarising with chance p = e·d/(d − 1) leaves the right answer with 1 − p + p/d = 1 − e.
    let noisy = device(r#""gate_error": 0.03"#, r#""error": 0.09"#);
    check(&noisy, "", "x q[0];", "01", 0.97);
    check(&noisy, "", "x q[0]; rz(1) q[0]; x q[0]; x q[0];", "01", (1.0 + 0.94_f64.powi(3)) / 2.0);
    check(&noisy, "", "cz q[0], q[1];", "00", 0.91);
    check(&noisy, "", "cz q[1], q[0];", "11", 0.03);
    check(&noisy, "scale=2", "cz q[1], q[0];", "00", 0.82);
    check(&noisy, "gates=off", "x q[0]; cz q[0], q[1];", "01", 1.0);
}

#[test]
fn t1_empties_the_excited_state() {
    let noisy = device(r#""t1_us": 10, "t2_us": 7"#, "");
    check(&noisy, "", "x q[0]; delay[5us] q[0];", "01", (-0.5_f64).exp());
    check(&noisy, "scale=3", "x q[0]; delay[2500dt] q[0];", "01", (-1.5_f64).exp());
    check(&noisy, "", "sx q[0]; delay[5us] q[0];", "01", (-0.5_f64).exp() / 2.0);
    check(&noisy, "relaxation=off", "x q[0]; delay[5us] q[0];", "01", 1.0);
}

#[test]
fn t2_fades_a_ramsey_fringe_and_is_at_most_twice_t1() {
    for (t2, effective) in [(7.0, 7.0), (16.0, 16.0), (50.0, 20.0)] {
        let noisy = device(&format!(r#""t1_us": 10, "t2_us": {t2}"#), "");
        check(
            &noisy,
            "",
            "sx q[0]; delay[5us] q[0]; sx q[0];",
            "01",
            (1.0 + f64::exp(-5.0 / effective)) / 2.0,
        );
    }
}

#[test]
fn depolarising_makes_up_only_what_relaxation_leaves_unexplained() {
    let kept = (-0.1_f64).exp();
    let figures = r#""t1_us": 1, "t2_us": 1, "gate_ns": 100"#;
    check(&device(&format!(r#"{figures}, "gate_error": 0.01"#), ""), "", "x q[0];", "01", kept);
    // With T1 = T2 the whole channel shrinks the Bloch sphere evenly, by 1 − 2e.
    let noisy = device(&format!(r#"{figures}, "gate_error": 0.1"#), "");
    check(&noisy, "", "x q[0];", "01", (kept + 0.8) / 2.0);
    check(&noisy, "gates=off", "x q[0];", "01", kept);
    check(&noisy, "relaxation=off", "x q[0];", "01", 0.9);
}

#[test]
fn readout_flips_bits_and_measuring_takes_no_toll() {
    let noisy =
        device(r#""misread_0": 0.02, "misread_1": 0.1, "t1_us": 1, "readout_ns": 5000"#, "");
    check(&noisy, "readout=symmetric", "x q[0];", "01", 0.94 * 0.94);
    check(&noisy, "", "x q[0];", "00", 0.1 * 0.98);
    check(&noisy, "readout=asymmetric,scale=0.5", "x q[0];", "10", 0.05 * 0.01);
    check(&noisy, "readout=off", "x q[0]; c[0] = measure q[0];", "01", 1.0);
}

#[test]
fn a_misread_bit_steers_an_if_but_leaves_the_qubit() {
    let noisy = device(r#""misread_0": 0, "misread_1": 0.2"#, "");
    let copy = "x q[0]; c[0] = measure q[0]; if (c[0]) { x q[1]; }";
    check(&noisy, "readout=asymmetric", copy, "11", 0.8 * 0.8 * 0.8);
    check(&noisy, "readout=asymmetric", &format!("{copy} reset q[0];"), "10", 0.8 * 0.8);
}

#[test]
fn a_qubit_decays_while_it_waits() {
    let noisy = device(r#""t1_us": 10, "reset_ns": 3000"#, "");
    let waiting = "x q[0]; barrier q; reset q[1]; barrier q;";
    check(&noisy, "idle=off", waiting, "01", 1.0);
    check(&noisy, "", waiting, "01", (-0.3_f64).exp());
    check(&noisy, "idle=on", "x q[0]; reset q[1]; barrier q;", "01", 1.0);
}

#[test]
fn each_source_can_be_had_alone() {
    let noisy = device(r#""gate_error": 0.03, "readout_error": 0.1"#, r#""error": 0.09"#);
    let circuit =
        qasm::read("qubit[2] q; bit[2] c; x q[0]; cz q[0], q[1]; c = measure q;").unwrap();
    for (source, want) in [
        (Source::OneQubitGates, 0.97),
        (Source::TwoQubitGates, 0.91),
        (Source::Readout, 0.81),
        (Source::Relaxation, 1.0),
    ] {
        let odds =
            noise::odds(&circuit, &noisy, &Default::default(), Some(source)).unwrap().unwrap();
        assert!((odds[&"01".parse().unwrap()] - want).abs() < 1e-12, "{source:?}");
    }
}

#[test]
fn the_two_methods_agree_and_without_noise_are_exact() {
    for (seed, device) in Device::built_in_names().filter_map(Device::built_in).enumerate() {
        proptest!(seeded(6, seed), |(circuit in random::circuit(4..=4, 10..=10, 2.0 / 3.0))| {
            let target = Target::new(&device, None);
            let compiled = compile(&circuit, Mode::Faithful, Some(target))?.circuit;
            let noiseless = exact(&compiled, &device, "scale=0");
            prop_assert!(plain::distance(&noiseless, &plain::odds(&circuit)) < 1e-9);
            let options = "scale=3,idle=on,readout=asymmetric,method=trajectories";
            let shares = sampled(&compiled, &device, options, 20_000);
            prop_assert!(plain::distance(&shares, &exact(&compiled, &device, options)) < 0.02);
        });
    }
}

#[test]
fn a_circuit_too_wide_for_a_density_matrix_still_runs() {
    let fez = Device::built_in("ibm_fez").unwrap();
    let ghz = qasm::read(
        "qubit[40] q; bit[40] c; h q[0]; for i in [1:39] { cx q[i - 1], q[i]; } c = measure q;",
    )
    .unwrap();
    let compiled = compile(&ghz, Mode::Faithful, Some(Target::new(&fez, None))).unwrap().circuit;
    assert_eq!(noise::odds(&compiled, &fez, &Default::default(), None).unwrap(), None);
    let odds = sampled(&compiled, &fez, "readout=symmetric,idle=off", 4000);
    let clean: f64 = ["0", "1"].map(|digit| odds[&digit.repeat(40).parse().unwrap()]).iter().sum();
    assert!((clean - fez.error_free_chance(&compiled)).abs() < 0.05, "{clean}");
}

#[test]
fn measuring_finished_qubits_early_keeps_the_odds() {
    // Without that, this state would grow to 2^40 terms.
    let chain = "qubit[40] q; bit[3] c; ry(1) q[0];
        for i in [1:39] { ry(1) q[i]; cx q[i - 1], q[i]; ry(0.4) q[i - 1]; cz q[i - 1], q[i]; rx(1) q[i - 1]; }
        c = measure q[{3, 20, 39}];";
    let fez = Device::built_in("ibm_fez").unwrap();
    let compiled =
        compile(&qasm::read(chain).unwrap(), Mode::Literal, Some(Target::new(&fez, None)))
            .unwrap()
            .circuit;
    let shots = sampled(&compiled, &fez, "method=trajectories", 1500);
    assert!(plain::distance(&shots, &exact(&compiled, &fez, "")) < 0.05);
}

#[test]
fn a_frequency_error_and_zz_coupling_turn_a_phase() {
    let perfect = device("", "");
    let ramsey =
        |first: &str| format!("{first} sx q[0]; barrier q; delay[2us] q; barrier q; sx q[0];");
    // Two pulses flip the qubit, unless its phase has turned in between.
    let flips = |kilohertz: f64| (std::f64::consts::PI * kilohertz * 2e-3).cos().powi(2);
    check(&perfect, "detuning=100", &ramsey(""), "01", flips(100.0));
    check(&perfect, "zz=150", &ramsey(""), "01", 1.0);
    check(&perfect, "zz=150", &ramsey("x q[1];"), "11", flips(150.0));
    check(&perfect, "detuning=100,zz=50", &ramsey("x q[1];"), "11", flips(150.0));
    // An echo undoes both, and the neighbour's flip counts only from when it happens.
    let echo =
        "x q[1]; sx q[0]; delay[2us] q[0]; x q[0]; delay[2us] q[0]; sx q[0]; delay[4us] q[1];";
    check(&perfect, "detuning=100,zz=50", echo, "10", 1.0);
    let late = "sx q[0]; delay[5us] q[0]; sx q[0]; x q[1]; delay[2us] q[1];";
    check(&perfect, "zz=150", late, "11", flips(150.0));
}
