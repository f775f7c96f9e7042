//! A move of chess, in words.

use super::{Kind, Man, Move, Position};

/// Who goes where, as in `White's knight moves from g1 to f3`. The `mover` may be part of a man.
pub fn movement_of(mover: &str, board: &Position, chosen: Move) -> String {
    let Move { from, to, promotion } = chosen;
    match (board.castling(chosen), promotion.zip(board.at(from))) {
        (Some(castling), _) => format!("{mover} castles to {}", castling.king[1]),
        (_, Some((kind, man))) => {
            format!("{mover} moves from {from} to {to} as a {}", Man { kind, ..man }.name())
        }
        _ => format!("{mover} moves from {from} to {to}"),
    }
}

pub fn movement(board: &Position, chosen: Move) -> String {
    let mover = board.at(chosen.from).map(|man| man.to_string()).unwrap_or_default();
    movement_of(&mover, board, chosen)
}

/// The same, with whom he takes. A king is never simply taken.
pub fn with_capture(board: &Position, chosen: Move) -> String {
    let victim = board.victim(chosen).and_then(|square| board.at(square));
    match victim.filter(|man| man.kind != Kind::King) {
        Some(victim) => format!("{}, and takes {victim}", movement(board, chosen)),
        None => movement(board, chosen),
    }
}
