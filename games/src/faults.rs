//! Carries a failure of someone's own rules out of code that cannot fail, such as a search.
//!
//! A state whose rules have failed counts as over. Whoever would keep that state, or a result that
//! rests on it, does the work inside [`watching`].

use std::cell::RefCell;

// There is a result only while some work is watched.
thread_local!(static WATCHED: RefCell<Option<Result<(), String>>> = const { RefCell::new(None) });

/// Does some work on a game, and returns the first failure of its rules, if there is one.
pub fn watching<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = WATCHED.replace(Some(Ok(())));
    let done = work();
    WATCHED.replace(outer).unwrap_or(Ok(())).map(|()| done)
}

pub(crate) fn report(fault: String) {
    WATCHED.with_borrow_mut(|watched| {
        if let Some(result @ Ok(())) = watched {
            *result = Err(fault);
        }
    });
}

/// Whether the watched work has failed already, so that the rules need not be asked again.
pub(crate) fn has_failed() -> bool {
    WATCHED.with_borrow(|watched| matches!(watched, Some(Err(_))))
}
