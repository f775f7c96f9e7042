//! Renews a sample that is collapsing, by replaying the observations with hindsight.
//!
//! Later reports say where pieces were going to be seen. A world that cannot get them there in time
//! is dropped early, and one that is nearly there is drawn more often and weighted less.

use std::sync::{Arc, LazyLock};

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    belief::Belief,
    inference::{Worlds, thin, update},
    report::{Cause, Observation},
    world::{PLACES, Possibility, World},
};
use crate::{
    Side,
    chess::{BitBoard, Kind, Man, Square, attacks},
};

/// The worlds whose moves one rebuild may try, over all its steps.
const EFFORT: usize = 12_000;
/// How much less often a world is drawn for each move that it still has to make.
const PULL: f64 = 0.2;
const NEVER: u32 = 1000;

/// The fewest moves between two squares of an empty board, for each kind.
static DISTANCES: LazyLock<[[[u8; 64]; 64]; 6]> = LazyLock::new(|| {
    Kind::ALL.map(|kind| {
        Square::ALL.map(|from| {
            let mut distances = [u8::MAX; 64];
            let mut edge = from.bitboard();
            let mut reached = from.bitboard();
            for distance in 0..8 {
                for square in edge {
                    distances[square as usize] = distance;
                }
                let onward = edge.into_iter().map(|square| {
                    attacks(Man { side: Side::White, kind }, square, BitBoard::EMPTY)
                });
                edge = onward.fold(BitBoard::EMPTY, |all, more| all | more) - reached;
                reached |= edge;
            }
            distances
        })
    })
});

/// At least how many moves of its own a piece needs to become another possibility.
fn distance(from: Possibility, to: Possibility, side: Side, may_castle: bool) -> u32 {
    let [start, end] = [from, to].map(|own| own.square.rank().relative_to(side.into()) as u32);
    let steps = |end: u32| {
        end.checked_sub(start).map_or(NEVER, |ranks| ranks - u32::from(start == 1 && ranks > 1))
    };
    match from.kind {
        Kind::Pawn if to.kind != Kind::Pawn => steps(7),
        Kind::Pawn => steps(end),
        kind if kind != to.kind => NEVER,
        Kind::Rook if may_castle => 0,
        Kind::King if may_castle => u32::from(from != to),
        kind => Some(DISTANCES[kind as usize][from.square as usize][to.square as usize])
            .filter(|&moves| moves < u8::MAX)
            .map_or(NEVER, u32::from),
    }
}

/// A piece's next sighting, with the moves that it and that its whole side have until then.
struct Sighting {
    place: usize,
    seen: Possibility,
    own_moves: u32,
    all_moves: u32,
}

/// The soonest first.
fn sightings(future: &[Arc<Observation>]) -> Vec<Sighting> {
    let mut found = Vec::<Sighting>::new();
    let mut own_moves = [0; PLACES];
    let mut all_moves = 0;
    for report in future.iter().filter_map(|observation| {
        if let Observation::Report(report) = &**observation { Some(report) } else { None }
    }) {
        if let Cause::Opponent(mover) = report.cause {
            all_moves += 1;
            for place in (0..PLACES).filter(|&place| mover.is_none_or(|mover| mover == place)) {
                own_moves[place] += 1;
            }
        }
        for (place, seen) in report.visible.pieces() {
            if found.iter().all(|earlier| earlier.place != place) {
                found.push(Sighting { place, seen, own_moves: own_moves[place], all_moves });
            }
        }
    }
    found
}

/// How well a world is placed for the sightings to come. It is 0 only if it cannot meet them.
fn proposal_weight(world: &World, sightings: &[Sighting], side: Side) -> f64 {
    let mut needed = 0;
    let mut proposal_weight = 1.0;
    for Sighting { place, seen, own_moves, all_moves } in sightings {
        let moves =
            world.get(*place).map_or(NEVER, |own| distance(own, *seen, side, world.rights != 0));
        needed += moves;
        if moves > *own_moves || needed > *all_moves {
            return 0.0;
        }
        proposal_weight *= PULL.powi(moves as i32);
    }
    proposal_weight
}

/// A sample of the worlds after the `observations` that followed an exact belief. It may be empty.
pub fn rebuild(
    anchor: &Belief,
    observations: &[Arc<Observation>],
    player: Side,
    rng: &mut ChaCha8Rng,
) -> Worlds {
    let mut worlds = anchor.worlds.clone();
    let mut last = &anchor.last;
    let draws = (2 * EFFORT / observations.len().max(2)).max(1);
    for (step, item) in observations.iter().enumerate() {
        let sightings = sightings(&observations[step..]);
        let proposal_weight = |world: &World| proposal_weight(world, &sightings, !player);
        worlds.retain_mut(|(world, weight)| {
            *weight *= proposal_weight(world);
            *weight > 0.0
        });
        if worlds.len() > draws {
            thin(&mut worlds, draws, rng.random());
        }
        for (world, weight) in worlds.iter_mut() {
            *weight /= proposal_weight(world);
        }
        worlds = update(&worlds, last, item, player);
        if worlds.is_empty() {
            break;
        } else if let Observation::Report(report) = &**item {
            last = report;
        }
    }
    worlds
}
