//! Files as the first release stored them. Every later one must open them whole, so they are never
//! written again. The journal's test is in `tests/python/test_paying_once.py`.

use serde_json::{Value, json};

use crate::{common::*, http::Server};

fn stored(name: &str) -> String {
    fixture(&format!("format-1/{name}"))
}

fn folder_with(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, stored(name));
    folder
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_record_of_each_game_replays_and_loses_nothing() {
    for expected in fixture_lines("format-1/positions.jsonl") {
        let name = format!("{}.json", expected["game"].as_str().unwrap());
        let shown = folder_with(&name).json(&format!("show --file {name}"));
        assert_close(&chances(&shown["squares"]), &chances(&expected["squares"]), &name);
        assert_eq!(shown["turn"], expected["turn"], "{name}");
        assert_eq!(json!(strings(&shown["legal"]).len()), expected["legal"], "{name}");
        let again = parsed(&ketboard::Session::read(&stored(&name)).unwrap().record().unwrap());
        for field in ["game", "options", "moves", "measurements", "mode"] {
            assert_eq!(again[field], parsed(&stored(&name))[field], "{name}: {field}");
        }
    }
}

#[test]
fn a_run_opens() {
    let report = folder_with("run.json").json("experiment --load run.json");
    let cell = &report["cells"][1];
    assert_eq!((&cell["games"], &cell["ranges"]), (&json!(10), &json!([[5, 15]])));
}

#[test]
fn a_comparison_opens() {
    let report = folder_with("comparison.json").json("compare --load comparison.json");
    let backend = &report["backends"][0];
    assert_eq!((&backend["backend"], &backend["shots"]), (&json!("sim"), &json!(20)));
    assert!((backend["tvd"].as_f64().unwrap() - 0.05).abs() < 1e-12);
}

#[test]
fn what_was_stored_of_a_noisy_simulator_keeps_its_model() {
    let mut run = parsed(&stored("run.json"));
    run["plan"]["backend"] = json!("noisy:ibm_fez,scale=2");
    let report =
        Folder::new().write("run.json", run.to_string()).json("experiment --load run.json");
    assert_eq!(report["outcomes"], "noisy:ibm_fez,readout=symmetric,idle=off,scale=2");
    assert_eq!(report["cells"][0]["mean_measurements"], Value::Null);

    // The first release stored no `model`, and held a device against Aer's.
    let folder = Folder::new();
    let aer = "noisy:iqm_garnet,readout=symmetric,idle=off";
    let first = folder.json(&format!("compare checkers c3^b4d4 --backend {aer} --save s.json"));
    let mut study = parsed(&folder.read("s.json"));
    study["runs"][0].as_object_mut().unwrap().remove("model");
    study["runs"][0]["noise"] = Value::Null;
    let again = folder.write("s.json", study.to_string()).json("compare --load s.json");
    let budget = "/backends/0/circuits/0/budget";
    assert_eq!(again.pointer(budget), first.pointer(budget));
    assert_ne!(
        json("compare checkers c3^b4d4 --backend noisy:iqm_garnet").pointer(budget),
        first.pointer(budget)
    );
}

#[test]
fn a_device_opens() {
    let shown = folder_with("device.json").json("devices device.json");
    for (field, value) in parsed(&stored("device.json")).as_object().unwrap() {
        assert_eq!(shown[field], *value, "{field}");
    }
}

#[test]
fn answers_are_graded() {
    let graded = folder_with("answers.json").json("check split answers.json");
    assert_eq!(
        (&graded["files"][0]["passed"], &graded["files"][0]["total"]),
        (&json!(4), &json!(4))
    );
}

#[test]
fn a_servers_links_still_work() {
    let folder = Folder::new();
    let id = "0123456789ab";
    std::fs::create_dir_all(folder.path("home/served")).unwrap();
    folder.write(&format!("home/served/{id}.json"), stored("checkers.json"));
    folder.write(&format!("home/served/{id}.seats"), stored("game.seats"));
    let server = Server::start(&folder.path("home"), "");
    let state = server.client().ask(&format!("games/{id}{}", "1".repeat(32)), Value::Null);
    assert_eq!(state["view"]["moves"], parsed(&stored("checkers.json"))["moves"]);
    assert_eq!(state["watch"], format!("{id}{}", "3".repeat(32)));
}
