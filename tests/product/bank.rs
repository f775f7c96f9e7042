//! Banks of shots, filled here from simulators.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::*;

const CAPTURE: &str = "play checkers c3^b4d4 f6-e5 d4xf6 --black human";

fn left(folder: &Folder) -> u64 {
    folder.json("bank")["banks"][0]["left"].as_u64().unwrap()
}

#[test]
fn slow_a_bank_covers_what_it_reports_and_uses_only_the_shots_that_it_must() {
    let folder = Folder::new();
    let filled = folder.json("bank fill checkers --backend noisy:ibm_fez --circuits 20 --seed 1");
    let mut banked = 0.0;
    let mut all = 0.0;
    let mut used = 0;
    for seed in 0..25 {
        let words = format!(
            "play checkers --white random --black random --seed {seed} --backend bank:noisy:ibm_fez --fallback sim"
        );
        for measured in folder.json(&words)["measurements"].as_array().unwrap() {
            all += 1.0;
            if measured["backend"] == "bank:noisy:ibm_fez" {
                banked += 1.0;
                used += 1 + measured["rejected"].as_u64().unwrap();
                assert_eq!(measured["origin"], "simulated");
            }
        }
    }
    assert!((banked / all - filled["coverage"].as_f64().unwrap()).abs() < 0.1, "{banked} of {all}");
    assert_eq!(left(&folder), filled["left"].as_u64().unwrap() - used);
}

#[test]
fn slow_shots_serve_the_same_circuit_on_other_squares_with_the_right_odds() {
    let folder = Folder::new();
    let backend = "noisy:ionq_forte,scale=0";
    folder.text(&format!("bank fill checkers --backend {backend} --shots 1200 --seed 1"));
    // Each is a piece that splits twice, so its three squares have unequal odds.
    for moves in ["c3^b4d4 h6-g5 b4^a5c5", "c3^b4d4 b6-a5 d4^c5e5", "g3-h4 d6^c5e5 c3-b4 e5^d4f4"] {
        let words = format!("compare checkers {moves} --backend bank:{backend} --shots 400");
        let report = &folder.json(&words)["backends"][0];
        assert!(report["invalid"] == 0.0 && report["tvd"].as_f64().unwrap() < 0.08, "{moves}");
    }
}

#[test]
fn slow_no_shot_is_used_twice_and_an_empty_bank_leaves_the_game_waiting() {
    let folder = Folder::new();
    folder.text(
        "bank fill checkers -o level=1 --backend sim --circuits 1 --games 1 --shots 1 --seed 1",
    );
    let shots = left(&folder);
    let words = format!("{CAPTURE} --backend bank:sim --seed 1 --save game.json");
    let outcomes: BTreeSet<String> =
        (0..shots).map(|_| folder.json(&words)["moves"][2].to_string()).collect();
    assert_eq!((outcomes.len(), left(&folder)), (2, 0));
    let ran = folder.typing(&words, "");
    assert!(
        ran.code == 1 && ran.err.contains("no valid shot left") && ran.err.contains("--fallback")
    );
    assert_eq!(
        folder.json("play --file game.json --fallback sim")["measurements"][0]["backend"],
        "sim"
    );
}

#[test]
fn slow_a_resume_gets_the_shot_that_its_measurement_was_given() {
    let folder = Folder::new();
    folder.text("bank fill checkers -o level=1 --backend sim --circuits 1");
    let record = json!({
        "format": 1, "game": "checkers", "moves": ["c3^b4d4", "f6-e5"], "backend": "bank:sim",
        "agents": {"black": "human"}, "pending": {"move": "d4xf6", "key": "k"},
    });
    let before = left(&folder);
    let resumed = |_| {
        folder.write("game.json", record.to_string()).json("play --file game.json")["moves"].clone()
    };
    let games: Vec<Value> = (0..6).map(resumed).collect();
    assert!(games.iter().all(|moves| *moves == games[0]) && left(&folder) == before - 1);
}

#[test]
fn a_bank_that_cannot_be_is_refused() {
    let folder = Folder::new();
    folder.refuses(&format!("{CAPTURE} --backend bank:ibm:ibm_fez"), "there is no bank");
    folder.refuses("bank fill checkers -o level=0 --backend sim", "measures nothing");
}
