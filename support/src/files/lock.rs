//! Keeps two processes from saving over each other.
//!
//! The lock is on the file itself, so it leaves nothing behind, and the system frees it when its
//! process dies. A file that is replaced hands its lock on to the new one.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};

use tempfile::NamedTempFile;

use super::resolved;
use crate::sync::locked;

/// This process's claim on a file, until it is dropped. Claims within one process do not conflict.
/// A file that the system cannot lock is claimed without a lock.
pub struct FileLock(Arc<Claim>);

struct Claim {
    path: PathBuf,
    state: Mutex<State>,
}

enum State {
    /// There is no file yet. The first process to make it gets the lock.
    Absent,
    Locked {
        _file: File,
    },
    Unlockable,
}

static CLAIMS: Mutex<Vec<Weak<Claim>>> = Mutex::new(Vec::new());

fn find(claims: &[Weak<Claim>], path: &Path) -> Option<FileLock> {
    claims.iter().filter_map(Weak::upgrade).find(|claim| claim.path == path).map(FileLock)
}

impl FileLock {
    /// Claims a file, unless another process has it.
    pub fn try_new(path: &Path) -> Option<Self> {
        let path = resolved(path);
        let mut claims = locked(&CLAIMS);
        if let Some(own) = find(&claims, &path) {
            return Some(own);
        }
        let claim = Arc::new(Claim { state: State::claim(&path)?.into(), path });
        claims.retain(|claim| claim.strong_count() > 0);
        claims.push(Arc::downgrade(&claim));
        Some(Self(claim))
    }

    /// The claim that this process already has on a [`resolved`] path.
    pub(super) fn existing(path: &Path) -> Option<Self> {
        find(&locked(&CLAIMS), path)
    }

    /// Puts a new file in place of the claimed one. It must be locked already, as a temporary
    /// file is.
    pub(super) fn replace_with(&self, new: NamedTempFile) -> io::Result<()> {
        let path = &self.0.path;
        let mut state = locked(&self.0.state);
        let file = match *state {
            State::Absent => create(new, path)?,
            _ => new.persist(path)?,
        };
        *state = if CAN_LOCK { State::Locked { _file: file } } else { State::Unlockable };
        Ok(())
    }
}

/// On Windows a lock would keep readers out too.
const CAN_LOCK: bool = cfg!(unix);

impl State {
    fn claim(path: &Path) -> Option<Self> {
        if path.symlink_metadata().is_err() {
            return Some(Self::Absent);
        }
        if !CAN_LOCK || !path.is_file() {
            return Some(Self::Unlockable);
        }
        // NFS locks only a file that is open for writing.
        let Ok(file) = File::options().write(true).open(path).or_else(|_| File::open(path)) else {
            return Some(Self::Unlockable);
        };
        match file.try_lock() {
            Ok(()) if was_replaced(&file, path) => None,
            Ok(()) => Some(Self::Locked { _file: file }),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(_)) => Some(Self::Unlockable),
        }
    }
}

fn create(new: NamedTempFile, path: &Path) -> io::Result<File> {
    match new.persist_noclobber(path) {
        Ok(file) => Ok(file),
        Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => {
            Err(io::Error::other("another process has just made it"))
        }
        // Not every file system can refuse to replace a file.
        Err(failed) => Ok(failed.file.persist(path)?),
    }
}

#[cfg(unix)]
fn was_replaced(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().ok().map(|own| own.ino()) != path.metadata().ok().map(|named| named.ino())
}

#[cfg(not(unix))]
fn was_replaced(_: &File, _: &Path) -> bool {
    false
}
