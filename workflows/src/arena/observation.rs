//! One game of checkers as arrays and numbered actions, for agents that learn.

use std::any::Any;

use ketboard_games::{ACTIONS, Checkers, Game, PLANES, Side, State, Status};

use crate::{
    error::{Result, refuse},
    session::Session,
};

pub(super) type Position = <Checkers as Game>::State;
type Move = <Position as State>::Move;

pub(super) fn position_of(session: &Session) -> Result<&Position> {
    match (session.game() as &dyn Any).downcast_ref::<Checkers>() {
        Some(checkers) => Ok(checkers.state()),
        None => refuse("only checkers has observations and numbered actions"),
    }
}

/// The side that is not to move has no legal action.
pub(super) fn observe(
    position: &Position,
    legal: &[Move],
    viewer: Option<Side>,
    board: &mut [[f32; PLANES]],
    mask: &mut [u8],
) {
    let mover = position.side();
    position.observe(viewer.unwrap_or(mover), board);
    mask.fill(0);
    if viewer != Some(!mover) {
        for &legal in legal {
            mask[position.action(legal)] = 1;
        }
    }
}

/// A session's position, as a [`Batch`](super::Batch) would show it.
pub struct Observation<'a> {
    position: &'a Position,
    legal: Vec<Move>,
}

impl<'a> Observation<'a> {
    /// That of a game of checkers.
    pub fn of(session: &'a Session) -> Result<Self> {
        let position = position_of(session)?;
        let mut legal = Vec::with_capacity(32);
        if session.status() == Status::Ongoing {
            position.moves(&mut legal);
        }
        Ok(Self { position, legal })
    }

    /// Squares along a side of the board.
    pub fn size(&self) -> usize {
        self.position.settings.size.into()
    }

    /// The planes of each square and the mask of the legal actions, as `viewer` or else the mover sees them.
    pub fn arrays(&self, viewer: Option<Side>) -> (Vec<f32>, Vec<u8>) {
        let mut board = vec![[0.0; PLANES]; self.size().pow(2)];
        let mut mask = vec![0; board.len() * ACTIONS];
        observe(self.position, &self.legal, viewer, &mut board, &mut mask);
        (board.into_flattened(), mask)
    }

    /// The legal actions, each with its move.
    pub fn actions(&self) -> impl Iterator<Item = (usize, impl ToString)> {
        self.legal.iter().map(|&legal| (self.position.action(legal), legal))
    }
}
