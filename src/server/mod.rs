//! The server behind the web page. The page itself, in `web/`, only draws and asks.
//!
//! `guard` lets a request in, and `routes` passes it to `games`, which changes games, or to
//! `position`, which describes positions, or to `lessons`. Each runs its work as a `workload`, and
//! measures on `backends`. The test in `typescript` derives the page's types from the requests and
//! replies.

mod agents;
mod backends;
mod folder;
mod games;
mod guard;
mod lessons;
mod limits;
mod lock;
mod menu;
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

use axum::{extract::DefaultBodyLimit, middleware, serve::ListenerExt};
use backends::Backends;
pub(crate) use backends::Quota;
pub(crate) use folder::Folder;
use games::GameStore;
use guard::HostNames;
use ketboard_backends::{Backend, Terms};
use ketboard_workflows::{Result, lessons::Library, seed::Seed};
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
}

pub(crate) struct Server(Arc<ServerState>);

impl Server {
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { folder, most_games, backends, terms, quota, seed, lessons } = settings;
        let backends = Arc::new(Backends::new(backends, terms, quota, &folder.path)?);
        let games = Arc::new(GameStore::new(folder, backends.clone(), most_games, seed)?);
        Ok(Self(Arc::new(ServerState { games, backends, tasks: Tasks::default(), lessons })))
    }

    /// Serves until the process ends, under its address and these `names`.
    pub fn run(self, listener: TcpListener, names: Vec<String>) -> Result {
        let names = HostNames { is_open: !listener.local_addr()?.ip().is_loopback(), given: names };
        let app = routes::router()
            .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(names), guard::check))
            .with_state(self.0);
        // Each game and experiment may keep a thread waiting on a provider.
        let threads = limits::OPEN_GAMES + limits::TASKS + 512;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads(threads)
            .enable_all()
            .build()?;
        listener.set_nonblocking(true)?;
        Ok(runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|stream| _ = stream.set_nodelay(true));
            axum::serve(listener, app).await
        })?)
    }
}
