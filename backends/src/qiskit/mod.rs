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

#[cfg(feature = "qiskit")]
pub use python::bridge;
#[cfg(feature = "qiskit")]
use {local::open as open_local, remote::connect};
#[cfg(not(feature = "qiskit"))]
use {missing as open_local, missing as connect};

use crate::{
    Backend, Error, Terms,
    cloud::{Cloud, Name, Row},
};

pub static REMOTE: Row = Row { name: "qiskit", settings: &[], connect: |terms| connect(terms) };

pub fn open(name: &str, terms: &Terms) -> Result<Box<dyn Backend>, Error> {
    let machine = Name::read(name)?.machine;
    let is_local =
        |start: &&str| machine.to_lowercase().starts_with(start) && !machine.contains('/');
    let may_be_local = ["aer", "fake", "basic", "object:"].iter().any(is_local);
    match may_be_local.then(|| open_local(&machine)).transpose()? {
        Some(Some(local)) => Ok(local),
        _ => Cloud::open(name, terms),
    }
}

#[cfg(not(feature = "qiskit"))]
fn missing<A, T>(_: A) -> Result<T, Error> {
    Err(Error::Refused(
        "this ketboard was built without Qiskit. The Python package has it: see docs/python.md. Or run `pip install qiskit qiskit-aer`, and in that environment build again with `--features qiskit`".into(),
    ))
}
