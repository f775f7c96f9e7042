//! Reads movements, collapses and resolutions, and says why one is illegal.

use super::{
    boards::{BOTH, Which},
    moves::{Clash, Leg, Move, Shift},
    state::Position,
};
use crate::{
    State, Turn,
    chess::{
        Kind, Square,
        notation::{Pattern, only, readings, squares},
        refusal::{OVER, why_not},
    },
};

/// Text such as `A:f3h3` or `f3=h3`.
fn reunion(text: &str) -> Option<Move> {
    let two = |text: &str| <[Square; 2]>::try_from(squares(text)?).ok();
    if let Some((board, rest)) = text.split_once(':') {
        let board =
            BOTH.into_iter().find(|which| which.to_string().eq_ignore_ascii_case(board.trim()))?;
        return two(rest).map(|[from, to]| Move::Shift(Shift { board, from, to }));
    }
    if text.contains('=') { two(text).map(Move::Toss) } else { None }
}

impl Position {
    pub fn read(&self, text: &str) -> Result<Move, String> {
        match (reunion(text), self.displaced) {
            _ if self.turn() != Turn::Choose => Err(OVER.into()),
            (Some(chosen), _) if self.shifts().any(|legal| legal == chosen) => Ok(chosen),
            (_, Some(ghost)) => {
                let ways: Vec<String> = self.shifts().map(|way| way.to_string()).collect();
                Err(format!(
                    "{} on {} is displaced, and must first be resolved with {}",
                    ghost.man,
                    ghost.square,
                    ways.join(" or ")
                ))
            }
            (Some(chosen), None) => Err(self.why_not_collapse(chosen)),
            (None, None) => self.read_movement(text),
        }
    }

    fn why_not_collapse(&self, chosen: Move) -> String {
        let Shift { board, from, to } = match chosen {
            Move::Shift(shift) if !self.measures => shift,
            Move::Toss(squares) if self.measures => Shift::onto(Which::B, squares),
            _ if self.measures => return "with collapse=measure, name the ghosts on A and on B, as in f3=h3".into(),
            _ => return "name the board of the ghost that shifts, as in A:f3h3; `=` is for collapse=measure".into(),
        };
        match self.boards.ghosts(board, self.setup.side).find(|ghost| ghost.square == from) {
            None => format!("{} has no ghost on {from} of board {board}", self.setup.side),
            Some(ghost) if !self.boards.partners(ghost).has(to) => {
                format!(
                    "the {} on {from} has no partner on {to} of board {}",
                    ghost.man.name(),
                    board.other()
                )
            }
            _ => format!(
                "it {} the king in check",
                if self.measures { "may leave" } else { "leaves" }
            ),
        }
    }

    fn read_movement(&self, text: &str) -> Result<Move, String> {
        let parts: Vec<&str> =
            text.split('+').filter(|part| part.contains(char::is_alphanumeric)).collect();
        let ([a, b] | [a @ b]) = parts[..] else {
            return Err(
                "a movement is one move for both boards, or A's and B's joined by `+`".into()
            );
        };
        let on_a = readings(a)?;
        let on_b = readings(b)?;
        let legs = self.all_legs();
        let patterns: Vec<[Pattern; 2]> = match parts.len() {
            1 => on_a.iter().map(|&both| [both; 2]).collect(),
            _ => on_a.iter().flat_map(|&a| on_b.iter().map(move |&b| [a, b])).collect(),
        };
        let fitting = |patterns: [Pattern; 2]| {
            let fits = |board: Which, leg: &Leg| {
                patterns[board as usize].fits(&self.boards[board], leg.chosen)
            };
            BOTH.map(|board| {
                legs[board as usize]
                    .iter()
                    .copied()
                    .filter(|leg| fits(board, leg))
                    .collect::<Vec<_>>()
            })
        };
        let legal = |patterns| {
            self.movements(&fitting(patterns))
                .map(|pair| Move::Movement(pair.map(|leg| leg.chosen)))
                .collect()
        };
        only(&patterns, legal)?.ok_or_else(|| self.why_not_move(patterns[0], fitting(patterns[0])))
    }

    fn why_not_move(&self, patterns: [Pattern; 2], legs: [Vec<Leg>; 2]) -> String {
        let side = self.setup.side;
        if let Some(board) = BOTH.into_iter().find(|&board| legs[board as usize].is_empty()) {
            let position = &self.boards[board];
            let fault = why_not(position, side, patterns[board as usize], position.occupied());
            return format!(
                "on board {board}, {}",
                fault.unwrap_or("an Existing king is never captured".into())
            );
        }
        let is_split = legs
            .iter()
            .zip(&self.boards.positions)
            .any(|(legs, position)| position.kind(Kind::King).has(legs[0].chosen.from));
        match legs[0][0].clash(&legs[1][0], self.boards.has_whole_king(side)) {
            Some(Clash::HalfCapture) => "an Existing piece is taken only on both boards at once, by pieces of one kind on one square",
            Some(Clash::HalfKingCapture) => "a ghost king is displaced only by two moves that put one kind on one square",
            _ if is_split => "an Existing piece would attack the king",
            _ => "it leaves the king in check",
        }
        .into()
    }
}
