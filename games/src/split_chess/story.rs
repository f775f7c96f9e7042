//! What a move did, in words.

use ketboard_support::{format::percent, text::counted};

use super::{
    SplitChess,
    action::{Action, Effect, Question},
    moves::Move,
    superposition::Superposition,
};
use crate::{
    Played, Story,
    chess::{BitBoard, Position, Square, story::movement_of, view::names},
    story::{listed, part_of},
};

pub fn tell(game: &SplitChess, played: Played<SplitChess>, story: &mut Story) {
    let before = &played.before.position;
    let after = &game.position;
    let Some(action) = Action::of(played.chosen, before.kinds()) else { return };
    let mut outcomes = played.outcomes.iter();
    let mut state = before.superposition.clone();
    let mut goes_ahead = true;
    if let Some(question) = action.question {
        goes_ahead = state.sure(question).unwrap_or_else(|| outcomes.next() == Some(&"1"));
        state.collapse(question, goes_ahead);
        tell_answer(action, question, goes_ahead, &before.superposition, before.kinds(), story);
    }
    let mut moved = BitBoard::EMPTY;
    if goes_ahead {
        tell_effect(action, before.kinds(), &mut state, story);
        let [sources, targets] = action.chosen.ends();
        moved = sources | targets;
    }
    if outcomes.len() > 0 {
        let reason = match state.all().len() > before.cap {
            true => "There are too many terms",
            false => "The game ends",
        };
        story.add(format_args!("{reason}, which takes {}", counted(outcomes.len(), "measurement")));
    }
    let settled = (before.superposition.uncertain() & after.superposition.full) - moved;
    let found = after.kinds().men().filter(|&(square, _)| settled.has(square));
    story.add_list("Now certain:", found.map(|(square, man)| format!("{man} on {square}")));
}

fn tell_answer(
    action: Action,
    question: Question,
    answer: bool,
    before: &Superposition,
    kinds: &Position,
    story: &mut Story,
) {
    let side = action.man.side;
    let uncertain = |squares: BitBoard| names(squares & before.uncertain());
    let [sources, targets] = action.chosen.ends().map(|squares| names(squares).concat());
    match (question, answer) {
        (_, true) if before.sure(question).is_some() => {}
        (Question::Arrives { from, path }, true) => {
            let man = kinds.at(from).unwrap_or(action.man);
            let path = if uncertain(path).is_empty() { "" } else { ", with a clear path" };
            story.add(format_args!("The measurement finds {man} on {from}{path}"));
        }
        (_, true) => {
            story.add(format_args!(
                "The measurement finds {} empty",
                listed(&uncertain(question.squares()))
            ));
        }
        (Question::Arrives { from, path }, false) => {
            let name = kinds.at(from).unwrap_or(action.man).name();
            let cause = match (before.full.has(from), uncertain(path).is_empty()) {
                (true, _) => "its path is blocked".to_owned(),
                (false, true) => format!("the {name} is not there"),
                (false, false) => format!("the {name} is not there with a clear path"),
            };
            story.add(format_args!(
                "{side} tries to capture from {sources} on {targets}, but {cause}"
            ));
            story.add("The turn is spent");
        }
        (_, false) => {
            story.add(format_args!(
                "{side} tries to move from {sources} to {targets}, but a piece is in the way"
            ));
            story.add("The turn is spent");
        }
    }
}

/// This applies the effect to the `state`.
fn tell_effect(action: Action, kinds: &Position, state: &mut Superposition, story: &mut Story) {
    let before = state.chances();
    let uncertain = state.uncertain();
    state.apply(action.effect);
    let after = state.chances();
    let part = |square: Square| match kinds.at(square) {
        Some(man) if before[square as usize] > 1e-9 => part_of(man, before[square as usize]),
        _ => "nothing".to_owned(),
    };
    let told = match action.chosen {
        Move::Standard(own) => movement_of(&part(own.from), kinds, own),
        Move::Split { from, to: [a, b] } => {
            format!("{} splits from {from} to {a} and {b}", part(from))
        }
        Move::Merge { from: [a, b], to } => {
            format!("{} merges from {a} and {b} to {to}", action.man)
        }
    };
    match action.effect {
        Effect::Capture { to, .. } => story.add(format_args!("{told}, and takes {}", part(to))),
        Effect::PawnCapture { from, to } if before[to as usize] < 1e-9 => {
            story.add(format_args!("The pawn finds nothing on {to}, and stays on {from}"));
        }
        Effect::PawnCapture { from, to } => {
            story.add(format_args!("{told}, and takes {}", part(to)));
            if uncertain.has(to) {
                story.add(format_args!("It stays on {from} if that was not there"));
            }
        }
        Effect::EnPassant { victim, .. } => {
            let taken = before[victim as usize] - after[victim as usize];
            let pawn = format!("{}'s pawn", !action.man.side);
            story.add(format_args!("{told}, and takes {} en passant", part_of(pawn, taken)));
        }
        Effect::Merge { from: [a, b], to, .. } => {
            story.add(told);
            story.add_merge([to, a, b].map(|square| (square, after[square as usize])));
        }
        Effect::Slide { to, path, .. } if !path.is_disjoint(uncertain) => {
            let squares = names(path & uncertain).join(" or ");
            story.add(format_args!("{told}, unless a piece is on {squares}"));
            story.add(format_args!("It is on {to} with chance {}", percent(after[to as usize])));
        }
        Effect::Split { paths: [a, b], .. } if !(a | b).is_disjoint(uncertain) => {
            story.add(format_args!("{told}, as far as its paths are clear"));
        }
        Effect::Castle { path, .. } if !path.is_disjoint(uncertain) => {
            story.add(format_args!("{told}, if the way is clear"));
        }
        Effect::Slide { .. } | Effect::Split { .. } | Effect::Castle { .. } => story.add(told),
    }
}
