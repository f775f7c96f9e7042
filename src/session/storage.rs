//! Opens and saves games. Opening needs no backend, because a record holds every outcome.

use std::path::Path;

use ketboard_circuits::text::{Place, quote};

use super::{Event, Session};
use crate::{
    error::{Error, Result, refuse},
    files,
    games::Options,
    record::{Record, move_text::MoveText},
    table::Row,
};

impl Session {
    /// Opens a saved game. It measures on the built-in simulator until given another backend,
    /// whichever one the file names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(&files::read_text(path)?).map_err(|error| error.within(files::name(path)))
    }

    /// As [`Session::open`], from the text of a saved game.
    pub fn read(record: &str) -> Result<Self> {
        Ok(Self::from_record(Record::read(record)?)?.with_lineup(Default::default()))
    }

    pub(crate) fn from_record(record: Record) -> Result<Self> {
        let mut session = Self::start(Row::named(&record.game)?, &record.options)?;
        session.replay(&record.moves, |_| Ok(()))?;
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
            (own.key, own.rejected) = (pending.key.clone(), pending.rejected);
        }
        let Record { game, options, moves, measurements, pending, .. } = session.record;
        // A record written by hand may leave out how its outcomes were decided.
        let measurements =
            if record.measurements.is_empty() { measurements } else { record.measurements };
        session.record = Record { game, options, moves, measurements, pending, ..record };
        Ok(session)
    }

    /// Starts the game that some move text describes. The given `options` overrule its tags.
    pub(crate) fn from_tags(
        row: &'static Row,
        mut options: Options,
        source: &str,
        found: &MoveText,
    ) -> Result<Self> {
        for (offset, name, value) in &found.tags {
            let option = (row.option_for_tag)(name, value)
                .map_err(|cause| Error::Input(Place::of(source, *offset).point(&cause)))?;
            if let Some((name, value)) = option.filter(|(name, _)| options.get(name).is_none()) {
                options.set(name, value);
            }
        }
        Self::start(row, &options)
    }

    pub(crate) fn play_move_text(
        &mut self,
        source: &str,
        found: &MoveText,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result {
        let is_closed =
            found.moves.last().is_some_and(|(_, word)| self.row.results.contains(&word.as_str()));
        found.moves[..found.moves.len() - usize::from(is_closed)].iter().try_for_each(
            |(offset, text)| match self.play_observed(text, observe) {
                Err(Error::Input(cause)) => refuse(Place::of(source, *offset).point(&cause)),
                other => other,
            },
        )
    }

    /// The text of the saved game.
    pub fn record(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&self.record).map_err(std::io::Error::from)? + "\n")
    }

    /// Saves the game. The file is replaced in one step, so it is never half-written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        files::write_atomically(path.as_ref(), &self.record()?)
    }

    /// Saves the game now, after every move and before every wait, so that no paid job is lost.
    pub fn keep_saving(&mut self, path: impl AsRef<Path>) -> Result {
        self.save(&path)?;
        self.autosave = Some(std::path::absolute(path)?);
        Ok(())
    }

    pub(crate) fn save_if_asked(&self) -> Result {
        self.autosave.as_ref().map_or(Ok(()), |path| self.save(path))
    }
}
