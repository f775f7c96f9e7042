//! The worked examples of cloud chess, and how its measurements share jobs.

use std::sync::{Arc, Mutex};

use ketboard::{Backend, BackendError, Job, Progress, Session};
use serde_json::Value;

use crate::common::*;

fn start() -> Line {
    Line::of("cloud-chess")
}

fn from(placement: &str) -> Line {
    start().fen(&format!("{placement} b - - 0 1"))
}

#[track_caller]
fn assert_cloud(line: &Line, name: &str, facts: &str) {
    let shown = line.shown();
    let cloud =
        shown["clouds"].as_array().unwrap().iter().find(|cloud| cloud["name"] == name).unwrap();
    assert_facts(cloud, facts, name);
}

fn qasm(circuit: &Value) -> &str {
    circuit["qasm"].as_str().unwrap()
}

#[test]
fn pieces_spread_after_their_move() {
    let line = start().has("legal=20 uncertain=0 bits=0 lead=0").then("e2e4 e7e5");
    line.has(
        "uncertain=13 bits=22.6211 legal=44 fen=r1b4r/8/8/8/4P3/8/PPPP1PPP/RNBQKBNR_w_KQ_-_0_2",
    );
    assert_cloud(&line, "e7", "kind=P chances.e5=0.5870 chances.e6=0.2065 chances.e7=0.2065");
    assert_cloud(&line, "d8", "chances.d8=0.4457 chances.h4=0.0798");
}

#[test]
fn clouds_collapse_in_order() {
    let line = start().then("e2e4 e7e5");
    let mut next = "g1f3".to_owned();
    let outcomes = "miss=0.9996 miss=0.9944 e8=0.7829 a7 b7 c7 d7 e5 f7 g7 h7 b8 miss=0.7904 miss=0.8447 miss=0.9201";
    for outcome in outcomes.split(' ') {
        line.odds(&next, if outcome.contains('=') { outcome } else { "miss=0" });
        next = format!("{next}@{}", outcome.split('=').next().unwrap());
    }
    line.then(&next).has("bits=6.4625 legal=22 turn=black");
}

#[test]
fn a_walk_interferes() {
    let line = from("7k/p7/8/P7/8/8/8/7K").then("-o settle=off h8g8");
    assert_cloud(
        &line,
        "a7",
        "amplitudes.a7.re=0.8776 amplitudes.a7.im=0 amplitudes.a6.re=0 amplitudes.a6.im=-0.4794",
    );
    assert_cloud(&line.then("h1g1@g8 g8h8"), "a7", "chances.a7=0.2919");
}

#[test]
fn a_pawn_steps_diagonally_into_a_cloud() {
    let line = from("7k/4p3/8/8/3P4/8/8/K7").then("h8g8");
    line.has("legal=5")
        .refuses("d4c5", "only to capture")
        .odds("dxe5", "miss=0.9983")
        .odds("d4e5@miss", "e5=0.1895");
    line.then("d4e5@miss@e5@g8").has("lead=1 taken.0=P clock=0");
    line.then("d4e5@miss@miss@g8@e7").has("lead=0 e5=1 e7=1");
}

#[test]
fn a_question_takes_few_rotations() {
    let line = from("7k/4p3/8/8/3P4/8/8/K7").then("h8g8");
    for mode in ["literal", "faithful", "compact"] {
        let circuit = line.circuit(&format!("-o settle=off --next a1a2@g8 --mode {mode}"));
        assert_facts(&circuit, "qubits=2 outcomes.10=e5 outcomes.01=miss odds.miss=0.8105", mode);
        assert!(qasm(&circuit).contains("ry(2.240"), "{circuit}");
    }
    let circuit = line.circuit("--next a1a2@g8 --mode literal");
    assert_facts(
        &circuit,
        "qubits=4 outcomes.1000=e3 outcomes.0100=e7 outcomes.0000=0 outcomes.1101=0",
        "settled",
    );
    assert!(qasm(&circuit).contains("ry(1.753"), "{circuit}");
}

#[test]
fn a_cloud_can_block_be_taken_or_be_squeezed() {
    let line = from("7k/p7/8/8/8/8/8/R6K").then("h8g8");
    line.odds("a1a6", "a5=0.1895 a6=0.2064 miss=0.5907");
    line.then("a1a6@a5@g8").has("a1=1 a5=1 a6=0 clock=2");
    line.then("a1a6@a6@g8").has("a6=1 lead=5");
    line.then("a1a6@miss@g8").has("a6=1 a7=1 uncertain=0");
}

#[test]
fn check_holds_a_piece_and_a_collapse_can_win() {
    let line = from("r6k/8/8/8/8/8/8/4K3");
    line.then("a8e8").has("legal=4 e8=1");
    assert_cloud(&line.then("a8b8"), "a8", "chances.b8=0.3968 chances.e8=0 chances.b1=0");
    line.then("-o settle=0 a8b8")
        .odds("e1d1@h8", "d8=0.0513")
        .then("e1d1@h8@d8")
        .has("status=black");
    from("7k/R7/8/8/8/8/8/4K3")
        .then("h8g8")
        .odds("a7g7", "g7=0.1243")
        .then("a7g7@g7")
        .has("status=white");
}

#[test]
fn clouds_overlap_and_one_with_no_room_is_removed() {
    let line = from("1k6/p7/8/p7/P7/8/8/3B3K").then("-o settle=off b8c8");
    let line = line.has("a6=0.4650").then("h1g1@c8 c8d8 d1e2@b8@miss@miss");
    line.has("uncertain=2 a6=0").then("b8a7").has("lead=3 taken=1");
}

#[test]
fn a_right_to_castle_survives_a_landing_at_home() {
    let line = start().fen("4k2r/p7/8/8/8/8/8/4K3 b k").then("-o settle=0.01 a7a6");
    line.then("e1e2@e8@a6@h8 e8g8").has("moves=3");
    line.then("e1e2@e8@a6@h7").refuses("e8g8", "no right");
}

#[test]
fn back_ranks_are_dealt() {
    let line = start().then("-o start=960");
    let circuit = line
        .has("legal=1 legal.0=deal")
        .refuses("e2e4", "dealt first")
        .circuit("--next deal --mode literal");
    assert_facts(
        &circuit,
        "outcomes.10000000000=BBNNQRKR outcomes.11100111100=RNBQKBNR odds.BBQNNRKR=1/960",
        "deal",
    );
    assert!(
        qasm(&circuit).contains("ry(1.504")
            && (0..6).all(|qubit| qasm(&circuit).contains(&format!("\nh q[{qubit}]")))
    );
    line.then("deal@BBQNNRKR")
        .has("turn=white fen=bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR_w_HFhf_-_0_1");
    let double = start().then("-o start=double960 deal@BBQNNRKR@rnbqkbnr O-O-O");
    Folder::new().refuses(&format!("show {}", double.0), "in the way");
    start().then("-o start=double960 deal@BBQNRKRN@RNBQKBNR O-O").has("moves.1=f1g1 f1=1 g1=1");
}

#[test]
fn literal_mode_prepares_a_clouds_amplitudes_with_their_phases() {
    let line = start().then("e2e4 e7e5");
    let shown = line.shown();
    let folder = Folder::new();
    for cloud in shown["clouds"].as_array().unwrap() {
        let circuit =
            line.circuit(&format!("--mode literal --piece {}", cloud["name"].as_str().unwrap()));
        let ran = folder.write("cloud.qasm", qasm(&circuit)).json("run cloud.qasm --exact");
        let number = |value: &Value| {
            num_complex::Complex64::new(
                value["re"].as_f64().unwrap(),
                value["im"].as_f64().unwrap(),
            )
        };
        let overlap = circuit["outcomes"].as_object().unwrap().iter().map(|(bits, square)| {
            number(&ran["amplitudes"][bits]).conj()
                * number(&cloud["amplitudes"][square.as_str().unwrap()])
        });
        assert!((overlap.sum::<num_complex::Complex64>().norm() - 1.0).abs() < 1e-9, "{cloud}");
    }
    assert!(qasm(&line.circuit("")).contains("queen from d8"));
}

struct Counting(Arc<Mutex<Vec<usize>>>);

impl Backend for Counting {
    fn name(&self) -> &str {
        "counting"
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        self.0.lock().unwrap().push(job.programs.len());
        ketboard::sim::Simulator.advance(job)
    }
}

#[test]
fn clouds_that_share_no_square_share_a_job() {
    let jobs = Arc::default();
    let game = Session::new("cloud-chess", [("fen", "7k/ppp5/8/8/8/8/8/7K b")]).unwrap();
    let mut game = game.with_backend(Box::new(Counting(Arc::clone(&jobs))));
    for text in ["h8g8", "h1g1"] {
        game.play(text).unwrap();
    }
    // The king's cloud reaches the c-file, so its landing could change that pawn's odds.
    assert_eq!(jobs.lock().unwrap().iter().sum::<usize>(), 4);
    assert!(jobs.lock().unwrap().len() <= 2, "{jobs:?}");
}

#[test]
fn options_out_of_range_are_refused() {
    for growth in ["-0.1", "4.1", "nan", "fast"] {
        start().refuses(&format!("-o growth={growth}"), "`growth` must be a number from 0 to 4");
    }
    start()
        .refuses("-o settle=2", "from 0 to 1")
        .fen("4k3/8/8/8/8/8/8/4K3 w")
        .refuses("-o start=960", "needs start=standard");
}
