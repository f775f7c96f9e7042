//! The one list of games.

use ketboard_support::text::{plain, quote, suggestion};

use crate::{
    About, AnyGame, BuiltIn, Checkers, CloudChess, EigenChess, HiddenChess, Options, PairedChess,
    Rules, SplitChess, State, WorldError,
    own::{self, OwnGame},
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
type Start = dyn Fn(&Options) -> Result<Box<dyn AnyGame>, String> + Sync;

const LONGEST_NAME: usize = 60;

/// A game, before any is started: one of ours, or one that [`Rules`] make.
pub struct GameType {
    /// Its name, notation and options.
    pub about: About,
    /// See [`State::EVENTS`].
    pub events: &'static [&'static str],
    /// See [`BuiltIn::RESULTS`].
    pub results: &'static [&'static str],
    /// See [`BuiltIn::option_for_tag`].
    pub option_for_tag: TagReader,
    /// Whether it is someone's own.
    pub is_own: bool,
    start: &'static Start,
}

fn start<G: BuiltIn>(options: &Options) -> Result<Box<dyn AnyGame>, String> {
    Ok(Box::new(G::new(options)?))
}

impl GameType {
    /// The entry for a game.
    pub const fn of<G: BuiltIn>() -> Self {
        Self {
            about: G::ABOUT,
            events: G::State::EVENTS,
            results: G::RESULTS,
            option_for_tag: G::option_for_tag,
            is_own: false,
            start: &start::<G>,
        }
    }

    /// The game that some rules make. It lasts as long as the program, so make it once.
    pub fn of_rules<R: Rules>(rules: R) -> Result<&'static Self, WorldError> {
        let name = rules.name();
        if name.is_empty() || name.len() > LONGEST_NAME || plain(&name).trim() != name {
            let rule = format!("one line of 1 to {LONGEST_NAME} bytes, with no space at its ends");
            return Err(format!("a game's name is {rule}, not `{}`", quote(&name)).into());
        }
        if Self::named(&name).is_ok() {
            return Err(format!("`{name}` is the name of a built-in game; choose another").into());
        }
        let summary = plain(&rules.summary());
        let first = OwnGame::start(rules)?;
        let start = move |_: &Options| Ok(Box::new(first.clone()) as Box<dyn AnyGame>);
        Ok(Box::leak(Box::new(Self {
            about: About {
                name: name.leak(),
                summary: summary.leak(),
                notation: &[],
                options: &[],
            },
            events: own::EVENTS,
            results: &[],
            option_for_tag: |_, _| Ok(None),
            is_own: true,
            start: Box::leak(Box::new(start)),
        })))
    }

    /// The game of [`GAMES`] with this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        Self::among(name, &[])
    }

    /// The same, or one of some games of one's `own`.
    pub fn among(name: &str, own: &[&'static Self]) -> Result<&'static Self, String> {
        let all = || GAMES.iter().chain(own.iter().copied());
        all().find(|game| game.about.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names = Vec::from_iter(all().map(|game| game.about.name));
            format!(
                "there is no game `{}` (there are: {}){}",
                quote(name),
                names.join(", "),
                suggestion(name, names.iter().copied())
            )
        })
    }

    /// A new game, or what is wrong with the options.
    pub fn start(&self, options: &Options) -> Result<Box<dyn AnyGame>, String> {
        options.check_names(self.about.name, self.about.options)?;
        (self.start)(options)
    }
}

impl std::fmt::Debug for GameType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about.name)
    }
}
