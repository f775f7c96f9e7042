//! The two things that are left to chance: the deal, and which phantoms a cap lets through.

use super::{
    HiddenChess,
    belief::MOST_WORLDS,
    prior::{self, Prior},
    report::Observation,
    world::Possibility,
};
use crate::{
    Measurement, Outcome, Side,
    chess::{
        self, SIDES,
        duel::{self, Start},
    },
};

#[derive(Clone)]
pub enum Draw {
    /// This side's back rank is next, on the board as it has been dealt so far.
    Deal(Side, chess::Position),
    /// So many more of a piece's phantoms are to join those that will be shown.
    Phantoms { place: usize, more: usize, left: Vec<Possibility>, shown: Vec<Possibility> },
}

impl HiddenChess {
    /// The side that a deal is for, unless it is for both, and its odds.
    pub(super) fn ranks_for(&self, side: Side) -> (Option<Side>, Prior) {
        let settings = &self.settings;
        let own = (settings.duel.start == Start::DoublyShuffled).then_some(side);
        let text =
            if own == Some(!settings.duel.player) { settings.prior.as_deref() } else { None };
        (own, prior::read(text.unwrap_or_default()).unwrap_or_default())
    }

    pub(super) fn measurement(&self, draw: &Draw) -> Measurement {
        match draw {
            Draw::Deal(side, _) => {
                let (side, ranks) = self.ranks_for(*side);
                duel::dealing(side, ranks)
            }
            Draw::Phantoms { place, left, .. } => {
                let outcome =
                    |own| Outcome::new(own, 1.0 / left.len() as f64, format!("{own} is shown"));
                let question =
                    format!("Which phantom of the piece from {} is shown?", self.names[*place]);
                Measurement { question, outcomes: left.iter().map(outcome).collect() }
            }
        }
    }

    /// Waits for a draw, unless it has only one outcome or nothing is left to draw.
    pub(super) fn begin(&mut self, draw: Draw) {
        if let Draw::Phantoms { place, more: 0, mut shown, .. } = draw {
            shown.sort_by_key(|own| (own.square, duel::letter(own.kind)));
            return self.knowledge.record(Observation::Shown(place, shown));
        }
        let outcomes = self.measurement(&draw).outcomes;
        self.position.draw = Some(outcomes.iter().map(|outcome| outcome.chance).collect());
        self.draw = Some(draw);
        if outcomes.len() == 1 {
            self.finish_draw(0);
        }
    }

    pub(super) fn finish_draw(&mut self, outcome: usize) {
        self.position.draw = None;
        match self.draw.take() {
            Some(Draw::Deal(side, mut board)) => {
                let (own, ranks) = self.ranks_for(side);
                for side in SIDES.into_iter().filter(|&side| own.is_none_or(|own| own == side)) {
                    board.deal(side, ranks[outcome].0);
                }
                if own == Some(Side::White) {
                    self.begin(Draw::Deal(Side::Black, board))
                } else {
                    self.start_dealt(board)
                }
            }
            Some(Draw::Phantoms { place, more, mut left, mut shown }) => {
                shown.push(left.remove(outcome));
                self.begin(Draw::Phantoms { place, more: more - 1, left, shown });
            }
            None => {}
        }
    }

    /// Limits the phantoms of the piece that has just moved.
    pub(super) fn apply_cap(&mut self, place: usize, cap: usize) {
        let belief = self.knowledge.belief();
        let Some(real) = self.truth.get(place) else { return };
        let spreads = belief.spreads();
        let all = spreads[place].entries().iter().map(|entry| entry.0);
        let left = Vec::from_iter(all.filter(|&own| own != real));
        let more = if belief.worlds.len() > MOST_WORLDS { 0 } else { cap };
        if left.len() > more {
            self.begin(Draw::Phantoms { place, more, left, shown: vec![real] });
        }
    }
}
