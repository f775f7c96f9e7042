//! The forms in which a circuit is printed.

use std::{collections::BTreeMap, ops::RangeInclusive};

use ketboard_circuits::{
    Bits, Circuit, Device,
    draw::{self, Drawing},
    qasm::{self, Version},
};
use ketboard_games::Readout;
use ketboard_workflows::{Error, Result};
use serde_json::{Map, Value, json};

use super::output::Output;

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

/// How much of a circuit is drawn.
#[derive(Default, clap::Args)]
pub struct Showing {
    /// Take the piece that may be on this square or, in cloud and hidden chess, that started on it
    #[arg(long, value_name = "SQUARE", conflicts_with_all = ["next", "part", "number"])]
    pub piece: Option<String>,
    /// Draw only these moves, such as 5-9, on the wires that they touch
    #[arg(long, value_name = "FIRST-LAST", value_parser = range, conflicts_with = "number")]
    pub moves: Option<RangeInclusive<usize>>,
    /// Draw the gates that prepare a state, in place of its box
    #[arg(long)]
    pub open: bool,
    /// Write the state as kets after each gate, and the matrix
    #[arg(long, conflicts_with = "from_start")]
    pub steps: bool,
}

fn range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let text = text.replace("..", "-").replace(['–', ':'], "-");
    let (first, last) = text.split_once('-').unwrap_or((&text, &text));
    let end = |text: &str, open| {
        if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() }
    };
    let range = end(first, 0).zip(end(last, usize::MAX)).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("give two numbers of moves, as in 5-9".into())
}

impl Showing {
    pub fn drawing<'a>(&self, readout: &'a Readout) -> Drawing<'a> {
        let mut drawing = readout.drawing();
        drawing.is_open = self.open;
        drawing.moves.clone_from(&self.moves);
        // A named piece has a circuit of its own, whose bits are not squares.
        let square = self.piece.as_ref().map(|square| square.trim().to_lowercase());
        drawing.square = square.filter(|square| readout.circuit.bits.contains(square));
        drawing
    }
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

    pub fn is_program(self) -> bool {
        matches!(self, Self::Qasm2 | Self::Qasm3 | Self::Braket)
    }

    /// Some circuits as one picture or one program.
    pub fn document(self, drawings: &[Drawing], out: Output) -> Result<String> {
        let each = drawings.iter().cloned();
        match self {
            Self::Text => each.map(|own| Ok(draw::text(own, out.screen.width)?)).collect(),
            Self::Svg => Ok(draw::svg(each, 960)?),
            Self::Latex => Ok(draw::latex(each)?),
            _ => self.program(&Circuit::joined(&Vec::from_iter(each.map(|own| own.circuit)))),
        }
    }

    /// The program, and the drawing if one was asked for.
    pub fn fields(self, drawing: Drawing, out: Output) -> Result<Map<String, Value>> {
        let mut fields =
            Map::from_iter([("qasm".to_owned(), self.program(drawing.circuit)?.into())]);
        let name = match self {
            Self::Text => "text",
            Self::Svg => "svg",
            Self::Latex => "latex",
            Self::Qasm2 | Self::Qasm3 | Self::Braket => return Ok(fields),
        };
        fields.insert(name.to_owned(), self.document(&[drawing], out)?.into());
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
