//! A game move by move, with each measurement and merge that it has had.

use ketboard_games::{AnyGame, Board, Merge, Readout, Side};

use super::{Session, moves::refusal};
use crate::error::{Error, Result, refuse};

/// One move of a game.
pub struct PlayedMove {
    /// From 1.
    pub number: usize,
    pub side: Side,
    /// With its outcomes.
    pub text: String,
    /// After it.
    pub board: Board,
    pub merge: Option<Merge>,
    pub questions: Vec<Asked>,
}

/// A measurement that a move made.
pub struct Asked {
    /// When it was made.
    pub board: Board,
    pub question: String,
    /// Its circuit, before compiling.
    pub readout: Readout,
    /// The place of its outcome.
    pub outcome: usize,
}

impl PlayedMove {
    /// The circuits of its merge and of its measurements, in that order.
    pub fn readouts(&self) -> impl Iterator<Item = &Readout> {
        let merge = self.merge.iter().flat_map(|merge| &merge.readout);
        merge.chain(self.questions.iter().map(|asked| &asked.readout))
    }
}

fn true_board(game: &dyn AnyGame) -> Board {
    game.board(Some(!game.player()))
}

impl Session {
    /// Its complete moves. They show the truth, so a game that still has secrets is refused.
    pub(crate) fn timeline(&self) -> Result<Vec<PlayedMove>> {
        if self.blind_side().is_some() {
            return refuse("this game's measurements are hidden until it ends");
        }
        let mode = self.record.mode;
        let mut game = self.game_type.start(&self.record.options).map_err(Error::Input)?;
        let mut timeline = Vec::new();
        for (number, text) in (1..).zip(self.moves()) {
            let mut parts = text.split('@');
            let bare = parts.next().unwrap_or_default();
            let side = game.side();
            let merge = game.merge(bare, mode);
            game.play(bare).map_err(refusal(text))?;
            let mut questions = Vec::new();
            for name in parts {
                let waiting = game.measurements().into_iter().zip(game.readouts(mode)).next();
                let asked = waiting.and_then(|(measurement, readout)| {
                    let outcome = measurement.outcomes.iter().position(|own| own.name == name)?;
                    let question = measurement.question;
                    Some(Asked { board: true_board(&*game), question, readout, outcome })
                });
                let asked =
                    asked.ok_or_else(|| refusal(text)("an outcome is impossible".into()))?;
                game.resolve(asked.outcome);
                questions.push(asked);
            }
            let board = true_board(&*game);
            timeline.push(PlayedMove { number, side, text: text.clone(), board, merge, questions });
        }
        Ok(timeline)
    }
}
