//! `compare --mitigate`, against closed forms.

use serde_json::Value;

use crate::{common::*, comparing::MISREADER};

fn all_circuits(report: &Value) -> impl Iterator<Item = &Value> {
    report["backends"].as_array().unwrap().iter().map(|backend| &backend["circuits"][0])
}

#[test]
fn known_counts_give_the_distributions_worked_by_hand() {
    // A piece on b4 three times in five, and lost one time in five, as the misreader would read it.
    let counts = r#"{"01": 47512, "10": 16312, "00": 34888, "11": 1288}"#;
    let folder = Folder::new();
    folder.write("chip.json", MISREADER).write("a.json", counts);
    let report = folder.json(
        "compare checkers c3^b4d4 --counts a.json --device chip.json --mitigate postselect,readout",
    );
    let circuit = &report["backends"][0]["circuits"][0];
    let facts = "postselect.b4=47512/63824 readout.b4=3/5 readout.d4=1/5 readout.invalid=1/5 readout_postselect.b4=3/4";
    assert_facts(&circuit["mitigated"], facts, "mitigated");
    assert_facts(circuit, "invalid=36176/100000 mitigated_tvd.readout_postselect=1/4", "raw");
}

/// Each gate leaves 1 − 4e/3 of a Bell pair, and the rest is invalid half the time.
#[test]
fn extrapolation_is_richardsons_over_gates_run_one_three_and_five_times() {
    let folder = Folder::new();
    folder.write("bell.qasm", "qubit[2] q; h q[0]; cx q[0], q[1];");
    let invalid = |times: i32| (1.0 - 0.8_f64.powi(times)) / 2.0;
    let extrapolated = (15.0 * invalid(1) - 10.0 * invalid(3) + 3.0 * invalid(5)) / 8.0;
    for gates in [r#""r", "cz""#, r#""rz", "sx", "x", "ecr""#, r#""gpi", "gpi2", "rzz""#] {
        folder.write("chip.json", format!(r#"{{"format": 1, "name": "c", "gates": [{gates}], "qubit_count": 2, "all_to_all": true, "every_coupling": {{"error": 0.15}}}}"#));
        let report = folder.json("compare --qasm bell.qasm --backend noisy:chip.json sim --mitigate zne --shots 1000000 --seed 1");
        let noisy = &report["backends"][0]["circuits"][0];
        assert!((number(&noisy["invalid"]) - invalid(1)).abs() < 0.002, "{gates}");
        assert!(
            (number(&noisy["mitigated"]["zne"]["invalid"]) - extrapolated).abs() < 0.003,
            "{gates}"
        );
        assert_eq!(report["backends"][1]["circuits"][0]["mitigated"]["zne"]["invalid"], 0.0);
    }
}

#[test]
fn slow_intervals_cover_the_truth_about_95_times_in_100() {
    let folder = Folder::new();
    folder.write("chip.json", MISREADER);
    let backends = "--backend noisy:chip.json ".repeat(200);
    let report = folder.json(&format!("compare checkers c3^b4d4 {backends} --mitigate postselect,readout,zne --shots 1000 --seed 1"));
    let raw = (0.8 * 0.98 + 0.2 * 0.02) / 2.0;
    for (method, truth) in
        [("postselect", 0.5), ("readout", 0.5), ("readout_postselect", 0.5), ("zne", raw)]
    {
        let covered = all_circuits(&report)
            .filter(|own| covers(&own["mitigated_interval"][method]["b4"], truth))
            .count();
        assert!((180..199).contains(&covered), "{method}: {covered}");
    }
}

#[test]
fn mitigation_never_replaces_the_raw_figures() {
    let words = "compare checkers c3^b4d4 b6-a5 g3-h4 a5xc3 --backend noisy:ibm_fez --seed 1";
    let raw = json(words);
    let mitigated = json(&format!("{words} --mitigate postselect,readout,zne"));
    for (name, value) in raw["backends"][0]["circuits"][0].as_object().unwrap() {
        assert_eq!(mitigated["backends"][0]["circuits"][0][name], *value, "{name}");
    }
    let said = text(&format!("{words} --mitigate readout"));
    assert!(
        said.find("raw distance") < said.find("readout-mitigated") && !said.contains("filtered")
    );
    Folder::new().refuses(&format!("{words} --mitigate raedout"), "did you mean `readout`?");
}
