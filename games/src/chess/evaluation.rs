//! A rough worth of men and positions, in hundredths of a pawn.

use super::{Kind, Man, Move, Position, SIDES, Square};
use crate::Side;

/// The usual count, in pawns.
pub fn material(kind: Kind) -> i32 {
    [1, 3, 3, 5, 9, 0][kind as usize]
}

/// What taking a man gains.
pub fn capture_value(kind: Kind) -> i32 {
    if kind == Kind::King { 3000 } else { 100 * material(kind) }
}

/// From 0 in a corner to 6 in the centre.
fn centrality(square: Square) -> i32 {
    [square.file() as i32, square.rank() as i32].map(|line| line.min(7 - line)).iter().sum()
}

/// What a man on a square is worth to White.
pub fn worth(man: Man, square: Square) -> i32 {
    let advance = square.rank().relative_to(man.side.into()) as i32;
    let place = match man.kind {
        Kind::Pawn => 2 * advance * advance + 2 * centrality(square),
        Kind::King => -4 * advance,
        kind => [0, 8, 5, 2, 1][kind as usize] * centrality(square),
    };
    (capture_value(man.kind) + place) * [1, -1][man.side as usize]
}

/// From centipawns to the scale of [`State::evaluate`](crate::State::evaluate).
pub fn squashed(score: f64) -> f64 {
    0.98 * score / (score.abs() + 1000.0)
}

impl Position {
    /// The worth of all its men.
    pub fn placed(&self) -> i32 {
        let men = SIDES.into_iter().flat_map(|side| Kind::ALL.map(|kind| Man { side, kind }));
        let all = |man: Man| {
            self.of(man.side, man.kind).into_iter().map(|square| worth(man, square)).sum::<i32>()
        };
        men.map(all).sum()
    }

    /// How well White stands.
    pub fn score(&self) -> i32 {
        let lead = self.placed();
        let loser = if lead > 0 { Side::Black } else { Side::White };
        // To mate, the side that is far ahead drives the other king to the edge, and follows it.
        let chase = self
            .king(loser)
            .zip(self.king(!loser))
            .filter(|_| lead.abs() > 400 && self.side(loser).len() < 5);
        lead + chase.map_or(0, |(prey, hunter)| {
            let gap = (prey.file() as i32 - hunter.file() as i32).abs()
                + (prey.rank() as i32 - hunter.rank() as i32).abs();
            lead.signum() * (200 - 14 * centrality(prey) - 8 * gap)
        })
    }

    /// The material that a move wins at once.
    pub fn material_gain(&self, chosen: Move) -> i32 {
        let victim = self.victim(chosen).and_then(|square| self.at(square));
        victim.map_or(0, |man| capture_value(man.kind))
            + chosen.promotion.filter(|&kind| kind == Kind::Queen).map_or(0, capture_value)
    }

    /// How soon search should try a move: first the capture of much by little.
    pub fn move_priority(&self, chosen: Move) -> i32 {
        self.at(chosen.from).map_or(0, |man| match self.material_gain(chosen) {
            0 => (worth(man, chosen.to) - worth(man, chosen.from)) * [1, -1][man.side as usize],
            material_gain => 10 * material_gain - material(man.kind),
        })
    }
}
