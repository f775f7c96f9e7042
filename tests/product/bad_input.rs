//! Bad input gets exit code 2 and its cause, and changes no file.

use crate::common::*;

#[test]
fn bad_arguments_are_named() {
    let folder = Folder::new();
    for (words, cause) in [
        ("show chekers", "did you mean `checkers`?"),
        ("show", "name a game"),
        ("show checkers -o levle=2", "did you mean `level`?"),
        ("show checkers -o level", "KEY=VALUE"),
        ("show checkers -o level=4", "from 0 to 3"),
        ("show checkers -o size=6 -o rows=3", "from 1 to 2"),
        ("show checkers -o rules=cheqers", "did you mean `cheqqers`?"),
        ("show checkers -o fen=W:Wc3", "side to move and each side's pieces"),
        ("show checkers -o fen=W:Wc3:Bc3", "listed twice"),
        ("show checkers -o fen=é:é:ü", "bad fen"),
        ("show checkers c3-d4 f6-e5 a3-b4", "column 13: cannot play a3-b4: a jump is compulsory"),
        ("show checkers c3-d4@d4", "impossible"),
        ("show checkers é-ü", "not a move"),
        ("show checkers --backend sin", "did you mean `sim`?"),
        ("show checkers --file missing", "cannot read missing"),
        ("play checkers --white rnadom", "did you mean `random`?"),
        ("play checkers c3-c4 --save game.json", "light square"),
        ("circuit checkers --next c3-d4", "makes no measurement"),
        ("circuit checkers --mode fathful", "did you mean `faithful`?"),
        ("circuit checkers c3^b4d4 --device ibm_fes", "did you mean `ibm_fez`?"),
        ("circuit checkers c3^b4d4 --part 2", "no part 2"),
        ("circuit checkers c3^b4d4 --move 2", "no move 2"),
        ("run p.qasm --shots 0", "from 1 to the limit"),
        ("run p.qasm --shots 99999999999999999999", "from 1 to the limit"),
    ] {
        folder.refuses(words, cause);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn a_damaged_record_is_refused_and_left_alone() {
    let folder = Folder::new();
    folder.text("play checkers c3^b4d4 f6-e5 d4xf6@b4 --black human --save good.json");
    let good = folder.read("good.json");
    let cut_off =
        (1..good.len() - 2).step_by(23).map(|length| (good[..length].to_owned(), "cut off"));
    let edits = [
        (r#""format": 1"#, r#""format": 2, "moves": 7"#, "later ketboard"),
        ("d4xf6@b4", "d4xf6", "move 3: d4xf6 lacks the outcome"),
        ("f6-e5", "f6-f5", "move 2: cannot play"),
        (r#""level": "3""#, r#""level": []"#, "must be text or a number"),
        (r#""moves""#, r#""pending": {"move": "e5-d4"}, "moves""#, "pending move"),
        (r#""human""#, r#""cmd:rm""#, "name it again"),
    ];
    for (record, cause) in cut_off
        .chain(edits.map(|(from, to, cause)| (good.replace(from, to), cause)))
        .chain([(String::new(), "empty")])
    {
        folder.write("bad.json", &record).refuses("play --file bad.json", cause);
        assert_eq!(folder.read("bad.json"), record);
    }
    folder.refuses("play --file good.json -o level=2", "keeps its options");
    folder.refuses("play --file good.json e5-d4 a1-a2", "light square");
    assert_eq!(folder.read("good.json"), good);
}

#[test]
fn a_bad_program_is_pointed_at() {
    let folder = Folder::new();
    folder.write("secret.inc", "gate leaked a { x a; }");
    for (body, cause) in [
        ("cx q[0], q[0];", "line 3, column 1: the qubit q[0] is repeated"),
        ("gate g a, b { cx a, a; }", "the qubit a is repeated"),
        ("x q[2];", "index 2 is outside `q`"),
        ("rx(0/0) q[0];", "NaN, not a finite number"),
        ("rx(nan) q[0];", "not a finite number"),
        ("rx(1e999) q[0];", "not a finite number"),
        ("gate g(t) a { rx(ln(t)) a; } g(-1) q[0];", "NaN, not a finite number"),
        ("if (c == 1/0) x q;", "line 3, column 5: part of this condition is inf, not a finite"),
        ("switch (c + 0/0) { case 1 { x q; } }", "part of this condition is NaN, not a finite"),
        ("include \"secret.inc\"; leaked q[0];", "no file is read"),
        ("hh q[0];", "did you mean `ch`?"),
        ("cx q[0];", "takes 2 qubits here, not 1"),
        ("rx q[0];", "takes 1 angle here, not 0"),
        ("gate g a { g a; }", "cannot call itself"),
        ("opaque magic a; magic q[0];", "`magic` is opaque"),
        ("qubit[3] r; cx q, r;", "same size"),
        ("c[0] = measure q;", "cannot measure 2 qubits into 1 bit"),
        ("x $0;", "cannot use physical"),
        ("bit q;", "already declared"),
        ("while (c[0]) { x q; }", "`while` is not supported"),
        ("input float theta;", "unbound parameters"),
        ("int n = 0; if (c[0]) { n = 1; } x q[n];", "no value that is known here"),
        ("gate g a { reset a; } inv @ g q[0];", "cannot take a modifier"),
        ("extern f();", "`extern` is not supported"),
        ("def f(qubit a) { } f(q);", "takes 1 qubit, not 2"),
        ("def f(qubit a) { } f();", "`f` takes 1 argument"),
        ("def f() { } rx(f()) q;", "returns no value"),
        ("def f() { if (c[0]) return; x q; } f();", "jump that depends on a measurement"),
        ("break;", "no loop or subroutine"),
        ("c = \"101\";", "a string of 2 bits"),
        ("const int n = 1; n += 1;", "`n` is a constant"),
        ("#pragma braket unitary([[1, 1], [0, 1]]) q[0]", "not unitary"),
        ("#pragma braket unitary([[0, 1], [1, 0]]) q", "2 rows cannot act on 2 qubits"),
        ("#pragma braket noise bit_flip(0.1) q[0]", "noise` is not supported"),
        ("qubit r; pow(0.5) @ ccx q[0], q[1], r;", "fractional `pow`"),
        ("OPENQASM 3.0;", "a second program"),
        ("x q[0]", "cut off"),
        ("x q[0]; \0\u{1}", "binary"),
    ] {
        folder
            .write("p.qasm", format!("OPENQASM 3.0;\nqubit[2] q; bit[2] c;\n{body}"))
            .refuses("run p.qasm", cause);
    }
}

#[test]
fn no_cut_of_a_real_program_panics() {
    for name in ["branch-qiskit3", "cirq2", "device-qiskit3", "random0-qiskit2", "split-qiskit3"] {
        let program = fixture(&format!("qasm/{name}.qasm"));
        let whole = ketboard::qasm::read(&program).unwrap().ops().count();
        let mut most_read = 0;
        for length in 0..=program.len() {
            let last = program[..length]
                .lines()
                .map(str::trim)
                .rfind(|line| !line.is_empty() && !line.starts_with("//"));
            let ends_a_statement = last.is_some_and(|line| line.ends_with([';', '}']));
            match ketboard::qasm::read(&program[..length]) {
                Ok(circuit) => {
                    assert!(ends_a_statement, "{name} cut at {length}");
                    let read = circuit.ops().count();
                    assert!((most_read..=whole).contains(&read), "{name} cut at {length}");
                    most_read = read;
                }
                Err(error) => assert!(!error.message.is_empty()),
            }
        }
        assert_eq!(most_read, whole, "{name}");
    }
}

#[test]
fn slow_input_past_the_limits_is_refused() {
    let chain = |first: &str, link: &str, length: usize| {
        let gates = (1..=length).map(|n| {
            format!("gate g{n} a {{ {} }}\n", link.replace('#', &format!("g{} a;", n - 1)))
        });
        format!(
            "qubit[99] q; gate g0 a {{ {first} }}\n{} g{length} q[0];",
            gates.collect::<String>()
        )
    };
    let scrambler: String =
        (0..60).map(|n| format!("h q[{n}]; t q[{n}]; cx q[{n}], q[{}];", (n + 7) % 60)).collect();
    for (program, cause) in [
        (
            format!("qubit q; rx({}1{}) q;", "(".repeat(200_000), ")".repeat(200_000)),
            "limit of 200 levels",
        ),
        (format!("qubit q; rx({}1) q;", "-".repeat(200_000)), "limit of 200 levels"),
        (format!("qubit q; bit c; {}", "if (c) {".repeat(200_000)), "limit of 200 levels"),
        (
            format!("qubit q; gate g(t) a {{ rx(t{}) a; }}", "+t".repeat(200_000)),
            "limit of 1000 parts",
        ),
        (format!("qubit q; {} x q;", "inv @ ".repeat(200_000)), "limit of 200"),
        ("qreg q[5000000000];".into(), "limit is 10000"),
        (format!("bit[{}] c;", "9".repeat(41)), "limit is 10000"),
        ("x $5000000000;".into(), "limit is 10000"),
        (chain("x a;", "# #", 60), "limit of 2000000 gates"),
        (chain("", "# #", 60), "steps to expand"),
        (chain("x a;", "#", 5000), "limit of 200 levels"),
        ("def f() { f(); } f();".into(), "limit of 200 levels"),
        ("def f(int n) { if (n > 0) { f(n - 1); f(n - 1); } } f(60);".into(), "steps to expand"),
        ("while (true) { }".into(), "steps to expand"),
        ("qubit q; while (true) measure q;".into(), "limit is 10000"),
        ("qubit q; pow(1e18) @ x q;".into(), "limit of 2000000 gates"),
        ("qubit q; for i in [0:99999999999] { }".into(), "steps to expand"),
        (format!("qubit[60] q; {}", scrambler.repeat(3)), "limit of"),
        ("qubit[60] q; for n in [1:900] { for i in [0:17] { ry(1) q[i]; cx q[i], q[i + 1]; } } h q;".into(), "updates"),
        (" ".repeat(33 << 20), "limit of 32 MiB"),
    ] {
        Folder::new().write("p.qasm", program).refuses("run p.qasm", cause);
    }
    let coins = "qubit q; bit[40] c; for i in [0:39] { h q; c[i] = measure q; }";
    Folder::new().write("p.qasm", coins).refuses("run p.qasm --exact", "take shots instead");
}
