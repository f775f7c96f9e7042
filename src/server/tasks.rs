//! Experiments, which may outlast a request. The page polls each until it has its result.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ketboard_support::{interrupt, sync::locked};
use ketboard_workflows::{
    Error, Result,
    seed::{Seed, job_key},
    spending::{ScopeId, SpendingScope},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{sync::watch, time::timeout};

use super::{
    backends::CancelFlag,
    connections::Visitor,
    limits,
    refusal::{Refusal, Reply},
    workload::Workload,
};

/// The page polls every second.
const UNATTENDED_AFTER: Duration = Duration::from_secs(5);
const KEPT_RESULTS: usize = 128;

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

/// What makes two paid experiments the same, so that the second takes up the first one's job.
pub struct PaidRequest {
    pub text: String,
    /// Whether the page asks by itself, after a restart. It may then begin nothing new.
    pub only_resumes: bool,
}

/// The query with which the page asks for an experiment that the server has lost.
#[derive(Deserialize)]
pub struct Resuming {
    #[serde(default)]
    pub resume: bool,
}

pub struct Task {
    id: String,
    visitor: Visitor,
    paid: Option<PaidRequest>,
    pub cancel: CancelFlag,
    state: watch::Sender<TaskState>,
    last_poll: Mutex<Instant>,
    /// Its scope, from when it has a result until someone has fetched that.
    undelivered: Mutex<Option<SpendingScope>>,
}

impl Task {
    pub fn set_status(&self, status: &str) {
        self.state.send_replace(TaskState::Waiting(status.into()));
    }

    fn is_done(&self) -> bool {
        self.state.borrow().is_done()
    }

    fn is_unattended(&self) -> bool {
        locked(&self.last_poll).elapsed() > UNATTENDED_AFTER
    }

    /// Whether it has bought what a request asks for, and nobody has come for that.
    fn can_serve(&self, request: &PaidRequest) -> bool {
        self.paid.as_ref().is_some_and(|own| own.text == request.text)
            && self.is_unattended()
            && (!self.is_done() || locked(&self.undelivered).is_some())
    }

    /// Its result, or after a moment its status.
    pub async fn poll(&self) -> Reply<TaskReply<Value>> {
        *locked(&self.last_poll) = Instant::now();
        let mut states = self.state.subscribe();
        _ = timeout(Duration::from_secs(1), states.wait_for(TaskState::is_done)).await;
        let state = self.state.borrow().clone();
        let result = match state {
            TaskState::Waiting(status) => {
                return Ok(TaskReply::Waiting { task: self.id.clone(), status });
            }
            TaskState::Done(result) => result?,
        };
        let scope = locked(&self.undelivered).take();
        if let Some(scope) = scope {
            Workload::Moves.run(|| scope.finish()).await?;
        }
        Ok(TaskReply::Done { result })
    }

    /// A simulation is dropped as soon as nobody waits for it.
    fn run_free(self: &Arc<Self>, seed: Seed, work: impl Work) -> Result<Value> {
        let dropped = || Error::Declined("the experiment was left; run it again".into());
        let task = self.clone();
        let is_unwanted = move || task.cancel.take() || task.is_unattended();
        if is_unwanted() {
            return Err(dropped());
        }
        let scope = SpendingScope::unjournalled(seed);
        let (result, was_dropped) = interrupt::watching(is_unwanted, || work(self, &scope));
        if was_dropped { Err(dropped()) } else { result }
    }

    /// A paid job stays in its queue, for whoever comes back for it.
    fn run_paid(&self, scope: SpendingScope, only_resumes: bool, work: impl Work) -> Result<Value> {
        if only_resumes && !scope.is_resumed() {
            scope.finish()?;
            return Err(Error::Declined(
                "the server has lost this experiment; run it again".into(),
            ));
        }
        let result = work(self, &scope)?;
        *locked(&self.undelivered) = Some(scope);
        Ok(result)
    }
}

/// What a task does, with the jobs of a scope.
pub trait Work: FnOnce(&Task, &SpendingScope) -> Result<Value> + Send + 'static {}

impl<F: FnOnce(&Task, &SpendingScope) -> Result<Value> + Send + 'static> Work for F {}

/// A result as a task keeps it, whatever its type.
pub fn task_result(result: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(result).map_err(std::io::Error::from)?)
}

pub struct Tasks {
    /// The oldest first.
    all: Mutex<Vec<Arc<Task>>>,
    server: ScopeId,
}

impl Tasks {
    pub fn new(server: ScopeId) -> Self {
        Self { all: Mutex::default(), server }
    }

    fn make_room(all: &mut Vec<Arc<Task>>, visitor: Visitor) -> Reply<()> {
        let running = || all.iter().filter(|task| !task.is_done());
        if running().filter(|task| task.visitor == visitor).count() >= limits::TASKS_EACH {
            return Err(Refusal::too_many("too many experiments are running for your address"));
        }
        let running = running().count();
        if running >= limits::TASKS {
            return Err(Refusal::busy("too many experiments are running; try again soon"));
        }
        if all.len() - running >= KEPT_RESULTS
            && let Some(oldest) = all.iter().position(|task| task.is_done())
        {
            all.remove(oldest);
        }
        Ok(())
    }

    pub fn start(
        &self,
        visitor: Visitor,
        paid: Option<PaidRequest>,
        seed: Seed,
        work: impl Work,
    ) -> Reply<Arc<Task>> {
        let mut all = locked(&self.all);
        if let Some(request) = &paid
            && let Some(task) = all.iter().find(|task| task.can_serve(request))
        {
            *locked(&task.last_poll) = Instant::now();
            return Ok(task.clone());
        }
        Self::make_room(&mut all, visitor)?;
        let workload = if paid.is_some() { Workload::Provider } else { Workload::Experiments };
        let task = Arc::new(Task {
            id: job_key(),
            visitor,
            paid,
            cancel: CancelFlag::default(),
            state: watch::Sender::new(TaskState::Waiting("running".into())),
            last_poll: Instant::now().into(),
            undelivered: Mutex::default(),
        });
        all.push(task.clone());

        let server = self.server.clone();
        let running = task.clone();
        let run = move || match &running.paid {
            None => running.run_free(seed, work),
            Some(PaidRequest { text, only_resumes }) => {
                let scope = SpendingScope::begin_served(&server, text, seed)?;
                running.run_paid(scope, *only_resumes, work)
            }
        };
        let finished = task.clone();
        tokio::spawn(async move {
            let result = workload.run(run).await;
            finished.state.send_replace(TaskState::Done(result));
        });
        Ok(task)
    }

    pub fn find(&self, id: &str) -> Reply<Arc<Task>> {
        let found = locked(&self.all).iter().find(|task| task.id == id).cloned();
        found.ok_or(Refusal::missing("experiment"))
    }
}
