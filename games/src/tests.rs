//! The chess variants against the move counts of chess.

use super::*;

/// Positions and counts from the Chess Programming Wiki's "Perft Results".
const PERFT: [(&str, u32, u64); 6] = [
    (chess::fen::START, 3, 8902),
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 3, 97862),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 4, 43238),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -", 3, 9467),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62379),
    ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 3, 89890),
];

fn perft<S: State>(state: &S, depth: u32) -> u64 {
    let mut moves = Vec::new();
    state.moves(&mut moves);
    moves.retain(|&legal| S::is_classical(legal));
    if depth == 1 {
        return moves.len() as u64;
    }
    let below = |legal| {
        let mut next = state.clone();
        next.play(legal);
        perft(&next, depth - 1)
    };
    moves.into_iter().map(below).sum()
}

fn assert_counts_as_chess<G: BuiltIn>(options: &[(&str, &str)]) {
    for (fen, depth, count) in PERFT {
        let game =
            G::new(&Options::from_iter(options.iter().copied()).and("fen", Some(fen))).unwrap();
        assert_eq!(perft(game.state(), depth), count, "{} {fen}", G::ABOUT.name);
    }
}

#[test]
fn moves_without_superposition_have_the_counts_of_chess() {
    assert_counts_as_chess::<EigenChess>(&[]);
    assert_counts_as_chess::<PairedChess>(&[]);
    assert_counts_as_chess::<CloudChess>(&[("growth", "0")]);
    assert_counts_as_chess::<CloudChess>(&[("growth", "0"), ("player", "black")]);
}
