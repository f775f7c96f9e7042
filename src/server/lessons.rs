//! The lessons' routes. Answers stay here, and a student's progress stays in their browser.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, State},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use ketboard_games::Options;
use ketboard_workflows::lessons::Verdict;
use serde::Deserialize;
use serde_json::Value;

use super::{
    refusal::Reply,
    state::{ServerState, SharedState},
    tasks::{TaskReply, task_result},
    workload::Workload,
};

/// A lesson's id, the seed of its variant, and a step's number.
type StepPath = Path<(String, u64, usize)>;

pub fn router() -> Router<Arc<ServerState>> {
    Router::new()
        .route("/", get(list))
        .route("/{id}/{seed}", get(view))
        .route("/{id}/{seed}/{step}/judge", post(judge))
        .route("/{id}/{seed}/{step}/run", post(run))
}

async fn list(State(server): SharedState) -> Response {
    Json(server.lessons.list()).into_response()
}

async fn view(
    State(server): SharedState,
    Path((id, seed)): Path<(String, u64)>,
) -> Reply<Response> {
    let work = move || Ok(Json(server.lessons.lesson(&id)?.view(seed)).into_response());
    Workload::Positions.run(work).await
}

async fn judge(
    State(server): SharedState,
    Path((id, seed, step)): StepPath,
    Json(answer): Json<String>,
) -> Reply<Json<Verdict>> {
    let work = move || server.lessons.lesson(&id)?.judge(step, seed, &answer);
    Workload::Positions.run(work).await.map(Json)
}

/// Runs a step's experiment.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ExperimentRequest {
    backend: String,
    #[cfg_attr(test, ts(type = "Record<string, string | number | boolean>"))]
    controls: Options,
}

async fn run(
    State(server): SharedState,
    Path((id, seed, step)): StepPath,
    Json(ExperimentRequest { backend, controls }): Json<ExperimentRequest>,
) -> Reply<Json<TaskReply<Value>>> {
    server.backends.check(&backend)?;
    let workload = Workload::for_job(server.backends.is_paid(&backend));
    let state = server.clone();
    let task = server.tasks.start(workload, move |task| {
        let lesson = state.lessons.lesson(&id)?;
        let experiment = lesson.experiment(step, seed, &controls)?;
        // Students have no accounts, so a class shares each lesson's quota.
        let account = format!("lesson {}", lesson.id);
        let mut backend = state.backends.open(&backend, &account, &task.cancel);
        let seed = state.games.next_seed().0;
        task_result(experiment.run(&mut *backend, seed, &mut |status, _| task.set_status(status))?)
    })?;
    task.poll().await.map(Json)
}
