//! The page's files, and what it can ask. These routes are the page's own, and change with it.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, Query, State},
    http::header::CONTENT_TYPE,
    routing::{get, post},
};
use ketboard_circuits::{Device, compile::Mode};
use ketboard_games::{GAMES, GameType, Options};
use ketboard_workflows::{Result, session::Session};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Server,
    lanes::Lane,
    limits,
    look::{
        Scene,
        circuits::{self, Choice},
        lab::Trial,
    },
    play::{AGENTS, Opening, Setup, offered, read_record},
    refusal::Reply,
};

type Shared = State<Arc<Server>>;

const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../../web/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("../../web/icon.svg")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../web/dist/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_str!("../../web/dist/app.css")),
];

pub fn router() -> Router<Arc<Server>> {
    let api = Router::new()
        .route("/menu", get(menu))
        .route("/records/{game}", post(load))
        .route("/games", post(create))
        .route("/games/{key}", get(state).post(act))
        .route("/games/{key}/join", post(join))
        .route("/games/{key}/record", get(save))
        .route("/look", post(look))
        .route("/programs", post(program))
        .route("/lab", post(lab))
        .nest("/lessons", super::lessons::router())
        .route("/tasks/{id}", get(task).delete(leave));
    FILES.into_iter().fold(Router::new().nest("/api", api), |router, (path, kind, text)| {
        router.route(path, get(move || async move { ([(CONTENT_TYPE, kind)], text) }))
    })
}

async fn menu(State(server): Shared) -> Reply {
    let game = |game: &GameType| {
        let start = Session::new(game.about.name, Options::default().iter())?;
        let agents = AGENTS.iter().filter(|agent| offered(agent.0, &start).is_some());
        let mut about = json!(game.about);
        about["agents"] = json!(Vec::from_iter(agents));
        about["secret"] = json!(start.blind_side().is_some());
        Ok(about)
    };
    let games = Lane::Moves.run(move || GAMES.iter().map(game).collect::<Result<Value>>()).await?;
    Ok(Json(json!({
        "games": games,
        "backends": server.hall.backends.to_json(),
        "devices": Vec::from_iter(Device::built_in_names()),
        "most_shots": limits::SHOTS,
    })))
}

async fn load(Path(game): Path<String>, bytes: Bytes) -> Reply<Json<Setup>> {
    Lane::Looks.run(move || read_record(&bytes, &game)).await.map(Json)
}

async fn create(State(server): Shared, Json(opening): Json<Opening>) -> Reply {
    Ok(Json(json!({"key": server.hall.create(opening).await?})))
}

#[derive(Deserialize)]
struct Known {
    after: Option<u64>,
}

async fn state(
    State(server): Shared,
    Path(key): Path<String>,
    Query(known): Query<Known>,
) -> Reply {
    server.hall.visit(&key).await?.state(known.after).await.map(Json)
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Play { r#move: String, at: usize },
    Undo,
    Measure { backend: String, mode: Mode },
}

async fn act(State(server): Shared, Path(key): Path<String>, Json(action): Json<Action>) -> Reply {
    let visit = server.hall.visit(&key).await?;
    match action {
        Action::Play { r#move, at } => visit.play(r#move, at).await,
        Action::Undo => visit.undo().await,
        Action::Measure { backend, mode } => visit.measure_on(backend, mode).await,
    }?;
    visit.state(None).await.map(Json)
}

/// A body that is left unread closes the connection, and could take the only copy of the key with it.
async fn join(State(server): Shared, Path(key): Path<String>, _body: Bytes) -> Reply {
    Ok(Json(json!({"key": server.hall.visit(&key).await?.join().await?})))
}

/// The saved game, without what ties it to this server's journal.
async fn save(State(server): Shared, Path(key): Path<String>) -> Reply {
    let scene = server.hall.visit(&key).await?.scene(None)?;
    let mut record = Lane::Moves.run(|| Ok(scene()?.open_session()?.as_record().clone())).await?;
    record.run = None;
    record.pending = None;
    record.measurements.retain(|measured| measured.number <= record.moves.len());
    Ok(Json(json!(record)))
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a game's `key`, or a `game` and its `moves`")]
enum Position {
    Game { key: String, at: Option<usize> },
    Setup(Setup),
}

type Staging = Box<dyn FnOnce() -> Result<Scene> + Send>;

impl Position {
    /// A scene may take a replay, so that is left to the lane that uses it.
    async fn staging(self, server: &Server) -> Reply<Staging> {
        Ok(match self {
            Self::Game { key, at } => Box::new(server.hall.visit(&key).await?.scene(at)?),
            Self::Setup(setup) => Box::new(|| setup.replay().map(Scene::of_setup)),
        })
    }
}

#[derive(Deserialize)]
#[serde(tag = "for", rename_all = "lowercase")]
enum LookRequest {
    View,
    Hint,
    Preview { r#move: String },
    Measurements { number: usize },
    Circuits { choice: Choice },
    Amplitudes { choice: Choice, part: usize, done: usize },
}

#[derive(Deserialize)]
struct About<T> {
    position: Position,
    #[serde(flatten)]
    request: T,
}

async fn look(
    State(server): Shared,
    Json(About { position, request }): Json<About<LookRequest>>,
) -> Reply {
    let lane = if matches!(request, LookRequest::Hint) { Lane::Thinking } else { Lane::Looks };
    let staging = position.staging(&server).await?;
    let work = move || {
        let scene = staging()?;
        match request {
            LookRequest::View => Ok(scene.view()),
            LookRequest::Hint => scene.hint().map(|chosen| json!(chosen)),
            LookRequest::Preview { r#move } => scene.preview(&r#move),
            LookRequest::Measurements { number } => scene.measurements(number),
            LookRequest::Circuits { choice } => scene.circuits(&choice),
            LookRequest::Amplitudes { choice, part, done } => scene.amplitudes(&choice, part, done),
        }
    };
    lane.run(work).await.map(Json)
}

#[derive(Deserialize)]
struct ProgramRequest {
    qasm: String,
    done: Option<usize>,
}

async fn program(Json(ProgramRequest { qasm, done }): Json<ProgramRequest>) -> Reply {
    Lane::Looks.run(move || circuits::program(&qasm, done)).await.map(Json)
}

async fn lab(
    State(server): Shared,
    Json(About { position, request: trial }): Json<About<Trial>>,
) -> Reply {
    trial.check()?;
    let backends = server.hall.backends.clone();
    let is_paid = trial.backends.iter().any(|name| backends.is_paid(name));
    let account = match &position {
        Position::Game { key, .. } if is_paid => server.hall.visit(key).await?.account()?,
        _ if is_paid => {
            return Err(super::refusal::Refusal::forbidden("paid backends are for games"));
        }
        _ => String::new(),
    };
    let staging = position.staging(&server).await?;
    let seed = server.hall.next_seed();
    let task = server.tasks.start(Lane::for_job(is_paid), move |task| {
        let open = |name: &String| backends.open_scaled(name, trial.scale, &account, &task.leave);
        staging()?.compare(
            &trial,
            trial.backends.iter().map(open).collect::<Result<_>>()?,
            seed,
            task,
        )
    })?;
    task.report().await
}

async fn task(State(server): Shared, Path(id): Path<String>) -> Reply {
    server.tasks.find(&id)?.report().await
}

async fn leave(State(server): Shared, Path(id): Path<String>) -> Reply {
    server.tasks.find(&id)?.leave.set(true);
    Ok(Json(json!({})))
}
