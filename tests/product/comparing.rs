//! `compare`, and whole games under noise.

use serde_json::{Value, json};

use crate::common::*;

const UNEVEN: &str = "checkers -o fen=W:Wc1:BKh8 c1^b2d2 h8-g7 d2^c3e3 g7-h8 b2-a3 h8-g7 a3c3^b4";

/// Perfect gates, and readout that is far worse for a 1 than for a 0.
pub const MISREADER: &str = r#"{"format": 1, "name": "misreader", "date": "today", "gates": ["r", "cz"], "qubit_count": 4,
    "all_to_all": true, "every_qubit": {"misread_0": 0.02, "misread_1": 0.2}}"#;

#[test]
fn the_figures_of_known_counts_are_those_worked_by_hand() {
    let folder = Folder::new();
    folder
        .write("a.json", r#"{"01": 300, "10": 600, "11": 100}"#)
        .write("b.json", r#"{"01": 500, "10": 500}"#);
    let report = folder.json("compare checkers c3^b4d4 --counts a.json --counts b.json --seed 1");
    let first = &report["backends"][0];
    let pair = &report["pairs"][0];
    let fidelity = (0.15_f64.sqrt() + 0.3_f64.sqrt()).powi(2);
    let chi_square = 2.0 * (100.0 * 100.0 / 400.0 + 50.0 * 50.0 / 550.0 + 50.0 * 50.0 / 50.0);
    for (got, want) in [
        (&first["invalid"], 0.1),
        (&first["tvd"], 0.2),
        (&first["tvd_filtered"], 1.0 / 6.0),
        (&first["hellinger_fidelity"], fidelity),
        (&pair["tvd"], 0.2),
        (&pair["chi_square"], chi_square),
    ] {
        assert!((number(got) - want).abs() < 1e-9, "{got}, not {want}");
    }
    // With two degrees of freedom the tail of χ² is exp(−x/2).
    assert!((number(&pair["p_value"]).ln() + chi_square / 2.0).abs() < 1e-6);
    // A fair coin is off by 1/√(2πn) on average.
    assert!(
        (number(&first["shot_noise"]) * (2000.0 * std::f64::consts::PI).sqrt() - 1.0).abs() < 0.15
    );
    assert_eq!(
        (&first["origin"], &first["shots"], &first["tvd_corrected"]),
        (&json!("imported"), &json!(1000), &json!(null))
    );
    assert_eq!(first["circuits"][0]["counts"], json!({"01": 300, "10": 600, "11": 100}));
}

#[test]
fn with_no_valid_shot_there_is_no_filtered_figure() {
    let folder = Folder::new();
    let report = folder
        .write("a.json", r#"{"00": 9}"#)
        .json("compare checkers c3^b4d4 --counts a.json --out a.html");
    assert_eq!(
        (&report["backends"][0]["tvd"], &report["backends"][0]["tvd_filtered"]),
        (&json!(1.0), &json!(null))
    );
    assert!(!folder.read("a.html").contains("NaN"));
}

#[test]
fn slow_intervals_cover_the_truth_and_equal_backends_seldom_differ() {
    let folder = Folder::new();
    folder.write("chip.json", MISREADER);
    let backends = "--backend noisy:chip.json,readout=asymmetric ".repeat(300);
    let report = folder.json(&format!("compare checkers c3^b4d4 {backends} --shots 1000 --seed 1"));
    // Each outcome is read rightly with chance 0.8 × 0.98, and as the other with 0.2 × 0.02.
    let invalid = 1.0 - 0.8 * 0.98 - 0.2 * 0.02;
    for (figure, truth) in [
        ("invalid", invalid),
        ("tvd", invalid),
        ("hellinger_fidelity", 1.0 - invalid),
        ("tvd_filtered", 0.0),
    ] {
        let covered = report["backends"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|backend| covers(&backend[format!("{figure}_interval")], truth));
        assert!((270..300).contains(&covered.count()), "{figure}");
    }
    let differing = report["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| number(&pair["p_value"]) < 0.05)
        .count();
    assert!((1400..3200).contains(&differing), "{differing} of 44850");
}

#[test]
fn correction_undoes_readout_error_and_names_its_source() {
    let folder = Folder::new();
    folder.write("chip.json", MISREADER);
    for (flag, source) in [
        ("", "the noise model's own readout figures"),
        ("--calibrate", "readout error measured in the same job"),
    ] {
        let report = folder.json(&format!("compare {UNEVEN} --backend noisy:chip.json,readout=asymmetric --shots 400000 --seed 1 {flag}"));
        let backend = &report["backends"][0];
        assert!(
            number(&backend["tvd"]) > 0.2 && number(&backend["tvd_corrected"]) < 0.005,
            "{backend}"
        );
        assert_eq!(
            (&backend["correction"], backend["jobs"].as_array().unwrap().len()),
            (&json!(source), 1)
        );
        let budget = &backend["circuits"][0]["budget"];
        assert_eq!(
            (&budget[0]["source"], &budget[1]["source"]),
            (&json!("readout"), &json!("all"))
        );
        assert!(covers(&backend["tvd_interval"], number(&budget[1]["tvd"])));
    }
}

#[test]
fn the_model_finds_the_scale_of_counts_from_elsewhere() {
    let folder = Folder::new();
    folder.write(
        "sent.json",
        text(&format!("circuit {UNEVEN} --device ibm_fez --qubits 0,1,2,3 --json")),
    );
    folder.write("sent.qasm", text(&format!("circuit {UNEVEN} --device ibm_fez --qubits 0,1,2,3")));
    folder.write(
        "lab.json",
        folder
            .text("run sent.qasm --backend noisy:ibm_fez,scale=2.5 --shots 100000 --seed 1 --json"),
    );
    let report = folder.json(&format!("compare {UNEVEN} --counts lab.json --circuits sent.json --device ibm_fez --with-model --seed 1"));
    let lab = &report["backends"][0];
    let twin = &report["backends"][1];
    let interval = &lab["noise_scale"]["interval"];
    assert!(
        covers(interval, 2.5) && !covers(interval, 2.35) && !covers(interval, 2.65),
        "{interval}"
    );
    assert_eq!(lab["correction"], "the calibration of ibm_fez, dated 2025-02-26");
    assert_eq!((&twin["twin_of"], &twin["origin"]), (&json!("lab.json"), &json!("simulated")));
    assert_eq!(twin["circuits"][0]["physical_qubits"], lab["circuits"][0]["physical_qubits"]);
}

#[test]
fn the_fringe_shows_interference_and_its_loss() {
    let folder = Folder::new();
    folder.write("chip.json", r#"{"format": 1, "name": "c", "gates": ["r", "cz"], "qubit_count": 2, "all_to_all": true, "every_coupling": {"error": 0.3}}"#);
    let report = folder.json(
        "compare --fringe --backend sim noisy:chip.json --shots 20000 --seed 1 --out fringe.html",
    );
    // Each of the three CZs leaves 1 − 0.3·4/3 of the state, and the rest arrives a quarter of the time.
    let kept = 0.6_f64.powi(3);
    for (backend, visibility) in
        [1.0, kept / 2.0 / (kept / 2.0 + (1.0 - kept) / 4.0)].into_iter().enumerate()
    {
        let found = &report["backends"][backend]["fringe"]["visibility"];
        assert!((number(&found["value"]) - visibility).abs() < 0.015, "{found}, not {visibility}");
    }
    assert!(folder.read("fringe.html").contains(">coin flips<"));
    folder.refuses("compare --fringe --mode compact", "nothing interferes");
}

#[test]
fn the_graded_set_rises_in_gates_and_in_error() {
    let report = json("compare --positions graded --repeat 2 --backend noisy:iqm_garnet --seed 1");
    let backend = &report["backends"][0];
    let points = report["backends"][0]["points"].as_array().unwrap();
    assert_eq!((points.len(), backend["jobs"].as_array().unwrap().len()), (22, 2));
    assert!(points[..11].is_sorted_by_key(|point| number(&point["two_qubit_gates"])));
    assert!(number(&points[10]["tvd"]) > 4.0 * number(&points[0]["tvd"]));
    assert_ne!(backend["circuits"][10]["counts"], backend["circuits"][21]["counts"]);
}

#[test]
fn a_trace_has_a_point_for_each_move_and_runs_each_circuit_once() {
    let report = json("compare --backend sim checkers c3^b4d4 h6-g5 b4d4^c5 d6xb4 --trace");
    let labels: Vec<_> = report["backends"][0]["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["label"].clone())
        .collect();
    assert_eq!(labels, ["1. c3^b4d4", "2. h6-g5", "3. b4d4^c5"]);
    assert_eq!(report["backends"][0]["circuits"].as_array().unwrap().len(), 2);
}

#[test]
fn a_saved_comparison_rebuilds_the_same_report_offline() {
    let folder = Folder::new();
    folder.write("chip.json", MISREADER).write("p.qasm", fixture("qasm/branch-qiskit3.qasm"));
    for subject in [UNEVEN, "--qasm p.qasm", "--fringe 4"] {
        let first = folder.json(&format!("compare {subject} --backend sim noisy:chip.json --with-model --calibrate --shots 50 --save s.json --out a.html --out a.csv"));
        let offline = Folder::new();
        assert_eq!(
            offline
                .write("s.json", folder.read("s.json"))
                .json("compare --load s.json --out a.html"),
            first
        );
        assert_eq!(
            (offline.read("a.html"), offline.text("compare --load s.json --csv")),
            (folder.read("a.html"), folder.read("a.csv"))
        );
    }
    let saved = folder.read("s.json");
    let run = &serde_json::from_str::<Value>(&saved).unwrap()["runs"][1];
    assert_eq!(
        (run["trials"][0]["order"].as_array().unwrap().len(), &run["device"]["name"]),
        (50, &json!("misreader"))
    );
    for (from, to, cause) in [
        (r#""cases":[0]"#, r#""cases":[9]"#, "a point lacks its circuits"),
        (r#""valid":{"01":0"#, r#""valid":{"01":5"#, "names no outcome"),
        (r#""twin_of":1"#, r#""twin_of":7"#, "a twin belongs to no backend"),
        ("OPENQASM 3.0", "OPENQASM 9", "a stored program is damaged"),
        (r#"{"format":1,"version""#, r#"{"format":2,"version""#, "later ketboard"),
    ] {
        folder.write("bad.json", saved.replace(from, to)).refuses("compare --load bad.json", cause);
    }
}

#[test]
fn other_peoples_text_stays_text() {
    let folder = Folder::new();
    folder.write(
        "chip.json",
        MISREADER.replace("misreader", "<script>&").replace("today", r#"\"><img src=x>"#),
    );
    folder
        .write("set.json", r#"{"name": "=cmd|<b>,\"", "game": "checkers", "moves": ["c3^b4d4"]}"#);
    for subject in ["checkers c3^b4d4", "--positions set.json"] {
        folder
            .text(&format!("compare {subject} --backend noisy:chip.json --out a.html --out a.csv"));
        let page = folder.read("a.html");
        assert!(
            page.contains("&lt;script&gt;&amp;")
                && !["<script", "<img", "<b>"].iter().any(|tag| page.contains(tag))
        );
    }
    assert!(folder.read("a.csv").contains(r#","'=cmd|<b>,""","#));
}

#[test]
fn a_comparison_that_cannot_work_is_refused_before_it_runs() {
    let folder = Folder::new();
    folder
        .write("p.qasm", "qubit q;")
        .write("set.json", r#"{"game": "checkers", "moves": ["c3-c4"]}"#);
    for (words, cause) in [
        ("checkers", "no square is quantum"),
        ("checkers c3^b4d4 --backend noisy", "noisy:DEVICE"),
        ("checkers c3^b4d4 --backend noisy:ibm_fez,scael=2", "did you mean `scale`?"),
        ("checkers c3^b4d4 --backend noisy:ibm_fez,scale=nan", "from 0 to 1000"),
        ("checkers c3^b4d4 --backend sim --with-model", "needs a backend with a device"),
        ("checkers c3^b4d4 --out no/such.html", "folder does not exist"),
        ("--qasm p.qasm --out p.qasm", "already an input"),
        ("checkers c3^b4d4 --backend noisy:set.json,idle=on --out set.json", "already an input"),
        ("checkers c3^b4d4 --out a.pdf", "writes .html, .csv, .json or .svg"),
        ("checkers c3^b4d4 --counts set.json --repeat 2", "--repeat"),
        ("--positions set.json", "position 1: cannot play c3-c4"),
    ] {
        folder.refuses(&format!("compare {words}"), cause);
    }
}

#[test]
fn moves_are_played_in_the_order_typed_wherever_the_flags_are() {
    for words in [
        "split-chess --backend sim g1^f3h3 e7e5 --shots 100 d2d4 d7d5",
        "--backend sim split-chess g1^f3h3 --shots 100 e7e5 d2d4 d7d5",
        "split-chess g1^f3h3 --backend sim e7e5 d2d4 --shots 100 d7d5",
    ] {
        let report = json(&format!("compare {words}"));
        assert_eq!(report["title"], "split-chess after g1^f3h3 e7e5 d2d4 d7d5", "{words}");
    }
}

#[test]
fn no_word_or_key_is_ignored() {
    let folder = Folder::new();
    let position = r#"{"game": "checkers", "moves": ["c3^b4d4"], "optoins": {"level": 1}}"#;
    folder.write("set.json", position).refuses("compare --positions set.json", "`optoins`");
    folder.refuses("compare --fringe --backend sim checkers", "no backend `checkers`");
}

#[test]
fn whole_games_play_under_noise_and_count_rejected_shots() {
    let played = json(
        "play checkers --white random --black random --seed 1 --backend noisy:iqm_garnet,scale=8",
    );
    let measurements = played["measurements"].as_array().unwrap();
    assert_ne!(played["status"], "ongoing");
    assert!(measurements.iter().all(|measured| measured["backend"] == "noisy:iqm_garnet,scale=8"));
    assert!(measurements.iter().any(|measured| measured["rejected"] != 0));
}

#[test]
fn with_no_valid_shot_play_stops_and_saves_the_waiting_move() {
    let folder = Folder::new();
    folder.write("chip.json", MISREADER.replace("0.02", "0").replace("0.2", "0.99999999"));
    let ran = folder.typing("play checkers c3^b4d4 f6-e5 d4xf6 --backend noisy:chip.json,readout=asymmetric --save game.json", "");
    assert!(
        ran.code == 1 && ran.err.contains("none was valid") && ran.err.contains("--file game.json"),
        "{}",
        ran.err
    );
    assert_eq!(folder.json("show --file game.json")["pending"]["move"], "d4xf6");
}

#[test]
fn run_compiles_a_program_unless_it_fits() {
    let folder = Folder::new();
    for (program, compiled) in [
        ("bit c; x $17; c = measure $17;", false),
        ("bit c; h $17; z $17; h $17; c = measure $17;", true),
    ] {
        let ran =
            folder.write("p.qasm", program).json("run p.qasm --backend noisy:ibm_fez,scale=0");
        assert_eq!((&ran["compiled"], &ran["counts"]), (&json!(compiled), &json!({"1": 1024})));
    }
    folder
        .write("p.qasm", "qubit[21] q; h q;")
        .refuses("run p.qasm --backend noisy:iqm_garnet", "needs 21 qubits");
}

#[test]
fn gates_between_a_programs_barriers_all_run() {
    let fenced =
        "qubit[2] q; for i in [1:5] { cx q[0], q[1]; barrier q; cz q[0], q[1]; barrier q; }";
    let report =
        Folder::new().write("p.qasm", fenced).json("compare --qasm p.qasm --backend noisy:ibm_fez");
    assert_eq!(report["backends"][0]["circuits"][0]["two_qubit_gates"], 10);
}

#[test]
fn the_fit_finds_the_highest_of_several_peaks() {
    let decay = "bit[2] c; x $0; delay[50us] $0; sx $1; delay[100us] $1; sx $1; c[0] = measure $0; c[1] = measure $1;";
    let report = Folder::new()
        .write("p.qasm", decay)
        .json("compare --qasm p.qasm --backend noisy:ibm_fez --with-model --seed 1");
    assert!((number(&report["backends"][0]["noise_scale"]["value"]) - 1.0).abs() < 0.1);
}

#[test]
fn intervals_allow_for_few_shots_and_many_outcomes() {
    let folder = Folder::new();
    folder.write("few.json", r#"{"00": 3994, "01": 6}"#).write("wide.qasm", "qubit[10] q; h q;");
    assert!(covers(
        &folder.json("compare checkers c3^b4d4 --counts few.json")["backends"][0]["tvd_filtered_interval"],
        0.0
    ));
    let wide = "compare --qasm wide.qasm --backend sim --shots 500 --seed 1";
    assert!(
        covers(&folder.json(wide)["backends"][0]["tvd_interval"], 0.0)
            && folder.text(wide).contains("too few for these outcomes")
    );
    assert_eq!(
        folder.json("compare checkers c3^b4d4 --shots 1")["pairs"][0]["p_value"],
        json!(null)
    );
}

#[test]
fn a_programs_invalid_bitstrings_are_told_apart_and_guesses_are_named() {
    let folder = Folder::new();
    folder
        .write("p.qasm", "qubit[2] q; h q[0]; cx q[0], q[1];")
        .write("a", "01: 99")
        .write("b", "10: 99");
    let report = folder.json("compare --qasm p.qasm --counts a --counts b --device ibm_fez");
    assert_eq!(report["pairs"][0]["tvd"], 1.0);
    assert!(report["backends"][0]["correction"].as_str().unwrap().contains("assuming"));
    folder.write("sent.json", text("circuit checkers c3^b4d4 --mode compact --json"));
    folder.refuses(
        "compare checkers c3^b4d4 --counts a --circuits sent.json",
        "add `--mode compact`",
    );
}

#[test]
fn repeats_of_one_position_are_numbered() {
    assert_eq!(
        json("compare checkers c3^b4d4 --repeat 3")["backends"][1]["points"][2]["label"],
        "repeat 3"
    );
}

#[test]
fn the_raw_distance_is_at_least_the_invalid_share() {
    let counts = r#"{"01": 1975, "10": 1975, "00": 50}"#;
    let report =
        Folder::new().write("a", counts).json("compare checkers c3^b4d4 --counts a --seed 1");
    let backend = &report["backends"][0];
    assert_eq!(backend["tvd_interval"][0], backend["invalid_interval"][0]);
}

#[test]
fn each_figure_stands_beside_what_pure_noise_would_score() {
    let ruined =
        "compare checkers c3^b4d4 b6-a5 g3-h4 a5xc3 --backend noisy:iqm_garnet,scale=8 --seed 1";
    let compact = format!("{ruined} --mode compact");
    let blind = &json(&compact)["backends"][0];
    assert!(number(&blind["pure_noise"]["hellinger_fidelity"]) > 1.0 - 1e-12);
    assert!(blind["tells_from_noise"] == false && text(&compact).contains("pure noise would pass"));
    // Two of the eight bitstrings are valid.
    let seeing = &json(ruined)["backends"][0];
    assert!((number(&seeing["pure_noise"]["tvd"]) - 0.75).abs() < 1e-12);
    assert!(seeing["tells_from_noise"] == true && !text(ruined).contains("pure noise would pass"));
}

#[test]
fn a_failed_merge_is_told_from_a_lost_piece() {
    let folder = Folder::new();
    for position in ["checkers c3^b4d4 h6-g5 b4d4^c5", "split-chess b1^a3c3 h7h6 a3c3^b5"] {
        let sent = &json(&format!("circuit {position}"))["circuits"][0];
        let arrived = sent["outcomes"].as_object().unwrap().keys().next().unwrap();
        let stayed: String = arrived.chars().rev().collect();
        folder.write("a.json", json!({arrived: 80, stayed: 10, "00": 10}).to_string());
        let report = &folder.json(&format!("compare {position} --counts a.json"))["backends"][0];
        assert_facts(report, "invalid=1/10 tvd=2/10 tvd_filtered=1/9", position);
    }
}

#[test]
fn a_visibility_is_not_clipped_and_its_interval_covers_the_truth() {
    let backends = "--backend noisy:ibm_fez ".repeat(60);
    let report = json(&format!("compare --fringe 6 {backends} --shots 1000 --seed 1"));
    let long = json("compare --fringe 6 --backend noisy:ibm_fez --shots 1000000 --seed 2");
    let truth = number(&long["backends"][0]["fringe"]["visibility"]["value"]);
    let fits = Vec::from_iter(
        report["backends"].as_array().unwrap().iter().map(|own| &own["fringe"]["visibility"]),
    );
    assert!(
        fits.iter().all(|fit| fit["value"] != 1.0)
            && fits.iter().any(|fit| number(&fit["value"]) > 1.0)
    );
    assert!(fits.iter().filter(|fit| covers(&fit["interval"], truth)).count() >= 53);
}

#[test]
fn comparisons_of_different_days_join_and_take_a_model_afterwards() {
    let folder = Folder::new();
    for (name, seed) in [("a.json", 1), ("b.json", 2)] {
        folder.text(&format!("compare {UNEVEN} --backend noisy:iqm_garnet,scale=3 --shots 20000 --seed {seed} --save {name}"));
    }
    let mut earlier: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    earlier["runs"][0]["jobs"][0]["finished"] = json!("2026-01-02T03:04:05Z");
    folder.write("a.json", earlier.to_string());
    let report = folder
        .json("compare --load a.json b.json --with-model --mitigate readout --save both.json");
    assert_eq!(report["pairs"][0]["backends"][0], "noisy:iqm_garnet,scale=3 (2026-01-02)");
    assert_eq!(report["backends"].as_array().unwrap().len(), 4);
    for own in [&report["backends"][0], &report["backends"][1]] {
        assert!((number(&own["noise_scale"]["value"]) - 3.0).abs() < 0.2, "{}", own["noise_scale"]);
        assert_eq!(own["circuits"][0]["mitigated_tvd"]["readout"], own["tvd_corrected"]);
    }
    assert_eq!(folder.json("compare --load both.json --with-model"), report);
    folder.refuses("compare --load a.json both.json", "already in another file");
    folder.refuses("compare --load a.json --mitigate zne", "no folded circuits");
    folder.text("compare checkers c3^b4d4 --save other.json");
    folder.refuses("compare --load a.json other.json", "other.json: it compares other circuits");
}

#[test]
fn a_report_exports_each_plot_and_its_counts() {
    let folder = Folder::new();
    let report = folder.json("compare checkers c3^b4d4 --shots 500 --export figures --out all.svg");
    let names = folder
        .path("figures")
        .read_dir()
        .unwrap()
        .map(|own| own.unwrap().file_name().into_string().unwrap());
    let plots = Vec::from_iter(names.filter(|name| name.ends_with(".svg")));
    assert_eq!(plots.len(), 3, "two histograms and an error budget");
    for name in plots.iter().map(|name| format!("figures/{name}")).chain(["all.svg".into()]) {
        assert!(
            folder.read(&name).starts_with("<svg") && folder.read(&name).contains("(simulated)")
        );
    }
    let count = &report["backends"][1]["circuits"][0]["counts"]["01"];
    let counts = folder.read("figures/counts.csv");
    assert!(
        counts
            .lines()
            .any(|row| row.starts_with("noisy:") && row.ends_with(&format!(",01,b4,{count}")))
    );
    folder.refuses(
        "compare checkers c3^b4d4 --counts figures/counts.csv --export figures",
        "already an input",
    );
    folder.refuses("compare checkers c3^b4d4 --export all.svg", "needs a folder");
}
