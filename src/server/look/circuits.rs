//! Circuits to draw, and their amplitudes gate by gate.

use std::num::NonZeroUsize;

use ketboard_backends::sim;
use ketboard_circuits::{
    Circuit, Device, Op,
    compile::Mode,
    draw::Layout,
    qasm::{self, Version},
};
use ketboard_games::Readout;
use ketboard_support::text::quote;
use ketboard_workflows::{
    Error, Result,
    circuits::{Compiler, Selection},
    refuse,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Scene;
use crate::server::limits;

const MOST_TERMS: usize = 1 << 12;
const TERMS_SHOWN: usize = 32;

/// Which of a position's circuits.
#[derive(Deserialize)]
pub struct Choice {
    #[serde(default)]
    mode: Mode,
    /// A built-in one.
    device: Option<String>,
    /// Instead of the position's, that of a move's measurement: the move's number, and which, from 0.
    measurement: Option<(usize, usize)>,
    /// In a game whose pieces have names.
    piece: Option<String>,
}

pub fn check_size(circuit: &Circuit) -> Result {
    match circuit.ops().count() {
        ..=limits::GATES => Ok(()),
        gates => refuse(format!(
            "this circuit has {gates} gates, and this server's limit is {}; `ketboard circuit` prints it",
            limits::GATES
        )),
    }
}

fn drawn(circuit: &Circuit, device: Option<&Device>) -> Result<Value> {
    let text =
        |version| qasm::write(circuit, version).map_err(|error| Error::Input(error.to_string()));
    Ok(json!({
        "diagram": Layout::of(circuit)?,
        "qasm": text(Version::Three)?,
        "qubits": circuit.active_qubits().len(),
        "depth": circuit.depth(),
        "two_qubit_gates": circuit.two_qubit_gates(),
        "error_free_chance": device.map(|device| device.error_free_chance(circuit)),
    }))
}

/// The state after some of a circuit's gates, on the wires of its diagram.
fn amplitudes(circuit: &Circuit, done: usize) -> Result<Value> {
    let (whole, mut begun) = (circuit.active_qubits(), circuit.with_instructions(Vec::new()));
    for instruction in &circuit.instructions {
        match instruction.op {
            _ if begun.instructions.len() == done => break,
            Op::Gate(_) => begun.instructions.push(instruction.clone()),
            Op::Fence(_) | Op::Delay(..) => {}
            _ => return refuse("after a measurement or a reset there is no one state to show"),
        }
    }
    let active = begun.active_qubits();
    let Some(terms) = sim::exact(&begun, MOST_TERMS)?.1 else {
        return refuse(format!("the state has more than {MOST_TERMS} terms"));
    };
    let mut terms = Vec::from_iter(terms);
    terms.sort_by_key(|(_, amplitude)| (-amplitude.norm_sqr() * 1e9).round() as i64);
    let term = |(bits, amplitude): &(ketboard_circuits::Bits, num_complex::Complex64)| {
        let is_one = |qubit| active.binary_search(qubit).is_ok_and(|place| bits.get(place));
        let ones =
            whole.iter().enumerate().filter(|(_, qubit)| is_one(qubit)).map(|(wire, _)| wire);
        json!({"ones": Vec::from_iter(ones), "re": amplitude.re, "im": amplitude.im})
    };
    Ok(
        json!({"terms": terms.iter().take(TERMS_SHOWN).map(term).collect::<Value>(), "count": terms.len()}),
    )
}

fn check_width(circuit: &Circuit) -> Result {
    match circuit.active_qubits().len() {
        ..=limits::QUBITS => Ok(()),
        qubits => refuse(format!(
            "this circuit has {qubits} qubits, and this server's limit is {}",
            limits::QUBITS
        )),
    }
}

/// Someone's own program, drawn, or with `done` its state after that many gates.
pub fn program(text: &str, done: Option<usize>) -> Result<Value> {
    let (circuit, _) =
        qasm::read_within(text, 10 * limits::GATES).map_err(|error| Error::Input(error.message))?;
    check_size(&circuit).and(check_width(&circuit))?;
    done.map_or_else(|| drawn(&circuit, None), |done| amplitudes(&circuit, done))
}

impl Choice {
    fn compiler(&self) -> Result<Compiler> {
        let device = |name: &String| {
            Device::built_in(name).map_or_else(
                || refuse(format!("there is no built-in device `{}`", quote(name))),
                Ok,
            )
        };
        Ok(Compiler {
            mode: self.mode,
            device: self.device.as_ref().map(device).transpose()?,
            qubits: None,
        })
    }
}

impl Scene {
    fn sources(&self, choice: &Choice) -> Result<Vec<Readout>> {
        let mode = choice.mode;
        let sources = if let Some((number, which)) = choice.measurement {
            let Some(stage) = self.stages(number)?.into_iter().nth(which) else {
                return refuse("there is no such measurement");
            };
            stage.circuits.sources(&Selection::Part(NonZeroUsize::MIN), mode)?
        } else {
            let circuits = self.session.position_circuits(None, None)?;
            let of_piece = choice
                .piece
                .clone()
                .and_then(|name| circuits.sources(&Selection::Piece(name), mode).ok());
            match of_piece {
                Some(own) => own,
                None => circuits.sources(&Selection::All, mode)?,
            }
        };
        sources.iter().try_for_each(|source| check_size(&source.circuit))?;
        Ok(sources)
    }

    pub fn circuits(&self, choice: &Choice) -> Result<Value> {
        let compiler = choice.compiler()?;
        let describe = |source: Readout| {
            let readout = compiler.readout(source)?;
            check_size(&readout.circuit)?;
            let mut fields = drawn(&readout.circuit, compiler.device.as_deref())?;
            fields["mode"] = json!(readout.mode);
            Ok(fields)
        };
        self.sources(choice)?.into_iter().map(describe).collect()
    }

    pub fn amplitudes(&self, choice: &Choice, part: usize, done: usize) -> Result<Value> {
        let Some(source) = self.sources(choice)?.into_iter().nth(part) else {
            return refuse("there is no such circuit");
        };
        let circuit = choice.compiler()?.readout(source)?.circuit;
        // The rules' own gates keep the state as sparse as the game's. Compiled ones need not.
        if choice.mode != Mode::Literal || choice.device.is_some() {
            check_width(&circuit)?;
        }
        amplitudes(&circuit, done)
    }
}
