//! Applies move text to a game. Text that is refused changes nothing.

use ketboard_backends::BackendKind;
use ketboard_games::{AnyGame, Side, Status, Turn, faults};
use ketboard_support::text::quote;

use super::{Event, Session, stories::Story, unobserved};
use crate::{
    error::{Error, Remedy, Result, refuse},
    record::{Concession, Measured, Pending},
    seed::{digest, job_key},
};

/// The outcomes that a refusal lists.
const MOST_NAMED: usize = 30;
const OTHER_RULES: &str =
    "the game was played by other rules of the same name, or these are not deterministic";

/// How far text takes a game by itself.
struct Reading {
    /// The game after each move that is complete.
    games: Vec<Box<dyn AnyGame>>,
    moves: Vec<String>,
    checksums: Vec<String>,
    /// Each given outcome, after the count of complete moves before it.
    outcomes: Vec<(usize, String)>,
    /// The move that ran out of outcomes, and the game in the middle of it.
    waiting: Option<(Pending, Box<dyn AnyGame>)>,
    /// The rest of a chain, to follow that move.
    rest: Vec<String>,
}

/// That of what the last move did, in a game of one's own.
pub(super) fn checksum(game: &dyn AnyGame) -> Option<String> {
    game.account().map(|account| format!("{:.8}", digest(&account)))
}

/// The place of the outcome that typed text names, perhaps in other letter case or with a comment.
fn outcome_among(names: &[String], typed: &str, game: &dyn AnyGame) -> Option<usize> {
    names.iter().position(|known| known == typed).or_else(|| {
        let name = game.outcome_name(typed.trim_end_matches(['!', '?', '.', '+', '#']));
        names.iter().position(|known| known.eq_ignore_ascii_case(&name))
    })
}

fn read(game: &dyn AnyGame, text: &str) -> Result<Reading, String> {
    let mut parts = text.trim().split('@');
    let written = parts.next().unwrap_or_default().trim();
    let mut chain = game.read_move(written)?.into_iter();
    let implied = game.implied_outcome(written)?;
    let mut given = implied.as_deref().into_iter().chain(parts.map(str::trim));
    let mut reading = Reading {
        games: Vec::new(),
        moves: Vec::new(),
        checksums: Vec::new(),
        outcomes: Vec::new(),
        waiting: None,
        rest: Vec::new(),
    };
    while let Some(text) = chain.next() {
        let mut after = reading.games.last().map_or(game, |last| &**last).copy();
        let is_first = reading.moves.is_empty();
        after.play(&text).map_err(|rule| {
            if is_first { rule } else { format!("{text} cannot follow: {rule}") }
        })?;
        let mut current = Pending { text, outcomes: Vec::new(), key: String::new(), rejected: 0 };
        while let Some(measurement) = after.measurements().into_iter().next() {
            let Some(typed) = given.next() else {
                reading.waiting = Some((Pending { key: job_key(), ..current }, after));
                reading.rest = chain.collect();
                return Ok(reading);
            };
            let names: Vec<String> =
                measurement.outcomes.into_iter().map(|outcome| outcome.name).collect();
            let Some(outcome) = outcome_among(&names, typed, &*after) else {
                return Err(format!(
                    "the outcome @{} is impossible; this measurement can give @{}{}",
                    quote(typed),
                    names[..names.len().min(MOST_NAMED)].join(" or @"),
                    if names.len() > MOST_NAMED { " or more" } else { "" }
                ));
            };
            faults::watching(|| after.resolve(outcome))?;
            reading.outcomes.push((reading.moves.len(), names[outcome].clone()));
            current.outcomes.push(names[outcome].clone());
        }
        reading.moves.push(current.text_so_far());
        reading.checksums.extend(checksum(&*after));
        reading.games.push(after);
    }
    match given.next() {
        Some(spare) => Err(format!(
            "the outcome @{} is impossible, because no measurement is left to have it",
            quote(spare)
        )),
        None => Ok(reading),
    }
}

pub(super) fn refusal(text: &str) -> impl Fn(String) -> Error {
    move |rule| Error::Input(format!("cannot play {}: {rule}", quote(text.trim())))
}

impl Session {
    /// Plays a move, or a chain of them. Outcomes that the text does not give, as in
    /// `d4xf6@b4`, are measured on the backend.
    pub fn play(&mut self, text: &str) -> Result {
        self.play_observed(text, &mut unobserved).map_err(Error::in_plain_words)
    }

    /// [`Session::play`], telling an observer what happens. Its errors keep their remedies.
    pub fn play_observed(
        &mut self,
        text: &str,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result {
        let side = self.turn();
        let mut queue = vec![text.to_owned()];
        while let Some(text) = queue.pop() {
            let before = self.moves().len();
            queue.extend(self.begin(&text)?.into_iter().rev());
            self.save_if_asked()?;
            for number in before + 1..=self.moves().len() {
                self.announce(number, observe)?;
            }
            self.resume_observed(observe)?;
            // A measurement may end a chain early.
            if self.turn() != side || queue.last().is_some_and(|next| !self.legal().contains(next))
            {
                break;
            }
        }
        Ok(())
    }

    /// Begins one move, saves the game, and leaves any wait for [`Session::resume`]. `sim` measures at
    /// once, so that a turn of many jobs waits for the disk only once.
    pub fn start_move(&mut self, text: &str) -> Result {
        // Only the canonical move is played, so that nobody chooses their own outcome.
        self.begin(&self.one_move(text)?)?;
        let mut measured = Ok(());
        if self.backends.main.kind() == Some(BackendKind::Sim) {
            let path = self.save_path.take();
            measured = self.resume_observed(&mut unobserved);
            self.save_path = path;
        }
        self.save_if_asked().and(measured)
    }

    /// Plays text as far as its own outcomes go, and returns what is left of a chain.
    pub fn begin(&mut self, text: &str) -> Result<Vec<String>> {
        if let Some(pending) = &self.record.pending {
            let cause = format!("{} still waits for its measurement", pending.text);
            return Err(Error::Input(cause).with_remedy(Remedy::Resume));
        }
        if let Some(forfeit) = &self.record.forfeit {
            return refuse(format!("the game is over, because {} forfeited it", forfeit.side));
        }
        if let Some(concession) = self.record.ended_by_players {
            return refuse(format!("the game is over, because {}", concession.words()));
        }
        let Reading { games, moves, checksums, outcomes, waiting, rest } =
            read(&*self.game, text).map_err(refusal(text))?;
        let first = self.moves().len() + 1;
        let given = outcomes.into_iter().map(|(index, outcome)| Measured {
            number: first + index,
            outcome,
            ..Measured::default()
        });
        self.record.measurements.extend(given);
        let side = self.turn();
        for (text, game) in moves.into_iter().zip(games) {
            self.add_move(side, text, game);
        }
        self.record.rule_checksums.extend(checksums);
        if let Some((pending, game)) = waiting {
            self.record.pending = Some(pending);
            self.waiting = Some(game);
        }
        Ok(rest)
    }

    /// Whether text is a move that a side limited to classical ones must not make.
    pub(crate) fn is_quantum_move(&self, text: &str) -> bool {
        let written = text.split('@').next().unwrap_or_default().trim();
        let first = self.game.read_move(written).ok().and_then(|chain| chain.into_iter().next());
        first.is_some_and(|first| !self.game.legal(true).contains(&first))
    }

    /// Records a complete move, and goes on from the game that it led to.
    pub(super) fn add_move(&mut self, side: Side, text: String, game: Box<dyn AnyGame>) {
        if let Some(stories) = &mut self.stories {
            stories.push(Story::of(&*self.game, &text, &*game));
        }
        self.record.moves.push(text);
        self.movers.push(side);
        self.game = game;
    }

    /// The canonical text of one legal move, with no outcome.
    pub fn one_move(&self, text: &str) -> Result<String> {
        if text.contains('@') {
            return refuse("give the move without its outcomes");
        }
        match &self.game.read_move(text.trim()).map_err(refusal(text))?[..] {
            [chosen] => Ok(chosen.clone()),
            _ => Err(refusal(text)("that is more than one move".into())),
        }
    }

    /// The game at the first measurement that a move would leave to the backend.
    pub(crate) fn at_measurement_of(&self, text: &str) -> Result<Box<dyn AnyGame>> {
        match read(&*self.game, text).map_err(refusal(text))?.waiting {
            Some((_, game)) if game.turn() == Turn::Measure => Ok(game),
            _ => refuse(format!("{} makes no measurement here", quote(text))),
        }
    }

    /// Refuses to go on if its last move did not do what one of these `checksums` says.
    fn check_rules(&self, checksums: &[String]) -> Result {
        let played = self.moves().len();
        let both = checksums.get(played).zip(self.record.rule_checksums.get(played));
        if both.is_none_or(|(earlier, now)| earlier == now) {
            return Ok(());
        }
        let what = self.moves().last().map_or("the start".to_owned(), |text| quote(text));
        refuse(format!("{what} comes out differently now; {OTHER_RULES}"))
    }

    /// Plays moves that carry all their outcomes, calling `visit` after each.
    pub(super) fn replay(
        &mut self,
        moves: &[String],
        checksums: &[String],
        mut visit: impl FnMut(&Self) -> Result,
    ) -> Result {
        self.check_rules(checksums)?;
        let explained = |error: Error| match checksums {
            [] => error,
            _ => error.with_message(&|cause| format!("{cause}; {OTHER_RULES}")),
        };
        for (index, text) in moves.iter().enumerate() {
            let place = |error: Error| error.within(format!("move {}", index + 1));
            self.begin(text).map_err(explained).map_err(place)?;
            if self.record.pending.is_some() {
                return refuse(format!("{} lacks the outcome of a measurement", quote(text)))
                    .map_err(explained)
                    .map_err(place);
            }
            self.check_rules(checksums).map_err(place)?;
            visit(self)?;
        }
        Ok(())
    }

    /// Calls `visit` on the game before its first move, and after each of its first `moves`.
    pub fn trace(&self, moves: usize, mut visit: impl FnMut(&Self) -> Result) -> Result<Self> {
        let Some(moves) = self.moves().get(..moves) else {
            return refuse("the game has fewer moves than that");
        };
        let mut earlier = Self::start(self.game_type, &self.record.options)?;
        visit(&earlier)?;
        earlier.replay(moves, &self.record.rule_checksums, visit)?;
        Ok(earlier)
    }

    /// Takes back the last move, or the one that waits for a measurement. In hidden chess it takes
    /// back the player's last played move, and all since.
    pub fn undo(&mut self) -> Result {
        let last = self.undo_point_of(&[Side::White, Side::Black]).filter(|_| !self.has_secrets());
        match self.game.undo_point().or(last) {
            Some(kept) => self.take_back(kept),
            None => refuse("there is no move to take back"),
        }
    }

    /// How many moves to keep so that one of these `sides` makes its last move again.
    pub fn undo_point_of(&self, sides: &[Side]) -> Option<usize> {
        match self.game.blind_side() {
            _ if self.waiting.is_some() && sides.contains(&self.turn()) => Some(self.moves().len()),
            // A refused try is no move to take back.
            Some(blind) if sides == [blind] => self.game.undo_point(),
            _ => self.movers.iter().rposition(|side| sides.contains(side)),
        }
    }

    /// Ends the game by a resignation or an agreed draw. A move that waits for its measurement is dropped.
    pub fn concede(&mut self, concession: Concession) -> Result {
        if self.status() != Status::Ongoing {
            return refuse("the game is already over");
        }
        if self.is_waiting() {
            self.take_back(self.moves().len())?;
        }
        self.record.ended_by_players = Some(concession);
        self.save_if_asked()
    }

    /// Keeps only the first moves.
    pub fn take_back(&mut self, kept: usize) -> Result {
        self.game = self.trace(kept, |_| Ok(()))?.game;
        self.abandon_job();
        self.record.moves.truncate(kept);
        self.record.rule_checksums.truncate(kept + 1);
        self.movers.truncate(kept);
        if let Some(stories) = &mut self.stories {
            stories.truncate(kept);
        }
        self.record.measurements.retain(|measured| measured.number <= kept);
        self.record.evidence.merges.retain(|merge| merge.number <= kept);
        self.record.evidence.waiting = None;
        self.record.pending = None;
        self.record.forfeit = None;
        self.record.ended_by_players = None;
        self.waiting = None;
        self.lacks_backend = false;
        self.attempts += 1;
        self.save_if_asked()
    }
}
