//! What a game must offer: a small [`State`] to search, and a [`Game`] around it to play.

use std::{fmt, ops::Not};

use ketboard_circuits::{Circuit, compile::Mode};
use serde::{Deserialize, Serialize};

use super::{
    ChessSetup, HiddenInformation, Merge, OptionSpec, Options, Outcome, Played, Presentation,
    Readout, Story,
};

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Side {
    /// Starts on the low ranks.
    White,
    /// Starts on the high ranks.
    Black,
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::White { Self::Black } else { Self::White }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["White", "Black"][*self as usize])
    }
}

/// Whether a game has ended, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Status {
    /// Play goes on.
    Ongoing,
    /// White has won.
    White,
    /// Black has won.
    Black,
    /// Drawn.
    Draw,
}

impl Status {
    /// A win for `side`.
    pub fn won_by(side: Side) -> Self {
        [Self::White, Self::Black][side as usize]
    }

    /// 1 if `side` has won, -1 if it has lost, and otherwise 0.
    pub fn value_for(self, side: Side) -> f64 {
        f64::from(i8::from(self == Self::won_by(side)) - i8::from(self == Self::won_by(!side)))
    }
}

/// What a state waits for. Measurement is a turn: a game never draws an outcome itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// A side must pick a move.
    Choose,
    /// A measurement must be given its outcome.
    Measure,
    /// The game has ended.
    Over(Status),
}

/// The rules on a state that is cheap to copy. It holds no text, history or circuit, and fills
/// lists that the caller owns, so that search allocates nothing.
pub trait State: Clone + Send {
    /// It displays as its canonical text.
    type Move: Copy + PartialEq + fmt::Debug + fmt::Display;

    /// Kinds of move that an experiment counts, in the plural.
    const EVENTS: &[&str] = &[];

    /// Whether it has too many moves to search them all, or games too long to roll out. Agents then
    /// rely on [`State::shortlist`] and [`State::evaluate`].
    const NEEDS_SHORTLIST: bool = false;

    /// Whether search stops at a measurement, because there are too many to average over.
    /// [`State::evaluate`] must then be right in the middle of a move too.
    const SKIPS_CHANCE_NODES: bool = false;

    /// What it waits for.
    fn turn(&self) -> Turn;

    /// Who moves next, or whose move is being measured. A side may move twice in a row.
    fn side(&self) -> Side;

    /// Replaces `moves` with the legal moves.
    fn moves(&self, moves: &mut Vec<Self::Move>);

    /// The legal moves in a new list, for callers that are not searching.
    fn legal_moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        self.moves(&mut moves);
        moves
    }

    /// One legal move. `draw` is given their number, and returns a place below it. The order may
    /// be any, so a game can find one move without listing them all in `scratch`.
    fn pick(
        &self,
        scratch: &mut Vec<Self::Move>,
        draw: impl FnOnce(usize) -> usize,
    ) -> Option<Self::Move> {
        self.moves(scratch);
        (!scratch.is_empty()).then(|| scratch[draw(scratch.len())])
    }

    /// With [`State::NEEDS_SHORTLIST`], replaces `moves` with those that deserve a search, the
    /// likeliest first. The `forcing` ones are those that win material at once.
    fn shortlist(&self, _forcing: bool, moves: &mut Vec<Self::Move>) {
        moves.clear();
    }

    /// Whether a move is one of the classical game's.
    fn is_classical(_chosen: Self::Move) -> bool {
        true
    }

    /// Plays a legal move, as far as its first measurement.
    fn play(&mut self, chosen: Self::Move);

    /// Replaces `odds` with the chances of the outcomes of the first waiting measurement.
    fn odds(&self, odds: &mut Vec<f64>);

    /// Gives that measurement its outcome, by its place in [`State::odds`], and plays on.
    fn resolve(&mut self, outcome: usize);

    /// The place in [`State::EVENTS`] of the last complete move's kind.
    fn event(&self) -> Option<usize> {
        None
    }

    /// How well White stands, strictly between -1 for a loss and 1 for a win.
    fn evaluate(&self) -> f64;

    /// Whether [`State::evaluate`] can be trusted here. If not, search looks further.
    fn is_quiet(&self) -> bool {
        true
    }

    /// The work of visiting this state, where one of checkers is 1. A search's budget counts this.
    fn weight(&self) -> u64 {
        1
    }

    /// A hash of all that the rest of the game depends on.
    fn key(&self) -> u64;

    /// What to ask a chess engine, in a game whose moves are those of chess.
    fn as_chess(&self) -> Option<ChessSetup> {
        None
    }
}

/// What `games` says of a game.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct About {
    /// As typed on the command line and stored in records.
    pub name: &'static str,
    /// The game in one line.
    pub summary: &'static str,
    /// Sample moves, and what they mean.
    pub notation: &'static [(&'static str, &'static str)],
    /// The options that it can be started with.
    pub options: &'static [OptionSpec],
}

/// A question that a move has raised.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// In plain words, for the players.
    pub question: String,
    /// In the order of [`State::odds`].
    pub outcomes: Vec<Outcome>,
}

impl Measurement {
    /// A circuit that prepares its odds directly, for the move with this number.
    pub fn prepared(self, game: &str, number: usize, mode: Mode) -> Readout {
        let title = format!("{game}: {}", self.question);
        Readout::of_odds(&title, number, mode, Vec::new(), self.outcomes)
    }
}

/// The fields of a JSON object.
pub fn object(value: serde_json::Value) -> serde_json::Map<String, serde_json::Value> {
    if let serde_json::Value::Object(fields) = value { fields } else { Default::default() }
}

/// A game as people play it: a [`State`], and beside it the history that circuits need.
///
/// It holds what depends on the game's own types of state and move. Its supertraits do not, so a
/// [`dyn AnyGame`](crate::AnyGame) has their methods as they are.
pub trait Game:
    Measurable + Presentation + HiddenInformation + Clone + Send + Sync + 'static
{
    /// The rules, as search sees them.
    type State: State;

    /// Every option, defaults included, so that a record does not depend on today's defaults.
    fn options(&self) -> Options;

    /// The true state. An agent on the blind side searches [`Game::determinize`] instead.
    fn state(&self) -> &Self::State;

    /// A state that fits all that `side` knows, chosen by a uniform `draw` from 0 to 1. Only a game
    /// with [`HiddenInformation`] needs its own.
    fn determinize(&self, _side: Side, _draw: f64) -> Self::State {
        self.state().clone()
    }

    /// Reads typed text as one legal move or a chain of them, or names the rule that it breaks.
    fn read_move(&self, text: &str) -> Result<Vec<<Self::State as State>::Move>, String>;

    /// A second way to type a move, which completion should offer too.
    fn other_spelling(&self, _chosen: <Self::State as State>::Move) -> Option<String> {
        None
    }

    /// Plays a legal move, as far as its first measurement.
    fn play(&mut self, chosen: <Self::State as State>::Move);

    /// Tells what the move that has just been completed did.
    fn tell(&self, _played: Played<Self>, _story: &mut Story) {}

    /// If a legal move is a merge, how it should come out. [`State::EVENTS`] must then have `merges`.
    fn merge(&self, _chosen: <Self::State as State>::Move, _mode: Mode) -> Option<Merge> {
        None
    }

    /// If its rules are not ours: all that its last move has done, or else its start. A record keeps a
    /// checksum of this, to tell those rules from others of the same name.
    fn account(&self) -> Option<String> {
        None
    }
}

/// A game that comes with ketboard, and is started by its name.
pub trait BuiltIn: Game {
    /// Its name, notation and options.
    const ABOUT: About;

    /// Results that may close its move text, besides those that every game has.
    const RESULTS: &[&str] = &[];

    /// The game at its first position, or what is wrong with an option.
    fn new(options: &Options) -> Result<Self, String>;

    /// The option that a tag of a PDN or PGN file stands for, if any.
    fn option_for_tag(_name: &str, _value: &str) -> Result<Option<(&'static str, String)>, String> {
        Ok(None)
    }
}

/// A game's measurements: their outcomes, and the circuits that decide them.
pub trait Measurable {
    /// The waiting measurements, in order. None of their odds may depend on another's outcome,
    /// because one job runs them all.
    fn measurements(&self) -> Vec<Measurement>;

    /// Resolves the first waiting measurement, by the outcome's place in its list.
    fn resolve(&mut self, outcome: usize);

    /// What to compile in `mode`: a circuit for each waiting measurement or, if none waits, for
    /// each independent part of the position.
    fn readouts(&self, mode: Mode) -> Vec<Readout>;

    /// For each independent part of the position, gates that leave its true state, phases too, and
    /// then the measurements of its squares. A part that is too large is left out.
    fn true_parts(&self) -> Vec<Circuit> {
        self.readouts(Mode::Literal).into_iter().map(Readout::reading_squares).collect()
    }

    /// The same for the whole position, unless that is too large.
    fn true_state(&self) -> Option<Circuit> {
        Some(Circuit::joined(&Vec::from_iter(&self.true_parts())))
    }

    /// Circuits for the measurements that may follow the waiting ones in this move, in order. They
    /// ride in the same job, to spare a wait in a queue.
    fn readouts_ahead(&self, _mode: Mode) -> Vec<Readout> {
        Vec::new()
    }

    /// What each outcome of a circuit that was sent `ahead` says of the first waiting measurement:
    /// the name of one of its outcomes, or `None` if it has been ruled out since. There is no answer
    /// if the circuit is about something else. The caller checks that the odds come out exact.
    fn reread(&self, ahead: &Readout) -> Option<Vec<Option<String>>> {
        Some(ahead.outcomes.iter().map(|outcome| Some(outcome.name.clone())).collect())
    }

    /// Its moves as the textbook's gates, in a game whose whole history can run as one program.
    #[doc(hidden)]
    fn textbook(&self) -> Option<&dyn crate::textbook::Textbook> {
        None
    }

    /// If its options let it measure nothing at all, an option that would change that.
    fn option_to_measure(&self) -> Option<&'static str> {
        None
    }

    /// The circuit of one uncertain piece, in a game whose pieces have names.
    fn readout_of(&self, _piece: &str, _mode: Mode) -> Option<Readout> {
        None
    }

    /// The outcome that typed text gives in some other program's way, without an `@`.
    fn implied_outcome(&self, _text: &str) -> Result<Option<String>, String> {
        Ok(None)
    }

    /// A typed outcome, spelt as [`Outcome::name`] would spell it, letter case aside.
    fn outcome_name(&self, text: &str) -> String {
        text.to_owned()
    }
}
