//! Lets another thread save a game that has no file, whatever the game's own thread is waiting for.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ketboard_support::{files, sync::locked};

use super::Match;
use crate::{error::Result, outputs::new_file, record::Record};

/// A copy of a game's record, which is brought up to date after every move.
pub struct Backup(Arc<Mutex<Record>>);

impl Match {
    /// Begins to keep a backup, in place of any earlier one.
    pub fn backup(&mut self) -> Backup {
        Backup(self.opened.session.mirror_record())
    }
}

impl Backup {
    /// Saves the game to a new file in the data folder, unless no move has been made.
    pub fn save(&self) -> Result<Option<(Record, PathBuf)>> {
        let record = locked(&self.0).clone();
        if record.moves.is_empty() && record.pending.is_none() {
            return Ok(None);
        }
        let path = new_file("games", &record.game)?;
        files::write_json(&path, &record)?;
        Ok(Some((record, path)))
    }
}
