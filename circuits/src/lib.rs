//! Gates, circuits, OpenQASM, devices and the compiler. This crate knows nothing of games.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! ```
//! use ketboard_circuits::{Applied, Circuit, Kind, qasm};
//!
//! let mut circuit = Circuit::new("a piece in two places");
//! let b4 = circuit.add_qubit("b4");
//! let d4 = circuit.add_qubit("d4");
//! circuit.push(Applied::new(Kind::X, &[d4]));
//! circuit.push(Applied::new(Kind::SqrtISwap, &[b4, d4]));
//! circuit.measure_all();
//!
//! let program = qasm::write(&circuit, qasm::Version::Three)?;
//! assert!(program.contains("sqrt_iswap q[0], q[1];"));
//! assert_eq!(qasm::read(&program)?.instructions, circuit.instructions);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bits;
mod circuit;
pub mod compile;
mod device;
pub mod draw;
mod expr;
mod gate;
pub mod history;
mod labels;
pub mod limits;
pub mod matrix;
mod op;
pub mod qasm;
mod synthesis;
mod validate;

pub use bits::{Bits, NotBits};
pub use circuit::{Circuit, Step};
pub use device::{Coupling, Device, DeviceError, Qubit};
pub use expr::Condition;
pub use gate::{Gate, Kind};
pub use labels::Labels;
pub use op::{Applied, Branch, Control, Duration, Instruction, Op, final_measurements};
pub use synthesis::unitary;
pub use validate::InvalidCircuit;
