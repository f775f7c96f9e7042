//! Writes files so that a crash leaves either the old one or the new one, whole.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{FileLock, name, resolved, temporary};

/// Writes a file, or replaces it in one step.
pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    replace(path, text).map_err(|error| unwritable(path, &error))
}

/// [`write_atomically`], for one line of JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    write_atomically(path, &(serde_json::to_string(value).map_err(io::Error::from)? + "\n"))
}

/// Copies a file that is about to be replaced to a free name beside it, and returns that name.
pub fn copy_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let aside = (1..)
        .map(|number| PathBuf::from(format!("{}.{number}.bak", path.display())))
        .find(|aside| !aside.exists());
    if let Some(aside) = &aside {
        copy(path, aside).map_err(|error| unwritable(aside, &error))?;
    }
    Ok(aside)
}

fn unwritable(path: &Path, error: &io::Error) -> io::Error {
    // The system's words, without the name of our temporary file.
    let message = error.to_string();
    let cause = message.split(" at path ").next().unwrap_or_default();
    io::Error::new(error.kind(), format!("cannot write {}: {cause}", name(path)))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let mut file = temporary::beside(to)?;
    file.as_file().set_permissions(original.metadata()?.permissions())?;
    io::copy(&mut original, file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(to)?;
    Ok(())
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = resolved(path);
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, text);
    }
    let mut file = temporary::beside(&path)?;
    file.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    match FileLock::existing(&path) {
        Some(lock) => lock.replace_with(file),
        None => file.persist(path).map(drop).map_err(|error| error.error),
    }
}
