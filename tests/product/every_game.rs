//! What every game must hold to, over seeded random play.

use ketboard::{Device, Mode, Session};

use crate::common::*;

const GAMES: [(&str, &str); 9] = [
    ("checkers", ""),
    ("checkers", "rules=cheqqers"),
    ("checkers", "rules=paper"),
    ("checkers", "rows=1 draw=0"),
    ("checkers", "rows=1 draw=0 rules=cheqqers"),
    ("checkers", "size=6 rows=1 rules=paper"),
    ("checkers", "size=5 level=2"),
    ("checkers", "size=4 level=1"),
    ("checkers", "size=16 rows=7"),
];

fn start(name: &str, options: &str) -> Session {
    Session::new(name, options.split_whitespace().map(|option| option.split_once('=').unwrap()))
        .unwrap()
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
fn circuits_give_the_rules_odds_in_every_mode_on_every_device() {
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
                    for readout in game.circuits(device.as_deref()).expect(&context) {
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
fn move_text_is_unique_and_reads_back() {
    for (seed, (name, options)) in (0..).zip(GAMES) {
        play_out(start(name, options), seed, 25, |mut game| {
            let (legal, squares, played) = (game.legal(), game.squares(), game.moves().len());
            assert!(legal.windows(2).all(|pair| pair[0] < pair[1]));
            for text in &legal {
                game.play(&text.to_uppercase()).unwrap();
                assert_eq!(game.moves()[played].split('@').next(), Some(text.as_str()));
                game.undo().unwrap();
            }
            assert_eq!((game.legal(), game.squares()), (legal, squares));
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
