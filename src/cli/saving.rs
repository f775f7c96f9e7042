//! Where a game is saved, and how to take it up again.

use std::path::{Path, PathBuf};

use ketboard_backends::journal::{self, Journal, Stage};

use super::{
    output::{keep_aside, note, shell_word},
    waiting,
};
use crate::{
    error::{Result, refuse},
    files,
    record::Record,
    session::Session,
};

/// Sees that saving to `target` loses nothing. The game's `own` record may be replaced, another
/// game's is first copied aside, and any other file is refused.
pub fn make_room(target: &Path, own: Option<&Path>) -> Result {
    let is_own = own.is_some_and(|own| own.canonicalize().ok() == target.canonicalize().ok());
    if is_own || !target.is_file() {
        return Ok(());
    }
    if !files::read_text(target).is_ok_and(|text| text.is_empty() || Record::is_meant_by(&text)) {
        let name = files::name(target);
        return refuse(format!(
            "{name} holds move text or something else that is not a saved game; name another file to save to"
        ));
    }
    // Saving over it would strand the job, and the same move would then be paid for again.
    let pending = files::read_text(target).ok().and_then(|text| Record::read(&text).ok()?.pending);
    if let Some(pending) = pending
        && let Some(journal) = Journal::existing()?
        && journal
            .entries_of(&pending.key)?
            .iter()
            .any(|entry| !matches!(entry.state.stage, Stage::Ready | Stage::Ended))
    {
        let name = shell_word(&files::name(target));
        return refuse(format!(
            "the game in {name} has a paid job under way; go on with `ketboard play --file {name}`, or save to another file"
        ));
    }
    keep_aside(target)
}

/// A new file in one of the data folder's own folders, for what the user did not ask to save.
pub fn new_file(folder: &str, game: &str) -> Result<PathBuf> {
    let folder = journal::home()?.join(folder);
    std::fs::create_dir_all(&folder)?;
    Ok(folder.join(format!("{game}-{:.8}.json", crate::seed::job_key())))
}

/// A file for a game that may cost money.
pub fn default_file(session: &Session) -> Result<PathBuf> {
    let path = new_file("games", session.about().name)?;
    note(format!("This game is saved to {}.", files::name(&path)));
    Ok(path)
}

/// Sees that Ctrl-C says how to go on with a game that is being saved.
pub fn prepare_for_interruption(session: &Session) {
    if session.autosave.is_none() {
        return waiting::on_interrupt(|| {
            crate::agents::stop_bots();
            std::process::exit(1);
        });
    }
    let command = format!("ketboard play {}", resuming_arguments(session));
    let leave = format!("To leave the queue: {command} --backend sim");
    let run = session.record.run.as_deref().unwrap_or_default();
    waiting::if_stopped(run, format!("To go on: {command}"), Some(leave));
}

pub fn resuming_arguments(session: &Session) -> String {
    let record = &session.record;
    let mut words = vec![record.game.clone()];
    let named = [
        ("--white", &record.agents.white),
        ("--black", &record.agents.black),
        ("--backend", &record.backend),
    ];
    let named = named.into_iter().filter_map(|(flag, name)| Some([flag.to_owned(), name.clone()?]));
    if let Some(path) = &session.autosave {
        words = vec!["--file".to_owned(), files::name(path)];
        // What runs a command or a package is not taken from a record.
        let is_code = |name: &String| {
            name.contains("cmd:") || name.starts_with("qiskit:") && name.contains('/')
        };
        words.extend(named.filter(|[_, name]| is_code(name)).flatten());
    } else {
        words.extend(
            record
                .options
                .iter()
                .flat_map(|(name, value)| ["-o".to_owned(), format!("{name}={value}")]),
        );
        words.extend(
            record
                .moves
                .iter()
                .cloned()
                .chain(record.pending.as_ref().map(|pending| pending.text_so_far())),
        );
        words.extend(named.flatten());
        if record.mode != Default::default() {
            words.extend(["--mode".to_owned(), record.mode.to_string()]);
        }
        if let Some(qubits) = &record.qubits {
            let list = Vec::from_iter(qubits.iter().map(usize::to_string)).join(",");
            words.extend(["--qubits".to_owned(), list]);
        }
    }
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}
