//! Reads moves and outcomes as people type them, PDN's square numbers included.

use ketboard_support::text::quote;

use super::{
    moves::{Jump, Move},
    position::Position,
    refusal,
    squares::{Square, Squares},
};
use crate::{State, Turn};

/// Reads `c3`, or on 8×8 a PDN number. PDN counts from the first mover's right-hand corner.
pub fn read_square(text: &str, size: u8) -> Result<Square, String> {
    let digits = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let number = digits.parse::<u8>().ok().and_then(|number| number.checked_sub(1));
    let (file, rank) = match (text.as_bytes(), text.len() - digits.len(), number) {
        (_, _, _) if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(format!("`{}` is not a square", quote(text)));
        }
        (_, 0, _) if size != 8 => return Err("square numbers work only on the 8×8 board".into()),
        (_, 0, Some(number @ 0..32)) => (6 - number % 4 * 2 + number / 4 % 2, number / 4),
        (_, 0, _) => {
            return Err(format!("there is no square {}; they run from 1 to 32", quote(text)));
        }
        ([letter, ..], 1, Some(rank)) if letter - b'a' < size && rank < size => {
            (letter - b'a', rank)
        }
        _ => return Err(format!("`{}` is not on the {size}×{size} board", quote(text))),
    };
    Square::at(file, rank, size)
        .ok_or_else(|| format!("{text} is a light square, and only dark ones are in play"))
}

/// Reads an outcome such as `d4+a5`, in any order.
pub fn read_term(text: &str, size: u8) -> Option<Squares> {
    text.to_lowercase().split('+').map(|square| read_square(square.trim(), size).ok()).collect()
}

/// A move's squares, and the sign before each but the first. A space stands for no sign.
fn squares_and_signs(text: &str, size: u8) -> Result<(Vec<Square>, String), String> {
    let mut squares = Vec::new();
    let mut signs = String::new();
    let mut sign = ' ';
    let mut rest = text.trim_end_matches(['!', '?', '*', '+', '#', '.']);
    while let Some(next) = rest.chars().next() {
        let length = match next {
            '-' | '‐' | '‑' | '–' | '—' | '−' | 'x' | '×' | ':' | '^' | 'ˆ'
                if sign == ' ' && !squares.is_empty() =>
            {
                sign = if "x×:".contains(next) {
                    'x'
                } else if "^ˆ".contains(next) {
                    '^'
                } else {
                    '-'
                };
                next.len_utf8()
            }
            ' ' | '/' | '&' => 1,
            'a'..='z' | '0'..='9'
                if rest[1..].starts_with(|c: char| c.is_ascii_digit()) || next.is_ascii_digit() =>
            {
                let length = 1 + rest[1..].bytes().take_while(u8::is_ascii_digit).count();
                squares.push(read_square(&rest[..length], size)?);
                if squares.len() > 1 {
                    signs.push(sign);
                }
                sign = ' ';
                length
            }
            _ => return Err(NOT_A_MOVE.into()),
        };
        rest = &rest[length..];
    }
    if sign == ' ' && squares.len() <= Square::COUNT {
        Ok((squares, signs))
    } else {
        Err(NOT_A_MOVE.into())
    }
}

const NOT_A_MOVE: &str = "that is not a move; moves look like c3-d4, c3xe5, c3^b4d4 and b4d4^c5";

pub fn read_move(position: &Position, text: &str) -> Result<Vec<Move>, String> {
    let (squares, signs) = squares_and_signs(&text.to_lowercase(), position.settings.size)?;
    let ordered = |a: Square, b: Square| [a.min(b), a.max(b)];
    let single =
        match (&squares[..], signs.as_str()) {
            (&[from, a, b], "^ ") => Move::Split { from, to: ordered(a, b) },
            (&[a, b, to], " ^") => Move::Merge { from: ordered(a, b), to },
            ([] | [_], _) => return Err(NOT_A_MOVE.into()),
            _ if signs.contains('^') => return Err(
                "a split has two targets, as in c3^b4d4, and a merge two sources, as in b4d4^c5"
                    .into(),
            ),
            // Older PDN writes jumps with a dash too.
            (&[from, to], "-" | " ") if from.steps_to(to) == Some(1) || !position.reach.jumps => {
                Move::Step { from, to }
            }
            _ => return read_chain(position, &squares),
        };
    refusal::check(position, single).map(|()| vec![single])
}

/// The position after a legal jump, if it lands and its side can then move again.
fn landed(position: &Position, jump: Jump) -> Option<Position> {
    let mut after = position.clone();
    after.play(Move::Jump(jump));
    while let Some((square, cluster)) = after.looked_at() {
        let present = after.clusters.terms(cluster).find(|term| term.squares.has(square))?;
        after.settle(present.squares);
    }
    (after.side == position.side && after.turn() == Turn::Choose && after.occupied().has(jump.to))
        .then_some(after)
}

fn read_chain(start: &Position, squares: &[Square]) -> Result<Vec<Move>, String> {
    let mut chain = Vec::new();
    let mut position = Some(start.clone());
    for pair in squares.windows(2) {
        let from = pair[0];
        let to = pair[1];
        let here = position
            .ok_or_else(|| format!("the turn ends on {from}, so the chain cannot go on to {to}"))?;
        let jumps = match refusal::check(&here, Move::Jump(Jump { from, to })) {
            Ok(()) => vec![Jump { from, to }],
            Err(rule) => only_route(&here, from, to)?.ok_or(rule)?,
        };
        position = jumps.iter().try_fold(here, |position, &jump| landed(&position, jump));
        chain.extend(jumps.into_iter().map(Move::Jump));
    }
    Ok(chain)
}

/// PDN may name only the ends of a chain. A route that finishes the turn is the likelier meant.
fn only_route(start: &Position, from: Square, to: Square) -> Result<Option<Vec<Jump>>, String> {
    let mut open = vec![(start.clone(), Vec::<Jump>::new())];
    let mut routes = [Vec::new(), Vec::new()];
    let mut moves = Vec::new();
    for _ in 0..10_000 {
        let Some((position, route)) = open.pop() else {
            let [finished, unfinished] = routes;
            let mut routes = if finished.is_empty() { unfinished } else { finished };
            return if routes.len() > 1 { break } else { Ok(routes.pop()) };
        };
        position.moves(&mut moves);
        let at = route.last().map_or(from, |jump| jump.to);
        for &legal in &moves {
            let Move::Jump(jump) = legal else { continue };
            if jump.from == at {
                let longer = [&route[..], &[jump]].concat();
                let after = landed(&position, jump);
                if jump.to == to {
                    routes[usize::from(after.is_some())].push(longer.clone());
                }
                if let Some(after) = after {
                    open.push((after, longer));
                }
            }
        }
    }
    Err(format!(
        "more than one chain of jumps may lead from {from} to {to}; name each square that it lands on"
    ))
}
