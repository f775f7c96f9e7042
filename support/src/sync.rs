//! Locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One thread's failure must not take shared data away from all the others.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
