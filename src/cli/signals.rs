//! The signals that ask a process to stop: Ctrl-C, SIGTERM and SIGHUP. All three do the same.

use std::sync::{Mutex, Once};

use ketboard_support::sync::locked;

/// It stays locked while it runs.
static ACTION: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// Sets what a signal does. The action runs on a thread of its own.
pub fn on_signal(action: impl Fn() + Send + 'static) {
    static INSTALLED: Once = Once::new();
    *locked(&ACTION) = Some(Box::new(action));
    INSTALLED.call_once(|| {
        system::respecting_nohup(|| {
            _ = ctrlc::set_handler(|| {
                if let Some(action) = &*locked(&ACTION) {
                    action();
                }
            });
        });
    });
}

/// Lets an action that has begun finish, before the command returns.
pub fn wait_for_action() {
    drop(locked(&ACTION));
}

/// Ends the process, from an action.
pub fn exit() -> ! {
    system::restore_terminal();
    std::process::exit(1)
}

pub use system::changing_terminal;

#[cfg(unix)]
mod system {
    use std::{io, sync::Mutex};

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

    use super::locked;

    static USUAL_TERMINAL: Mutex<Option<Termios>> = Mutex::new(None);

    /// Does some work that changes the terminal's mode, which an exit must then change back.
    pub fn changing_terminal<T>(work: impl FnOnce() -> T) -> T {
        *locked(&USUAL_TERMINAL) = tcgetattr(io::stdin()).ok();
        let done = work();
        *locked(&USUAL_TERMINAL) = None;
        done
    }

    pub fn restore_terminal() {
        if let Some(usual) = &*locked(&USUAL_TERMINAL) {
            _ = tcsetattr(io::stdin(), OptionalActions::Now, usual);
        }
    }

    /// Installs handlers, but goes on ignoring SIGHUP if it was ignored, as `nohup` has it.
    #[expect(unsafe_code, reason = "no safe call tells whether a signal is ignored")]
    pub fn respecting_nohup(install: impl FnOnce()) {
        // SAFETY: ignoring a signal runs no code, and the call takes no pointer.
        let ignore_hangup = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        let was_ignored = ignore_hangup() == libc::SIG_IGN;
        install();
        if was_ignored {
            ignore_hangup();
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn changing_terminal<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn restore_terminal() {}

    pub fn respecting_nohup(install: impl FnOnce()) {
        install();
    }
}
