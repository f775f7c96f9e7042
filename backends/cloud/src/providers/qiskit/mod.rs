//! The backends `qiskit:NAME`, which run on whatever the user's Qiskit can reach.
//!
//! Qiskit's transpiler and providers ship only as Python packages, so the feature `qiskit` embeds
//! Python, and `bridge.py` does the talking. Its simulators are `local`. Any other backend may
//! cost money, so it is a `remote` provider, with the journal and the limits of our own clients.
//! `qiskit:object:NAME` is an object that the Python package has lent to the bridge.

#[cfg(feature = "qiskit")]
mod local;
#[cfg(feature = "qiskit")]
mod python;
#[cfg(feature = "qiskit")]
mod remote;

use ketboard_backends::{Backend, Error};
#[cfg(feature = "qiskit")]
use local::open as open_local;
#[cfg(not(feature = "qiskit"))]
pub use {missing as connect, missing as open_local};
#[cfg(feature = "qiskit")]
pub use {python::bridge, remote::connect};

/// There is none if the device sends its jobs elsewhere, and so may cost money.
pub fn open_if_local(device: &str) -> Result<Option<Box<dyn Backend>>, Error> {
    let is_local = |start: &&str| device.to_lowercase().starts_with(start) && !device.contains('/');
    if ["aer", "fake", "basic", "object:"].iter().any(is_local) {
        open_local(device)
    } else {
        Ok(None)
    }
}

#[cfg(not(feature = "qiskit"))]
pub fn missing<A, T>(_: A) -> Result<T, Error> {
    Err(Error::Refused(
        "this ketboard was built without Qiskit. The Python package has it: see docs/python.md. Or run `pip install qiskit qiskit-aer`, and in that environment build again with `--features qiskit`".into(),
    ))
}
