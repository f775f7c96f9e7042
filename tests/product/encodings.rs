//! Bytes that are not UTF-8 do no harm in a comment, and are refused in text that matters.

use serde_json::json;

use crate::common::*;

/// Each `~` becomes Windows-1252's é.
fn with_bad_bytes(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect()
}

fn folder_with(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, with_bad_bytes(text));
    folder
}

const LESSON: &str = "title = 'A'\nsummary = 'B'\n[[step]]\ntext = 'C'\n";
const DECODE: &str = "decode checkers c3^b4d4 --counts f";

#[test]
fn a_bad_byte_in_a_comment_or_an_unused_tag_changes_nothing() {
    for (words, text) in [
        ("show checkers --file f", "[White \"Ren~\"]\n[~v \"x\"]\n11-15 {~} 22-18 ; tr~s bien"),
        ("show eigen-chess --file f", "[Site \"Orl~ans\"]\n1. e4 (1. d4 {~}) e5 % ~"),
        ("run f --exact", "// ~\nqubit q; /* ~ */ x q;"),
        ("show --file f", "# ~\n{\"format\": 1, /* ~ */ \"game\": \"checkers\", \"moves\": []}"),
        (DECODE, "R~sultats 2026\n# 1~\n01;30\n10;70"),
        ("check f.toml", &format!("# ~\n{LESSON} # ~")),
    ] {
        let name = if words.contains(".toml") { "f.toml" } else { "f" };
        let clean = folder_with(name, &text.replace('~', "e")).json(words);
        assert_eq!(folder_with(name, text).json(words), clean, "{text}");
    }
}

#[test]
fn a_bad_byte_that_matters_is_refused_with_its_line_and_the_remedy() {
    for (words, text, line) in [
        ("show checkers --file f", "{~}\nc3~d4", 2),
        ("show checkers --file f", "c3-d4; f6~e5", 1),
        ("show checkers --file f", "[White \"~\"]\n[FEN \"W:Wc3:Bf6~\"]", 2),
        ("run f", "// ~\nqubit q;\nqubit caf~;", 3),
        (DECODE, "~01~;30\n10;70", 1),
        ("check f.toml", &format!("# ~\n{}", LESSON.replace('C', "~")), 5),
    ] {
        let folder = folder_with(if words.contains(".toml") { "f.toml" } else { "f" }, text);
        folder.refuses(words, &format!("line {line},"));
        folder.refuses(words, "save it as UTF-8");
    }
}

#[test]
fn a_stray_byte_never_changes_the_text_of_a_record() {
    let fields = r#""format": 1, "game": "checkers", "moves": [], "by": "Zoë""#;
    let folder = folder_with("game.json", &format!("// ~\n{{{fields}}}"));
    folder.text("play --file game.json");
    assert!(folder.read("game.json").contains(r#""by": "Zoë""#));

    let damaged = with_bad_bytes(&format!("{{{fields},\n\"at\": \"caf~\"}}"));
    folder.write("game.json", &damaged).refuses("play --file game.json", "line 2, column 11");
    assert_eq!(std::fs::read(folder.path("game.json")).unwrap(), damaged);
}

#[test]
fn unusual_characters_in_a_record_are_kept() {
    let note = "a\u{200b}b\u{feff}c\u{fffd}";
    let record = json!({"format": 1, "game": "checkers", "moves": [], "note": note});
    let folder = Folder::new();
    folder.write("game.json", record.to_string()).text("play --file game.json");
    assert!(folder.read("game.json").contains(note));
}

#[test]
fn a_pipe_may_open_with_a_byte_order_mark() {
    let ran = Folder::new().typing("play checkers --black human --json", "\u{feff}c3-d4\n");
    assert!(ran.out.contains(r#""moves":["c3-d4"]"#), "{}", ran.err);
}
