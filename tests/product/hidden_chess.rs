//! The worked examples of hidden chess, and what its front ends keep from the player.

use serde_json::Value;

use crate::common::*;

fn start() -> Line {
    Line::of("hidden-chess")
}

fn open_game() -> Line {
    start().then("e2e4 e7e5 a2a3")
}

#[test]
fn a_hidden_move_leaves_phantoms_until_it_is_seen_or_deduced() {
    start().has("legal=20 method=exact worlds=1 uncertain=0 pieces.e7.in_sight=true pieces.g8.in_sight=false");
    let line = start().then("e2e4 g8f6");
    line.has("f6=1/2 h6=1/2 bits=1 legal=30 report.moved=g8 pieces.g8.possibilities.Nh6=1/2");
    line.then("e4e5").has("f6=1 pieces.g8.in_sight=true report.in_sight.g8=Nf6");
    start().then("e2e4 g8h6 e4e5").has("h6=1 pieces.g8.in_sight=false");
    start().then("e2e4 b8c6").has("c6=1");
}

#[test]
fn reports_narrow_a_piece_down() {
    open_game().then("f8c5").has("c5=1/3 d6=1/3 e7=1/3 bits=1.5850");
    open_game().then("d8f6").has("e7=1/3 f6=1/3 g5=1/3");
    open_game().then("d8h4").has("h4=1 legal=25").refuses("f2f3", "lists it as lost");
    start().then("d2d4 e7e6 a2a4 f8b4").has("b4=1 legal=5 report.check=true");
    start().then("e2e4 g8f6 a2a3 f6e4").has("e4=1 lead=-1 lost.0=P");
}

#[test]
fn worlds_with_fewer_moves_weigh_more() {
    start().then("a2a3 g8f6 b2b3 f6d5").has("g8=0.4038 f5=0.2115 d5=0.1923 h5=0.1923");
}

#[test]
fn a_refusal_tells_too() {
    let ending = start().fen("r5k1/8/8/8/8/8/8/7K b - - 0 1");
    let line = ending.then("a8f8").has("worlds=10 f8=1/10").then("h1g1 g8g7");
    line.has("worlds=48 legal=5 pieces.a8.possibilities.Rf8=0.0700 tries.g1f1=0.9300");
    let refused = line.then("g1f1");
    refused
        .has("worlds=3 legal=4 f8=1 turn=white refused.0=g1f1 clock=3")
        .refuses("g1f1", "already been refused");
    ending.then("a8d8 h1g1 g8g7 g1f1").has("worlds=45 turn=black");
}

#[test]
fn a_cap_draws_the_phantoms() {
    let capped = open_game().then("-o cap=1");
    capped
        .odds("f8c5", "Be7=1/2 Bd6=1/2")
        .then("f8c5@Be7")
        .has("c5=1/2 e7=1/2 d6=0 report.shown=2");
    open_game().then("-o cap=0 f8c5").has("c5=1");
    open_game().then("-o cap=2 f8c5").has("c5=1/3");
}

#[test]
fn hyper_mode_hides_which_piece_moved() {
    let line = start().then("-o hyper=true e2e4");
    line.then("g8f6")
        .has("worlds=13 uncertain=10 bits=5.0584 f6=2/13 a5=1/13 a6=0 report.moved=null");
    line.then("e7e5").has("worlds=1 report.lost.0=e4e5 clock=1");
}

#[test]
fn a_secret_back_rank_is_inferred() {
    let line = start().then("-o start=double960 deal@RNBQKBNR@BBQNNRKR");
    line.has("worlds=960 bits=17.3940 cards.a8.chances.R=3/8");
    let moved = line.then("e2e4 d8c6");
    moved.has("worlds=552 cards.c6.chances.N=0.4361 cards.c6.chances.empty=0.5639 cards.c6.if_occupied.N=1");
    moved.has("cards.a8.chances.R=0.3911 pieces.d8.possibilities.Kc8=0.1279");
}

#[test]
fn a_prior_weighs_and_pins() {
    let line = start().then("-o start=double960 -o prior=Kg,Qc:3");
    let odds = line.circuit("--next deal@RNBQKBNR")["odds"].take();
    assert_eq!(odds.as_object().unwrap().len(), 108);
    assert_facts(&odds, "BBQNNRKR=1/48", "the prior");
    line.then("deal@RNBQKBNR@BBQNNRKR").has("uncertain=6 bits=11.2748 cards.c8.chances.Q=3/8");
    line.refuses("deal@RNBQKBNR@RNBQKBNR", "is impossible");
    start()
        .then("-o start=double960 -o prior=Ba,Bb,Qc,Nd,Ne,Kg deal@RNBQKBNR")
        .has("worlds=1 moves.0=deal@RNBQKBNR");
}

#[test]
fn impossible_options_are_refused() {
    start()
        .refuses("-o start=double960 -o prior=Ka", "leaves no back rank")
        .refuses("-o start=double960 -o prior=Qc:-1", "neither a pin")
        .refuses("-o prior=Kg", "needs start=double960")
        .refuses("-o hyper=true -o cap=1", "cannot go with hyper")
        .refuses("-o cap=-1", "whole number");
}

/// Two true games that the player cannot tell apart.
const TWINS: [&str; 2] = ["e2e4 e7e5 a2a3 f8c5@Be7", "e2e4 e7e5 a2a3 f8e7@Bc5"];

/// What is printed, without the name of the file that the game was saved to.
fn transcript(ran: Ran) -> String {
    assert_eq!(ran.code, 0, "{}", ran.err);
    (ran.out + &ran.err)
        .lines()
        .filter(|line| !line.contains("hidden-chess-"))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn the_players_terminal_shows_only_the_view() {
    for flags in ["--explain", "--json"] {
        let [first, second] = TWINS.map(|moves| {
            let words =
                format!("play hidden-chess -o cap=1 {moves} --black random --seed 1 {flags}");
            transcript(Folder::new().typing(&words, "moves\nhint\nd2d5\nboard\nquit\n"))
        });
        assert_eq!(first, second);
    }
    let folder = Folder::new();
    let words = "play hidden-chess -o cap=1 e2e4 e7e5 a2a3 --black cmd:sh\u{a0}bot --explain --save game.json";
    folder.write("bot", "while read line; do echo '{\"move\": \"f8c5\"}'; done");
    let told = transcript(folder.typing(words, "quit\n"));
    assert!(
        told.contains("the piece that began on f8, out of sight")
            && !told.contains("f8c5")
            && !told.contains("circuit"),
        "{told}"
    );
    assert!(folder.read("game.json").contains("f8c5@B"));
}

#[test]
fn a_bot_on_the_players_side_gets_only_the_view() {
    let [first, second] = TWINS.map(|moves| {
        let folder = Folder::new();
        folder.write("bot", "head -n 1 > asked.json");
        folder.text(&format!(
            "play hidden-chess -o cap=1 {moves} --white cmd:sh\u{a0}bot --black random --seed 1"
        ));
        folder.read("asked.json")
    });
    assert_eq!(first, second);
    assert!(first.contains(r#""moves":["e2e4","?","a2a3","?"]"#), "{first}");
}

#[test]
fn the_engine_shows_only_the_view_unless_it_referees() {
    let answers = |moves: &str, referee: bool| {
        let moves = Vec::from_iter(moves.split(' '));
        let new = serde_json::json!({"command": "new", "game": "hidden-chess", "options": {"cap": 1}, "moves": moves, "seed": 1, "referee": referee});
        let requests = [
            r#""hint""#,
            r#""circuit""#,
            r#""record""#,
            r#""play", "move": "h2h3""#,
            r#""legal""#,
            r#""play", "move": "c5d4""#,
            r#""undo""#,
        ];
        let lines = requests.map(|request| format!("{{\"command\": {request}}}\n")).concat();
        Folder::new().typing("engine", &format!("{new}\n{lines}")).out
    };
    let veiled = answers(TWINS[0], false);
    assert_eq!(veiled, answers(TWINS[1], false));
    let are_ok = |text: &str| {
        Vec::from_iter(
            text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["ok"] == true),
        )
    };
    assert_eq!(are_ok(&veiled), [true, true, true, false, true, false, false, true]);
    assert_eq!(are_ok(&answers(TWINS[0], true)), [true; 8]);
}

#[test]
fn undo_takes_back_the_last_played_move_with_its_reply_and_any_refusal() {
    let folder = Folder::new();
    let words = "play hidden-chess -o fen=r5k1/8/8/8/8/8/8/7K_b a8f8 h1g1 g8g7 --black random --save game.json";
    let told = folder.typing(words, "g1f1\nundo\nquit\n").out;
    assert!(
        told.contains("g1f1, which is refused") && told.contains("Took back 3 moves"),
        "{told}"
    );
    assert_facts(&folder.json("show --file game.json"), "moves=1 worlds=10", "undone");
}

#[test]
fn a_sample_that_has_lost_the_truth_still_gives_it_a_chance() {
    let shown = Folder::new().json(
        "show hidden-chess -o hyper=true -o start=double960 -o prior=Qc:3,Kg deal@RQKNRNBB@BRNNQBKR g2g4 h7h5 \
         g4h5 h8h5 h1f3 h5h6 f1e3 e7e6 a2a4 d7d5 b2b4 d8c6 f3d5 b7b5 d5c6 a8c6",
    );
    assert_eq!(shown["method"], "sampled");
    let rook = shown["pieces"]["b8"]["possibilities"]["Rb8"].as_f64().unwrap_or(0.0);
    assert!(rook > 0.01, "{}", shown["pieces"]["b8"]);
}

#[test]
fn the_player_cannot_undo_before_moving_and_a_forfeit_ends_the_secrets() {
    let new = r#"{"command": "new", "game": "hidden-chess", "options": {"player": "black"}, "moves": ["g1f3"]}"#;
    let ran = Folder::new().typing("engine", &format!("{new}\n{{\"command\": \"undo\"}}\n"));
    assert!(ran.out.contains("there is no move to take back"), "{}", ran.out);
    let ran = Folder::new().typing("play hidden-chess e2e4 g8f6 --black cmd:false --json", "a3\n");
    assert!(ran.out.contains(r#""moves":["e2e4","g8f6","a2a3"]"#), "{}", ran.out);
}
