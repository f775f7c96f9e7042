//! What each move did, in words.

use ketboard::{Session, Side};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

/// A game, its options, its moves, and the story of the last.
const CASES: [[&str; 4]; 19] = [
    [
        "checkers",
        "",
        "c3^b4d4 f6-e5 d4xf6@b4",
        "White tries to jump from d4 over e5. The measurement finds White's piece on b4. Nothing is on d4, so the turn is lost.",
    ],
    [
        "checkers",
        "",
        "c3^b4d4 f6-e5 d4xf6@d4",
        "The measurement finds White's piece on d4. White's piece jumps from d4 to f6, and takes Black's piece.",
    ],
    [
        "checkers",
        "fen=W:Wc3,g1:Ba5,h8",
        "c3^b4d4 a5xc3",
        "Black's piece jumps from a5 to c3, and takes half of White's piece. It stays behind if that was not there, so the two are now entangled.",
    ],
    [
        "checkers",
        "fen=W:Wc7:Bh6",
        "c7^b8d8",
        "White's piece splits from c7 to b8 and d8. It is crowned on b8 and d8.",
    ],
    [
        "checkers",
        "fen=W:WKd4:BKh8",
        "d4^c5e5 h8-g7 c5-b6 g7-h8 b6-c5 h8-g7 c5e5^d6",
        "White's king merges from c5 and e5 to d6. Nothing arrives on d6. It is now on c5 for certain.",
    ],
    [
        "split-chess",
        "fen=3qk3/8/8/8/8/8/8/R3K3_b",
        "d8^a5d5 a1a5",
        "White's rook moves from a1 to a5, and takes half of Black's queen.",
    ],
    [
        "split-chess",
        "",
        "b1^a3c3 d7d5 c3d5@0",
        "White tries to capture from c3 on d5, but the knight is not there. The turn is spent. Now certain: White's knight on a3.",
    ],
    [
        "split-chess",
        "",
        "b1^a3c3 d7d5 c2c4",
        "White's pawn moves from c2 to c4, unless a piece is on c3. It is on c4 with chance 50%.",
    ],
    [
        "split-chess",
        "",
        "b1^a3c3 d7d5 c2c3@1",
        "The measurement finds c3 empty. White's pawn moves from c2 to c3. Now certain: White's knight on a3.",
    ],
    [
        "paired-chess",
        "",
        "g1f3+e2e4 d7d5 a2a3+e4d5@e4d5",
        "White moves either the pawn from a2 to a3 or the pawn from e4 to d5. The measurement picks the pawn from e4 to d5. Black's pawn is taken.",
    ],
    [
        "paired-chess",
        "fen=4k3/8/8/8/8/8/8/R3K3_w",
        "a1a8+a1b1",
        "White moves either the rook from a1 to b1 or the rook from a1 to a8. Black is in check with chance 50%.",
    ],
    [
        "eigen-chess",
        "",
        "g1f3+g1h3",
        "On board A, White's knight moves from g1 to f3. On board B, White's knight moves from g1 to h3.",
    ],
    [
        "eigen-chess",
        GHOSTS,
        "A:f3e5",
        "White's knight collapses from f3 onto its partner, and is whole on e5. Black's knight is displaced from e5 of board A.",
    ],
    ["eigen-chess", GHOSTS, "A:f3e5 A:e5g5", "Black's knight is saved, and is whole on g5."],
    [
        "eigen-chess",
        GHOSTS,
        "A:f3e5 B:g5e5",
        "Black's knight is forfeited, with its partner on g5.",
    ],
    [
        "cloud-chess",
        "fen=7k/8/8/8/8/8/8/KR6_w",
        "b1b8",
        "White's rook moves from b1 to b8. Black is in check.",
    ],
    [
        "hidden-chess",
        "fen=r5k1/8/8/8/8/8/8/7K_b",
        "a8f8",
        "Black moves the piece that began on a8, out of sight.",
    ],
    [
        "hidden-chess",
        "fen=r5k1/8/8/8/8/8/8/7K_b",
        "a8f8 h1g1 g8g7 g1f1",
        "White tries to move from g1 to f1. It is refused, because it is illegal on the true board.",
    ],
    [
        "hidden-chess",
        "fen=r5k1/8/8/8/8/8/8/N6K_b",
        "a8a1",
        "Black moves the piece that began on a8, out of sight. White's knight on a1 is taken. White loses a1c2, a1b3 and h1g1. White is in check.",
    ],
];
const GHOSTS: &str = "fen=4k3/8/8/4n3/8/5N2/8/R3K3_w fen_b=4k3/8/8/4N1n1/8/8/8/4K2R_w";

fn told(game: &str, options: &str) -> Session {
    let options = options.split(' ').filter_map(|option| option.split_once('='));
    let mut session = Session::new(game, options).unwrap();
    session.keep_stories().unwrap();
    session
}

#[test]
fn each_kind_of_move_is_told() {
    let mut wrong = Vec::new();
    for [game, options, moves, story] in CASES {
        let mut session = told(game, options);
        moves.split(' ').for_each(|text| session.play(text).unwrap());
        let last = session.view(Some(Side::White)).stories.pop().unwrap();
        if last != story {
            wrong.push(last);
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_move_of_a_random_game_has_a_story_that_a_replay_gives_again() {
    let games = [
        ("checkers", ""),
        ("split-chess", "terms=16"),
        ("paired-chess", "coins=2"),
        ("eigen-chess", "collapse=measure"),
        ("cloud-chess", "start=960"),
        ("hidden-chess", "start=960"),
    ];
    for (game, options) in games {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut session = told(game, options).with_seed(1);
        while let Some(chosen) =
            session.legal().choose(&mut rng).filter(|_| session.moves().len() < 60)
        {
            session.play(chosen).unwrap();
        }
        session.undo().unwrap();
        let stories = session.view(Some(Side::Black)).stories;
        assert_eq!(stories.len(), session.moves().len());
        for story in &stories {
            assert!(
                story.ends_with('.') && !story.contains("  ") && !story.contains(" 0% of"),
                "{game}: {story}"
            );
        }
        let mut again = Session::read(&session.record().unwrap()).unwrap();
        again.keep_stories().unwrap();
        assert_eq!(again.view(Some(Side::Black)).stories, stories);
    }
}
