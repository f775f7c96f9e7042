//! The server behind the web page. The page itself, in `web/`, only draws and asks.
//!
//! `connections` receives a request, `guard` lets it in, and `routes` passes it to `games`, which
//! changes games, or to `position`, which describes positions, or to `lessons` or the `composer`. Each runs its work as
//! a `workload`, and measures on `backends`. The test in `typescript` derives the page's types from
//! the requests and replies.

mod agents;
mod backends;
mod composer;
mod connections;
mod folder;
mod games;
mod guard;
mod lessons;
mod limits;
mod menu;
mod own_games;
mod position;
mod refusal;
mod routes;
mod setup;
mod state;
mod tasks;
#[cfg(test)]
mod typescript;
mod workload;

use std::{net::TcpListener, sync::Arc};

use axum::middleware;
use backends::Backends;
pub(crate) use backends::Quota;
pub(crate) use folder::Folder;
use games::GameStore;
use guard::HostNames;
use ketboard_backends::{Backend, Terms};
use ketboard_games::GameType;
use ketboard_workflows::{Result, lessons::Library, seed::Seed, spending::ScopeId};
use state::ServerState;
use tasks::Tasks;

pub(crate) struct Settings {
    pub folder: Folder,
    pub most_games: usize,
    /// Besides the built-in simulators.
    pub backends: Vec<Box<dyn Backend>>,
    pub terms: Terms,
    pub quota: Quota,
    pub seed: Option<Seed>,
    pub lessons: Library,
    pub own_games: Vec<&'static GameType>,
}

pub(crate) struct Server(Arc<ServerState>);

impl Server {
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { folder, most_games, backends, terms, quota, seed, lessons, own_games } =
            settings;
        own_games::offer(own_games);
        let backends = Arc::new(Backends::new(backends, terms, quota, &folder.path)?);
        let tasks = Tasks::new(ScopeId::of_server(&folder.path)?);
        let games = Arc::new(GameStore::new(folder, backends.clone(), most_games, seed)?);
        Ok(Self(Arc::new(ServerState { games, backends, tasks, lessons })))
    }

    /// Serves until the process ends, under its address and these `names`.
    pub fn run(self, listener: TcpListener, names: Vec<String>) -> Result {
        let names = HostNames { is_open: !listener.local_addr()?.ip().is_loopback(), given: names };
        let app = routes::router()
            .layer(middleware::from_fn(connections::receive))
            .layer(middleware::from_fn_with_state(Arc::new(names), guard::check))
            .with_state(self.0);
        // Each game and experiment may keep a thread waiting on a provider.
        let threads = limits::OPEN_GAMES + limits::TASKS + 512;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads(threads)
            .enable_all()
            .build()?;
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            connections::serve(tokio::net::TcpListener::from_std(listener)?, app).await;
            Ok(())
        })
    }
}
