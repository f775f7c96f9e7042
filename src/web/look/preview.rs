//! What a move would do, before it is made.

use serde_json::{Value, json};

use super::{Scene, view::board};
use crate::{error::Result, games::Measurement};

impl Scene {
    /// The board that the move leads to or, if it measures, the first questions and their odds.
    pub fn preview(&self, text: &str) -> Result<Value> {
        let (game, _) = self.open_session()?.after(text)?;
        let asked = |Measurement { question, outcomes }| json!({"question": question, "outcomes": outcomes});
        let questions = Vec::from_iter(game.measurements().into_iter().map(asked));
        Ok(
            json!({"board": questions.is_empty().then(|| board(&*game, self.viewer)), "questions": questions}),
        )
    }
}
