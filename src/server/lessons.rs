//! The lessons' routes. Answers stay here, and a student's progress stays in their browser.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Path, Query, State},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use ketboard_games::Options;
use ketboard_workflows::{lessons::Verdict, spending::SpendingScope};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    connections::Visitor,
    refusal::Reply,
    state::{ServerState, SharedState},
    tasks::{PaidRequest, Resuming, Task, TaskReply, task_result},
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
    Extension(visitor): Extension<Visitor>,
    Query(Resuming { resume }): Query<Resuming>,
    Json(ExperimentRequest { backend, controls }): Json<ExperimentRequest>,
) -> Reply<Json<TaskReply<Value>>> {
    server.backends.check(&backend)?;
    // The journal keeps this text's digest, so it must not change.
    let text = format!("lesson {}", json!([id, seed, step, backend, controls]));
    let paid =
        server.backends.is_paid(&backend).then_some(PaidRequest { text, only_resumes: resume });
    let state = server.clone();
    let work = move |task: &Task, scope: &SpendingScope| {
        let lesson = state.lessons.lesson(&id)?;
        let experiment = lesson.experiment(step, seed, &controls)?;
        // Students have no accounts, so a class shares each lesson's quota.
        let account = format!("lesson {}", lesson.id);
        let mut backend = state.backends.open(&backend, &account, &task.cancel);
        let mut waiting = |status: &str, _| task.set_status(status);
        task_result(experiment.run_in(scope, &mut *backend, &mut waiting)?)
    };
    let task = server.tasks.start(visitor, paid, server.games.next_seed(), work)?;
    task.poll().await.map(Json)
}
