//! What the author of a game writes.

use crate::{Side, Status, World, WorldError};

/// Rules over a [`World`] make a game, which gets all that the built-in games have.
///
/// Classical state goes in the type's own fields. Every method must be deterministic, since a move is
/// played again, on a fresh clone, each time that one of its measurements gets an outcome.
pub trait Rules: Clone + Send + Sync + 'static {
    /// How much work one of its moves is for a search, where one of checkers is 1.
    const WEIGHT: u64 = 20;

    /// What records call the game.
    fn name(&self) -> String;

    /// The game in one line.
    fn summary(&self) -> String {
        "a game of one's own".into()
    }

    /// Its cells and kinds of piece.
    fn world(&self) -> Result<World, WorldError>;

    /// Sets up the first position. It may not measure anything that is uncertain.
    fn start(&mut self, _world: &mut World) -> Result<(), WorldError> {
        Ok(())
    }

    /// The legal moves of a game that goes on. Each is one line of up to 60 bytes, with no `@`.
    fn moves(&self, world: &World) -> Result<Vec<String>, WorldError>;

    /// Plays one of those. It can call [`World::measure`] and use the answer at once.
    fn play(&mut self, world: &mut World, chosen: &str) -> Result<(), WorldError>;

    /// Whether the game has ended, and how.
    fn status(&self, world: &World) -> Result<Status, WorldError>;

    /// Who moves next. By default the sides alternate.
    fn turn(&self, world: &World) -> Result<Side, WorldError> {
        Ok(if world.moves_played().is_multiple_of(2) { Side::White } else { Side::Black })
    }

    /// Whether its own fields equal those of another run of the same play. It serves only to find rules
    /// that are not deterministic, so it may say yes when in doubt.
    fn is_same(&self, _again: &Self) -> bool {
        true
    }

    /// How well White stands, from -1 to 1. Search uses it where it cannot see the end.
    fn evaluate(&self, _world: &World) -> Result<f64, WorldError> {
        Ok(0.0)
    }
}
