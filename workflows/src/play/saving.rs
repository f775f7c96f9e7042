//! Where a match is saved.

use std::path::{Path, PathBuf};

use ketboard_backends::User;
use ketboard_support::files;

use super::Match;
use crate::{
    cloud,
    error::{Error, Remedy, Result, refuse},
    outputs::{keep_aside, lock, new_file},
    record::Record,
};

/// Sees that saving to `target` loses nothing. The game's `own` record may be replaced, another
/// game's is first copied aside, and any other file is refused.
fn make_room(target: &Path, own: Option<&Path>, user: &dyn User) -> Result {
    let is_own = own.is_some_and(|own| own.canonicalize().ok() == target.canonicalize().ok());
    if is_own || !target.is_file() {
        return Ok(());
    }
    let name = files::name(target);
    let text = match files::read_text(target) {
        Ok(text) if text.is_empty() || Record::is_meant_by(&text) => text,
        _ => {
            return refuse(format!(
                "{name} holds move text or something else that is not a saved game; name another file to save to"
            ));
        }
    };
    // Saving over it would strand the job, and the same move would then be paid for again.
    if let Ok(record) = Record::read(&text)
        && let Some(key) = record.waiting_job()
        && cloud::live_jobs(key)?.iter().any(|job| job.was_sent)
    {
        let cause = Error::Input(format!("the game in {name} has a paid job under way"));
        return Err(cause.with_remedy(Remedy::ContinueGame(target.to_owned())));
    }
    keep_aside(target, user)
}

impl Match {
    /// Begins saving to the file that was asked for, if one was.
    pub(super) fn start_saving(&mut self) -> Result {
        let Some(path) = self.wanted_file.clone() else { return Ok(()) };
        make_room(&path, self.own_file.as_deref(), &*self.terms.user)?;
        self.opened.session.keep_saving_to(path)?;
        self.wanted_lock = None;
        Ok(())
    }

    /// Saves a game that has no file to one in the data folder, and says where.
    pub fn save_somewhere(&mut self) -> Result {
        if self.session().save_path().is_some() {
            return Ok(());
        }
        let path = new_file("games", self.session().about().name)?;
        self.terms.user.tell(&format!("This game is saved to {}.", files::name(&path)));
        self.opened.session.keep_saving_to(path)
    }

    /// Saves to this file now, and after every later move.
    pub fn save_as(&mut self, path: PathBuf) -> Result {
        let _lock = lock(&path)?;
        make_room(&path, self.session().save_path(), &*self.terms.user)?;
        // A path that cannot be written is bad input, which does not end the game.
        self.opened.session.keep_saving_to(path).map_err(|error| Error::Input(error.to_string()))
    }
}
