//! What the player is told. This is the only way by which anything of the true board reaches them.

use super::world::{PLACES, Possibility, World};
use crate::{
    Side,
    chess::{self, BitBoard, Kind, Position, Square, between},
};

/// For each square, the targets of the legal moves from it.
pub type Targets = [BitBoard; 64];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Start,
    Own(chess::Move),
    /// The place of the piece that moved, except in hyper mode.
    Opponent(Option<usize>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RefereeReport {
    pub cause: Cause,
    /// The player's pieces and rights, and the en passant square as far as the player knows it.
    pub own: Position,
    pub visible: World,
    /// Which of the opponent's pieces have not been taken.
    pub standing: [bool; PLACES],
    pub check: bool,
    /// Whether the side to move has no legal move.
    pub is_stuck: bool,
    pub gained: Vec<chess::Move>,
    pub lost: Vec<chess::Move>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    Report(Box<RefereeReport>),
    Refused(chess::Move),
    /// Under a cap: the possibilities of a piece that were shown, the real one among them.
    Shown(usize, Vec<Possibility>),
}

/// The player's legal moves in a position.
pub fn targets(position: &Position, player: Side) -> Targets {
    let mut targets = [BitBoard::EMPTY; 64];
    for reach in position.reaches(player, BitBoard::FULL) {
        targets[reach.from as usize] = reach.safe;
    }
    targets
}

/// Those had the opponent passed, without en passant or taking the king.
pub fn targets_after_pass(mut position: Position, player: Side) -> Targets {
    position.en_passant = None;
    targets(&position, player).map(|targets| targets - position.of(!player, Kind::King))
}

/// The moves in one set of targets that are not in another.
fn surplus(position: &Position, more: &Targets, fewer: &Targets) -> Vec<chess::Move> {
    let of_man = |(from, man): (Square, chess::Man)| {
        chess::moves_to(more[from as usize] - fewer[from as usize], from, man.kind)
    };
    position.men().flat_map(of_man).collect()
}

/// Makes reports from the true board.
#[derive(Clone, Copy)]
pub struct Referee {
    pub player: Side,
    pub hyper: bool,
}

impl Referee {
    /// The first report, with `side` to move.
    pub fn start(self, world: &World, position: &Position, side: Side) -> RefereeReport {
        let mut pawns = World::EMPTY;
        for (place, pawn) in world.pieces().filter(|piece| piece.1.kind == Kind::Pawn) {
            pawns.set(place, Some(pawn));
        }
        self.observe(Cause::Start, &pawns, world, position, side)
    }

    /// The report on a legal move, after the `last` one, and the world that the move leads to.
    pub fn after(
        self,
        last: &RefereeReport,
        world: World,
        before: &Position,
        chosen: chess::Move,
    ) -> (RefereeReport, World) {
        let player = self.player;
        let (next, after) = world.after(before, !self.player, chosen);
        if before.side(player).has(chosen.from) {
            let mut report =
                self.observe(Cause::Own(chosen), &last.visible, &next, &after, !player);
            // Whether a pawn stands ready to take en passant may be hidden.
            let is_pawn = before.kind(Kind::Pawn).has(chosen.from);
            report.own.en_passant =
                if is_pawn { between(chosen.from, chosen.to).next_square() } else { None };
            return (report, next);
        }
        let cause = Cause::Opponent(if self.hyper { None } else { world.place_on(chosen.from) });
        let mut report = self.observe(cause, &last.visible, &next, &after, player);
        let passed = targets_after_pass(*before, player);
        let now = targets(&after, player);
        report.gained = surplus(&after, &now, &passed);
        report.lost = surplus(before, &passed, &now);
        let is_legal = |square: &Square| {
            after.of(player, Kind::Pawn).into_iter().any(|from| now[from as usize].has(*square))
        };
        report.own.en_passant = after.en_passant.filter(is_legal);
        (report, next)
    }

    fn observe(
        self,
        cause: Cause,
        seen: &World,
        world: &World,
        position: &Position,
        side: Side,
    ) -> RefereeReport {
        let player = self.player;
        let attacked = position.attacked_by(self.player);
        let mut visible = World::EMPTY;
        for (place, piece) in world.pieces() {
            if attacked.has(piece.square) || !self.hyper && seen.get(place).is_some() {
                visible.set(place, Some(piece));
            }
        }
        let mut own = *position;
        own.clear(position.side(!player));
        own.rights = position.rights_of(player);
        let check = position.is_in_check(player);
        let is_stuck = position.legal(side).next().is_none();
        let standing = std::array::from_fn(|place| world.get(place).is_some());
        RefereeReport {
            cause,
            own,
            visible,
            standing,
            check,
            is_stuck,
            gained: Vec::new(),
            lost: Vec::new(),
        }
    }
}

impl RefereeReport {
    /// The player's pieces and those in sight.
    pub fn visible_board(&self, player: Side) -> Position {
        self.visible.beside(self.own, !player)
    }

    /// The places of the pieces that stand out of sight.
    pub fn hidden(&self) -> impl Iterator<Item = usize> {
        (0..PLACES).filter(|&place| self.standing[place] && self.visible.get(place).is_none())
    }

    /// Where those can be: on the empty squares that the player does not attack.
    pub fn unseen_squares(&self, player: Side) -> BitBoard {
        let board = self.visible_board(player);
        !(board.occupied() | board.attacked_by(player))
    }
}
