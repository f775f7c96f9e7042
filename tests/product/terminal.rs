//! A person at the keyboard, through a pipe. Line editing is tested in `tests/python`.

use crate::common::*;

#[test]
fn a_mistyped_move_is_explained_and_asked_again() {
    let ran =
        Folder::new().typing("play checkers --seed 1", "c3-c5\nhlep\nhelp\nmoves c3\nc3^b4d4\n");
    assert_eq!(ran.code, 0);
    assert!(
        ran.err.contains("one square diagonally") && ran.err.contains("did you mean `help`?"),
        "{}",
        ran.err
    );
    for shown in
        ["undo", "  c3-b4  c3-d4  c3^b4d4\n", "White plays c3^b4d4", "Black plays", "50%       50%"]
    {
        assert!(ran.out.contains(shown), "{shown}: {}", ran.out);
    }
    assert!(ran.err.contains("'c3^b4d4'"), "an unsaved game says how to go on: {}", ran.err);
}

#[test]
fn undo_takes_back_the_reply_too_and_save_keeps_saving() {
    let folder = Folder::new();
    let ran = folder.typing(
        "play checkers --seed 1 --json",
        "undo\nsave no/such/folder\nsave my game.json\na3-b4\nundo\ng3-h4\nquit\n",
    );
    assert!(
        ran.err.contains("no move to take back") && ran.err.contains("cannot write no/such/folder"),
        "{}",
        ran.err
    );
    let [shown, saved] = [ran.out, folder.read("my game.json")]
        .map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap());
    assert_eq!((strings(&shown["moves"]).len(), shown["moves"][0].as_str()), (2, Some("g3-h4")));
    assert_eq!(saved["moves"], shown["moves"]);
}

#[test]
fn the_prompt_gives_odds_circuits_and_the_history_and_takes_a_resignation() {
    let folder = Folder::new();
    let typed = "odds c3^b4d4\nc3^b4d4\nf6-e5\nodds d4xf6\ncircuit d4xf6\nhistory\nodds\nresign\n";
    let ran = folder.typing("play checkers --black human --save game.json", typed);
    for shown in [
        "c3  100%  →   0%",
        "50%  White's piece is on b4; d4 is empty, so the jump fails  @b4",
        "01  50%  @b4",
        "  2. Black's piece steps from f6 to e5. (f6-e5)",
        "A jump is compulsory.",
        "White resigned",
    ] {
        assert!(ran.out.contains(shown), "{shown}: {}", ran.out);
    }
    assert!(ran.err.contains("name a move after `odds`"), "{}", ran.err);
    let shown = folder.json("show --file game.json");
    assert_eq!([&shown["status"], &shown["ended_by_players"]], ["black", "white_resigned"]);
    folder.refuses("show --file game.json d4xf6", "White resigned");
}

#[test]
fn the_prompts_inquiries_keep_hidden_chesss_secrets() {
    let typed = "history\nodds g1f1\ncircuit\nquit\n";
    let words = "play hidden-chess -o fen=r5k1/8/8/8/8/8/8/7K_b a8f8 h1g1 g8g7 --black random";
    let ran = Folder::new().typing(words, typed);
    assert!(ran.out.contains("began on a8, out of sight. (?)"), "{}", ran.out);
    assert!(ran.out.contains("g1f1 is legal with chance 9"), "{}", ran.out);
    assert!(!ran.out.contains("a8f8") && !ran.out.contains("g8 to g7"), "{}", ran.out);
}

#[test]
fn explain_shows_the_circuits_the_odds_and_the_bitstring() {
    let told = text("play checkers --white random --black random --seed 1 --explain");
    for shown in [
        "Is White's piece on d6?",
        "┤√iSWAP├",
        "The faithful circuit",
        "renaming the wires",
        "100  50%  @d6",
        "sim returned 100. White's piece is on d6",
    ] {
        assert!(told.contains(shown), "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_names() {
    let script = text("completions bash");
    for (typed, offered) in [
        ("ketboard tour", "tournament"),
        ("ketboard play --expl", "--explain"),
        ("ketboard play eig", "eigen-chess"),
        ("ketboard play checkers --black mc", "mcts"),
        ("ketboard circuit checkers --device iqm", "iqm_garnet"),
    ] {
        let folder = Folder::new();
        let ask = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _ketboard ketboard "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
            echo "${COMPREPLY[@]}""#;
        folder.write("ask", format!("{script}\nCOMP_WORDS=({typed})\n{ask}"));
        let said = std::process::Command::new("bash").arg(folder.path("ask")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&said.stdout).trim(), offered);
    }
}

#[test]
fn the_line_for_going_on_keeps_the_mode_and_qubits() {
    let ran = Folder::new()
        .typing("play checkers --mode compact --backend noisy:ibm_fez --qubits 20,21", "quit\n");
    assert!((ran.out + &ran.err).contains("--backend noisy:ibm_fez --mode compact --qubits 20,21"));
}

#[test]
fn csv_and_json_are_refused_together_in_either_order() {
    for command in [
        "experiment checkers",
        "tournament checkers --agent random mcts",
        "compare --fringe",
        "check split a",
    ] {
        Folder::new().refuses(&format!("--json {command} --csv"), "not both");
    }
}
