//! `ketboard circuit --move N`

use ketboard_circuits::Bits;
use ketboard_support::format::{amplitude, text_table};
use ketboard_workflows::{Result, circuits::matrix_of, session::Session};
use num_complex::Complex64;
use serde_json::{Value, json};

use super::{
    circuit::Format,
    output::{Output, bold},
};

pub fn run(session: &Session, number: usize, format: Format, out: Output) -> Result {
    let circuit = session.gates_of_move(number)?;
    let width = circuit.qubits.len();
    let rows = matrix_of(&circuit)?;
    if out.json {
        let entry = |number: &Complex64| json!({"re": number.re, "im": number.im});
        let row = |row: &Vec<Complex64>| row.iter().map(entry).collect::<Value>();
        let mut fields = format.fields(&circuit, out)?;
        fields.insert("move".into(), json!(session.moves()[number - 1]));
        fields.insert("qubits".into(), json!(circuit.qubits));
        fields.insert(
            "matrix".into(),
            json!(rows.map(|rows| rows.iter().map(row).collect::<Value>())),
        );
        return out.print_json(&fields);
    }
    if format != Format::Text {
        return out.say(format.document(&[&circuit], out)?);
    }
    out.say(bold(&circuit.title))?;
    if width == 0 {
        return out.say("This move adds no gates: it only moves classical pieces or measures, or its result is prepared directly.");
    }
    out.say(format!("\n{}", format.document(&[&circuit], out)?))?;
    let Some(rows) = rows else { return Ok(()) };
    let ket = |index: usize| format!("|{}⟩", Bits::from_number(width, index as u64));
    let header = [String::new()].into_iter().chain((0..rows.len()).map(ket)).collect();
    let entry = |number: Complex64| {
        Some(amplitude(number)).filter(|text| text != "0").unwrap_or("·".into())
    };
    let body = rows
        .into_iter()
        .enumerate()
        .map(|(index, row)| [ket(index)].into_iter().chain(row.into_iter().map(entry)).collect());
    let order = circuit.qubits.iter().rev().map(String::as_str).collect::<Vec<_>>().join(" ");
    out.say(format!(
        "\nIts matrix on |{order}⟩. Each column is what one state becomes.\n\n{}",
        text_table(&">".repeat(1 + (1 << width)), [header].into_iter().chain(body))
    ))
}
