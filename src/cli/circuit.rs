//! `ketboard circuit`

use std::{collections::BTreeMap, num::NonZeroUsize};

use ketboard_circuits::{
    Bits, Circuit, Device,
    compile::Mode,
    draw,
    qasm::{self, Version},
    text::{counted, quote},
};
use serde_json::{Map, Value, json};

use super::{
    explain, one_move,
    output::{Output, bold, note},
    position::Circuits,
};
use crate::{
    error::{Error, Result, refuse},
    games::Readout,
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
    circuits: Circuits,
}

impl Format {
    fn program(self, circuit: &Circuit) -> Result<String> {
        qasm::write(circuit, if self == Self::Qasm2 { Version::Two } else { Version::Three })
            .map_err(|error| Error::Input(error.to_string()))
    }

    /// Some circuits as one picture or one program.
    pub fn document(self, circuits: &[&Circuit], out: Output) -> Result<String> {
        match (self, circuits) {
            (Self::Text, _) => {
                Ok(circuits.iter().map(|circuit| draw::text(circuit, out.screen.width)).collect())
            }
            (Self::Svg, _) => Ok(draw::svg(circuits.iter().copied(), 960)),
            (Self::Latex, _) => Ok(draw::latex(circuits.iter().copied())),
            _ => self.program(&Circuit::joined(circuits)),
        }
    }

    /// The program, and the drawing if one was asked for.
    pub fn fields(self, circuit: &Circuit, out: Output) -> Result<Map<String, Value>> {
        let mut fields = Map::from_iter([("qasm".to_owned(), self.program(circuit)?.into())]);
        if let Some(name) = [(Self::Text, "text"), (Self::Svg, "svg"), (Self::Latex, "latex")]
            .iter()
            .find(|(format, _)| *format == self)
        {
            fields.insert(name.1.to_owned(), self.document(&[circuit], out)?.into());
        }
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
    if let Some(device) = device {
        add("device", json!(device.name));
        add("physical_qubits", json!(circuit.active_qubits()));
        add("error_free_chance", json!(device.error_free_chance(circuit)));
    }
    fields
}

pub fn run(args: Args, out: Output) -> Result {
    let (session, game, compiler) = args.circuits.open()?;
    let device = compiler.device.as_deref();
    let format = args.format.unwrap_or(if out.json || device.is_some() && !args.explain {
        Format::Qasm3
    } else {
        Format::Text
    });
    if let Some(number) = args.number {
        return one_move::run(&session, number.get(), format, out);
    }
    let chosen = |mode: Mode| match (args.part, game.readouts(mode)) {
        _ if let Some(name) = &args.piece => {
            match game.readout_of(&name.trim().to_lowercase(), mode) {
                Some(readout) => Ok(vec![readout]),
                None => refuse(format!(
                    "no uncertain piece is named `{}`; a name is a starting square",
                    quote(name)
                )),
            }
        }
        (None, all) => Ok(all),
        (Some(part), mut all) if part.get() <= all.len() => {
            Ok(vec![all.swap_remove(part.get() - 1)])
        }
        (Some(part), all) => refuse(format!(
            "there is no part {part}: the position has {}",
            counted(all.len(), "circuit")
        )),
    };
    let readouts = match (format, out.json) {
        (Format::Qasm2 | Format::Qasm3, false) => compiler.clone().apart(chosen(compiler.mode)?)?,
        _ => chosen(compiler.mode)?
            .into_iter()
            .map(|source| compiler.readout(source))
            .collect::<Result<_>>()?,
    };
    let literals = if args.explain { chosen(Mode::Literal)? } else { Vec::new() };
    if out.json {
        let entry =
            |(index, readout): (usize, &Readout)| {
                let mut fields = to_json(readout, device, format.fields(&readout.circuit, out)?);
                fields.extend(literals.get(index).map(|literal| {
                    ("saved".to_owned(), explain::savings(literal, readout).into())
                }));
                Ok(fields)
            };
        let circuits = readouts.iter().enumerate().map(entry).collect::<Result<Vec<_>>>()?;
        return out.print_json(&json!({ "circuits": circuits }));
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
            None => format!("{} mode: {}", readout.mode, explain::size(&readout.circuit, device)),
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
