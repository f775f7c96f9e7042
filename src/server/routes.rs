//! The page's files, and what it can ask. These routes are the page's own, and change with it.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Query, State},
    http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use ketboard_circuits::compile::Mode;
use ketboard_games::{Options, Side};
use ketboard_workflows::{
    Result,
    record::Record,
    report::{PAGE_POLICY, Report},
    review::Review,
    spending::SpendingScope,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    composer,
    connections::Visitor,
    games::{NewGameRequest, Proposal, StateReply},
    lessons,
    menu::Menu,
    position::{
        CircuitChoice, DrawnCircuit, LabSettings, ViewedPosition, amplitudes_after, read_program,
    },
    refusal::{Refusal, Reply},
    setup::{LoadedGame, Setup, read_record},
    state::{ServerState, SharedState},
    tasks::{PaidRequest, Resuming, Task, TaskReply},
    workload::Workload,
};

/// Each file's path, content type and text.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../../web/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("../../web/icon.svg")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../web/dist/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_str!("../../web/dist/app.css")),
];

pub fn router() -> Router<Arc<ServerState>> {
    let api = Router::new()
        .route("/menu", get(menu))
        .route("/records/{game}", post(load_record))
        .route("/games", post(create_game))
        .route("/games/{key}", get(game_state).post(act))
        .route("/games/{key}/join", post(join))
        .route("/games/{key}/record", get(save_record))
        .route("/games/{key}/review", get(review))
        .route("/look", post(describe_position))
        .route("/programs", post(describe_program))
        .route("/lab", post(run_lab))
        .nest("/composer", composer::router())
        .nest("/lessons", lessons::router())
        .route("/tasks/{id}", get(poll_task).delete(cancel_task))
        // `connections` has already held each request to its limit.
        .layer(DefaultBodyLimit::disable());
    let mut router = Router::new().nest("/api", api);
    for (path, kind, text) in FILES {
        router = router.route(path, get(move || async move { ([(CONTENT_TYPE, kind)], text) }));
    }
    router
}

async fn menu(State(server): SharedState) -> Reply<Json<Menu>> {
    Workload::Moves.run(move || Menu::new(&server.backends)).await.map(Json)
}

async fn load_record(
    Path(game): Path<String>,
    Query(options): Query<BTreeMap<String, String>>,
    bytes: Bytes,
) -> Reply<Json<LoadedGame>> {
    let options = Options::from_iter(options);
    Workload::Positions.run(move || read_record(&bytes, &game, options)).await.map(Json)
}

/// The key that opens one seat of a game.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SeatKey {
    key: String,
}

async fn create_game(
    State(server): SharedState,
    Extension(visitor): Extension<Visitor>,
    Json(game): Json<NewGameRequest>,
) -> Reply<Json<SeatKey>> {
    Ok(Json(SeatKey { key: server.games.create(game, visitor).await? }))
}

#[derive(Deserialize)]
struct KnownVersion {
    after: Option<u64>,
}

async fn game_state(
    State(server): SharedState,
    Path(key): Path<String>,
    Query(known): Query<KnownVersion>,
) -> Reply<Json<StateReply>> {
    server.games.access(&key).await?.state(known.after).await.map(Json)
}

/// What a seat can do to its game.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Action {
    Play {
        r#move: String,
        at: usize,
    },
    Undo {
        #[cfg_attr(test, ts(optional))]
        side: Option<Side>,
        #[cfg_attr(test, ts(optional))]
        revision: Option<u64>,
    },
    Draw,
    Resign,
    Accept {
        proposal: Proposal,
    },
    Decline,
    Measure {
        backend: String,
        mode: Mode,
    },
}

async fn act(
    State(server): SharedState,
    Path(key): Path<String>,
    Json(action): Json<Action>,
) -> Reply<Json<StateReply>> {
    let access = server.games.access(&key).await?;
    match action {
        Action::Play { r#move, at } => access.play(r#move, at).await?,
        Action::Undo { side, revision } => access.undo(side, revision).await?,
        Action::Draw => access.draw().await?,
        Action::Resign => access.resign().await?,
        Action::Accept { proposal } => _ = access.accept(proposal).await?,
        Action::Decline => access.decline()?,
        Action::Measure { backend, mode } => access.measure_on(backend, mode).await?,
    }
    access.state(None).await.map(Json)
}

async fn join(State(server): SharedState, Path(key): Path<String>) -> Reply<Json<SeatKey>> {
    Ok(Json(SeatKey { key: server.games.access(&key).await?.join().await? }))
}

/// The saved game, without what ties it to this server's journal.
async fn save_record(State(server): SharedState, Path(key): Path<String>) -> Reply<Json<Record>> {
    let load = server.games.access(&key).await?.position_loader(None)?;
    let mut record =
        Workload::Moves.run(|| Ok(load()?.unless_secret()?.as_record().clone())).await?;
    record.run = None;
    record.pending = None;
    record.measurements.retain(|measured| measured.number <= record.moves.len());
    Ok(Json(record))
}

/// The game's review, as a page of its own.
async fn review(State(server): SharedState, Path(key): Path<String>) -> Reply<Response> {
    let load = server.games.access(&key).await?.position_loader(None)?;
    let work = || Ok(Review::of(load()?.unless_secret()?)?.html().unwrap_or_default());
    let page = Workload::Experiments.run(work).await?;
    let policy = format!("{PAGE_POLICY}; frame-ancestors 'none'");
    Ok(([(CONTENT_SECURITY_POLICY, policy)], Html(page)).into_response())
}

/// A game on this server, after `at` moves or as it stands, or else any list of moves.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a game's `key`, or a `game` and its `moves`")]
#[cfg_attr(test, derive(ts_rs::TS))]
enum Position {
    Game {
        key: String,
        #[cfg_attr(test, ts(optional))]
        at: Option<usize>,
    },
    Setup(Setup),
}

type PositionLoader = Box<dyn FnOnce() -> Result<ViewedPosition> + Send>;

impl Position {
    /// Loading may replay a whole game, so it is left to the workload that needs the position.
    async fn loader(self, server: &ServerState) -> Reply<PositionLoader> {
        Ok(match self {
            Self::Game { key, at } => {
                Box::new(server.games.access(&key).await?.position_loader(at)?)
            }
            Self::Setup(setup) => Box::new(|| setup.replay().map(ViewedPosition::of_setup)),
        })
    }
}

#[derive(Deserialize)]
#[serde(tag = "for", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
enum PositionQuery {
    View,
    Hint,
    Obstacle { square: String },
    Preview { r#move: String },
    Measurements { number: usize },
    Circuits { choice: CircuitChoice },
    Amplitudes { choice: CircuitChoice, part: usize, done: usize },
}

/// Asks one thing about a position.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PositionRequest {
    position: Position,
    #[serde(flatten)]
    query: PositionQuery,
}

async fn describe_position(
    State(server): SharedState,
    Json(PositionRequest { position, query }): Json<PositionRequest>,
) -> Reply<Response> {
    let workload = match query {
        PositionQuery::Hint => Workload::Agents,
        _ => Workload::Positions,
    };
    let load = position.loader(&server).await?;
    let work = move || {
        let position = load()?;
        Ok(match query {
            PositionQuery::View => json(position.view()),
            PositionQuery::Hint => json(position.hint()?),
            PositionQuery::Obstacle { square } => json(position.obstacle(&square)?),
            PositionQuery::Preview { r#move } => json(position.preview(&r#move)?),
            PositionQuery::Measurements { number } => json(position.measurements(number)?),
            PositionQuery::Circuits { choice } => json(position.circuits(&choice)?),
            PositionQuery::Amplitudes { choice, part, done } => {
                json(position.amplitudes(&choice, part, done)?)
            }
        })
    };
    workload.run(work).await
}

/// For a route whose reply has several types.
fn json(reply: impl Serialize) -> Response {
    Json(reply).into_response()
}

/// Asks for a program's diagram or, with `done`, for its state after that many gates.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ProgramRequest {
    qasm: String,
    #[cfg_attr(test, ts(optional))]
    done: Option<usize>,
}

async fn describe_program(
    Json(ProgramRequest { qasm, done }): Json<ProgramRequest>,
) -> Reply<Response> {
    let work = move || {
        let circuit = read_program(&qasm)?;
        Ok(match done {
            Some(done) => json(amplitudes_after(&circuit, done)?),
            None => json(DrawnCircuit::of((&circuit).into(), None)?),
        })
    };
    Workload::Positions.run(work).await
}

/// Runs the noise lab on a position.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabRequest {
    position: Position,
    #[serde(flatten)]
    settings: LabSettings,
}

async fn run_lab(
    State(server): SharedState,
    Extension(visitor): Extension<Visitor>,
    Query(Resuming { resume }): Query<Resuming>,
    Json(LabRequest { position, settings }): Json<LabRequest>,
) -> Reply<Json<TaskReply<Value>>> {
    settings.check()?;
    let backends = server.backends.clone();
    let is_paid = settings.backends.iter().any(|name| backends.is_paid(name));
    let account = match &position {
        Position::Game { key, .. } if is_paid => server.games.access(key).await?.account()?,
        _ if is_paid => return Err(Refusal::forbidden("paid backends are for games")),
        _ => String::new(),
    };
    let position = Workload::Positions.run(position.loader(&server).await?).await?;
    let paid = is_paid.then(|| PaidRequest {
        text: position.lab_request(&account, &settings),
        only_resumes: resume,
    });
    let work = move |task: &Task, scope: &SpendingScope| {
        let open =
            |name: &String| backends.open_for_lab(name, settings.scale, &account, &task.cancel);
        let opened = settings.backends.iter().map(open).collect::<Result<_>>()?;
        position.compare(&settings, opened, scope, task)
    };
    let task = server.tasks.start(visitor, paid, server.games.next_seed(), work)?;
    task.poll().await.map(Json)
}

async fn poll_task(
    State(server): SharedState,
    Path(id): Path<String>,
) -> Reply<Json<TaskReply<Value>>> {
    server.tasks.find(&id)?.poll().await.map(Json)
}

/// The reply is an empty object.
async fn cancel_task(
    State(server): SharedState,
    Path(id): Path<String>,
) -> Reply<Json<Map<String, Value>>> {
    server.tasks.find(&id)?.cancel.request();
    Ok(Json(Map::new()))
}
