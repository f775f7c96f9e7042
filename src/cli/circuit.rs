//! `ketboard circuit`

use std::num::NonZeroUsize;

use ketboard_circuits::{compile::Mode, draw::Drawing};
use ketboard_games::Readout;
use ketboard_workflows::{
    Result,
    circuits::{PositionCircuits, Selection, describe_size},
    refuse,
    session::Session,
};
use serde_json::json;

use super::{
    circuit_formats::{Format, Showing, to_json},
    explain, kets, one_move,
    output::{Output, bold, note},
    position::CircuitArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// How to print them [default: text, or qasm3 with --device]
    #[arg(long)]
    format: Option<Format>,
    /// Take only the Nth of the position's independent circuits
    #[arg(long, value_name = "N")]
    part: Option<NonZeroUsize>,
    /// Show the gates of the game's Nth move, their matrix, and any circuit that decided it
    #[arg(long = "move", value_name = "N", conflicts_with_all = ["next", "device", "part"])]
    number: Option<NonZeroUsize>,
    /// Give the whole game as one program, with its measurements in mid-circuit
    #[arg(long, conflicts_with_all = ["next", "part", "number"])]
    from_start: bool,
    /// Show the literal circuit too, and say what compiling saved
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    circuits: CircuitArgs,
}

/// The circuits to print.
struct Chosen {
    compiled: Vec<Readout>,
    /// With `--explain`, the literal circuit of each.
    literals: Vec<Readout>,
}

pub fn run(args: Args, out: Output) -> Result {
    let (session, mut circuits) = args.circuits.open()?;
    // Compiling drops the phases that cannot show in the counts.
    if args.showing.steps && !args.circuits.names_compiling() {
        circuits.compiler.mode = Mode::Literal;
    }
    print(&session, &circuits, &args, out)?;
    session.confirm().map(drop)
}

fn print(session: &Session, circuits: &PositionCircuits, args: &Args, out: Output) -> Result {
    let Args { showing, explain, .. } = args;
    let wants_picture = showing.steps || showing.moves.is_some();
    let is_for_device = circuits.device().is_some() && !explain && !wants_picture;
    let format =
        args.format.unwrap_or(if out.json || is_for_device { Format::Qasm3 } else { Format::Text });
    if !out.json && (wants_picture && format.is_program() || showing.steps && format == Format::Svg)
    {
        return refuse("--steps needs the format text or latex, and --moves one of those or svg");
    }
    if let Some(number) = args.number {
        return one_move::run(session, number.get(), format, showing, out);
    }
    let chosen = choose(session, circuits, args, format.is_program() && !out.json)?;
    if out.json {
        return print_json(&chosen, circuits, showing, format, out);
    }
    if chosen.compiled.is_empty() {
        note("No square is quantum here, so there is nothing to measure.");
    }
    for index in 0..chosen.compiled.len() {
        let text = describe(&chosen, index, circuits, showing, format, out)?;
        match format {
            Format::Text if index > 0 => out.say(format!("\n{text}"))?,
            Format::Text => out.say(text)?,
            _ => note(text),
        }
    }
    if format == Format::Text { Ok(()) } else { out.say(document(&chosen, showing, format, out)?) }
}

fn choose(
    session: &Session,
    circuits: &PositionCircuits,
    args: &Args,
    side_by_side: bool,
) -> Result<Chosen> {
    if args.from_start {
        let source = session.whole_game()?;
        let literals = Vec::from_iter(args.explain.then(|| source.clone()));
        return Ok(Chosen { compiled: vec![circuits.compiler.whole_game(source)?], literals });
    }
    let selection = match (&args.showing.piece, args.part) {
        (Some(name), _) => Selection::Piece(name.clone()),
        (None, Some(part)) => Selection::Part(part),
        (None, None) => Selection::All,
    };
    Ok(Chosen {
        compiled: if side_by_side {
            circuits.side_by_side(&selection)?
        } else {
            circuits.compiled(&selection)?
        },
        literals: if args.explain {
            circuits.sources(&selection, Mode::Literal)?
        } else {
            Vec::new()
        },
    })
}

fn print_json(
    chosen: &Chosen,
    circuits: &PositionCircuits,
    showing: &Showing,
    format: Format,
    out: Output,
) -> Result {
    let mut entries = Vec::new();
    for (index, readout) in chosen.compiled.iter().enumerate() {
        let drawing = showing.drawing(readout);
        let mut fields = to_json(readout, circuits.device(), format.fields(drawing.clone(), out)?);
        if let Some(literal) = chosen.literals.get(index) {
            fields.insert("saved".to_owned(), explain::savings(literal, readout).into());
            fields
                .insert("literal".to_owned(), format.fields(showing.drawing(literal), out)?.into());
        }
        if showing.steps {
            fields.insert("steps".to_owned(), kets::steps_json(&drawing)?);
            fields.insert("matrix".to_owned(), kets::matrix_json(&readout.circuit)?);
        }
        entries.push(fields);
    }
    out.print_json(&json!({ "circuits": entries }))
}

/// One circuit as text or, beside another format, in brief.
fn describe(
    chosen: &Chosen,
    index: usize,
    circuits: &PositionCircuits,
    showing: &Showing,
    format: Format,
    out: Output,
) -> Result<String> {
    let readout = &chosen.compiled[index];
    let device = circuits.device();
    let mut text = match chosen.literals.get(index) {
        Some(literal) => explain::circuits(literal, readout, showing, device, out),
        None if format == Format::Text => {
            explain::drawn(readout, showing, device, out) + "\n" + &explain::odds(readout)
        }
        None => format!("{} mode: {}", readout.mode, describe_size(&readout.circuit, device)),
    };
    if let Some(cut) = explain::cut(readout, readout.expected_bias, circuits.compiler.tolerance) {
        text = format!("{}\n{cut}\n", text.trim_end());
    }
    if showing.steps && format == Format::Text {
        let steps = kets::steps_text(&showing.drawing(readout))?;
        text = [text, steps, kets::matrix_text(&readout.circuit)?].join("\n").trim_end().to_owned();
    }
    Ok(format!("{}\n{text}", bold(&readout.circuit.title)))
}

/// All the circuits as one picture or program.
fn document(chosen: &Chosen, showing: &Showing, format: Format, out: Output) -> Result<String> {
    let mut shown = Vec::new();
    for (index, readout) in chosen.compiled.iter().enumerate() {
        let literal = chosen
            .literals
            .get(index)
            .filter(|own| !format.is_program() && own.circuit != readout.circuit);
        for own in literal.into_iter().chain([readout]) {
            let mut own = own.clone();
            if literal.is_some() {
                own.circuit.title += &format!(
                    " ({})",
                    if own.circuit.physical {
                        "on the device".into()
                    } else {
                        own.mode.to_string()
                    }
                );
            }
            shown.push(own);
        }
    }
    let drawings: Vec<Drawing> = shown.iter().map(|own| showing.drawing(own)).collect();
    let mut document = format.document(&drawings, out)?;
    for drawing in drawings.iter().filter(|_| showing.steps) {
        document +=
            &format!("\n{}\n{}", kets::steps_latex(drawing)?, kets::matrix_latex(drawing.circuit)?);
    }
    Ok(document)
}
