//! Says which rule of chess a move breaks.

use cozy_chess::get_pawn_quiets;

use super::{
    BitBoard, Castling, Kind, Man, Position, Square, attacks, between, is_last_rank,
    notation::{Origin, Pattern},
};
use crate::Side;

pub const OVER: &str = "the game is over";

/// Why the man on a square has no legal move on any of some boards.
pub fn obstacle<'a>(
    boards: impl IntoIterator<Item = &'a Position>,
    side: Side,
    square: &str,
) -> &'static str {
    let reaches = boards.into_iter().flat_map(|board| board.reaches(side, BitBoard::FULL));
    let mut own = reaches.filter(|reach| reach.from.to_string() == square);
    if own.any(|reach| !reach.all.is_empty()) {
        "Each of its moves would leave the king in check."
    } else {
        "Other pieces block all its moves."
    }
}

/// Why no move of `side` fits a pattern, when only the `solid` squares block. There is no answer
/// if the men could move so, and a rule about the king or of the variant must be to blame.
pub fn why_not(
    position: &Position,
    side: Side,
    pattern: Pattern,
    solid: BitBoard,
) -> Option<String> {
    let (origin, to, promotion) = match pattern {
        Pattern::Castle { kingside } => return why_not_castle(position, side, kingside, solid),
        Pattern::Move { origin, to, promotion } => (origin, to, promotion),
    };
    let men = position.men().filter(|&(from, man)| man.side == side && origin.fits(position, from));
    let men: Vec<(Square, Man)> = men.collect();
    let is_push = |from: Square, man: Man| {
        man.kind == Kind::Pawn && get_pawn_quiets(from, side.into(), BitBoard::EMPTY).has(to)
    };
    let able = men
        .iter()
        .filter(|&&(from, man)| attacks(man, from, BitBoard::EMPTY).has(to) || is_push(from, man));
    let Some(&(from, man)) = able.min_by_key(|(from, _)| (between(*from, to) & solid).len()) else {
        return match men[..] {
            [] => Some(nobody(position, side, origin)),
            [(from, Man { kind: Kind::King, .. })]
                if from.rank() == to.rank() && between(from, to).len() == 1 =>
            {
                why_not_castle(position, side, to > from, solid)
            }
            [(from, man)] => Some(format!("a {} cannot move from {from} to {to}", man.name())),
            [(_, man), ..] => Some(format!("no {} of {side}'s can reach {to}", man.name())),
        };
    };
    let is_closed = is_push(from, man) || position.side(side).has(to);
    let way = between(from, to) | if is_closed { to.bitboard() } else { BitBoard::EMPTY };
    let is_pawn = man.kind == Kind::Pawn;
    let has_prey = position.side(!side).has(to) || position.en_passant == Some(to);
    in_the_way(position, way & solid).or_else(|| match (is_pawn && is_last_rank(to), promotion) {
        _ if is_pawn && !is_push(from, man) && !has_prey => Some(format!(
            "a pawn moves diagonally only to capture, and there is nothing to take on {to}"
        )),
        (true, None) => Some(format!("say what the pawn becomes, as in {from}{to}q")),
        (false, Some(_)) => Some("only a pawn on the last rank is promoted".into()),
        _ => None,
    })
}

fn nobody(position: &Position, side: Side, origin: Origin) -> String {
    let name = origin.kind.map_or("piece", |kind| Man { side, kind }.name());
    match (origin.square().map(|square| (square, position.at(square))), origin.file, origin.rank) {
        (Some((square, Some(man))), ..) if man.side != side => {
            format!("{square} holds {man}, and it is {side}'s move")
        }
        (Some((square, _)), ..) => format!("{side} has no {name} on {square}"),
        (_, Some(file), _) => format!("{side} has no {name} on the {file}-file"),
        (_, _, Some(rank)) => format!("{side} has no {name} on rank {rank}"),
        _ => format!("{side} has no {name}"),
    }
}

fn in_the_way(position: &Position, squares: BitBoard) -> Option<String> {
    let (square, man) = position.men().find(|&(square, _)| squares.has(square))?;
    Some(format!("{man} on {square} is in the way"))
}

fn why_not_castle(
    position: &Position,
    side: Side,
    kingside: bool,
    solid: BitBoard,
) -> Option<String> {
    let castling = position.king(side).and_then(|king| {
        let rook = position.rights_of(side).into_iter().find(|&rook| (rook > king) == kingside)?;
        Some(Castling::new(king, rook))
    });
    let Some(castling) = castling else {
        return Some(format!("{side} has no right to castle on that side"));
    };
    in_the_way(position, castling.way() & solid)
        .or(Some("a king cannot castle out of, through or into check".into()))
}
