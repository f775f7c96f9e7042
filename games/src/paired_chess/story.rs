//! What a turn did, in words.

use std::collections::BTreeSet;

use super::{
    PairedChess,
    halves::{Half, Move},
};
use crate::{
    Played, State, Story,
    chess::{self, Man},
};

pub fn tell(game: &PairedChess, played: Played<PairedChess>, story: &mut Story) {
    let before = &played.before.position;
    let side = before.side();
    let mut assigned = before.clone();
    assigned.assign_moves(played.chosen);
    let Move(first, second) = played.chosen;
    let is_picked = |half: &Half| played.outcomes.contains(&half.to_string().as_str());
    let picked = second.and_then(|second| [first, second].into_iter().find(is_picked));
    let boards = || before.worlds.positions();
    let words = |half: Half| match half {
        Half::Plain(chess::Move { from, to, promotion }) => {
            let men = boards().filter_map(|board| board.at(from)).filter(|man| man.side == side);
            let names = Vec::from_iter(BTreeSet::from_iter(men.map(Man::name))).join(" or ");
            let crown = promotion.map(|kind| format!(" as a {}", Man { side, kind }.name()));
            format!("the {names} from {from} to {to}{}", crown.unwrap_or_default())
        }
        Half::Gathering { kind, to, .. } => {
            format!("the {} from wherever it is to {to}", Man { side, kind }.name())
        }
    };
    match second {
        Some(second) => {
            story.add(format_args!("{side} moves either {} or {}", words(first), words(second)))
        }
        None => story.add(format_args!("{side} moves {}", words(first))),
    }
    if let Some(half) = picked {
        story.add(format_args!("The measurement picks {}", words(half)));
    }
    // Every capture is measured, so all worlds have the same number of pieces.
    let enemies = |game: &PairedChess| game.position.worlds.list[0].position.side(!side).len();
    if enemies(game) < enemies(played.before) {
        let victims = assigned.worlds.list.iter().filter_map(|world| {
            let (own, is_second) = world.assigned?;
            let victim = world.position.at(world.position.victim(own)?)?;
            let is_king = game.position.worlds.list[0].position.king(!side).is_none();
            let happened = picked.is_none_or(|half| half == played.chosen.half(is_second));
            (happened && is_king == (victim.kind == chess::Kind::King)).then_some(victim.name())
        });
        let names = Vec::from_iter(BTreeSet::from_iter(victims)).join(" or ");
        story.add(format_args!("{}'s {names} is taken", !side));
    } else if played.outcomes.contains(&"miss") {
        story.add("The measurement finds nothing to take");
    }
    if played.outcomes.iter().any(|outcome| matches!(*outcome, "0" | "1")) {
        story.add("The oldest coin is measured, which settles an earlier pair");
    }
}
