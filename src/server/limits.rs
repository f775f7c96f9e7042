//! What visitors can ask of the server. `docs/limits.md` lists these.

use std::time::Duration;

pub const CONNECTIONS: usize = 4096;
/// Of one visitor. A browser opens up to six.
pub const CONNECTIONS_EACH: usize = 1024;
/// For a connection to send a request or to read a reply.
pub const IDLE_TIME: Duration = Duration::from_secs(20);
/// That one visitor starts.
pub const GAMES_AN_HOUR: usize = 1000;
pub const BODY_BYTES: usize = 512 << 10;
/// Of a saved game, which may hold its shots.
pub const RECORD_BYTES: usize = 4 << 20;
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
pub const TASKS: usize = 512;
/// Of one visitor.
pub const TASKS_EACH: usize = 128;
