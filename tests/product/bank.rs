//! Banks of shots, filled here from simulators.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{common::*, http::Server};

const CAPTURE: &str = "play checkers c3^b4d4 f6-e5 d4xf6 --black human";

fn left(folder: &Folder) -> u64 {
    folder.json("bank")["banks"][0]["left"].as_u64().unwrap()
}

#[test]
fn slow_a_default_bank_finishes_its_games_and_uses_only_the_shots_that_it_must() {
    let folder = Folder::new();
    let filled = folder.json("bank fill checkers --backend noisy:ibm_fez --seed 1");
    assert!(number(&filled["whole_games"]) >= 0.95, "{filled}");
    let mut measurements = Vec::new();
    let mut finished = 0;
    for seed in 0..40 {
        let words = format!(
            "play checkers --white random --black random --seed {seed} --backend bank:noisy:ibm_fez --fallback sim"
        );
        let own = folder.json(&words)["measurements"].as_array().unwrap().clone();
        finished += usize::from(own.iter().all(|measured| measured["backend"] != "sim"));
        measurements.extend(own.into_iter().filter(|measured| measured["backend"] != "sim"));
    }
    assert!(
        finished >= 36 && measurements.iter().all(|measured| measured["origin"] == "simulated")
    );
    let later =
        Vec::from_iter(measurements.iter().filter(|measured| measured["later_cut"] == true));
    let own_share = 1.0 - later.len() as f64 / measurements.len() as f64;
    assert!((own_share - number(&filled["own_circuits"])).abs() < 0.06, "{own_share}");
    assert!(later.iter().all(|measured| measured["moves_run"] == json!([])));
    let used: f64 = measurements.iter().map(|measured| 1.0 + number(&measured["rejected"])).sum();
    assert_eq!(left(&folder), filled["left"].as_u64().unwrap() - used as u64);
}

#[test]
fn slow_a_substitute_is_named_and_has_the_measurements_own_odds() {
    let folder = Folder::new();
    folder.text("bank fill checkers --backend sim --circuits 4 --shots 4000 --seed 1");
    let start = "play checkers -o fen=W:Wc1:BKh8,a7 --black human c1^b2d2 h8-g7 d2^c3e3 g7-f6";
    // The first has the commonest odds after an even split, and the second has rare ones.
    for (moves, bits) in [("c3-d4 f6-e5 d4xf6", 3), ("c3^b4d4 f6-g5 b4^a5c5 g5-f4 e3xg5", 8)] {
        let said = folder
            .text(&format!("{start} {moves} --backend bank:sim --shots 3000 --save game.json"));
        assert!(said.contains("a later cut with the same odds"), "{said}");
        let measured = &folder.json("review game.json")["measurements"][0];
        assert_eq!(measured["bitstring"].as_str().unwrap().len(), bits);
        for (outcome, chance) in chances(&measured["odds"]) {
            assert!((number(&measured["measured"][&outcome]) - chance).abs() < 0.03, "{measured}");
        }
    }
}

#[test]
fn a_bank_is_filled_for_a_position_or_for_the_scenarios() {
    let folder = Folder::new();
    let position = "checkers c3^b4d4 f6-e5";
    folder.text(&format!("bank fill {position} --backend noisy:iqm_garnet --games 10 --shots 100"));
    let bank = "--backend bank:noisy:iqm_garnet";
    assert_eq!(
        folder.json(&format!("compare {position} {bank} --shots 900"))["backends"][0]["shots"],
        900
    );
    folder.text("bank fill --scenarios --backend noisy:iqm_garnet");
    for game in [
        "checkers c3^b4d4 f6-e5 d4xf6",
        "checkers -o fen=W:Wc3,e1,g3:Ba5,h8 c3^b4d4 a5xc3 e1-d2 c3xe1",
    ] {
        let measured =
            &folder.json(&format!("play {game} --black human {bank}"))["measurements"][0];
        assert!(
            measured["backend"] == "bank:noisy:iqm_garnet" && measured["later_cut"].is_null(),
            "{game}"
        );
    }
    folder.refuses(&format!("play checkers {bank} --verify"), "a bank has no shots of merges");
    folder.refuses("bank fill --lesson merge --backend sim", "has no experiment");
}

#[test]
fn a_bank_is_filled_for_a_lesson() {
    let folder = Folder::new();
    folder.text("bank fill --lesson bell-test --backend noisy:ibm_fez --games 2");
    let server = Server::start(&folder.path("home"), "--backend bank:noisy:ibm_fez");
    let before = left(&folder);
    let mut client = server.client();
    let mut task = client
        .ask("lessons/bell-test/1/3/run", json!({"backend": "bank:noisy:ibm_fez", "controls": {}}));
    while task["result"].is_null() {
        task = client.ask(&format!("tasks/{}", task["id"].as_str().unwrap()), Value::Null);
    }
    assert!(task["result"]["backend"] == "bank:noisy:ibm_fez" && left(&folder) < before);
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
