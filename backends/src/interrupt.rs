//! Lets a front end stop long work, as Python must on Ctrl-C. Each thread has its own watch.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

/// How often the watch looks.
pub const GLANCE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
enum Watch {
    Off,
    /// What to ask, and when next.
    On(fn() -> bool, Instant),
    Asked,
}

thread_local!(static WATCH: Cell<Watch> = const { Cell::new(Watch::Off) });

/// Does some work, which stops early once `should_stop` says so. Returns whether it was asked to.
pub fn watching<T>(should_stop: fn() -> bool, work: impl FnOnce() -> T) -> (T, bool) {
    let outer = WATCH.replace(Watch::On(should_stop, Instant::now() + GLANCE));
    let result = work();
    (result, matches!(WATCH.replace(outer), Watch::Asked))
}

/// Whether to stop. It is cheap enough to call every few microseconds.
pub fn is_asked() -> bool {
    match WATCH.get() {
        Watch::On(should_stop, due) if due <= Instant::now() => {
            let is_asked = should_stop();
            let next = Watch::On(should_stop, Instant::now() + GLANCE);
            WATCH.set(if is_asked { Watch::Asked } else { next });
            is_asked
        }
        watch => matches!(watch, Watch::Asked),
    }
}

/// Stops the watched work, for a reason that came to light in the middle of it.
#[cfg(feature = "qiskit")]
pub(crate) fn ask() {
    if !matches!(WATCH.get(), Watch::Off) {
        WATCH.set(Watch::Asked);
    }
}

/// Sleeps, and returns whether it did so to the end.
pub(crate) fn sleep(time: Duration) -> bool {
    let began = Instant::now();
    while !is_asked() {
        match time.checked_sub(began.elapsed()) {
            Some(left) => std::thread::sleep(left.min(GLANCE)),
            None => return true,
        }
    }
    false
}
