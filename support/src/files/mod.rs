//! Reading and writing files, and naming them in messages.

mod lock;
mod read;
mod temporary;
mod write;

use std::{
    io,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
pub use lock::FileLock;
pub use read::{MOST_BYTES, Unreadable, decode, decode_line, read_text, read_text_within};
pub use write::{copy_aside, write_atomically, write_json};

use crate::text::plain;

/// A path as messages show it.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".to_owned()
    } else {
        plain(&path.to_string_lossy())
    }
}

/// [`name`], without the folder.
pub fn file_name(path: &Path) -> String {
    name(path.file_name().map_or(path, Path::new))
}

/// The one name of a file, which need not exist yet. A link stands for what it points to.
fn resolved(path: &Path) -> PathBuf {
    let in_its_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.to_owned())
}

/// Where ketboard keeps its own files: `KETBOARD_HOME`, or else the platform's folder for data.
pub fn data_folder() -> io::Result<PathBuf> {
    if let Some(home) = std::env::var_os("KETBOARD_HOME").filter(|home| !home.is_empty()) {
        return Ok(home.into());
    }
    match etcetera::base_strategy::choose_native_strategy() {
        Ok(platform) => Ok(platform.data_dir().join("ketboard")),
        Err(_) => {
            Err(io::Error::other("there is no home folder to keep data in; set KETBOARD_HOME"))
        }
    }
}
