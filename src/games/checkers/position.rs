//! The searchable state, and what each move does to it.

use super::{
    clusters::{Cluster, Clusters},
    moves::{Jump, Move, Reach},
    settings::{Dialect, Settings, Setup},
    squares::{Square, Squares},
};
use crate::games::{Side, State, Status, Turn};

#[derive(Clone, Debug)]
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
}

impl State for Position {
    type Move = Move;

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

    fn play(&mut self, chosen: Move) {
        let dialect = self.settings.dialect;
        self.clock = self.clock.saturating_add(1);
        match chosen {
            Move::Jump(jump) if self.entangles(jump) => {
                self.clusters.entangle(jump.from, jump.over(), jump.to);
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
                to.into_iter().for_each(|to| self.arrive(from, to));
                self.clear(from.into());
                let cluster =
                    self.clusters.split(from, dialect.first_and_second(to, self.side), dialect);
                self.tidy(cluster);
            }
            Move::Merge { from, to } => {
                let from = dialect.first_and_second(from, self.side);
                self.arrive(from[0], to);
                let cluster = self.clusters.merge(from, to, dialect);
                self.tidy(cluster);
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
        };
        position.reach = Reach::of(&position, board);
        position
    }

    pub fn occupied(&self) -> Squares {
        self.sides[0] | self.sides[1]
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
        let (Some(jump), Some((_, cluster))) = (self.jump, self.looked_at()) else { return };
        if self.clusters.is_entangled(cluster) && term.count() == 1 {
            self.clock = 0;
        }
        self.collapse(cluster, term);
        self.try_capture(jump);
    }

    fn try_capture(&mut self, jump: Jump) {
        self.jump = None;
        if !(self.occupied().has(jump.from) && self.occupied().has(jump.over())) {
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
        (self.jump, self.clock) = (None, 0);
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
        let onward = Reach::of(self, jump.to.into());
        let (again, chain) = match self.settings.dialect {
            Dialect::Standard => (landed && !crowned && onward.jumps, Some(jump.to)),
            Dialect::Cheqqers => (landed && off_far_rank && onward.jumps, None),
            Dialect::Paper => (off_far_rank && Reach::of(self, self.board).jumps, None),
        };
        if !again {
            return self.pass();
        }
        self.chain = chain;
        self.reach = if chain.is_some() { onward } else { Reach::of(self, self.board) };
    }

    fn pass(&mut self) {
        (self.side, self.chain) = (!self.side, None);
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
    use super::*;
    use crate::games::Options;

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
    fn level_0_has_the_move_counts_of_english_draughts() {
        let settings = Settings::read(&Options::from_iter([("level", 0)])).unwrap();
        let start = Position::new(settings, settings.start());
        let counts = [1, 2, 3, 4, 5, 6, 7].map(|turns| lines(&start, turns));
        assert_eq!(counts, [7, 49, 302, 1469, 7361, 36768, 179740]);
    }
}
