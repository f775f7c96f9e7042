//! How well a side stands, for search: mostly the expected value of its pieces.

use super::position::Position;
use crate::Side;

const KING: f64 = 1.5;
/// What a man gains on its way to the far rank.
const ADVANCE: f64 = 0.15;
/// A man at home keeps the enemy from being crowned there.
const GUARD: f64 = 0.06;
/// What a king of the side that leads loses for each step that it is from an enemy.
const CHASE: f64 = 0.015;

fn material(position: &Position, side: Side) -> f64 {
    let last = position.settings.size - 1;
    let worth = |square: super::squares::Square| {
        let ranks = if side == Side::White { square.rank() } else { last - square.rank() };
        let man =
            1.0 + if ranks == 0 { GUARD } else { ADVANCE * f64::from(ranks) / f64::from(last) };
        position.clusters.chance(square) * if position.kings.has(square) { KING } else { man }
    };
    position.sides[side as usize].map(worth).sum()
}

/// Without this, a side that leads shuffles its kings until the game is drawn.
fn distance_to_enemy(position: &Position, side: Side) -> f64 {
    let own = position.sides[side as usize];
    let enemy = position.sides[!side as usize];
    let steps = |king| {
        let nearest = enemy.map(|other| other.distance(king)).min().unwrap_or_default();
        position.clusters.chance(king) * f64::from(nearest)
    };
    (own & position.kings).map(steps).sum()
}

pub fn for_white(position: &Position) -> f64 {
    let [white, black] = [Side::White, Side::Black].map(|side| material(position, side));
    let lead = match white - black {
        lead if lead > 0.5 => lead - CHASE * distance_to_enemy(position, Side::White),
        lead if lead < -0.5 => lead + CHASE * distance_to_enemy(position, Side::Black),
        lead => lead,
    };
    // A lead counts for more among fewer pieces, and for less as a draw draws near.
    let time_left = match position.settings.draw {
        0 => 1.0,
        draw => 1.0 - 0.5 * (f64::from(position.clock) / f64::from(draw)).min(1.0),
    };
    0.9 * time_left * lead / (white + black + 1.0)
}
