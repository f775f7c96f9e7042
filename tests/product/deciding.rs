//! Deciding circuits: which moves they run, what noise does to them, and how many jobs they take.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use ketboard::{
    Circuit, Device, Mode, Readout, Session, Status, Terms,
    gates::{Applied, Instruction, Kind, Op},
    open_backend,
    sim::odds,
};
use serde_json::{Value, json};

use crate::{common::*, stand_ins::Queued};

fn split_chess(moves: &str) -> Line {
    Line::of("split-chess").then(moves)
}

fn session(game: &str, moves: &[String]) -> Session {
    let mut session = Session::new(game, [("", ""); 0]).unwrap();
    for text in moves {
        session.play(text).unwrap();
    }
    session
}

/// The position before each move of the stored games that measures, and that move.
fn stored_questions(game: &str) -> Vec<(Session, String)> {
    let mut questions = Vec::new();
    for line in fixture_lines("games.jsonl").iter().filter(|line| line["game"] == game) {
        let mut played = session(game, &[]);
        for text in strings(&line["moves"]) {
            if let Some((bare, _)) = text.split_once('@') {
                questions.push((played.copy(), bare.to_owned()));
            }
            played.play(&text).unwrap();
        }
    }
    questions
}

#[test]
fn a_measurement_takes_only_the_moves_that_it_cannot_pass() {
    let run = |moves: &str, next: &str| {
        let circuit = split_chess(moves).circuit(&format!("--next {next}"));
        (circuit["moves_run"].clone(), circuit["checkpoint"].clone())
    };
    // Measuring one knight leaves the other's split in place.
    assert_eq!(run("b1^a3c3 e7e5 g1^f3h3 a7a6 f2f3@1 a6a5", "c2c3"), (json!([1]), Value::Null));
    // The knight's second split does not touch a3, so it still runs, on what is left of the first.
    let twice = "b1^a3c3 h7h6 c3^b5d5 h6h5 d5^b4f4 h5h4 a2a3@1 g7g6";
    assert_eq!(run(twice, "f2f4").0, json!([3, 5]));
    // Finding b4 empty depends on both splits that led there, and on nothing else.
    assert_eq!(run(&format!("{twice} b2b4@1 g6g5"), "f2f4"), (json!([]), json!(11)));
    let program =
        split_chess("b1^a3c3 h7h6 c3^b5d5 h6h5 a2a3@1 h5h4 d5^b4f4 g7g6").circuit("--next b2b4");
    assert!(program["qasm"].as_str().unwrap().contains("// 7. d5^b4f4"), "{program}");
}

#[test]
fn the_stored_games_run_their_moves_and_stay_fair() {
    let device = Device::built_in("ibm_fez").unwrap();
    for (game, least_share, most_bias) in [("checkers", 1.0, 0.005), ("split-chess", 0.8, 0.01)] {
        let circuit = |(played, next): &(Session, String)| {
            played.circuits_of(next, Some(&device)).unwrap().remove(0)
        };
        let sent = Vec::from_iter(stored_questions(game).iter().map(circuit));
        let with_moves = sent.iter().filter(|own| !own.circuit.moves_run().is_empty()).count();
        assert!(with_moves as f64 >= least_share * sent.len() as f64, "{game}: {with_moves}");
        assert!(sent.iter().all(|own| own.expected_bias.unwrap() <= most_bias), "{game}");
    }
}

/// The bias that a million noisy shots show, and the one that was expected.
fn measured_and_expected_bias(position: &str, flags: &str) -> (f64, f64, Vec<u64>) {
    let circuit =
        json(&format!("circuit {position} --device ibm_fez {flags}"))["circuits"][0].take();
    let ran = Folder::new().write("sent.qasm", circuit["qasm"].as_str().unwrap()).json(
        "run sent.qasm --backend noisy:ibm_fez,readout=asymmetric,idle=on --shots 1000000 --seed 1",
    );
    let mut shots = BTreeMap::<&str, f64>::new();
    for (bits, count) in chances(&ran["counts"]) {
        if let Some(outcome) = circuit["outcomes"][&bits].as_str() {
            *shots.entry(outcome).or_default() += count;
        }
    }
    let valid: f64 = shots.values().sum();
    let gap =
        |(name, chance): (String, f64)| (shots.get(&*name).unwrap_or(&0.0) / valid - chance).abs();
    let measured = chances(&circuit["odds"]).into_iter().map(gap).sum::<f64>() / 2.0;
    let moves = serde_json::from_value(circuit["moves_run"].clone()).unwrap();
    (measured, circuit["expected_bias"].as_f64().unwrap(), moves)
}

#[test]
fn a_tighter_tolerance_cuts_later_and_the_expected_bias_is_what_shots_show() {
    let position = format!("split-chess {} --next h4g3", fixture("split-chess-99.txt"));
    let mut lengths = Vec::new();
    for tolerance in [0.0, 0.01, 0.03] {
        let flags = format!("--tolerance {tolerance}");
        let (measured, expected, moves) = measured_and_expected_bias(&position, &flags);
        assert!((measured - expected).abs() < 0.002, "{tolerance}: {measured} and {expected}");
        assert!(expected < f64::max(tolerance, 0.001), "{tolerance}: {expected}");
        lengths.push(moves.len());
    }
    assert!(lengths.is_sorted() && lengths[0] < lengths[1], "{lengths:?}");
    let said = text(&format!("circuit {position} --device ibm_fez --tolerance 0 --format text"));
    assert!(said.contains("over the tolerance of 0, but no circuit"), "{said}");
    Folder::new().refuses(&format!("circuit {position} --tolerance 2"), "from 0 to 1");
}

#[test]
fn a_tolerance_of_1_keeps_the_whole_history_and_is_saved_with_the_game() {
    let moves = "b1^a3c3 h7h6 c3^b5d5 h6h5 d5^b4f4 h5h4 b4f4^d5 g7g6 d5^b4f4 g6g5";
    let folder = Folder::new();
    let play = format!("play split-chess {moves} f2f4 --black human --backend noisy:iqm_garnet");
    folder.text(&format!("{play} --tolerance 1 --save whole.json"));
    let record: Value = serde_json::from_str(&folder.read("whole.json")).unwrap();
    assert_eq!(record["tolerance"], 1.0);
    assert_eq!(record["measurements"][0]["moves_run"], json!([1, 3, 5, 7, 9]));
    let strict = folder.json(&format!("{play} --tolerance 0.0005"))["measurements"][0].take();
    assert!(strict["moves_run"].as_array().unwrap().len() < 5 && strict["checkpoint"].is_u64());
    assert!(strict["expected_bias"].as_f64() < record["measurements"][0]["expected_bias"].as_f64());
}

/// Whether a phase on some qubit, just before the fence of the move with this number, changes the odds.
fn responds_to_a_phase(readout: &Readout, number: usize) -> bool {
    let circuit = &readout.circuit;
    let outcome_odds = |circuit: &Circuit| {
        let mut by_outcome = vec![0.0; readout.outcomes.len() + 1];
        for (bits, chance) in odds(circuit).unwrap() {
            by_outcome[readout.valid.get(&bits).map_or(0, |outcome| outcome + 1)] += chance;
        }
        by_outcome
    };
    let is_own =
        |own: &Instruction| own.step.is_some_and(|step| circuit.steps[step].number == number);
    let fence = circuit.instructions.iter().enumerate().find_map(|(place, own)| match &own.op {
        Op::Fence(qubits) if is_own(own) => Some((place, qubits)),
        _ => None,
    });
    let Some((place, qubits)) = fence else { return false };
    let before = outcome_odds(circuit);
    qubits.iter().any(|&qubit| {
        let mut turned = circuit.clone();
        let op = Applied::new(Kind::P.with(&[1.0]), &[qubit]).into();
        turned.instructions.insert(place, Instruction { op, step: None });
        outcome_odds(&turned).iter().zip(&before).any(|(a, b)| (a - b).abs() > 1e-7)
    })
}

/// Two pieces that were never one cannot interfere, so the rules' own gates say which merges can.
#[test]
fn slow_a_merge_that_runs_changes_its_result_with_the_phase_that_arrives() {
    let device = Device::built_in("ibm_fez").unwrap();
    let mut checked = 0;
    for (name, options) in [("checkers", ("rows", 1)), ("split-chess", ("terms", 8))] {
        for seed in 0..60 {
            let mut earlier = Session::new(name, [options]).unwrap();
            play_out(earlier.copy(), seed, 60, |game| {
                let before = std::mem::replace(&mut earlier, game.copy());
                let Some((next, _)) = game.moves().last().unwrap().split_once('@') else {
                    return game;
                };
                let first =
                    |game: &Session, device| game.circuits_of(next, device).unwrap().remove(0);
                let literal = first(&before.copy().with_mode(Mode::Literal), None);
                let sent = first(&before, Some(&device));
                let is_small = literal.circuit.qubits.len() <= 14;
                for number in sent.circuit.moves_run().into_iter().filter(|_| is_small) {
                    if responds_to_a_phase(&literal, number) {
                        assert!(
                            responds_to_a_phase(&sent, number),
                            "{number} of {:?}",
                            game.moves()
                        );
                        checked += 1;
                    }
                }
                game
            });
        }
    }
    assert!(checked >= 20, "{checked}");
}

#[test]
fn a_cloud_move_takes_two_jobs_at_most_and_a_jump_takes_one() {
    for (game, most_jobs, moves) in [("cloud-chess", 2, 24), ("checkers", 1, 200)] {
        let jobs = Arc::<AtomicUsize>::default();
        let mut most_outcomes = 0;
        for seed in 0..4 {
            let queued = session(game, &[]).with_backend(Box::new(Queued(jobs.clone())));
            play_out(queued, seed, moves, |played| {
                assert!(jobs.swap(0, Ordering::SeqCst) <= most_jobs, "{:?}", played.moves());
                most_outcomes =
                    most_outcomes.max(played.moves().last().unwrap().matches('@').count());
                played
            });
        }
        assert!(most_outcomes > most_jobs, "{game}");
    }
}

#[test]
fn a_cloud_that_has_lost_a_square_takes_its_next_shot_and_keeps_its_odds() {
    const GAMES: usize = 3000;
    // Two pawns on one file spread over the same squares, and both are measured whole.
    let options = [("fen", "7k/p7/p7/8/8/8/8/7K b - - 0 1"), ("settle", "0"), ("growth", "1")];
    let mut start = Session::new("cloud-chess", options).unwrap();
    for text in ["h8g8", "h1g1@g8@a5", "g8h8"] {
        start.play(text).unwrap();
    }
    let pawns = |text: &str| text.split('@').skip(2).collect::<Vec<_>>().join(" ");
    let mut exact = BTreeMap::<String, f64>::new();
    for (text, chance) in start.outcomes("g1h1").unwrap() {
        *exact.entry(pawns(&text)).or_default() += chance;
    }
    let jobs = Arc::<AtomicUsize>::default();
    let mut seen = BTreeMap::<String, f64>::new();
    for seed in 0..GAMES {
        let queued = Box::new(Queued(jobs.clone()));
        let mut game = start.copy().with_seed(seed as u64).with_backend(queued);
        game.play("g1h1").unwrap();
        *seen.entry(pawns(&game.moves()[3])).or_default() += 1.0;
    }
    assert_eq!(jobs.load(Ordering::SeqCst), GAMES);
    assert!(exact.len() > 10 && seen.keys().all(|way| exact.contains_key(way)));
    for (way, chance) in exact {
        let expected = chance * GAMES as f64;
        let gap = seen.get(&way).unwrap_or(&0.0) - expected;
        assert!(gap.abs() < 4.0 * expected.sqrt() + 2.0, "{way}: {gap} from {expected}");
    }
}

#[test]
fn a_circuit_that_is_too_wide_is_cut_and_the_game_goes_on() {
    let moves = "b1^a3c3 h7h6 c3^b5d5 h6h5 d5^b4f4 h5h4";
    for (flags, most_qubits) in [("--mode literal --qubits 0,1,3", 3), ("--qubits 0", 1)] {
        let play = format!(
            "play split-chess {moves} f2f4 --black human --backend noisy:iqm_garnet {flags}"
        );
        let measured = json(&play)["measurements"][0].take();
        assert!(measured["bitstring"].as_str().unwrap().len() <= most_qubits, "{measured}");
    }
}

#[test]
fn slow_random_split_chess_finishes_on_every_device() {
    let mut measured = 0;
    for (seed, device) in (0..).zip(Device::built_in_names()) {
        let backend = open_backend(&format!("noisy:{device}"), &Terms::default()).unwrap();
        let game = session("split-chess", &[]).with_backend(backend);
        let game = play_out(game, seed, usize::MAX, |game| game);
        let measurements = &game.as_record().measurements;
        assert!(game.status() != Status::Ongoing, "{device}");
        assert!(measurements.iter().all(|own| own.expected_bias <= Some(0.01)), "{device}");
        measured += measurements.len();
    }
    assert!(measured >= 20, "{measured}");
}

#[test]
fn a_position_is_divided_into_its_parts_and_a_large_part_into_its_pieces() {
    let titles = |moves: &str| -> Vec<String> {
        let circuits = json(&format!("circuit split-chess {moves}"))["circuits"].take();
        circuits
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["title"].as_str().unwrap()[13..].into())
            .collect()
    };
    assert_eq!(titles("b1^a3c3 e7e5"), ["the position"]);
    assert_eq!(titles("b1^a3c3 g8^f6h6"), ["the part on a3, c3", "the part on f6, h6"]);

    let middle = fixture("split-chess-99.txt");
    assert!(titles(&middle).iter().any(|title| title.contains("too large for one circuit")));
    let game = session("split-chess", &Vec::from_iter(middle.split_whitespace().map(String::from)));
    let mut from_circuits = BTreeMap::<String, f64>::new();
    for readout in game.circuits(None).unwrap() {
        assert_gives_its_odds(&readout, "move 99");
        for outcome in readout.outcomes() {
            for square in &outcome.occupied {
                *from_circuits.entry(square.clone()).or_default() += outcome.chance;
            }
        }
    }
    let mut uncertain = game.squares();
    uncertain.retain(|_, chance| *chance < 1.0);
    assert_close(&from_circuits, &uncertain, "move 99");
}

#[test]
fn a_game_that_never_measures_says_so_when_it_is_given_a_backend() {
    let said = |words: &str| Folder::new().typing(&format!("play {words} --black human"), "").err;
    for game in ["eigen-chess", "hidden-chess", "checkers -o level=0"] {
        assert!(
            said(&format!("{game} --backend noisy:ibm_fez")).contains("never measures"),
            "{game}"
        );
        assert!(!said(game).contains("never measures"), "{game}");
    }
    assert!(!said("eigen-chess -o collapse=measure --backend noisy:ibm_fez").contains("never"));
}
