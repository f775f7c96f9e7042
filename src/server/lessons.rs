//! The lessons' routes. Answers stay here, and a student's progress stays in their browser.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, post},
};
use ketboard_games::Options;
use serde::Deserialize;
use serde_json::json;

use super::{Server, lanes::Lane, refusal::Reply};

type Shared = State<Arc<Server>>;
/// A lesson's id, the seed of its variant, and a step's number.
type Step = Path<(String, u64, usize)>;

pub fn router() -> Router<Arc<Server>> {
    Router::new()
        .route("/", get(async |State(server): Shared| Json(json!(server.lessons.list()))))
        .route("/{id}/{seed}", get(view))
        .route("/{id}/{seed}/{step}/judge", post(judge))
        .route("/{id}/{seed}/{step}/run", post(run))
}

async fn view(State(server): Shared, Path((id, seed)): Path<(String, u64)>) -> Reply {
    Lane::Looks.run(move || Ok(json!(server.lessons.lesson(&id)?.view(seed)))).await.map(Json)
}

async fn judge(
    State(server): Shared,
    Path((id, seed, step)): Step,
    Json(answer): Json<String>,
) -> Reply {
    let work = move || Ok(json!(server.lessons.lesson(&id)?.judge(step, seed, &answer)?));
    Lane::Looks.run(work).await.map(Json)
}

#[derive(Deserialize)]
struct ExperimentRequest {
    backend: String,
    controls: Options,
}

async fn run(
    State(server): Shared,
    Path((id, seed, step)): Step,
    Json(ExperimentRequest { backend, controls }): Json<ExperimentRequest>,
) -> Reply {
    let backends = server.hall.backends.clone();
    backends.check(&backend)?;
    let own = server.clone();
    let task = server.tasks.start(Lane::for_job(backends.is_paid(&backend)), move |task| {
        let lesson = own.lessons.lesson(&id)?;
        let experiment = lesson.experiment(step, seed, &controls)?;
        // Students have no accounts, so a class shares each lesson's quota.
        let mut backend = backends.open(&backend, &format!("lesson {}", lesson.id), &task.leave);
        let seed = own.hall.next_seed().0;
        Ok(json!(experiment.run(&mut *backend, seed, &mut |status, _| task.tell(status))?))
    })?;
    task.report().await
}
