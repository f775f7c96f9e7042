//! Where a server keeps its games. Two servers in one folder would overwrite each other's moves.

use std::{
    fs::{DirBuilder, File, TryLockError},
    path::{Path, PathBuf},
};

use ketboard_support::files;
use ketboard_workflows::{Error, Result, refuse};

pub(crate) struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    /// The one that is named, or else the first in the data folder that no server has.
    pub fn claim(named: Option<&Path>) -> Result<Self> {
        if let Some(path) = named {
            return match Self::lock(path.into())? {
                Some(folder) => Ok(folder),
                None => refuse(format!("another server uses {}", files::name(path))),
            };
        }
        let home = files::data_folder()?;
        let mut name = "served".to_owned();
        for number in 2.. {
            if let Some(folder) = Self::lock(home.join(name))? {
                return Ok(folder);
            }
            name = format!("served-{number}");
        }
        refuse("every folder is in use")
    }

    fn lock(path: PathBuf) -> Result<Option<Self>> {
        let failed =
            |error| Error::Input(format!("cannot keep games in {}: {error}", files::name(&path)));
        let mut builder = DirBuilder::new();
        // The files hold the seats' secrets and the hidden boards.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path).map_err(failed)?;
        let lock = File::create(path.join("lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { path, _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }
}
