//! Games in progress. The `hall` finds a `room` by the key of one of its `seats`, which
//! gives a `visit`. A room's `driver` makes the moves and measurements that no request waits for.

mod driver;
mod hall;
mod opening;
mod room;
mod seats;
mod visit;

pub use driver::FALLBACK_AGENT;
pub use hall::Hall;
pub use opening::{AGENTS, Opening, Setup, offered, read_record};
use room::Room;
use visit::Visit;
