//! The Python caller, as the workflows reach them, and the terms that they gave.

use std::sync::Arc;

use ketboard::{BackendError, Device, Error, Mode, Terms, Tolerance, User, text::plain};
use pyo3::prelude::*;

use crate::errors::keyword;

/// The package's `Budget`. Giving one is consent.
#[derive(Clone, Copy, FromPyObject)]
pub struct Budget {
    jobs: Option<u64>,
    shots: Option<u64>,
    seconds: Option<f64>,
    cost: Option<f64>,
}

struct Caller {
    agrees: bool,
}

/// A notebook shows `sys.stderr`, but not the process's own standard error.
pub fn write_to_stderr(text: &str) {
    _ = Python::attach(|py| {
        py.import("sys")?.getattr("stderr")?.call_method1("write", (text,)).map(drop)
    });
}

impl User for Caller {
    fn tell(&self, text: &str) {
        write_to_stderr(&(plain(text) + "\n"));
    }

    fn agree(&self, quote: &[(&str, String)]) -> Result<(), BackendError> {
        let rows = quote.iter().map(|(name, value)| format!("\n  {name}: {}", plain(value)));
        let rows: String = rows.collect();
        if !self.agrees {
            let how =
                "nothing was sent, because it may cost money; a `budget=` agrees to paid jobs";
            return Err(BackendError::Declined(format!("{how}{rows}")));
        }
        write_to_stderr(&format!("This may cost money.{rows}\n"));
        Ok(())
    }

    fn setting_name(&self, setting: &str) -> String {
        keyword(setting)
    }
}

pub fn terms(budget: Option<Budget>) -> Terms {
    let mut terms = Terms::of(Caller { agrees: budget.is_some() });
    if let Some(budget) = budget {
        terms.limits.jobs = budget.jobs;
        terms.limits.shots = budget.shots;
        terms.limits.seconds = budget.seconds;
        terms.limits.cost = budget.cost;
    }
    terms
}

pub fn device(name: Option<&str>) -> Result<Option<Arc<Device>>, Error> {
    Ok(name.map(|name| ketboard::open_device(name, &terms(None))).transpose()?)
}

pub fn mode(name: Option<&str>) -> Result<Option<Mode>, Error> {
    name.map(str::parse).transpose().map_err(Error::Input)
}

pub fn tolerance(bias: Option<f64>) -> Result<Option<Tolerance>, Error> {
    bias.map(Tolerance::try_from).transpose().map_err(Error::Input)
}
