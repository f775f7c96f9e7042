//! What `faithful` mode promises, and what devices get.

use ketboard::{
    Circuit, Device, Mode, Session,
    gates::{Applied, Instruction, Kind, Op},
};
use serde_json::json;

use crate::common::*;

const MERGE: &str = "c3^b4d4 h6-g5 b4d4^c5";

fn gates_on_fez(game: &Session) -> usize {
    game.circuits(Device::built_in("ibm_fez").as_deref())
        .unwrap()
        .iter()
        .map(|readout| readout.circuit().two_qubit_gates())
        .sum()
}

#[test]
fn the_40_positions_take_fewer_gates_than_hand_tuning_and_qiskit() {
    let mut total = 0;
    for case in fixture_lines("clusters.jsonl") {
        let gates = gates_on_fez(&checkers("", &strings(&case["moves"]).join(" ")));
        assert!(gates as u64 <= case["ibm_fez"]["tuned"].as_u64().unwrap(), "{gates} for {case}");
        total += gates;
    }
    assert!(total <= 279, "{total}");
}

#[test]
fn every_split_and_merge_adds_its_own_gates() {
    assert_eq!(["c3^b4d4", MERGE].map(|moves| gates_on_fez(&checkers("", moves))), [1, 3]);
    for rules in ["standard", "cheqqers"] {
        let mut game = checkers(&format!("size=16 rules={rules} fen=W:Wh2:BKa15"), "");
        let mut gates = 0;
        for (turn, text) in
            ["h2^g3i3", "g3^f4h4", "f4h4^g5", "g5^f6h6", "f6h6^g7", "g7^f8h8", "f8h8^g9"]
                .into_iter()
                .enumerate()
        {
            game.play(text).unwrap();
            assert!(gates_on_fez(&game) > gates, "{rules} {text}");
            gates = gates_on_fez(&game);
            game.play(["a15-b16", "b16-a15"][turn % 2]).unwrap();
        }
    }
}

/// The odds after turning the phase of one square's qubit at the fence.
fn odds_with_phase(circuit: &Circuit, qubit: usize, angle: f64) -> Vec<f64> {
    let mut circuit = circuit.clone();
    let fence = circuit
        .instructions
        .iter()
        .position(|instruction| matches!(instruction.op, Op::Fence(_)))
        .unwrap();
    circuit.instructions.insert(
        fence,
        Instruction { op: Applied::new(Kind::Rz.with(&[angle]), &[qubit]).into(), step: None },
    );
    ketboard::sim::odds(&circuit).unwrap().into_values().collect()
}

#[test]
fn a_compiled_merge_interferes_for_any_phase_that_arrives() {
    for device in Device::built_in_names().map(Device::built_in).chain([None]) {
        let readout = &checkers("", MERGE).circuits(device.as_deref()).unwrap()[0];
        for qubit in readout.circuit().active_qubits() {
            for angle in [0.4_f64, 1.7, 2.9] {
                let arrives = odds_with_phase(readout.circuit(), qubit, angle)[1];
                assert!(
                    (arrives - (angle / 2.0).cos().powi(2)).abs() < 1e-9,
                    "{arrives} at {angle}"
                );
            }
        }
    }
}

#[test]
fn each_uncertain_square_keeps_a_measured_qubit_of_its_own() {
    for case in fixture_lines("clusters.jsonl") {
        let game = checkers("", &strings(&case["moves"]).join(" "));
        let readouts = game.circuits(Device::built_in("ibm_fez").as_deref()).unwrap();
        let mut read = Vec::new();
        for circuit in readouts.iter().map(|readout| readout.circuit()) {
            for op in circuit.ops() {
                if let Op::Measure { qubit, bit } = op {
                    assert_eq!(circuit.qubits[*qubit], circuit.bits[*bit]);
                    read.push(circuit.bits[*bit].clone());
                }
            }
        }
        assert!(
            game.squares()
                .iter()
                .all(|(square, chance)| *chance > 1.0 - 1e-9 || read.contains(square)),
            "{case}"
        );
    }
}

#[test]
fn compact_mode_takes_the_fewest_qubits() {
    for case in fixture_lines("clusters.jsonl") {
        for readout in checkers("", &strings(&case["moves"]).join(" "))
            .with_mode(Mode::Compact)
            .circuits(None)
            .unwrap()
        {
            assert_eq!(
                readout.circuit().qubits.len() as f64,
                (readout.outcomes().len() as f64).log2().ceil().max(1.0)
            );
        }
    }
}

/// A line of five qubits whose best pair is 3-4. The pair 0-1 would be better, but 0 is dead.
const LINE: &str = r#"{
  "format": 1, "name": "line", "gates": ["rz", "sx", "x", "cx"], "qubit_count": 5,
  "every_qubit": {"gate_error": 0.001, "readout_error": 0.01}, "qubits": [{"qubit": 0, "gate_error": 1}],
  "every_coupling": {"error": 0.02},
  "couplings": [{"qubits": [0, 1], "error": 0}, {"qubits": [2, 1]}, {"qubits": [2, 3]}, {"qubits": [4, 3], "error": 0.005}]
}"#;

#[test]
fn a_circuit_goes_to_the_best_working_qubits_unless_pinned() {
    let folder = Folder::new();
    let placed = |flags: &str| {
        folder
            .write("line.json", LINE)
            .json(&format!("circuit checkers c3^b4d4 --device line.json {flags}"))["circuits"][0]
            .clone()
    };
    let best = placed("");
    let program = best["qasm"].as_str().unwrap();
    assert!(best["physical_qubits"] == json!([3, 4]) && program.contains("cx $4, $3;"), "{best}");
    let pulses =
        program.lines().filter(|line| line.starts_with("sx ") || line.starts_with("x ")).count();
    assert!(
        (best["error_free_chance"].as_f64().unwrap()
            - 0.995 * 0.99 * 0.99 * 0.999_f64.powi(pulses as i32))
        .abs()
            < 1e-12
    );
    assert_eq!(placed("--qubits 2,1")["physical_qubits"], json!([1, 2]));
    for (qubits, cause) in [
        ("0,1", "qubit 0 of line is broken"),
        ("1,9", "does not exist"),
        ("1,3", "connected"),
        ("1", "compact"),
        ("1,1", "twice"),
    ] {
        folder.refuses(
            &format!("circuit checkers c3^b4d4 --device line.json --qubits {qubits}"),
            cause,
        );
    }
}

#[test]
fn a_described_device_reads_back_as_a_device_file() {
    let listed = json("devices");
    let approximate: Vec<_> = listed["devices"]
        .as_array()
        .unwrap()
        .iter()
        .map(|device| device["approximate"].clone())
        .collect();
    assert_eq!(approximate, [false, false, true, true]);
    for device in Device::built_in_names().filter_map(Device::built_in) {
        assert_eq!(
            Device::from_json(&text(&format!("devices {} --json", device.name))).unwrap(),
            *device
        );
    }
    assert!(text("devices ibm_fez").contains("Broken: 27-28, 31-32"));
}

#[test]
fn a_bad_device_file_is_refused_with_its_cause() {
    for (from, to, cause) in [
        (r#""format": 1"#, r#""format": 2"#, "later ketboard"),
        (r#""cx"]"#, r#""iswap"]"#, "`gates` must be"),
        ("0.005", "5", "coupling 4-3: `error` must be from 0 to 1"),
        ("[2, 3]", "[2, 7]", "two different qubits below 5"),
        ("readout_error", "readout_eror", "line 3, column"),
        (r#""qubit_count": 5"#, r#""qubit_count": 5000000000"#, "`qubit_count` must be"),
        ("]\n}", "", "cut off"),
    ] {
        Folder::new()
            .write("line.json", LINE.replace(from, to))
            .refuses("devices line.json", cause);
    }
}
