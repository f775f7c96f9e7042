//! A turn, step by step: which half, what is taken, the cap, and the end.

use super::{
    halves::{Candidate, Half, Move, Scan, candidates, turns},
    worlds::{World, Worlds},
};
use crate::{
    Side, State, Status, Turn,
    chess::{self, Kind, NO_PROGRESS_LIMIT, Repetitions, digest, evaluation, fen::Setup},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Choose,
    /// Which half is played? The answer is 0 or 1.
    Half(Move),
    /// What is taken? The answer is a place in [`CAPTURE_OUTCOMES`].
    Capture(Move),
    /// Which way did the oldest coin fall?
    Coin,
    Over(Status),
}

pub const CAPTURE_OUTCOMES: [&str; 3] = ["miss", "hit", "king"];

#[derive(Clone, Debug)]
pub struct Position {
    pub worlds: Worlds,
    /// The side to move and the clock. Its position is not kept up.
    pub setup: Setup,
    pub phase: Phase,
    pub cap: usize,
    pub seen: Repetitions,
    event: Option<usize>,
}

impl World {
    /// Its place in [`CAPTURE_OUTCOMES`].
    fn capture(&self) -> usize {
        let victim = self.assigned.and_then(|(own, _)| self.position.victim(own));
        victim.map_or(0, |square| 1 + usize::from(self.position.kind(Kind::King).has(square)))
    }
}

impl Position {
    pub fn new(mut setup: Setup, cap: usize, seen: Repetitions) -> Self {
        setup.position.drop_idle_en_passant(setup.side);
        let worlds = Worlds::new(setup.position);
        let mut position = Self { worlds, setup, phase: Phase::Choose, cap, seen, event: None };
        position.phase = position.verdict();
        position
    }

    pub fn scans(&self) -> Vec<Scan> {
        self.worlds.positions().map(|position| Scan::of(position, self.setup.side)).collect()
    }

    /// The chance that the side to move has its king attacked.
    pub fn check(&self) -> f64 {
        self.worlds.chance(|world| world.position.is_in_check(self.setup.side))
    }

    /// A world's answer to the waiting question.
    pub fn answer(&self, world: &World) -> usize {
        match self.phase {
            Phase::Half(_) => world.assigned.is_some_and(|(_, second)| second).into(),
            Phase::Capture(_) => world.capture(),
            _ => (world.bits & 1).into(),
        }
    }

    /// The answers that are possible, with their chances.
    pub fn answers(&self) -> Vec<(usize, f64)> {
        let mut counts = [0.0; 3];
        for world in &self.worlds.list {
            counts[self.answer(world)] += 1.0;
        }
        let chances = counts.map(|count| count / self.worlds.list.len() as f64);
        (0..).zip(chances).filter(|answer| answer.1 > 0.0).collect()
    }

    /// Keeps the worlds that have an outcome, and says whether there is such an outcome.
    pub fn collapse(&mut self, outcome: usize) -> bool {
        let Some(&(answer, _)) = self.answers().get(outcome) else { return false };
        let mut worlds = std::mem::take(&mut self.worlds.list);
        worlds.retain(|world| self.answer(world) == answer);
        self.worlds.list = worlds;
        true
    }

    /// Gives each world its move.
    pub fn assign_moves(&mut self, chosen: Move) {
        let scans = self.scans();
        let [first, second] = [Some(chosen.0), chosen.1].map(|half| Candidate::of(half?, &scans));
        let mut prefers_second = false;
        if let Some((first, second)) = first.zip(second) {
            prefers_second = first.is_sure && !second.is_sure;
            if first.is_sure == second.is_sure && first.overlaps(&second, scans.len()) {
                self.worlds.add_coin(chosen);
            }
        }
        for (place, world) in self.worlds.list.iter_mut().enumerate() {
            let scan = &scans[place % scans.len()];
            let wish = prefers_second || place >= scans.len();
            world.assigned = [wish, !wish]
                .into_iter()
                .find_map(|second| Some((scan.fit(chosen.half(second))?.0, second)));
        }
    }

    /// Goes on from a question on which all worlds now agree, until they differ on one.
    fn go_on(&mut self) {
        loop {
            self.phase = match self.phase {
                Phase::Half(chosen) => Phase::Capture(chosen),
                Phase::Capture(_) => self.make_moves(),
                _ => {
                    self.worlds.tidy();
                    self.verdict()
                }
            };
            if self.turn() != Turn::Measure || self.answers().len() > 1 {
                return;
            }
        }
    }

    fn make_moves(&mut self) -> Phase {
        let capture = self.worlds.list[0].capture();
        let mover = self.setup.side;
        let mut pawn_moved = false;
        for world in &mut self.worlds.list {
            let Some((own, _)) = world.assigned.take() else { continue };
            pawn_moved |= world.position.kind(Kind::Pawn).has(own.from);
            world.position.play(own);
        }
        if capture > 0 {
            self.seen.forget();
            self.event = Some(1);
        }
        self.setup.pass(capture > 0 || pawn_moved);
        self.worlds.tidy();
        if CAPTURE_OUTCOMES[capture] == "king" {
            Phase::Over(Status::won_by(mover))
        } else {
            self.verdict()
        }
    }

    fn verdict(&mut self) -> Phase {
        if self.worlds.coins.len() > self.cap {
            return Phase::Coin;
        }
        let scans = self.scans();
        if !scans[0]
            .plain()
            .any(|half| Candidate::of(half, &scans).is_some_and(|found| found.is_sure))
        {
            let all = candidates(&scans);
            if turns(&all).next().is_none() {
                return match (all.is_empty(), self.check()) {
                    (true, 1.0) => Phase::Over(Status::won_by(!self.setup.side)),
                    (true, 0.0) => Phase::Over(Status::Draw),
                    _ => Phase::Coin,
                };
            }
        }
        let is_drawn = self.worlds.positions().all(chess::Position::has_only_kings)
            || self.seen.is_third(digest((self.setup.side, self.worlds.digest())))
            || self.setup.clock >= NO_PROGRESS_LIMIT;
        if is_drawn { Phase::Over(Status::Draw) } else { Phase::Choose }
    }

    /// The most of some figure that a half has in any world.
    fn best(
        &self,
        scans: &[Scan],
        half: Half,
        figure: fn(&chess::Position, chess::Move) -> i32,
    ) -> Option<i32> {
        scans
            .iter()
            .zip(self.worlds.positions())
            .filter_map(|(scan, position)| Some(figure(position, scan.fit(half)?.0)))
            .max()
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["quiet pairs", "captures"];
    const NEEDS_SHORTLIST: bool = true;

    fn turn(&self) -> Turn {
        match self.phase {
            Phase::Choose => Turn::Choose,
            Phase::Over(status) => Turn::Over(status),
            _ => Turn::Measure,
        }
    }

    fn side(&self) -> Side {
        self.setup.side
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        if self.phase == Phase::Choose {
            // Over these nested iterators, a `for` loop is much slower.
            turns(&candidates(&self.scans())).for_each(|legal| moves.push(legal));
        }
    }

    /// The sure halves alone, and each conditional capture with one partner.
    fn shortlist(&self, forcing: bool, moves: &mut Vec<Move>) {
        let scans = self.scans();
        let all = candidates(&scans);
        let with_promise = |one: &Candidate| {
            let wins = self.best(&scans, one.half, chess::Position::material_gain) > Some(0);
            let chosen = match one.is_sure {
                true if wins || !forcing => Move(one.half, None),
                false if wins => {
                    Move::pair(one.half, all.iter().find(|other| one.pairs_with(other))?.half)
                }
                _ => return None,
            };
            Some((-self.best(&scans, one.half, chess::Position::move_priority)?, chosen))
        };
        let mut found: Vec<_> = all.iter().filter_map(with_promise).collect();
        found.sort_by_key(|found| found.0);
        moves.clear();
        moves.extend(found.into_iter().map(|found| found.1));
    }

    fn is_classical(chosen: Move) -> bool {
        chosen.1.is_none()
    }

    fn play(&mut self, chosen: Move) {
        self.assign_moves(chosen);
        self.phase = Phase::Half(chosen);
        self.event = chosen.1.map(|_| 0);
        if self.answers().len() == 1 || self.worlds.list.iter().all(|world| world.capture() == 0) {
            self.go_on();
        }
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        odds.clear();
        odds.extend(self.answers().into_iter().map(|answer| answer.1));
    }

    fn resolve(&mut self, outcome: usize) {
        if self.collapse(outcome) {
            self.go_on();
        }
    }

    fn event(&self) -> Option<usize> {
        self.event
    }

    fn evaluate(&self) -> f64 {
        let total: f64 = self.worlds.positions().map(|position| f64::from(position.score())).sum();
        evaluation::squashed(total / self.worlds.list.len() as f64)
    }

    fn weight(&self) -> u64 {
        4 + 8 * self.worlds.list.len() as u64
    }

    fn key(&self) -> u64 {
        let worlds: Vec<_> =
            self.worlds.list.iter().map(|world| (world.bits, &world.position)).collect();
        digest((worlds, self.setup.side, self.setup.clock))
    }
}
