//! Opens a position: a saved game or move text, and then any more moves.

use std::path::Path;

use ketboard_backends::{Terms, User};
use ketboard_games::{GameType, Options};
use ketboard_support::{
    files,
    text::{BAD_BYTE, NOT_UTF8, Place, quote},
};

use crate::{
    backends::BackendChain,
    error::{Error, Remedy, Result, refuse},
    record::{
        Record,
        move_text::{self, MoveText},
        picking::pick,
    },
    request::{Measuring, Position},
    seed::Seed,
    session::{Decision, Event, Session, game_among},
    spending::{Delivery, ResumeKey, SpendingScope},
};

/// What a game's file holds. Nothing in it has been played yet, so its size can be checked first.
pub struct GameFile(Contents);

enum Contents {
    Record(Box<Record>, Vec<&'static GameType>),
    Moves { game: &'static GameType, options: Options, moves: WrittenMoves },
}

/// Moves, with the text that they were found in, so that an error can point at its place.
struct WrittenMoves {
    source: String,
    found: MoveText,
}

/// A session, and the moves that are still to be played in it.
pub struct Opened {
    pub(crate) session: Session,
    /// Whether it came from a saved game, and not from move text.
    pub(crate) is_record: bool,
    /// Each with the name of where it is from, if that needs saying.
    unplayed: Vec<(Option<String>, WrittenMoves)>,
}

impl WrittenMoves {
    fn read(source: String, game: &GameType, number: Option<usize>) -> Result<Self> {
        let games =
            if game.is_own { vec![move_text::lines(&source)] } else { move_text::read(&source) };
        Ok(Self { found: pick(&source, games, number)?, source })
    }

    /// The options that its tags stand for. The `given` ones overrule them.
    fn options(&self, game: &GameType, mut given: Options) -> Result<Options> {
        for (offset, name, value) in &self.found.tags {
            let at_tag = |cause: &str| Error::Input(Place::of(&self.source, *offset).point(cause));
            let option = (game.option_for_tag)(name, value).map_err(|cause| at_tag(&cause))?;
            if option.is_some() && value.contains(BAD_BYTE) {
                return Err(at_tag(NOT_UTF8));
            }
            if let Some((name, value)) = option
                && given.get(name).is_none()
            {
                given.set(name, value);
            }
        }
        Ok(given)
    }

    /// Whoever wrote a game `from_the_start` saw all of the board, so its moves may lean on that.
    fn play(
        &self,
        session: &mut Session,
        from_the_start: bool,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result {
        let results = session.game_type().results;
        let moves = match self.found.moves.split_last() {
            Some(((_, last), earlier)) if results.contains(&last.as_str()) => earlier,
            _ => &self.found.moves,
        };
        for (offset, text) in moves {
            let spelled_out = from_the_start.then(|| session.game().spell_out(text)).flatten();
            let text = spelled_out.as_ref().unwrap_or(text);
            // In a game of one's own, a line is several moves unless it is one.
            let bare = text.split('@').next().unwrap_or_default();
            let is_several =
                session.own_game().is_some() && session.game().read_move(bare).is_err();
            let mut words =
                text.split(|c: char| is_several && c.is_whitespace()).filter(|own| !own.is_empty());
            match words.try_for_each(|word| session.play_observed(word, observe)) {
                Err(error) if error.is_input() => {
                    let place = Place::of(&self.source, *offset);
                    return Err(error.with_message(&|cause| place.point(&cause)));
                }
                played => played?,
            }
        }
        Ok(())
    }
}

impl GameFile {
    /// Reads a saved game, or else move text of the named `game` with these options. `pick` is the
    /// number of the game to take, if the text holds several.
    pub fn read(
        text: &str,
        pick: Option<usize>,
        game: Option<&str>,
        options: &Options,
        own: &[&'static GameType],
    ) -> Result<Self> {
        if Record::is_meant_by(text) || game.is_none() && text.trim_start().starts_with('{') {
            if pick.is_some_and(|number| number != 1) {
                return Err(Error::of_setting("it is one saved game", "pick", "can only be 1"));
            }
            return Ok(Self(Contents::Record(Box::new(Record::read(text)?), own.to_vec())));
        }
        let Some(game) = game else {
            let cause = Error::Input("it is not a saved game".into());
            return Err(cause.with_remedy(Remedy::NameTheGame));
        };
        let game = game_among(game, own)?;
        let moves = WrittenMoves::read(text.to_owned(), game, pick)?;
        Ok(Self(Contents::Moves { game, options: moves.options(game, options.clone())?, moves }))
    }

    /// The options that it sets, and how many moves it has.
    pub fn size(&self) -> (&Options, usize) {
        match &self.0 {
            Contents::Record(record, _) => (&record.options, record.moves.len()),
            Contents::Moves { options, moves, .. } => (options, moves.found.moves.len()),
        }
    }

    /// Replays a saved game, or starts the game that move text is of.
    pub fn open(self) -> Result<Opened> {
        Ok(match self.0 {
            Contents::Record(record, own) => {
                let session = Session::from_record(*record, &own)?;
                Opened { session, is_record: true, unplayed: Vec::new() }
            }
            Contents::Moves { game, options, moves } => {
                let session = Session::start(game, &options)?;
                Opened { session, is_record: false, unplayed: vec![(None, moves)] }
            }
        })
    }
}

impl Position {
    /// That of a game, by its complete moves.
    pub fn of(session: &Session) -> Self {
        let Record { game, options, moves, .. } = session.as_record();
        let options = options.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let own_games = Vec::from_iter(session.own_game());
        Self {
            game: Some(game.clone()),
            options,
            moves: moves.clone(),
            own_games,
            ..Self::default()
        }
    }
}

/// Opens a position, but measures nothing yet.
pub fn open(position: &Position, measuring: &Measuring) -> Result<Opened> {
    let game =
        position.game.as_deref().map(|name| game_among(name, &position.own_games)).transpose()?;
    let options: Options = position.options.iter().cloned().collect();
    let mut opened = match (&position.file, game) {
        (Some(path), _) => open_file(path, position.pick, game, &options, &position.own_games)?,
        (None, Some(game)) => {
            let session = Session::start(game, &options)?;
            Opened { session, is_record: false, unplayed: Vec::new() }
        }
        (None, None) => {
            let cause = "name a game, as in `checkers`";
            return Err(Error::of_setting(cause, "file", "names a saved one"));
        }
    };
    let game = opened.session.game_type();
    let typed =
        WrittenMoves::read(position.moves.join(if game.is_own { "\n" } else { " " }), game, None);
    let typed = typed.map_err(|error| error.within("the moves"))?;
    opened.unplayed.push((Some("the moves".to_owned()), typed));

    opened.session = opened.session.with_seed(Seed::or_fresh(measuring.seed).0);
    if let Some(mode) = measuring.mode {
        opened.session = opened.session.with_mode(mode);
    }
    if let Some(tolerance) = measuring.tolerance {
        opened.session = opened.session.with_tolerance(tolerance);
    }
    if let Some(qubits) = &measuring.qubits {
        opened.session = opened.session.with_qubits(qubits.clone());
    }
    Ok(opened)
}

fn open_file(
    path: &Path,
    pick: Option<usize>,
    game: Option<&GameType>,
    options: &Options,
    own: &[&'static GameType],
) -> Result<Opened> {
    let name = files::name(path);
    let text = files::read_text(path)?;
    if text.trim().is_empty() {
        return refuse(format!("{name} is empty"));
    }
    // A wrong option is not the file's fault.
    if let Some(game) = game
        && !Record::is_meant_by(&text)
    {
        game.start(options).map_err(Error::Input)?;
    }
    let in_file = |error: Error| error.within(&name);
    let file = GameFile::read(&text, pick, game.map(|game| game.about.name), options, own);
    let mut opened = file.and_then(GameFile::open).map_err(in_file)?;
    if opened.is_record {
        check_agreement(&opened.session, game, options).map_err(in_file)?;
    }
    for (origin, _) in &mut opened.unplayed {
        *origin = Some(name.clone());
    }
    Ok(opened)
}

/// A game and options given beside a record must be the record's own.
fn check_agreement(session: &Session, game: Option<&GameType>, given: &Options) -> Result {
    let about = session.about();
    if let Some(other) = game.filter(|game| game.about.name != about.name) {
        return refuse(format!("this is a game of {}, not {}", about.name, other.about.name));
    }
    given.check_names(about.name, about.options).map_err(Error::Input)?;
    let saved = &session.as_record().options;
    for (name, value) in given.iter() {
        let changed = session.game_type().start(&saved.clone().and(name, Some(value)));
        if !changed.is_ok_and(|game| game.options() == *saved) {
            return refuse(format!(
                "a saved game keeps its options, so `{name}` cannot become `{}`",
                quote(value)
            ));
        }
    }
    Ok(())
}

impl Opened {
    /// Makes the outcomes that are measured repeat themselves.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { session: self.session.with_seed(seed), ..self }
    }

    /// Plays the moves, and measures any outcome that they lack.
    pub(crate) fn play_moves(&mut self, observe: &mut dyn FnMut(Event) -> Result) -> Result {
        for (origin, moves) in std::mem::take(&mut self.unplayed) {
            moves.play(&mut self.session, !self.is_record, observe).map_err(
                |error| match origin {
                    Some(origin) => error.within(origin),
                    None => error,
                },
            )?;
        }
        Ok(())
    }

    /// The session after all the moves. The user hears only of waits.
    pub fn finish(mut self, user: &dyn User) -> Result<Session> {
        self.play_moves(&mut |event| {
            match event {
                Event::Waiting(status, elapsed) => user.show_status(status, elapsed),
                Event::FellBack(reason) => user.tell(reason),
                Event::Decided(_) | Event::Played(..) | Event::Told(_) => {}
            }
            Ok(())
        })?;
        Ok(self.session)
    }

    /// The same, for moves that must all give their outcomes.
    pub fn finish_as_written(mut self) -> Result<Session> {
        self.play_moves(&mut |event| {
            let Event::Decided(Decision { text, question, readout, .. }) = event else { return Ok(()) };
            let ways = readout.outcomes.iter().take(2).map(|own| format!("{text}@{}", own.name));
            refuse(format!(
                "this move measures, and its outcome is missing. {question} Write the answer after it, as in {}",
                Vec::from_iter(ways).join(" or ")
            ))
        })?;
        Ok(self.session)
    }
}

/// Opens a position and plays its moves. The outcomes that they lack are measured on the
/// `backends`, or without any on `sim`. If it is cut short, the same call takes up the same jobs.
pub fn reach(
    position: &Position,
    measuring: &Measuring,
    backends: Option<BackendChain>,
    terms: &Terms,
) -> Result<Delivery<Session>> {
    let opened = open(position, measuring)?;
    let Some(backends) = backends else {
        let scope = SpendingScope::unjournalled(opened.session.present_seed());
        return Ok(scope.deliver(opened.finish(&*terms.user)?));
    };
    let key = ResumeKey::Position { position, backend: &backends.asked_name, measuring };
    let scope = SpendingScope::begin(&key, backends.may_pay(), terms)?;
    let mut opened = opened.with_seed(scope.seed.0);
    opened.session.set_backends(backends.waiting_at_most(terms.max_wait));
    opened.session.set_scope(scope.id.clone());
    match opened.finish(&*terms.user) {
        Ok(session) => Ok(scope.deliver(session)),
        // The same call must not be given the same invalid shots again.
        Err(error @ Error::NoValidShot(_)) => {
            scope.finish()?;
            Err(error)
        }
        Err(error) => Err(error),
    }
}
