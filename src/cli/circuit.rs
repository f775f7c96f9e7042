//! `ketboard circuit`

use std::{collections::BTreeMap, num::NonZeroUsize};

use ketboard_circuits::{
    Bits, Circuit, Device,
    compile::Mode,
    draw,
    qasm::{self, Version},
};
use ketboard_games::Readout;
use ketboard_workflows::{
    Error, Result,
    circuits::{PositionCircuits, Selection, describe_size},
    session::Session,
};
use serde_json::{Map, Value, json};

use super::{
    explain, one_move,
    output::{Output, bold, note},
    position::CircuitArgs,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Svg,
    #[value(alias = "quantikz", alias = "tex")]
    Latex,
    Qasm2,
    #[value(alias = "qasm")]
    Qasm3,
    Braket,
}

#[derive(clap::Args)]
pub struct Args {
    /// How to print them [default: text, or qasm3 with --device]
    #[arg(long)]
    format: Option<Format>,
    /// Take only the Nth of the position's independent circuits
    #[arg(long, value_name = "N")]
    part: Option<NonZeroUsize>,
    /// Take the circuit of the piece that started on this square, in cloud or hidden chess
    #[arg(long, value_name = "SQUARE", conflicts_with_all = ["next", "part", "number"])]
    piece: Option<String>,
    /// Show only the gates of the game's Nth move, and their matrix
    #[arg(long = "move", value_name = "N", conflicts_with_all = ["next", "device", "part", "mode"])]
    number: Option<NonZeroUsize>,
    /// Show the literal circuit too, and say what compiling saved
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    circuits: CircuitArgs,
}

impl Format {
    fn program(self, circuit: &Circuit) -> Result<String> {
        let version = match self {
            Self::Qasm2 => Version::Two,
            Self::Braket => Version::Braket,
            _ => Version::Three,
        };
        qasm::write(circuit, version).map_err(|error| Error::Input(error.to_string()))
    }

    /// Some circuits as one picture or one program.
    pub fn document(self, circuits: &[&Circuit], out: Output) -> Result<String> {
        match (self, circuits) {
            (Self::Text, _) => {
                circuits.iter().map(|circuit| Ok(draw::text(circuit, out.screen.width)?)).collect()
            }
            (Self::Svg, _) => Ok(draw::svg(circuits.iter().copied(), 960)?),
            (Self::Latex, _) => Ok(draw::latex(circuits.iter().copied())?),
            _ => self.program(&Circuit::joined(circuits)),
        }
    }

    /// The program, and the drawing if one was asked for.
    pub fn fields(self, circuit: &Circuit, out: Output) -> Result<Map<String, Value>> {
        let mut fields = Map::from_iter([("qasm".to_owned(), self.program(circuit)?.into())]);
        let name = match self {
            Self::Text => "text",
            Self::Svg => "svg",
            Self::Latex => "latex",
            Self::Qasm2 | Self::Qasm3 | Self::Braket => return Ok(fields),
        };
        fields.insert(name.to_owned(), self.document(&[circuit], out)?.into());
        Ok(fields)
    }
}

pub fn to_json(
    readout: &Readout,
    device: Option<&Device>,
    mut fields: Map<String, Value>,
) -> Map<String, Value> {
    let circuit = &readout.circuit;
    let outcomes: BTreeMap<&Bits, &str> =
        readout.bitstrings().map(|(bits, outcome)| (bits, outcome.name.as_str())).collect();
    let odds: Map<_, _> = readout
        .outcomes
        .iter()
        .map(|outcome| (outcome.name.clone(), outcome.chance.into()))
        .collect();
    let mut add = |name: &str, value: Value| _ = fields.insert(name.to_owned(), value);
    add("outcomes", json!(outcomes));
    add("odds", json!(odds));
    add("mode", json!(readout.mode));
    add("bits", json!(circuit.bits));
    add("qubits", json!(circuit.active_qubits().len()));
    add("depth", json!(circuit.depth()));
    add("two_qubit_gates", json!(circuit.two_qubit_gates()));
    add("title", json!(circuit.title));
    add("moves_run", json!(circuit.moves_run()));
    add("checkpoint", json!(circuit.checkpoint()));
    if let Some(bias) = readout.expected_bias {
        add("expected_bias", json!(bias));
    }
    if let Some(device) = device {
        add("device", json!(device.name));
        add("physical_qubits", json!(circuit.active_qubits()));
        add("error_free_chance", json!(device.error_free_chance(circuit)));
    }
    fields
}

pub fn run(args: Args, out: Output) -> Result {
    let (session, circuits) = args.circuits.open()?;
    print(&session, &circuits, args, out)?;
    session.confirm().map(drop)
}

fn print(session: &Session, circuits: &PositionCircuits, args: Args, out: Output) -> Result {
    let device = circuits.device();
    let format = args.format.unwrap_or(if out.json || device.is_some() && !args.explain {
        Format::Qasm3
    } else {
        Format::Text
    });
    if let Some(number) = args.number {
        return one_move::run(session, number.get(), format, out);
    }
    let selection = match (args.piece, args.part) {
        (Some(name), _) => Selection::Piece(name),
        (None, Some(part)) => Selection::Part(part),
        (None, None) => Selection::All,
    };
    let is_one_program =
        matches!(format, Format::Qasm2 | Format::Qasm3 | Format::Braket) && !out.json;
    let readouts = if is_one_program {
        circuits.side_by_side(&selection)?
    } else {
        circuits.compiled(&selection)?
    };
    let literals =
        if args.explain { circuits.sources(&selection, Mode::Literal)? } else { Vec::new() };
    if out.json {
        let mut entries = Vec::new();
        for (index, readout) in readouts.iter().enumerate() {
            let mut fields = to_json(readout, device, format.fields(&readout.circuit, out)?);
            if let Some(literal) = literals.get(index) {
                fields.insert("saved".to_owned(), explain::savings(literal, readout).into());
            }
            entries.push(fields);
        }
        return out.print_json(&json!({ "circuits": entries }));
    }
    if readouts.is_empty() {
        note("No square is quantum here, so there is nothing to measure.");
    }
    for (index, readout) in readouts.iter().enumerate() {
        let text = match literals.get(index) {
            Some(literal) => explain::circuits(literal, readout, device, out),
            None if format == Format::Text => {
                explain::drawn(readout, device, out) + "\n" + &explain::odds(readout)
            }
            None => format!("{} mode: {}", readout.mode, describe_size(&readout.circuit, device)),
        };
        let cut = explain::cut(readout, readout.expected_bias, circuits.compiler.tolerance);
        let text = match cut {
            Some(cut) => format!("{}\n{cut}\n", text.trim_end()),
            None => text,
        };
        let text = format!(
            "{}{}\n{text}",
            if index > 0 && format == Format::Text { "\n" } else { "" },
            bold(&readout.circuit.title)
        );
        if format == Format::Text { out.say(text)? } else { note(text) }
    }
    if format == Format::Text {
        return Ok(());
    }
    out.say(format.document(&readouts.iter().map(Readout::circuit).collect::<Vec<_>>(), out)?)
}
