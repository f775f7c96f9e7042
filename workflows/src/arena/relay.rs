//! Lets the threads that play use a backend that must stay on the caller's thread.

use std::sync::{
    Arc,
    mpsc::{self, Sender},
};

use ketboard_backends::{Backend, Error, Job, Progress};
use ketboard_circuits::Device;

/// What a playing thread sends to the caller's.
pub enum Message {
    /// A job to advance, and where to send the answer.
    Job(Box<Job>, Sender<Result<Progress, Error>>),
    /// The thread has no more games to play, or has failed.
    Finished(crate::Result),
}

/// Stands in for a backend, and passes each job on to the thread that has it.
#[derive(Clone)]
pub struct Relay {
    name: String,
    device: Option<Arc<Device>>,
    caller: Sender<Message>,
}

impl Relay {
    pub fn to(backend: &mut dyn Backend, caller: Sender<Message>) -> Result<Self, Error> {
        Ok(Self { name: backend.name().to_owned(), device: backend.device()?, caller })
    }
}

impl Backend for Relay {
    fn name(&self) -> &str {
        &self.name
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        Ok(self.device.clone())
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let (answer, answered) = mpsc::channel();
        _ = self.caller.send(Message::Job(Box::new(job.clone()), answer));
        answered.recv().unwrap_or(Err(Error::Interrupted))
    }
}
