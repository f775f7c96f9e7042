//! A toy game with what checkers lacks: several measurements that wait at once.

use std::sync::{Arc, Mutex};

use ketboard_backends::{Job, Progress};
use ketboard_games::{
    Board, BuiltIn, Game, Gesture, HiddenInformation, Measurable, Measurement, Outcome,
    Presentation, Readout, State,
};

use super::*;

/// Its one move tosses three coins.
#[derive(Clone)]
struct Coins {
    waiting: usize,
}

impl State for Coins {
    type Move = &'static str;

    fn turn(&self) -> Turn {
        if self.waiting > 0 { Turn::Measure } else { Turn::Choose }
    }

    fn side(&self) -> Side {
        Side::White
    }

    fn moves(&self, moves: &mut Vec<Self::Move>) {
        *moves = vec!["toss"];
    }

    fn play(&mut self, _: &str) {
        self.waiting = 3;
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        *odds = vec![0.5; 2];
    }

    fn resolve(&mut self, _: usize) {
        self.waiting -= 1;
    }

    fn evaluate(&self) -> f64 {
        0.0
    }

    fn key(&self) -> u64 {
        self.waiting as u64
    }
}

fn faces() -> Vec<Outcome> {
    ["heads", "tails"].map(|name| Outcome::new(name, 0.5, String::new())).to_vec()
}

impl BuiltIn for Coins {
    const ABOUT: About = About { name: "coins", summary: "", notation: &[], options: &[] };

    fn new(_: &Options) -> Result<Self, String> {
        Ok(Self { waiting: 0 })
    }
}

impl Game for Coins {
    type State = Self;

    fn options(&self) -> Options {
        Options::default()
    }

    fn state(&self) -> &Self {
        self
    }

    fn read_move(&self, _: &str) -> Result<Vec<&'static str>, String> {
        Ok(vec!["toss"])
    }

    fn play(&mut self, chosen: &'static str) {
        State::play(self, chosen);
    }
}

impl Measurable for Coins {
    fn measurements(&self) -> Vec<Measurement> {
        vec![Measurement { question: String::new(), outcomes: faces() }; self.waiting]
    }

    fn resolve(&mut self, outcome: usize) {
        State::resolve(self, outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        vec![Readout::numbered("", mode, Vec::new(), faces()); self.waiting]
    }
}

impl Presentation for Coins {
    fn board(&self, _: Option<Side>) -> Board {
        Board { size: 0, pieces: Vec::new(), notes: Vec::new(), layout: None }
    }

    fn gestures(&self) -> Vec<Gesture> {
        Vec::new()
    }
}

impl HiddenInformation for Coins {}

/// Gives the next of its bitstrings to each program, and notes how many programs each job had.
struct Listed(std::array::IntoIter<&'static str, 5>, Arc<Mutex<Vec<usize>>>);

impl Backend for Listed {
    fn name(&self) -> &str {
        "listed"
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, ketboard_backends::Error> {
        self.1.lock().unwrap().push(job.programs.len());
        let shots = self
            .0
            .by_ref()
            .take(job.programs.len())
            .map(|bits| [bits.parse().unwrap()].into_iter().collect());
        Ok(Progress::Done(shots.collect()))
    }
}

#[test]
fn measurements_that_wait_together_share_a_job_and_are_applied_in_order() {
    static COINS: GameType = GameType::of::<Coins>();
    let jobs = Arc::default();
    let backend = Listed(["1", "00", "1", "0", "0"].into_iter(), Arc::clone(&jobs));
    let mut game =
        Session::start(&COINS, &Options::default()).unwrap().with_backend(Box::new(backend));
    assert!(matches!(game.play("toss"), Err(Error::NoValidShot(_))));
    game.resume().unwrap();
    assert_eq!(game.moves(), ["toss@tails@heads@heads"]);
    assert_eq!(*jobs.lock().unwrap(), [3, 2]);
}
