//! Counts from elsewhere, as boards.

use serde_json::json;

use crate::common::*;

#[test]
fn counts_read_the_same_however_they_were_kept() {
    for content in [
        r#"{"01": 30, "10": 60, "11": 10}"#,
        r#"{"01": 20, "10": 60, "11": 10, "01": 10}"#,
        r#"[{"0 1": 30.0, "1 0": "60", "1 1": 10, "0 0": 0}]"#,
        r#"{"shots": 100, "counts": {"0x1": 30, "0x2": 60, "0x3": 10}}"#,
        "Run 7\nCount,Share,Bitstring\n30,0.3,01\n60,0.6,10\n10,0.1,11\nTotal,1,\n",
        "Counter({'01': 30, '10': 60, '11': 10})\n",
        "\u{feff}bitstring;count\r\n\"01\";30\r\n\r\n10;60\r\n11;10\r\n",
    ] {
        let decoded =
            Folder::new().write("counts", content).json("decode checkers c3^b4d4 --counts counts");
        let circuit = &decoded["circuits"][0];
        assert_eq!(
            (&circuit["outcomes"], &circuit["invalid"]),
            (&json!({"b4": 30, "d4": 60}), &json!(0.1)),
            "{content}"
        );
        assert_eq!(
            (&decoded["squares"]["d4"], &decoded["squares"]["a1"]),
            (&json!(60.0 / 90.0), &json!(1.0))
        );
    }
}

#[test]
fn saved_circuits_bring_their_own_decoder() {
    let folder = Folder::new();
    folder
        .write("sent.json", text("circuit checkers c3^b4d4 --mode literal --json"))
        .write("counts", r#"{"010": 7, "001": 1}"#);
    let decoded = folder.json("decode checkers c3^b4d4 --counts counts --circuits sent.json");
    assert_eq!(decoded["circuits"][0]["outcomes"], json!({"b4": 7, "d4": 0}));
    folder.refuses(
        "decode checkers c3^b4d4 --counts counts",
        "has 3 bits, but the circuit measures 2",
    );
    folder.refuses(
        "decode checkers e3^d4f4 --counts counts --circuits sent.json",
        "`b4` is not one of this position's",
    );
}

#[test]
fn several_circuits_take_a_list_or_one_joint_table() {
    for content in [r#"[{"01": 5}, {"10": 3, "00": 2}]"#, r#"{"1001": 3, "0001": 2}"#] {
        let decoded = Folder::new()
            .write("counts", content)
            .json("decode checkers c3^b4d4 f6^e5g5 --counts counts");
        assert_eq!(decoded["circuits"][0]["outcomes"], json!({"b4": 5, "d4": 0}));
        assert_eq!(decoded["circuits"][1]["outcomes"], json!({"e5": 0, "g5": 3}));
    }
}

#[test]
fn bad_counts_are_refused() {
    for (content, cause) in [
        (r#"{"01": 0.5, "10": 0.5}"#, "whole number of shots"),
        (r#"{"01": -1}"#, "whole number of shots"),
        (r#"{"01": 1e300}"#, "limit"),
        (r#"{"b4": 1}"#, "not a bitstring"),
        (r#"[{"01": 1}, {"01": 1}]"#, "2 tables of counts, for 1 circuit"),
        (r#"{"01": 1"#, "cut off"),
        ("01,5\nten,5", "line 2"),
        ("{}", "no shots"),
    ] {
        Folder::new()
            .write("counts", content)
            .refuses("decode checkers c3^b4d4 --counts counts", cause);
    }
}
