//! What a side may see.

use crate::Side;

/// What a game keeps from one side. A game that hides nothing implements it with no methods.
///
/// One that does must also give [`Game::determinize`](crate::Game::determinize), and make its
/// [`Presentation`](crate::Presentation) from that side's knowledge alone.
pub trait HiddenInformation {
    /// The side that must not see the true state, the record or a waiting measurement. There is
    /// none in an open game, or once a game is over.
    fn blind_side(&self) -> Option<Side> {
        None
    }

    /// The moves so far, as that side knows them.
    fn known_moves(&self) -> &[String] {
        &[]
    }

    /// The canonical text of a move that only someone who sees everything can read. Written games
    /// may have such moves. In play this would give a secret away.
    fn spell_out(&self, _text: &str) -> Option<String> {
        None
    }

    /// How many moves that side's undo keeps, if not all but the last.
    fn undo_point(&self) -> Option<usize> {
        None
    }
}
