//! What a simulation may ask for. `docs/limits.md` lists the same figures.

/// Bytes in a file that is read.
pub const FILE_BYTES: usize = 32 << 20;
/// Shots of one program.
pub const SHOTS: usize = 10_000_000;
/// Bytes in a sparse state: about four million terms on up to 128 qubits.
pub const SPARSE_BYTES: usize = 192 << 20;
/// Ways that the mid-circuit measurements of a program can go, when its odds must be exact.
pub const BRANCHES: usize = 1 << 16;
/// Characters in all the different bitstrings of one result.
pub const RESULT_CHARACTERS: usize = 1 << 28;
