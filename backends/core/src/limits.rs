//! What a simulation may ask of us. `docs/limits.md` lists the same figures.

/// Shots of one program.
pub const SHOTS: usize = 10_000_000;
/// Bytes in a sparse state: a million terms on up to 128 qubits.
pub(crate) const SPARSE_BYTES: usize = 48 << 20;
/// A sparse state with more terms than this is large.
pub(crate) const LARGE_SPARSE_TERMS: usize = 1 << 16;
/// Updates of one term by one gate, while a sparse state is large.
pub(crate) const SPARSE_WORK: usize = 15_000_000;
/// Ways that the mid-circuit measurements of a program can go, when its odds must be exact.
pub(crate) const BRANCHES: usize = 1 << 16;
/// Characters in all the different bitstrings of one result.
pub const RESULT_CHARACTERS: usize = 1 << 28;
/// Shots in a file of counts: more than any machine takes, and few enough to add up exactly.
pub const COUNTED_SHOTS: f64 = 1e12;
