//! What a move did, in words. Of the opponent's move, the player hears only what the report holds.

use super::{HiddenChess, report::Cause, state::REFUSAL};
use crate::{
    Played, Presentation, Story,
    chess::{Man, duel::Move, story::with_capture},
};

pub fn tell(game: &HiddenChess, played: Played<HiddenChess>, story: &mut Story) {
    let Move::Board(chosen) = played.chosen else { return story.add("The back ranks are dealt") };
    let player = game.player();
    let opponent = !player;
    let before = &played.before.knowledge.last;
    let report = &game.knowledge.last;
    if game.position.event == Some(REFUSAL) {
        story.add(format_args!("{player} tries to move from {} to {}", chosen.from, chosen.to));
        return story.add("It is refused, because it is illegal on the true board");
    }
    match report.cause {
        Cause::Opponent(place) if played.is_blind => {
            let name = place.map(|place| game.names[place]);
            match (name, place.and_then(|place| report.visible.get(place))) {
                (Some(name), Some(seen)) => {
                    let man = Man { side: opponent, kind: seen.kind };
                    story.add(format_args!(
                        "{man}, which began on {name}, moves to {}",
                        seen.square
                    ));
                }
                (Some(name), None) => {
                    story.add(format_args!(
                        "{opponent} moves the piece that began on {name}, out of sight"
                    ));
                }
                (None, _) => story.add(format_args!("{opponent} makes a hidden move")),
            }
            for (square, man) in
                before.own.men().filter(|&(square, _)| report.own.at(square).is_none())
            {
                story.add(format_args!("{man} on {square} is taken"));
            }
        }
        _ => story.add(with_capture(&played.before.position.setup.position, chosen)),
    }
    let seen = report.visible.pieces().filter(|&(place, _)| before.visible.get(place).is_none());
    let seen = seen
        .map(|(_, own)| format!("{} on {}", Man { side: opponent, kind: own.kind }, own.square));
    story.add_list("Now in sight:", seen);
    for (verb, moves) in [("gains", &report.gained), ("loses", &report.lost)] {
        story.add_list(format_args!("{player} {verb}"), moves.iter().map(ToString::to_string));
    }
}
