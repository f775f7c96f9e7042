//! What every game must hold to, over seeded random play.

use ketboard::{Device, Mode, Readout, Session};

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

/// An undo in hidden chess may go back further than one move.
fn take_back(game: &mut Session) {
    let kept = game.moves()[..game.moves().len() - 1].to_vec();
    game.undo().unwrap();
    for text in &kept[game.moves().len()..] {
        game.play(text).unwrap();
    }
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
    let devices: Vec<_> = Device::built_in_names().map(Device::built_in).chain([None]).collect();
    let mut checked = 0;
    for (seed, (name, options)) in (0..).zip(GAMES.repeat(4)) {
        play_out(start(name, options), seed, 90, |mut game| {
            for mode in [Mode::Literal, Mode::Compact, Mode::Faithful] {
                game = game.with_mode(mode);
                for device in
                    devices.iter().filter(|device| device.is_none() || game.moves().len() % 9 == 0)
                {
                    let context = format!(
                        "{name} {options} {} in {mode} on {:?}",
                        game.moves().join(" "),
                        device.as_ref().map(|device| &device.name)
                    );
                    let compiled = game.circuits(device.as_deref());
                    if let (Err(error), Some(device)) = (&compiled, device) {
                        let is_too_wide = |own: &Readout| {
                            own.circuit().active_qubits().len() > device.qubits.len()
                        };
                        assert!(
                            game.circuits(None).unwrap().iter().any(is_too_wide),
                            "{context}: {error}"
                        );
                        continue;
                    }
                    for readout in compiled.expect(&context) {
                        assert!(
                            device.as_ref().is_none_or(|device| device.fits(readout.circuit())),
                            "{context}"
                        );
                        assert_gives_its_odds(&readout, &context);
                        checked += 1;
                    }
                }
            }
            game
        });
    }
    assert!(checked > 10_000, "{checked}");
}

#[test]
fn slow_move_text_is_unique_and_reads_back() {
    for (seed, (name, options)) in (0..).zip(GAMES) {
        play_out(start(name, options), seed, 25, |mut game| {
            let legal = game.legal();
            let squares = game.squares();
            let played = game.moves().len();
            assert!(legal.windows(2).all(|pair| pair[0] < pair[1]));
            // A turn of chess has hundreds, so those are sampled.
            for text in legal.iter().step_by(legal.len() / 60 + 1) {
                game.play(&text.to_uppercase()).unwrap();
                assert_eq!(game.moves()[played].split('@').next(), Some(text.as_str()));
                take_back(&mut game);
            }
            assert_eq!((game.legal(), game.squares()), (legal, squares));
            game
        });
    }
}

#[test]
fn a_refused_move_changes_nothing() {
    for (seed, (name, options)) in (0..).zip(GAMES) {
        let mut earlier = Vec::new();
        play_out(start(name, options), seed, 25, |mut game| {
            let before = (game.legal(), game.squares(), game.moves().to_vec());
            let impossible = before.0.iter().take(3).map(|text| format!("{text}@nowhere"));
            for text in impossible
                .chain(["", "é", "a1a1", "^", "+", "A:"].map(String::from))
                .chain(earlier.drain(..))
            {
                if game.play(&text).is_ok() {
                    assert!(!text.contains('@') && text.len() > 2, "{name}: {text}");
                    take_back(&mut game);
                }
                assert_eq!(
                    before,
                    (game.legal(), game.squares(), game.moves().to_vec()),
                    "{name}: {text}"
                );
            }
            earlier.extend(before.0.into_iter().take(3));
            game
        });
    }
}

#[test]
fn a_saved_game_opens_as_it_was() {
    let folder = Folder::new();
    for (seed, (name, options)) in (0..).zip(GAMES) {
        let game = play_out(start(name, options), seed, 70, |game| game);
        game.save(folder.path("first.json")).unwrap();
        let opened = Session::open(folder.path("first.json")).unwrap();
        assert_eq!(
            (opened.moves(), opened.legal(), opened.squares()),
            (game.moves(), game.legal(), game.squares())
        );
        opened.save(folder.path("second.json")).unwrap();
        assert_eq!(folder.read("first.json"), folder.read("second.json"));
    }
}
