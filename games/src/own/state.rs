//! Turns a move's straight-line code into "measurement is a turn".
//!
//! The move runs on copies of the rules and the world. At a measurement with no outcome yet, the copies
//! are dropped and the state waits. Given the outcome, the move runs again from the top.

use std::{hash::BuildHasher, sync::Arc};

use ketboard_circuits::Step;
use rustc_hash::FxBuildHasher;

use super::{EVENTS, move_text::Move, rules::Rules};
use crate::{
    Side, State, Status, Turn, World, WorldError, faults,
    world::{Asking, Attempt, Merging, Operation, Stop, not_deterministic},
};

/// An evaluation must stay short of a win.
const BEST_GUESS: f64 = 0.98;

/// A position between two moves.
pub struct Position<R> {
    rules: R,
    pub world: World,
    pub status: Status,
    pub side: Side,
    /// In order.
    pub legal: Vec<Move>,
}

/// A move that waits for a measurement.
pub struct Waiting {
    chosen: Move,
    outcomes: Vec<usize>,
    /// What it did on the way.
    done: Vec<Operation>,
    pub asking: Asking,
}

/// A game of someone's own rules. It is its own searchable state, since it copies only pointers.
#[derive(Clone)]
pub struct OwnGame<R> {
    pub(super) name: Arc<str>,
    pub(super) position: Arc<Position<R>>,
    pub(super) waiting: Option<Arc<Waiting>>,
    /// That of the last move or the one that waits, if it merged before it measured.
    pub(super) merging: Option<Arc<Merging>>,
    has_failed: bool,
    /// A hash of the moves and outcomes so far. Nothing less can stand for the rules' own fields.
    path: u64,
}

impl<R: Rules> Position<R> {
    fn of(rules: R, world: World) -> Result<Self, WorldError> {
        let status = rules.status(&world)?;
        let side = rules.turn(&world)?;
        let texts = if status == Status::Ongoing { rules.moves(&world)? } else { Vec::new() };
        let mut legal = texts.iter().map(|text| Move::new(text)).collect::<Result<Vec<_>, _>>()?;
        legal.sort_unstable();
        legal.dedup();
        if status == Status::Ongoing && legal.is_empty() {
            return Err(
                "the rules give no legal move, though they say that the game goes on".into()
            );
        }
        Ok(Self { rules, world, status, side, legal })
    }

    fn check_same(&self, again: &Self) -> Result<(), WorldError> {
        let differences = [
            (self.status != again.status, "status"),
            (self.side != again.side, "turn"),
            (self.legal != again.legal, "list of moves"),
            (!self.rules.is_same(&again.rules), "value to one of their own attributes"),
        ];
        match differences.into_iter().find(|own| own.0) {
            Some((_, what)) => {
                Err(not_deterministic(&format!("the same play gave another {what}")))
            }
            None => Ok(()),
        }
    }
}

/// Runs some of the rules' code on a world, and returns the attempt as it then stands.
fn attempt(
    world: &mut World,
    attempt: Attempt,
    code: impl FnOnce(&mut World) -> Result<(), WorldError>,
) -> Result<Attempt, WorldError> {
    world.log.clear();
    world.attempt = Some(Box::new(attempt));
    let ran = code(world);
    let attempt = *world.attempt.take().ok_or("the rules replaced their world with another")?;
    match &attempt.stop {
        Some(Stop::Waiting(_)) => return Ok(attempt),
        Some(Stop::Strayed(error)) => return Err(ran.err().unwrap_or(error.clone())),
        None => ran?,
    }
    match attempt.expected.get(world.log.len()) {
        Some(next) => {
            Err(not_deterministic(&format!("they now stop, where before they did {next}")))
        }
        None => Ok(attempt),
    }
}

impl<R: Rules> OwnGame<R> {
    /// The game at its first position.
    pub fn start(rules: R) -> Result<Self, WorldError> {
        let first = Self::set_up(rules.clone(), None)?;
        let again = Self::set_up(rules, Some(&first.position.world.log))?;
        first.position.check_same(&again.position)?;
        Ok(first)
    }

    fn set_up(mut rules: R, earlier: Option<&[Operation]>) -> Result<Self, WorldError> {
        let name: Arc<str> = rules.name().into();
        let mut world = rules.world()?;
        world.played = Some(0);
        let first = Attempt::new(
            name.clone(),
            Step::new(0, "start"),
            earlier.unwrap_or_default(),
            earlier.is_some(),
        );
        if attempt(&mut world, first, |world| rules.start(world))?.stop.is_some() {
            return Err("`start` may not measure an uncertain cell; do that in a move".into());
        }
        let position = Arc::new(Position::of(rules, world)?);
        Ok(Self { name, position, waiting: None, merging: None, has_failed: false, path: 0 })
    }

    /// The game after a move has run with these outcomes. `earlier` is what it did the last time.
    fn after(
        &self,
        chosen: Move,
        outcomes: Vec<usize>,
        earlier: &[Operation],
        is_repeat: bool,
    ) -> Result<Self, WorldError> {
        let mut rules = self.position.rules.clone();
        let mut world = self.position.world.clone();
        let number = world.moves_played() + 1;
        let mut next = Attempt::new(
            self.name.clone(),
            Step::of_move(number, chosen.text()),
            earlier,
            is_repeat,
        );
        next.outcomes.extend(&outcomes);
        let Attempt { stop, merging, .. } =
            attempt(&mut world, next, |world| rules.play(world, chosen.text()))?;

        let mut game = self.clone();
        game.path = FxBuildHasher.hash_one((self.path, chosen, &outcomes));
        if outcomes.is_empty() {
            game.merging = merging.map(Arc::new);
        }
        if let Some(Stop::Waiting(asking)) = stop {
            game.waiting = Some(Arc::new(Waiting { chosen, outcomes, done: world.log, asking }));
        } else {
            world.played = Some(number);
            game.position = Arc::new(Position::of(rules, world)?);
            game.waiting = None;
        }
        Ok(game)
    }

    /// Runs a move as far as its outcomes go. If it `is_checked`, a second run must do the same.
    fn run(&mut self, chosen: Move, outcomes: Vec<usize>, is_checked: bool) {
        if self.has_failed || faults::has_failed() {
            return self.fail();
        }
        let earlier = self.waiting.as_ref().map_or(&[][..], |waiting| &waiting.done);
        let next = self.after(chosen, outcomes.clone(), earlier, false).and_then(|next| {
            if is_checked {
                next.position
                    .check_same(&self.after(chosen, outcomes, next.done(), true)?.position)?;
            }
            Ok(next)
        });
        match next {
            Ok(next) => *self = next,
            Err(error) => {
                faults::report(error.to_string());
                self.fail();
            }
        }
    }

    /// What the last move did to the world, or the one that waits so far.
    pub(super) fn done(&self) -> &[Operation] {
        self.waiting.as_ref().map_or(&self.position.world.log, |waiting| &waiting.done)
    }

    fn fail(&mut self) {
        self.has_failed = true;
        self.waiting = None;
    }

    pub(super) fn begin(&mut self, chosen: Move, is_checked: bool) {
        self.run(chosen, Vec::new(), is_checked);
    }

    pub(super) fn go_on(&mut self, outcome: usize, is_checked: bool) {
        if let Some(waiting) = self.waiting.clone() {
            self.run(waiting.chosen, [&waiting.outcomes[..], &[outcome]].concat(), is_checked);
        }
    }
}

impl<R: Rules> State for OwnGame<R> {
    type Move = Move;

    const EVENTS: &[&str] = EVENTS;

    fn turn(&self) -> Turn {
        match self.position.status {
            _ if self.has_failed => Turn::Over(Status::Draw),
            _ if self.waiting.is_some() => Turn::Measure,
            Status::Ongoing => Turn::Choose,
            over => Turn::Over(over),
        }
    }

    fn side(&self) -> Side {
        self.position.side
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        if self.turn() == Turn::Choose {
            moves.extend(&self.position.legal);
        }
    }

    fn play(&mut self, chosen: Move) {
        self.begin(chosen, false);
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        *odds = self.waiting.as_ref().map(|waiting| waiting.asking.odds()).unwrap_or_default();
    }

    fn resolve(&mut self, outcome: usize) {
        self.go_on(outcome, false);
    }

    fn event(&self) -> Option<usize> {
        self.merging.as_ref().map(|_| 0)
    }

    fn evaluate(&self) -> f64 {
        let Position { rules, world, .. } = &*self.position;
        match rules.evaluate(world) {
            Ok(value) if value.is_nan() => faults::report("`evaluate` gave NaN".into()),
            Ok(value) => return BEST_GUESS * value.clamp(-1.0, 1.0),
            Err(error) => faults::report(error.to_string()),
        }
        0.0
    }

    fn weight(&self) -> u64 {
        R::WEIGHT.max(1)
    }

    fn key(&self) -> u64 {
        self.path
    }
}
