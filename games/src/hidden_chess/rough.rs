//! The odds when no world can be found: each hidden piece is spread evenly over where it could hide.

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{
    belief::Chances,
    inference::Worlds,
    report::RefereeReport,
    world::{PLACES, Possibility},
};
use crate::{
    Side,
    chess::{BitBoard, Kind, Square, is_last_rank},
};

const GUESSES: usize = 200;

#[derive(Clone)]
pub struct Rough {
    pub chances: Chances,
}

fn hiding_places(kind: Kind, unseen_squares: BitBoard) -> Vec<Square> {
    unseen_squares
        .into_iter()
        .filter(|&square| kind != Kind::Pawn || !is_last_rank(square))
        .collect()
}

fn kinds(chances: &[[f64; 6]; 64]) -> [(Kind, f64); 6] {
    Kind::ALL.map(|kind| (kind, chances.iter().map(|square| square[kind as usize]).sum()))
}

impl Rough {
    /// Each piece keeps the odds of kind that it had `before`.
    pub fn new(before: &Chances, report: &RefereeReport, player: Side) -> Self {
        let mut chances = vec![[[0.0; 6]; 64]; PLACES];
        let unseen_squares = report.unseen_squares(player);
        for (place, own) in report.visible.pieces() {
            chances[place][own.square as usize][own.kind as usize] = 1.0;
        }
        for place in report.hidden() {
            for (kind, chance) in kinds(&before[place]) {
                // A pawn that has nowhere to hide must have been promoted.
                let kind =
                    if hiding_places(kind, unseen_squares).is_empty() { Kind::Queen } else { kind };
                let squares = hiding_places(kind, unseen_squares);
                for &square in squares.iter() {
                    chances[place][square as usize][kind as usize] += chance / squares.len() as f64;
                }
            }
        }
        Self { chances }
    }

    /// Worlds drawn from these odds. If any has one king and agrees on check, all do.
    pub fn guesses(&self, report: &RefereeReport, player: Side, rng: &mut ChaCha8Rng) -> Worlds {
        let unseen_squares = report.unseen_squares(player);
        let kinds = Vec::from_iter(self.chances.iter().map(kinds));
        let guess = |_| {
            let mut world = report.visible;
            let mut free = unseen_squares;
            for place in report.hidden() {
                let kind = kinds[place]
                    .choose_weighted(rng, |entry| entry.1)
                    .map_or(Kind::Pawn, |entry| entry.0);
                let square = hiding_places(kind, free).choose(rng).copied();
                world.set(place, square.map(|square| Possibility { square, kind }));
                free -= square.into_iter().collect();
            }
            world
        };
        let all = Vec::from_iter((0..GUESSES).map(guess));
        let sound = all.iter().copied().filter(|world| {
            let position = world.beside(report.own, !player);
            position.of(!player, Kind::King).len() == 1
                && position.is_in_check(player) == report.check
        });
        let kept = Some(Vec::from_iter(sound)).filter(|sound| !sound.is_empty()).unwrap_or(all);
        kept.iter().map(|&world| (world, 1.0 / kept.len() as f64)).collect()
    }
}
