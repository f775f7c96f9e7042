//! Lets a front end stop long work, as it must on Ctrl-C. Each thread has its own watch.
//!
//! Searches, simulations and waits ask [`is_asked`] as they go, and give up when it says so.

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, Instant},
};

/// How often a watch is consulted.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone)]
enum Watch {
    Off,
    On { should_stop: Rc<dyn Fn() -> bool>, due: Instant },
    Asked,
}

thread_local!(static WATCH: RefCell<Watch> = const { RefCell::new(Watch::Off) });

/// Does some work, which stops early once `should_stop` says so. Returns whether it was asked to.
/// If it was, its result may be incomplete.
pub fn watching<T>(
    should_stop: impl Fn() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> (T, bool) {
    let due = Instant::now() + POLL_INTERVAL;
    let outer = WATCH.replace(Watch::On { should_stop: Rc::new(should_stop), due });
    let result = work();
    (result, matches!(WATCH.replace(outer), Watch::Asked))
}

/// Whether to stop. It is cheap enough to call every few microseconds.
pub fn is_asked() -> bool {
    // The watch is not borrowed while it is consulted, since a signal handler may call back in.
    let should_stop = match WATCH.with_borrow(Watch::clone) {
        Watch::On { should_stop, due } if due <= Instant::now() => should_stop,
        Watch::On { .. } | Watch::Off => return false,
        Watch::Asked => return true,
    };
    if should_stop() {
        WATCH.set(Watch::Asked);
        return true;
    }
    WATCH.set(Watch::On { should_stop, due: Instant::now() + POLL_INTERVAL });
    false
}

/// Stops the watched work, for a reason that came to light in the middle of it.
pub fn ask() {
    if !WATCH.with_borrow(|watch| matches!(watch, Watch::Off)) {
        WATCH.set(Watch::Asked);
    }
}

/// Sleeps, and returns whether it did so to the end.
pub fn sleep(time: Duration) -> bool {
    let began = Instant::now();
    while !is_asked() {
        match time.checked_sub(began.elapsed()) {
            Some(left) => std::thread::sleep(left.min(POLL_INTERVAL)),
            None => return true,
        }
    }
    false
}
