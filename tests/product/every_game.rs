//! What every game must hold to, over seeded random play.

use std::collections::BTreeMap;

use ketboard::{Session, suite::Check};

use crate::common::*;

const GAMES: [(&str, &str); 19] = [
    ("checkers", ""),
    ("checkers", "rules=cheqqers"),
    ("checkers", "rules=paper"),
    ("checkers", "rows=1 draw=0"),
    ("checkers", "rows=1 draw=0 rules=cheqqers"),
    ("checkers", "size=6 rows=1 rules=paper"),
    ("checkers", "size=5 level=2"),
    ("checkers", "size=4 level=1"),
    ("checkers", "size=16 rows=7"),
    ("split-chess", "terms=12"),
    ("split-chess", "terms=6 fen=r3k2r/1pp2pp1/1n4n1/P2pP2P/p2Pp2p/1N4N1/1PP2PP1/R3K2R_w_KQkq"),
    ("paired-chess", ""),
    ("paired-chess", "coins=2 fen=r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R_w_KQkq"),
    ("eigen-chess", ""),
    ("eigen-chess", "collapse=measure numbered=true"),
    ("cloud-chess", ""),
    ("cloud-chess", "start=double960 player=black growth=0.2 settle=off"),
    ("hidden-chess", "cap=1 start=960 player=black"),
    ("hidden-chess", "fen=r3k3/1p4P1/8/2P1p3/3p1P2/8/4P3/R3K2R_w_KQq hyper=true"),
];

fn start(name: &str, options: &str) -> Session {
    Session::new(name, options.split_whitespace().map(|option| option.split_once('=').unwrap()))
        .unwrap()
}

/// Runs a check on each setting so many times, and returns how many things it checked in each game.
fn checked(
    check: Check,
    settings: &[(&'static str, &str)],
    rounds: usize,
    moves: usize,
) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for (seed, (name, options)) in (0..).zip(settings.repeat(rounds)) {
        let count = check.run(&start(name, options), seed, moves);
        *counts.entry(name).or_default() +=
            count.unwrap_or_else(|error| panic!("{options}: {error}"));
    }
    counts
}

#[test]
fn every_game_is_in_this_suite() {
    let listed = json("games");
    assert!(
        listed["games"]
            .as_array()
            .unwrap()
            .iter()
            .all(|game| GAMES.iter().any(|(name, _)| game["name"] == *name))
    );
}

#[test]
fn slow_circuits_give_the_rules_odds_in_every_mode_on_every_device() {
    let counts = checked(Check::Positions, &GAMES, 4, 90);
    assert!(counts.values().sum::<usize>() > 10_000, "{counts:?}");
}

#[test]
fn slow_each_measurements_circuit_gives_its_odds_in_every_mode_and_at_every_cut() {
    let long = [
        ("checkers", ""),
        ("checkers", "rows=1 draw=0"),
        ("checkers", "rows=1 draw=0 rules=cheqqers"),
        ("split-chess", ""),
        ("split-chess", "terms=16"),
        (
            "split-chess",
            "terms=64 fen=r3k2r/1pp2pp1/1n4n1/P2pP2P/p2Pp2p/1N4N1/1PP2PP1/R3K2R_w_KQkq",
        ),
        ("paired-chess", ""),
        ("paired-chess", "coins=2"),
        ("eigen-chess", "collapse=measure"),
        ("eigen-chess", "collapse=measure numbered=true"),
        ("hidden-chess", ""),
        ("hidden-chess", "cap=2 start=double960 prior=Kg,Qc:3"),
    ];
    // Each of their moves measures many times.
    let clouds = ["", "growth=0.03 settle=off start=double960", "growth=1 player=black"];
    let mut counts = checked(Check::Measurements, &long, 3, 200);
    counts.extend(checked(Check::Measurements, &clouds.map(|own| ("cloud-chess", own)), 3, 8));
    assert!(counts.len() == 6 && counts.values().all(|&count| count >= 10), "{counts:?}");
    assert!(counts["checkers"] + counts["split-chess"] > 1500, "{counts:?}");
}

#[test]
fn slow_move_text_is_unique_and_reads_back() {
    assert!(checked(Check::MoveText, &GAMES, 1, 25).values().all(|&count| count > 100));
}

#[test]
fn a_refused_move_changes_nothing() {
    assert!(checked(Check::Refusals, &GAMES, 1, 25).values().all(|&count| count > 100));
}

#[test]
fn a_saved_game_opens_as_it_was() {
    assert_eq!(checked(Check::Records, &GAMES, 1, 70).values().sum::<usize>(), GAMES.len());
}
