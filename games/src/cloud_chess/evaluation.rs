//! How well White stands. Search cannot weigh thirty measurements in a row, so this looks through them.

use super::{
    army::Place,
    state::{Phase, Position},
};
use crate::{
    Side,
    chess::{
        self, BitBoard, Kind, Man, Square, attacks,
        evaluation::{capture_value, worth},
    },
};

impl Position {
    /// In hundredths of a pawn.
    pub fn score(&self) -> f64 {
        let board = &self.army.board;
        let pieces = &self.army.pieces;
        let clouds = self.army.clouds().flat_map(|(place, cloud)| {
            cloud
                .chances()
                .map(move |(square, chance)| chance * f64::from(worth(pieces[place].man, square)))
        });
        let sign = if self.player() == Side::White { 1.0 } else { -1.0 };
        let clouds = clouds.sum::<f64>();
        let awaiting_reply =
            |board: &chess::Position| f64::from(board.placed()) - sign * self.danger(board);
        match self.phase {
            Phase::Way(chosen) => {
                let way = self.way(chosen);
                let missed = self.army.clouds().map(|(_, cloud)| 1.0 - cloud.chance_on(way));
                let clear = if way.is_disjoint(board.occupied()) { missed.product() } else { 0.0 };
                let mut catch = 0.0;
                if !way.has(chosen.to) {
                    for (place, cloud) in self.army.clouds() {
                        catch += cloud.chance(chosen.to)
                            * f64::from(capture_value(pieces[place].man.kind));
                    }
                }
                clouds
                    + clear * (awaiting_reply(&board.after(chosen)) + sign * catch)
                    + (1.0 - clear) * awaiting_reply(board)
            }
            Phase::Collapse(_) => clouds + awaiting_reply(board),
            _ if self.army.clouds().next().is_none() => board.score().into(),
            _ => clouds + f64::from(board.placed()),
        }
    }

    /// What the player expects to lose to the opponent's best piece, once the clouds have collapsed.
    fn danger(&self, board: &chess::Position) -> f64 {
        let player = self.player();
        let occupied = board.occupied();
        let guarded = board.attacked_by(player);
        let threat = |man: Man, from: Square| {
            let gain = |square: Square| {
                let kind = board.at(square)?.kind;
                Some(
                    capture_value(kind)
                        - if guarded.has(square) && kind != Kind::King {
                            capture_value(man.kind)
                        } else {
                            0
                        },
                )
            };
            f64::from(
                (attacks(man, from, occupied) & board.side(player))
                    .into_iter()
                    .filter_map(gain)
                    .fold(0, i32::max),
            )
        };
        let threats = self.army.pieces.iter().map(|piece| match &piece.place {
            Place::Board(square) if board.side(!player).has(*square) => threat(piece.man, *square),
            Place::Cloud(cloud) => {
                let settles = self
                    .settings
                    .settle
                    .is_some_and(|settle| cloud.chances().any(|entry| entry.1 >= settle));
                let landings =
                    if settles || piece.man.kind == Kind::King { BitBoard::FULL } else { guarded };
                (cloud.squares & (landings - occupied))
                    .into_iter()
                    .map(|square| cloud.chance(square) * threat(piece.man, square))
                    .sum()
            }
            _ => 0.0,
        });
        threats.fold(0.0, f64::max)
    }

    /// The board with each cloud on its likeliest free square, for an engine that knows only chess.
    pub fn likeliest_board(&self) -> chess::Position {
        let mut board = self.army.board;
        for (place, cloud) in self.army.clouds() {
            let closed = board.occupied()
                | if place == 0 { board.attacked_by(self.player()) } else { BitBoard::EMPTY };
            let likeliest = cloud
                .chances()
                .filter(|entry| !closed.has(entry.0))
                .max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((square, _)) = likeliest {
                board.put(square, self.army.pieces[place].man);
            }
        }
        board
    }
}
