//! What the chess variants share. Squares, bitboards and attack tables are cozy-chess's.
//!
//! The variants reach positions that chess cannot, with kings missing or left attacked, so
//! `position` and `reach` are our own. `fen`, `notation`, `refusal` and `story` deal in text, `view` draws
//! and describes, and `evaluation` is for search. `duel` serves cloud chess and hidden chess.

pub mod duel;
pub mod evaluation;
pub mod fen;
pub mod notation;
mod position;
mod reach;
pub mod refusal;
mod repetition;
pub mod spelling;
pub mod story;
pub mod view;

pub use cozy_chess::{
    BitBoard, File, Move, Piece as Kind, Rank, Square, get_between_rays as between,
};
pub use position::{Castling, Man, Position};
pub use reach::{Reach, attacks, is_last_rank, moves_to, promotions};
pub use repetition::{Repetitions, digest};

use super::Side;

/// Turns without progress that end a game.
pub const NO_PROGRESS_LIMIT: u32 = 100;

pub const SIDES: [Side; 2] = [Side::White, Side::Black];

impl From<Side> for cozy_chess::Color {
    fn from(side: Side) -> Self {
        Self::ALL[side as usize]
    }
}
