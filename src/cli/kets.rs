//! States and matrices with exact amplitudes, as text and as LaTeX.

use ketboard_circuits::{
    Bits, Circuit,
    draw::{Drawing, latex_text},
};
use ketboard_support::{exact, format::text_table, text::plain};
use ketboard_workflows::{
    Result,
    circuits::{StateStep, Terms, matrix_of, state_steps},
};
use num_complex::Complex64;
use serde_json::{Value, json};

/// A wider matrix fits no page.
const MOST_LATEX_QUBITS: usize = 4;

/// The wires of a circuit's kets, from the left.
fn order(circuit: &Circuit) -> String {
    let name = |qubit: usize| match circuit.qubits[qubit].as_str() {
        "" => format!("q{qubit}"),
        label => plain(label),
    };
    Vec::from_iter(circuit.active_qubits().into_iter().rev().map(name)).join(", ")
}

/// Each term with the sign before it.
fn terms(terms: &Terms, number: fn(Complex64) -> String, ket: fn(&Bits) -> String) -> Vec<String> {
    let term = |(place, (bits, amplitude)): (usize, &(Bits, Complex64))| {
        let number = number(*amplitude);
        let sign = match (number.starts_with('-'), place) {
            (true, 0) => "-",
            (true, _) => "- ",
            (false, 0) => "",
            (false, _) => "+ ",
        };
        match number.trim_start_matches('-') {
            "1" => format!("{sign}{}", ket(bits)),
            size => format!("{sign}{size} {}", ket(bits)),
        }
    };
    terms.iter().enumerate().map(term).collect()
}

fn state_text(state: &Terms) -> String {
    terms(state, exact::text, |bits| format!("|{bits}⟩")).join(" ")
}

pub fn steps_text(drawing: &Drawing) -> Result<String> {
    let steps = state_steps(drawing)?;
    let row = |(place, step): (usize, &StateStep)| {
        let is_new = place == 0 || steps[place - 1].caption != step.caption;
        let caption = if is_new { plain(&step.caption) } else { String::new() };
        vec![caption, step.gate.clone(), state_text(&step.terms)]
    };
    Ok(format!(
        "The state after each gate, as |{}⟩:\n{}",
        order(drawing.circuit),
        text_table("<<<", steps.iter().enumerate().map(row))
    ))
}

pub fn steps_latex(drawing: &Drawing) -> Result<String> {
    let width = drawing.circuit.active_qubits().len();
    let mut lines = Vec::new();
    for StateStep { caption, gate, terms: state } in state_steps(drawing)? {
        let all = terms(&state, exact::latex, |bits| format!(r"\lvert {bits}\rangle"));
        lines.push(format!(r"&\text{{{}: {}}}", latex_text(&caption), latex_text(&gate)));
        for few in all.chunks((48 / (width + 8)).max(1)) {
            lines.push(format!(r"&\qquad {}", few.join(" ")));
        }
    }
    let order = latex_text(&order(drawing.circuit));
    Ok(format!(
        "% Needs \\usepackage{{amsmath}}.\nThe state after each gate, as $\\lvert\\text{{{order}}}\\rangle$:\n{{\\allowdisplaybreaks\\begin{{align*}}\n{}\n\\end{{align*}}}}\n",
        lines.join(" \\\\\n")
    ))
}

fn number_json(number: &Complex64) -> Value {
    json!({"re": number.re, "im": number.im})
}

pub fn steps_json(drawing: &Drawing) -> Result<Value> {
    let entry = |StateStep { caption, gate, terms }: &StateStep| {
        let amplitudes: Value =
            terms.iter().map(|(bits, own)| (bits.to_string(), number_json(own))).collect();
        json!({"caption": caption, "gate": gate, "state": state_text(terms), "amplitudes": amplitudes})
    };
    Ok(state_steps(drawing)?.iter().map(entry).collect())
}

/// Null if the circuit has no qubits, or too many.
pub fn matrix_json(circuit: &Circuit) -> Result<Value> {
    let row = |row: &Vec<Complex64>| row.iter().map(number_json).collect::<Value>();
    Ok(matrix_of(&circuit.without_idle_qubits())?
        .map(|rows| rows.iter().map(row).collect::<Value>())
        .into())
}

/// Empty if the circuit has no qubits, or too many.
pub fn matrix_text(circuit: &Circuit) -> Result<String> {
    let Some(rows) = matrix_of(&circuit.without_idle_qubits())? else { return Ok(String::new()) };
    let size = rows.len();
    let ket =
        |index: usize| format!("|{}⟩", Bits::from_number(size.ilog2() as usize, index as u64));
    let header = [String::new()].into_iter().chain((0..size).map(ket)).collect();
    let entry = |number| Some(exact::text(number)).filter(|text| text != "0").unwrap_or("·".into());
    let row = |(index, row): (usize, Vec<_>)| {
        [ket(index)].into_iter().chain(row.into_iter().map(entry)).collect()
    };
    Ok(format!(
        "Its matrix on |{}⟩. Each column is what one state becomes.\n\n{}",
        order(circuit),
        text_table(
            &">".repeat(1 + size),
            [header].into_iter().chain(rows.into_iter().enumerate().map(row))
        )
    ))
}

/// Likewise.
pub fn matrix_latex(circuit: &Circuit) -> Result<String> {
    let rows = matrix_of(&circuit.without_idle_qubits())?;
    let Some(rows) = rows.filter(|rows| rows.len() <= 1 << MOST_LATEX_QUBITS) else {
        return Ok(String::new());
    };
    let row =
        |row: &Vec<Complex64>| Vec::from_iter(row.iter().copied().map(exact::latex)).join(" & ");
    Ok(format!(
        "% Needs \\usepackage{{amsmath}}.\nIts matrix on $\\lvert\\text{{{}}}\\rangle$:\n\\[\\left(\\begin{{smallmatrix}}\n{}\n\\end{{smallmatrix}}\\right)\\]\n",
        latex_text(&order(circuit)),
        Vec::from_iter(rows.iter().map(row)).join(" \\\\\n")
    ))
}
