//! Experiments, which may outlast a request. The page asks after each until it has its result.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::Json;
use ketboard_workflows::{Error, Result, seed::job_key};
use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

use super::{
    backends::LeaveSignal,
    lanes::Lane,
    limits, locked,
    refusal::{Refusal, Reply},
};

#[derive(Clone)]
enum Stage {
    Waiting(String),
    Done(Reply<Value>),
}

pub struct Task {
    id: String,
    pub leave: LeaveSignal,
    stage: watch::Sender<Stage>,
}

impl Task {
    pub fn tell(&self, status: &str) {
        self.stage.send_replace(Stage::Waiting(status.into()));
    }

    fn is_done(&self) -> bool {
        matches!(*self.stage.borrow(), Stage::Done(_))
    }

    /// Its result, or after a moment its status.
    pub async fn report(&self) -> Reply {
        let mut stages = self.stage.subscribe();
        _ = timeout(Duration::from_secs(1), stages.wait_for(|now| matches!(now, Stage::Done(_))))
            .await;
        let stage = self.stage.borrow().clone();
        Ok(Json(match stage {
            Stage::Waiting(status) => json!({"task": self.id, "status": status}),
            Stage::Done(result) => json!({"result": result?}),
        }))
    }
}

#[derive(Default)]
pub struct Tasks(Mutex<VecDeque<Arc<Task>>>);

impl Tasks {
    pub fn start(
        &self,
        lane: Lane,
        work: impl FnOnce(&Task) -> Result<Value> + Send + 'static,
    ) -> Reply<Arc<Task>> {
        let mut tasks = locked(&self.0);
        if tasks.len() >= limits::TASKS {
            let oldest = tasks.iter().position(|task| task.is_done());
            tasks.remove(
                oldest.ok_or(Refusal::busy("too many experiments are running; try again soon"))?,
            );
        }
        let stage = watch::Sender::new(Stage::Waiting("running".into()));
        let task = Arc::new(Task { id: job_key(), leave: LeaveSignal::default(), stage });
        tasks.push_back(task.clone());
        let (worker, reporter) = (task.clone(), task.clone());
        tokio::spawn(async move {
            let result = lane
                .run(move || {
                    if worker.leave.set(false) {
                        Err(Error::Declined("you have left the queue".into()))
                    } else {
                        work(&worker)
                    }
                })
                .await;
            reporter.stage.send_replace(Stage::Done(result));
        });
        Ok(task)
    }

    pub fn find(&self, id: &str) -> Reply<Arc<Task>> {
        locked(&self.0)
            .iter()
            .find(|task| task.id == id)
            .cloned()
            .ok_or(Refusal::missing("experiment"))
    }
}
