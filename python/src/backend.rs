//! Opens a backend on the terms that a Python caller gave.

use std::sync::Arc;

use ketboard::{Backend, BackendError, Device, Error, Terms, User};
use ketboard_circuits::text::plain;
use pyo3::prelude::*;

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

impl User for Caller {
    fn tell(&self, text: &str) {
        let line = plain(text) + "\n";
        // A notebook shows `sys.stderr`, but not the process's own standard error.
        _ = Python::attach(|py| {
            py.import("sys")?.getattr("stderr")?.call_method1("write", (line,)).map(drop)
        });
    }

    fn agree(&self, quote: &[(&str, String)]) -> Result<(), BackendError> {
        let rows = quote.iter().map(|(name, value)| format!("\n  {name}: {}", plain(value)));
        let rows: String = rows.collect();
        if !self.agrees {
            let how =
                "nothing was sent, because it may cost money; a `budget=` agrees to paid jobs";
            return Err(BackendError::Declined(format!("{how}{rows}")));
        }
        self.tell(&format!("This may cost money.{rows}"));
        Ok(())
    }
}

fn terms(budget: Option<Budget>) -> Terms {
    let mut terms = Terms::of(Caller { agrees: budget.is_some() });
    if let Some(Budget { jobs, shots, seconds, cost }) = budget {
        let own = &mut terms.limits;
        (own.jobs, own.shots, own.seconds, own.cost) = (jobs, shots, seconds, cost);
    }
    terms
}

pub fn open(name: &str, budget: Option<Budget>) -> Result<Box<dyn Backend>, Error> {
    Ok(ketboard::open_backend(name, &terms(budget))?)
}

pub fn device(name: Option<&str>) -> Result<Option<Arc<Device>>, Error> {
    Ok(name.map(|name| ketboard_backends::device(name, &terms(None))).transpose()?)
}
