//! The shots that a record keeps, `play --verify` and `review`.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use ketboard::{
    Backend, Collecting, Report, Session, Terms, open_backend, review::Review, sim::Simulator,
};
use serde_json::{Value, json};

use crate::{
    common::*,
    comparing::MISREADER,
    stand_ins::{Dephasing, Queued},
};

/// A perfect merge, and then a pawn that looks for a split knight.
const SHORT: &str = "split-chess b1^a3c3 h7h6 a3c3^b5 h6h5 g1^f3h3 g7g6 f2f3";

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn reviewed(name: &str, backend: Box<dyn Backend>, seed: u64, shots: usize) -> Value {
    let option = if name == "checkers" { ("rows", 1) } else { ("terms", 16) };
    let mut game = Session::new(name, [option]).unwrap().with_backend(backend);
    game.collect(Collecting { shots: Some(shots), verify: true }).unwrap();
    let mut game = play_out(game, seed, 40, |game| game);
    game.verify_merges().unwrap();
    let elsewhere = Session::read(&game.record().unwrap()).unwrap();
    let review = Review::of(&elsewhere).unwrap().json().unwrap();
    let merges = game.moves().iter().filter(|text| text.find('^') == Some(4)).count();
    assert_eq!(list(&review["merges"]).len(), merges);
    review
}

#[test]
fn slow_every_merge_arrives_as_the_rules_say_and_as_a_coin_would_if_dephased() {
    let noiseless = || open_backend("noisy:iqm_garnet,scale=0", &Terms::default()).unwrap();
    let mut tested = 0;
    for name in ["checkers", "split-chess"] {
        for seed in 0..6 {
            let backend = if seed % 2 == 0 { Box::new(Simulator) } else { noiseless() };
            let perfect = reviewed(name, backend, seed, 10_000);
            for merge in list(&perfect["merges"]) {
                assert!(
                    (number(&merge["measured"]) - number(&merge["exact"])).abs() < 0.025,
                    "{merge}"
                );
            }
            assert!(perfect["merge_test"].is_null() || perfect["merge_test"]["interferes"] == true);
            assert!(number(&perfect["changed"]) < 1e-9);

            let coins = reviewed(name, Box::new(Dephasing), seed, 10_000);
            assert_ne!(coins["merge_test"]["interferes"], true, "{}", coins["merge_test"]);
            // A later merge may get other odds from an earlier one that failed.
            if let Some(first) = list(&coins["merges"]).first() {
                assert!(
                    (number(&first["measured"]) - number(&first["classical"])).abs() < 0.025,
                    "{first}"
                );
            }
            tested +=
                usize::from(!coins["merge_test"].is_null() && !perfect["merge_test"].is_null());
        }
    }
    assert!(tested >= 8, "{tested}");
}

#[test]
fn a_merge_rides_in_the_next_job_or_in_one_last_job_and_decides_nothing() {
    let jobs = Arc::<AtomicUsize>::default();
    let mut game = Session::new("split-chess", [("", ""); 0])
        .unwrap()
        .with_backend(Box::new(Queued(jobs.clone())));
    game.collect(Collecting { shots: None, verify: true }).unwrap();
    let state =
        |game: &Session| (jobs.load(Ordering::SeqCst), game.as_record().evidence.merges.len());
    for text in SHORT.split(' ').skip(1) {
        assert_eq!(state(&game), (0, 0));
        game.play(text).unwrap();
    }
    assert_eq!(state(&game), (1, 1));
    for text in ["g8^f6h6", "a2a3", "f6h6^g4", "a3a4", "g4^e5e3", "a4a5", "e5e3^c4"] {
        game.play(text).unwrap();
    }
    let before = game.squares();
    for _ in 0..2 {
        game.verify_merges().unwrap();
        assert_eq!(state(&game), (2, 3));
    }
    assert_eq!(game.squares(), before);
    game.undo().unwrap();
    assert_eq!(state(&game), (2, 2));
}

#[test]
fn a_record_is_reviewed_with_nothing_else() {
    let home = Folder::new();
    home.write("chip.json", MISREADER);
    home.text(&format!("play {SHORT} --black human --backend noisy:chip.json --shots 2000 --verify --seed 1 --save game.json"));
    let record: Value = serde_json::from_str(&home.read("game.json")).unwrap();
    let kept = &record["measurements"][0]["circuit"];
    assert!(
        kept["qasm"].as_str().unwrap().contains("// 5. g1^f3h3")
            && kept["physical_qubits"][0].is_u64()
    );
    assert_eq!(record["evidence"]["calibrations"][0]["name"], "misreader");

    let away = Folder::new();
    let review = away
        .write("game.json", home.read("game.json"))
        .json("review game.json --out game.html --export data");
    let measured = &review["measurements"][0];
    assert_facts(
        measured,
        "move=7 shots=2000 odds.0=1/2 moves_run=1 origin=simulated",
        "the measurement",
    );
    let valid: f64 = chances(&measured["outcomes"]).values().sum();
    assert!((valid / 2000.0 + number(&measured["invalid"]) - 1.0).abs() < 1e-12);
    assert!((number(&measured["invalid"]) - 0.212).abs() < 0.03);
    assert_facts(&review["merges"][0], "move=3 exact=1 classical=1/2 shots=2000", "the merge");
    assert!((number(&review["merges"][0]["measured"]) - 0.8).abs() < 0.03);
    assert_eq!((&review["merge_test"]["interferes"], &review["lacks"]), (&json!(true), &json!([])));
    let page = away.read("game.html");
    assert!(
        page.matches("type=\"radio\"").count() == 7
            && page.contains("No shot in this review comes from a real")
    );
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
    assert!(away.read("data/counts.csv").contains(",failed merge,"));
}

/// One qubit is read perfectly, and the other loses a fifth of its ones. So an even split is 5 to 4.
#[test]
fn slow_the_chance_of_a_changed_game_is_that_of_the_bias_and_its_interval_covers_it() {
    let folder = Folder::new();
    folder.write(
        "chip.json",
        r#"{"format": 1, "name": "c", "gates": ["r", "cz"], "qubit_count": 2, "all_to_all": true,
        "qubits": [{"qubit": 0, "misread_0": 0, "misread_1": 0}, {"qubit": 1, "misread_0": 0, "misread_1": 0.2}]}"#,
    );
    folder.text("play split-chess b1^a3c3 g8^f6h6 c2c3 f7f6 --black human --backend noisy:chip.json --tolerance 1 --save game.json");
    let backends = "--backend noisy:chip.json ".repeat(100);
    let review =
        folder.json(&format!("review game.json {backends} --backend sim --shots 4000 --seed 1"));
    let truth = 1.0 - (1.0_f64 - 1.0 / 18.0).powi(2);
    assert!(
        (number(&review["changed"]) - truth).abs() < 1e-9 && review["changed_by_counts"].is_null()
    );
    let (sim, noisy) = list(&review["backends"]).split_last().unwrap();
    assert!(
        noisy.iter().filter(|own| covers(&own["changed_by_counts"]["interval"], truth)).count()
            >= 93
    );
    assert!(noisy.iter().all(|own| number(&own["changed_by_counts"]["interval"][0]) > 0.03));
    let is_covered = |own: &&Value| {
        let interval = &own["measurements"][0]["measured_interval"]["0"];
        covers(interval, 5.0 / 9.0) || covers(interval, 4.0 / 9.0)
    };
    assert!((90..100).contains(&noisy.iter().filter(is_covered).count()));
    assert!(sim["changed"] == 0.0 && covers(&sim["changed_by_counts"]["interval"], 0.0));
}

#[test]
fn a_record_of_the_first_release_is_reviewed_and_says_what_it_lacks() {
    let folder = Folder::new();
    for name in ["checkers", "split-chess", "paired-chess", "cloud-chess", "eigen-chess"] {
        let record = fixture(&format!("format-1/{name}.json"));
        let review = folder.write("old.json", &record).json("review old.json --out old.html");
        let moves = serde_json::from_str::<Value>(&record).unwrap()["moves"].to_string();
        let measurements = list(&review["measurements"]);
        assert_eq!(measurements.len(), moves.matches('@').count(), "{name}");
        assert!(measurements.iter().all(|own| own["shots"].is_null()));
        assert!(
            measurements.is_empty()
                || review["lacks"].to_string().contains("lacks the program and the counts"),
            "{name}"
        );
    }
}

#[test]
fn a_clouds_skipped_shots_are_not_taken_for_errors() {
    let mut game = Session::new("cloud-chess", [("", ""); 0])
        .unwrap()
        .with_backend(Box::new(Queued(Arc::default())));
    game.collect(Collecting { shots: Some(300), verify: false }).unwrap();
    let review = Review::of(&play_out(game, 1, 16, |game| game)).unwrap().json().unwrap();
    assert!(list(&review["measurements"]).iter().all(|own| own["invalid"] == 0.0));
    assert!(list(&review["measurements"]).iter().any(|own| number(&own["shots"]) < 300.0));
}

#[test]
fn hidden_chess_is_reviewed_only_once_it_is_over() {
    let folder = Folder::new();
    let game = "hidden-chess -o hyper=true --backend noisy:ibm_fez --shots 50 --seed 1";
    let ran = folder
        .typing(&format!("play {game} --black random --save open.json --json --explain"), "e2e4\n");
    assert!(ran.code == 0 && !(ran.out + &ran.err).contains("OPENQASM"));
    for flags in ["", "--backend sim", "--out open.html"] {
        folder.refuses(&format!("review open.json {flags}"), "hidden until it ends");
    }
}

#[test]
fn damaged_shots_are_refused_by_name_and_the_game_still_opens() {
    let folder = Folder::new();
    folder.text(&format!(
        "play {SHORT} --black human --backend noisy:iqm_garnet --verify --save game.json"
    ));
    let record: Value = serde_json::from_str(&folder.read("game.json")).unwrap();
    for (place, value, cause) in [
        (
            "/measurements/0/circuit/calibration",
            json!(7),
            "move 7: the saved shots are damaged: a calibration",
        ),
        ("/measurements/0/circuit/counts", json!({"1": 5}), "wrong width"),
        ("/measurements/0/circuit/counts", json!({"01": u64::MAX, "10": u64::MAX}), "too many"),
        ("/measurements/0/circuit/outcomes", json!({"01": "e9"}), "names no outcome"),
        ("/measurements/0/circuit/qasm", json!("qubit q;"), "does not fit"),
        (
            "/evidence/merges/0/circuit/qasm",
            json!("OPENQASM 9;"),
            "move 3: a stored program is damaged",
        ),
    ] {
        let mut bad = record.clone();
        *bad.pointer_mut(place).unwrap() = value;
        folder.write("bad.json", bad.to_string()).refuses("review bad.json", cause);
        folder.text("show --file bad.json");
    }
    folder.refuses("review game.json --out game.json", "already an input");
}
