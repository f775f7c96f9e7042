//! The JSON Lines service.

use serde_json::{Value, json};

use crate::common::*;

fn answers(lines: &[String]) -> Vec<Value> {
    let ran = Folder::new().typing("engine --seed 1", &lines.join("\r\n"));
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_game_is_set_up_asked_about_played_and_undone() {
    let requests = [
        json!({"command": "new", "game": "checkers", "options": {"level": 1}, "moves": ["c3^b4d4", "f6^e5g5"], "id": "a"}),
        json!({"command": "legal"}),
        json!({"command": "outcomes", "move": "D4xF6"}),
        json!({"command": "circuit", "next": "d4xf6", "device": "ibm_fez"}),
        json!({"command": "play", "move": "d4xf6@d4@g5"}),
        json!({"command": "undo"}),
        json!({"command": "hint", "agent": "mcts:10"}),
        json!({"command": "play", "move": "d4xf6"}),
        json!({"command": "record"}),
        json!({"command": "quit"}),
        json!({"command": "show"}),
    ];
    let all = answers(&requests.map(|request| request.to_string()));
    let [new, legal, outcomes, circuit, played, undone, hint, measured, record, _] = &all[..]
    else {
        panic!("{all:?}")
    };
    assert!(all.iter().all(|answer| answer["ok"] == true) && new["id"] == "a");
    assert_eq!((&legal["legal"], &hint["move"]), (&json!(["d4xf6"]), &json!("d4xf6")));
    let ways = json!([["d4xf6@b4", 0.5], ["d4xf6@d4@e5", 0.25], ["d4xf6@d4@g5", 0.25]]);
    assert_eq!(
        outcomes["outcomes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|way| json!([way["move"], way["chance"]]))
            .collect::<Value>(),
        ways
    );
    assert_eq!(
        circuit["circuits"],
        json("circuit checkers -o level=1 c3^b4d4 f6^e5g5 --next d4xf6 --device ibm_fez")["circuits"]
    );
    assert_eq!((&played["turn"], &undone["squares"]), (&json!("black"), &new["squares"]));
    assert_eq!(
        (&record["record"]["moves"], &record["record"]["measurements"][0]["backend"]),
        (&measured["moves"], &json!("sim"))
    );
}

#[test]
fn a_bad_line_gets_an_error_and_changes_nothing() {
    let new = r#"{"command": "new", "game": "checkers", "moves": ["c3-d4"]}"#;
    let bad = [
        ("not JSON", "not a valid request"),
        (r#"["undo"]"#, "must be an object"),
        (r#"{"command": "circuit", "device": "/dev/stdin"}"#, "ordinary file"),
        (r#"{"command": "outcomes", "move": "b6-a5@a5"}"#, "without its outcomes"),
        (&"[".repeat(5000), "not a valid request"),
        (&"x".repeat(3 << 20), "limit of 1 MiB"),
        (r#"{"command": "fly"}"#, "unknown variant `fly`"),
        (r#"{"command": "play"}"#, "missing field `move`"),
        (r#"{"command": "show", "extra": 1}"#, "unknown field"),
        (r#"{"command": "play", "move": "a1-h8"}"#, "cannot play"),
        (r#"{"command": "outcomes", "move": ""}"#, "cannot play"),
        (r#"{"command": "hint", "agent": "cmd:true"}"#, "built-in"),
        (r#"{"command": "new", "game": "checkers", "options": {"size": 99}}"#, "from 4 to 16"),
        (r#"{"command": "new", "game": "checkers", "moves": ["a3-b4", "a1-a2"]}"#, "cannot play"),
    ];
    let show = r#"{"command": "show"}"#;
    let lines = [show, "", new].into_iter().chain(bad.map(|(line, _)| line)).chain([show]);
    let all = answers(&lines.map(String::from).collect::<Vec<_>>());
    for (answer, cause) in [(&all[0], "no game yet")]
        .into_iter()
        .chain(all[2..].iter().zip(bad.map(|(_, cause)| cause)))
    {
        assert!(
            answer["ok"] == false && answer["error"].as_str().unwrap().contains(cause),
            "{answer}"
        );
    }
    assert_eq!((all.len(), all.last()), (bad.len() + 3, Some(&all[1])));
}

#[test]
fn a_circuit_is_compiled_for_the_backends_device() {
    let requests = [
        json!({"command": "new", "game": "checkers", "moves": ["c3^b4d4"]}),
        json!({"command": "circuit"}),
        json!({"command": "circuit", "device": "ibm_fez"}),
    ];
    let typed = requests.map(|request| request.to_string()).join("\n");
    let ran = Folder::new().typing("engine --backend noisy:iqm_garnet", &typed);
    let all: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let compiled_for = |device| json(&format!("circuit checkers c3^b4d4 --device {device}"));
    assert_eq!(all[1]["circuits"], compiled_for("iqm_garnet")["circuits"]);
    assert_eq!(all[2]["circuits"], compiled_for("ibm_fez")["circuits"]);
}
