use std::{f64::consts::SQRT_2, path::Path};

use ketboard_backends::{Terms, sim::Simulator};
use serde_json::{Value, json};

use super::{Library, file, lesson::Lesson, verdict::Verdict};

fn built_in(id: &str) -> Lesson {
    Library::open(Path::new(id)).unwrap()
}

fn lesson(steps: &str) -> crate::error::Result<Lesson> {
    file::read("lab", &format!("title = 'Lab'\nsummary = ''\n[[step]]\ntext = ''\n{steps}"))
}

/// Judges gates as an iSWAP on the wires `a` and `b`, which are declared on line 1.
fn as_iswap(limits: &str, gates: &str) -> Verdict {
    let task = format!("[step.program]\nwires = ['a', 'b']\n{limits}");
    let solution = "solution = 's a; s b; cz a, b; swap a, b;'";
    let lesson = lesson(&format!("{task}\n{solution}")).unwrap();
    lesson.judge(1, 0, &format!("qubit a; qubit b;\r\n{gates}")).unwrap()
}

fn run(id: &str, step: usize, backend: &str, controls: Value) -> Value {
    let lesson = built_in(id);
    let controls = serde_json::from_value(controls).unwrap();
    let mut backend = crate::backends::open_backend(backend, &Terms::default()).unwrap();
    let report = lesson
        .experiment(step, 1, &controls)
        .unwrap()
        .run(&mut *backend, 1, &mut |_, _| {})
        .unwrap();
    assert_eq!(lesson.judge(step, 1, &report.answer).unwrap().passed, report.passed);
    json!(report)
}

#[track_caller]
fn assert_near(figure: &Value, exact: f64) {
    let [value, error] = ["value", "error"].map(|name| figure[name].as_f64().unwrap());
    assert!((value - exact).abs() <= 3.0 * error && error < 0.06, "{figure}, not {exact}");
}

#[test]
fn the_simulator_agrees_with_what_the_lessons_teach() {
    let library = Library::built_in().unwrap();
    assert_eq!(library.list().len(), 13);
    for (id, answers) in [
        ("qubit", "1=e3-f4 2=1 3=3/4"),
        ("split", "1=e3^d4f4 2=0 3=25% 4=f4^e5g5"),
        ("measure", "1=c3b5@0 2=1"),
        ("entangle", "1=Ra5 2=1"),
        ("merge", "1=d4f4^e5 2=0 3=1/2"),
        ("noise", "3=0.32"),
        ("entropy", "1=1 2=e4e5 3=1.58 4=0.78"),
        ("cloud-or-hidden", "1=1 3=1 4=1/2"),
        ("bb84", "1=1/2 3=1/2 4=1/4"),
        ("bell-test", "1=3/4"),
    ] {
        for (step, answer) in answers.split(' ').map(|pair| pair.split_once('=').unwrap()) {
            let judge = |text| library.lesson(id).unwrap().judge(step.parse().unwrap(), 1, text);
            assert!(judge(answer).unwrap().passed && !judge("0.4").unwrap().passed, "{id} {step}");
        }
    }
}

#[test]
fn a_view_varies_by_seed_and_holds_no_answer() {
    let lesson = built_in("circuit");
    let [first, second] = [0, 1].map(|seed| json!(lesson.view(seed)));
    assert_eq!(first["steps"][1]["task"]["wires"], json!(["c3", "b4", "d4"]));
    assert_eq!(second["steps"][1]["position"]["moves"], json!(["e3^d4f4"]));
    assert!(first["steps"][1]["html"].as_str().unwrap().contains("<td>|001⟩</td>"));
    assert!(!first.to_string().contains("tdg c3"));
}

#[test]
fn a_wrong_move_is_told_what_it_did() {
    let message = |id, text| built_in(id).judge(1, 0, text).unwrap().message;
    assert_eq!(message("split", "c3-d4"), "After c3-d4, b4 is at 0, not 0.5.");
    assert_eq!(message("measure", "e1e2"), "After e1e2, nothing is measured.");
}

#[test]
fn a_global_phase_passes_but_a_relative_one_shows_in_a_superposition() {
    assert!(as_iswap("", "iswap b, a; x a; z a; x a; z a; bit c = measure a;").passed);
    assert!(as_iswap("inputs = ['01', '10']", "swap a, b;").passed);
    let failing = json!(as_iswap("", "swap a, b;").failing);
    let texts = |state: &str| -> Vec<String> {
        let terms = failing[state].as_array().unwrap().iter();
        terms.map(|term| format!("{} {}", term["bits"], term["text"]).replace('"', "")).collect()
    };
    assert_eq!(texts("input"), ["00 0.7071", "01 0.7071"]);
    assert_eq!(texts("expected"), ["00 0.7071", "10 0.7071i"]);
    assert_eq!(texts("obtained"), ["00 0.7071", "10 0.7071"]);
    assert!(as_iswap("", "").message.ends_with("|01⟩ should become (i)|10⟩, but becomes |01⟩."));
}

#[test]
fn faults_are_marked_in_place() {
    let limits = "gates = ['s', 'cz', 'swap']\nmost_gates = 4";
    for (gates, place, cause) in [
        ("/* é */ swop a, b;", (2, 9, 4), "did you mean `swap`?"),
        ("s a;\n  iswap a, b;", (3, 3, 5), "`iswap` is not allowed"),
        ("gate g q { h q; }\ng a;", (3, 1, 1), "`h` is not allowed"),
        ("s a; pow(4) @ s b;", (2, 6, 3), "gate 5, and the limit is 4"),
        ("bit c = measure a; s a;", (2, 1, 3), "no measuring before the end"),
        ("pow(1e9) @ s a;", (2, 1, 3), "limit of 2000 gates"),
    ] {
        let verdict = as_iswap(limits, gates);
        let [mark] = &verdict.marks[..] else { panic!("{gates}: {verdict:?}") };
        assert_eq!((mark.line, mark.column, mark.length), place, "{gates}");
        assert!(mark.message.contains(cause) && !verdict.passed, "{gates}: {verdict:?}");
    }
}

#[test]
fn large_answers_are_refused_before_they_are_run() {
    for (gates, cause) in [
        ("for int i in [0:999999999] {}".to_owned(), "40000 steps"),
        ("qubit[40] q; h q;".to_owned(), "declares 42 qubits"),
        (format!("rx({}1) a;", "(".repeat(9999)), "nested deeper"),
        ("x a;".repeat(20_000), "64 KiB"),
    ] {
        assert!(as_iswap("", &gates).message.contains(cause), "{cause}");
    }
}

#[test]
fn a_faulty_lesson_names_its_step_and_cause() {
    let board = "position = { game = 'checkers' }";
    let program = "[step.program]\nwires = ['a']\nsolution";
    for (steps, cause) in [
        (format!("{board}\nmove.goal = {{ h8 = 0 }}"), "no move reaches the goal"),
        (format!("{board}\nnumber.of = 'b9'"), "no square, field or term `b9`"),
        (format!("{program} = 'rz(2 * pi) a;'"), "the starter passes"),
        (format!("{program} = 'h a;'\ngates = ['x']"), "`solution`: `h` is not allowed"),
        ("position = { game = 'checkers', moves = 'c3^b4d4 f6-e5 d4xf6' }".into(), "@outcome"),
        ("experiment = { protocol = 'bb84', goal = 'alarm' }".into(), "model answer does not"),
        ("experiment = { protocol = 'chsh', backend = 'manual' }".into(), "must be sim"),
        ("hint = '{{square}}'".into(), "no [[variant]] value is called `square`"),
        ("hnit = ''".into(), "unknown field `hnit`"),
    ] {
        let error = lesson(&steps).err().unwrap().to_string();
        assert!(error.starts_with("step 1: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_adds_lessons_but_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    let load = |name: &str| {
        let text = include_str!("../../lessons/split.toml");
        std::fs::write(folder.path().join(name), text).unwrap();
        Library::built_in().unwrap().with_folder(folder.path())
    };
    assert_eq!(json!(load("Week 1.toml").unwrap().list())[13]["id"], "week-1");
    assert!(load("split.toml").err().unwrap().to_string().contains("`split` already"));
}

#[test]
fn the_error_rate_exposes_eve() {
    let quiet = run("bb84", 2, "sim", json!({}));
    assert_eq!((&quiet["figures"][0]["value"], &quiet["passed"]), (&json!(0.0), &json!(true)));
    let tapped = run("bb84", 5, "sim", json!({"eavesdropper": true, "shots": 4000}));
    assert_near(&tapped["figures"][0], 0.25);
    assert_near(&tapped["figures"][1], 0.75);
    assert_eq!(tapped["passed"], true);
    assert_eq!(run("bb84", 2, "sim", json!({"eavesdropper": true}))["passed"], false);
}

#[test]
fn only_an_untouched_pair_beats_the_classical_limit() {
    for (controls, s, passed) in [
        (json!({"angle": 45}), 2.0 * SQRT_2, true),
        (json!({"angle": 0}), 2.0, false),
        (json!({"angle": 45, "eavesdropper": true}), SQRT_2, false),
    ] {
        let report = run("bell-test", 3, "sim", controls);
        assert_near(&report["figures"][0], s);
        assert_eq!(report["passed"], passed);
    }
}

#[test]
fn noise_shows_only_on_a_noisy_backend_and_is_labelled_as_simulated() {
    assert_eq!(run("noise", 2, "sim", json!({}))["passed"], false);
    let noisy = run("noise", 2, "noisy:ibm_fez", json!({}));
    assert_eq!((&noisy["origin"], &noisy["passed"]), (&json!("simulated"), &json!(true)));
}

#[test]
fn counts_and_controls_that_do_not_fit_are_refused() {
    for counts in ["[]", "[{}]", r#"[{"0": 5}]"#, r#"[{"0000": 18446744073709551615, "0001": 9}]"#]
    {
        let answer = format!(r#"{{"backend": "sim", "controls": {{}}, "counts": {counts}}}"#);
        assert!(built_in("bb84").judge(2, 1, &answer).unwrap().message.contains("not a result"));
    }
    let error = super::run_protocol("bb84", [("shots", 1 << 30)], &mut Simulator, 1).unwrap_err();
    assert!(error.to_string().contains("20 to 10000"));
}
