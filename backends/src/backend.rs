//! The contract between a game and whatever runs its circuits.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use ketboard_circuits::{
    Bits, Circuit, Device,
    qasm::{self, ReadError, Version},
};

use crate::{Error, Shots};

/// A simulator or a processor.
pub trait Backend: Send {
    /// The name that results and records carry.
    fn name(&self) -> &str;

    /// The device that its programs must be compiled for. Without one it runs any program.
    fn device(&self) -> Option<&Arc<Device>> {
        None
    }

    /// Where its shots come from. Reports say so.
    fn origin(&self) -> Origin {
        Origin::Imported
    }

    /// The noise model that it simulates, if it is ours.
    fn noise(&self) -> Option<crate::noise::Options> {
        None
    }

    /// Moves a job on without waiting long: starts it if its key is new, else looks at it again.
    ///
    /// The caller stores the key before the first call, and calls until the job is done. It may
    /// be another process by then, so a backend that queues must find its job by the key alone.
    fn advance(&mut self, job: &Job) -> Result<Progress, Error>;
}

/// Where shots come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A simulator.
    Simulated,
    /// A real processor.
    Device,
    /// A file or a person, so that we cannot tell.
    Imported,
}

impl Origin {
    /// For a report.
    pub fn words(self) -> &'static str {
        match self {
            Self::Simulated => "simulated",
            Self::Device => "from a device",
            Self::Imported => "imported",
        }
    }
}

/// OpenQASM text, and the circuit that it reads as. Simulators run what the text says.
#[derive(Clone, Debug)]
pub struct Program {
    qasm: String,
    circuit: Circuit,
}

impl Program {
    /// Reads a program.
    pub fn read(qasm: impl Into<String>) -> Result<Self, ReadError> {
        let qasm = qasm.into();
        Ok(Self { circuit: qasm::read(&qasm)?, qasm })
    }

    /// Writes a circuit as OpenQASM 3 and reads it back.
    pub fn of(circuit: &Circuit) -> Result<Self, Error> {
        let qasm = qasm::write(circuit, Version::Three)
            .map_err(|error| Error::Refused(error.to_string()))?;
        Self::read(qasm).map_err(|error| {
            Error::Refused(format!("the circuit cannot be sent: {}", error.message))
        })
    }

    /// The text.
    pub fn qasm(&self) -> &str {
        &self.qasm
    }

    /// What the text says.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }
}

/// Programs to be run together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// Names this job for good, across restarts.
    pub key: String,
    /// The programs.
    pub programs: Vec<Program>,
    /// How many times to run each.
    pub shots: usize,
    /// Makes a simulator repeat itself.
    pub seed: u64,
    /// In play, each program's valid bitstrings. A backend may stop at the first that it gets.
    pub valid: Option<Vec<BTreeSet<Bits>>>,
}

impl Job {
    /// A job.
    pub fn new(key: impl Into<String>, programs: Vec<Program>, shots: usize, seed: u64) -> Self {
        Self { key: key.into(), programs, shots, seed, valid: None }
    }

    /// Advances the job until it is done, passing on each status while it waits.
    pub fn finish(
        &self,
        backend: &mut dyn Backend,
        mut waiting: impl FnMut(&str),
    ) -> Result<Done, Error> {
        loop {
            match backend.advance(self)? {
                Progress::Done(done) if done.shots.len() == self.programs.len() => return Ok(done),
                Progress::Done(done) => {
                    let (name, got, sent) = (backend.name(), done.shots.len(), self.programs.len());
                    return Err(Error::Failed(format!(
                        "{name} returned results for {got} programs, not {sent}"
                    )));
                }
                Progress::Waiting { status, pause } => {
                    waiting(&status);
                    std::thread::sleep(pause);
                }
            }
        }
    }
}

/// Where a job stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// Not done yet.
    Waiting {
        /// What to tell the person who waits.
        status: String,
        /// When to ask again.
        pause: Duration,
    },
    /// Done.
    Done(Done),
}

/// The results of a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Done {
    /// The provider's name for the job. Simulators give none.
    pub id: Option<String>,
    /// The shots of each program.
    pub shots: Vec<Shots>,
}

impl Done {
    /// Results.
    pub fn new(id: Option<String>, shots: Vec<Shots>) -> Self {
        Self { id, shots }
    }
}
