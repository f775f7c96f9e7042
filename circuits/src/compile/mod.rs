//! The compiler. It knows circuits and devices, and no game.
//!
//! 1. `fold` follows the `support`, the bitstrings that can occur, and notes on each gate the
//!    inputs that it can meet.
//! 2. `tidy` turns SWAPs into relabellings and joins gates into two-qubit blocks.
//! 3. `trail` works back from the measurements to find what can never show.
//! 4. For a device, `route` brings each block's qubits together on a `chip`, `embed` moves the
//!    result to the best qubits, and `lower` rewrites it in native gates.
//!
//! No pass uses an amplitude that arrives at a gate, or joins gates across a fence. So a merge
//! interferes on the device, and is right for any phases that reach it.
//!
//! `bases` measures one compiled state in several bases, and `amplify` repeats a circuit's gates.

mod amplify;
mod bases;
mod chip;
mod cone;
mod embed;
mod emit;
mod fold;
mod lower;
mod node;
mod place;
mod route;
mod support;
mod tidy;
mod trail;

use std::{fmt, str::FromStr};

pub use amplify::with_gates_folded;
pub use bases::{Axis, along, keeping_state};
pub use cone::light_cone;
use ketboard_support::text::{quote, suggestion};
use serde::{Deserialize, Serialize};
use trail::Seen;

pub use crate::synthesis::{Style, prepare, prepare_from_top, prepare_odds};
use crate::{Circuit, Device, InvalidCircuit, Op};

/// How a position becomes a circuit. All three give the same odds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Mode {
    /// The rules' own gates, move by move.
    Literal,
    /// The same history in as few gates as known inputs allow.
    #[default]
    Faithful,
    /// The present odds, prepared directly on the fewest qubits.
    Compact,
}

impl Mode {
    const NAMES: [&str; 3] = ["literal", "faithful", "compact"];
}

impl From<Mode> for Style {
    fn from(mode: Mode) -> Self {
        if mode == Mode::Literal { Self::Plain } else { Self::Thrifty }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mode = [Self::Literal, Self::Faithful, Self::Compact]
            .into_iter()
            .find(|mode| mode.to_string().eq_ignore_ascii_case(name));
        mode.ok_or_else(|| {
            format!(
                "the mode is literal, faithful or compact, not `{}`{}",
                quote(name),
                suggestion(name, Self::NAMES)
            )
        })
    }
}

/// Why a circuit cannot be compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// There are too few qubits.
    #[error("the circuit needs {needed} qubits, but {device} has only {usable} that {which}")]
    #[allow(missing_docs)]
    TooWide { needed: usize, usable: usize, device: String, which: &'static str },
    /// The circuit makes no sense.
    #[error(transparent)]
    Invalid(#[from] InvalidCircuit),
    /// Anything else.
    #[error("{0}")]
    Unsupported(String),
}

/// What the passes did, for telling people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Savings {
    /// SWAPs, and gates that amounted to one, that became relabellings.
    pub relabelled: usize,
    /// Controls whose value was known.
    pub controls: usize,
    /// Gates that took fewer CNOTs because some inputs cannot occur or some outputs cannot show.
    pub shortened: usize,
    /// Two-qubit gates joined to an earlier one.
    pub joined: usize,
    /// Phases that no later gate could reveal.
    pub phases: usize,
    /// Two-qubit gates added to bring qubits together on the device.
    pub routing: usize,
}

/// A compiled circuit. Its bits mean what they meant before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The circuit.
    pub circuit: Circuit,
    /// What was saved.
    pub savings: Savings,
}

/// A device, and which of its qubits may be used.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    device: &'a Device,
    qubits: Option<&'a [usize]>,
}

impl<'a> Target<'a> {
    /// The whole device, or only the `qubits` listed, in whatever arrangement suits.
    pub fn new(device: &'a Device, qubits: Option<&'a [usize]>) -> Self {
        Self { device, qubits }
    }
}

/// Compiles a circuit that starts in |0…0>, keeping the odds of its bits.
///
/// `literal` changes only what a target forces it to. The other modes also optimise.
pub fn compile(
    circuit: &Circuit,
    mode: Mode,
    target: Option<Target>,
) -> Result<Compiled, CompileError> {
    run_passes(circuit, mode, Keep::Odds, target)
}

/// Compiles a program that a person wrote. A barrier between its gates says that they are meant
/// to run, as when they measure a gate's error. Then no gate goes because of its inputs, or
/// because its effect cannot show.
pub fn compile_program(
    circuit: &Circuit,
    mode: Mode,
    target: Target,
) -> Result<Compiled, CompileError> {
    let mut after_barrier = circuit.ops().skip_while(|op| !matches!(op, Op::Fence(_)));
    let keep =
        if after_barrier.any(|op| matches!(op, Op::Gate(_))) { Keep::Gates } else { Keep::Odds };
    run_passes(circuit, mode, keep, Some(target))
}

/// What the passes must leave as it was.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    /// The odds of the bits.
    Odds,
    /// The state of the qubits that are read, phases too. The result is not yet in native gates.
    State,
    /// What each gate does, whatever its inputs.
    Gates,
}

fn run_passes(
    circuit: &Circuit,
    mode: Mode,
    keep: Keep,
    target: Option<Target>,
) -> Result<Compiled, CompileError> {
    circuit.validate()?;
    let mut savings = Savings::default();
    let optimise = mode != Mode::Literal;
    let use_knowledge = keep != Keep::Gates;
    if !optimise && target.is_none() {
        return Ok(Compiled { circuit: circuit.clone(), savings });
    }
    let source = circuit.without_idle_qubits();
    let mut nodes = fold::fold(&source, optimise && use_knowledge, &mut savings)?;
    if optimise {
        nodes = tidy::tidy(nodes, &mut savings);
    }
    if optimise && use_knowledge {
        let seen = if keep == Keep::State { Seen::Everything } else { Seen::Value };
        trail::trail(&mut nodes, seen, &mut savings);
    }
    nodes.drop_idle_wires();
    let circuit = match target {
        Some(target) => {
            let (mut placed, qubits) =
                place::place(&source, nodes, target, optimise, &mut savings)?;
            if keep != Keep::State {
                placed = lower::lower(&placed, target.device, &qubits);
            }
            place::on_physical_qubits(placed, &qubits, target.device)
        }
        None => nodes.circuit(&source),
    };
    Ok(Compiled { circuit, savings })
}

/// Rewrites one-qubit gates and CNOTs as a device's own, on the physical qubits that they name.
pub fn in_place(circuit: &Circuit, device: &Device) -> Circuit {
    lower::lower(circuit, device, &Vec::from_iter(0..circuit.qubits.len()))
}
