//! `compare --witness`, and a position's true state.

use ketboard::{
    Backend, Report, Session, Terms,
    compare::{CompareRequest, ComparisonReport, Subject, compare},
    position::Position,
    sim::Simulator,
};
use serde_json::Value;

use crate::{common::*, stand_ins::Dephasing};

const CAPTURE: &str = "checkers c3^b4d4 b6-a5 g3-h4 a5xc3";

/// The witness's results on `sim`, and where a split is a coin flip.
fn on_sim_and_on_coins(game: &Session) -> Option<[Value; 2]> {
    let mut request = CompareRequest::new(Subject::Position(Position::of(game)));
    request.witness = true;
    request.shots = 20_000;
    request.measuring.seed = Some(1);
    let backends: Vec<Box<dyn Backend>> = vec![Box::new(Simulator), Box::new(Dephasing)];
    let study = match compare(&request, backends, &Terms::default()) {
        Err(error) if error.to_string().starts_with("no square") => return None,
        study => study.unwrap(),
    };
    let mut report = ComparisonReport::of(&study).unwrap().json().unwrap();
    Some([0, 1].map(|backend| report["backends"][backend]["witness"].take()))
}

#[test]
fn slow_sim_passes_and_a_coin_flip_fails_throughout_random_games() {
    let mut groups = 0;
    for (name, option) in [("checkers", ("rows", 1)), ("split-chess", ("terms", 8))] {
        for seed in 0..8 {
            let game = play_out(
                Session::new(name, [option]).unwrap(),
                seed,
                4 + 2 * seed as usize,
                |game| game,
            );
            let Some([sim, coins]) = on_sim_and_on_coins(&game) else { continue };
            for (own, flipped) in
                sim["groups"].as_array().unwrap().iter().zip(coins["groups"].as_array().unwrap())
            {
                assert!(number(&own["fidelity"]) > 0.99, "{own} after {:?}", game.moves());
                assert!(own["entangled"] == true || number(&own["bound"]) > 0.98, "{own}");
                assert!(flipped["entangled"] == false, "{flipped}");
                groups += 1;
            }
        }
    }
    assert!(groups > 20, "{groups}");
}

#[test]
fn a_split_violates_chsh_and_a_capture_entangles_three_squares() {
    for device in ["ibm_fez", "ibm_brisbane", "iqm_garnet", "ionq_forte"] {
        let backends = format!(
            "--backend noisy:{device},scale=0 noisy:{device} noisy:{device},scale=60 --witness --seed 1"
        );
        let split = json(&format!("compare checkers c3^b4d4 {backends}"));
        let capture = json(&format!("compare {CAPTURE} {backends}"));
        assert!(
            (number(&split["backends"][0]["witness"]["chsh"]) - 8_f64.sqrt()).abs() < 0.08,
            "{device}"
        );
        assert!(number(&split["backends"][1]["witness"]["chsh_interval"][0]) > 2.0, "{device}");
        assert_facts(
            &capture["backends"][0]["witness"],
            "fidelity=1 bound=1/2 squares=3 chsh=null",
            device,
        );
        let verdicts = [1, 2].map(|own| capture["backends"][own]["witness"]["entangled"].clone());
        assert_eq!(verdicts, [true, false], "{device}");
    }
}

#[test]
fn a_witness_is_saved_and_is_refused_where_there_is_no_state() {
    let folder = Folder::new();
    let first = folder.json(&format!("compare {CAPTURE} --witness --mitigate zne --calibrate --with-model --shots 300 --save s.json"));
    assert!(
        first["backends"][2]["witness"]["entangled"] == true
            && first == folder.json("compare --load s.json")
    );
    for (words, cause) in [
        ("checkers c3^b4d4 h6-g5 b4d4^c5", "no squares are entangled"),
        ("checkers c3^b4d4 --mode compact", "no state to witness"),
        ("checkers c3^b4d4 --repeat 2", "--witness needs a position alone"),
        ("--fringe", "--witness needs a position alone"),
    ] {
        folder.refuses(&format!("compare {words} --witness"), cause);
    }
}
