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

/// Each program has qubits `q[3]`, which are measured into `c` at its end.
fn assert_ends_in(cases: &[(&str, &str)]) {
    for (body, want) in cases {
        let program = format!("OPENQASM 3; qubit[3] q; bit[3] c; {body}\nc = measure q;");
        assert_close(&chances(&exact(&program)["odds"]), &chances(&json!({*want: 1})), body);
    }
}

#[test]
fn numbers_follow_their_types() {
    assert_ends_in(&[
        ("x q[5/2];", "100"),
        ("if (1/2 == 0) x q[0];", "001"),
        ("int n = -7; if (n / 2 == -3) x q[0];", "001"),
        ("const int n = 3; rx(pi * (n / 2)) q[0];", "001"),
        (
            "for int i in [1:1] { rx(pi * (i / 2)) q[0]; rx(pi * i / 2) q[1]; rx(pi / 2) q[1]; }",
            "010",
        ),
        ("pow(1/2) @ x q[0]; sx q[0]; rx(3/2 * pi) q[1]; rx(-1/2 * pi) q[1];", "011"),
        ("float a = 1; rx(a / 2 * tau) q[0]; for float b in {1} { rx(b / 2 * tau) q[1]; }", "011"),
        ("gate g(t) a { rx(t / 2 * tau) a; } g(1) q[0]; rx(4 ** (1/2) * pi / 2) q[1];", "011"),
        ("angle[1] a = 2.0; rx(a) q[0]; angle[2] b = 0.7; rx(b) q[1];", "001"),
        ("angle[3] a = -pi / 2; rx(a / 3) q[0]; sx q[0];", "001"),
        ("angle[2] a = pi; a += pi; rx(a / 2) q[0]; a -= pi; if (a == pi) x q[1];", "010"),
        ("int[3] k = 3; k += 2; if (k == -3) x q[0]; uint[2] u = 3; u <<= 1; x q[u];", "101"),
        ("int k = 7; k /= 2; k **= 2; k %= 4; k ^= 3; x q[k];", "100"),
        ("x q; c = measure q; if (int[3](c) == -1) x q[0]; if (int[4](c) == 7) x q[1];", "100"),
        ("x q[0]; c = measure q; if (int(c) - 2 < 0) x q[1];", "011"),
    ]);
}

#[test]
fn subroutines_and_fixed_conditions_are_worked_out_while_reading() {
    assert_ends_in(&[
        ("def f(qubit[2] r, int i) { x r[i]; } f(q[1:2], 1);", "100"),
        ("def half(int n) -> float { return pi / n; } rx(half(2) * 2) q[1];", "010"),
        ("def f(qubit q) { int i = 5; x q; } int i = 1; f(q[0]); x q[i];", "011"),
        ("const int n = 0; def f() { x q[n]; } for int n in [2:2] { f(); }", "001"),
        ("def f(int n) { if (n < 0) return; x q[n]; f(n - 2); } f(2);", "101"),
        ("def m(qubit a) -> bit { return measure a; } x q[0]; if (m(q[0])) x q[2];", "101"),
        ("def z(qubit a) { bit b = measure a; if (b) x a; } h q; for i in [0:2] z(q[i]);", "000"),
        ("int i = 0; while (i < 3) { i += 1; if (i == 2) continue; x q[i - 1]; }", "101"),
        ("for i in [0:9] { if (i == 2) break; x q[i]; }", "011"),
        ("for i in [0:2] if (i < 2) for j in {0} { cx q[i], q[i + 1]; } else x q[i];", "100"),
        (
            "int k = 0; if (true) k = 2; else k = 1; switch (k) { case 1 { } default { x q[k]; } }",
            "100",
        ),
        (
            "#pragma braket unitary([[0,0,1,0],[1.0im,0,0,0],[0,-1,0,0],[0,0,0,0.6 - 0.8im]]) q[0], q[2]",
            "100",
        ),
        (
            "x q[0]; ctrl @ gphase(pi) q[0]; gphase(1) q[1], q[2]; ms(0, 0) q[1], q[2]; ms(0, 0, pi/2) q[1], q[2];",
            "111",
        ),
    ]);
}

#[test]
fn bits_hold_values_and_only_the_programs_own_are_shown() {
    let measured = "def m(qubit[2] r) -> bit[2] { bit[2] b; b = measure r; return b; }";
    for (body, want) in [
        (r#"bit[3] c = "110"; c[1] = measure q[0];"#, json!({"100": 1})),
        ("bit[2] c = 1; if (c[0]) x q[1]; c[1] = measure q[1];", json!({"11": 1})),
        ("bit a; bit b; h q[0]; a = measure q[0]; b = !a;", json!({"01": 0.5, "10": 0.5})),
        ("bit[2] c; x q[0]; c = measure q; c += 1; c[0] ^= c[1];", json!({"11": 1})),
        ("bit c; x q; c = measure q[0]; c = 0;", json!({"0": 1})),
        ("x q[0]; measure q;", json!({"01": 1})),
        ("h q[0]; measure q[0]; bit c; x q[1]; c = measure q[1];", json!({"1": 1})),
        (&format!("{measured} x q[1]; bit[2] c = m(q);"), json!({"10": 1})),
        (
            "def m(qubit a) -> bit { bit b = measure a; if (b) x a; return b; } x q[0]; bit[2] c; c[1] = m(q[0]); c[0] = m(q[0]);",
            json!({"10": 1}),
        ),
    ] {
        let folder = Folder::new();
        folder.write("p.qasm", format!("qubit[2] q; {body}"));
        assert_close(&chances(&folder.json("run p.qasm --exact")["odds"]), &chances(&want), body);
        for backend in ["sim", "noisy:ibm_fez,scale=0"] {
            let counts = chances(
                &folder.json(&format!("run p.qasm --backend {backend} --seed 1"))["counts"],
            );
            assert!(counts.keys().eq(chances(&want).keys()), "{body}: {counts:?}");
        }
        let compared = folder.json("compare --qasm p.qasm --backend sim --seed 1");
        assert_close(
            &chances(&compared["backends"][0]["circuits"][0]["odds"]),
            &chances(&want),
            body,
        );
    }
    // What a subroutine returns goes straight to its bits, so any device can run it.
    let circuit =
        ketboard::qasm::read(&format!("qubit[2] q; {measured} bit[2] c = m(q);")).unwrap();
    assert_eq!((circuit.qubits.len(), circuit.ops().count()), (2, 2));
}

#[test]
fn branches_join_again_after_a_reset() {
    // Unjoined, each of these goes at least 2^40 ways. After an entangled qubit is reset, the other
    // is in a mixture that no two branches share.
    let shrink = 0.3_f64.cos().powi(40);
    for (round, one) in [
        ("h q; cx q[0], q[1]; reset q;", 0.0),
        ("h q[0]; c = measure q[0];", 0.5),
        ("ry(0.3) q[0]; cx q[0], q[1]; reset q[1];", (1.0 - shrink) / 2.0),
        ("ry(0.3) q[1]; cx q[1], q[0]; reset q[1];", (1.0 - shrink) / 2.0),
    ] {
        let program = format!("qubit[2] q; bit c; for i in [1:40] {{ {round} }} c = measure q[0];");
        let odds = chances(&exact(&program)["odds"]);
        assert!((odds.get("1").unwrap_or(&0.0) - one).abs() < 1e-12, "{round}: {odds:?}");
    }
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

#[test]
fn a_long_run_of_gates_on_some_of_the_qubits_keeps_its_state() {
    // 20,001 turns of π/4 come to one.
    let folder = Folder::new();
    let turns = "for int i in [0:20000] { cx q[1], q[3]; ry(pi/4) q[3]; cx q[1], q[3]; }";
    folder.write("long.qasm", format!("include \"stdgates.inc\"; qubit[5] q; bit[2] c; x q[1]; c[0] = measure q[1]; {turns} c[1] = measure q[3];"));
    let odds = chances(&folder.json("run long.qasm --exact")["odds"]);
    let turned = (std::f64::consts::PI / 8.0).sin().powi(2);
    assert_close(&odds, &[("01".into(), 1.0 - turned), ("11".into(), turned)].into(), "");
}
