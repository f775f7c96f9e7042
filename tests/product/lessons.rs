//! `ketboard check`

use serde_json::json;

use crate::common::{Folder, json};

/// The example in the manual, as a teacher's file.
fn lab() -> Folder {
    let manual = include_str!("../../docs/lessons.md");
    let folder = Folder::new();
    folder.write("lab.toml", manual.split("```").nth(1).unwrap().trim_start_matches("toml"));
    folder
}

#[test]
fn a_class_is_graded_past_its_bad_files() {
    let folder = lab();
    let mut key = folder.json("check lab.toml --key --seed 7");
    key["student"] = json!("Zoë");
    let utf16 = format!("\u{feff}{key:#}").replace('\n', "\r\n");
    let answers = |lesson: &str| json!({"format": 1, "lesson": lesson, "seed": 2, "student": "=1+1", "answers": {"1": "c3-d4"}});
    folder
        .write("a.json", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .write("b.qasm", b"\x89PNG\r\n\x1a\n\0")
        .write("c.json", answers("split").to_string())
        .write("d.qasm", " ".repeat(2 << 20))
        .write("f.json", answers("lab").to_string());
    let ran = folder.typing("check lab.toml a.json b.qasm c.json d.qasm e.json f.json --csv", "");
    let rows: Vec<&str> = ran.out.lines().collect();
    assert_eq!((ran.code, rows.len()), (2, 7));
    assert!(ran.err.contains("4 of 6 files could not be graded"));
    assert_eq!(rows[0], "file,student,seed,passed,total,step_1,step_2,notes");
    assert_eq!(rows[1], "a.json,Zoë,7,2,2,pass,pass,");
    for (row, cause) in rows[2..].iter().zip(["binary", "`split`", "1 MiB", "cannot read e.json"]) {
        assert!(row.contains(",,,,") && row.contains(cause), "{row}");
    }
    assert!(rows[6].starts_with("f.json,'=1+1,2,0,2,fail,missing,"), "{}", rows[6]);
}

#[test]
fn a_saved_starter_grades_itself() {
    let folder = lab();
    let starter = folder.text("check lab.toml --starter --seed 7");
    folder.write("blank.qasm", &starter).write("done.qasm", starter + "sqrt_iswap f4, d4;");
    let graded = folder.json("check lab.toml blank.qasm done.qasm");
    let [blank, done] = [0, 1].map(|index| &graded["files"][index]);
    assert_eq!(blank["steps"]["2"]["failing"]["input"][0]["bits"], "01");
    assert_eq!([&blank["passed"], &done["passed"], &done["seed"]], [0, 1, 7]);
    let ran = folder.typing("check lab.toml done.qasm --seed 8", "");
    assert!(ran.code == 2 && ran.out.contains("made for seed 7, not 8"), "{}", ran.out);
}

#[test]
fn the_games_own_split_passes_the_exercise() {
    let split = json("circuit checkers c3^b4d4 --move 1 --format qasm3");
    let folder = Folder::new();
    folder.write("split.qasm", split["qasm"].as_str().unwrap());
    assert_eq!(folder.text("check circuit split.qasm --step 2 --seed 0"), "split.qasm: 1 of 1\n");
    // Without the starter's comment, neither the step nor the variant is guessed.
    assert!(folder.typing("check circuit split.qasm", "").out.contains("--step must name"));
    assert!(folder.typing("check circuit split.qasm --step 2", "").out.contains("--seed must"));
}

#[test]
fn a_bad_lesson_or_step_is_refused() {
    let folder = lab();
    folder.write("odd.toml", folder.read("lab.toml").replace("\"f4\"", "\"h4\""));
    folder.refuses("check odd.toml", "odd.toml: step 1, variant 2: no move reaches the goal");
    folder.refuses("check spilt a.json", "did you mean `split`?");
    folder.refuses("check lab.toml --step 9", "step 9 has no task");
    folder.refuses("check split --starter", "asks for no program");
}

fn lesson_with(step: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "l.toml",
        format!("title = \"T\"\nsummary = \"S\"\n[[variant]]\ntop = 3\n[[step]]\n{step}"),
    );
    folder
}

fn passes(folder: &Folder, answer: &str) -> bool {
    let answers =
        serde_json::json!({"format": 1, "lesson": "l", "seed": 0, "answers": {"1": answer}});
    folder.write("a.json", answers.to_string()).text("check l.toml a.json --csv").contains(",pass,")
}

#[test]
fn registers_with_the_wires_names_match_by_name_and_a_known_gate_counts_once() {
    let folder = lesson_with(
        "text = \"\"\nprogram = { wires = [\"c3\", \"b4\"], most_gates = 2, solution = \"s c3; sqrt_iswap c3, b4;\" }",
    );
    let root = "gate xx_plus_yy(t, p) a, b { rz(p) a; xy(-t) a, b; rz(-p) a; }";
    let program = |gates: &str| format!("{root} qubit[1] b4; qubit[1] c3; {gates}");
    assert!(passes(&folder, &program("s c3[0]; xx_plus_yy(-pi/2, 0) c3[0], b4[0];")));
    assert!(passes(&folder, &program("s c3; pow(1/2) @ iswap b4, c3;")));
    assert!(!passes(&folder, &program("s b4[0]; sqrt_iswap c3[0], b4[0];")));
    assert!(!passes(&folder, &program("t c3; t c3; xx_plus_yy(-pi/2, 0) c3, b4;")));
}

#[test]
fn a_goal_may_take_several_moves_and_a_number_may_have_thousands() {
    let position = "position = { game = \"checkers\", options = { fen = \"W:Wc3:Bh8\" } }";
    let folder = lesson_with(&format!(
        "text = \"\"\n{position}\nmove = {{ goal = {{ a5 = \"1/4\" }}, most_moves = 3 }}"
    ));
    assert_eq!(folder.json("check l.toml --key")["answers"]["1"], "c3^b4d4 h8-g7 b4^a5c5");
    assert!(passes(&folder, "c3^d4b4, h8-g7, b4^a5c5"));
    assert!(!passes(&folder, "c3^b4d4") && !passes(&folder, "c3^b4d4 h8-g7 b4^a5c5 g7-h6"));
    let folder = lesson_with("text = \"\"\nnumber.value = 2500");
    assert!(passes(&folder, "2,500 shots") && passes(&folder, "50^2") && !passes(&folder, "2.500"));
}

#[test]
fn a_handout_has_maths_and_pictures_and_answers_only_on_request() {
    let folder = lesson_with(
        "text = 'Is $\\frac{{{top}}}{{4}+1}$ this? ![a](a.png) ![b](b.png)'\nnumber.value = \"{{top}}/5\"\nexplanation = \"Because.\"",
    );
    folder.write("a.png", "abc");
    let ran = folder.typing("check l.toml --handout sheet.html", "");
    assert!(ran.err.contains("the image `b.png` is left out"), "{}", ran.err);
    let sheet = folder.read("sheet.html");
    assert!(sheet.contains("<mfrac><mn>3</mn>") && sheet.contains("base64,YWJj"), "{sheet}");
    assert!(!sheet.contains("Because.") && !sheet.contains("Answer: "));
    folder.text("check l.toml --handout sheet.html --key");
    assert!(folder.read("sheet.html").contains("Answer: </strong>0.6</p><p>Because."));
    folder.refuses("check l.toml --handout l.toml", "ends in .html");
}
