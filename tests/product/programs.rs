//! `run`, on programs that others wrote.

use serde_json::{Value, json};

use crate::common::*;

fn exact(program: &str) -> Value {
    Folder::new().write("p.qasm", program).json("run p.qasm --exact")
}

#[test]
fn exports_of_qiskit_and_cirq_have_their_odds() {
    let odds: Value = serde_json::from_str(&fixture("qasm/odds.json")).unwrap();
    assert_eq!(odds.as_object().unwrap().len(), 13);
    for (name, want) in odds.as_object().unwrap() {
        let program = fixture(&format!("qasm/{name}"));
        for program in [format!("\u{feff}{}", program.replace('\n', "\r\n")), program] {
            assert_close(&chances(&exact(&program)["odds"]), &chances(want), name);
        }
    }
}

#[test]
fn each_construct_does_what_the_language_says() {
    for (body, want) in [
        ("bit a; bit[2] b; x q[0]; a = measure q[0]; b = measure q[1:2];", json!({"001": 1})),
        ("bit[3] c; qubit r; x r; cx r, q; x q[-1]; c = measure q;", json!({"011": 1})),
        (
            "bit[3] c; x q[0]; ctrl @ negctrl @ x q[0], q[1], q[2]; measure q -> c;",
            json!({"101": 1}),
        ),
        (
            "bit c; gate g a { gphase(pi); } h q[0]; ctrl @ g q[0], q[1]; h q[0]; c = measure q[0];",
            json!({"1": 1}),
        ),
        ("bit c; h q[0]; negctrl @ gphase(π) q[0]; h q[0]; c = measure q[0];", json!({"1": 1})),
        (
            "bit c; gate g(t) a { h a; p(t) a; } g(1) q[0]; inv @ g(1) q[0]; c = measure q[0];",
            json!({"0": 1}),
        ),
        ("bit c; pow(3) @ sx q[0]; pow(-1) @ sx q[0]; c = measure q[0];", json!({"1": 1})),
        (
            "bit[2] c; x q[0]; pow(0.5) @ iswap q[0], q[1]; sqrt_iswap q[0], q[1]; c = measure q[{0, 1}];",
            json!({"10": 1}),
        ),
        (
            "bit[2] c; h q[0]; c[0] = measure q[0]; if (c == 1) x q[0]; else { h q[1]; } c[1] = measure q[1];",
            json!({"00": 0.25, "10": 0.25, "01": 0.5}),
        ),
        (
            "bit[2] c; x q[0]; c[0] = measure q[0]; if (c[0]) { c[0] = measure q[2]; x q[1]; } c[1] = measure q[1];",
            json!({"10": 1}),
        ),
        (
            "bit[2] c; h q[0]; cx q[0], q[1]; reset q[0]; c = measure q[0:1];",
            json!({"00": 0.5, "10": 0.5}),
        ),
        ("bit c; h q[0]; c = measure q[0]; h q[0]; c = measure q[0];", json!({"0": 0.5, "1": 0.5})),
        (
            "bit[3] c; const int n = 1; for int i in [0:n] { x q[2 * i]; } for i in [1:0] { x q; } c = measure q;",
            json!({"101": 1}),
        ),
        (
            "bit c; let r = q[2] ++ q[0]; box { x r[0]; delay[20ns] r; } c = measure q[2];",
            json!({"1": 1}),
        ),
        ("bit c; gate h a { x a; } h q[0]; c = measure q[0];", json!({"1": 1})),
        ("x q[0];", json!({"001": 1})),
        (
            "bit c; for float a in {0.25, 0.75} { float t = a * pi; rx(t) q[0]; } c = measure q[0];",
            json!({"1": 1}),
        ),
        ("bit c; for i in [1:0] if (c) { x q; } else { x q; } c = measure q[0];", json!({"0": 1})),
        ("bit c; int n; n = 1.7; x q[n]; c = measure q[1];", json!({"1": 1})),
        ("bit c; gate g a { reset a; x a; } h q; g q[0]; c = measure q[0];", json!({"1": 1})),
        (
            "bit c; int s; if (!c) { s = c; switch (s) { case 0 { x q; } } } c = measure q[0];",
            json!({"1": 1}),
        ),
    ] {
        let odds = exact(&format!("OPENQASM 3; include \"stdgates.inc\"; qubit[3] q; {body}"));
        assert_close(&chances(&odds["odds"]), &chances(&want), body);
    }
    let old = exact("OPENQASM 2.0; qreg q[1]; creg c[1]; U(-2^2 * pi/-4, 0, 0) q; measure q -> c;");
    assert_close(&chances(&old["odds"]), &chances(&json!({"1": 1})), "");
}

#[test]
fn arithmetic_on_a_register_keeps_its_width() {
    for test in [
        "uint[1](c) == 1",
        "c << 2 == 4",
        "c / 2 == 1",
        "c + 7 == 2",
        "c - 4 == 7",
        "(c & 6)[1]",
        "~(c & 1) == 6",
        "b == true",
        "float(c) / 2 == 1.5",
    ] {
        let program = format!(
            "qubit[3] q; bit[3] c; x q[0:1]; c = measure q; bool b; b = c; if ({test}) x q[2]; c = measure q;"
        );
        let written = ketboard::qasm::write(
            &ketboard::qasm::read(&program).unwrap(),
            ketboard::qasm::Version::Three,
        )
        .unwrap();
        for program in [program, written] {
            assert_eq!(exact(&program)["odds"], json!({"111": 1.0}), "{program}");
        }
    }
}

#[test]
fn a_signed_base_keeps_its_brackets_when_written() {
    for test in ["(-c) ** 2 == 1", "(-2) ** (c - 1) == 1", "(!c) ** 0 == 1"] {
        let program =
            format!("qubit q; bit[2] c; x q; c[0] = measure q; if ({test}) c[1] = measure q;");
        let circuit = ketboard::qasm::read(&program).unwrap();
        let written = ketboard::qasm::write(&circuit, ketboard::qasm::Version::Three).unwrap();
        for program in [program, written] {
            assert_eq!(exact(&program)["odds"], json!({"11": 1.0}), "{program}");
        }
    }
}

#[test]
fn a_small_state_shows_its_amplitudes() {
    let shown =
        exact("qubit[3] q; bit c; x q[0]; sqrt_iswap q[0], q[2]; gphase(pi/4); c = measure q[0];");
    assert_close(
        &chances(&shown["amplitudes"]["001"]),
        &chances(&json!({"re": 0.5, "im": 0.5})),
        "",
    );
    assert_close(
        &chances(&shown["amplitudes"]["100"]),
        &chances(&json!({"re": -0.5, "im": 0.5})),
        "",
    );
    assert_eq!(exact("qubit[7] q; h q;")["amplitudes"], json!(null));
}

#[test]
fn a_seed_repeats_a_run() {
    let folder = Folder::new();
    folder.write("p.qasm", fixture("qasm/branch-qiskit3.qasm"));
    let counts = |seed: u64| {
        folder.json(&format!("run p.qasm --shots 100000 --seed {seed}"))["counts"].clone()
    };
    assert_eq!(counts(1), counts(1));
    assert_ne!(counts(1), counts(2));
    // The odds are sin² and cos² of half the angle.
    let counts = chances(&counts(1));
    let chance = (1.123662904020971_f64 / 2.0).sin().powi(2);
    assert_eq!(counts["101"] + counts["110"], 1e5);
    assert!((counts["101"] / 1e5 - chance).abs() < 0.006);
}
