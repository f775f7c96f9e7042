//! Circuits and measurements in plain words.

use ketboard_circuits::{
    Device, Instruction, Op, Step,
    compile::{Mode, Savings},
    draw,
};
use ketboard_games::Readout;
use ketboard_support::{
    format::{percent, text_table},
    text::counted,
};
use ketboard_workflows::{
    Tolerance,
    circuits::{describe_cut, describe_size},
    session::Decision,
};

use super::{
    circuit_formats::Showing,
    output::{Output, bold},
};

/// More gates or bitstrings than these would scroll an explanation off the screen.
const MOST_DRAWN: usize = 150;
const MOST_LISTED: usize = 64;

fn heading(readout: &Readout, device: Option<&Device>) -> String {
    let place = device.map_or(String::new(), |device| format!(" for {}", device.name));
    format!("The {} circuit{place}: {}", readout.mode, describe_size(&readout.circuit, device))
}

/// A drawing under a line that names and sizes it.
pub fn drawn(readout: &Readout, showing: &Showing, device: Option<&Device>, out: Output) -> String {
    // The table of odds takes the place of its key.
    let mut drawing = showing.drawing(readout);
    drawing.key.clear();
    let drawing =
        draw::text(drawing, out.screen.width).unwrap_or_else(|error| format!("{error}\n"));
    format!("{}\n\n{drawing}", heading(readout, device))
}

pub fn drawn_if_small(
    readout: &Readout,
    showing: &Showing,
    device: Option<&Device>,
    out: Output,
) -> String {
    let circuit = &readout.circuit;
    let is_boxed = |step: usize| {
        circuit.steps[step].text == Step::CHECKPOINT && !showing.open && !circuit.physical
    };
    let drawn_alone = circuit.instructions.iter().filter(|own| !own.step.is_some_and(is_boxed));
    match drawn_alone.count() > MOST_DRAWN && showing.moves.is_none() {
        true => format!("{}. It is too large to draw here.\n", heading(readout, device)),
        false => drawn(readout, showing, device, out),
    }
}

/// Each valid bitstring, with its chance and meaning.
pub fn odds(readout: &Readout) -> String {
    let bits: Vec<&str> = readout.circuit.bits.iter().rev().map(String::as_str).collect();
    let is_early = |own: &Instruction| own.step.is_some() && matches!(own.op, Op::Measure { .. });
    let measures_early = readout.circuit.instructions.iter().any(is_early);
    let mut valid: Vec<_> = readout.valid.iter().collect();
    valid.sort_by_key(|(_, outcome)| **outcome);
    let more = valid.len().saturating_sub(MOST_LISTED);
    let rows = valid.iter().take(MOST_LISTED).enumerate().map(|(row, &(bits, &index))| {
        if row > 0 && *valid[row - 1].1 == index {
            return vec![bits.to_string(), String::new(), String::new(), "the same".into()];
        }
        let outcome = &readout.outcomes[index];
        vec![
            bits.to_string(),
            percent(outcome.chance),
            format!("@{}", outcome.name),
            outcome.meaning.clone(),
        ]
    });
    format!(
        "The odds{}, with bits from left to right {}; any other bitstring is invalid:\n{}{}",
        if measures_early { " among the shots that agree with the game" } else { "" },
        bits.join(if bits.iter().any(|label| label.contains(' ')) { ", " } else { " " }),
        text_table("<><<", rows),
        if more > 0 {
            format!("  and {more} more, which `circuit --json` lists\n")
        } else {
            String::new()
        }
    )
}

/// What to say of a bias that is over the tolerance.
fn excess(readout: &Readout, bias: Option<f64>, tolerance: Tolerance) -> Option<String> {
    let bias = bias.filter(|&bias| bias > tolerance.get())?;
    let cause = match readout.mode {
        Mode::Literal => "literal mode is not cut to it",
        _ => "no circuit for this device has less",
    };
    Some(format!("A bias of {bias:.4} is over the tolerance of {tolerance}, but {cause}."))
}

/// What a circuit runs as gates and what it prepares, if it decides.
pub fn cut(readout: &Readout, bias: Option<f64>, tolerance: Tolerance) -> Option<String> {
    let circuit = &readout.circuit;
    let words = describe_cut(&circuit.moves_run(), circuit.checkpoint().is_some(), bias);
    let excess =
        excess(readout, bias, tolerance).map_or(String::new(), |excess| format!(" {excess}"));
    readout.decides().then(|| words + &excess)
}

/// What compiling did to the rules' own gates.
pub fn savings(literal: &Readout, compiled: &Readout) -> String {
    let cnots = |readout: &Readout| readout.circuit.cnot_count().unwrap_or_default();
    let qubits = |readout: &Readout| counted(readout.circuit.active_qubits().len(), "qubit");
    let Savings { relabelled, controls, shortened, joined, phases, routing, .. } = compiled.savings;
    let reasons = [
        (relabelled, "gate", "only moved a piece, which renaming the wires does for nothing"),
        (controls, "control", "had a value that was known"),
        (joined, "gate", "joined an earlier one on the same two qubits"),
        (
            shortened,
            "block",
            "shrank, because some inputs cannot occur or some outputs are never read",
        ),
        (phases, "phase", "went, because no later gate could reveal it"),
        (routing, "two-qubit gate", "had to be added, to bring qubits together on the chip"),
    ];
    let mut text = format!(
        "Gate by gate, the rules would take {} on {}. This takes {} on {}.\n",
        counted(cnots(literal), "CNOT"),
        qubits(literal),
        cnots(compiled),
        qubits(compiled)
    );
    if compiled.mode == Mode::Compact {
        return text + "  It prepares the present odds directly, so no move is replayed.\n";
    }
    text.extend(
        reasons
            .into_iter()
            .filter(|reason| reason.0 > 0)
            .map(|(count, noun, why)| format!("  {} {why}.\n", counted(count, noun))),
    );
    text
}

/// The rules' circuit, what it was compiled to if that differs, and the odds.
pub fn circuits(
    literal: &Readout,
    compiled: &Readout,
    showing: &Showing,
    device: Option<&Device>,
    out: Output,
) -> String {
    let mut parts = vec![drawn_if_small(literal, showing, None, out)];
    if compiled.circuit != literal.circuit {
        parts.extend([drawn_if_small(compiled, showing, device, out), savings(literal, compiled)]);
    }
    parts.push(odds(compiled));
    parts.join("\n")
}

pub fn decision(decision: &Decision, in_full: bool, out: Output) -> String {
    let Decision { text, question, readout, device, outcome, measured, tolerance, .. } = decision;
    let bias = measured.expected_bias;
    let rejected = match measured.rejected {
        0 => String::new(),
        shots => format!(", after {}", counted(shots, "invalid shot")),
    };
    let backend = measured.backend.as_deref().unwrap_or_default();
    let bits = measured.bitstring.as_ref().map(bold).unwrap_or_default();
    let details = measured.details().map_or(String::new(), |details| format!("\n     ({details})"));
    let result = format!(
        "{backend} returned {bits}{rejected}. {} (chance {}).{details}",
        outcome.meaning,
        percent(outcome.chance)
    );
    let literal = if in_full { decision.literal() } else { None };
    match &literal {
        Some(literal) => format!(
            "\n{} {question}\n\n{}\n{}\n{result}\n\n",
            bold(format!("{text} measures:")),
            circuits(literal, readout, &Showing::default(), *device, out),
            cut(readout, bias, *tolerance).unwrap_or_default()
        ),
        None => match excess(readout, bias, *tolerance) {
            Some(excess) => format!("     {question} {result}\n     {excess}"),
            None => format!("     {question} {result}"),
        },
    }
}
