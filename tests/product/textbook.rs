//! Moves as the textbook's gates: `literal` circuits, `--move`, `--from-start`, and their drawings.

use std::collections::BTreeMap;

use ketboard::{Session, sim};
use ketboard_circuits::Op;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::common::*;

/// The rook passes a knight that may be on a4, and then takes it on e4, or finds that it is not there.
const SLIDE: &str = "split-chess -o fen=4k3/8/8/2n5/8/8/8/R3K3_b c5^a4e4 a1a6";
const CAPTURE: &str = "split-chess b1^a3c3 g8^f6h6 c3e4 a7a6 e4f6@1";

/// The chance of each square among the shots that agree with the game, from the gates alone.
fn squares_of_program(session: &Session) -> Option<BTreeMap<String, f64>> {
    let whole = session.whole_game().unwrap();
    let circuit = whole.circuit();
    if circuit.ops().filter(|op| matches!(op, Op::Measure { .. })).count() > 30 {
        return None;
    }
    let mut odds = sim::odds(circuit).ok()?;
    odds.retain(|bits, _| whole.decode(bits).is_some());
    let agreeing: f64 = odds.values().sum();
    let mut outcomes = BTreeMap::new();
    let mut squares = BTreeMap::new();
    for (bits, chance) in odds {
        *outcomes.entry(whole.decode(&bits).unwrap().name.clone()).or_default() +=
            chance / agreeing;
        for (bit, label) in circuit.bits.iter().enumerate().filter(|(_, label)| label.len() <= 3) {
            *squares.entry(label.clone()).or_default() +=
                f64::from(bits.get(bit)) * chance / agreeing;
        }
    }
    let stated = whole.outcomes().iter().map(|own| (own.name.clone(), own.chance)).collect();
    assert_close(&outcomes, &stated, &session.moves().join(" "));
    Some(squares)
}

#[test]
fn slow_a_whole_game_gives_the_boards_odds_among_the_shots_that_agree() {
    for (game, options, length) in [
        ("checkers", "size=6 rows=2", 30),
        ("checkers", "size=5 rows=1 rules=cheqqers", 40),
        ("checkers", "size=5 rows=1 rules=paper", 40),
        ("split-chess", "terms=8", 16),
        ("split-chess", "fen=r3k2r/1p1p4/8/2P1P3/8/8/8/R3K2R_b_KQkq terms=6", 14),
        ("split-chess", "fen=2bqk3/3p4/8/8/8/8/4P3/2BQK3_w terms=8", 18),
        ("paired-chess", "coins=3", 24),
        ("paired-chess", "fen=r3k3/3p4/8/8/8/8/4P3/R3K2R_w_KQq coins=2", 24),
    ] {
        let (mut checked, mut after_outcomes) = (0, 0);
        for seed in 0..12 {
            let options = options.split(' ').map(|own| own.split_once('=').unwrap());
            let mut session = Session::new(game, options).unwrap().with_seed(seed);
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            for number in 1..=length {
                // Half of the moves are plain ones, so that captures and castling come up.
                let legal = session.spellings(rand::RngExt::random_bool(&mut rng, 0.5));
                let Some(chosen) = legal.choose(&mut rng) else { break };
                session.play(chosen).unwrap();
                if number % 2 == 1 {
                    continue;
                }
                let Some(squares) = squares_of_program(&session) else { break };
                let board = chances(&session.to_json()["squares"]);
                for (square, chance) in squares {
                    let want = board.get(&square).unwrap_or(&0.0);
                    assert!((chance - want).abs() < 1e-9, "{square} after {:?}", session.moves());
                }
                checked += 1;
                after_outcomes += usize::from(session.moves().iter().any(|own| own.contains('@')));
            }
        }
        assert!(
            checked > 40 && after_outcomes > 8,
            "{game} {options}: {checked}, {after_outcomes}"
        );
    }
}

fn gates(command: &str) -> Vec<String> {
    let shown = json(command);
    let wires = strings(&shown["qubits"]);
    let circuit = ketboard::qasm::read(shown["qasm"].as_str().unwrap()).unwrap();
    let gate = |gate: &ketboard::gates::Applied| {
        let names = Vec::from_iter(gate.qubits().map(|qubit| wires[qubit].as_str()));
        format!("{} {}", gate.name(), names.join(","))
    };
    circuit.gates().map(gate).collect()
}

#[test]
fn each_move_that_meets_an_uncertain_square_has_its_gates() {
    assert_eq!(gates(&format!("circuit {CAPTURE} --move 3")), ["iswap c3,e4"]);
    assert_eq!(gates(&format!("circuit {CAPTURE} --move 4")), [""; 0]);
    assert_eq!(gates(&format!("circuit {CAPTURE} --move 5")), ["swap f6,f6 taken", "iswap e4,f6"]);
    assert_eq!(
        gates(&format!("circuit {SLIDE} --move 2")),
        ["negcx a4,a4 clear", "ciswap a4 clear,a1,a6", "negcx a4,a4 clear"]
    );
    let stopped = CAPTURE.replace("@1", "@0");
    assert_eq!(gates(&format!("circuit {stopped} --move 5")), ["cx e4,answer"]);
    assert_eq!(
        gates("circuit paired-chess g1f3+e2e4 --move 1"),
        ["h coin g1f3+e2e4", "negcswap coin g1f3+e2e4,g1,f3", "cswap coin g1f3+e2e4,e2,e4"]
    );
}

#[test]
fn a_move_that_measured_comes_with_the_circuit_that_decided_it() {
    for (position, number, odds) in [
        (CAPTURE, 5, json!({"0": 0.5, "1": 0.5})),
        ("checkers c3^b4d4 f6-e5 d4xf6@b4", 3, json!({"b4": 0.5, "d4": 0.5})),
    ] {
        let shown = json(&format!("circuit {position} --move {number}"));
        let [decided] = &shown["measurements"].as_array().unwrap()[..] else { panic!("{shown}") };
        assert_close(&chances(&decided["odds"]), &chances(&odds), position);
        assert_eq!(decided["moves_run"][0], 1);
    }
    let shown = text(&format!("circuit {CAPTURE} --move 5"));
    assert!(shown.contains("5. question") && shown.contains("f6 taken"), "{shown}");
}

#[test]
fn compare_counts_another_game_apart_from_errors() {
    let command = format!(
        "compare {CAPTURE} a6a5 g1^f3h3 --from-start --seed 1 --backend sim noisy:ibm_fez,scale=0 noisy:ibm_fez"
    );
    let report = json(&command);
    let [exact, clean, noisy] = &report["backends"].as_array().unwrap()[..] else { panic!() };
    for perfect in [exact, clean] {
        assert_eq!(perfect["invalid"], 0.0);
        assert!(number(&perfect["tvd"]) < 0.04);
        assert!((number(&perfect["circuits"][0]["odds"]["another game"]) - 0.5).abs() < 1e-9);
    }
    assert!(number(&noisy["invalid"]) > 0.0);
    Folder::new().refuses("circuit eigen-chess e2e4 --from-start", "no program for a whole game");
}

#[test]
fn a_drawing_boxes_its_prepared_state_and_can_keep_to_a_piece_or_some_moves() {
    let game = "circuit split-chess b1^a3c3 g8^f6h6 c3^e4b5 a7a6 e4f6@0 f6g4 a3c4 --mode literal";
    let closed = text(game);
    assert!(closed.contains("the state after move") && !closed.contains("Ry"), "{closed}");
    let open = text(&format!("{game} --open"));
    assert!(!open.contains("the state after move") && open.contains("Ry"), "{open}");

    let wires = |flags: &str| {
        let drawing = text(&format!("circuit {SLIDE} e8e7 e1e2 --from-start {flags}"));
        let names =
            drawing.lines().filter_map(|line| Some(line.split_once(" ─")?.0.trim().to_owned()));
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    assert_eq!(wires(""), ["a1", "a4", "a4 clear", "a6", "c5", "e4"]);
    assert_eq!(wires("--moves 2"), ["a1", "a4", "a4 clear", "a6"]);
    assert_eq!(wires("--piece e4"), ["a4", "c5", "e4"]);
}

#[test]
fn pictures_have_a_key_and_explain_shows_the_literal_circuit_too() {
    for mode in ["faithful", "compact"] {
        let svg = text(&format!("circuit checkers c3^b4d4 --mode {mode} --explain --format svg"));
        assert!(svg.contains("(literal)") && svg.contains("√iSWAP"), "{svg}");
        assert_eq!(svg.matches("piece is on b4 (50%)").count(), 2, "{svg}");
    }
}

#[test]
fn steps_give_exact_kets() {
    let shown = json("circuit split-chess b1^a3c3 --steps");
    let states =
        shown["circuits"][0]["steps"].as_array().unwrap().iter().map(|step| step["state"].clone());
    assert_eq!(
        Vec::from_iter(states),
        ["|001⟩", "1/√2 |001⟩ + i/√2 |010⟩", "i/√2 |010⟩ + i/√2 |100⟩"]
    );
    let latex = text("circuit split-chess b1^a3c3 --steps --format latex");
    assert!(
        latex.contains(r"\frac{i}{\sqrt{2}} \lvert 010\rangle") && latex.contains("smallmatrix")
    );
    let board = text("show checkers c3^b4d4 --format svg --arrows --phases");
    assert_eq!(board.matches("class=\"arrow\"").count(), 2);
    assert!(board.contains("<title>45°") && board.contains("<title>315°"), "{board}");
}
