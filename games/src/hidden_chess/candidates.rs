//! Every possibility of each piece that the reports have not ruled out. Unlike a sample of worlds,
//! this never loses the truth.
//!
//! It follows each piece by itself, so it keeps some possibilities that only the pieces together
//! would rule out. Its chances are those of a Bayesian filter that takes the pieces as independent.

use cozy_chess::{get_pawn_attacks, get_pawn_quiets};
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{
    inference::Worlds,
    report::{Cause, Observation, RefereeReport},
    spread::Spread,
    world::{PLACES, Possibility, World},
};
use crate::{
    Side,
    chess::{BitBoard, File, Kind, Man, Square, attacks, between, promotions},
};

const GUESSES: usize = 200;
/// About how often a side that may castle does so, as a share of its moves.
const CASTLING_CHANCE: f64 = 0.01;
/// A square is never taken to be surer than this to be occupied, unless one piece is certainly on it.
const MOST_OCCUPIED: f64 = 0.99;

#[derive(Clone)]
pub struct Candidates {
    player: Side,
    /// By place. That of a piece that has been taken is empty.
    pub pieces: [Spread; PLACES],
    /// The home square of each king and rook that may still castle.
    homes: [Option<Square>; PLACES],
}

impl Candidates {
    /// Those of exact odds.
    pub fn of(worlds: &Worlds, last: &RefereeReport, player: Side) -> Self {
        let mut homes = [None; PLACES];
        for (world, _) in worlds.iter().filter(|(world, _)| world.rights != 0) {
            let rooks = world.beside(last.own, !player).rights_of(!player);
            for (place, own) in world.pieces() {
                if own.kind == Kind::King || rooks.has(own.square) {
                    homes[place] = Some(own.square);
                }
            }
        }
        let mut pieces = Spread::of_worlds(worlds);
        for piece in &mut pieces {
            piece.normalise();
        }
        Self { player, pieces, homes }
    }

    /// Takes in an observation. `last` is the latest report before it.
    pub fn after(&self, last: &RefereeReport, observation: &Observation) -> Self {
        let Observation::Report(report) = observation else { return self.clone() };
        let pieces = match report.cause {
            Cause::Opponent(mover) => self.after_move(last, report, mover),
            Cause::Start | Cause::Own(_) => {
                std::array::from_fn(|place| self.fitting(place, self.pieces[place].clone(), report))
            }
        };
        let mut next = Self { pieces, ..*self };
        next.deduce();
        next.share_squares();
        next
    }

    /// The part of a piece's `spread` that would give this report.
    fn fitting(&self, place: usize, mut spread: Spread, report: &RefereeReport) -> Spread {
        let unseen = report.unseen_squares(self.player);
        let may_block = unseen | report.visible_board(self.player).occupied();
        let king = report.own.of(self.player, Kind::King);
        let must_check = |own: Possibility| {
            let man = Man { side: !self.player, kind: own.kind };
            !attacks(man, own.square, may_block).is_disjoint(king)
        };
        spread.retain(|own| match report.visible.get(place) {
            Some(seen) => own == seen,
            None => {
                report.standing[place]
                    && unseen.has(own.square)
                    && (report.check || !must_check(own))
            }
        });
        spread
    }

    /// The opponent has moved one piece, which is the `mover` if the report names it.
    fn after_move(
        &self,
        last: &RefereeReport,
        report: &RefereeReport,
        mover: Option<usize>,
    ) -> [Spread; PLACES] {
        let may_move = |place: usize| mover.is_none_or(|mover| mover == place);
        let victim = (last.own.side(self.player) - report.own.side(self.player)).next_square();
        let may_castle = victim.is_none()
            && (0..PLACES)
                .any(|place| may_move(place) && self.at_home(place, Kind::King).is_some());
        let stayed: [Spread; PLACES] =
            std::array::from_fn(|place| self.fitting(place, self.stays(place, may_castle), report));
        let moved: [Spread; PLACES] = std::array::from_fn(|place| {
            if may_move(place) {
                self.fitting(place, self.moves(place, last, victim), report)
            } else {
                Spread::default()
            }
        });

        // A piece is the mover if it made a move that fits, and all the others fit where they stood.
        let chance_of_mover: [f64; PLACES] = std::array::from_fn(|place| {
            let others = (0..PLACES).filter(|&other| other != place && report.standing[other]);
            moved[place].total() * others.map(|other| stayed[other].total()).product::<f64>()
        });
        std::array::from_fn(|place| {
            let others = (0..PLACES).filter(|&other| other != place);
            let chance_of_staying = others.map(|other| chance_of_mover[other]).sum();
            Spread::mixed([
                (&moved[place], chance_of_mover[place]),
                (&stayed[place], chance_of_staying),
            ])
        })
    }

    /// The square from which a piece may castle as this kind, and the chance that it is there.
    fn at_home(&self, place: usize, kind: Kind) -> Option<(Square, f64)> {
        let square = self.homes[place]?;
        Some((square, self.pieces[place].chance(Possibility { square, kind })?))
    }

    /// Where a piece is if another one moved. A rook goes along when its king castles.
    fn stays(&self, place: usize, may_castle: bool) -> Spread {
        let mut entries = self.pieces[place].entries().to_vec();
        if may_castle && let Some((home, chance)) = self.at_home(place, Kind::Rook) {
            for file in [File::D, File::F] {
                let square = Square::new(file, home.rank());
                entries.push((Possibility { square, kind: Kind::Rook }, chance * CASTLING_CHANCE));
            }
        }
        entries.into_iter().collect()
    }

    /// Where a piece's moves lead, each weighted by the chance that it can be made. If the move took
    /// one of the player's pieces, that stood on `victim`.
    fn moves(&self, place: usize, last: &RefereeReport, victim: Option<Square>) -> Spread {
        let side = !self.player;
        let mut vacancy = [1.0; 64];
        let mut blockers = last.own.side(self.player);
        for other in (0..PLACES).filter(|&other| other != place).map(|other| &self.pieces[other]) {
            blockers |= other.certain_square().map_or(BitBoard::EMPTY, Square::bitboard);
            for (own, chance) in other.entries() {
                vacancy[own.square as usize] -= chance;
            }
        }
        let mut entries = Vec::new();
        for &(Possibility { square: from, kind }, chance) in self.pieces[place].entries() {
            let targets = match (kind, victim) {
                (Kind::Pawn, None) => get_pawn_quiets(from, side.into(), blockers),
                (Kind::Pawn, Some(victim)) => {
                    let passed = last.own.en_passant.filter(|own| own.file() == victim.file());
                    get_pawn_attacks(from, side.into())
                        & passed.into_iter().chain([victim]).collect()
                }
                (_, None) => attacks(Man { side, kind }, from, blockers) - blockers,
                (_, Some(victim)) => {
                    attacks(Man { side, kind }, from, blockers) & victim.bitboard()
                }
            };
            for to in targets {
                let way = (between(from, to) | to.bitboard()).into_iter();
                let is_clear: f64 = way
                    .map(|square| f64::max(vacancy[square as usize], 1.0 - MOST_OCCUPIED))
                    .product();
                for promotion in promotions(kind, to) {
                    let own = Possibility { square: to, kind: promotion.unwrap_or(kind) };
                    entries.push((own, chance * is_clear));
                }
            }
        }
        if victim.is_none()
            && let Some((home, chance)) = self.at_home(place, Kind::King)
        {
            for file in [File::C, File::G] {
                let square = Square::new(file, home.rank());
                entries.push((Possibility { square, kind: Kind::King }, chance * CASTLING_CHANCE));
            }
        }
        entries.into_iter().collect()
    }

    /// No two pieces share a square, and just one is the king.
    fn deduce(&mut self) {
        let is_king = |own: &(Possibility, f64)| own.0.kind == Kind::King;
        for place in 0..PLACES {
            let square = self.pieces[place].certain_square();
            let entries = self.pieces[place].entries();
            let is_the_king = !entries.is_empty() && entries.iter().all(is_king);
            for other in (0..PLACES).filter(|&other| other != place) {
                self.pieces[other].retain(|own| {
                    Some(own.square) != square && !(is_the_king && own.kind == Kind::King)
                });
            }
        }
        let mut kings = self.pieces.iter_mut().filter(|own| own.entries().iter().any(is_king));
        if let (Some(only), None) = (kings.next(), kings.next()) {
            only.retain(|own| own.kind == Kind::King);
        }
        for place in 0..PLACES {
            if self.at_home(place, Kind::King).or(self.at_home(place, Kind::Rook)).is_none() {
                self.homes[place] = None;
            }
            self.pieces[place].normalise();
        }
    }

    /// Independent pieces may crowd onto one square. This scales them back, by Sinkhorn's method.
    fn share_squares(&mut self) {
        for _ in 0..100 {
            let mut occupied = [0.0; 64];
            for piece in self.pieces.iter().filter(|piece| piece.certain_square().is_none()) {
                for (own, chance) in piece.entries() {
                    occupied[own.square as usize] += chance;
                }
            }
            if occupied.iter().all(|&chance| chance <= (1.0 + MOST_OCCUPIED) / 2.0) {
                return;
            }
            for piece in &mut self.pieces {
                piece.scale(|own| {
                    MOST_OCCUPIED / f64::max(occupied[own.square as usize], MOST_OCCUPIED)
                });
                piece.normalise();
            }
        }
    }

    /// Worlds drawn from these odds. If any has one king and agrees on check, all do.
    pub fn guesses(&self, report: &RefereeReport, rng: &mut ChaCha8Rng) -> Worlds {
        let player = self.player;
        let mut order = Vec::from_iter(report.hidden());
        order.sort_by_key(|&place| self.pieces[place].entries().len());
        let guess = |_| {
            let mut world = report.visible;
            let mut taken = BitBoard::EMPTY;
            for &place in &order {
                let weight = |&(own, chance): &(Possibility, f64)| {
                    if taken.has(own.square) { 0.0 } else { chance }
                };
                if let Ok(&(own, _)) = self.pieces[place].entries().choose_weighted(rng, weight) {
                    world.set(place, Some(own));
                    taken |= own.square.bitboard();
                }
            }
            world
        };
        let is_sound = |world: &World| {
            let position = world.beside(report.own, !player);
            position.of(!player, Kind::King).len() == 1
                && position.is_in_check(player) == report.check
        };
        let mut guesses = Vec::from_iter((0..GUESSES).map(guess));
        if guesses.iter().any(is_sound) {
            guesses.retain(is_sound);
        }
        guesses.iter().map(|&world| (world, 1.0 / guesses.len() as f64)).collect()
    }
}
