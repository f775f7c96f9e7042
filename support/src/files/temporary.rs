//! The temporary file that a new one is written to, and those that a killed process has left.

use std::{
    collections::BTreeSet,
    fs::{self, DirEntry, File},
    io,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use tempfile::NamedTempFile;

use crate::sync::locked;

const PREFIX: &str = ".ketboard-";
const RANDOM_LETTERS: usize = 6;
/// A file is not locked in the moment after it is made, while it is still empty.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// A temporary file in the same folder as `path`. It is locked, to show that its process is alive.
pub fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    sweep_once(folder);
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS);
    let file = builder.make_in(folder, |name| File::create_new(name))?;
    _ = file.as_file().try_lock();
    Ok(file)
}

/// Removes a folder's abandoned files. A server's folder is too large to read at every save.
fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !locked(&SWEPT).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_temporary(&entry) && is_abandoned(&entry).unwrap_or(false) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_temporary(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let Some(random) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else {
        return false;
    };
    random.len() == RANDOM_LETTERS && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_abandoned(entry: &DirEntry) -> io::Result<bool> {
    let metadata = entry.metadata()?;
    let age = metadata.modified()?.elapsed().unwrap_or_default();
    if !metadata.is_file() || metadata.len() == 0 && age < TIME_TO_LOCK {
        return Ok(false);
    }
    Ok(File::options().write(true).open(entry.path())?.try_lock().is_ok())
}
