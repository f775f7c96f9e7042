//! Experiments, which may outlast a request. The page polls each until it has its result.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use ketboard_workflows::{Error, Result, seed::job_key};
use serde::Serialize;
use serde_json::Value;
use tokio::{sync::watch, time::timeout};

use super::{
    backends::CancelFlag,
    limits,
    lock::locked,
    refusal::{Refusal, Reply},
    workload::Workload,
};

/// The answer to a poll.
#[derive(Serialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum TaskReply<T> {
    Waiting { task: String, status: String },
    Done { result: T },
}

#[derive(Clone)]
enum TaskState {
    Waiting(String),
    Done(Reply<Value>),
}

impl TaskState {
    fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }
}

pub struct Task {
    id: String,
    pub cancel: CancelFlag,
    state: watch::Sender<TaskState>,
}

impl Task {
    pub fn set_status(&self, status: &str) {
        self.state.send_replace(TaskState::Waiting(status.into()));
    }

    /// Its result, or after a moment its status.
    pub async fn poll(&self) -> Reply<TaskReply<Value>> {
        let mut states = self.state.subscribe();
        _ = timeout(Duration::from_secs(1), states.wait_for(TaskState::is_done)).await;
        let state = self.state.borrow().clone();
        Ok(match state {
            TaskState::Waiting(status) => TaskReply::Waiting { task: self.id.clone(), status },
            TaskState::Done(result) => TaskReply::Done { result: result? },
        })
    }
}

/// A result as a task keeps it, whatever its type.
pub fn task_result(result: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(result).map_err(std::io::Error::from)?)
}

#[derive(Default)]
pub struct Tasks(Mutex<VecDeque<Arc<Task>>>);

impl Tasks {
    pub fn start(
        &self,
        workload: Workload,
        work: impl FnOnce(&Task) -> Result<Value> + Send + 'static,
    ) -> Reply<Arc<Task>> {
        let mut tasks = locked(&self.0);
        if tasks.len() >= limits::TASKS {
            let Some(oldest) = tasks.iter().position(|task| task.state.borrow().is_done()) else {
                return Err(Refusal::busy("too many experiments are running; try again soon"));
            };
            tasks.remove(oldest);
        }
        let state = watch::Sender::new(TaskState::Waiting("running".into()));
        let task = Arc::new(Task { id: job_key(), cancel: CancelFlag::default(), state });
        tasks.push_back(task.clone());
        let running = task.clone();
        let unless_cancelled = move || {
            if running.cancel.take() {
                return Err(Error::Declined("you have left the queue".into()));
            }
            work(&running)
        };
        let finished = task.clone();
        tokio::spawn(async move {
            let result = workload.run(unless_cancelled).await;
            finished.state.send_replace(TaskState::Done(result));
        });
        Ok(task)
    }

    pub fn find(&self, id: &str) -> Reply<Arc<Task>> {
        let found = locked(&self.0).iter().find(|task| task.id == id).cloned();
        found.ok_or(Refusal::missing("experiment"))
    }
}
