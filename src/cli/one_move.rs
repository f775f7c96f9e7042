//! `ketboard circuit --move N`

use std::num::NonZeroUsize;

use ketboard_circuits::{compile::Mode, draw::Drawing};
use ketboard_games::Readout;
use ketboard_workflows::{Result, circuits::Selection, session::Session};
use serde_json::{Value, json};

use super::{
    circuit_formats::{Format, Showing, to_json},
    explain, kets,
    output::{Output, bold},
};

/// The literal circuit of each measurement that the move made.
fn deciding(session: &Session, number: usize) -> Result<Vec<Readout>> {
    let mut readouts = Vec::new();
    for stage in session.stages_of_move(number)? {
        readouts
            .extend(stage.circuits.sources(&Selection::Part(NonZeroUsize::MIN), Mode::Literal)?);
    }
    Ok(readouts)
}

/// The literal circuit of the part of the position that the move acted on.
fn position_after(session: &Session, number: usize) -> Result<Option<Readout>> {
    let circuits = session.trace(number, |_| Ok(()))?.position_circuits(None, None)?;
    let mut readouts = circuits.sources(&Selection::All, Mode::Literal)?.into_iter();
    Ok(readouts.find(|readout| readout.circuit.moves_run().contains(&number)))
}

pub fn run(
    session: &Session,
    number: usize,
    format: Format,
    showing: &Showing,
    out: Output,
) -> Result {
    let circuit = session.gates_of_move(number)?;
    let deciding = deciding(session, number)?;
    let position = if showing.steps { position_after(session, number)? } else { None };
    let stepped = position.as_ref().map(|readout| {
        let mut drawing = Drawing::from(&readout.circuit);
        drawing.moves = Some(number..=number);
        drawing
    });
    if out.json {
        let mut fields = format.fields((&circuit).into(), out)?;
        fields.insert("move".into(), json!(session.moves()[number - 1]));
        fields.insert("qubits".into(), json!(circuit.qubits));
        fields.insert("matrix".into(), kets::matrix_json(&circuit)?);
        let entry =
            |own| Ok(Value::from(to_json(own, None, format.fields(showing.drawing(own), out)?)));
        fields.insert("measurements".into(), deciding.iter().map(entry).collect::<Result<_>>()?);
        if let Some(drawing) = &stepped {
            fields.insert("steps".into(), kets::steps_json(drawing)?);
        }
        return out.print_json(&fields);
    }
    let own = [Drawing::from(&circuit)];
    let drawings =
        Vec::from_iter(deciding.iter().map(|own| showing.drawing(own)).chain(own.clone()));
    match format {
        Format::Text => {}
        Format::Svg => return out.say(format.document(&drawings, out)?),
        Format::Latex => {
            let steps = stepped.as_ref().map(kets::steps_latex).transpose()?.unwrap_or_default();
            let matrix = if showing.steps { kets::matrix_latex(&circuit)? } else { String::new() };
            return out
                .say([format.document(&drawings, out)?, steps, matrix].join("\n").trim_end());
        }
        _ => return out.say(format.document(&own, out)?),
    }
    let mut parts = vec![bold(&circuit.title) + "\n"];
    for readout in &deciding {
        let question = readout.circuit.title.split_once(": ").map_or("", |(_, own)| own);
        let drawn = explain::drawn(readout, showing, None, out);
        parts.push(format!("It measures: {question}\n{drawn}\n{}", explain::odds(readout)));
    }
    parts.push(match (circuit.qubits.is_empty(), deciding.is_empty()) {
        (true, true) => "This move adds no gates: it only moves certain pieces, or its result is prepared directly.".into(),
        (true, false) => "After that, the move needs no gates.".into(),
        (false, true) => format.document(&own, out)?,
        (false, false) => format!("The move's own gates:\n\n{}", format.document(&own, out)?),
    });
    parts.extend(stepped.as_ref().map(kets::steps_text).transpose()?);
    parts.push(kets::matrix_text(&circuit)?);
    out.say(parts.join("\n").trim_end())
}
