//! What one visitor can ask of the server. `docs/limits.md` lists these.

pub const BODY_BYTES: usize = 512 << 10;
/// Games in memory. Others wait on disk.
pub const OPEN_GAMES: usize = 512;
pub const MOVES: usize = 2000;
/// The largest values of the options that cost time and memory.
pub const OPTIONS: [(&str, u64); 2] = [("terms", 4096), ("coins", 8)];
/// Of a circuit to draw, to compile for a device or to compare.
pub const GATES: usize = 3000;
/// Of a circuit whose state may be dense.
pub const QUBITS: usize = 16;
pub const SHOTS: usize = 20_000;
/// Updates of one amplitude by one gate, in a noisy job.
pub const NOISY_WORK: f64 = 2e10;
pub const NOISE_SCALE: f64 = 10.0;
pub const LAB_BACKENDS: usize = 6;
/// Experiments that run or wait at once.
pub const TASKS: usize = 128;
