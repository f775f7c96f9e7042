//! The backend `manual`, where a person brings the shots.

use serde_json::{Value, json};

use crate::common::*;

const CAPTURE: &str = "play checkers c3^b4d4 f6-e5 d4xf6 --black human --json";

fn printed(ran: &Ran) -> Value {
    serde_json::from_str(&ran.out).expect(&ran.err)
}

#[test]
fn typed_bitstrings_are_read_until_one_is_valid() {
    let ran = Folder::new().typing(
        &format!("{CAPTURE} --backend manual:ibm_fez"),
        "11\noops\n\n010\n00\r\n10\ng7xe5\n",
    );
    let played = printed(&ran);
    let measured = printed(&ran)["measurements"][0].clone();
    assert_eq!(strings(&played["moves"])[2..], ["d4xf6@d4", "g7xe5"]);
    assert_eq!(
        (&measured["backend"], &measured["rejected"]),
        (&json!("manual:ibm_fez"), &json!(2))
    );
    let circuits = json("circuit checkers c3^b4d4 f6-e5 --next d4xf6 --device ibm_fez");
    assert!(
        ran.err.contains(circuits["circuits"][0]["qasm"].as_str().unwrap())
            && ran.err.contains("has 3 bits"),
        "{}",
        ran.err
    );
}

#[test]
fn pasted_counts_are_shuffled_not_put_to_a_vote() {
    let minority = (0..40).filter(|seed| {
        let played = printed(&Folder::new().typing(
            &format!("{CAPTURE} --backend manual --seed {seed}"),
            "{\n'01': 40,\n'10': 60, '00': 9\n}\n",
        ));
        assert_eq!(played["measurements"][0]["shuffled"], true);
        played["moves"][2] == "d4xf6@b4"
    });
    assert!((7..=25).contains(&minority.count()));
}

#[test]
fn at_the_end_of_input_the_game_waits_on_its_own_backend() {
    let folder = Folder::new();
    assert_eq!(
        folder.typing(&format!("{CAPTURE} --backend manual --save game.json"), "00\n").code,
        1
    );
    let played = printed(&folder.typing("play --file game.json --json", "01\n"));
    assert_eq!(
        (&played["moves"][2], &played["measurements"][0]["rejected"]),
        (&json!("d4xf6@b4"), &json!(1))
    );
}

#[test]
fn run_and_compare_take_what_is_brought_and_do_not_call_it_a_devices() {
    let folder = Folder::new();
    folder.write("p.qasm", "qubit[2] q; h q;");
    let ran = printed(&folder.typing("run p.qasm --backend manual --json", "01\n11\n01\n\n10\n"));
    assert_eq!((&ran["shots"], &ran["counts"]), (&json!(3), &json!({"01": 2, "11": 1})));
    let report = printed(&folder.typing(
        "compare checkers c3^b4d4 f6^e5g5 --backend manual --json",
        "{\"01\": 8, \"00\": 2}\n{\"10\": 10}\n",
    ));
    assert_eq!(
        (&report["backends"][0]["invalid"], &report["backends"][0]["origin"]),
        (&json!(0.1), &json!("imported"))
    );
}

#[test]
fn a_list_of_shots_keeps_its_order_and_bit_0_may_be_on_the_left() {
    for (flags, typed) in [
        ("", "['00',\n '10', '01', '01', '01']\n"),
        (" --bit-order left", "['00', '01', '10', '10', '10']\n"),
        (" --bit-order left", "00\n01\n"),
    ] {
        let played =
            printed(&Folder::new().typing(&format!("{CAPTURE} --backend manual{flags}"), typed));
        let measured = &played["measurements"][0];
        assert_eq!((&played["moves"][2], &measured["rejected"]), (&json!("d4xf6@d4"), &json!(1)));
        assert_ne!(measured["shuffled"], true);
    }
}
