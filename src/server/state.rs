//! What every request can reach.

use std::sync::Arc;

use axum::extract::State;
use ketboard_workflows::lessons::Library;

use super::{backends::Backends, games::GameStore, tasks::Tasks};

pub struct ServerState {
    pub games: Arc<GameStore>,
    pub backends: Arc<Backends>,
    pub tasks: Tasks,
    pub lessons: Library,
}

/// How a route asks for the state.
pub type SharedState = State<Arc<ServerState>>;
