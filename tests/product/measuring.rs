//! In play the backend's bitstring decides, and nothing else does.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use ketboard::{Backend, BackendError, Error, Job, Mode, Progress, Session, Shots, Side};
use serde_json::{Value, json};

use crate::common::*;

/// Answers each call with the next line of a script, and keeps the jobs that it was sent. A comma
/// parts the shots of two programs.
struct Scripted(VecDeque<&'static str>, Arc<Mutex<Vec<Job>>>);

impl Backend for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        self.1.lock().unwrap().push(job.clone());
        let bits = |text: &str| text.parse().unwrap();
        let mut all: Vec<Shots> = match self.0.pop_front().unwrap() {
            "queued" => {
                return Ok(Progress::Waiting {
                    status: "queued".into(),
                    elapsed: Duration::ZERO,
                    pause: Duration::ZERO,
                });
            }
            "broken" => return Err(BackendError::Failed("the fridge is warm".into())),
            "counts" => vec![Shots::from_counts([(bits("01"), 5)], job.seed)],
            line => line.split(',').map(|own| own.split_whitespace().map(bits).collect()).collect(),
        };
        for shots in &mut all {
            shots.source.job = Some("job-7".into());
        }
        Ok(Progress::Done(all))
    }
}

fn scripted(game: Session, script: &[&'static str]) -> (Session, Arc<Mutex<Vec<Job>>>) {
    let jobs = Arc::default();
    (
        game.with_backend(Box::new(Scripted(script.iter().copied().collect(), Arc::clone(&jobs)))),
        jobs,
    )
}

fn record(game: &Session) -> Value {
    let folder = Folder::new();
    game.save(folder.path("game.json")).unwrap();
    serde_json::from_str(&folder.read("game.json")).unwrap()
}

const BEFORE_CAPTURE: &str = "c3^b4d4 f6-e5";

#[test]
fn the_bitstring_decides_whatever_the_seed() {
    for seed in 0..10 {
        for (bits, outcome) in [("01", "d4xf6@b4"), ("10", "d4xf6@d4")] {
            let (mut game, _) = scripted(checkers("", BEFORE_CAPTURE).with_seed(seed), &[bits]);
            game.play("d4xf6").unwrap();
            assert_eq!(game.moves()[2], outcome);
        }
    }
}

#[test]
fn the_first_valid_shot_decides_and_the_rejected_are_counted() {
    let (mut game, _) =
        scripted(checkers("", BEFORE_CAPTURE), &["queued", "queued", "00 11 010 01 10 10 10 00"]);
    game.play("d4xf6").unwrap();
    let decided = json!({"move": 3, "outcome": "b4", "backend": "scripted", "job": "job-7", "mode": "faithful", "moves_run": [1], "bitstring": "01", "rejected": 3});
    let mut measurements = record(&game)["measurements"].take();
    let kept = measurements[0].as_object_mut().unwrap().remove("circuit").unwrap();
    assert_eq!(measurements, json!([decided]));
    assert_eq!(kept["counts"], json!({"00": 2, "01": 1, "10": 3, "11": 1}));
}

#[test]
fn the_record_says_when_counts_were_shuffled() {
    let (mut game, _) = scripted(checkers("", BEFORE_CAPTURE), &["counts"]);
    game.play("d4xf6").unwrap();
    assert_eq!(record(&game)["measurements"][0]["shuffled"], true);
}

#[test]
fn the_backend_gets_the_program_that_circuit_prints() {
    for (mode, bits) in [(Mode::Literal, "010"), (Mode::Faithful, "01"), (Mode::Compact, "10")] {
        let (mut game, jobs) = scripted(checkers("", BEFORE_CAPTURE).with_mode(mode), &[bits]);
        game.play("d4xf6").unwrap();
        let printed =
            json(&format!("circuit checkers {BEFORE_CAPTURE} --next d4xf6 --mode {mode}"));
        assert_eq!(printed["circuits"][0]["qasm"], jobs.lock().unwrap()[0].programs[0].qasm());
        assert_eq!(printed["circuits"][0]["outcomes"][bits], "b4");
        assert_eq!(game.moves()[2], "d4xf6@b4");
    }
}

#[test]
fn with_no_valid_shot_the_game_waits_and_can_be_resumed() {
    let (mut game, jobs) = scripted(checkers("", "c3^b4d4 f6^e5g5"), &["10, 00", "00 11", "11 10"]);
    assert!(matches!(game.play("d4xf6"), Err(Error::NoValidShot(_))));
    assert_eq!((game.moves().len(), game.turn(), game.squares()["b4"]), (2, Side::White, 0.5));
    assert_eq!(record(&game)["pending"]["outcomes"], json!(["d4"]));
    assert!(game.play("d4xf6").unwrap_err().to_string().contains("still waits"));

    game.resume().unwrap();
    assert_eq!(game.moves()[2], "d4xf6@d4@g5");
    assert_eq!(record(&game)["measurements"][1]["rejected"], 4);
    let jobs = jobs.lock().unwrap();
    assert_ne!(jobs[1].key, jobs[2].key, "a job that is spent must not be asked again");
}

#[test]
fn a_job_keeps_its_key_across_a_failure() {
    let (mut game, jobs) = scripted(checkers("", BEFORE_CAPTURE), &["queued", "broken", "10"]);
    assert!(matches!(game.play("d4xf6"), Err(Error::Backend(cause)) if cause.contains("fridge")));
    let key = record(&game)["pending"]["key"].clone();
    game.resume().unwrap();
    assert_eq!(jobs.lock().unwrap().iter().filter(|job| key == job.key).count(), 3);
}

#[test]
fn a_lost_jump_ends_a_typed_chain() {
    let line = |bits| {
        let (mut game, _) =
            scripted(checkers("fen=W:Wc1,e1,g1:Be3,e5,h8", "e1^d2f2 h8-g7"), &[bits]);
        game.play("d2xf4xd6").unwrap();
        game.moves()[2..].to_vec()
    };
    assert_eq!(line("01"), ["d2xf4@d2", "f4xd6"]);
    assert_eq!(line("10"), ["d2xf4@f2"]);
}

#[test]
fn the_simulator_plays_by_the_odds_and_undo_draws_afresh() {
    let mut game =
        checkers("fen=W:Wc1:Bd6,Kh8", "c1^b2d2 h8-g7 d2^c3e3 g7-h8 b2-a3 h8-g7 a3c3^b4 d6-c5");
    let mut there = 0;
    for _ in 0..2000 {
        game.play("b4xd6").unwrap();
        there += usize::from(game.moves()[8] == "b4xd6@b4");
        game.undo().unwrap();
    }
    // 5/8 of 2000, within four standard deviations.
    assert!(there.abs_diff(1250) < 87, "{there}");
}
