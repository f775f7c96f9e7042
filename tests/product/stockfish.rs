//! Whole games against Stockfish, which must be installed, and against engines that fail.

use crate::common::*;

#[test]
fn slow_stockfish_plays_whole_games_and_beats_random() {
    for options in [
        "cloud-chess",
        "cloud-chess -o start=double960 -o player=black",
        "hidden-chess",
        "hidden-chess -o start=double960 -o player=black",
    ] {
        let side = if options.contains("black") { "white" } else { "black" };
        let cell = &json(&format!("experiment {options} --{side} stockfish:5 --games 4 --seed 1"))
            ["cells"][0];
        assert!(cell[side].as_f64() >= Some(0.75) && cell["stopped"] == 0, "{options}: {cell}");
        // Search stands in for an engine that fails, and beats `random` too.
        assert_eq!(cell["engine_failures"], 0, "{options}: {cell}");
    }
}

#[test]
fn slow_stockfish_can_take_the_players_side() {
    let shown = json("play hidden-chess -o cap=1 --white stockfish:3 --black random --seed 1");
    assert_eq!(shown["status"], "white");
    assert_ne!(
        json("play cloud-chess --white stockfish:3 --black random --seed 1")["status"],
        "ongoing"
    );
}

/// Stockfish lists the moves of each position that some random games reach.
#[test]
fn castling_in_chess_960_is_as_stockfish_has_it() {
    use std::{
        io::Write,
        process::{Command, Stdio},
    };
    let mut script = "setoption name UCI_Chess960 value true\n".to_owned();
    let mut ours = Vec::new();
    let mut castlings = 0;
    for seed in 0..12 {
        let options = [("start", "double960"), ("growth", "0")];
        let game =
            play_out(ketboard::Session::new("cloud-chess", options).unwrap(), seed, 70, |game| {
                game
            });
        let trace = text(&format!(
            "show cloud-chess -o start=double960 -o growth=0 {} --trace --json",
            game.moves().join(" ")
        ));
        for shown in trace
            .lines()
            .skip(1)
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        {
            script += &format!("position fen {}\ngo perft 1\n", shown["fen"].as_str().unwrap());
            let legal = strings(&shown["legal"]);
            castlings += legal
                .iter()
                .filter(|text| {
                    text[1..2] == text[3..4]
                        && "18".contains(&text[1..2])
                        && shown["squares"].get(&text[2..4]).is_some()
                })
                .count();
            ours.push(legal);
        }
    }
    let path = format!("{}:/usr/games", std::env::var("PATH").unwrap());
    let mut engine = Command::new("stockfish")
        .env("PATH", path)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = engine.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(script.as_bytes()));
    let printed = String::from_utf8(engine.wait_with_output().unwrap().stdout).unwrap();
    let lists = printed.split("Nodes searched").map(|part| {
        let mut moves = Vec::from_iter(
            part.lines()
                .filter_map(|line| line.strip_suffix(": 1"))
                .filter(|text| !text.is_empty()),
        );
        moves.sort_unstable();
        moves
    });
    assert_eq!(lists.take(ours.len()).collect::<Vec<_>>(), ours);
    assert!(castlings > 20, "{castlings}");
}

#[test]
fn it_is_the_default_opponent_and_search_stands_in_for_it() {
    let opponent = |folder: Folder, game: &str| {
        let ran = folder.typing(&format!("play {game} --save game.json"), "");
        let record: serde_json::Value = serde_json::from_str(&folder.read("game.json")).unwrap();
        (record["agents"].to_string(), ran.err.matches("Stockfish is not installed").count())
    };
    assert_eq!(
        opponent(Folder::new(), "cloud-chess"),
        (r#"{"white":"human","black":"stockfish"}"#.into(), 0)
    );
    let without = || Folder::new().with_variable("KETBOARD_STOCKFISH", "none");
    assert_eq!(
        opponent(without(), "hidden-chess -o player=black"),
        (r#"{"white":"search","black":"human"}"#.into(), 1)
    );
    without().refuses("experiment cloud-chess --black stockfish --games 1", "not installed");
    Folder::new().refuses("play split-chess --black stockfish", "moves are those of chess");
    Folder::new().refuses("play cloud-chess --black stockfish:21", "from 0 to 20");
}

#[test]
fn slow_a_failing_engine_loses_no_game() {
    for (failure, cause) in [
        ("exit 1", "crashed"),
        ("sleep 60", "no move within"),
        ("while :; do echo info; done", "no move within"),
        ("echo bestmove a1a1", "not a legal move"),
    ] {
        let folder = Folder::new().with_variable("KETBOARD_STOCKFISH", "sh engine");
        let script = format!(
            "echo >> starts; while read word rest; do case $word in uci) echo uciok;; isready) echo readyok;; go) {failure};; esac; done"
        );
        let ran = folder
            .write("engine", script)
            .typing("play hidden-chess --move-time 1s --save game.json", "a2a3\nh2h3\nquit\n");
        assert_eq!(
            (ran.code, ran.err.matches("search makes this move").count()),
            (0, 2),
            "{}",
            ran.err
        );
        assert!(ran.err.contains(cause), "{}", ran.err);
        assert_eq!(folder.read("starts").len(), 2);
        assert_facts(&folder.json("show --file game.json"), "moves=4 status=ongoing", failure);
    }
}
