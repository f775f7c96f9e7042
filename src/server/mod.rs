//! The server behind the web page. The page itself, in `web/`, only draws and asks.
//!
//! `guard` lets a request in, and `routes` passes it to `play`, which changes games, or to `look`,
//! which describes positions, or to `lessons`. They work in `lanes`, and measure on `backends`.

mod backends;
mod folder;
mod guard;
mod lanes;
mod lessons;
mod limits;
mod look;
mod play;
mod refusal;
mod routes;
mod tasks;

use std::{
    net::TcpListener,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{extract::DefaultBodyLimit, middleware, serve::ListenerExt};
use backends::Backends;
pub(crate) use backends::Quota;
pub(crate) use folder::Folder;
use ketboard_backends::{Backend, Terms};
use ketboard_workflows::{Result, lessons::Library, seed::Seed};
use play::Hall;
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

pub(crate) struct Server {
    hall: Arc<Hall>,
    tasks: Tasks,
    lessons: Library,
}

/// One request's failure must not take a game away from everyone else.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub fn new(
        Settings { folder, most_games, backends, terms, quota, seed, lessons }: Settings,
    ) -> Result<Self> {
        let backends = Backends::new(backends, terms, quota, &folder.path)?;
        Ok(Self {
            hall: Hall::new(folder, backends, most_games, seed)?.into(),
            tasks: Tasks::default(),
            lessons,
        })
    }

    /// Serves until the process ends, under its address and these `names`.
    pub fn run(self, listener: TcpListener, names: Vec<String>) -> Result {
        let names =
            guard::Names { is_open: !listener.local_addr()?.ip().is_loopback(), given: names };
        let app = routes::router()
            .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(names), guard::check))
            .with_state(self.into());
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
