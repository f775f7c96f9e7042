//! FEN, SAN and PGN, as people write them.

use crate::common::*;

const GAMES: [&str; 3] = ["split-chess", "paired-chess", "eigen-chess"];

/// Morphy against the Duke of Brunswick and Count Isouard, Paris 1858.
const OPERA: &str =
    "1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6
9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7
16. Qb8+ Nxb8 17. Rd8# 1-0";

#[test]
fn a_pgn_replays_however_it_was_saved() {
    let tags = "[Event \"Opera\"]\n[Variant \"Standard\"]\n[Result \"1-0\"]\n\n";
    let annotated = OPERA
        .replace("Bg4", "Bg4?! { [%eval 1.1] [%clk 0:09:58] } (3... exd4 4. Nxd4) $6")
        .replace("Rd1", "Rd1! +- 14...");
    let figurines =
        OPERA.replace('N', "♘").replace('B', "♗").replace("O-O-O", "0-0-0").replace(". ", ".");
    let spellings = [
        OPERA.into(),
        annotated,
        figurines,
        OPERA.to_lowercase(),
        OPERA.to_uppercase(),
        OPERA.replace('\n', "\r\n"),
    ];
    for (text, game) in spellings.iter().zip(["eigen-chess", "paired-chess"].repeat(3)) {
        let shown = Folder::new()
            .write("opera.pgn", format!("\u{feff}{tags}{text}"))
            .json(&format!("show {game} --file opera.pgn"));
        assert_facts(
            &shown,
            "status=white moves=33 moves.19=c6b5 moves.22=e1c1 moves.32=d1d8",
            text,
        );
    }
}

#[test]
fn tags_give_the_start_and_special_moves_are_read() {
    let pgn = "[SetUp \"1\"]\n[FEN \"4k2r/P2p4/8/4P3/8/8/8/4K3 b k - 0 30\"]\n30... d5 31. exd6 e.p. Rh7 32. a8=N *";
    let folder = Folder::new();
    folder.write("a.pgn", pgn).write("b.pgn", "[Variant \"Atomic\"]\n1. e4");
    for game in GAMES {
        assert_facts(
            &folder.json(&format!("show {game} --file a.pgn")),
            "moves.1=e5d6 moves.3=a7a8n d5=0",
            game,
        );
        Line::of(game).fen("4k3/8/8/8/8/8/8/4K2R w K").then("0-0").has("moves.0=e1g1 f1=1");
        folder.refuses(&format!("show {game} --file b.pgn"), "not of ordinary chess");
    }
}

#[test]
fn san_is_ambiguous_only_between_legal_moves() {
    for game in GAMES {
        Line::of(game)
            .then("d4 d5 Nf3 e6")
            .refuses("Nd2", "ambiguous")
            .then("Nbd2")
            .has("moves.4=b1d2");
    }
    Line::of("eigen-chess").then("d4 e6 Nc3 Bb4 e3 d5 Ne2").has("moves.6=g1e2");
}

#[test]
fn a_bad_fen_is_refused_with_its_cause() {
    for (fen, cause) in [
        ("8/8/8/8 w", "4 ranks, not 8"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1 has 9 squares"),
        ("4k3/8/8/8/8/8/8/4X3 w", "`X` is not a piece"),
        ("8/8/8/8/8/8/8/4K3 w", "Black has 0 kings"),
        ("P3k3/8/8/8/8/8/8/4K3 w", "a pawn cannot stand on a8"),
        ("4k3/8/8/8/8/8/8/4K3 x", "side to move"),
        ("4k3/8/8/8/8/8/8/4K3 w Z", "`Z` is not a castling right"),
        ("4k3/8/8/8/8/8/8/4K3 w - e3", "can just have crossed e3"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "the clock must be"),
    ] {
        for game in GAMES {
            _ = Line::of(game).fen(fen).refuses("", cause);
        }
    }
    Line::of("paired-chess").fen("4k3/8/8/8/8/8/8/4RK2 w").refuses("", "Black is in check");
    Line::of("split-chess").fen("4k3/8/8/8/8/8/8/4RK2 w").then("Rxe8").has("status=white");
}

#[test]
fn an_illegal_move_is_told_its_rule() {
    for game in GAMES {
        Line::of(game)
            .refuses("e3e4", "White has no piece on e3")
            .refuses("e7e5", "e7 holds Black's pawn")
            .refuses("Nd4", "no knight of White's can reach d4")
            .refuses("Bc4", "White's pawn on e2 is in the way")
            .refuses("e2d3", "only to capture")
            .refuses("O-O", "in the way")
            .refuses("z9", "not a move of chess");
        Line::of(game).fen("4k3/P7/8/8/8/8/8/4K3 w").refuses("a8", "as in a7a8q");
    }
}

#[test]
fn hundreds_of_moves_are_listed_by_piece() {
    let listed = |game: &str, typed: &str| {
        Folder::new().typing(&format!("play {game} --black human"), typed).out
    };
    assert!(listed("paired-chess", "moves\n").contains("knight g1  g1f3 g1h3\n"));
    assert!(listed("eigen-chess g1f3+g1h3 e7e5", "moves collapses\n").contains("A:f3h3 B:h3f3"));
    let knights = listed("split-chess", "moves knights\n");
    assert!(knights.contains("b1^[a3 c3]") && !knights.contains("e2e4"), "{knights}");
}

#[test]
fn slow_search_beats_random() {
    for game in GAMES.into_iter().chain(["hidden-chess -o cap=1", "cloud-chess"]) {
        let report = json(&format!(
            "tournament {game} --agent search:nodes=10000 random --games 10 --seed 1"
        ));
        let pair = &report["pairs"][0];
        assert!(
            pair["agents"][0] == "search:nodes=10000" && pair["score"].as_f64() >= Some(0.9),
            "{game}: {pair}"
        );
    }
}

const GAMES_OF_PGN: [&str; 4] = ["eigen-chess", "paired-chess", "split-chess", "hidden-chess"];

#[test]
fn san_may_leave_out_a_pinned_man() {
    let folder = Folder::new();
    folder.write("winawer.pgn", "1. e4 e6 2. d4 d5 3. Nc3 Bb4 4. Ne2 N dxe4 White resigns. 0-1");
    folder.write("free.pgn", "1. e4 e6 2. Nc3 d5 3. Ne2");
    for game in GAMES_OF_PGN {
        let moves = strings(&folder.json(&format!("show {game} --file winawer.pgn"))["moves"]);
        assert_eq!(moves[6..], ["g1e2", "d5e4"], "{game}");
        folder.refuses(&format!("show {game} --file free.pgn"), "ambiguous");
    }
    // In a game that goes on, the answer would tell the player of a pin that is hidden.
    folder.text("play hidden-chess d4 e6 e3 d5 Nc3 Bb4 h3 h6 --black human --save game.json");
    folder.refuses("play --file game.json Ne2", "ambiguous");
}

#[test]
fn one_of_several_games_is_picked_by_its_number() {
    let folder = Folder::new();
    let games = "[White \"A\"]\n[Black \"B\"]\n1. e4 -- 1-0\n\n[FEN \"7k/P7/8/8/8/8/8/K7 w KQkq a6 0 1\"]\n1. a8/Q+ *";
    folder.write("games.pgn", games);
    for game in GAMES_OF_PGN {
        let show = format!("show {game} --file games.pgn");
        assert_eq!(folder.json(&format!("{show} --pick 2"))["moves"][0], "a7a8q");
        folder.refuses(&show, "holds 2 games; --pick takes one of these by its number:\n   1  A v B, 1 move: e4\n   2  1 move: a8/Q+");
        folder.refuses(&format!("{show} --pick 1"), "line 3, column 7: `--` is a null move");
        folder.refuses(&format!("{show} --pick 3"), "holds 2 games");
    }
}

#[test]
fn an_option_lifts_the_rule_of_repetition() {
    let moves = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4";
    for game in ["eigen-chess", "paired-chess"] {
        let folder = Folder::new();
        folder.refuses(
            &format!("show {game} {moves}"),
            "third repetition of a position is a draw; the option `repetition=ignore`",
        );
        folder.text(&format!(
            "play {game} {moves} -o repetition=ignore --black human --save game.json"
        ));
        assert_eq!(folder.json("show --file game.json")["moves"][8], "e2e4");
    }
}

#[test]
fn a_split_or_merge_may_name_its_piece() {
    assert_eq!(
        strings(&json("show split-chess Nb1^a3c3 a6 na3c3^b1")["moves"]),
        ["b1^a3c3", "a7a6", "a3c3^b1"]
    );
    Folder::new().refuses("show split-chess Bb1^a3c3", "there is no bishop on b1");
}
