//! Processors in the cloud, and paying for them only once. This crate knows nothing of games.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! | Module | Does |
//! |---|---|
//! | `journal` | stores every job before it is sent, and its shots when they come |
//! | `protocol` | says what a provider's client must do, and holds what the clients share |
//! | `providers` | has a client for each service, which only speaks its protocol |
//! | `paying` | asks for consent, holds the limits, and takes a job through the journal |
//! | `bank` | keeps shots that were taken ahead of play |
//!
//! ```
//! use ketboard_cloud::CloudBackendName;
//!
//! let name = CloudBackendName::read("IBM:least-busy, twirling=ON")?;
//! assert_eq!(name.to_string(), "ibm:least-busy,twirling=on");
//! assert!(name.covers("ibm:ibm_fez"));
//! # Ok::<(), ketboard_backends::Error>(())
//! ```

pub mod bank;
#[cfg(feature = "_fuzzing")]
pub mod fuzzing;
pub mod journal;
mod paying;
mod protocol;
mod providers;

use bank::Bank;
use ketboard_backends::{Backend, BackendKind, BackendName, Error, Terms};
use paying::PaidBackend;
pub use paying::{Tracker, finish_sending};
pub use protocol::{name::CloudBackendName, provider::Listing};
pub use providers::downloads::read_download;
#[cfg(feature = "qiskit")]
pub use providers::qiskit::bridge as qiskit_bridge;

/// Opens a provider's device, a Qiskit backend or a bank. Credentials are read, but not yet tried.
pub fn open(name: &BackendName, terms: &Terms) -> Result<Box<dyn Backend>, Error> {
    if name.kind() == BackendKind::Bank {
        return Ok(Box::new(Bank::open(name.argument(), terms)?));
    }
    let cloud_name = CloudBackendName::of(name)?;
    if name.kind() == BackendKind::Qiskit
        && let Some(local) = providers::qiskit::open_if_local(&cloud_name.device)?
    {
        return Ok(local);
    }
    Ok(Box::new(PaidBackend::new(cloud_name, terms)?))
}

/// The devices that the user's credentials reach at a provider. This tests them, and costs nothing.
pub fn list_devices(provider: BackendKind, terms: &Terms) -> Result<Vec<Listing>, Error> {
    Ok(providers::connect(provider, terms)?.list()?)
}
