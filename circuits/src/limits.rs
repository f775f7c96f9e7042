//! What a program may ask for. `docs/limits.md` lists the same figures.

/// How deep brackets, blocks and gate definitions may nest.
pub(crate) const NESTING: usize = 200;
/// Operators and operands in one expression, after its constants are worked out.
pub(crate) const EXPRESSION: usize = 1_000;
/// Declared qubits, and likewise bits.
pub(crate) const QUBITS: usize = 10_000;
/// Operations after gates and loops are expanded. A gate counts once more for each control
/// after the second.
pub(crate) const GATES: usize = 2_000_000;
/// Tokens read and calls expanded, which also stops loops and gates that produce nothing.
pub(crate) const WORK: usize = 40_000_000;
/// Gates in a circuit to compile, with each gate on three or more qubits expanded.
pub(crate) const COMPILED_GATES: usize = 200_000;
/// Qubits of a device.
pub const DEVICE_QUBITS: usize = 2_000;
/// Qubits of a device that couples every pair.
pub const ALL_TO_ALL_QUBITS: usize = 256;
