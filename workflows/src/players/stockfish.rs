//! Stockfish, or any other chess engine, over UCI. It is told one position at a time, with no history.

use std::{env, path::Path, time::Duration};

use ketboard_games::ChessSetup;
use ketboard_support::text::quote;

use super::process::{Errors, Process};
use crate::error::{Error, Result, refuse};

const SETTING: &str = "KETBOARD_STOCKFISH";
/// A depth, and not a time, so that at full strength a seed repeats a game.
const SEARCH: &str = "go depth 10";

pub struct Stockfish {
    words: Vec<String>,
    level: u8,
    time: Duration,
    /// One that has failed is stopped, and started again for its next move.
    process: Option<Process>,
}

/// The command that the setting names, or else the `stockfish` that is installed.
fn command() -> Option<Vec<String>> {
    if let Some(command) = env::var(SETTING).ok().filter(|command| !command.trim().is_empty()) {
        let words = shlex::split(&command).filter(|_| !Path::new(&command).is_file());
        return (!command.trim().eq_ignore_ascii_case("none"))
            .then(|| words.unwrap_or(vec![command]));
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let folders =
        env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(["/usr/games".into()]);
    let mut files =
        folders.map(|folder| folder.join(format!("stockfish{}", env::consts::EXE_SUFFIX)));
    Some(vec![files.find(|file| file.is_file())?.to_str()?.to_owned()])
}

/// Whether there is a chess engine for the agent `stockfish`.
pub fn is_stockfish_installed() -> bool {
    command().is_some()
}

impl Stockfish {
    pub fn start(level: u8, time: Duration) -> Result<Self> {
        let Some(words) = command() else {
            return refuse(format!(
                "Stockfish is not installed; install it, or set {SETTING} to any UCI engine"
            ));
        };
        // What it logs could give a hidden board away.
        let process = Process::start(&words, &Errors::Discard).map_err(|error| {
            Error::Input(format!(
                "cannot start the chess engine `{}`: {error}",
                quote(&words.join(" "))
            ))
        })?;
        Ok(Self { words, level, time, process: Some(process) })
    }

    /// Its move, which is one of the `legal` ones, or else why it has none. That reason quotes
    /// nothing, because the position may be a secret.
    pub fn choose(&mut self, setup: &ChessSetup, legal: &[String]) -> Result<String, String> {
        if !setup.is_sound() {
            return Err("the position is not one of chess".into());
        }
        let process =
            self.process.take().map_or_else(|| Process::start(&self.words, &Errors::Discard), Ok);
        let process = process.map_err(|error| format!("it could not be started again: {error}"))?;
        process.ask("uci", self.time, |line| line == "uciok")?;
        let level = self.level;
        let shuffled = setup.position.shuffled;
        let options = format!(
            "setoption name Skill Level value {level}\nsetoption name UCI_Chess960 value {shuffled}"
        );
        process
            .ask(&format!("{options}\nucinewgame\nisready"), self.time, |line| line == "readyok")?;
        let think = format!(
            "position fen {setup}\n{SEARCH} movetime {}",
            (self.time / 2).as_millis().clamp(1, 60_000)
        );
        let answer = process.ask(&think, self.time, |line| line.starts_with("bestmove"))?;
        let named = answer.split_whitespace().nth(1).unwrap_or_default();
        let chosen = legal
            .iter()
            .find(|legal| legal.eq_ignore_ascii_case(named))
            .ok_or("its answer was not a legal move")?;
        self.process = Some(process);
        Ok(chosen.clone())
    }
}
