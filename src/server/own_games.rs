//! The games that the server offers beside the built-in ones. The page can never name another.

use std::sync::OnceLock;

use ketboard_games::GameType;

static OFFERED: OnceLock<Vec<&'static GameType>> = OnceLock::new();

pub fn offer(games: Vec<&'static GameType>) {
    OFFERED.get_or_init(|| games);
}

pub fn offered() -> &'static [&'static GameType] {
    OFFERED.get().map_or(&[], Vec::as_slice)
}
