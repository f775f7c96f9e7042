//! Games that are not built in: those of the program that runs this command line, and files of Python.

use std::{path::Path, sync::Mutex};

use ketboard_games::GameType;
use ketboard_support::{sync::locked, text::quote};
use ketboard_workflows::{Result, refuse};

/// Makes a game of the rules in a file of Python.
pub type Loader = fn(&Path) -> Result<&'static GameType>;

struct OwnGames {
    linked: Vec<&'static GameType>,
    loader: Option<Loader>,
    /// The file that was last loaded, as the user named it.
    file: Option<String>,
}

static OWN: Mutex<OwnGames> = Mutex::new(OwnGames { linked: Vec::new(), loader: None, file: None });

pub fn offer(linked: &[&'static GameType], loader: Option<Loader>) {
    *locked(&OWN) = OwnGames { linked: linked.to_vec(), loader, file: None };
}

/// Those that the program has brought.
pub fn linked() -> Vec<&'static GameType> {
    locked(&OWN).linked.clone()
}

fn is_file(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("py"))
}

/// Whether a word names a game, and so is no move, agent or backend.
pub fn is_game(word: &str) -> bool {
    is_file(word) && !word.starts_with("cmd:") || GameType::among(word, &linked()).is_ok()
}

/// The game that the user has named. Only a word of the command line may name a file, since that is run.
pub fn named(word: &str) -> Result<&'static GameType> {
    if !is_file(word) {
        return GameType::among(word, &linked()).or_else(refuse);
    }
    let Some(load) = locked(&OWN).loader else {
        return refuse(format!(
            "{} is Python, which only the `ketboard` command of the Python package can run",
            quote(word)
        ));
    };
    let game = load(Path::new(word))?;
    locked(&OWN).file = Some(word.to_owned());
    Ok(game)
}

/// The linked games, after those that some words name.
pub fn with_named<'a>(
    words: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<&'static GameType>> {
    let mut games: Vec<&GameType> = Vec::new();
    for word in words {
        let game = named(word)?;
        if !is_file(word) {
            continue;
        }
        if games.iter().any(|other| other.about.name.eq_ignore_ascii_case(game.about.name)) {
            return refuse(format!("two games are named `{}`", game.about.name));
        }
        games.push(game);
    }
    games.extend(linked());
    Ok(games)
}

/// The file that the present game's rules are in, if they are in one.
pub fn file() -> Option<String> {
    locked(&OWN).file.clone()
}
