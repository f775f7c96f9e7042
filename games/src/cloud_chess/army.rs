//! The board and the opponent's named pieces, each of them on it or a cloud.

use std::sync::Arc;

use super::cloud::{Cloud, Graph};
use crate::{
    Side,
    chess::{self, BitBoard, Kind, Man, Square, attacks, duel::Captures, evaluation::material},
};

#[derive(Clone, Debug)]
pub enum Place {
    Board(Square),
    Cloud(Arc<Cloud>),
    Taken,
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// Its starting square.
    pub name: Square,
    pub man: Man,
    pub place: Place,
}

impl Piece {
    pub fn cloud(&self) -> Option<&Cloud> {
        if let Place::Cloud(cloud) = &self.place { Some(cloud) } else { None }
    }

    fn is_on(&self, square: Square) -> bool {
        matches!(self.place, Place::Board(own) if own == square)
    }
}

#[derive(Clone, Debug)]
pub struct Army {
    pub side: Side,
    /// The player's pieces, and those of the opponent's that are not clouds.
    pub board: chess::Position,
    /// The king, and then the rest by name.
    pub pieces: Vec<Piece>,
    /// The rooks that keep their right to castle, on the board or not.
    rights: BitBoard,
    pub captures: Captures,
}

impl Army {
    pub fn new(board: chess::Position, side: Side) -> Self {
        let own = board.men().filter(|(_, man)| man.side == side);
        let mut pieces =
            Vec::from_iter(own.map(|(name, man)| Piece { name, man, place: Place::Board(name) }));
        pieces.sort_by_key(|piece| piece.man.kind != Kind::King);
        Self { side, board, pieces, rights: board.rights_of(side), captures: Captures::default() }
    }

    /// In order, each with its place among the pieces.
    pub fn clouds(&self) -> impl Iterator<Item = (usize, &Cloud)> {
        self.pieces.iter().enumerate().filter_map(|(place, piece)| Some((place, piece.cloud()?)))
    }

    /// Where some cloud has a chance.
    pub fn cover(&self) -> BitBoard {
        self.clouds().fold(BitBoard::EMPTY, |all, (_, cloud)| all | cloud.squares)
    }

    pub fn standing(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| !matches!(piece.place, Place::Taken))
    }

    /// The player's material, less the opponent's.
    pub fn lead(&self) -> i32 {
        let own = self
            .board
            .men()
            .filter(|(_, man)| man.side != self.side)
            .map(|(_, man)| material(man.kind));
        own.sum::<i32>() - self.standing().map(|piece| material(piece.man.kind)).sum::<i32>()
    }

    fn lose_rights(&mut self, place: usize) {
        self.rights -= if place == 0 { BitBoard::FULL } else { self.pieces[place].name.bitboard() };
    }

    /// Leaves on the board just the rights whose king and rook are there.
    fn show_rights(&mut self) {
        let at_home =
            self.pieces.iter().filter(|piece| piece.is_on(piece.name)).map(|piece| piece.name);
        let usable = if self.board.king(self.side).is_some() {
            self.rights & at_home.collect()
        } else {
            BitBoard::EMPTY
        };
        self.board.rights = self.board.rights_of(!self.side) | usable;
    }

    fn remove(&mut self, place: usize) {
        self.lose_rights(place);
        self.pieces[place].place = Place::Taken;
        self.captures.taken.push(self.pieces[place].man.kind);
    }

    pub fn land(&mut self, place: usize, square: Square) {
        self.pieces[place].place = Place::Board(square);
        self.board.put(square, self.pieces[place].man);
        if square != self.pieces[place].name {
            self.lose_rights(place);
        }
    }

    pub fn cut(&mut self, place: usize, squares: BitBoard) {
        if let Place::Cloud(cloud) = &mut self.pieces[place].place
            && !cloud.squares.is_disjoint(squares)
        {
            Arc::make_mut(cloud).cut(squares);
        }
    }

    /// Cuts the occupied squares from every cloud, and lands those that have one square left.
    pub fn tidy(&mut self) {
        loop {
            for place in 0..self.pieces.len() {
                self.cut(place, self.board.occupied());
                if self.pieces[place].cloud().is_some_and(|cloud| cloud.squares.is_empty()) {
                    self.remove(place);
                }
            }
            let cornered = self.clouds().find(|(_, cloud)| cloud.squares.len() == 1);
            let Some((place, Some(square))) =
                cornered.map(|(place, cloud)| (place, cloud.squares.next_square()))
            else {
                break;
            };
            self.land(place, square);
        }
        self.show_rights();
    }

    /// Makes either side's move on the board. Returns whether it was a capture or a pawn's.
    pub fn play(&mut self, chosen: chess::Move) -> bool {
        let board = self.board;
        let pieces = &self.pieces;
        let find = |square: Square| pieces.iter().position(|piece| piece.is_on(square));
        let legs = board
            .castling(chosen)
            .map_or([[chosen.from, chosen.to]; 2], |castling| [castling.king, castling.rook]);
        let movers = legs.map(|[from, to]| find(from).zip(Some(to)));
        let victim = board.victim(chosen);
        match victim.map(|square| (find(square), board.at(square))) {
            Some((Some(place), _)) => self.remove(place),
            Some((None, Some(man))) => self.captures.lost.push(man.kind),
            _ => {}
        }
        for (place, to) in movers.into_iter().flatten() {
            self.lose_rights(place);
            let piece = &mut self.pieces[place];
            piece.place = Place::Board(to);
            if let Some(kind) = chosen.promotion {
                piece.man.kind = kind;
            }
        }
        self.board.play(chosen);
        let is_pawn = board.kind(Kind::Pawn).has(chosen.from);
        // A pawn that can take en passant may yet land.
        self.board.en_passant =
            if is_pawn { chess::between(chosen.from, chosen.to).next_square() } else { None };
        is_pawn || victim.is_some()
    }

    /// Every piece walks for a time, except one that gives check or would have nowhere left.
    pub fn spread(&mut self, time: f64) {
        let board = self.board;
        let king = self.board.king(!self.side);
        let checkers = board.checkers(!self.side);
        for piece in &mut self.pieces {
            let (cloud, own) = match &piece.place {
                Place::Board(square) if !checkers.has(*square) => {
                    (&Cloud::at(*square), square.bitboard())
                }
                Place::Cloud(cloud) => (&**cloud, BitBoard::EMPTY),
                _ => continue,
            };
            let blockers = board.occupied() - own;
            let mirrored = Man { side: !self.side, ..piece.man };
            let checking = king.map_or(BitBoard::EMPTY, |king| attacks(mirrored, king, blockers));
            if let Some(cloud) = cloud.spread(&Graph::of(piece.man, blockers), time, checking) {
                piece.place = Place::Cloud(Arc::new(cloud));
                self.board.clear(own);
            }
        }
        self.tidy();
    }

    /// Keeps the en passant square only if it is free, and victim and captor are on the board.
    pub fn settle_en_passant(&mut self, mover: Side) {
        let pawns = self.board.of(!mover, Kind::Pawn);
        let occupied = self.board.occupied();
        let fifth = chess::Rank::Fifth.relative_to(mover.into());
        self.board.en_passant.take_if(|square| {
            occupied.has(*square) || !pawns.has(Square::new(square.file(), fifth))
        });
        self.board.drop_idle_en_passant(mover);
    }
}
