//! A client for each service. `docs/providers.md` is their manual.

pub mod braket;
pub mod downloads;
pub mod ibm;
pub mod ionq;
pub mod iqm;
pub mod qiskit;

use std::sync::Arc;

use ketboard_backends::{BackendKind, Error, Terms};

use crate::protocol::provider::Provider;

/// The user's account at a provider. This reads the credentials, but does not try them.
pub fn connect(kind: BackendKind, terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    match kind {
        BackendKind::Ibm => ibm::connect(terms),
        BackendKind::Ionq => ionq::connect(terms),
        BackendKind::Braket => braket::connect(terms),
        BackendKind::Iqm => iqm::connect(terms),
        BackendKind::Qiskit => qiskit::connect(terms),
        other => Err(Error::Refused(format!("`{}` is not a provider", other.word()))),
    }
}
