//! Times the replay of a whole game, as when a saved one is opened.
//!
//! `cargo bench --bench replay`

use ketboard::Session;

/// Thirty moves with four measurements, and the exact chances at the end.
#[divan::bench]
fn split_chess() {
    let mut game = Session::new("split-chess", [("", ""); 0]).expect("the game exists");
    for text in include_str!("../tests/fixtures/split-chess-14.txt").split_whitespace() {
        game.play(text).expect("the move is legal");
    }
    assert!((game.squares()["e1"] - 0.75).abs() < 1e-12 && game.legal().len() == 347);
}

fn main() {
    divan::main();
}
