//! A turn: a movement or collapse, the cascade of resolutions after it, and the end.

use super::{
    boards::{Alert, BOTH, Boards, Ghost},
    moves::{Leg, Move, Shift},
};
use crate::{
    Side, State, Status, Turn,
    chess::{self, Kind, NO_PROGRESS_LIMIT, Repetitions, Square, digest, evaluation, fen::Setup},
};

#[derive(Clone, Debug)]
pub struct Position {
    pub boards: Boards,
    /// The side whose turn it is, and the clock. Its position is not kept up.
    pub setup: Setup,
    /// Whether a measurement picks the square of a collapse.
    pub measures: bool,
    pub displaced: Option<Ghost>,
    /// The squares of the two ghosts, on A and on B, that wait for that measurement.
    pub toss: Option<[Square; 2]>,
    status: Status,
    /// Whether this turn has lost a piece or moved a pawn.
    progress: bool,
    pub seen: Repetitions,
    event: Option<usize>,
}

impl Position {
    pub fn new(mut boards: Boards, setup: Setup, measures: bool, seen: Repetitions) -> Self {
        for position in &mut boards.positions {
            position.drop_idle_en_passant(setup.side);
        }
        let status = Status::Ongoing;
        let mut position = Self {
            boards,
            setup,
            measures,
            displaced: None,
            toss: None,
            status,
            progress: false,
            seen,
            event: None,
        };
        position.status = position.verdict();
        position
    }

    fn lose_a_piece(&mut self) {
        self.progress = true;
        self.seen.forget();
    }

    fn make(&mut self, chosen: [chess::Move; 2]) {
        for (board, chosen) in BOTH.into_iter().zip(chosen) {
            self.progress |= self.boards[board].kind(Kind::Pawn).has(chosen.from);
            match self.boards.play(board, chosen) {
                Some(king) if king.man.kind == Kind::King => self.displaced = Some(king),
                Some(_) => self.lose_a_piece(),
                None => {}
            }
        }
        self.settle();
    }

    fn shift(&mut self, Shift { board, from, to }: Shift) {
        for position in &mut self.boards.positions {
            position.en_passant = None;
        }
        self.displaced = match self.displaced {
            Some(saved) if saved.board == board => self.boards.put(saved, to),
            Some(_) => {
                self.boards.lift(board, from);
                self.lose_a_piece();
                None
            }
            None => self.boards.lift(board, from).and_then(|ghost| self.boards.put(ghost, to)),
        };
        self.settle();
    }

    /// Ends the turn, unless a displaced ghost has a partner to be resolved with.
    fn settle(&mut self) {
        if self.displaced.take_if(|ghost| self.boards.partners(*ghost).is_empty()).is_some() {
            self.lose_a_piece();
        }
        if self.displaced.is_none() {
            self.setup.pass(std::mem::take(&mut self.progress));
            self.status = self.verdict();
        }
    }

    fn verdict(&mut self) -> Status {
        let side = self.setup.side;
        if self.movements(&self.all_legs()).next().is_none() && self.shifts().next().is_none() {
            return if self.boards.alert(side) == Alert::Check {
                Status::won_by(!side)
            } else {
                Status::Draw
            };
        }
        let is_drawn = self.boards.positions.iter().all(chess::Position::has_only_kings)
            || self.seen.is_third(digest((&self.boards, side)))
            || self.setup.clock >= NO_PROGRESS_LIMIT;
        if is_drawn { Status::Draw } else { Status::Ongoing }
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["unequal movements", "collapses", "resolutions"];
    const NEEDS_SHORTLIST: bool = true;

    fn turn(&self) -> Turn {
        match (self.status, self.toss) {
            (Status::Ongoing, None) => Turn::Choose,
            (Status::Ongoing, Some(_)) => Turn::Measure,
            (over, _) => Turn::Over(over),
        }
    }

    fn side(&self) -> Side {
        self.displaced.map_or(self.setup.side, |ghost| ghost.man.side)
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        if self.turn() == Turn::Choose {
            // Over these nested iterators, a `for` loop is much slower.
            self.movements(&self.all_legs())
                .for_each(|legs| moves.push(Move::Movement(legs.map(|leg| leg.chosen))));
            moves.extend(self.shifts());
        }
    }

    /// Movements that arrive whole, each capture of a ghost beside the best move on the other
    /// board, and collapses.
    fn shortlist(&self, forcing: bool, moves: &mut Vec<Move>) {
        let mut legs = self.all_legs();
        for board in BOTH {
            legs[board as usize]
                .sort_by_cached_key(|leg| -self.boards[board].move_priority(leg.chosen));
        }
        let figure = |pair: [&Leg; 2], figure: fn(&chess::Position, chess::Move) -> i32| {
            BOTH.map(|board| figure(&self.boards[board], pair[board as usize].chosen))
        };
        let mut found = Vec::new();
        let mut served = [Vec::new(), Vec::new()];
        let targets = self.boards.positions.map(|position| position.side(!self.setup.side));
        for pair @ [a, b] in self.movements(&legs) {
            let captures = |board: usize| targets[board].has(pair[board].chosen.to);
            let unserved = (0..2)
                .find(|&board| captures(board) && !served[board].contains(&pair[board].chosen));
            if let Some(board) = unserved {
                served[board].push(pair[board].chosen);
            }
            if unserved.is_some()
                || a.arrives_with(b)
                    && (!forcing || figure(pair, chess::Position::material_gain) != [0; 2])
            {
                found.push((
                    -figure(pair, chess::Position::move_priority).iter().sum::<i32>(),
                    Move::Movement([a.chosen, b.chosen]),
                ));
            }
        }
        found.sort_by_key(|found| found.0);
        moves.clear();
        moves.extend(
            found.into_iter().map(|found| found.1).chain(self.shifts().take_while(|_| !forcing)),
        );
    }

    fn is_classical(chosen: Move) -> bool {
        matches!(chosen, Move::Movement([a, b]) if a == b)
    }

    fn play(&mut self, chosen: Move) {
        self.event = Some(1 + usize::from(self.displaced.is_some()));
        match (chosen, self.displaced) {
            (Move::Movement(legs), _) => {
                self.event = (legs[0] != legs[1]).then_some(0);
                self.make(legs);
            }
            (Move::Shift(shift), _) => self.shift(shift),
            (Move::Toss(squares), Some(king)) if king.man.kind == Kind::King => {
                self.shift(Shift::onto(king.board.other(), squares))
            }
            (Move::Toss(squares), _) => self.toss = Some(squares),
        }
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        odds.clear();
        if self.toss.is_some() {
            odds.extend([0.5, 0.5]);
        }
    }

    fn resolve(&mut self, outcome: usize) {
        if let Some(squares) = self.toss.take() {
            self.shift(Shift::onto(BOTH[outcome], squares));
        }
    }

    fn event(&self) -> Option<usize> {
        self.event
    }

    /// Only Existing pieces can give mate, so each is worth a little more than its two ghosts.
    fn evaluate(&self) -> f64 {
        let [a, b] = &self.boards.positions;
        let existing = self.boards.existing();
        let whole = |side| f64::from((a.side(side) & existing).len());
        let lifted = self.displaced.map_or(0, |ghost| evaluation::worth(ghost.man, ghost.square));
        evaluation::squashed(
            f64::from(a.score() + b.score() + lifted) / 2.0
                + 15.0 * (whole(Side::White) - whole(Side::Black)),
        )
    }

    fn is_quiet(&self) -> bool {
        self.displaced.is_none()
    }

    fn weight(&self) -> u64 {
        16
    }

    fn key(&self) -> u64 {
        digest((&self.boards, self.displaced, self.setup.side, self.setup.clock))
    }
}
