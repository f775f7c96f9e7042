//! Opens and saves games. Opening needs no backend, because a record holds every outcome.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ketboard_games::GameType;
use ketboard_support::{files, sync::locked, text::quote};

use super::{Session, game_among};
use crate::{
    backends::BackendChain,
    error::{Error, Remedy, Result, refuse},
    outputs,
    record::Record,
    request::Collecting,
};

impl Session {
    /// Opens a saved game. It measures on the built-in simulator until given another backend,
    /// whichever one the file names. But a move that waits at another backend is resumed only once
    /// you have given one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_among(path, &[])
    }

    /// As [`Session::open`], for a game that may be one of your `own`. A record never names code.
    pub fn open_among(path: impl AsRef<Path>, own: &[&'static GameType]) -> Result<Self> {
        let path = path.as_ref();
        Self::read_among(&files::read_text(path)?, own)
            .map_err(|error| error.within(files::name(path)))
    }

    /// As [`Session::open`], from the text of a saved game.
    pub fn read(record: &str) -> Result<Self> {
        Self::read_among(record, &[])
    }

    /// As [`Session::open_among`], from the text of a saved game.
    pub fn read_among(record: &str, own: &[&'static GameType]) -> Result<Self> {
        let mut session = Self::from_record(Record::read(record)?, own)?;
        if !session.lacks_backend {
            session.set_backends(BackendChain::default());
        }
        Ok(session)
    }

    /// Replays a record. It goes on naming its own backend, which is not opened.
    pub fn from_record(record: Record, own: &[&'static GameType]) -> Result<Self> {
        let game = game_among(&record.game, own).map_err(|unknown| {
            if record.rule_checksums.is_empty() {
                return unknown;
            }
            let cause =
                format!("this is a game of `{}`, which is not built in", quote(&record.game));
            Error::Input(cause).with_remedy(Remedy::NameTheRules)
        })?;
        let mut session = Self::start(game, &record.options)?;
        session.replay(&record.moves, &record.rule_checksums, |_| Ok(()))?;
        if let Some(pending) = &record.pending {
            session
                .begin(&pending.text_so_far())
                .map_err(|error| error.within("the pending move"))?;
            let Some(own) = &mut session.record.pending else {
                return refuse(format!(
                    "the pending move {} has no measurement to wait for",
                    quote(&pending.text)
                ));
            };
            own.key.clone_from(&pending.key);
            own.rejected = pending.rejected;
        }
        let Record { game, options, moves, measurements, pending, rule_checksums, .. } =
            session.record;
        // A record written by hand may leave out how its outcomes were decided.
        let measurements =
            if record.measurements.is_empty() { measurements } else { record.measurements };
        session.record =
            Record { game, options, moves, measurements, pending, rule_checksums, ..record };
        let is_elsewhere = session.record.backend.as_deref().is_some_and(|name| name != "sim");
        session.lacks_backend = session.record.waiting_job().is_some() && is_elsewhere;
        if session.record.run.is_some() {
            session.resumed_job = session.record.waiting_job().cloned();
        }
        let shots = session.record.evidence.shots;
        session.collect(Collecting { shots, verify: false }).map_err(Error::in_plain_words)?;
        Ok(session)
    }

    /// What a saved game holds, hidden moves included.
    pub fn as_record(&self) -> &Record {
        &self.record
    }

    /// The text of the saved game.
    pub fn record(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&self.record).map_err(std::io::Error::from)? + "\n")
    }

    /// Saves the game, unless another process keeps saving to that file. The file is replaced in one
    /// step, so it is never half-written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let _lock = outputs::lock(path.as_ref())?;
        self.write(path.as_ref())
    }

    fn write(&self, path: &Path) -> Result {
        Ok(files::write_atomically(path, &self.record()?)?)
    }

    /// Saves the game now, after every move and before every wait, so that no paid job is lost.
    /// No other process can save to that file for as long as this session does.
    pub fn keep_saving(&mut self, path: impl AsRef<Path>) -> Result {
        self.keep_saving_to(std::path::absolute(path)?)
    }

    /// [`Session::keep_saving`], with the path kept as the user gave it.
    pub(crate) fn keep_saving_to(&mut self, path: PathBuf) -> Result {
        let lock = outputs::lock(&path)?;
        self.write(&path)?;
        self.save_path = Some(path);
        self.save_lock = Some(lock);
        Ok(())
    }

    /// Where it is saved after every move and before every wait.
    pub fn save_path(&self) -> Option<&Path> {
        self.save_path.as_deref()
    }

    /// [`Session::keep_saving`], for a folder that no other process uses. It takes no lock, and
    /// writes nothing until the game changes.
    pub fn set_save_path(&mut self, path: PathBuf) {
        self.save_path = Some(path);
    }

    /// A copy of the record, which follows the game for as long as that has no file.
    pub(crate) fn mirror_record(&mut self) -> Arc<Mutex<Record>> {
        self.mirror.insert(Arc::new(self.record.clone().into())).clone()
    }

    /// Saves the game, if it has a [`Session::save_path`].
    pub fn save_if_asked(&self) -> Result {
        if let Some(path) = &self.save_path {
            return self.write(path);
        }
        if let Some(mirror) = &self.mirror {
            *locked(mirror) = self.record.clone();
        }
        Ok(())
    }
}
