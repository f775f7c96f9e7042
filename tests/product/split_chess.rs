//! The worked examples of split chess, and its circuits.

use crate::common::*;

fn start() -> Line {
    Line::of("split-chess")
}

fn split() -> Line {
    start().then("b1^a3c3 e7e5")
}

#[test]
fn a_merge_interferes() {
    start().has("legal=24 castling=KQkq en_passant=null clock=0 kinds.b1=N layers.0.0.board=ffff00000000ffff");
    split()
        .has("a3=1/2 c3=1/2 b1=0 legal=59 en_passant=e6")
        .then("a3c3^b5")
        .has("b5=1 a3=0 c3=0 layers.0=1");
    let turned = split().then("c3e4 a7a6 e4c3 a6a5");
    turned.has("layers.0.0.re=0.7071 layers.0.1.re=-0.7071");
    turned.then("a3c3^b5").has("c3=1 b5=0");
    turned.then("c3a3^b5").has("a3=1 b5=0");
}

#[test]
fn an_excluded_move_measures_its_target() {
    split().odds("c2c3", "0=1/2 1=1/2");
    split().then("c2c3@1").has("a3=1 kinds.c3=P c2=0");
    split().then("c2c3@0").has("c3=1 kinds.c3=N c2=1 turn=black");
    split().then("c2c4").has("c2=1/2 c4=1/2");
}

#[test]
fn pieces_of_one_kind_trade_places() {
    let line = start().fen("4k3/8/8/8/8/8/8/1N2K1N1 w -").then("g1^f3h3 e8e7 b1d2 e7e8");
    line.then("d2f3").has("f3=1 d2=1/2");
    line.then("d2^f3b3").has("b3=3/4 f3=3/4 d2=0");
    line.then("d2^b3f3").has("b3=1/2 f3=1/2 d2=1/2");
}

#[test]
fn paths_control_splits_and_merges() {
    let line = start().fen("4k3/8/8/2n5/8/8/8/R3K3 b -").then("c5^a4e4 a1^a6c1");
    let line = line.has("a6=1/4 c1=3/4").then("e8e7 c1d1 e7e8");
    line.then("a6d1^a1").has("a1=3/4 d1=1/4");
    line.then("d1a6^a1").has("a1=3/4 a6=1/4");
    start().then("d2d4 a7a6 c1^e3g5 a6a5 e3g5^c1").has("c1=1");
}

#[test]
fn slides_leave_no_trace() {
    let line = start().then("e2e4 a7a6 g1^h3f3 a6a5 f1^e2b5 b7b6 d1h5");
    let line = line.has("h5=1/4").then("a5a4 d1h5 h7h6");
    line.then("h3f3^g1").has("g1=1/2 f3=1/2");
    line.then("d1h5 c7c6 d1h5 g7g6 h3f3^g1").has("g1=1");
}

#[test]
fn a_capture_measures_the_attacker_and_not_the_victim() {
    let line = start().fen("4k3/5r2/8/8/8/8/5P2/4K1N1 w -").then("g1^f3h3");
    line.odds("f7f2", "1=1/2").then("f7f2@1").has("kinds.f2=r h3=1 clock=0");
    line.then("f7f2@0").has("f7=1 f3=1 clock=2");
    line.then("f7f3").has("f3=1 h3=1/2");
}

#[test]
fn layers_do_not_interfere() {
    let line =
        start().fen("r3k3/8/8/4b3/8/8/8/1NQ1K3 w -").then("b1^a3c3 e8e7 c1c4 a8a3 c4b4 e5c3");
    line.has("layers=2").then("c1b4^f4").has("b4=1/2 f4=1/2 layers.0=2 layers.1=2");
}

#[test]
fn a_pawn_captures_only_where_its_victim_is() {
    let line = start().then("e2e4 g8^f6h6 e4e5 a7a6 e5f6");
    line.has("e5=1/2 f6=1/2 h6=1/2")
        .then("a6a5")
        .odds("f6g7", "1=1/2")
        .then("f6g7@1")
        .has("g7=1 h6=0");
    start()
        .fen("4k3/1P6/1n6/8/8/8/8/4K3 b -")
        .then("b6^a8d5 b7a8q")
        .has("a8=1/2 kinds.a8=Q b7=1/2 kinds.b7=P");
}

#[test]
fn en_passant() {
    start()
        .fen("1n2k3/2p5/8/1P6/8/8/8/4K3 b -")
        .then("b8^a6c6 e1e2 c7c5 b5c6")
        .has("c6=1 c5=0 a6=1/2 c7=1/2");
    let line = start().fen("4k3/3p4/8/2P5/2N5/8/8/4K3 w -").then("c4^d6b6 d7d5");
    line.odds("c5d6", "1=1/2").then("c5d6@1").has("d6=1 d5=0 d7=0 kinds.d6=P");
    line.then("c5d6@0").has("d7=1 c5=1");
}

#[test]
fn castling() {
    start()
        .fen("4k3/8/8/8/5R2/8/8/4K2R w K")
        .then("f4^f3f1 e8e7 e1g1")
        .has("f1=1 h1=1/2 g1=1 castling=-");
    let line = start().fen("4k3/8/8/8/8/2N5/8/R3K3 w Q");
    line.then("c3^b1b5 e8e7 e1c1").has("a1=1/2 c1=1/2 d1=1/2 e1=1/2");
    line.then("c3^d1b5 e8e7").odds("e1c1", "0=1/2").then("e1c1@0").has("castling=Q");
    // Black's king is not castling with White's right.
    start().fen("8/8/8/8/8/8/8/R1k1K3 b Q").then("c1d1 e1e2 d1c1").has("a1=1 c1=1 d1=0");
}

#[test]
fn half_a_king_plays_on() {
    let line = start().fen("4k3/8/8/8/8/8/8/3RK3 b -").then("e8^d8e7 d1d8");
    line.has("status=ongoing")
        .odds("e7d8", "1=1/2")
        .then("e7d8@1")
        .has("kinds.d8=k status=ongoing");
    line.then("e7d8@0").has("status=white legal=0");
    let late = start().fen("4k3/8/8/8/8/8/8/3RK3 b - - 98 1").then("e8^d8f8");
    late.then("d1d8@1").has("status=draw");
    late.then("d1d8@0").has("status=white");
}

#[test]
fn the_cap_measures_the_movers_nearest_square() {
    start().then("-o terms=2 b1^a3c3 g8^f6h6@1").has("f6=1 a3=1/2");
}

#[test]
fn the_benchmark_game() {
    let mut line = start();
    for text in fixture("split-chess-14.txt").split_whitespace() {
        if let Some((bare, _)) = text.split_once('@') {
            line.odds(bare, "1=1/2");
        }
        line = line.then(text);
    }
    line.has("layers=2 legal=347 b1=1/4 e1=3/4 d1=1/2 f5=1/2 h5=1/2 a6=1/2 e6=1/2 b8=1/2 d8=1/2");
    let layers = line.shown()["layers"].take();
    assert_eq!((0..2).map(|layer| layers[layer].as_array().unwrap().len()).sum::<usize>(), 24);
}

#[test]
fn unitarys_spelling_is_read() {
    let line = start().then("b1^a3c3:SPLIT_JUMP:BASIC e7^e5.m1:PAWN_TWO_STEP:BASIC");
    line.then("c2c3.m1:PAWN_STEP:EXCLUDED").has("moves.1=e7e5 moves.2=c2c3@1");
    let line = start().fen("r3k3/1P6/8/8/8/8/8/4K3 w -");
    line.then("b7a8Q.m1:PAWN_CAPTURE:CAPTURE").has("moves.0=b7a8q");
    line.refuses("b7a8Q.m0:PAWN_CAPTURE:CAPTURE", ".m0 is impossible");
}

#[test]
fn an_illegal_move_is_told_its_rule() {
    split()
        .refuses("e2^e3e4", "pawns neither split nor merge")
        .refuses("g1^f3f3", "three different squares")
        .refuses("g1^f3e2", "e2 may hold White's pawn")
        .refuses("a3c3^a4", "a knight cannot move from a3 to a4")
        .refuses("f1c4", "White's pawn on e2 is in the way")
        .refuses("Nb5", "ambiguous, and could be a3b5 or c3b5")
        .refuses("c2c3@2", "can give @0 or @1")
        .refuses("e2e4@1", "no measurement is left");
}

#[test]
fn literal_circuits_hold_the_rules_gates() {
    let qasm = |line: &Line| line.circuit("--mode literal")["qasm"].as_str().unwrap().to_owned();
    let merged = split().then("a3c3^b5");
    for gate in ["sqrt_iswap q", "barrier", "sqrt_iswapdg q"] {
        assert!(qasm(&merged).contains(gate), "{gate}");
    }
    let slide = qasm(&split().then("c2c4"));
    assert!(slide.contains("negctrl @ x") && slide.contains("\nctrl @ iswap"), "{slide}");
    assert!(qasm(&start().then("e2e4 g8^f6h6 e4e5 a7a6 e5f6")).contains("\ncx q"));
    // The perfect merge still interferes on a device, and a move later there is nothing to read.
    assert_facts(
        &merged.circuit("--device ibm_fez"),
        "mode=faithful qubits=2 two_qubit_gates=3",
        "merged",
    );
    let idle = merged.then("a7a6").circuit("");
    assert_eq!((idle["qubits"].as_u64(), idle["outcomes"].get("1")), (Some(1), None));
}

#[test]
fn a_question_runs_only_its_own_pieces_moves_however_many_terms_there_are() {
    let splits =
        "b1^a3c3 b8^a6c6 g1^f3h3 g8^f6h6 e2e4 e7e5 f1^c4b5 f8^c5e7 d2d3 d7d6 c1^e3g5 c8^e6g4";
    let circuit = start().then(splits).then("a2a3@1").circuit("--next h7h6");
    assert_facts(&circuit, "mode=faithful qubits=2 moves_run=1 moves_run.0=4", "a question");
}

#[test]
fn undo_crosses_a_measurement() {
    let mut game = ketboard::Session::new("split-chess", [("terms", 8)]).unwrap();
    for text in ["b1^a3c3", "e7e5", "c2c3"] {
        game.play(text).unwrap();
    }
    game.undo().unwrap();
    game.play("a3c3^b5").unwrap();
    assert_eq!(game.squares()["b5"], 1.0);
}

#[test]
fn routing_does_not_trust_a_wire_that_is_never_read() {
    let line = start().fen("r3k2r/1pp2pp1/1n4n1/P2pP2P/p2Pp2p/1N4N1/1PP2PP1/R3K2R w KQkq").then(
        "-o terms=64 h5h6 a8a5 a1^d1a3 g6^e7f8 g3f5 e4e3 f5^d6g3 a5^a7a6 d1^d3a1 f7f6 d6^f5c4 h8h7 b3^d2c5@1
        a7^a8a6 c4^a3a5 b6^d7c8@0 h1h3 a6e6 f5d6 b7b6 g3^h1e4@0 e7^f5g6@0 d2^c4b1@0 d7f8 c5^a6e4@0
        e8^e7d8@1 c4^a3a5@0 a7^b7a8@1 c4^d2d6 f8^g6e6 d2^f3b3@0 g6f8",
    );
    let circuit = line.circuit("--next e4^d2c3 --device ibm_fez --tolerance 1");
    let ran = Folder::new()
        .write("sent.qasm", circuit["qasm"].as_str().unwrap())
        .json("run sent.qasm --exact");
    let chance_of = |outcome: &str| -> f64 {
        let odds = chances(&ran["odds"]).into_iter();
        odds.filter(|(bits, _)| circuit["outcomes"][bits] == outcome)
            .map(|(_, chance)| chance)
            .sum()
    };
    assert!((chance_of("0") - 0.8).abs() < 1e-9 && (chance_of("1") - 0.2).abs() < 1e-9, "{ran}");
}
