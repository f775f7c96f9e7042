//! The searchable state, and what each move does to it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{
    clusters::{Cluster, Clusters},
    evaluation,
    moves::{Jump, Move, Reach},
    settings::{Dialect, Settings, Setup},
    squares::{Square, Squares},
};
use crate::{Side, State, Status, Turn};

/// In the order of [`State::EVENTS`].
#[derive(Clone, Copy, Debug)]
enum Event {
    Split,
    Merge,
    Entanglement,
    LostTurn,
}

#[derive(Debug)]
pub struct Position {
    pub settings: Settings,
    /// Every square in play.
    pub board: Squares,
    /// The map: where each side's pieces may stand, and which of those would be kings.
    pub sides: [Squares; 2],
    pub kings: Squares,
    pub clusters: Clusters,
    pub side: Side,
    pub clock: u32,
    /// The only square that may move, in the middle of a chain of jumps.
    pub chain: Option<Square>,
    /// The jump that waits for a measurement.
    pub jump: Option<Jump>,
    pub reach: Reach,
    event: Option<Event>,
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { clusters: self.clusters.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.clusters.clone_from(&other.clusters);
        let Self {
            settings,
            board,
            sides,
            kings,
            clusters: _,
            side,
            clock,
            chain,
            jump,
            reach,
            event,
        } = *other;
        self.settings = settings;
        self.board = board;
        self.sides = sides;
        self.kings = kings;
        self.side = side;
        self.clock = clock;
        self.chain = chain;
        self.jump = jump;
        self.reach = reach;
        self.event = event;
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["splits", "merges", "entangling captures", "lost turns"];

    fn turn(&self) -> Turn {
        if self.jump.is_some() {
            Turn::Measure
        } else if self.settings.draw > 0 && self.clock >= self.settings.draw {
            Turn::Over(Status::Draw)
        } else if self.reach.is_empty() {
            Turn::Over(Status::won_by(!self.side))
        } else {
            Turn::Choose
        }
    }

    fn side(&self) -> Side {
        self.side
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        if self.turn() == Turn::Choose {
            self.reach.list(self, moves);
        }
    }

    #[inline]
    fn pick(&self, scratch: &mut Vec<Move>, draw: impl FnOnce(usize) -> usize) -> Option<Move> {
        (self.turn() == Turn::Choose).then(|| self.reach.pick(self, scratch, draw))
    }

    /// A jump is forced, so it counts as classical even where it entangles or measures.
    fn is_classical(chosen: Move) -> bool {
        matches!(chosen, Move::Step { .. } | Move::Jump(_))
    }

    fn play(&mut self, chosen: Move) {
        let dialect = self.settings.dialect;
        self.clock = self.clock.saturating_add(1);
        self.event = None;
        match chosen {
            Move::Jump(jump) if self.entangles(jump) => {
                self.clusters.entangle(jump.from, jump.over(), jump.to);
                self.event = Some(Event::Entanglement);
                return self.land(jump, Squares::NONE);
            }
            Move::Jump(jump) => return self.try_capture(jump),
            Move::Step { from, to } => {
                self.arrive(from, to);
                self.clear(from.into());
                if self.clusters.squares.has(from) {
                    self.clusters.step(from, to);
                }
            }
            Move::Split { from, to } => {
                for to in to {
                    self.arrive(from, to);
                }
                self.clear(from.into());
                let cluster =
                    self.clusters.split(from, dialect.first_and_second(to, self.side), dialect);
                // Two parts this likely cannot be forgotten, and leave at least two terms.
                if self.clusters.chance(to[0]) < 1e-6 {
                    self.tidy(cluster);
                }
                self.event = Some(Event::Split);
            }
            Move::Merge { from, to } => {
                let from = dialect.first_and_second(from, self.side);
                self.arrive(from[0], to);
                let cluster = self.clusters.merge(from, to, dialect);
                self.tidy(cluster);
                self.event = Some(Event::Merge);
            }
        }
        self.pass();
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        odds.clear();
        if let Some((_, cluster)) = self.looked_at() {
            odds.extend(self.clusters.terms(cluster).map(|term| term.chance()));
        }
    }

    fn resolve(&mut self, outcome: usize) {
        if let Some(term) =
            self.looked_at().and_then(|(_, cluster)| self.clusters.terms(cluster).nth(outcome))
        {
            self.settle(term.squares);
        }
    }

    fn event(&self) -> Option<usize> {
        self.event.map(|event| event as usize)
    }

    fn evaluate(&self) -> f64 {
        evaluation::for_white(self)
    }

    fn is_quiet(&self) -> bool {
        !self.reach.jumps
    }

    fn key(&self) -> u64 {
        let clock = if self.settings.draw > 0 { self.clock } else { 0 };
        FxBuildHasher.hash_one((
            self.sides,
            self.kings,
            self.side,
            clock,
            self.chain,
            self.jump,
            self.clusters.key(),
        ))
    }
}

impl Position {
    pub fn new(settings: Settings, Setup { sides, kings, side }: Setup) -> Self {
        let board = Squares::on_ranks(0..settings.size, settings.size);
        let mut position = Self {
            settings,
            board,
            sides,
            kings,
            clusters: Clusters::new(),
            side,
            clock: 0,
            chain: None,
            jump: None,
            reach: Reach::default(),
            event: None,
        };
        position.reach = Reach::of(&position, board);
        position
    }

    pub fn occupied(&self) -> Squares {
        self.sides[0] | self.sides[1]
    }

    /// Whether a square is occupied, if that is certain.
    pub fn known(&self, square: Square) -> Option<bool> {
        match self.clusters.cluster_at(square) {
            Some(cluster) => self.clusters.only_term(cluster).map(|term| term.has(square)),
            None => Some(self.occupied().has(square)),
        }
    }

    /// Whose piece may stand on a square of the map.
    pub fn owner(&self, square: Square) -> Side {
        if self.sides[0].has(square) { Side::White } else { Side::Black }
    }

    /// Whether a jump is made without looking.
    pub fn entangles(&self, jump: Jump) -> bool {
        let unentangled = |cluster| !self.clusters.is_entangled(cluster);
        self.settings.level >= 2
            && !self.clusters.squares.has(jump.from)
            && self.clusters.cluster_at(jump.over()).is_some_and(unentangled)
    }

    /// The square that the waiting jump must know about first, and its cluster.
    pub fn looked_at(&self) -> Option<(Square, Cluster)> {
        let jump = self.jump?;
        [jump.from, jump.over()]
            .into_iter()
            .find_map(|square| Some((square, self.clusters.cluster_at(square)?)))
    }

    /// Gives the waiting measurement the term on these squares, and goes on with the jump.
    pub fn settle(&mut self, term: Squares) {
        let Some(jump) = self.jump else { return };
        let Some((_, cluster)) = self.looked_at() else { return };
        if self.clusters.is_entangled(cluster) && term.len() == 1 {
            self.clock = 0;
        }
        self.collapse(cluster, term);
        self.try_capture(jump);
    }

    fn try_capture(&mut self, jump: Jump) {
        self.jump = None;
        if !(self.occupied().has(jump.from) && self.occupied().has(jump.over())) {
            self.event = Some(Event::LostTurn);
            return self.after_jump(jump, false, false);
        }
        self.jump = Some(jump);
        if let Some((_, cluster)) = self.looked_at() {
            // A cluster with one possible term needs no measurement.
            if let Some(term) = self.clusters.only_term(cluster) {
                self.settle(term);
            }
            return;
        }
        self.jump = None;
        self.clock = 0;
        self.land(jump, jump.from.into());
    }

    fn land(&mut self, jump: Jump, vacated: Squares) {
        let was_king = self.kings.has(jump.from);
        self.arrive(jump.from, jump.to);
        self.clear(vacated | jump.over());
        self.after_jump(jump, true, !was_king && self.kings.has(jump.to));
    }

    /// Decides who moves next, which is where the dialects differ most.
    fn after_jump(&mut self, jump: Jump, landed: bool, crowned: bool) {
        let off_far_rank = !self.settings.is_far_rank(jump.to, self.side);
        let (may_go_on, chain, any_piece) = match self.settings.dialect {
            Dialect::Standard => (landed && !crowned, Some(jump.to), false),
            Dialect::Cheqqers => (landed && off_far_rank, None, false),
            Dialect::Paper => (off_far_rank, None, true),
        };
        let jumpers = if any_piece { self.board } else { jump.to.into() };
        let Some(onward) =
            may_go_on.then(|| Reach::of(self, jumpers)).filter(|onward| onward.jumps)
        else {
            return self.pass();
        };
        self.chain = chain;
        self.reach = if chain.is_some() { onward } else { Reach::of(self, self.board) };
    }

    fn pass(&mut self) {
        self.side = !self.side;
        self.chain = None;
        self.reach = Reach::of(self, self.board);
    }

    /// Puts on the map, at `to`, the mover's piece from `from`. It is crowned on the far rank.
    fn arrive(&mut self, from: Square, to: Square) {
        self.sides[self.side as usize] = self.sides[self.side as usize] | to;
        if self.kings.has(from) || self.settings.is_far_rank(to, self.side) {
            self.kings = self.kings | to;
        }
    }

    fn clear(&mut self, squares: Squares) {
        self.sides = self.sides.map(|side| side - squares);
        self.kings = self.kings - squares;
    }

    fn collapse(&mut self, cluster: Cluster, term: Squares) {
        let squares = self.clusters.dissolve(cluster);
        self.clear(squares - term);
    }

    /// After a split or merge, forgets what has no chance. The other dialects keep it.
    fn tidy(&mut self, cluster: Cluster) {
        if self.settings.dialect == Dialect::Standard {
            let gone = self.clusters.prune(cluster);
            self.clear(gone);
            if let Some(term) = self.clusters.only_term(cluster) {
                self.collapse(cluster, term);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, seq::IndexedRandom};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Options;

    /// Lines of play, counting a chain of jumps as one turn.
    fn lines(position: &Position, turns: u32) -> usize {
        let mut moves = Vec::new();
        position.moves(&mut moves);
        let after = |chosen: Move| {
            let mut next = position.clone();
            next.play(chosen);
            match turns - u32::from(next.side != position.side) {
                0 => 1,
                left => lines(&next, left),
            }
        };
        moves.into_iter().map(after).sum()
    }

    #[test]
    fn picking_reaches_each_listed_move_once_and_a_copy_is_the_same_state() {
        let mut listed = Vec::new();
        let mut scratch = Vec::new();
        let mut odds = Vec::new();
        let mut merges = 0;
        for (seed, (size, level, rules)) in (1..).zip(
            [
                (8, 3, "standard"),
                (16, 3, "paper"),
                (5, 3, "cheqqers"),
                (8, 0, "standard"),
                (9, 1, "standard"),
            ]
            .repeat(20),
        ) {
            let options = [
                ("size", size.to_string()),
                ("level", level.to_string()),
                ("rules", rules.into()),
                ("rows", "1".into()),
                ("draw", "200".into()),
            ];
            let settings = Settings::read(&Options::from_iter(options)).unwrap();
            let mut position = Position::new(settings, settings.start());
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let mut copy = position.clone();
            while position.turn() == Turn::Choose {
                position.moves(&mut listed);
                let mut left = listed.clone();
                for place in 0..listed.len() {
                    let picked = position.pick(&mut scratch, |count| {
                        assert_eq!(count, listed.len());
                        place
                    });
                    left.swap_remove(left.iter().position(|&other| Some(other) == picked).unwrap());
                }
                merges += scratch.len();
                position.play(*listed.choose(&mut rng).unwrap());
                while position.turn() == Turn::Measure {
                    position.odds(&mut odds);
                    position.resolve(rng.random_range(0..odds.len()));
                }
                assert_ne!(copy.key(), position.key());
                copy.clone_from(&position);
                assert_eq!(format!("{copy:?}"), format!("{position:?}"));
                assert!(position.evaluate().abs() < 1.0);
            }
        }
        assert!(merges > 1000);
    }

    #[test]
    fn level_0_has_the_move_counts_of_english_draughts() {
        let settings = Settings::read(&Options::from_iter([("level", 0)])).unwrap();
        let start = Position::new(settings, settings.start());
        let counts = [1, 2, 3, 4, 5, 6, 7].map(|turns| lines(&start, turns));
        assert_eq!(counts, [7, 49, 302, 1469, 7361, 36768, 179740]);
    }
}
