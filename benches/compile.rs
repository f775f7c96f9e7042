//! Times the compiler on `ibm_fez`. `benches/compile.py` runs it beside Qiskit.
//!
//! It takes a file with the `moves` of a position on each line, and prints a line for each.
#![expect(clippy::print_stdout, reason = "a benchmark reports what it measured")]

use std::{error::Error, time::Instant};

use ketboard::{Device, Session, qasm};
use serde_json::{Value, json};

const REPEATS: u32 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let lines =
        std::fs::read_to_string(path.as_deref().unwrap_or("tests/fixtures/clusters.jsonl"))?;
    let fez = Device::built_in("ibm_fez");
    for line in lines.lines() {
        let mut game = Session::new("checkers", [("level", 3)])?;
        for text in serde_json::from_value::<Vec<String>>(
            serde_json::from_str::<Value>(line)?["moves"].take(),
        )? {
            game.play(&text)?;
        }
        let start = Instant::now();
        let mut gates = 0;
        for _ in 0..REPEATS {
            gates = 0;
            for readout in game.circuits(fez.as_deref())? {
                std::hint::black_box(qasm::write(readout.circuit(), qasm::Version::Three)?);
                gates += readout.circuit().two_qubit_gates();
            }
        }
        let seconds = (start.elapsed() / REPEATS).as_secs_f64();
        let unplaced: usize =
            game.circuits(None)?.iter().map(|readout| readout.circuit().two_qubit_gates()).sum();
        println!("{}", json!({"seconds": seconds, "gates": gates, "routing": gates - unplaced}));
    }
    Ok(())
}
