//! Locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One request's failure must not take a game away from everyone else.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
