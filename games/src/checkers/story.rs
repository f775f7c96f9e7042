//! What a move did, in words.

use super::{
    Checkers,
    moves::{Jump, Move},
    position::Position,
    squares::Square,
};
use crate::{Played, Story, story::part_of};

fn piece(position: &Position, square: Square) -> String {
    let kind = if position.kings.has(square) { "king" } else { "piece" };
    format!("{}'s {kind}", position.owner(square))
}

fn chance(position: &Position, square: Square) -> f64 {
    if position.occupied().has(square) { position.clusters.chance(square) } else { 0.0 }
}

fn part(position: &Position, square: Square) -> String {
    part_of(piece(position, square), chance(position, square))
}

pub fn tell(game: &Checkers, played: Played<Checkers>, story: &mut Story) {
    let before = &played.before.position;
    let after = &game.position;
    let (source, targets) = match played.chosen {
        Move::Step { from, to } => {
            story.add(format_args!("{} steps from {from} to {to}", part(before, from)));
            (from, vec![to])
        }
        Move::Split { from, to: [a, b] } => {
            story.add(format_args!("{} splits from {from} to {a} and {b}", part(before, from)));
            (from, vec![a, b])
        }
        Move::Merge { from: [a, b], to } => {
            story.add(format_args!("{} merges from {a} and {b} to {to}", piece(before, a)));
            story.add_merge([to, a, b].map(|square| (square, chance(after, square))));
            (a, vec![to])
        }
        Move::Jump(jump) => {
            tell_jump(before, after, jump, played.outcomes, story);
            (jump.from, vec![jump.to])
        }
    };
    let crowned = targets.iter().filter(|&&own| after.kings.has(own) && !before.kings.has(source));
    story.add_list("It is crowned on", crowned.map(Square::to_string));
}

fn tell_jump(
    before: &Position,
    after: &Position,
    jump: Jump,
    outcomes: &[&str],
    story: &mut Story,
) {
    let Jump { from, to } = jump;
    let over = jump.over();
    let captor = piece(before, from);
    if after.clusters.squares.has(to) {
        let victim = part(before, over);
        story.add(format_args!("{captor} jumps from {from} to {to}, and takes {victim}"));
        return story.add("It stays behind if that was not there, so the two are now entangled");
    }
    let named = |square: &Square| {
        let name = square.to_string();
        outcomes.iter().flat_map(|outcome| outcome.split('+')).any(|own| own == name)
    };
    let found = before.clusters.squares.filter(named);
    let found = found.map(|square| format!("{} on {square}", piece(before, square)));
    if after.occupied().has(to) {
        story.add_list("The measurement finds", found);
        let victim = piece(before, over);
        story.add(format_args!("{captor} jumps from {from} to {to}, and takes {victim}"));
    } else {
        story.add(format_args!("{} tries to jump from {from} over {over}", before.owner(from)));
        story.add_list("The measurement finds", found);
        let empty = if after.occupied().has(from) { over } else { from };
        story.add(format_args!("Nothing is on {empty}, so the turn is lost"));
    }
}
