//! What a move would do, before it is made.

use ketboard_games::Measurement;
use ketboard_workflows::{Result, session::Preview};
use serde_json::{Value, json};

use super::{Scene, view::drawn_board};

impl Scene {
    /// The board that the move leads to or, if it measures, the first questions and their odds.
    pub fn preview(&self, text: &str) -> Result<Value> {
        let asked = |Measurement { question, outcomes }| json!({"question": question, "outcomes": outcomes});
        Ok(match self.open_session()?.preview(text, self.viewer)? {
            Preview::Board(board, terms) => {
                json!({"board": drawn_board(&board, &terms), "questions": []})
            }
            Preview::Questions(questions) => {
                json!({"board": null, "questions": questions.into_iter().map(asked).collect::<Value>()})
            }
        })
    }
}
