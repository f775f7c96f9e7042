//! A step's position, and the quantities that a task may ask about.

use std::sync::Arc;

use ketboard_circuits::compile::Mode;
use ketboard_games::{AnyGame, Board, Options, Outcome};
use ketboard_support::text::quote;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    error::{Result, refuse},
    session::Session,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenPosition {
    game: String,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    moves: String,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct StepPosition {
    game: &'static str,
    options: Options,
    /// Canonical, with all their outcomes.
    moves: Vec<String>,
    #[serde(skip)]
    pub state: Arc<dyn AnyGame>,
}

impl StepPosition {
    pub fn replay(WrittenPosition { game, options, moves }: WrittenPosition) -> Result<Self> {
        let mut session = Session::new(&game, options.iter())?;
        for text in moves.split_whitespace() {
            if session.at_measurement_of(text).is_ok() {
                return refuse(format!("{} lacks the @outcome of a measurement", quote(text)));
            }
            session.play(text)?;
        }

        Ok(Self {
            game: session.about().name,
            options: session.game().options(),
            moves: session.moves().to_vec(),
            state: session.game().copy().into(),
        })
    }

    /// The game after more moves. The last may leave a measurement waiting.
    pub fn after<'a>(
        &self,
        moves: impl IntoIterator<Item = &'a str>,
    ) -> Result<Continuation, String> {
        let mut game = self.state.copy();
        for text in moves {
            let cannot = |rule: String| format!("{} cannot be played: {rule}", quote(text));
            let mut parts = text.split('@');
            for link in game.read_move(parts.next().unwrap_or_default()).map_err(cannot)? {
                if !game.measurements().is_empty() {
                    return Err(cannot("a measurement has to come first".into()));
                }
                game.play(&link).map_err(cannot)?;
            }
            for name in parts {
                let outcome = game.measurements().first().and_then(|waiting| {
                    waiting.outcomes.iter().position(|outcome| outcome.name == name)
                });
                game.resolve(outcome.ok_or_else(|| cannot("that outcome is impossible".into()))?);
            }
        }
        Ok(Continuation(game))
    }
}

/// A game that has been played on from a step's position.
pub struct Continuation(Box<dyn AnyGame>);

impl Continuation {
    /// There are none while a measurement waits.
    pub fn legal(&self) -> Vec<String> {
        self.0.legal(false)
    }

    /// The chance of `@b4` in the waiting measurement; or else the chance of a square such as `b4`,
    /// a field of `show --json` such as `bits`, or the chance of a term such as `d4+a5`.
    pub fn quantity(&self, name: &str) -> Result<f64, String> {
        let Self(game) = self;
        let chance = |outcomes: &[Outcome], name: &str| {
            outcomes.iter().find(|outcome| outcome.name == name).map(|outcome| outcome.chance)
        };
        match (name.strip_prefix('@'), game.measurements().first()) {
            (Some(outcome), Some(waiting)) => chance(&waiting.outcomes, outcome)
                .ok_or_else(|| format!("the measurement has no outcome {}", quote(name))),
            (Some(_), None) => Err("nothing is measured".into()),
            (None, Some(_)) => Err("a measurement is made, so the board is up to chance".into()),
            (None, None) => square_chance(&game.board(None), name)
                .or_else(|| {
                    let path = format!("/{}", name.replace('.', "/"));
                    Value::Object(game.fields()).pointer(&path)?.as_f64()
                })
                .or_else(|| {
                    let parts = game.readouts(Mode::Compact);
                    parts.iter().find_map(|part| chance(part.outcomes(), name))
                })
                .ok_or_else(|| format!("there is no square, field or term `{}`", quote(name))),
        }
    }
}

fn square_chance(board: &Board, name: &str) -> Option<f64> {
    let file = (0..board.size).find(|&file| name.starts_with(Board::file_name(file)))?;
    let rank = name[1..].parse::<usize>().ok().filter(|rank| (1..=board.size).contains(rank))?;
    Some(board.at(file, rank - 1).iter().fold(0.0, |sum, piece| sum + piece.chance))
}
