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

/// Bit 0 is d4, with chance 1/2. Bits 1 and 2 are a5 and c5.
const UNEVEN: &str = "decode checkers c3^b4d4 h6-g5 b4^a5c5 --counts counts";

fn assert_tally(flags: &str, content: &str, [d4, a5, c5]: [usize; 3]) {
    let folder = Folder::new();
    let ran = folder.write("counts", content).typing(&format!("{UNEVEN} --json{flags}"), "");
    assert_eq!(ran.code, 0, "{content}: {}", ran.err);
    let decoded: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(
        decoded["circuits"][0]["outcomes"],
        json!({"d4": d4, "a5": a5, "c5": c5}),
        "{content}"
    );
}

#[test]
fn counts_read_as_python_prints_them() {
    for content in [
        "Out[3]: {np.str_('001'): np.int64(3), np.str_('010'): np.int64(2), np.str_('100'): array(1)}",
        "Job 7 (done) [ok]\nMeasurement counts: Counter({(1, 0, 0): 3, (0, 1, 0): 2, (0, 0, 1): 1})\nBye",
        "counts = defaultdict(<class 'int'>, {1: 3, 2: 2, 4: 1})  # mine",
        "{001: 3, 010: 2, 100: 1,}",
        "[('001', 3), ('010', 2), ('100', 1)]",
        "{'c': {'0b1': 3, '0b10': 2, '0b100': 1}}",
        "array(['001', '010', '001', '100', '010', '001'], dtype='<U3')",
        "[[1 0 0]\n [1 0 0]\n [0 1 0]\n [0 0 1]\n [0 1 0]\n [1 0 0]]",
        "[1, 2, 1, 4, 2, 1]",
        "{'date': datetime.datetime(2026, 1, 2), 'status': <JobStatus.DONE: 'ok'>, 'results': [{'data': {'counts': {'0x1': 3, '0x2': 2, '0x4': 1}}}]}",
        r#"{"shots": 6, "data": {"histogram": {"1": 0.5, "2": 0.3333, "4": 0.1667}}}"#,
    ] {
        assert_tally("", content, [3, 2, 1]);
    }
}

#[test]
fn a_spreadsheet_has_a_row_for_each_bitstring_or_for_each_shot() {
    for content in [
        "001\n010\n001\n100\n010\n001\n",
        "bitstring\n001\n010\n001\n100\n010\n001\n",
        "bitstring,shot\n001,0\n010,1\n001,2\n100,3\n010,4\n001,5\n",
        "1;001\n2;010\n3;001\n4;100\n5;010\n6;001\n",
        "#,result,time\n1,001,17\n2,010,19\n5,001,12\n6,100,15\n7,010,11\n9,001,10\n",
        "shot,bitstring\n1.0,001\n2.0,010\n3.0,001\n4.0,100\n5.0,010\n6.0,001\n",
        "shot,bitstring\n1,001\n#N/A,010\n3,001\n1,100\n2,010\n3,001\n",
        "c2,c1,c0\n0,0,1\n0,1,0\n0,0,1\n1,0,0\n0,1,0\n0,0,1\n",
        "1,0,0\n0,1,0\n1,0,0\n0,0,1\n0,1,0\n1,0,0\n",
        ",bitstring,count\n0,001,3\n1,010,2\n2,100,1\n",
        "0,001,3\n1,010,2\n2,100,1\n",
        "bitstring,shots\n100,1\n010,2\n001,3\n",
        "Backend: mine\nShots: 6\n|001>: 3\n|010>: 2\n|100>: 1\n",
        "| state | n |\n|---|---|\n| 001 | 3 |\n| 010 | 2 |\n| 100 | 1 |\n",
        "outcome,count\n1,3\n2,2\n4,1\n",
        "0 01 3\n0 10 2\n1 00 1\n",
    ] {
        assert_tally("", content, [3, 2, 1]);
    }
    for content in ["001\t2,012\n010\t1 003\n100\t985.0\n", "001: 2,012\n010: 1'003\n100: 985\n"] {
        assert_tally("", content, [2012, 1003, 985]);
    }
    for (content, cause) in [
        ("001,950\n010,4.000\n", "line 2, column 1: `4.000` is ambiguous"),
        ("001;4,000\n010;950\n", "line 1, column 1: `4,000` is ambiguous"),
        ("bitstring,count\n001,2,012\n010,950\n", "line 2"),
        ("001,950\n010,1,003\n100,900\n", "line 2"),
        ("OO1,210\n010,95\n100,95\n", "line 1"),
        ("0O1\n010\n100\n", "line 1"),
        ("state,count\nnone,210\n010,95\n", "line 2"),
        ("bitstring,probability\n001,0.500\n010,0.250\n", "whole number"),
        ("1,5\n10,3\n100,2\n", "leading zeros"),
        ("array([[1, 0, 0], ..., [0, 1, 0]])", "were not printed"),
        (r#"{"001": 5} "010": 3}"#, "more follows"),
        (r#"{"1": 5, "8": 3}"#, "as a number it has 4 bits"),
    ] {
        Folder::new().write("counts", content).refuses(UNEVEN, cause);
    }
}

#[test]
fn counts_in_a_mirror_need_their_bit_order() {
    let mirrored = "{'100': 450, '010': 220, '001': 230, '000': 60, '110': 40}";
    for content in [mirrored, "Counter({4: 500, 2: 250, 1: 250})", "{(0, 0, 1): 50, (1, 0, 0): 25}"]
    {
        Folder::new().write("counts", content).refuses(UNEVEN, "--bit-order");
    }
    assert_tally(" --bit-order left", mirrored, [450, 220, 230]);
    assert_tally(" --bit-order right", mirrored, [230, 220, 450]);
    // A few shots prove nothing, and nor does noise that drowns the odds.
    assert_tally("", "{'100': 4, '001': 1}", [1, 0, 4]);
    assert_tally(
        "",
        "{'100': 1500, '001': 1400, '010': 1200, '000': 3000, '101': 900}",
        [1400, 1200, 1500],
    );

    let folder = Folder::new();
    let compare = UNEVEN.replace("decode", "compare");
    folder.write("counts", mirrored).refuses(&compare, "--bit-order");
    let compared = folder.json(&format!("{compare} --bit-order left"));
    assert_eq!(compared["backends"][0]["circuits"][0]["counts"]["001"], 450);

    folder.write("counts", "{'1001': 3, '1000': 2}");
    let joint = folder.json("decode checkers c3^b4d4 f6^e5g5 --counts counts --bit-order left");
    assert_eq!(joint["circuits"][0]["outcomes"], json!({"b4": 5, "d4": 0}));
    assert_eq!(joint["circuits"][1]["outcomes"], json!({"e5": 0, "g5": 3}));
}
