//! Ordinary chess on one board: the true one, or one that an agent imagines.

use std::sync::Arc;

use crate::{
    Side, State, Status, Turn,
    chess::{self, Kind, NO_PROGRESS_LIMIT, digest, duel::Move, evaluation, fen::Setup},
};

#[derive(Clone, Debug)]
pub struct Position {
    pub setup: Setup,
    /// The side whose quiet pawn moves do not zero the clock, because that would betray them.
    stealthy: Option<Side>,
    pub status: Status,
    /// The moves of this turn where they are not just the legal ones: the deal, or the player's tries.
    pub offer: Option<Arc<[Move]>>,
    /// The odds of a waiting draw. They come from beside this state, and change nothing in it.
    pub draw: Option<Arc<[f64]>>,
    pub event: Option<usize>,
}

pub const REFUSAL: usize = 1;

impl Position {
    pub fn new(setup: Setup, stealthy: Option<Side>) -> Self {
        let mut position =
            Self { setup, stealthy, status: Status::Ongoing, offer: None, draw: None, event: None };
        position.judge();
        position
    }

    fn judge(&mut self) {
        let Setup { position, side, clock, .. } = &self.setup;
        self.status = match position.legal(*side).next() {
            None => position.ending(*side),
            Some(_) if position.has_only_kings() || *clock >= NO_PROGRESS_LIMIT => Status::Draw,
            Some(_) => Status::Ongoing,
        };
    }

    fn legal(&self) -> impl Iterator<Item = chess::Move> {
        let is_offered = |legal: &chess::Move| {
            self.offer.as_ref().is_none_or(|offer| offer.contains(&Move::Board(*legal)))
        };
        self.setup.position.legal(self.setup.side).filter(is_offered)
    }

    /// Narrows the offer to what is legal here, so that an agent plans no refusal.
    pub fn without_refusals(mut self) -> Self {
        let legal: Arc<[Move]> = self.legal().map(Move::Board).collect();
        if !legal.is_empty() {
            self.offer = Some(legal);
        }
        Self { status: Status::Ongoing, ..self }
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["captures", "refused tries"];
    const NEEDS_SHORTLIST: bool = true;
    const SKIPS_CHANCE_NODES: bool = true;

    fn turn(&self) -> Turn {
        match self.status {
            _ if self.draw.is_some() => Turn::Measure,
            Status::Ongoing => Turn::Choose,
            over => Turn::Over(over),
        }
    }

    fn side(&self) -> Side {
        self.setup.side
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        match &self.offer {
            _ if self.turn() != Turn::Choose => {}
            Some(offer) => moves.extend_from_slice(offer),
            None => moves.extend(self.legal().map(Move::Board)),
        }
    }

    fn shortlist(&self, forcing: bool, moves: &mut Vec<Move>) {
        let position = &self.setup.position;
        moves.clear();
        moves.extend(
            self.legal()
                .filter(|&legal| !forcing || position.material_gain(legal) > 0)
                .map(Move::Board),
        );
        moves.sort_by_cached_key(|legal| {
            if let Move::Board(legal) = legal { -position.move_priority(*legal) } else { 0 }
        });
    }

    fn play(&mut self, chosen: Move) {
        let Move::Board(own) = chosen else { return };
        let Setup { position, side, .. } = &mut self.setup;
        if let Some(offer) = self.offer.take()
            && !position.allows(*side, own)
        {
            self.offer = Some(offer.iter().copied().filter(|&other| other != chosen).collect());
            self.event = Some(REFUSAL);
            return;
        }
        self.event = position.victim(own).map(|_| 0);
        let progress = self.event.is_some()
            || position.kind(Kind::Pawn).has(own.from) && self.stealthy != Some(*side);
        position.play(own);
        self.setup.pass(progress);
        self.judge();
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        *odds = self.draw.as_deref().unwrap_or_default().into();
    }

    fn resolve(&mut self, _outcome: usize) {
        self.draw = None;
    }

    fn event(&self) -> Option<usize> {
        self.event
    }

    fn evaluate(&self) -> f64 {
        evaluation::squashed(self.setup.position.score().into())
    }

    fn weight(&self) -> u64 {
        2
    }

    fn key(&self) -> u64 {
        digest((&self.setup.position, self.setup.side, self.setup.clock))
    }

    fn as_chess(&self) -> Option<Setup> {
        Some(self.setup)
    }
}
