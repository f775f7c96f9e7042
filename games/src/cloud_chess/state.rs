//! A round: the player's move with its questions, the collapse, the opponent's move and the spread.

use std::hash::{BuildHasher, Hash, Hasher};

use super::{army::Army, cloud::Cloud};
use crate::{
    Side, State, Status, Turn,
    chess::{
        self, BitBoard, Kind, Man, NO_PROGRESS_LIMIT, SIDES, Square, attacks, between,
        duel::{BACK_RANKS, Duel, Move, Start},
        fen::Setup,
        moves_to,
    },
};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub duel: Duel,
    /// The time of the walk.
    pub growth: f64,
    /// The chance on one square at which a cloud is measured whole.
    pub settle: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// The only move is `deal`.
    Undealt,
    /// This side's back rank is drawn.
    Deal(Side),
    Choose,
    /// The clouds are asked about the way of the player's move, and its target.
    Way(chess::Move),
    /// They are asked about the squares that the player attacks.
    Collapse(BitBoard),
    Over(Status),
}

#[derive(Clone, Debug)]
pub struct Position {
    pub settings: Settings,
    pub army: Army,
    /// The side to move and the clock. Its position is not kept up.
    pub setup: Setup,
    pub phase: Phase,
    /// The place of the first piece that this phase has yet to ask.
    pub next: usize,
    event: Option<usize>,
}

/// A cloud, and the squares that it is asked about.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub place: usize,
    pub cloud: &'a Cloud,
    pub squares: BitBoard,
}

impl Question<'_> {
    /// Each square where it may be found, and then a miss, with their chances.
    pub fn outcomes(self) -> impl Iterator<Item = (Option<Square>, f64)> {
        let found = (self.cloud.squares & self.squares)
            .into_iter()
            .map(|square| (Some(square), self.cloud.chance(square)));
        let can_miss = !self.cloud.squares.is_subset(self.squares);
        let miss = can_miss.then(|| (None, self.cloud.chance_on(!self.squares)));
        found.chain(miss)
    }
}

impl Position {
    pub fn new(settings: Settings) -> Self {
        let setup = settings.duel.setup();
        let army = Army::new(setup.position, !settings.duel.player);
        let mut position =
            Self { settings, army, setup, phase: Phase::Undealt, next: 0, event: None };
        if settings.duel.start == Start::Standard {
            position.judge();
        }
        position
    }

    pub fn player(&self) -> Side {
        self.settings.duel.player
    }

    /// The squares on which a piece would block a move.
    pub fn way(&self, chosen: chess::Move) -> BitBoard {
        let board = &self.army.board;
        let chess::Move { from, to, .. } = chosen;
        let is_push = board.kind(Kind::Pawn).has(from) && from.file() == to.file();
        let straight = between(from, to) | if is_push { to.bitboard() } else { BitBoard::EMPTY };
        board.castling(chosen).map_or(straight, |castling| castling.way())
    }

    /// What this phase asks a cloud about.
    pub fn asked_of(&self, place: usize, cloud: &Cloud) -> BitBoard {
        let settles = |settle: f64| cloud.chances().any(|entry| entry.1 >= settle - 1e-9);
        match self.phase {
            Phase::Way(chosen) => self.way(chosen) | chosen.to.bitboard(),
            Phase::Collapse(_) if place == 0 || self.settings.settle.is_some_and(settles) => {
                BitBoard::FULL
            }
            Phase::Collapse(attacked) => attacked,
            _ => BitBoard::EMPTY,
        }
    }

    pub fn question(&self) -> Option<Question<'_>> {
        let clouds = self.army.clouds().filter(|&(place, _)| place >= self.next);
        let mut questions = clouds.map(|(place, cloud)| Question {
            place,
            cloud,
            squares: self.asked_of(place, cloud),
        });
        questions.find(|question| !question.cloud.squares.is_disjoint(question.squares))
    }

    /// The legal moves on the board, and the player's diagonal steps into clouds.
    pub fn legal(&self) -> impl Iterator<Item = chess::Move> {
        let board = &self.army.board;
        let side = self.setup.side;
        let mut cover = if side == self.player() { self.army.cover() } else { BitBoard::EMPTY };
        cover -= board.en_passant.into_iter().collect();
        let steps = board.of(side, Kind::Pawn).into_iter().flat_map(move |from| {
            moves_to(attacks(Man { side, kind: Kind::Pawn }, from, cover) & cover, from, Kind::Pawn)
        });
        board.legal(side).chain(steps.filter(move |&step| !board.after(step).is_in_check(side)))
    }

    /// Goes on until a cloud has to be asked, or a side to move.
    fn go_on(&mut self) {
        if let Phase::Way(chosen) = self.phase
            && self.question().is_none()
        {
            self.make(chosen);
        }
        if matches!(self.phase, Phase::Collapse(_)) && self.question().is_none() {
            match self.army.board.is_in_check(self.player()) {
                true => self.phase = Phase::Over(Status::won_by(!self.player())),
                false => self.judge(),
            }
        }
    }

    fn make(&mut self, chosen: chess::Move) {
        let is_blocked = !self.way(chosen).is_disjoint(self.army.board.occupied());
        let taken = self.army.captures.taken.len();
        let progress = !is_blocked && self.army.play(chosen);
        let captured = self.army.captures.taken.get(taken).copied();
        if is_blocked {
            self.army.board.en_passant = None;
        }
        self.army.tidy();
        self.setup.pass(progress);
        self.event = if is_blocked { Some(1) } else { captured.map(|_| 0) };
        self.next = 0;
        self.phase = match captured {
            Some(Kind::King) => Phase::Over(Status::won_by(self.player())),
            _ => Phase::Collapse(self.army.board.attacked_by(self.player())),
        };
    }

    fn reply(&mut self, chosen: chess::Move) {
        self.event = self.army.board.victim(chosen).map(|_| 0);
        self.setup.pass(self.army.play(chosen));
        if self.army.board.legal(self.player()).next().is_none() {
            self.phase = Phase::Over(self.army.board.ending(self.player()));
            return;
        }
        self.army.tidy();
        self.army.spread(self.settings.growth);
        self.judge();
    }

    /// Ends the game, or lets the side to move choose.
    fn judge(&mut self) {
        self.army.settle_en_passant(self.setup.side);
        let only_kings = self.army.board.has_only_kings() && self.army.standing().count() == 1;
        let first = self.legal().next();
        self.phase = match first {
            None => Phase::Over(self.army.board.ending(self.setup.side)),
            Some(_) if only_kings || self.setup.clock >= NO_PROGRESS_LIMIT => {
                Phase::Over(Status::Draw)
            }
            Some(_) => Phase::Choose,
        };
    }

    fn deal(&mut self, side: Side, outcome: usize) {
        let mut board = self.army.board;
        let is_double = self.settings.duel.start == Start::DoublyShuffled;
        for own in SIDES.into_iter().filter(|&own| own == side || !is_double) {
            board.deal(own, BACK_RANKS[outcome]);
        }
        self.army = Army::new(board, self.army.side);
        self.phase =
            if is_double && side == Side::White { Phase::Deal(Side::Black) } else { Phase::Choose };
    }
}

impl State for Position {
    type Move = Move;

    const EVENTS: &[&str] = &["captures", "blocked moves"];
    const NEEDS_SHORTLIST: bool = true;
    const SKIPS_CHANCE_NODES: bool = true;

    fn turn(&self) -> Turn {
        match self.phase {
            Phase::Undealt | Phase::Choose => Turn::Choose,
            Phase::Over(status) => Turn::Over(status),
            _ => Turn::Measure,
        }
    }

    fn side(&self) -> Side {
        if let Phase::Collapse(_) = self.phase { self.player() } else { self.setup.side }
    }

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.clear();
        match self.phase {
            Phase::Undealt => moves.push(Move::Deal),
            Phase::Choose => moves.extend(self.legal().map(Move::Board)),
            _ => {}
        }
    }

    fn shortlist(&self, forcing: bool, moves: &mut Vec<Move>) {
        let board = &self.army.board;
        let cover = self.army.cover();
        let probes = |legal: chess::Move| self.setup.side == self.player() && cover.has(legal.to);
        let mut found = Vec::from_iter(
            self.legal()
                .filter(|&legal| !forcing || probes(legal) || board.material_gain(legal) > 0),
        );
        found.sort_by_cached_key(|&legal| -board.move_priority(legal));
        *moves = found.into_iter().map(Move::Board).collect();
    }

    fn play(&mut self, chosen: Move) {
        self.next = 0;
        self.event = None;
        match chosen {
            Move::Deal => self.phase = Phase::Deal(Side::White),
            Move::Board(chosen) if self.setup.side == self.player() => {
                self.phase = Phase::Way(chosen);
                self.go_on();
            }
            Move::Board(chosen) => self.reply(chosen),
        }
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        odds.clear();
        match self.phase {
            Phase::Deal(_) => odds.resize(BACK_RANKS.len(), 1.0 / BACK_RANKS.len() as f64),
            _ => odds.extend(
                self.question().into_iter().flat_map(Question::outcomes).map(|outcome| outcome.1),
            ),
        }
    }

    fn resolve(&mut self, outcome: usize) {
        if let Phase::Deal(side) = self.phase {
            return self.deal(side, outcome);
        }
        let Some(question @ Question { place, squares, .. }) = self.question() else { return };
        let found = question.outcomes().nth(outcome).and_then(|outcome| outcome.0);
        match found {
            Some(square) => self.army.land(place, square),
            None => self.army.cut(place, squares),
        }
        self.army.tidy();
        self.next = place + 1;
        self.go_on();
    }

    fn event(&self) -> Option<usize> {
        self.event
    }

    fn evaluate(&self) -> f64 {
        chess::evaluation::squashed(self.score())
    }

    fn weight(&self) -> u64 {
        let has_spread = self.phase == Phase::Choose && self.setup.side == self.player();
        8 + self.army.clouds().count() as u64 * if has_spread { 80 } else { 3 }
    }

    fn key(&self) -> u64 {
        let mut hasher = rustc_hash::FxBuildHasher.build_hasher();
        for (place, cloud) in self.army.clouds() {
            (place, cloud.squares).hash(&mut hasher);
            for amplitude in &cloud.amplitudes {
                (amplitude.re.to_bits(), amplitude.im.to_bits()).hash(&mut hasher);
            }
        }
        chess::digest((&self.army.board, self.setup.side, self.setup.clock, hasher.finish()))
    }

    fn as_chess(&self) -> Option<Setup> {
        let position =
            if self.setup.side == self.player() { self.likeliest_board() } else { self.army.board };
        Some(Setup { position, ..self.setup })
    }
}
