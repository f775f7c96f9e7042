//! Circuits to draw, and their amplitudes gate by gate.

use std::num::NonZeroUsize;

use ketboard_circuits::{
    Bits, Circuit, Device,
    compile::Mode,
    draw::{Drawing, Layout, wire_name},
    qasm::{self, Version},
};
use ketboard_games::Readout;
use ketboard_support::{exact, text::quote};
use ketboard_workflows::{
    Error, Result,
    circuits::{Compiler, Selection, describe_cut, state_after},
    refuse,
};
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::viewed::ViewedPosition;
use crate::server::limits;

const TERMS_SHOWN: usize = 32;

/// Which of a position's circuits.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(optional_fields))]
pub struct CircuitChoice {
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    mode: Mode,
    /// A built-in one.
    device: Option<String>,
    /// Instead of the position's, that of a move's measurement: the move's number, and which, from 0.
    measurement: Option<(usize, usize)>,
    /// Or else that of the first measurement that this move would make.
    next: Option<String>,
    /// In a game whose pieces have names.
    piece: Option<String>,
    /// Draw only the moves of the piece that may be on this square.
    square: Option<String>,
    /// Draw only the moves from the first number to the second.
    moves: Option<(usize, usize)>,
    /// Draw the gates of a prepared state.
    open: Option<bool>,
}

/// A circuit's diagram, its OpenQASM and its size.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DrawnCircuit {
    diagram: Layout,
    qasm: String,
    qubits: usize,
    depth: usize,
    two_qubit_gates: usize,
    /// Only a circuit that is compiled for a device has one.
    error_free_chance: Option<f64>,
    /// Only a position's circuit has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    mode: Option<Mode>,
    /// For one that decides: the moves that it runs, what it prepares, and its expected bias.
    cut: Option<String>,
    /// The uncertain squares that it reads, and the numbers of the moves that it runs.
    squares: Vec<String>,
    moves: Vec<usize>,
}

/// The state partway through a circuit.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CircuitState {
    /// The likeliest terms.
    terms: Vec<Amplitude>,
    /// How many terms there are in all.
    count: usize,
    /// The name of each wire, and the chance that it is 1.
    wires: Vec<String>,
    chances: Vec<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Amplitude {
    /// The wires that are 1 in this term.
    ones: Vec<usize>,
    re: f64,
    im: f64,
    /// Such as `i/√2`.
    exact: String,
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

impl DrawnCircuit {
    pub fn of(drawing: Drawing, device: Option<&Device>) -> Result<Self> {
        let circuit = drawing.circuit;
        let qasm = qasm::write(circuit, Version::Three)
            .map_err(|error| Error::Input(error.to_string()))?;
        Ok(Self {
            diagram: Layout::of(drawing)?,
            qasm,
            qubits: circuit.active_qubits().len(),
            depth: circuit.depth(),
            two_qubit_gates: circuit.two_qubit_gates(),
            error_free_chance: device.map(|device| device.error_free_chance(circuit)),
            mode: None,
            cut: None,
            squares: Vec::new(),
            moves: circuit.moves_run(),
        })
    }
}

/// The state after some of a circuit's gates, on its active wires.
pub fn amplitudes_after(circuit: &Circuit, done: usize) -> Result<CircuitState> {
    let terms = state_after(circuit, done)?;
    let term = |(bits, amplitude): &(Bits, Complex64)| Amplitude {
        ones: (0..bits.width()).filter(|&wire| bits.get(wire)).collect(),
        re: amplitude.re,
        im: amplitude.im,
        exact: exact::text(*amplitude),
    };
    let wires = circuit.active_qubits();
    let chance =
        |wire| terms.iter().filter(|(bits, _)| bits.get(wire)).map(|own| own.1.norm_sqr()).sum();
    Ok(CircuitState {
        terms: terms.iter().take(TERMS_SHOWN).map(term).collect(),
        count: terms.len(),
        chances: (0..wires.len()).map(chance).collect(),
        wires: wires.into_iter().map(|qubit| wire_name(circuit, qubit)).collect(),
    })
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

/// Reads someone's own program, within the server's limits.
pub fn read_program(text: &str) -> Result<Circuit> {
    let (circuit, _) =
        qasm::read_within(text, 10 * limits::GATES).map_err(|error| Error::Input(error.message))?;
    check_size(&circuit)?;
    check_width(&circuit)?;
    Ok(circuit)
}

impl CircuitChoice {
    fn compiler(&self) -> Result<Compiler> {
        let mut compiler = Compiler { mode: self.mode, ..Compiler::default() };
        if let Some(name) = &self.device {
            let Some(device) = Device::built_in(name) else {
                return refuse(format!("there is no built-in device `{}`", quote(name)));
            };
            compiler.device = Some(device);
        }
        Ok(compiler)
    }
}

impl ViewedPosition {
    fn sources(&self, choice: &CircuitChoice) -> Result<Vec<Readout>> {
        let mode = choice.mode;
        // What a try would measure could give a secret away.
        let next = choice.next.as_deref().filter(|_| !self.is_secret);
        let sources = if let Some((number, which)) = choice.measurement {
            let Some(stage) = self.stages(number)?.into_iter().nth(which) else {
                return refuse("there is no such measurement");
            };
            stage.circuits.sources(&Selection::Part(NonZeroUsize::MIN), mode)?
        } else {
            let circuits = self.session.position_circuits(next, None)?;
            let of_piece = choice
                .piece
                .clone()
                .and_then(|name| circuits.sources(&Selection::Piece(name), mode).ok());
            match of_piece {
                Some(own) => own,
                None => circuits.sources(&Selection::All, mode)?,
            }
        };
        for source in &sources {
            check_size(&source.circuit)?;
        }
        Ok(sources)
    }

    pub fn circuits(&self, choice: &CircuitChoice) -> Result<Vec<DrawnCircuit>> {
        let compiler = choice.compiler()?;
        let describe = |source: Readout| {
            let readout = compiler.readout(source)?;
            check_size(&readout.circuit)?;
            let mut drawing = readout.drawing();
            drawing.is_open = choice.open == Some(true);
            drawing.moves = choice.moves.map(|(first, last)| first..=last);
            drawing.square.clone_from(&choice.square);
            let drawn = DrawnCircuit::of(drawing, compiler.device.as_deref())?;
            let circuit = &readout.circuit;
            let cut = readout.decides().then(|| {
                describe_cut(
                    &circuit.moves_run(),
                    circuit.checkpoint().is_some(),
                    readout.expected_bias,
                )
            });
            let is_read = |square: &&String| circuit.bits.contains(square);
            let squares = readout.squares.iter().filter(is_read).cloned().collect();
            Ok(DrawnCircuit { mode: Some(readout.mode), cut, squares, ..drawn })
        };
        self.sources(choice)?.into_iter().map(describe).collect()
    }

    pub fn amplitudes(
        &self,
        choice: &CircuitChoice,
        part: usize,
        done: usize,
    ) -> Result<CircuitState> {
        let Some(source) = self.sources(choice)?.into_iter().nth(part) else {
            return refuse("there is no such circuit");
        };
        let circuit = choice.compiler()?.readout(source)?.circuit;
        // The rules' own gates keep the state as sparse as the game's. Compiled ones need not.
        if choice.mode != Mode::Literal || choice.device.is_some() {
            check_width(&circuit)?;
        }
        amplitudes_after(&circuit, done)
    }
}
