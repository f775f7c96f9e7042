//! Saved games and move text.

use serde_json::{Value, json};

use crate::common::*;

const RANDOM: &str = "--white random --black random";

fn parsed(text: String) -> Value {
    serde_json::from_str(&text).unwrap()
}

#[test]
fn a_seed_repeats_a_game_and_its_record_replays() {
    let folder = Folder::new();
    let played = folder.json(&format!("play checkers {RANDOM} --seed 1 --save game.json"));
    assert_ne!(played["status"], "ongoing");
    assert_eq!(played, json(&format!("play checkers {RANDOM} --seed 1")));
    assert_ne!(played["moves"], json(&format!("play checkers {RANDOM} --seed 2"))["moves"]);

    let record = parsed(folder.read("game.json"));
    let shown = folder.json("show --file game.json");
    assert_eq!(
        (&record["format"], &record["backend"], &record["agents"]["white"]),
        (&json!(1), &json!("sim"), &json!("random"))
    );
    assert_eq!(
        record["measurements"].as_array().unwrap().len(),
        played["moves"].to_string().matches('@').count()
    );
    assert!(shown.as_object().unwrap().iter().all(|(field, value)| played[field] == *value));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1, "no temporary file is left");
}

#[test]
fn a_resumed_game_goes_on_as_an_unbroken_one() {
    let whole = json(&format!("play checkers {RANDOM} --seed 3"));
    let folder = Folder::new();
    let record = json!({"format": 1, "game": "checkers", "options": {"level": 3}, "moves": strings(&whole["moves"])[..20], "note": "mine"});
    folder.write("game.json", record.to_string());
    assert_eq!(
        folder.json(&format!("play --file game.json {RANDOM} --seed 3"))["moves"],
        whole["moves"]
    );
    let saved = parsed(folder.read("game.json"));
    assert_eq!((&saved["moves"], &saved["note"]), (&whole["moves"], &json!("mine")));
}

#[test]
fn only_play_finishes_a_pending_measurement() {
    let folder = Folder::new();
    let record = json!({
        "format": 1, "game": "checkers", "moves": ["c3^b4d4", "f6^e5g5"], "backend": "retired:machine",
        "agents": {"white": "human", "black": "human"}, "pending": {"move": "d4xf6", "outcomes": ["d4"], "key": "k"},
    });
    folder.write("game.json", record.to_string());
    let shown = folder.json("show --file game.json");
    assert_eq!(
        (&shown["pending"]["move"], &shown["squares"]["b4"], &shown["turn"]),
        (&json!("d4xf6"), &json!(0.5), &json!("white"))
    );
    folder.refuses("play --file game.json", "no backend `retired:machine`");
    assert_eq!(parsed(folder.read("game.json")), record);

    let played = folder.json("play --file game.json --backend sim");
    assert!(["d4xf6@d4@e5", "d4xf6@d4@g5"].contains(&played["moves"][2].as_str().unwrap()));
    assert_eq!(parsed(folder.read("game.json")).get("pending"), None);
}

#[test]
fn the_library_does_not_decide_a_paid_move_on_the_simulator_unasked() {
    let waiting_at = |backend: &str| {
        let record = json!({
            "format": 1, "game": "checkers", "moves": ["c3^b4d4", "f6-e5"], "backend": backend,
            "pending": {"move": "d4xf6", "key": "k"},
        });
        ketboard::Session::read(&record.to_string()).unwrap()
    };
    let mut game = waiting_at("ibm:ibm_fez");
    for error in [game.copy().resume(), game.resume()].map(Result::unwrap_err) {
        assert!(error.to_string().contains("waits for a job on `ibm:ibm_fez`"), "{error}");
    }
    let saved = parsed(game.record().unwrap());
    assert_eq!((&saved["backend"], &saved["pending"]["key"]), (&json!("ibm:ibm_fez"), &json!("k")));

    let sim = ketboard::open_backend("sim", &Default::default()).unwrap();
    for mut game in [game.with_backend(sim), waiting_at("sim")] {
        game.resume().unwrap();
        assert_eq!(game.moves().len(), 3);
    }
}

#[test]
fn move_text_reads_the_same_however_it_was_kept() {
    let want = json("show checkers c3^b4d4 f6^e5g5 d4xf6@d4@g5 g5-h4");
    let noted = "[Event \"Café\"]\r\n\r\n1. C3^D4B4 {a split} F6^E5G5,\r\n\r\n2. D4xF6@D4@G5 ; lost\r\n2... g5-h4!? *\r\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{noted}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let numbered = "{\"Quoted\" comment first} 1. 11^15/16 22^17/18 2. 15x22@15@17 17-13 1/2-1/2";
    for content in [noted.into(), format!("\u{feff}{noted}").into_bytes(), utf16, numbered.into()] {
        assert_eq!(
            Folder::new().write("moves.txt", content).json("show checkers --file moves.txt"),
            want
        );
    }
}

#[test]
fn a_real_pdn_game_replays_at_level_0() {
    let folder = Folder::new();
    let game = fixture("manchester-1841.pdn");
    let shown = folder.write("game.pdn", &game).json("show checkers -o level=0 --file game.pdn");
    let moves = strings(&shown["moves"]);
    assert_eq!((moves.len(), moves[0].as_str(), moves[45].as_str()), (46, "c3-d4", "e3xg1"));
    assert_eq!(shown["pieces"]["g1"], "B");
    folder.write("short.pdn", game.replace("26x17x10x1", "26x1"));
    assert_eq!(folder.json("show checkers -o level=0 --file short.pdn"), shown);
}

#[test]
fn a_pdn_setup_has_black_moving_first() {
    let shown = Folder::new()
        .write("study.pdn", "[FEN \"B:W18,K32:B1-3,15.\"] 1. 15x22")
        .json("show checkers --file study.pdn");
    assert_eq!(shown["pieces"], json!({"c1": "w", "e1": "w", "g1": "w", "f6": "w", "b8": "B"}));
}

#[test]
fn move_text_is_never_saved_over() {
    let folder = Folder::new();
    folder.write("moves.txt", "c3-d4").json(&format!("play checkers --file moves.txt {RANDOM}"));
    folder.refuses(
        &format!("play checkers --file moves.txt --save ./moves.txt {RANDOM}"),
        "holds move text",
    );
    assert_eq!(folder.read("moves.txt"), "c3-d4");
}

#[test]
fn another_game_is_copied_aside_before_it_is_saved_over() {
    let folder = Folder::new();
    folder.json(&format!("play checkers {RANDOM} --save game.json"));
    let first = folder.read("game.json");
    folder.json("play checkers --save game.json");
    assert_eq!(
        (folder.read("game.json.1.bak"), &parsed(folder.read("game.json"))["moves"]),
        (first, &json!([]))
    );
    folder.write("notes.txt", "mine").refuses("play checkers --save notes.txt", "not a saved game");
}

#[test]
fn a_trace_has_a_line_before_the_first_move_and_after_each() {
    let lines: Vec<Value> = text("show checkers c3^b4d4 f6-e5 d4xf6@b4 --trace --json")
        .lines()
        .map(|line| parsed(line.into()))
        .collect();
    assert_eq!(
        lines.iter().map(|line| line["squares"]["b4"].as_f64()).collect::<Vec<_>>(),
        [None, Some(0.5), Some(0.5), Some(1.0)]
    );
}

#[test]
fn a_huge_count_of_rejected_shots_stays_huge() {
    let record = json!({
        "format": 1, "game": "checkers", "moves": ["c3^b4d4", "f6-e5"],
        "measurements": [{"move": 1, "outcome": "b4", "rejected": u64::MAX}],
        "pending": {"move": "d4xf6", "rejected": u64::MAX},
    });
    // The first line is no outcome, so it is rejected too.
    for typed in ["00\n01\n", "00\n"] {
        let folder = Folder::new();
        folder.write("game.json", record.to_string());
        let ran = folder.typing("play --file game.json --backend manual --black human", typed);
        assert!(!ran.err.contains("panicked"), "{}", ran.err);
        let saved = parsed(folder.read("game.json"));
        let counted = saved["measurements"].get(1).unwrap_or(&saved["pending"]);
        assert_eq!(counted["rejected"], u64::MAX);
    }
}
