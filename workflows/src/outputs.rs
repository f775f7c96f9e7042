//! Sees that what is written replaces nothing that the user would miss.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use ketboard_backends::{Error as BackendError, Terms, User};
use ketboard_support::{
    files::{self, FileLock},
    interrupt,
};

use crate::{
    error::{Error, Result, refuse},
    seed::job_key,
};

/// Refuses, before any work is done, an output that has no folder or would replace an input.
pub fn check_outputs<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let mut taken: Vec<PathBuf> =
        inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in outputs {
        let name = files::name(path);
        let resolved = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if resolved.is_dir() || !resolved.parent().is_some_and(Path::is_dir) {
            return refuse(format!(
                "cannot write {name}: it is a folder, or its folder does not exist"
            ));
        }
        if taken.contains(&resolved) {
            return refuse(format!(
                "{name} is already an input or output of this command; name another file"
            ));
        }
        taken.push(resolved);
    }
    Ok(())
}

/// Another process that only saves a file once has it for less than this.
const BRIEF_USE: Duration = Duration::from_secs(1);

fn lock_within(path: &Path, time: Duration) -> Result<FileLock> {
    let began = Instant::now();
    loop {
        if let Some(lock) = FileLock::try_new(path) {
            return Ok(lock);
        }
        if began.elapsed() >= time {
            return refuse(format!("another process is saving to {}", files::name(path)));
        }
        if !interrupt::sleep(interrupt::POLL_INTERVAL) {
            return Err(BackendError::Interrupted.into());
        }
    }
}

/// Claims a file to save to, or refuses if another process has it.
pub(crate) fn lock(path: &Path) -> Result<FileLock> {
    lock_within(path, BRIEF_USE)
}

/// Claims a file to read and then save to. It waits for any other process to finish with it.
pub(crate) fn wait_for_lock(path: &Path, terms: &Terms) -> Result<FileLock> {
    match lock(path) {
        Err(Error::Input(cause)) => {
            terms.user.tell(&format!("Waiting, because {cause}."));
            lock_within(path, terms.max_wait.unwrap_or(Duration::MAX))
        }
        locked => locked,
    }
}

/// Keeps a copy of a file that is about to be saved over, and says where.
pub fn keep_aside(path: &Path, user: &dyn User) -> Result {
    if let Some(aside) = files::copy_aside(path)? {
        let name = files::name(path);
        user.tell(&format!("What {name} held before is now in {}.", files::name(&aside)));
    }
    Ok(())
}

/// A new file in one of the data folder's own folders, for what the user did not ask to save.
pub(crate) fn new_file(folder: &str, game: &str) -> Result<PathBuf> {
    let folder = files::data_folder()?.join(folder);
    std::fs::create_dir_all(&folder)?;
    let game = game.replace(|c: char| !c.is_alphanumeric(), "-");
    Ok(folder.join(format!("{game}-{:.8}.json", job_key())))
}
