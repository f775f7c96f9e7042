//! How Python calls Rust: without the GIL, stopping on Ctrl-C, and with errors as exceptions.

use std::{
    cell::RefCell,
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
    thread::{self, ThreadId},
    time::Duration,
};

use ketboard::{Error, interrupt};
use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyRuntimeError},
    prelude::*,
};

use crate::errors::exception;

thread_local!(static SIGNALLED: RefCell<Option<PyErr>> = const { RefCell::new(None) });

/// Whether Python has a signal to raise, or the work is no longer wanted.
fn should_stop(is_unwanted: Option<&Py<PyAny>>) -> bool {
    let asked = Python::attach(|py| {
        py.check_signals()?;
        is_unwanted.map_or(Ok(false), |is_unwanted| is_unwanted.call0(py)?.is_truthy(py))
    });
    asked.unwrap_or_else(|error| {
        SIGNALLED.set(Some(error));
        true
    })
}

/// Does some work while other Python threads run.
pub fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    released_while(py, None, work)
}

/// [`released`], for work that also stops once a Python function says that it `is_unwanted`.
pub fn released_while<T: Send>(
    py: Python<'_>,
    is_unwanted: Option<Py<PyAny>>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    let may_be_unwanted = is_unwanted.is_some();
    let (result, was_stopped) =
        py.detach(|| interrupt::watching(move || should_stop(is_unwanted.as_ref()), work));
    if let Some(signalled) = SIGNALLED.take() {
        return Err(signalled);
    }
    // Qiskit has then met Ctrl-C before we did.
    if was_stopped && !may_be_unwanted {
        return Err(PyKeyboardInterrupt::new_err(()));
    }
    result.map_err(|error| exception(py, error))
}

/// A value that Python's threads take turns with.
pub struct Shared<T> {
    value: Mutex<T>,
    /// Held by the thread that is next, so that the last one cannot take two turns running.
    next: Mutex<()>,
    holder: Mutex<Option<ThreadId>>,
}

fn held<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for a lock, but not past Ctrl-C.
fn awaited<T>(shared: &Mutex<T>) -> Result<MutexGuard<'_, T>, Error> {
    loop {
        match shared.try_lock() {
            Ok(value) => return Ok(value),
            Err(TryLockError::Poisoned(error)) => return Ok(error.into_inner()),
            Err(_) if interrupt::is_asked() => {
                return Err(Error::Unavailable("it is in use".into()));
            }
            Err(_) => thread::sleep(Duration::from_micros(200)),
        }
    }
}

impl<T: Send> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), next: Mutex::new(()), holder: Mutex::new(None) }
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
            let next = awaited(&self.next)?;
            let mut value = awaited(&self.value)?;
            drop(next);
            *held(&self.holder) = thread;
            let result = work(&mut value);
            *held(&self.holder) = None;
            result
        })
    }
}
