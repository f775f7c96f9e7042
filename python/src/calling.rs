//! How Python calls Rust: without the GIL, stopping on Ctrl-C, and with errors as exceptions.

use std::{
    cell::RefCell,
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
    thread::{self, ThreadId},
    time::Duration,
};

use ketboard::Error;
use ketboard_backends::interrupt;
use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyRuntimeError},
    prelude::*,
};

thread_local!(static SIGNALLED: RefCell<Option<PyErr>> = const { RefCell::new(None) });

fn is_signalled() -> bool {
    Python::attach(|py| py.check_signals()).map_err(|error| SIGNALLED.set(Some(error))).is_err()
}

fn exception(py: Python<'_>, error: Error) -> PyErr {
    let class = match error {
        Error::Io(error) => return error.into(),
        Error::Input(_) | Error::Declined(_) => "InputError",
        Error::NoValidShot(_) => "NoValidShot",
        _ => "BackendError",
    };
    let errors = py.import("ketboard._errors");
    let made =
        errors.and_then(|errors| errors.getattr(class)?.call_method1("_of", (error.to_string(),)));
    made.map_or_else(|other| other, PyErr::from_value)
}

/// Does some work while other Python threads run.
pub fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    match py.detach(|| interrupt::watching(is_signalled, work)) {
        (_, true) => Err(SIGNALLED.take().unwrap_or_else(|| PyKeyboardInterrupt::new_err(()))),
        (result, false) => result.map_err(|error| exception(py, error)),
    }
}

/// A value that Python's threads take turns with.
pub struct Shared<T> {
    value: Mutex<T>,
    holder: Mutex<Option<ThreadId>>,
}

fn held<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: Mutex::new(None) }
    }

    pub fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut T) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        let thread = Some(thread::current().id());
        // A backend or a signal handler that calls back in would wait for itself.
        if *held(&self.holder) == thread {
            return Err(PyRuntimeError::new_err("the game is in the middle of another call"));
        }
        released(py, || {
            let mut value = loop {
                match self.value.try_lock() {
                    Ok(value) => break value,
                    Err(TryLockError::Poisoned(error)) => break error.into_inner(),
                    Err(_) if interrupt::is_asked() => {
                        return Err(Error::Unavailable("it is in use".into()));
                    }
                    Err(_) => thread::sleep(Duration::from_micros(200)),
                }
            };
            *held(&self.holder) = thread;
            let result = work(&mut value);
            *held(&self.holder) = None;
            result
        })
    }
}
