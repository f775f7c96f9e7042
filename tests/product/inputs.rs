//! One small file of each kind that other tools write, with its right result.

use crate::common::*;

#[test]
fn each_kind_of_file_gives_its_right_result() {
    let cases = fixture_lines("inputs/cases.jsonl");
    assert_eq!(cases.len(), 31);
    for case in cases {
        let name = case["file"].as_str().unwrap();
        let folder = Folder::new();
        folder.write(name, fixture(&format!("inputs/{name}")));
        let command = strings(&case["command"]).join(" ").replace("{}", name);
        if let Some(cause) = case["refusal_naming"].as_str() {
            folder.refuses(&command, cause);
            continue;
        }
        let got = folder.json(&command.replace(" --json", ""));
        if let Some(outcomes) = case.get("outcomes") {
            assert_eq!(&got["circuits"][0]["outcomes"], outcomes, "{name}");
        } else if let Some(moves) = case.get("moves") {
            assert_eq!(&got["moves"], moves, "{name}");
        } else if let Some(odds) = case.get("odds") {
            let [got, want] = [&got["odds"], odds].map(chances);
            assert!(got.keys().eq(want.keys()), "{name}: {got:?}");
            assert!(
                got.iter().all(|(bits, own)| (own - want[bits]).abs() < 1e-5),
                "{name}: {got:?}"
            );
        } else {
            // The rounds are independent, so every bitstring's chance follows from one bit's.
            let one = number(&case["each_bit_is_1"]);
            let odds = chances(&got["odds"]);
            assert_eq!(odds.len(), 16);
            for (bits, chance) in odds {
                let want: f64 =
                    bits.chars().map(|bit| if bit == '1' { one } else { 1.0 - one }).product();
                assert!((chance - want).abs() < 1e-6, "{bits}");
            }
        }
    }
}
