//! What a turn did, in words.

use super::{
    EigenChess,
    boards::{Alert, BOTH, Which},
    moves::{Move, Shift},
    state::Position,
};
use crate::{Played, State, Story, chess::story::with_capture};

pub fn tell(game: &EigenChess, played: Played<EigenChess>, story: &mut Story) {
    let before = &played.before.position;
    let after = &game.position;
    match played.chosen {
        Move::Movement(moves) => {
            match BOTH.map(|board| with_capture(&before.boards[board], moves[board as usize])) {
                [a, b] if a == b => story.add(a),
                [a, b] => story.add(format_args!("On board A, {a}. On board B, {b}")),
            }
        }
        Move::Shift(shift) => tell_shift(before, after, shift, story),
        Move::Toss(squares) => {
            let is_first = played.outcomes == [squares[0].to_string()];
            let shift = Shift::onto(if is_first { Which::A } else { Which::B }, squares);
            story.add(format_args!("The measurement picks {}", shift.to));
            tell_shift(before, after, shift, story);
        }
    }
    if let Some(ghost) = after.displaced {
        return story.add(format_args!(
            "{} is displaced from {} of board {}",
            ghost.man, ghost.square, ghost.board
        ));
    }
    let side = after.side();
    match after.boards.alert(side) {
        Alert::None => {}
        Alert::Threat => story.add(format_args!("{side}'s king is threatened")),
        Alert::Check => story.add(format_args!("{side} is in check")),
    }
}

fn tell_shift(
    before: &Position,
    after: &Position,
    Shift { board, from, to }: Shift,
    story: &mut Story,
) {
    match (before.displaced, before.boards.at(board, from)) {
        (Some(ghost), _) if ghost.board == board => {
            story.add(format_args!("{} is saved, and is whole on {to}", ghost.man));
        }
        (Some(ghost), _) => {
            return story
                .add(format_args!("{} is forfeited, with its partner on {from}", ghost.man));
        }
        (None, Some(ghost)) => {
            story.add(format_args!(
                "{} collapses from {from} onto its partner, and is whole on {to}",
                ghost.man
            ));
        }
        (None, None) => {}
    }
    if let Some(ghost) = before.boards.at(board, to).filter(|_| after.displaced.is_none()) {
        story.add(format_args!("{} is displaced with no partner, and is lost", ghost.man));
    }
}
