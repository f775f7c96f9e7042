//! Writes files so that a crash leaves either the old one or the new one, whole.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

pub(crate) use ketboard_backends::files::{name, read_text};

use crate::error::Result;

pub(crate) fn write_atomically(path: &Path, text: &str) -> Result {
    replace(path, text).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {}", name(path), cause(&error)))
            .into()
    })
}

/// The system's words, without the name of our temporary file.
fn cause(error: &io::Error) -> String {
    error.to_string().split(" at path ").next().unwrap_or_default().to_owned()
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Writing through a link replaces what it points to, not the link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, text);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |name: &Path| fs::File::create_new(name);
    let mut file = tempfile::Builder::new().prefix(".ketboard-").make_in(folder, create)?;
    file.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
