//! What a user sees, word for word. After a change that you meant, run these with
//! `INSTA_UPDATE=always`, and read the difference in Git.

use insta::assert_snapshot;

use crate::common::*;

const MERGE: &str = "checkers c3^b4d4 h6-g5 b4d4^c5";

#[test]
fn help() {
    let overview = text("--help");
    let commands = overview.split("\n\n").find(|part| part.starts_with("Commands:")).unwrap();
    let names = commands.lines().skip(1).filter_map(|line| line.split_whitespace().next());
    let mut pages = vec![overview.clone()];
    for name in names.filter(|&name| name != "help").chain(["bank fill", "jobs cancel"]) {
        pages.push(text(&format!("{name} --help")));
    }
    assert_snapshot!("help", pages.join("\n"));
    assert_snapshot!("games", text("games"));
}

#[test]
fn a_board_of_each_game() {
    for game in
        ["checkers", "split-chess", "paired-chess", "eigen-chess", "cloud-chess", "hidden-chess"]
    {
        let folder = Folder::new();
        folder.write("game.json", fixture(&format!("format-1/{game}.json")));
        assert_snapshot!(format!("board-{game}"), folder.text("show --file game.json"));
    }
    assert_snapshot!("board-svg", text("show checkers -o size=6 b2^a3c3 --format svg"));
}

#[test]
fn circuits() {
    for (name, flags) in [
        ("qasm3-literal", "--format qasm3 --mode literal"),
        ("qasm2-faithful", "--format qasm2"),
        ("qasm3-ibm-fez", "--device ibm_fez"),
        ("circuit-explained", "--explain"),
        ("circuit-of-a-move", "--move 1"),
    ] {
        assert_snapshot!(name, text(&format!("circuit {MERGE} {flags}")));
    }
    assert_snapshot!("qasm3-split-chess", text("circuit split-chess b1^a3c3 --format qasm3"));
}

#[test]
fn text_reports() {
    for (name, words) in [
        ("compare", "compare checkers c3^b4d4 --shots 500 --with-model"),
        ("experiment", "experiment checkers -o level=0,3 -o size=6 --games 40"),
        ("tournament", "tournament checkers -o size=6 --agent random mcts:20 --games 10"),
        ("play", "play checkers -o size=5 -o rows=1 --white random --black random --explain"),
    ] {
        assert_snapshot!(name, text(&format!("{words} --seed 1")));
    }
    let folder = Folder::new();
    folder.write("answers.json", fixture("format-1/answers.json").replace("0.25", "0.5"));
    assert_snapshot!("check", folder.typing("check split answers.json", "").out);
    assert_snapshot!("devices", text("devices iqm_garnet"));
}
