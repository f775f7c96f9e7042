//! What `circuit` prints, checked by OpenQASM readers that we did not write.

use std::collections::BTreeSet;

use ketboard::{Device, Mode, qasm};
use serde_json::json;

use crate::common::*;

fn openqasm_accepts(program: &str) -> bool {
    let mut cache = openqasm::SourceCache::new();
    let policy = openqasm::parser::FilePolicy::filesystem();
    let mut parser = openqasm::Parser::new(&mut cache).with_file_policy(policy);
    parser.parse_source::<&str>(program.to_owned(), None);
    parser.done().is_ok_and(|program| program.type_check().is_ok())
}

fn oq3_semantics_accepts(program: &str) -> bool {
    !oq3_semantics::syntax_to_semantics::parse_source_string(program, None, None::<&[&str]>)
        .any_errors()
}

#[test]
fn both_crates_accept_our_programs() {
    assert!(!openqasm_accepts("OPENQASM 2.0; qreg q[1]; split q[0];"));
    assert!(!oq3_semantics_accepts("OPENQASM 3.0; qubit[1] q; split q[0];"));
    let devices: Vec<_> = Device::built_in_names().map(Device::built_in).chain([None]).collect();
    for (index, case) in fixture_lines("clusters.jsonl").iter().enumerate() {
        let mode = [Mode::Literal, Mode::Faithful, Mode::Compact][index % 3];
        let game = checkers("", &strings(&case["moves"]).join(" ")).with_mode(mode);
        for readout in game.circuits(devices[index % devices.len()].as_deref()).unwrap() {
            let [two, three] = [qasm::Version::Two, qasm::Version::Three]
                .map(|version| qasm::write(readout.circuit(), version).unwrap());
            assert!(openqasm_accepts(&two), "{two}");
            assert!(oq3_semantics_accepts(&three), "{three}");
        }
    }
}

#[test]
fn a_literal_program_names_its_squares_and_moves() {
    let circuits = json("circuit checkers c3^b4d4 --mode literal");
    let circuit = &circuits["circuits"][0];
    assert_eq!(
        (&circuit["outcomes"], &circuit["odds"]),
        (&json!({"010": "b4", "100": "d4"}), &json!({"b4": 0.5, "d4": 0.5}))
    );
    let program = circuit["qasm"].as_str().unwrap();
    assert!(program.contains("// q[0]: c3\n// q[1]: b4\n// q[2]: d4\n"), "{program}");
    assert!(
        program.contains("// 1. c3^b4d4\ntdg q[0];\nswap q[0], q[2];\nsqrt_iswap q[1], q[2];\n"),
        "{program}"
    );
}

#[test]
fn a_position_has_a_circuit_for_each_cluster_and_for_a_fresh_merge() {
    let count = |moves: &str| {
        json(&format!("circuit checkers {moves}"))["circuits"].as_array().unwrap().len()
    };
    assert_eq!(
        ["", "c3^b4d4 f6^e5g5", "c3^b4d4 h6-g5 b4d4^c5", "c3^b4d4 h6-g5 b4d4^c5 d6xb4"].map(count),
        [0, 2, 1, 0]
    );
}

#[test]
fn several_circuits_print_as_one_program() {
    let folder = Folder::new();
    for flags in ["--format qasm2", "--format qasm3 --mode compact", "--device iqm_garnet"] {
        folder.write("both.qasm", text(&format!("circuit checkers c3^b4d4 f6^e5g5 {flags}")));
        let odds = chances(&folder.json("run both.qasm --exact")["odds"]);
        assert!(
            odds.len() == 4 && odds.values().all(|chance| (chance - 0.25).abs() < 1e-12),
            "{flags}: {odds:?}"
        );
    }
}

#[test]
fn a_history_on_more_than_64_qubits_runs() {
    // One part of a king walks the board to and fro while the enemy waits in a corner.
    let mut game = checkers("size=16 draw=0 fen=W:WKb2:BKp16", "b2^a1c3").with_mode(Mode::Literal);
    let mut path = vec!["b2".to_owned(), "a1".to_owned(), "c3".to_owned()];
    while BTreeSet::from_iter(&path).len() < 73 {
        game.play(&game.legal()[0].replace("o15-n14", "o15-p16")).unwrap();
        let here = format!("{}-", path.last().unwrap());
        let onward =
            game.legal().into_iter().filter_map(|text| Some(text.strip_prefix(&here)?.to_owned()));
        let low = onward.filter(|square| square[1..].parse::<u8>().unwrap() < 13);
        path.push(low.min_by_key(|square| path.iter().rposition(|seen| seen == square)).unwrap());
        game.play(&(here + path.last().unwrap())).unwrap();
    }
    let readout = &game.circuits(None).unwrap()[0];
    assert_eq!(readout.circuit().qubits.len(), 73);
    assert_gives_its_odds(readout, "");
    let error = game.circuits(Device::built_in("iqm_garnet").as_deref()).unwrap_err().to_string();
    assert!(error.contains("needs 73 qubits") && error.contains("compact mode"), "{error}");
    let moves = game.moves().join(" ");
    let position = format!("checkers -o size=16 -o draw=0 -o fen=W:WKb2:BKp16 {moves}");
    let words = format!("circuit {position} --mode literal --device iqm_garnet");
    Folder::new().refuses(&words, "--mode compact");
}

#[test]
fn one_move_shows_its_gates_and_matrix() {
    let shown = json("circuit checkers c3^b4d4 f6-e5 d4xf6@b4 --move 1");
    assert_eq!(shown["qubits"], json!(["c3", "b4", "d4"]));
    for (row, im) in [(0b010, 0.5), (0b100, -0.5)] {
        assert_close(
            &chances(&shown["matrix"][row][0b001]),
            &chances(&json!({"re": 0.5, "im": im})),
            "",
        );
    }
    assert!(text("circuit checkers c3-d4 --move 1").contains("adds no gates"));
}

#[test]
fn drawings_name_squares_and_moves() {
    let drawn = |format: &str| {
        text(&format!("circuit checkers c3^b4d4 h6-g5 b4d4^c5 --mode literal --format {format}"))
    };
    assert!(drawn("text").contains("3. b4d4^c5") && drawn("text").contains("┤M→bit 3├"));
    assert!(drawn("svg").starts_with("<svg") && drawn("svg").contains(">3. b4d4^c5</text>"));
    assert!(drawn("latex").contains(r"\lstick{b4}") && drawn("latex").contains(r"3. b4d4\^{}c5"));
    assert_eq!(text("show checkers c3^b4d4 --format svg").matches(">50%</text>").count(), 2);
}
