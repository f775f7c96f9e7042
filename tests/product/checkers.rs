//! The rules of checkers: cases from a separate model of them, and the worked examples.

use ketboard::{Session, Side, Status};
use serde_json::json;

use crate::common::*;

#[test]
fn all_426_cases_agree() {
    let cases = fixture_lines("checkers.jsonl");
    assert_eq!(cases.len(), 426);
    for case in cases {
        let options = case["options"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, value.as_str().unwrap()));
        let mut game = Session::new("checkers", options).unwrap();
        let moves = strings(&case["moves"]);
        let expect = &case["expect"];
        for text in moves.iter() {
            game.play(text).unwrap();
        }
        let mut legal = strings(&expect["legal"]);
        legal.sort();
        assert_eq!((game.moves(), game.legal()), (&moves[..], legal), "{case}");
        assert_eq!(
            (&json!(game.turn()), &json!(game.status())),
            (&expect["turn"], &expect["status"]),
            "{case}"
        );
        assert!(game.squares().keys().eq(chances(&expect["squares"]).keys()), "{case}");
        assert_close(&game.squares(), &chances(&expect["squares"]), &case.to_string());
    }
}

#[track_caller]
fn assert_terms(position: &str, want: &[(&str, f64, f64)]) {
    let shown = json(&format!("show checkers {position}"));
    let terms = shown["clusters"][0]["terms"].as_array().unwrap();
    assert_eq!(terms.len(), want.len());
    for (term, (name, re, im)) in terms.iter().zip(want) {
        assert_eq!(strings(&term["squares"]).join("+"), *name);
        assert!(
            (term["re"].as_f64().unwrap() - re).hypot(term["im"].as_f64().unwrap() - im) < 1e-12,
            "{term}"
        );
    }
}

#[test]
fn the_start_has_7_moves_or_10_with_splits() {
    assert_eq!(
        [0, 1, 2, 3].map(|level| checkers(&format!("level={level}"), "").legal().len()),
        [7, 10, 10, 10]
    );
}

#[test]
fn a_split_shares_the_amplitude_by_the_movers_own_left_and_right() {
    assert_terms("c3^b4d4", &[("b4", 0.5, 0.5), ("d4", 0.5, -0.5)]);
    assert_terms("a3-b4 f6^g5e5", &[("e5", 0.5, -0.5), ("g5", 0.5, 0.5)]);
}

#[test]
fn a_merge_makes_the_piece_certain() {
    let game = checkers("", "c3^b4d4 h6-g5 b4d4^c5");
    assert_eq!(
        (game.squares()["c5"], game.squares().get("b4"), game.legal().len()),
        (1.0, None, 2)
    );
    let game = checkers("rules=cheqqers", "c3^b4d4 h6-g5 b4d4^c5");
    assert_eq!((game.squares()["b4"], game.squares()["d4"], game.legal().len()), (0.0, 0.0, 7));
}

#[test]
fn a_wrong_phase_stops_a_merge() {
    let game = checkers("fen=W:WKd4:BKh8", "d4^c5e5 h8-g7 c5-b6 g7-h8 b6-c5 h8-g7 c5e5^d6");
    assert_eq!(game.squares(), chances(&json!({"c5": 1, "g7": 1})));
}

#[test]
fn uneven_parts_merge_in_part() {
    let game = checkers("fen=W:Wc1:BKh8", "c1^b2d2 h8-g7 d2^c3e3 g7-h8 b2-a3 h8-g7 a3c3^b4");
    assert_close(
        &game.squares(),
        &chances(&json!({"b4": 0.625, "e3": 0.25, "a3": 0.125, "g7": 1})),
        "",
    );
}

#[test]
fn a_captor_that_is_not_there_loses_the_turn() {
    let lost = json("show checkers c3^b4d4 f6-e5 d4xf6@b4");
    assert_eq!(
        [&lost["pieces"]["b4"], &lost["pieces"]["e5"], &lost["turn"], &lost["clock"]],
        [&json!("w"), &json!("b"), &json!("black"), &json!(3)]
    );
    let made = json("show checkers c3^b4d4 f6-e5 d4xf6@d4");
    assert_eq!(
        [&made["pieces"]["f6"], &made["pieces"]["e5"], &made["clock"]],
        [&json!("w"), &json!(null), &json!(0)]
    );
}

#[test]
fn one_jump_can_make_two_measurements() {
    let squares = checkers("", "c3^b4d4 f6^e5g5 d4xf6@d4@g5").squares();
    assert_eq!(
        ["d4", "g5", "e5", "f6", "b4"].map(|square| squares.get(square).copied()),
        [Some(1.0), Some(1.0), None, None, None]
    );
}

#[test]
fn a_capture_without_looking_entangles() {
    let line = "c3^b4d4 b6-a5 g3-h4 a5xc3";
    assert_terms(line, &[("c3", -0.5, 0.5), ("d4+a5", 0.5, -0.5)]);
    assert_eq!(checkers("", line).legal(), ["d2xb4"]);
    assert_eq!(checkers("", &format!("{line} d2xb4@c3")).squares()["b4"], 1.0);
    let lost = checkers("", &format!("{line} d2xb4@A5+d4"));
    assert_eq!(
        (lost.moves()[4].as_str(), lost.squares()["d2"], lost.turn()),
        ("d2xb4@d4+a5", 1.0, Side::Black)
    );
    assert!(checkers("level=1", line).moves()[3].starts_with("a5xc3@"));
}

#[test]
fn the_dialects_differ_on_moving_again() {
    let after = |rules: &str, third: &str| {
        checkers(&format!("rules={rules} fen=W:Wc3,g1:Bd4,{third},f2"), "c3xe5")
    };
    assert_eq!(after("standard", "f6").legal(), ["e5xg7"]);
    assert_eq!(after("cheqqers", "f6").legal(), ["e5xg7", "g1xe3"]);
    assert_eq!(["standard", "cheqqers"].map(|rules| after(rules, "b6").turn()), [Side::Black; 2]);
    assert_eq!(after("paper", "b6").legal(), ["g1xe3"]);
}

#[test]
fn only_the_landed_part_jumps_on() {
    assert_eq!(
        checkers("size=9", "g3^f4h4 c7^b6d6 f4-g5 b6^a5c5 g5^f6h6 g7xi5").legal(),
        ["i5xg3"]
    );
}

#[test]
fn the_clock_draws_even_a_won_game() {
    assert_eq!(checkers("size=4 fen=W:WKa1,Kb2:Ba3", "b2-c1").status(), Status::Ongoing);
    assert_eq!(checkers("size=4 fen=W:WKa1,c1:Ba3", "a1-b2").status(), Status::White);
    assert_eq!(checkers("size=4 draw=1 fen=W:WKa1,c1:Ba3", "a1-b2").status(), Status::Draw);
}

#[test]
fn chains_may_be_typed_whole_or_by_their_ends() {
    for text in ["c3xe5xg7", "C3XG7", "11x18x25", "11x25", "11-25"] {
        assert_eq!(checkers("fen=W:Wc3:Bd4,f6,a7", text).moves(), ["c3xe5", "e5xg7"], "{text}");
    }
    let fork = checkers("fen=W:Wc1:Bb2,d2,b4,d4", "").play("c1xc5").unwrap_err();
    assert!(fork.to_string().contains("more than one chain"), "{fork}");
}

#[test]
fn a_refusal_names_the_rule() {
    for (options, moves, tried, rule) in [
        ("", "", "d4-e5", "no piece on d4"),
        ("", "", "f6-e5", "it is White's turn"),
        ("", "", "c3-c4", "light square"),
        ("", "", "c3-c5", "one square diagonally"),
        ("", "", "b2-c3", "c3 is occupied"),
        ("", "", "c3xe5", "must cross an enemy"),
        ("", "", "g3-i5", "not on the 8×8 board"),
        ("", "", "33-29", "from 1 to 32"),
        ("", "", "c3^d4", "two targets"),
        ("", "", "c3^d4d4", "two different targets"),
        ("", "", "c3e3^d4", "different pieces"),
        ("", "", "resign", "not a move"),
        ("", "c3-d4 h6-g5", "d4-c3", "only kings move backward"),
        ("", "c3-d4 f6-e5", "a3-b4", "compulsory: d4xf6"),
        ("", "c3^b4d4 h6-g5", "a3-b4", "b4 is a quantum square"),
        ("", "c3^b4d4 f6-e5", "d4xf6@a1", "can give @b4 or @d4"),
        ("", "c3^b4d4 f6-e5", "d4xf6@d4@e5", "no measurement is left"),
        ("level=0", "", "c3^b4d4", "level 1"),
        ("level=2", "c3^b4d4 h6-g5", "b4d4^c5", "level 3"),
        ("size=10", "", "11-15", "only on the 8×8"),
        ("fen=W:Wc3,g1:Bd4,f6,f2", "c3xe5", "g1xe3", "e5 must jump on"),
        ("fen=W:Wc3:Bd4,a7", "", "c3xe5xg7", "the turn ends on e5"),
        ("fen=W:Wc3:Bd4", "c3xe5", "e5-f6", "White has won"),
    ] {
        let mut game = checkers(options, moves);
        let before = (game.moves().to_vec(), game.squares());
        let error = game.play(tried).unwrap_err().to_string();
        assert!(error.contains(rule), "{tried}: {error}");
        assert_eq!((game.moves().to_vec(), game.squares()), before);
    }
}
