//! A turn, step by step: the move's question, its effect, the cap, the clock and the end.

use super::{
    action::{Action, Effect, Question},
    moves::Move,
    superposition::Superposition,
};
use crate::{
    Side, State, Status, Turn,
    chess::{self, BitBoard, Kind, Man, NO_PROGRESS_LIMIT, SIDES, digest, evaluation, fen::Setup},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Choose,
    Ask(Action),
    /// There are too many terms.
    Cap,
    /// The game is ending: has this side a king?
    CountKings(Side),
    Over(Status),
}

#[derive(Clone, Debug)]
pub struct Position {
    /// Its men are the kinds of the squares that are not empty.
    pub setup: Setup,
    pub superposition: Superposition,
    pub phase: Phase,
    pub cap: usize,
    /// The expected number of men when the clock was last zeroed.
    population: f64,
    event: Option<usize>,
}

impl Position {
    pub fn new(setup: Setup, cap: usize) -> Self {
        let superposition = Superposition::new(setup.position.occupied());
        let mut position = Self {
            setup,
            population: superposition.population(),
            superposition,
            phase: Phase::Choose,
            cap,
            event: None,
        };
        position.phase = position.verdict();
        position.skip_sure_questions();
        position
    }

    pub fn kinds(&self) -> &chess::Position {
        &self.setup.position
    }

    fn kings(&self, side: Side) -> BitBoard {
        self.kinds().of(side, Kind::King)
    }

    /// What is being asked.
    pub fn question(&self) -> Option<Question> {
        match self.phase {
            Phase::Ask(action) => action.question,
            Phase::Cap => {
                let uncertain = self.superposition.uncertain().into_iter();
                let first =
                    uncertain.min_by_key(|square| square.relative_to(self.setup.side.into()))?;
                Some(Question::Present(first.bitboard()))
            }
            Phase::CountKings(side) => Some(Question::Present(self.kings(side))),
            Phase::Choose | Phase::Over(_) => None,
        }
    }

    fn skip_sure_questions(&mut self) {
        while let Some(answer) =
            self.question().and_then(|question| self.superposition.sure(question))
        {
            self.go_on(answer);
        }
    }

    fn go_on(&mut self, answer: bool) {
        self.phase = match self.phase {
            Phase::CountKings(Side::White) => Phase::CountKings(Side::Black),
            Phase::CountKings(Side::Black) => Phase::Over(self.by_kings()),
            Phase::Ask(action) if answer => {
                self.make(action);
                self.end_turn()
            }
            Phase::Ask(_) => {
                self.event = Some(3);
                self.end_turn()
            }
            _ => self.end_turn(),
        };
    }

    fn make(&mut self, Action { chosen, effect, man, .. }: Action) {
        let kinds = &mut self.setup.position;
        let [sources, targets] = chosen.ends();
        kinds.disturb(sources | targets);
        for square in targets {
            kinds.put(square, man);
        }
        match effect {
            Effect::Castle { castling, .. } => {
                kinds.put(castling.rook[1], Man { kind: Kind::Rook, ..man })
            }
            Effect::Slide { path, .. } if man.kind == Kind::Pawn => {
                kinds.en_passant = path.next_square()
            }
            Effect::Slide { .. } => {}
            Effect::Split { .. } => self.event = Some(0),
            Effect::Merge { .. } => self.event = Some(1),
            _ => self.event = Some(2),
        }
        self.superposition.apply(effect);
        kinds.clear(!self.superposition.possible);
    }

    fn end_turn(&mut self) -> Phase {
        if self.superposition.all().len() > self.cap {
            return Phase::Cap;
        }
        let population = self.superposition.population();
        let progress = (population - self.population).abs() >= 1.0 - 1e-9;
        self.population = if progress { population } else { self.population };
        self.setup.pass(progress);
        self.verdict()
    }

    fn by_kings(&self) -> Status {
        match SIDES.map(|side| self.kings(side).is_empty()) {
            [false, true] => Status::White,
            [true, false] => Status::Black,
            _ => Status::Draw,
        }
    }

    fn verdict(&self) -> Phase {
        if SIDES.into_iter().any(|side| self.kings(side).is_empty()) {
            Phase::Over(self.by_kings())
        } else if self.setup.clock >= NO_PROGRESS_LIMIT || self.legal().next().is_none() {
            Phase::CountKings(Side::White)
        } else {
            Phase::Choose
        }
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["splits", "merges", "captures", "lost turns"];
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
            self.legal().for_each(|legal| moves.push(legal));
        }
    }

    fn shortlist(&self, forcing: bool, moves: &mut Vec<Move>) {
        let kinds = self.kinds();
        moves.clear();
        moves.extend(
            self.standard_moves()
                .filter(|&legal| !forcing || kinds.material_gain(legal) > 0)
                .map(Move::Standard),
        );
        moves.sort_by_cached_key(|legal| {
            if let Move::Standard(legal) = legal { -kinds.move_priority(*legal) } else { 0 }
        });
    }

    fn is_classical(chosen: Move) -> bool {
        matches!(chosen, Move::Standard(_))
    }

    fn play(&mut self, chosen: Move) {
        let Some(action) = Action::of(chosen, self.kinds()) else { return };
        self.setup.position.en_passant = None;
        self.event = None;
        self.phase = Phase::Ask(action);
        if action.question.is_none() {
            self.go_on(true);
        }
        self.skip_sure_questions();
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        odds.clear();
        odds.extend(
            self.question().into_iter().flat_map(|question| self.superposition.odds(question)),
        );
    }

    fn resolve(&mut self, outcome: usize) {
        let Some(question) = self.question() else { return };
        self.superposition.collapse(question, outcome == 1);
        self.setup.position.clear(!self.superposition.possible);
        self.go_on(outcome == 1);
        self.skip_sure_questions();
    }

    fn event(&self) -> Option<usize> {
        self.event
    }

    fn evaluate(&self) -> f64 {
        let kinds = self.kinds();
        let chances = self.superposition.chances();
        if self.superposition.uncertain().is_empty() {
            return evaluation::squashed(kinds.score().into());
        }
        let men = kinds.men().map(|(square, man)| {
            chances[square as usize] * f64::from(evaluation::worth(man, square))
        });
        evaluation::squashed(men.sum())
    }

    fn weight(&self) -> u64 {
        3 + self.superposition.all().len() as u64 / 5
    }

    fn key(&self) -> u64 {
        let rounded = |part: f64| (part * 1e9).round() as i64;
        let superposition = self.superposition.all().iter().map(|term| {
            (term.layer, term.board, rounded(term.amplitude.re), rounded(term.amplitude.im))
        });
        let superposition = std::hash::BuildHasher::hash_one(
            &rustc_hash::FxBuildHasher,
            superposition.collect::<Vec<_>>(),
        );
        digest((self.kinds(), self.setup.side, self.setup.clock, superposition))
    }
}
