//! A free backend that refuses the jobs that would tie the server up.

use std::sync::Arc;

use ketboard_backends::{Backend, BackendKind, Error, Job, NoiseOptions, Progress, Terms};
use ketboard_circuits::Device;
use ketboard_workflows::backends::open_backend;

use crate::server::{limits, workload::Workload};

pub struct LimitedBackend {
    name: String,
    /// There are none if the server does not offer it.
    terms: Option<Terms>,
    /// Opened for its first job.
    inner: Option<Box<dyn Backend>>,
    is_for_lab: bool,
}

impl LimitedBackend {
    pub fn new(name: &str, terms: Option<Terms>) -> Self {
        Self { name: name.into(), terms, inner: None, is_for_lab: false }
    }

    /// Its noisy jobs take turns with those of other labs.
    pub fn for_lab(name: &str, terms: Terms) -> Self {
        Self { is_for_lab: true, ..Self::new(name, Some(terms)) }
    }

    fn inner(&mut self) -> Result<&mut Box<dyn Backend>, Error> {
        let inner = match (self.inner.take(), &self.terms) {
            (Some(inner), _) => inner,
            (_, Some(terms)) => open_backend(&self.name, terms)?,
            _ => {
                return Err(Error::Declined(format!("this server no longer offers {}", self.name)));
            }
        };
        Ok(self.inner.insert(inner))
    }
}

/// The cheaper of a density matrix and a state for each shot.
fn noisy_work(job: &Job) -> f64 {
    let circuits = job.programs.iter().map(|program| program.circuit());
    circuits.fold(0.0, |sum, circuit| {
        let size = 2_f64.powi(circuit.active_qubits().len() as i32);
        sum + circuit.gates().count() as f64 * size * size.min(job.shots as f64)
    })
}

impl Backend for LimitedBackend {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        BackendKind::named_by(&self.name)
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        self.inner()?.device()
    }

    fn noise(&self) -> Option<NoiseOptions> {
        self.inner.as_ref()?.noise()
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let is_dense = !self.kind().is_some_and(|kind| kind.capabilities().is_instant);
        if is_dense && noisy_work(job) > limits::NOISY_WORK {
            return Err(Error::Declined(format!(
                "this circuit is too large for {} on this server; try the compact mode, or sim",
                self.name
            )));
        }
        let takes_turns = is_dense && self.is_for_lab;
        let inner = self.inner()?;
        let progress = if takes_turns {
            Workload::LabNoise.run_here(|| inner.advance(job))
        } else {
            inner.advance(job)
        };
        // These are the server's limits, and not the visitor's mistakes.
        progress.map_err(|error| match error {
            Error::Refused(cause) | Error::Unavailable(cause) => Error::Declined(cause),
            other => other,
        })
    }
}
