//! Keeps the truth from a side that must not see it.

use serde_json::{Map, Value, json};

use super::Session;
use crate::games::Side;

const HIDDEN: &str = "(hidden)";

impl Session {
    /// A forfeit ends the game, and its secrets with it.
    fn blind_side(&self) -> Option<Side> {
        self.game.blind_side().filter(|_| self.record.forfeit.is_none())
    }

    /// Whether the people at the front end must be shown only the blind side's view.
    pub(crate) fn is_veiled(&self) -> bool {
        self.audience.is_some() && self.audience == self.blind_side()
    }

    /// Whether that is so, and the move is the other side's.
    pub(crate) fn is_secret_turn(&self) -> bool {
        self.is_veiled() && self.audience != Some(self.turn())
    }

    /// The move that waits for a measurement, in words that any audience may hear.
    pub(crate) fn pending_words(&self, text: String) -> String {
        if self.game.blind_side().is_some() { HIDDEN.into() } else { text }
    }

    /// Leaves in the record only what the blind side knows. It can then be shown, but not replayed.
    pub(crate) fn forget_secrets(&mut self) {
        (self.record.moves, self.record.measurements) =
            (self.game.known_moves().to_vec(), Vec::new());
        if let Some(pending) = &mut self.record.pending {
            (pending.text, pending.outcomes) = (HIDDEN.into(), Vec::new());
        }
    }

    /// [`Session::to_json`], without what `viewer` must not know.
    pub(crate) fn json_for(&self, viewer: Option<Side>) -> Map<String, Value> {
        let mut fields = self.to_json();
        if viewer.is_some() && viewer == self.blind_side() {
            fields["moves"] = json!(self.game.known_moves());
            if viewer != Some(self.turn()) {
                fields["legal"] = json!([]);
            }
            fields.get_mut("pending").into_iter().for_each(|pending| *pending = json!({}));
        }
        fields
    }
}
