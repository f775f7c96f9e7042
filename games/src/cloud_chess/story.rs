//! What a move did, in words.

use super::{CloudChess, MISS, army::Place};
use crate::{
    Played, State, Story,
    chess::{Man, duel::Move, story::movement},
};

pub fn tell(game: &CloudChess, played: Played<CloudChess>, story: &mut Story) {
    let Move::Board(chosen) = played.chosen else { return story.add("The back ranks are dealt") };
    let side = played.before.position.side();
    let before = &played.before.position.army;
    let after = &game.position.army;
    if game.position.event() == Some(1) {
        story.add(format_args!(
            "{side} tries to move from {} to {}, but is blocked",
            chosen.from, chosen.to
        ));
    } else {
        story.add(movement(&before.board, chosen));
    }
    let taken = after.captures.taken.iter().skip(before.captures.taken.len());
    let lost = after.captures.lost.iter().skip(before.captures.lost.len());
    let victims = taken.map(|&kind| Man { side: after.side, kind });
    for victim in victims.chain(lost.map(|&kind| Man { side: !after.side, kind })) {
        story.add(format_args!("{victim} is taken"));
    }
    if side == after.side {
        if after.clouds().next().is_some() {
            story.add(format_args!("{side}'s pieces spread"));
        }
        return;
    }
    let landed = before.clouds().filter_map(|(place, _)| {
        let piece = &after.pieces[place];
        let Place::Board(square) = piece.place else { return None };
        Some(format!("the {} on {square}", piece.man.name()))
    });
    story.add_list("Found:", landed);
    if !played.outcomes.is_empty() && played.outcomes.iter().all(|outcome| *outcome == MISS) {
        story.add("The measurements find no cloud");
    }
}
