//! Words each remedy as the flag or command that applies it.

use ketboard_backends::Overrun;
use ketboard_support::files;
use ketboard_workflows::{Error, Remedy};

use super::{output::shell_word, own_games};

/// `max_cost` as `--max-cost`.
pub fn flag(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

/// The error, with any remedy in the command line's words.
pub fn worded(error: Error) -> Error {
    error.worded(words)
}

pub fn words(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Resume => "`play` finishes it".into(),
        Remedy::CompactMode => "`--mode compact` gives the same odds on fewer qubits".into(),
        Remedy::UseMode(mode) => format!("add `--mode {mode}`"),
        Remedy::OneCircuitAtATime => "take one at a time with --part".into(),
        Remedy::Fallback => "--fallback names a backend to measure on instead".into(),
        Remedy::RaiseLimits(overruns) => Overrun::describe(overruns, flag),
        Remedy::NameTheGame => {
            "to read it as move text, name the game too, as in `checkers --file` or `eigen-chess --file`"
                .into()
        }
        Remedy::NameTheRules => {
            "name the file with its rules too, as in `play rules.py --file game.json` or `review game.json --game rules.py`".into()
        }
        Remedy::NameAgain(setting) => format!("name it again with {}", flag(setting)),
        Remedy::Setting { name, rule } => format!("{} {rule}", flag(name)),
        Remedy::ContinueGame(path) => {
            let name = shell_word(&files::name(path));
            let rules = own_games::file().map(|file| shell_word(&file) + " ").unwrap_or_default();
            format!("go on with `ketboard play {rules}--file {name}`, or save to another file")
        }
        Remedy::FindJournal => {
            "set KETBOARD_HOME to the data folder that it was played with, or give `--backend sim`, or remove `run` from the saved game to buy a new job"
                .into()
        }
        Remedy::RetryOrDropBackend => {
            "the report is partial; run the same command again, with or without what failed, and no other paid job is bought again"
                .into()
        }
        Remedy::CallAgain(None) => "to go on, run the same command again".into(),
        Remedy::CallAgain(Some(path)) => {
            format!("to go on, run the same command again with --save {}", shell_word(&files::name(path)))
        }
        other => other.to_string(),
    }
}
