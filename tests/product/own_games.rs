//! Games of one's own, in Rust. `tests/package` has those in Python.

use std::sync::atomic::{AtomicUsize, Ordering};

use ketboard::{
    Collecting, GameType, Report, Rules, Session, Status, Terms, World, WorldError,
    arena::{Experiment, Pairing, Series},
    open_backend,
    review::Review,
    suite::check_game,
};

#[expect(dead_code, reason = "its `main` is for the example")]
#[path = "../../examples/steer.rs"]
mod steer;

fn steer() -> &'static GameType {
    GameType::of_rules(steer::Steer::default()).unwrap()
}

/// A coin that is tossed with each move. Its `angle` is that of each toss, by the move's number.
#[derive(Clone)]
struct Tosses {
    angle: fn(usize) -> Result<f64, WorldError>,
}

impl Rules for Tosses {
    fn name(&self) -> String {
        "tosses".into()
    }

    fn world(&self) -> Result<World, WorldError> {
        World::new(["coin"], ["heads"])
    }

    fn moves(&self, _: &World) -> Result<Vec<String>, WorldError> {
        Ok(vec!["toss".into(), "x".into()])
    }

    fn play(&mut self, world: &mut World, _: &str) -> Result<(), WorldError> {
        world.apply("h", &["coin"], None)?;
        world.measure(&["coin"])?;
        world.phase("coin", (self.angle)(world.moves_played() + 1)?)
    }

    fn status(&self, world: &World) -> Result<Status, WorldError> {
        Ok(if world.moves_played() < 4 { Status::Ongoing } else { Status::Draw })
    }
}

fn tosses(angle: fn(usize) -> Result<f64, WorldError>) -> &'static GameType {
    GameType::of_rules(Tosses { angle }).unwrap()
}

#[test]
fn the_puzzle_passes_the_suite_of_every_game() {
    let checked = check_game(&Session::of(steer()).unwrap(), 20, 10).unwrap();
    assert!(checked.iter().all(|&(_, count)| count >= 20), "{checked:?}");
}

#[test]
fn search_steers_the_merge_and_a_noisy_device_shows_it_interfering() {
    let backend = open_backend("noisy:ibm_fez", &Terms::default()).unwrap();
    let mut game = Session::of(steer()).unwrap().with_backend(backend).with_seed(1);
    let first = game.outcomes("merge").unwrap();
    assert!(
        first
            .iter()
            .any(|(text, chance)| text == "merge@goal" && (chance - 0.146_446_6).abs() < 1e-6)
    );
    game.collect(Collecting { shots: Some(1000), verify: true }).unwrap();
    while let Some(chosen) = game.choose("search").unwrap() {
        game.play(&chosen).unwrap();
    }
    game.verify_merges().unwrap();
    assert_eq!(game.moves(), ["turn right", "turn right", "turn right", "merge"]);
    let review = Review::of(&game).unwrap().json().unwrap();
    let merge = &review["merges"][0];
    assert_eq!((merge["exact"].as_f64(), merge["classical"].as_f64()), (Some(1.0), Some(0.5)));
    assert!(
        merge["measured"].as_f64().unwrap() > 0.95 && review["merge_test"]["interferes"] == true
    );
}

#[test]
fn an_experiment_finds_the_chance_of_a_random_players_win() {
    let game = steer();
    let series = Series {
        own_games: vec![game],
        seed: Some(1),
        ..Series::new(
            "steer",
            Pairing::Fixed(["random"; 2].map(|name| name.parse().unwrap())),
            4000,
        )
    };
    let report = Experiment::of(&series.play(&Terms::default()).unwrap()).unwrap().json().unwrap();
    // A peek makes it a coin flip, and each turn moves the phase difference by an eighth.
    fn wins(eighths: f64, left: u32) -> f64 {
        let merge = (eighths * std::f64::consts::PI / 8.0).cos().powi(2);
        if left == 0 {
            merge
        } else {
            (merge + 0.5 + wins(eighths + 1.0, left - 1) + wins(eighths - 1.0, left - 1)) / 4.0
        }
    }
    assert!(
        (report["cells"][0]["white"].as_f64().unwrap() - wins(3.0, 4)).abs() < 0.025,
        "{report}"
    );
}

#[test]
fn a_record_needs_its_rules_and_fails_at_the_first_move_that_differs() {
    let mut game = Session::of(tosses(|_| Ok(1.0))).unwrap();
    for _ in 0..4 {
        game.play("toss").unwrap();
    }
    let record = game.record().unwrap();
    let opened = |own: &[&'static GameType]| {
        Session::read_among(&record, own).map_err(|own| own.to_string())
    };
    assert!(opened(&[]).err().unwrap().contains("`tosses`, which is not built in"));
    assert_eq!(opened(&[tosses(|_| Ok(1.0 + 1e-13))]).unwrap().moves(), game.moves());
    let refusal = opened(&[tosses(|number| Ok(if number < 3 { 1.0 } else { 2.0 }))]).err().unwrap();
    assert!(
        refusal.starts_with("move 3") && refusal.contains("other rules of the same name"),
        "{refusal}"
    );
}

#[test]
fn rules_that_fail_or_stray_are_reported_and_the_game_is_kept() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let strays = tosses(|number| {
        Ok(if number == 2 { CALLS.fetch_add(1, Ordering::SeqCst) as f64 } else { 0.0 })
    });
    let fails = tosses(|number| if number == 2 { Err("no second toss".into()) } else { Ok(0.0) });
    for (rules, cause) in [(strays, "not deterministic"), (fails, "no second toss")] {
        let mut game = Session::of(rules).unwrap();
        game.play("toss").unwrap();
        assert!(game.play("toss@none").unwrap_err().to_string().contains(cause));
        assert!(game.play("toss").unwrap_err().to_string().contains(cause));
        assert!(game.is_waiting() && game.moves().len() == 1 && game.status() == Status::Ongoing);
        // Once they are mended, it goes on from its measurement.
        let mut mended =
            Session::read_among(&game.record().unwrap(), &[tosses(|_| Ok(0.0))]).unwrap();
        mended.resume().unwrap();
        assert_eq!(mended.moves().len(), 2);
        assert!(
            check_game(&Session::of(rules).unwrap(), 1, 4).unwrap_err().to_string().contains(cause)
        );
    }
    let thought = Session::of(fails).unwrap().choose("search");
    assert!(thought.unwrap_err().to_string().contains("no second toss"));
    let pairing = Pairing::Fixed(["random"; 2].map(|name| name.parse().unwrap()));
    let series = Series { own_games: vec![fails], ..Series::new("tosses", pairing, 5) };
    assert!(series.play(&Terms::default()).err().unwrap().to_string().contains("no second toss"));
}
