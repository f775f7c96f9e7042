//! Accepts connections, and closes those that are of no use.
//!
//! A connection is idle unless the server is working on a whole request from it. So one timeout
//! covers a client that sends nothing, sends slowly, or never reads its reply.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Extension, Router,
    body::{Body, to_bytes},
    extract::Request,
    http::StatusCode,
    middleware::Next,
    response::{IntoResponse, Response},
    serve::Listener,
};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use ketboard_support::sync::locked;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinHandle,
    time::timeout,
};

use super::limits;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

/// Whoever is at one address. That may be a whole class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Visitor(pub IpAddr);

/// When a connection fell idle, unless it is busy.
#[derive(Clone)]
pub struct IdleSince(Arc<Mutex<Option<Instant>>>);

impl IdleSince {
    fn get(&self) -> Option<Instant> {
        *locked(&self.0)
    }

    fn set(&self, time: Option<Instant>) {
        *locked(&self.0) = time;
    }
}

struct Connection {
    visitor: Visitor,
    idle_since: IdleSince,
    task: JoinHandle<()>,
}

impl Connection {
    fn open(stream: TcpStream, visitor: Visitor, app: Router) -> Self {
        _ = stream.set_nodelay(true);
        let idle_since = IdleSince(Arc::new(Some(Instant::now()).into()));
        let own_idle_since = idle_since.clone();
        let app = TowerToHyperService::new(app);
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(visitor);
            request.extensions_mut().insert(own_idle_since.clone());
            app.call(request)
        });
        let task = tokio::spawn(async move {
            _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        });
        Self { visitor, idle_since, task }
    }

    fn has_timed_out(&self) -> bool {
        self.idle_since.get().is_some_and(|since| since.elapsed() > limits::IDLE_TIME)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// How many files the process may have open, once it has asked for as many as it needs.
#[cfg(unix)]
fn most_open_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let raised = Some(wanted.min(maximum.unwrap_or(wanted)));
        _ = setrlimit(Resource::Nofile, Rlimit { current: raised, maximum });
    }
    getrlimit(Resource::Nofile).current.unwrap_or(wanted)
}

#[cfg(not(unix))]
fn most_open_files(wanted: u64) -> u64 {
    wanted
}

struct Connections {
    open: Vec<Connection>,
    most: usize,
    most_each: usize,
}

impl Connections {
    /// Half of the file descriptors are left for saving games.
    fn new() -> Self {
        let files = most_open_files(2 * limits::CONNECTIONS as u64);
        let most = limits::CONNECTIONS.min(files as usize / 2);
        Self { open: Vec::new(), most, most_each: limits::CONNECTIONS_EACH.min(most * 3 / 4) }
    }

    /// Whether a visitor can have another connection, if need be in place of the longest idle one.
    fn make_room(&mut self, visitor: Visitor) -> bool {
        let own = self.open.iter().filter(|other| other.visitor == visitor).count();
        let has_its_share = own >= self.most_each;
        if !has_its_share && self.open.len() < self.most {
            return true;
        }
        let longest_idle = (self.open.iter().enumerate())
            .filter(|(_, other)| other.visitor == visitor || !has_its_share)
            .filter_map(|(index, other)| Some((other.idle_since.get()?, index)))
            .min();
        if let Some((_, index)) = longest_idle {
            self.open.swap_remove(index);
        }
        longest_idle.is_some()
    }
}

/// Serves until the process ends.
pub async fn serve(mut listener: TcpListener, app: Router) {
    let mut connections = Connections::new();
    loop {
        let accepted = timeout(SWEEP_INTERVAL, Listener::accept(&mut listener)).await;
        connections.open.retain(|open| !open.task.is_finished() && !open.has_timed_out());
        let Ok((stream, address)) = accepted else { continue };
        let visitor = Visitor(address.ip().to_canonical());
        if connections.make_room(visitor) {
            connections.open.push(Connection::open(stream, visitor, app.clone()));
        }
    }
}

/// Lets a route begin only once its whole request has come, and marks the connection as busy.
pub async fn receive(
    Extension(idle_since): Extension<IdleSince>,
    request: Request,
    next: Next,
) -> Response {
    idle_since.set(Some(Instant::now()));
    let (head, body) = request.into_parts();
    let has_record =
        head.uri.path() == "/api/games" || head.uri.path().starts_with("/api/records/");
    let limit = if has_record { limits::RECORD_BYTES } else { limits::BODY_BYTES };
    let Ok(body) = to_bytes(body, limit).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, "the request is too large").into_response();
    };
    idle_since.set(None);
    let response = next.run(Request::from_parts(head, Body::from(body))).await;
    idle_since.set(Some(Instant::now()));
    response
}
