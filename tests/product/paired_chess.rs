//! The worked examples of paired chess.

use crate::common::*;

fn start() -> Line {
    Line::of("paired-chess")
}

fn opening() -> Line {
    start().then("g1f3+e2e4 d7d5 d2d3 e7e5 b1c3 c8g4")
}

#[test]
fn a_pair_makes_two_worlds() {
    start().has("legal=210 coins=0 worlds=1 check=0");
    let pair = start().then("e2e4+g1f3");
    pair.has("g1=1/2 f3=1/2 e2=1/2 e4=1/2 coins.0=g1f3+e2e4 worlds.1.bits=1")
        .then("d7d5")
        .has("legal=591");
}

#[test]
fn a_capture_probes() {
    let line = opening().then("c1d2");
    line.has("legal=1028").odds("g4f3", "hit=1/2 miss=1/2").then("g4f3@hit").has("e2=1 g1=0");
    line.then("g4f3@miss").has("f3=1 g1=1 e4=1");
}

#[test]
fn a_conditional_move_needs_a_partner() {
    let line = opening().then("c1d2");
    line.refuses("g4d1", "needs a partner")
        .refuses("d5e4", "needs a partner")
        .refuses("g4d1+d5e4", "neither half");
    line.odds("g4d1+b8c6", "g4d1=1/2").then("g4d1+b8c6@g4d1").has("e4=1 b8=1 g4=0");
    line.odds("g4d1+e5e4", "e5e4=1/2").then("g4d1+e5e4@e5e4").has("f3=1 e2=1");
    line.odds("d5e4+b8c6", "d5e4=1/2");
}

#[test]
fn an_entangled_piece_moves_with_a_partner() {
    opening().has("legal=740").refuses("f3g5", "needs a partner");
    opening().then("a2a3+f3g5").has("g5=1/2 e2=1/2 a3=1/2 e4=1/2 coins=1");
    opening().odds("f3g5+e4d5", "e4d5=1/2").then("f3g5+e4d5@e4d5").has("worlds=1");
}

#[test]
fn a_gathering_move_reunites_a_piece() {
    let line = start().then("g1f3+g1h3 e7e6");
    line.has("legal=392").then("Ng5").has("worlds=1 g5=1 moves.2=Ng5");
    line.then("f3g5+h3g5").has("worlds=1 g5=1");
    start().then("e2e3+a2a3 d7d6 e4").has("moves.2=Pe4 e4=1");
}

#[test]
fn a_king_may_take_a_risk() {
    let line = start().fen("8/8/6k1/8/8/8/4P3/4K1N1 w").then("g1f3+e2e4 g6g5");
    line.odds("e1d1+f3g5", "f3g5=1/2").then("e1d1+f3g5@f3g5").has("status=white");
    start().fen("8/8/3k4/8/8/8/4P3/4K1N1 w").then("g1f3+e2e4 d6d5").has("d5=1");
}

#[test]
fn en_passant() {
    let line = start().fen("8/8/1k6/8/5p2/8/4P1p1/K5N1 w");
    let paired = line.then("g1f3+e2e4");
    paired.has("legal=92").refuses("f4e3", "needs a partner").refuses("g2g1q", "needs a partner");
    paired.odds("f4e3+b6c6", "f4e3=1/2 b6c6=1/2").odds("g2g1q+f4e3", "f4e3=1/2 g2g1q=1/2");
    line.then("e2e3+e2e4 f4e3").has("worlds=1");
}

#[test]
fn check_has_a_chance() {
    let line = start().fen("4k3/p7/8/8/8/8/8/3QK3 w");
    line.then("d1d2+d1h5").has("check=1/2").then("a7a6").has("a6=1");
    let checked = line.then("d1a4+d1h5");
    checked
        .has("check=1 legal=15")
        .refuses("a7a6", "king attacked in every world")
        .then("e8f7")
        .has("f7=1");
}

#[test]
fn promotions_differ() {
    start()
        .fen("k7/8/8/8/8/5N2/K5p1/8 b")
        .then("g2g1n+g2g1q")
        .has("worlds=2 g1=1")
        .then("f3g1")
        .has("worlds=1");
}

#[test]
fn a_double_threat_measures_twice() {
    let line = start().fen("4k3/8/8/8/r6r/8/8/1N2K1N1 w").then("b1c3+g1f3");
    let both = line.then("a4a5+h4h5");
    both.has("worlds=4 legal=230").odds("c3a4+f3h4", "f3h4=1/2").odds("c3a4+f3h4@f3h4", "hit=1/2");
    both.then("c3a4+f3h4@f3h4@hit").has("a5=1 b1=1");
    line.then("a4a5").odds("e1d1+f3h4", "f3h4=1/2").then("e1d1+f3h4@f3h4").has("h4=1 f3=0");
}

#[test]
fn surviving_worlds_are_prepared_directly() {
    let line = start().then("d2d4+e2e4 d7d5+e7e5");
    let line = line.odds("a2a3+e4d5", "a2a3=3/4").then("a2a3+e4d5@a2a3");
    let circuit = line.has("worlds=3 e4=1/3 e5=2/3").circuit("--mode literal");
    // Coin 0 is 1 and coin 1 is 0 in the world that was deleted. Bit 0 is rightmost.
    let bitstrings = circuit["outcomes"].as_object().unwrap().keys();
    assert_eq!(Vec::from_iter(bitstrings.map(|bits| &bits[8..])), ["10", "11", "00"]);
    assert_eq!(strings(&circuit["bits"])[..3], ["coin d2d4+e2e4", "coin d7d5+e7e5", "d2"]);
    assert!(circuit["checkpoint"].is_number());
    let coins = line.circuit("");
    assert_eq!(Vec::from_iter(coins["outcomes"].as_object().unwrap().keys()), ["00", "10", "11"]);
}

#[test]
fn the_oldest_coin_is_measured_past_the_cap_or_for_want_of_a_turn() {
    start().then("-o coins=1 g1f3+e2e4 d7d5+e7e5@0").has("f3=1 e4=0 d5=1/2");
    let line = start().fen("7k/5K2/8/6Q1/8/8/8/8 w");
    line.then("g5g6+g5g7@0").has("status=draw");
    line.then("g5g6+g5g7@1").has("status=white");
    line.then("g5h5+g5g7").has("status=white worlds=2");
}

#[test]
fn a_third_repetition_draws_though_a_pawn_moved_in_a_lost_world() {
    let round = "g1f3+e2e4@0 g8f6 f3g1 f6g8";
    start().then("-o coins=0").then(round).has("status=ongoing").then(round).has("status=draw");
}

#[test]
fn the_sources_spellings_are_read() {
    let line = start().then("1. Ng1-f3(0.5) + e2-e4(0.5) d5 2. d3 e5 3. Nc3 Bg4 4. Bd2");
    line.then("Bg4-(x)f3@hit").has("moves.0=g1f3+e2e4 moves.7=g4f3@hit");
    line.then("Bg4-xd1 + Nc6@g4d1").has("moves.7=g4d1+b8c6@g4d1");
    start()
        .then("e2-e4 (0.5) + d2-d4(0.50)")
        .has("moves=1")
        .refuses("e5(0.3) + d5(0.7)", "must be 0.5");
    start().fen("k7/8/8/8/8/8/K5p1/8 b").then("g2-g1=Q").has("moves.0=g2g1q");
}
