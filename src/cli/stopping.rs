//! What Ctrl-C and the other `signals` do, and what a person is told when a command stops early.

use std::{
    path::Path,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use ketboard_support::{files, interrupt, sync::locked};
use ketboard_workflows::{
    play::{Backup, Match},
    players::stop_bots,
    record::Record,
    spending,
};

use super::{
    output::{complain, note, shell_word},
    own_games, signals,
};

static ADVICE: Mutex<Option<Advice>> = Mutex::new(None);

struct Advice {
    run: String,
    resume: String,
    leave: Option<String>,
}

/// Has Ctrl-C end the process after some `last_words`, with no job half sent and no bot left running.
pub fn exit_on_signal(last_words: impl Fn() + Send + 'static) {
    signals::on_signal(move || {
        spending::finish_sending();
        stop_bots();
        last_words();
        signals::exit();
    });
}

/// Does some work that Ctrl-C asks to stop, so that it can save what it has.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    signals::on_signal(|| INTERRUPTED.store(true, Relaxed));
    interrupt::watching(|| INTERRUPTED.load(Relaxed), work).0
}

/// Sets what to say if a run stops early: how to `resume` it, and how to `leave` a queue.
pub fn if_stopped(run: &str, resume: String, leave: Option<String>) {
    *locked(&ADVICE) = Some(Advice { run: run.to_owned(), resume, leave });
    // All is on disk before any wait, so there is nothing to save here.
    exit_on_signal(|| {
        note("\nStopped. Nothing is lost.");
        advise(true);
    });
}

/// Says how to go on with the jobs that are still open, or to cancel them. Returns whether
/// there was advice to give.
pub fn advise(even_without_jobs: bool) -> bool {
    let Some(Advice { run, resume, leave }) = locked(&ADVICE).take() else { return false };
    let open = spending::open_jobs(&run).unwrap_or_default();
    if even_without_jobs || !open.is_empty() {
        note(resume);
    }
    if !open.is_empty() {
        if let Some(leave) = leave {
            note(leave);
        }
        let names: Vec<String> = open.iter().map(|name| shell_word(name)).collect();
        note(format!("To cancel: ketboard jobs cancel {}", names.join(" ")));
    }
    true
}

/// Sees that Ctrl-C leaves a game in a file, and says how to go on with it.
pub fn watch_game(game: &mut Match) {
    let record = game.session().as_record();
    let Some(path) = game.session().save_path() else {
        let backup = game.backup();
        return exit_on_signal(move || save_backup(&backup));
    };
    let command = resuming_command(record, Some(path));
    let leave = format!("To leave the queue: {command} --backend sim");
    let run = record.run.as_deref().unwrap_or_default();
    if_stopped(run, format!("To go on: {command}"), Some(leave));
}

fn save_backup(backup: &Backup) {
    match backup.save() {
        Ok(Some((record, path))) => {
            note("\nStopped. Nothing is lost.");
            note(format!("To go on: {}", resuming_command(&record, Some(&path))));
        }
        Ok(None) => {}
        Err(error) => complain(error),
    }
}

/// The command that goes on with a game: from its file, or else from its moves.
pub fn resuming_command(record: &Record, file: Option<&Path>) -> String {
    let mut words = Vec::new();
    let mut settings: Vec<(&str, String)> = Vec::new();
    if let Some(path) = file {
        words.extend(own_games::file());
        words.extend(["--file".to_owned(), files::name(path)]);
        settings.extend(record.code_to_name_again());
    } else {
        words.push(own_games::file().unwrap_or(record.game.clone()));
        for (name, value) in record.options.iter() {
            words.extend(["-o".to_owned(), format!("{name}={value}")]);
        }
        words.extend_from_slice(&record.moves);
        words.extend(record.pending.as_ref().map(|pending| pending.text_so_far()));
        settings.extend(record.names());
        if record.mode != Default::default() {
            settings.push(("mode", record.mode.to_string()));
        }
        if let Some(tolerance) = record.tolerance {
            settings.push(("tolerance", tolerance.to_string()));
        }
        if let Some(shots) = record.evidence.shots {
            settings.push(("shots", shots.to_string()));
        }
        if record.evidence.verify {
            words.push("--verify".to_owned());
        }
        if let Some(qubits) = &record.qubits {
            let list: Vec<String> = qubits.iter().map(usize::to_string).collect();
            settings.push(("qubits", list.join(",")));
        }
    }
    for (setting, value) in settings {
        words.extend([format!("--{setting}"), value]);
    }
    let quoted: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
    format!("ketboard play {}", quoted.join(" "))
}
