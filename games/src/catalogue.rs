//! The one list of games.

use ketboard_support::text::{quote, suggestion};

use crate::{
    About, AnyGame, Checkers, CloudChess, EigenChess, Game, HiddenChess, Options, PairedChess,
    SplitChess, State,
};

/// Every game, in the order that lists show them.
pub static GAMES: &[GameType] = &[
    GameType::of::<Checkers>(),
    GameType::of::<SplitChess>(),
    GameType::of::<PairedChess>(),
    GameType::of::<EigenChess>(),
    GameType::of::<CloudChess>(),
    GameType::of::<HiddenChess>(),
];

type TagReader = fn(&str, &str) -> Result<Option<(&'static str, String)>, String>;

/// One of the games, before any is started.
pub struct GameType {
    /// Its name, notation and options.
    pub about: About,
    /// See [`State::EVENTS`].
    pub events: &'static [&'static str],
    /// See [`Game::RESULTS`].
    pub results: &'static [&'static str],
    /// See [`Game::option_for_tag`].
    pub option_for_tag: TagReader,
    start: fn(&Options) -> Result<Box<dyn AnyGame>, String>,
}

impl GameType {
    /// The entry for a game.
    pub const fn of<G: Game>() -> Self {
        Self {
            about: G::ABOUT,
            events: G::State::EVENTS,
            results: G::RESULTS,
            option_for_tag: G::option_for_tag,
            start: |options| Ok(Box::new(G::new(options)?)),
        }
    }

    /// The game of [`GAMES`] with this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        GAMES.iter().find(|game| game.about.name.eq_ignore_ascii_case(name.trim())).ok_or_else(
            || {
                let names: Vec<&str> = GAMES.iter().map(|game| game.about.name).collect();
                format!(
                    "there is no game `{}` (there are: {}){}",
                    quote(name),
                    names.join(", "),
                    suggestion(name, names.iter().copied())
                )
            },
        )
    }

    /// A new game, or what is wrong with the options.
    pub fn start(&self, options: &Options) -> Result<Box<dyn AnyGame>, String> {
        options.check_names(self.about.name, self.about.options)?;
        (self.start)(options)
    }
}
