//! Processors in the cloud. `docs/providers.md` is their manual.
//!
//! Each provider is a folder that speaks its protocol through the traits in `provider`. The rest is
//! shared: the `backend` has `order` price and store a job, and `tracker` takes it through the
//! journal to its results, so that it is bought once whenever the program is killed.

mod address;
mod backend;
mod braket;
mod fault;
#[cfg(feature = "_fuzzing")]
pub mod fuzzing;
mod http;
mod ibm;
mod ionq;
mod iqm;
mod name;
mod order;
mod profile;
pub(crate) mod provider;
pub(crate) mod reading;
mod tracker;

use std::sync::Arc;

use ketboard_circuits::Device;

pub(crate) use backend::Cloud;
#[cfg(feature = "qiskit")]
pub(crate) use fault::{Fault, Kind, Reply};
#[cfg(feature = "qiskit")]
pub(crate) use ibm::seconds as ibm_seconds;
pub use name::Name;
pub use provider::Listing;
use provider::Provider;
pub use tracker::{Tracker, finish_sending};

use crate::{Backend, Error, Terms, table::parts};

/// A provider that we have a client for.
pub struct Row {
    /// What its backends' names begin with.
    pub name: &'static str,
    /// Each setting with its values, the default first. A last value in capitals stands for any.
    pub(crate) settings: &'static [(&'static str, &'static [&'static str])],
    /// Reads the credentials, but does not try them.
    pub(crate) connect: fn(&Terms) -> Result<Arc<dyn Provider>, Error>,
}

const OFF_OR_ON: &[&str] = &["off", "on"];

/// The providers.
pub const PROVIDERS: &[Row] = &[
    Row {
        name: "ibm",
        settings: &[
            ("program", &["sampler", "executor"]),
            ("decoupling", OFF_OR_ON),
            ("twirling", OFF_OR_ON),
        ],
        connect: ibm::connect,
    },
    Row { name: "ionq", settings: &[("noise", &["ideal", "MODEL"])], connect: ionq::connect },
    Row { name: "braket", settings: &[("verbatim", &["on", "off"])], connect: braket::connect },
    Row { name: "iqm", settings: &[("decoupling", OFF_OR_ON)], connect: iqm::connect },
];

impl Row {
    /// Whether text is this provider's name, or one of its backends'.
    pub fn is_named_by(&self, text: &str) -> bool {
        parts(text).0.eq_ignore_ascii_case(self.name)
    }

    /// The devices that the user's credentials reach. This tests them, and costs nothing.
    pub fn list(&self, terms: &Terms) -> Result<Vec<Listing>, Error> {
        Ok((self.connect)(terms)?.list()?)
    }
}

/// The live calibration of a cloud backend.
pub(crate) fn calibration(name: &str, terms: &Terms) -> Result<Arc<Device>, Error> {
    let device = Cloud::new(Name::read(name)?, terms)?.device()?;
    device.ok_or_else(|| Error::Refused(format!("{name} has no calibration")))
}
