//! Games in progress. The `store` finds a `live` game by the key of one of its `seats`, and gives
//! that seat's `access` to it, and to its `offers`. Requests read a game from its latest `snapshot`. `capacity` says
//! whether there is room for another.

mod access;
mod capacity;
mod live;
mod new_game;
mod offers;
mod seats;
mod snapshot;
mod store;

pub use access::StateReply;
pub use new_game::NewGameRequest;
pub use snapshot::Proposal;
pub use store::GameStore;
