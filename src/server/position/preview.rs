//! What a move would do, before it is made.

use ketboard_games::{Measurement, Outcome};
use ketboard_workflows::{Result, session::Preview};
use serde::Serialize;

use super::{view::DrawnBoard, viewed::ViewedPosition};

/// The board that a move leads to or, if it measures, the first questions and their odds.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MovePreview {
    board: Option<DrawnBoard>,
    questions: Vec<Question>,
}

/// What a measurement asks, and the odds of its answers.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question {
    question: String,
    outcomes: Vec<Outcome>,
}

impl From<Measurement> for Question {
    fn from(Measurement { question, outcomes }: Measurement) -> Self {
        Self { question, outcomes }
    }
}

impl ViewedPosition {
    pub fn preview(&self, text: &str) -> Result<MovePreview> {
        Ok(match self.unless_secret()?.preview(text, self.viewer)? {
            Preview::Board(board, terms) => {
                MovePreview { board: Some(DrawnBoard::of(board, &terms)), questions: Vec::new() }
            }
            Preview::Questions(questions) => MovePreview {
                board: None,
                questions: questions.into_iter().map(Question::from).collect(),
            },
        })
    }
}
