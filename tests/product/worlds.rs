//! A world's physics, against split chess and closed forms. `tests/package` holds it to Qiskit.

use std::f64::consts::PI;

use ketboard::{Apparatus, Measuring, Mode, Session, World, position::Compiler};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::common::*;

fn cells(count: usize) -> Vec<String> {
    (0..count).map(|place| format!("c{place}")).collect()
}

fn split_piece() -> World {
    let mut world = World::new(["s", "a", "b", "t", "k"], ["piece"]).unwrap();
    world.place("s", None).unwrap();
    world.split("s", "a", "b").unwrap();
    world
}

fn seeded(seed: u64) -> Apparatus {
    Apparatus::new(&Measuring { seed: Some(seed), ..Measuring::default() })
}

#[test]
fn it_agrees_with_split_chess_on_lines_of_splits_steps_and_merges() {
    let squares = Vec::from_iter(
        "abcdefgh".chars().flat_map(|file| (1..=8).map(move |rank| format!("{file}{rank}"))),
    );
    let mut merges = 0;
    for seed in 0..20 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut game =
            Session::new("split-chess", [("fen", "k7/8/8/8/3NN3/8/8/7K w - -")]).unwrap();
        let mut world = World::new(&squares, ["piece"]).unwrap();
        for square in ["d4", "e4"] {
            world.place(square, None).unwrap();
        }
        for turn in 0..10 {
            let mut legal = game.legal();
            legal.retain(|text| ["h1", "a8", "b8"].iter().all(|king| !text.contains(king)));
            let weight = |text: &String| if text.find('^') == Some(4) { 30 } else { 1 };
            let text = legal.choose_weighted(rng, weight).unwrap();
            let bare = text.replace('^', "");
            let at = |place: usize| &bare[2 * place..2 * place + 2];
            match text.find('^') {
                None => world.move_piece(at(0), at(1)).unwrap(),
                Some(2) => world.split(at(0), at(1), at(2)).unwrap(),
                Some(_) => world.merge(at(0), at(1), at(2)).unwrap(),
            }
            merges += usize::from(text.find('^') == Some(4));
            game.play(text).unwrap();
            game.play(["a8b8", "b8a8"][turn % 2]).unwrap();
            let mut expected = game.squares();
            expected.retain(|square, _| !["h1", "a8", "b8"].contains(&square.as_str()));
            assert_close(&world.chances(), &expected, &game.moves().join(" "));
        }
    }
    assert!(merges > 50, "{merges}");
}

#[test]
fn a_merge_follows_the_phase_and_a_capture_ends_that() {
    for angle in [0.0, 1.0, PI] {
        let mut world = split_piece();
        world.phase("a", angle).unwrap();
        let mut watched = world.clone();
        world.merge("a", "b", "t").unwrap();
        assert!((world.chance("t", None).unwrap() - (angle / 2.0).cos().powi(2)).abs() < 1e-12);

        watched.capture("a", "k").unwrap();
        watched.merge("k", "b", "t").unwrap();
        assert!((watched.chance("t", None).unwrap() - 0.5).abs() < 1e-12);
    }
}

#[test]
fn two_pieces_never_share_a_cell_or_change_places() {
    let mut world = World::new(["s", "a", "b", "t"], ["X", "O"]).unwrap();
    world.place("s", Some("X")).unwrap();
    world.split("s", "a", "b").unwrap();
    world.place("t", Some("O")).unwrap();
    world.move_piece("t", "a").unwrap();
    let odds = world.odds(&["a", "b", "t"]).unwrap();
    let expected = [[Some("X"), None, Some("O")], [Some("O"), Some("X"), None]];
    assert!(
        odds.len() == 2 && odds.iter().all(|(way, _)| expected.iter().any(|own| own == &way[..]))
    );
    assert_eq!(world.chance("a", None).unwrap(), 1.0);
}

#[test]
fn hundreds_of_split_pieces_stay_apart_and_are_measured_in_one_call() {
    let names = cells(900);
    let mut world = World::new(&names, ["piece"]).unwrap();
    for three in names.chunks(3) {
        world.place(&three[0], None).unwrap();
        world.split(&three[0], &three[1], &three[2]).unwrap();
    }
    let asked = Vec::from_iter(names.iter().skip(1).step_by(3).map(String::as_str));
    let found = seeded(1).measure(&mut world, &asked).unwrap();
    assert!((120..180).contains(&found.values().flatten().count()));
    assert_eq!(world.chances().values().sum::<f64>(), 300.0);
    assert_eq!(World::read(&world.record().unwrap()).unwrap().chances(), world.chances());
}

#[test]
fn what_is_refused_says_why_and_changes_nothing() {
    let mut world = split_piece();
    let before = world.record().unwrap();
    let real = |rows: &[[f64; 2]]| {
        ketboard::Operator::Matrix(
            rows.iter().map(|row| row.map(|own| [own, 0.0]).into()).collect(),
        )
    };
    let refusals = [
        (world.move_piece("a", "nowhere"), "no cell `nowhere`"),
        (world.split("a", "b", "b"), "used twice"),
        (world.place("a", None), "may be occupied"),
        (world.place("t", Some("queen")), "no kind `queen`"),
        (world.phase("a", f64::NAN), "finite"),
        (world.apply(real(&[[1.0, 1.0], [0.0, 1.0]]), &["a"], None), "not unitary"),
        (world.apply(real(&[[0.0, 1.0], [1.0, 0.0]]), &["a", "b"], None), "has 4 rows, not 2"),
        (world.apply("hadamard", &["a"], None), "cannot apply `hadamard`"),
        (world.apply("qubit q; reset q;", &["a"], None), "must be unitary"),
        (world.when(&[("a", None)], |world| world.move_piece("a", "t")), "cannot control"),
        (world.measure(&["a"]).map(drop), "Apparatus"),
    ];
    for (refused, cause) in refusals {
        assert!(refused.clone().unwrap_err().to_string().contains(cause), "{refused:?}");
    }
    assert_eq!(world.record().unwrap(), before);

    let names = cells(16);
    let mut world = World::new(&names, ["piece"]).unwrap();
    let refused = names.windows(2).try_for_each(|pair| {
        world.apply("ry(1)", &[&pair[1]], None)?;
        world.apply("ch", &[&pair[1], &pair[0]], None)
    });
    assert!(refused.unwrap_err().to_string().contains("limit of 16384 terms"));
    assert_eq!(World::read(&world.record().unwrap()).unwrap().chances(), world.chances());
}

#[test]
fn slow_every_circuit_of_a_long_random_life_gives_its_odds() {
    let names = cells(7);
    let kinds = [Some("X"), Some("O"), None];
    let mut moves_run = 0;
    for seed in 0..12 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut apparatus = seeded(seed);
        let mut world = World::new(&names, ["X", "O"]).unwrap();
        for _ in 0..150 {
            let [a, b, c, d] = names.sample_array::<_, 4>(rng).unwrap();
            let kind = *kinds.choose(rng).unwrap();
            let conditions = Vec::from_iter(rng.random_ratio(1, 5).then_some((d.as_str(), kind)));
            match rng.random_range(0..12) {
                0 | 1 => _ = world.when(&conditions, |world| world.place(&a, kind)),
                2 => world.when(&conditions, |world| world.move_piece(&a, &b)).unwrap(),
                3 | 4 => world.when(&conditions, |world| world.split(&a, &b, &c)).unwrap(),
                5 | 6 => world.when(&conditions, |world| world.merge(&a, &b, &c)).unwrap(),
                7 => world.when(&conditions, |world| world.capture(&a, &b)).unwrap(),
                8 => world.when(&conditions, |world| world.phase(&a, 1.0)).unwrap(),
                _ => {
                    for mode in [Mode::Faithful, Mode::Compact] {
                        for source in world.readouts(&[&a, &b], mode).unwrap() {
                            let readout =
                                Compiler { mode, ..Compiler::default() }.readout(source).unwrap();
                            moves_run += readout.circuit().moves_run().len();
                            assert_gives_its_odds(&readout, &format!("seed {seed}"));
                        }
                    }
                    let found = apparatus.measure(&mut world, &[&a, &b]).unwrap();
                    assert_eq!(world.odds(&[&a]).unwrap(), [(vec![found[&a].as_deref()], 1.0)]);
                }
            }
        }
    }
    assert!(moves_run > 200, "{moves_run}");
}

#[test]
fn a_piece_can_move_for_ever() {
    let mut world = split_piece();
    for _ in 0..400 {
        world.move_piece("a", "t").unwrap();
        world.move_piece("t", "a").unwrap();
    }
    world.merge("a", "b", "t").unwrap();
    assert_eq!(world.chance("t", None).unwrap(), 1.0);
    world.undo().unwrap();
    assert!(seeded(1).measure(&mut world, &["a"]).unwrap().contains_key("a"));
}

#[test]
fn an_apparatus_that_has_seen_a_circuit_before_decides_as_a_new_one_does() {
    let names = cells(4);
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let noisy = || ketboard::open_backend("noisy:iqm_garnet", &Default::default()).unwrap();
    let mut seasoned = seeded(1).with_backend(noisy());
    let mut world = World::new(&names, ["piece"]).unwrap();
    world.place("c0", None).unwrap();
    for _ in 0..300 {
        let [a, b, c] = names.sample_array::<_, 3>(rng).unwrap();
        world.split(&a, &b, &c).unwrap();
        if rng.random_ratio(1, 3) {
            world.phase(&b, 1.0).unwrap();
            continue;
        }
        let asked = [&[&*a, &*b, &*c][..], &[&*c]].choose(rng).unwrap().to_vec();
        let mut twin = world.clone();
        seasoned.copy(None).with_backend(noisy()).measure(&mut twin, &asked).unwrap();
        seasoned.measure(&mut world, &asked).unwrap();
        assert_eq!(world.measurements().last(), twin.measurements().last());
    }
    assert!(world.measurements().len() > 80);
}
