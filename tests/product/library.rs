//! The typed calls give what the commands give. `docs/library.md` has more, which run as doc tests.

use ketboard::{
    BackendChain, Error, Measuring, Program, Remedy, Report, Session, Side, Terms,
    arena::{Experiment, Pairing, Series},
    compare::{CompareRequest, ComparisonReport, Subject, compare},
    open_backend,
    position::{Position, reach},
    run::{RunRequest, run},
};

use crate::common::*;

const BELL: &str = "qubit[2] q; h q[0]; cx q[0], q[1];";

fn seeded() -> Measuring {
    Measuring { seed: Some(5), ..Measuring::default() }
}

#[test]
fn run_gives_the_commands_counts() {
    let terms = Terms::default();
    let backend = BackendChain::open(&"noisy:iqm_garnet".parse().unwrap(), None, &terms).unwrap();
    let mut request = RunRequest::new(Program::read(BELL).unwrap(), 500);
    request.measuring = seeded();
    let result = run(&request, backend, &terms).unwrap().confirm().unwrap();

    let printed = Folder::new()
        .write("bell.qasm", BELL)
        .json("run bell.qasm --backend noisy:iqm_garnet --shots 500 --seed 5");
    assert!(result.compiled);
    assert_eq!(serde_json::json!(result.shots.counts()), printed["counts"]);
}

#[test]
fn compare_gives_the_commands_figures() {
    let terms = Terms::default();
    let position = Position {
        game: Some("checkers".into()),
        moves: vec!["c3^b4d4".into()],
        ..Position::default()
    };
    let mut request = CompareRequest::new(Subject::Position(position));
    request.measuring = seeded();
    let backends = vec![open_backend("noisy:ibm_fez", &terms).unwrap()];
    let study = compare(&request, backends, &terms).unwrap().confirm().unwrap();
    let ours = ComparisonReport::of(&study).unwrap().json().unwrap();

    let printed = json("compare checkers c3^b4d4 --backend noisy:ibm_fez --seed 5");
    assert!(ours["backends"][0]["tvd"].as_f64() > Some(0.0));
    assert_eq!(ours["backends"][0]["tvd"], printed["backends"][0]["tvd"]);
}

#[test]
fn an_experiment_gives_the_commands_results() {
    let random = || "random".parse().unwrap();
    let mut series = Series::new("checkers", Pairing::Fixed([random(), random()]), 50);
    series.seed = Some(5);
    let played = series.play(&Terms::default()).unwrap();
    let ours = Experiment::of(&played).unwrap().json().unwrap();
    assert_eq!(ours["cells"][0]["games"], 50);
    assert_eq!(ours["cells"], json("experiment checkers --games 50 --seed 5")["cells"]);
}

#[test]
fn an_error_carries_its_remedy_as_data() {
    let request = RunRequest::new(Program::read(BELL).unwrap(), 0);
    let error = run(&request, BackendChain::default(), &Terms::default()).err().unwrap();
    assert!(matches!(error.cause(), Error::Input(_)));
    assert!(matches!(error.remedy(), Some(Remedy::Setting { name: "shots", .. })));
    assert!(!error.to_string().contains("--"), "{error}");
}

#[test]
fn a_saved_game_is_reached_again() {
    let folder = Folder::new();
    let shown = folder.json("play checkers --white random --black random --seed 2 --save g.json");
    let position = Position { file: Some(folder.path("g.json")), ..Position::default() };
    let game = reach(&position, &seeded(), None, &Terms::default()).unwrap();
    assert_eq!(game.moves(), strings(&shown["moves"]));
}

/// Two games that differ only in a move that the player cannot see must look the same to them.
#[test]
fn a_view_holds_nothing_of_a_hidden_move() {
    let after = |hidden: &str| {
        let mut game = Session::new("hidden-chess", [("seed", 1)]).unwrap().with_seed(1);
        game.play("h2h3").unwrap();
        game.play(hidden).unwrap();
        game
    };
    let one = after("g8f6");
    let other = after("g8h6");
    let seen = |game: &Session, side| format!("{:?}", game.view(Some(side)));
    assert_eq!(seen(&one, Side::White), seen(&other, Side::White));
    assert_ne!(seen(&one, Side::Black), seen(&other, Side::Black));
}
